"""Where a pull request is worked on: the user's checkout if it is on that branch, else a worktree of ours."""

from __future__ import annotations

import contextlib
import re
from pathlib import Path

from sweeploop import process, words
from sweeploop.agents import isolation
from sweeploop.context import Context
from sweeploop.errors import ServiceError, UsageError
from sweeploop.git import Git
from sweeploop.loop.local import Local
from sweeploop.loop.session import Session
from sweeploop.model import PullRef
from sweeploop.unattended.plan import Halt

_SETUP_SECONDS = 1800


def folder(ctx: Context, ref: PullRef) -> Path:
    """Holds the agent's log, and the worktree if there is one."""
    name = re.sub(r"[^\w.-]+", "+", f"{ref.host}/{ref.repo}/{ref.number}".lower()).removeprefix("github.com+")
    return ctx.ledger.folder.resolve() / "unattended" / name


def worktree_of(session: Session) -> Path:
    return folder(session.ctx, session.pull.ref) / "worktree"


def is_here(session: Session, *, named: bool) -> bool:
    """A branch that is merely stacked on the pull request is not its checkout: its commits must not be pushed there."""
    git, local = session.ctx.checkout, session.local
    if local is None or (session.run and session.run.checkout == str(worktree_of(session))):
        return False
    if not named or (session.run and (session.run.checkout, session.run.branch) == (str(git.root), git.branch() or "")):
        return True
    return git.branch() == session.pull.head_branch if git.branch() else local.relation == "same"


def check_allowed(session: Session) -> None:
    pull, git = session.pull, session.ctx.checkout
    repos = {remote.repo.lower() for remote in git.remotes()}
    if repos and not repos & {pull.ref.repo.lower(), (pull.head_repo or "").lower()}:
        raise UsageError("no_repository", f"{git.root} is not a clone of {pull.ref.repo}.", "Run it in one.")
    if (pull.head_repo or "").lower() != pull.ref.repo.lower() and pull.author != session.pr.viewer:
        reason = "It comes from someone else's fork, and the checks would run its code on this machine."
        raise Halt("refused", reason, f"If you trust it, run `gh pr checkout {pull.ref.number}` and start from there.")


def open_worktree(session: Session, setup: str | None) -> Path:
    """Detached, so that the user's branches are left alone. One that an earlier run left is used again."""
    ctx, git, pull, path = session.ctx, session.ctx.checkout, session.pull, worktree_of(session)
    ready = path.with_name("worktree-is-ready")
    if ready.exists() and (path / ".git").exists():
        return path
    ready.unlink(missing_ok=True)
    ctx.say(f"Making a worktree in {path}.")
    with ctx.ledger.lock("unattended-worktrees"):
        if not git.has_commit(pull.head):
            remote = Local(git, session.pr).remote
            git.text("fetch", "-q", "--no-tags", "--", remote, f"refs/heads/{pull.head_branch}")
        git.run("worktree", "remove", "--force", str(path))  # one that was never ready holds no work
        git.text("worktree", "add", "--force", "--detach", "--quiet", str(path), pull.head)
    if setup:
        _set_up(ctx, path, setup)
    ready.touch()
    return path


def _set_up(ctx: Context, path: Path, command: str) -> None:
    ctx.say(f"Running {command}")
    done = process.run(command, cwd=path, env=isolation.without_credentials(ctx.env), timeout=_SETUP_SECONDS)
    if done.code:
        said = words.one_line(isolation.redact(done.err or done.text, isolation.secrets(ctx.env))[-400:], 400)
        raise ServiceError("setup_failed", f"--setup failed: {said or 'it said nothing'}", "Correct the command.")
    if changed := Git(path, ctx.env).modified():
        problem = f"--setup changed {words.listing(changed)}, which would be committed with the fixes."
        raise ServiceError("setup_failed", problem, "Use a command that leaves tracked files alone, such as `npm ci`.")


def close_worktree(home: Context, session: Session) -> bool:
    """Remove it, unless it holds work that is not in the pull request. Returns whether it is gone."""
    path = worktree_of(session)
    if session.uncommitted or session.require_local().relation not in ("same", "behind"):
        return False
    with home.ledger.lock("unattended-worktrees"), contextlib.suppress(ServiceError):
        home.checkout.text("worktree", "remove", "--force", str(path))
    return not path.exists()
