"""The merge queue, which locks the branch."""

from __future__ import annotations

from sweeploop.loop.rules import builders
from sweeploop.loop.session import Session
from sweeploop.step import Option, Step

_NEEDS_A_PUSH = ("fix", "fix_ci", "push")


def holding_back(session: Session, step: Step) -> Step | None:
    if not session.pull.queued or step.action not in _NEEDS_A_PUSH:
        return None
    reason = (
        "The pull request is in the merge queue, where it takes no push and may merge at any "
        f"moment, but work is left. {step.reason}"
    )
    return builders.ask_user(session, reason, Option("Remove it from the queue on GitHub, then carry on."))
