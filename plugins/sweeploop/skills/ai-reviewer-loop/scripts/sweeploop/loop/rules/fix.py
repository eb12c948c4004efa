"""Open findings: those to fix, and those that only a person can decide."""

from __future__ import annotations

from sweeploop import words
from sweeploop.loop.rules import builders
from sweeploop.loop.state import origins
from sweeploop.loop.state.session import Session
from sweeploop.step import Option, Step


def findings(session: Session) -> Step | None:
    todo = session.actionable
    if not todo:
        return None
    parsed = [item for item in todo if not item.finding.unread]
    what = words.count(len(todo), "warning")
    if parsed:
        what = words.count(len(parsed), "finding")
    history = origins.of(session)
    if all(history.is_minor_and_old(item.finding) and not item.contested for item in todo):
        return builders.editing(session, _optional(session, what))
    if session.tally.used >= session.cap:
        verb = "is" if len(parsed or todo) == 1 else "are"
        return builders.capped(session, f"{what} {verb} still open")
    return builders.editing(session, Step("fix", f"Fix or answer {what}.", work_list(session)))


def left_for_a_person(session: Session) -> Step | None:
    ids = [item.finding.id for item in session.open_items]
    if not ids:
        return None
    reason = f"A person must decide {words.count(len(ids), 'finding')}."
    decide = Option("Decide each; then fix or answer it, and carry on.")
    return builders.ask_user(session, reason, decide)._replace(details={"findings": ids})


def work_list(session: Session) -> str:
    return builders.command(session, "work_list")


def _optional(session: Session, what: str) -> Step:
    """Answers cost no round, so this holds at the cap too."""
    advice = "Fix only a real defect; answering the rest costs no round."
    if session.tally.used >= session.cap:
        advice = "No round is left, so change nothing: defer a real defect, and decline the rest."
    reason = f"Read {what}: minor, and on code that was reviewed before or a repeat. {advice}"
    return Step("fix", reason, work_list(session), details={"optional": True})
