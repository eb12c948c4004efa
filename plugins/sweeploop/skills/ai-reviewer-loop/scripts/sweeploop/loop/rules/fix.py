"""Open findings: those to fix, and those that only a person can decide."""

from __future__ import annotations

from sweeploop import words
from sweeploop.loop.rules import builders, judging
from sweeploop.loop.session import Session
from sweeploop.step import Option, Step


def findings(session: Session) -> Step | None:
    todo = session.actionable
    if not todo:
        return None
    parsed = [item for item in todo if not item.finding.unread]
    what = words.count(len(todo), "warning")
    if parsed:
        what = words.count(len(parsed), "finding")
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
    scripts = ["cluster_findings", "sweep_siblings"]
    if judging.is_due(session, finishing=False):
        scripts.insert(0, "judge_findings")
    rest = map(session.ctx.command, scripts)
    return " | ".join([builders.command(session, "fetch_threads"), *rest])
