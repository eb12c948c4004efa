"""A base branch that has moved."""

from __future__ import annotations

from sweeploop.loop.rules import builders
from sweeploop.loop.session import Session
from sweeploop.step import Option, Step


def conflicts(session: Session) -> Step | None:
    if not session.pull.conflicts:
        return None
    reason = f"The reviews are done, but the branch conflicts with {session.pull.base_branch}."
    merge = Option("Merge the base branch in and resolve the conflicts, then carry on.")
    return builders.ask_user(session, reason, merge)
