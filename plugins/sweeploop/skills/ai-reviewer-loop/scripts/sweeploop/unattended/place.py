"""Where a pull request is worked on: the user's checkout if it is on that branch, else a clone of ours."""

from __future__ import annotations

import contextlib
import re
from pathlib import Path

from sweeploop import clones, files, process, redaction, words
from sweeploop.agents import isolation
from sweeploop.context import Context
from sweeploop.errors import ServiceError, UsageError
from sweeploop.git import Git
from sweeploop.loop.state.local import Local
from sweeploop.loop.state.session import Session
from sweeploop.model import PullRef
from sweeploop.unattended.plan import Halt
from sweeploop.verify import borrowing

_SETUP_SECONDS = 1800


def folder(ctx: Context, ref: PullRef) -> Path:
    """Holds the agent's log, and the clone if there is one."""
    name = re.sub(r"[^\w.-]+", "+", f"{ref.host}/{ref.repo}/{ref.number}".lower()).removeprefix("github.com+")
    return ctx.ledger.folder.resolve() / "unattended" / name


def clone_of(session: Session) -> Path:
    return folder(session.ctx, session.pull.ref) / "worktree"


def is_here(session: Session, *, named: bool) -> bool:
    """A branch that is merely stacked on the pull request is not its checkout: its commits must not be pushed there."""
    git, local, run = session.ctx.checkout, session.local, session.run
    began_apart = run is not None and run.checkout == str(clone_of(session))
    if local is None or began_apart:
        return False
    branch = git.branch()
    if not named or (run is not None and run.is_in(git.root, branch)):
        return True
    if branch is None:
        return local.relation == "same"
    return branch == session.pull.head_branch


def check_allowed(session: Session) -> None:
    pull, git = session.pull, session.ctx.checkout
    repos = {remote.repo.lower() for remote in git.remotes()}
    if repos and not repos & {pull.ref.repo.lower(), (pull.head_repo or "").lower()}:
        raise UsageError("no_repository", f"{git.root} is not a clone of {pull.ref.repo}.", "Run it in one.")
    is_fork = (pull.head_repo or "").lower() != pull.ref.repo.lower()
    if is_fork and pull.author != session.pr.viewer:
        reason = "It comes from someone else's fork, and the checks would run its code on this machine."
        raise Halt("refused", reason, f"If you trust it, run `gh pr checkout {pull.ref.number}` and start from there.")


def open_clone(session: Session, setup: str | None) -> Path:
    """It shares no branch or stash with the user's checkout. One that an earlier run left is used again."""
    ctx, git, pull, path = session.ctx, session.ctx.checkout, session.pull, clone_of(session)
    ready = path.with_name("worktree-is-ready")
    if ready.exists() and (path / ".git").exists():
        return path
    ready.unlink(missing_ok=True)
    files.remove_folder(path)  # one that was never ready holds no work
    ctx.say(f"Making a clone in {path}.")
    with ctx.ledger.lock("unattended-fetch"):
        if not git.has_commit(pull.head):
            Local(git, session.pr).fetch()
    clones.make(git, path, pull.head, pushes=True)
    if setup:
        _set_up(ctx, path, setup)
    else:
        borrowing.borrow(git, path)
    ready.touch()
    return path


def _set_up(ctx: Context, path: Path, command: str) -> None:
    ctx.say(f"Running {command}")
    done = process.run(command, cwd=path, env=isolation.without_credentials(ctx.env), timeout=_SETUP_SECONDS)
    if done.code:
        said = words.one_line(redaction.redact(done.err or done.text, ctx.env)[-400:], 400)
        raise ServiceError("setup_failed", f"--setup failed: {said or 'it said nothing'}", "Correct the command.")
    changed = Git(path, ctx.env).modified()
    if changed:
        problem = f"--setup changed {words.listing(changed)}, so the checks would not see what is pushed."
        raise ServiceError("setup_failed", problem, "Use a command that leaves tracked files alone, such as `npm ci`.")


def close_clone(session: Session) -> bool:
    """Remove it, unless it holds work that is not in the pull request. Returns whether it is gone."""
    local = session.require_local()
    if local.git.edits() or session.uncommitted or local.relation not in ("same", "behind"):
        return False
    local.git.root.with_name("worktree-is-ready").unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        files.remove_folder(local.git.root)
    return True
