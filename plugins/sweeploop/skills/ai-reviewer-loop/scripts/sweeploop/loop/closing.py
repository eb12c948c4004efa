"""Updates the receipt on request, and closes the run."""

from __future__ import annotations

from sweeploop import locate, words
from sweeploop.context import Context
from sweeploop.errors import ServiceError, SweeploopError
from sweeploop.ledger import notes, runs
from sweeploop.loop import listing, memory, receipt, receipt_text, tally
from sweeploop.loop import session as sessions
from sweeploop.loop.scope import Scope
from sweeploop.loop.session import Session
from sweeploop.model import Json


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
