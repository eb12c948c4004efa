"""Findings that need an answer rather than an edit."""

from __future__ import annotations

from sweeploop import words
from sweeploop.loop.rules import builders
from sweeploop.loop.state import brake, evidence
from sweeploop.loop.state.items import Item
from sweeploop.loop.state.session import Session
from sweeploop.step import Option, Step


def due(session: Session) -> Step | None:
    """Those from before the loop's last push, and threads that are still to be resolved."""
    todo = [item for item in session.actionable if item.half_answered or _is_due(session, item)]
    if not todo:
        return None
    details = {"findings": _ids(todo)}
    unanswered = [item for item in todo if not item.half_answered]
    if not unanswered:
        reason = f"Resolve {words.count(len(todo), 'thread')} whose answer is posted."
        tidy = builders.command(session, "answer_findings", "--tidy")
        return Step("answer", reason, tidy, details=details)

    reason = f"Answer {words.count(len(todo), 'finding')} from before the last push."
    untouched = [item for item in unanswered if not evidence.is_touched(session, item)]
    if untouched:
        reason += (
            " No push has touched those in `untouched`: fix them,"
            " say `where` they were fixed, or give another decision."
        )
    return _step(session, Step("answer", reason, details={**details, "untouched": _ids(untouched)}))


def new_replies(session: Session) -> Step | None:
    """A reply may be mere thanks, so it is read even when no further round may be spent."""
    todo = [item for item in session.actionable if item.has_new_reply]
    if not todo or (session.tally.used < session.cap and not brake.check(session)):
        return None
    reason = (
        f"Read the new replies to {words.count(len(todo), 'answer')}. No further round may be spent:"
        " answer `agreed` where a reply is no objection, and `needs_human` where it asks for a change."
    )
    return _step(session, Step("answer", reason, cause="new_replies", details={"findings": _ids(todo)}))


def _step(session: Session, step: Step) -> Step:
    if session.pr.has_draft_review:
        reason = "The user has a draft review open, which would swallow the replies."
        submit = Option("Submit or discard the draft on GitHub, then carry on.")
        return builders.ask_user(session, reason, submit)
    command = builders.command(session, "answer_findings")
    return builders.up_to_date(session, step._replace(command=command))


def _is_due(session: Session, item: Item) -> bool:
    finding, head = item.finding, session.pull.head
    landed = [entry for entry in session.tally.pushes if entry.before != head]
    if not landed or finding.unread or finding.commit == head:
        return False
    if item.cause in ("fix_dropped", "unresolved"):  # nothing dates these
        return evidence.is_touched(session, item)
    if item.raised_at <= landed[-1].at:
        return True
    came_late = item.contested is None and any(entry.before == finding.commit for entry in landed)
    return came_late and evidence.is_touched(session, item)


def _ids(listed: list[Item]) -> list[str]:
    return [item.finding.id for item in listed]
