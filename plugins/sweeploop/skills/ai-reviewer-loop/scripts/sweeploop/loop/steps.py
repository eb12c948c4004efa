"""The one next step: a function of the session alone, so that a run resumes after a crash.

To add a step, write a rule in `loop/rules/`, and give it its place in `RULES`.
"""

from __future__ import annotations

from collections.abc import Callable

from sweeploop import words
from sweeploop.loop import brake
from sweeploop.loop.items import Item
from sweeploop.loop.rules import base, builders, checks, ending, fix, lag, local_work, queue, reviews
from sweeploop.loop.session import Session
from sweeploop.step import Option, Step


def due(session: Session) -> Step | None:
    ids = [item.finding.id for item in session.actionable if _is_due(session, item)]
    if not ids:
        return None
    if session.pr.has_draft_review:
        reason = "The user has a draft review open, which would swallow the replies."
        submit = Option("Submit or discard the draft on GitHub, then carry on.")
        return builders.ask_user(session, reason, submit)
    reason = f"Answer {words.count(len(ids), 'finding')} from before the last push."
    command = builders.command(session, "answer_findings")
    return builders.up_to_date(session, Step("answer", reason, command, details={"findings": ids}))


def _is_due(session: Session, item: Item) -> bool:
    if item.half_answered:
        return True
    if item.reopened or item.finding.unread:
        return False
    finding, head = item.finding, session.pull.head
    landed = [entry for entry in session.tally.pushes if entry.before != head]
    if not landed:
        return False
    raised_before_the_push = item.raised_at <= landed[-1].at and finding.commit != head
    raised_once = item.raised_at == finding.created_at
    about_a_replaced_head = any(entry.before == finding.commit for entry in landed)
    return raised_before_the_push or (raised_once and about_a_replaced_head)


# In order of precedence: the first that has a step decides.
RULES: tuple[Callable[[Session], Step | None], ...] = (
    reviews.no_reviewer,
    lag.unseen_push,
    base.stopped_merge,
    base.with_the_next_push,
    local_work.unpushed,
    due,
    fix.findings,
    base.conflicting,
    checks.failing,
    reviews.to_request,
    reviews.awaited,
    fix.left_for_a_person,
    reviews.out_of_reach,
    base.last,
    checks.running,
    checks.unfinished,
)

_LEADS_TO_A_ROUND = ("push", "fix", "fix_ci", "request")


def next_step(session: Session) -> Step:
    for rule in RULES:
        step = rule(session)
        if step:
            return queue.holding_back(session, step) or _braked(session, step)
    return ending.finish(session)


def _braked(session: Session, step: Step) -> Step:
    """A loop that is not converging goes to the user before it spends another round."""
    spends = step.action in _LEADS_TO_A_ROUND
    answers_a_review = step.action == "answer" and session.roster.all_done
    if not (spends or answers_a_review):
        return step
    stop = brake.check(session)
    # Answers cost nothing, so they wait only when the findings that they would close are back.
    if stop and (spends or stop.cause == "resolved_nothing"):
        return builders.hand_over(session, stop.reason)
    return step
