"""Updates the receipt on request, and closes the run."""

from __future__ import annotations

import contextlib

from sweeploop import locate, words
from sweeploop.context import Context
from sweeploop.errors import ServiceError, SweeploopError, UsageError
from sweeploop.ledger import notes, runs
from sweeploop.loop.actions import lifecycle, receipt, receipt_text, twins
from sweeploop.loop.state import memory, merging, tally
from sweeploop.loop.state import session as sessions
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import listing
from sweeploop.model import Json


def post_receipt(
    ctx: Context,
    scope: Scope,
    *,
    finish: bool,
    note: str | None = None,
    failure: str = "",
    dry_run: bool = False,
) -> Json:
    """With `finish`, the run closes even if GitHub or the settings cannot be read: the hook must let go.

    `failure` is why an unattended run could not go on. It becomes the outcome of a STOPPED receipt.
    """
    try:
        with sessions.locked(ctx, scope, dry_run=dry_run, closed_too=True) as session:
            return _post(session, finish or bool(failure), note, failure, dry_run)
    except SweeploopError as error:
        run = sessions.run_here(ctx)
        if not (finish and run and _is_meant(run, scope)) or dry_run:
            raise
        runs.finish(ctx.ledger, run, "stopped", max(run.started_at, ctx.clock.now()))
        message = f"{error.problem} The run is closed, but its receipt was not updated."
        kind = UsageError if error.exit_code == UsageError.exit_code else ServiceError
        raise kind(error.code, message, error.fix) from error


def _is_meant(run: runs.Run, scope: Scope) -> bool:
    """As far as the flags tell, with no request."""
    named = locate.from_url(scope.pr or "")
    if named:
        return named.url.lower() == run.pr.lower()
    same_number = not scope.pr or run.pr.endswith(f"/{scope.pr.strip().lstrip('#')}")
    return same_number and (not scope.repo or run.repo.lower() in scope.repo.lower())


def _post(session: Session, finish: bool, note: str | None, failure: str, dry_run: bool) -> Json:
    ctx, last = session.ctx, receipt.last_run(session)
    finish = finish or _nothing_happened_since(session, last)
    if finish and last and not session.run:  # finishing again must tell the same story
        session = Session(ctx, session.given.over(last.options), session.pr)
    if not dry_run:
        memory.keep_up(session)
        if note:
            notes.record(ctx.ledger, session.url, last, notes.Note("behaviour", note, note))

    facts = receipt.summary(session, finished=finish, failure=failure)
    line = f"{facts['state']}: {facts['outcome']} {_figures(facts)}"
    more: Json = {"merge": facts["merge"] or merging.as_json(session)}
    if finish:
        more["next"] = None
    if dry_run:
        return listing.result(session, "dry_run", line, receipt=receipt_text.render(facts), **more)

    if finish and session.run:
        more["warnings"] = [{"message": loss} for loss in lifecycle.leave(session)]
        outcome = session.verdict if facts["state"] == "DONE" else "stopped"
        runs.finish(ctx.ledger, session.run, outcome, session.client.now())
    try:
        posted = receipt.publish(session, facts)
    except ServiceError as error:
        return {**error.as_json(), "receipt": receipt_text.render(facts)}
    with contextlib.suppress(ServiceError):  # those that an interrupted answer left
        twins.remove(session)
    more |= {key: facts[key] for key in (*receipt_text.SECTIONS, "findings", "caught", "later_findings")}
    url = tally.receipts(posted.pr)[0].url
    return listing.result(session, "ok", line, state=facts["state"], url=url, **more)


def _nothing_happened_since(session: Session, run: runs.Run | None) -> bool:
    """Since that run ended. Its times are by GitHub's clock, as those of the rounds are."""
    if run is None or run.finished_at is None:
        return False
    return all(entry.at <= run.finished_at for entry in session.tally.rounds)


def _figures(facts: Json) -> str:
    found, rounds = facts["findings"], facts["rounds"]
    siblings = words.count(facts["siblings_swept"], "sibling")
    return (
        f"{found['fixed']} of {words.count(found['fetched'], 'finding')} fixed, {siblings} swept, "
        f"{rounds['used']} of {words.count(rounds['cap'], 'round')} used."
    )
