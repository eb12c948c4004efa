"""CI on the head: fix what fails, wait for what runs, and ask about what never finished."""

from __future__ import annotations

from sweeploop import words
from sweeploop.ledger import reruns
from sweeploop.loop.rules import builders
from sweeploop.loop.state import ci
from sweeploop.loop.state.session import Session
from sweeploop.model import Check, Json
from sweeploop.step import Option, Step

_IGNORE = Option("If a check is beside the point, carry on without it", "--ignore-check NAME")


def failing(session: Session) -> Step | None:
    failed = ci.state(session).failed
    if not failed:
        return None
    problem = f"CI fails: {ci.names(failed)}"
    rerun = _rerun(session, failed)
    if session.tally.used >= session.cap:
        if session.roster.moving("ask", "retry", "wait"):
            return None
        step = builders.capped(session, problem)
        return step._replace(options=(*step.options, *rerun, _IGNORE))
    advice = "Fix it or, if the user says it is unrelated, --start again with --ignore-check NAME."
    if rerun:
        advice = "Fix it, unless the log shows a cause that is not this branch's code."
    step = Step("fix_ci", f"{problem}. {advice}", options=rerun, evidence=lambda: {"checks": ci.failures(session)})
    return builders.editing(session, step)


def running(session: Session) -> Step | None:
    checks = ci.state(session).running
    if not checks:
        return None
    return wait(session, f"CI is still running: {ci.names(checks)}.")._replace(details=_what_they_say(checks))


def unfinished(session: Session) -> Step | None:
    """A job that outlasts its time limit ends as cancelled too, so this head may never have passed."""
    cancelled = ci.state(session).cancelled
    if not cancelled:
        return None
    reason = f"CI was cancelled or is stale, and has not passed on this head: {ci.names(cancelled)}."
    rerun = _rerun(session, cancelled) or (Option("Run it again on GitHub, then carry on."),)
    return builders.ask_user(session, reason, *rerun, _IGNORE)


def wait(session: Session, reason: str) -> Step:
    return Step("wait", reason, builders.command(session, "wait_review", "--ci"), cause="ci")


def _rerun(session: Session, checks: list[Check]) -> tuple[Option, ...]:
    """The option, while it is open."""
    used = reruns.of(session.ctx.ledger, session.url, session.pull.head)
    if not any(check.run_id and check.run_id not in used for check in checks):
        return ()
    return (Option(f"If the code is not at fault, run it again, once: {builders.command(session, 'rerun_ci')}"),)


def _what_they_say(checks: list[Check]) -> Json:
    """From which the agent can tell one that is really waiting for a person."""
    said = [{"name": check.name, "summary": words.one_line(check.summary)} for check in checks if check.summary]
    return {"checks": said[:5]}
