"""Opening a run in a checkout, and leaving that checkout."""

from __future__ import annotations

from collections.abc import Collection

from sweeploop import config, words
from sweeploop.errors import ServiceError
from sweeploop.github import account
from sweeploop.ledger import runs
from sweeploop.ledger.runs import Run
from sweeploop.loop.state import memory
from sweeploop.loop.state.local import WORKFLOW_ADVICE
from sweeploop.loop.state.session import Session
from sweeploop.model import Json
from sweeploop.patches import FilePatch
from sweeploop.verify import belongings, keeping, kinds
from sweeploop.verify.belongings import Belongings
from sweeploop.verify.worktree import Worktree

_MARGIN = 1  # lines around a finding's own


def start(session: Session, work: Collection[str] = ()) -> Session:
    """Open a run, or carry on with the open one under the flags now given. It writes nothing to GitHub.

    What is uncommitted now is the user's, except `work`: the files of an unfinished fix.
    """
    ctx, git = session.ctx, session.require_local().git
    run, branch = session.run, git.branch()
    if run is None or run.checkout != str(git.root):
        run = _settle_in(session, {*work, *_left_unfinished(session), *_fixes_begun(session)})
    elif not run.is_in(git.root, branch):
        runs.move(ctx.ledger, run, git.root, branch, sorted(run.untracked))
    runs.configure(ctx.ledger, run, session.scope.options(), session.pr.team_settings)
    remember_choice(session)
    started = session.with_snapshot(session.pr)
    memory.keep_up(started)
    return started


def notices(session: Session) -> list[str]:
    """What the agent should know before it edits."""
    said = []
    theirs = session.work.theirs if session.work else []
    if theirs:
        said.append(f"The user's own work, never to be committed or undone: {words.listing(theirs)}.")
    if _cannot_push_workflows(session):
        said.append(f"This token may not push a change to a workflow file. {WORKFLOW_ADVICE}")
    return said


def leave(session: Session) -> list[str]:
    """Just before a run is closed. Returns what was lost of the user's work."""
    if session.ctx.git is None or session.run is None:
        return []
    work = Worktree(session.ctx.git, session.ctx.ledger, session.run)
    if work.belongings is None:
        return []
    work.remember_owners()
    return keeping.release(work.belongings)


def _settle_in(session: Session, own: set[str]) -> Run:
    """Open the run in this checkout, or move it here."""
    ledger, git, now = session.ctx.ledger, session.ctx.checkout, session.client.now()
    edits = git.edits()
    if Worktree(git, ledger, None).operation:  # what git has staged belongs to the merge
        edits = [edit for edit in edits if not edit.is_staged]
    added = [edit.path for edit in edits if edit.is_new]
    untracked = [path for path in (*git.untracked(), *added) if path not in own]
    changed = [edit.path for edit in edits if not edit.is_new]
    edited = [path for path in (*changed, *git.overlooked()) if path not in own]
    if session.run:
        runs.move(ledger, session.run, git.root, git.branch(), untracked)
    else:
        runs.start(ledger, session.pr, git.root, git.branch(), untracked, now)
    run = runs.open_for(ledger, session.url, now)
    assert run, "it was opened just now"
    belongings.take_stock(git, ledger, run, edited, session.pr.files)
    keeping.forget_old(ledger)
    keeping.keep(Belongings(git, ledger, run))
    return run


def _left_unfinished(session: Session) -> list[str]:
    """The last run's own files here, if nobody has touched them since."""
    ledger, git = session.ctx.ledger, session.ctx.checkout
    for run in runs.history(ledger, pr=session.url):
        if run.checkout == str(git.root):
            stamps = Belongings(git, ledger, run).stock.unfinished
            return [path for path in stamps if stamps[path] == kinds.stamp(git.root / path)]
    return []


def _fixes_begun(session: Session) -> list[str]:
    """Files in which every edit is at lines that an open finding flags."""
    flagged: dict[str | None, set[int]] = {}
    for finding in (item.finding for item in session.open_items):
        if finding.line:
            first, last = (finding.start_line or finding.line) - _MARGIN, finding.line + _MARGIN
            flagged.setdefault(finding.path, set()).update(range(first, last + 1))
    git = session.ctx.checkout
    if flagged.keys().isdisjoint(git.modified()):
        return []
    patches = [patch for patch in git.diff("HEAD") if patch.path in flagged]
    return [patch.path for patch in patches if _is_at(patch, flagged[patch.path])]


def _is_at(patch: FilePatch, lines: set[int]) -> bool:
    ends = [change.old_start + max(0, len(change.removed) - 1) for change in patch.changes]
    starts = [change.old_start for change in patch.changes]
    replaces = any(change.removed for change in patch.changes)  # a line that was only added may be a debug print
    return replaces and lines.issuperset([*starts, *ends])


def _cannot_push_workflows(session: Session) -> bool:
    """As far as the API's token tells: git may have another.

    It is asked only if that could matter.
    """
    paths = [*session.pr.files, *(item.finding.path or "" for item in session.open_items)]
    if not any(path.startswith(".github/workflows/") for path in paths):
        return False
    if not session.require_local().pushes_with_a_token():
        return False
    if session.pr.viewer.login == "github-actions":
        return True
    try:
        scopes = account.access(session.client, session.pull.ref.repo).scopes
    except ServiceError:
        return False
    return scopes is not None and "workflow" not in scopes


def remember_choice(session: Session) -> None:
    """A reviewer chosen for a pull request that had none is the default for the repository's
    next one.
    """
    chosen = [reviewer.name for reviewer in session.roster.chosen if reviewer.known]
    is_first_choice = not session.roster.present and not session.settings.get("default_reviewers")

    def remember(saved: Json) -> None:
        config.section(saved, "repos", session.pull.ref.repo)["default_reviewers"] = chosen

    if session.given.reviewer and chosen and is_first_choice:
        config.update(session.ctx.preferences_path, remember)
