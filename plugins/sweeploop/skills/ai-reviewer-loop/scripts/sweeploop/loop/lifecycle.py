"""Opening and closing a run."""

from __future__ import annotations

from collections.abc import Collection

from sweeploop import config, locate, words
from sweeploop.context import Context
from sweeploop.errors import ServiceError, SweeploopError
from sweeploop.github import account
from sweeploop.ledger import notes, runs
from sweeploop.ledger.runs import Run
from sweeploop.loop import listing, memory, receipt, receipt_text, tally
from sweeploop.loop import session as sessions
from sweeploop.loop.local import WORKFLOW_ADVICE
from sweeploop.loop.scope import Scope
from sweeploop.loop.session import Session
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
    work.belongings.remember_unfinished(set(work.uncommitted) - set(work.theirs))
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
    return [patch.path for patch in git.diff("HEAD") if _is_at(patch, flagged.get(patch.path, set()))]


def _is_at(patch: FilePatch, lines: set[int]) -> bool:
    ends = [change.old_start + max(0, len(change.removed) - 1) for change in patch.changes]
    starts = [change.old_start for change in patch.changes]
    return bool(starts) and lines.issuperset([*starts, *ends])


def _cannot_push_workflows(session: Session) -> bool:
    """As far as the API's token tells: git may have another. It is asked only if that could matter."""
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
    """A reviewer chosen for a pull request that had none is the default for the repository's next one."""
    chosen = [reviewer.name for reviewer in session.roster.chosen if reviewer.known]
    is_first_choice = not session.roster.present and not session.settings.get("default_reviewers")
    if session.given.reviewer and chosen and is_first_choice:
        config.update(
            session.ctx.preferences_path,
            lambda saved: config.section(saved, "repos", session.pull.ref.repo).update(default_reviewers=chosen),
        )


def post_receipt(ctx: Context, scope: Scope, *, finish: bool, note: str | None = None, dry_run: bool = False) -> Json:
    """When the user says stop, the run closes even if GitHub or the settings cannot be read: the hook must let go."""
    try:
        with sessions.locked(ctx, scope, dry_run=dry_run, closed_too=True) as session:
            return _post(session, finish, note, dry_run)
    except SweeploopError as error:
        run = sessions.run_here(ctx)
        if finish and not dry_run and run and _is_meant(run, scope):
            runs.finish(ctx.ledger, run, "stopped", ctx.clock.now())
            error.message = f"{error.problem} The run is closed, but its receipt was not updated."
        raise


def _is_meant(run: runs.Run, scope: Scope) -> bool:
    """As far as the flags tell, with no request."""
    if named := locate.from_url(scope.pr or ""):
        return named.url.lower() == run.pr.lower()
    same_number = not scope.pr or run.pr.endswith(f"/{scope.pr.strip().lstrip('#')}")
    return same_number and (not scope.repo or run.repo.lower() in scope.repo.lower())


def _post(session: Session, finish: bool, note: str | None, dry_run: bool) -> Json:
    ctx = session.ctx
    last = session.run or next(iter(runs.history(ctx.ledger, pr=session.url)), None)
    if last and last.finished_at and all(entry.at <= last.finished_at for entry in session.tally.rounds):
        finish = True  # nothing has happened that would make it RUNNING again
    if finish and last and not session.run:  # finishing again must tell the same story
        session = Session(ctx, session.given.over(last.options), session.pr)
    if not dry_run:
        memory.keep_up(session)
        if note:
            notes.record(ctx.ledger, session.url, last, notes.Note("behaviour", note, note))
    facts = receipt.summary(session, finished=finish)
    line = f"{facts['state']}: {facts['outcome']} {_figures(facts)}"
    follows: Json = {"next": None} if finish else {}
    if dry_run:
        return listing.result(session, "dry_run", line, receipt=receipt_text.render(facts), **follows)
    if finish and session.run:
        runs.finish(
            ctx.ledger, session.run, session.verdict if facts["state"] == "DONE" else "stopped", ctx.clock.now()
        )
    try:
        posted = receipt.publish(session, facts)
    except ServiceError as error:
        return {**error.as_json(), "receipt": receipt_text.render(facts)}
    lists = {key: facts[key] for key in (*receipt_text.SECTIONS, "not_changed", "findings")}
    url = tally.receipts(posted.pr)[0].url
    return listing.result(session, "ok", line, state=facts["state"], url=url, **lists, **follows)


def _figures(facts: Json) -> str:
    found, rounds = facts["findings"], facts["rounds"]
    siblings = words.count(facts["siblings_swept"], "sibling")
    return (
        f"{found['fixed']} of {words.count(found['fetched'], 'finding')} fixed, {siblings} swept, "
        f"{rounds['used']} of {words.count(rounds['cap'], 'round')} used."
    )
