"""CI on the head."""

from __future__ import annotations

from sweeploop import words
from sweeploop.loop import ci
from sweeploop.loop.rules import builders
from sweeploop.loop.session import Session
from sweeploop.step import Step


def failing(session: Session) -> Step | None:
    if not session.failing_checks:
        return None
    names = words.listing([check.name for check in session.failing_checks])
    if session.tally.used >= session.cap:
        if session.roster.moving("ask", "retry", "wait"):
            return None
        return builders.capped(session, f"CI fails: {names}")
    reason = f"CI fails: {names}. Fix it or, if the user says it is unrelated, --start again with --ignore-check NAME."
    step = Step("fix_ci", reason, details={"checks": ci.failures(session)})
    return builders.editing(session, step)
