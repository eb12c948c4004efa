"""Steps that must wait for the user because GitHub may merge by itself."""

from __future__ import annotations

from sweeploop.loop.rules import builders
from sweeploop.loop.state import ci, merging
from sweeploop.loop.state.session import Session
from sweeploop.step import Option, Step

_NEEDS_A_PUSH = ("fix", "fix_ci", "push")


def holding_back(session: Session, step: Step) -> Step | None:
    if session.pull.queued and step.action in _NEEDS_A_PUSH:
        return _in_the_queue(session, step)
    if step.action == "push":
        return before_a_push(session)
    return None


def _in_the_queue(session: Session, step: Step) -> Step:
    reason = (
        "The pull request is in the merge queue, where it takes no push and may merge at any "
        f"moment, but work is left. {step.reason}"
    )
    dequeue = Option("Remove it from the queue on GitHub, then carry on.")
    return builders.ask_user(session, reason, dequeue)


def before_a_push(session: Session) -> Step | None:
    if not (session.pull.auto_merge and _could_merge_unreviewed(session)):
        return None
    reason = (
        "Auto-merge is armed, and no unresolved thread or missing approval holds it back. "
        "Once CI passes, GitHub could merge this push before a reviewer has seen it."
    )
    disarm = Option(f"Disarm it, then carry on: {merging.disarming(session)}")
    anyway = Option("On the user's word only: push_verified --despite-auto-merge")
    return builders.ask_user(session, reason, disarm, anyway)


def _could_merge_unreviewed(session: Session) -> bool:
    pr, local = session.pr, session.require_local()
    has_open_thread = any(thread.resolved is not True for thread in pr.threads)
    awaits_a_person = pr.pull.review_decision in ("REVIEW_REQUIRED", "CHANGES_REQUESTED")
    has_our_status = any(check.name == ci.OUR_STATUS for check in pr.checks)
    is_held_by_another_rule = pr.pull.merge_state == "blocked" and not any(ci.state(session))
    if has_open_thread or awaits_a_person or has_our_status or is_held_by_another_rule:
        return False
    return not local.outgoing(session.ctx.ledger, session.run).only_moves_base
