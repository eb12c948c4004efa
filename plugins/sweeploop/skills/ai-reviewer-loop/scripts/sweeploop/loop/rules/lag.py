"""A push that the pull request does not show yet. Until it does, all else is about an old head."""

from __future__ import annotations

from sweeploop.loop.rules import builders
from sweeploop.loop.state.session import Session
from sweeploop.step import Option, Step

LONGEST_LAG = 90 * 60


def unseen_push(session: Session) -> Step | None:
    if not session.lagging:
        return None
    reason = f"GitHub does not show the pushed commit {session.lagging[:7]} yet."
    pushed_at = [entry.at for entry in session.tally.pushes if entry.head == session.lagging]
    if any(session.pr.read_at - at > LONGEST_LAG for at in pushed_at):
        nudge = Option("Close and reopen the pull request, which makes GitHub look again.")
        return builders.ask_user(session, reason, nudge)
    return builders.wait(session, reason)
