"""The one next step: a function of the session alone, so that a run resumes after a crash.

To add a step, write a rule in `loop/rules/`, and give it its place in `RULES`.
"""

from __future__ import annotations

from collections.abc import Callable

from sweeploop.loop.rules import answer, base, builders, checks, ending, fix, lag, local_work, reviews, self_merging
from sweeploop.loop.state import brake
from sweeploop.loop.state.session import Session
from sweeploop.step import Step

# In order of precedence: the first that has a step decides.
RULES: tuple[Callable[[Session], Step | None], ...] = (
    reviews.no_reviewer,
    lag.unseen_push,
    base.stopped_merge,
    base.with_the_next_push,
    local_work.unpushed,
    answer.due,
    answer.new_replies,
    fix.findings,
    base.conflicting,
    checks.failing,
    base.before_a_request,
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
            return self_merging.holding_back(session, step) or _braked(session, step)
    return ending.finish(session)


def _braked(session: Session, step: Step) -> Step:
    """A loop that is not converging goes to the user before it spends another round."""
    spends = step.action in _LEADS_TO_A_ROUND
    answers_a_review = step.action == "answer" and session.roster.all_done
    if step.cause == "new_replies" or not (spends or answers_a_review):
        return step
    stop = brake.check(session)
    # Answers cost nothing, so they wait only when the findings that they would close are back.
    if stop and (spends or stop.cause == "resolved_nothing"):
        return builders.hand_over(session, stop.reason)
    return step
