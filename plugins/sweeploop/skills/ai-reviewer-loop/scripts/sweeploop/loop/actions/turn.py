"""Lets one machine at a time ask the reviewers.

File locks end at the machine, and a comment can be overwritten. But GitHub says whether adding a
reaction made it or found it there, which is a test-and-set for everyone who uses the same account.
The lock is a reaction to the receipt.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from sweeploop.errors import ServiceError
from sweeploop.github import writes
from sweeploop.ledger import turns
from sweeploop.loop.state import tally
from sweeploop.loop.state.session import Session

ABANDONED_AFTER = 120
PAUSES = (0, 4, 8, 16, 24, 24, 24)  # under a host's limit for one command; two outlast a lock
WATCHES = 3  # how many looks it takes to tell our own leftover from a lock in use
REQUEST_TAKES = 4  # seconds, at most, from noting an attempt to its effect


@contextlib.contextmanager
def taken(session: Session) -> Iterator[bool]:
    """Yields whether it is this machine's turn. The receipt must exist."""
    receipt = tally.receipts(session.pr)[0].id
    reaction = _take(session, receipt)
    try:
        yield reaction is not None
    finally:
        if reaction is not None:
            with contextlib.suppress(ServiceError):  # it is then ours still, and others find it abandoned
                writes.unreact(session.client, session.pull.ref, receipt, reaction)
                turns.give_up(session.ctx.ledger, session.url)


def _take(session: Session, receipt: int) -> int | None:
    """A lock is our own leftover if it dates from our attempt, and stays while we watch."""
    ledger, client, ref = session.ctx.ledger, session.client, session.pull.ref
    earlier = turns.reached_at(ledger, session.url)
    for looks, pause in enumerate(PAUSES, 1):
        session.ctx.clock.sleep(pause)
        reaction, is_new, made_at = _reach(session, receipt)
        if not is_new and client.now() - made_at > ABANDONED_AFTER:
            writes.unreact(client, ref, receipt, reaction)
            reaction, is_new, made_at = _reach(session, receipt)
        if is_new:
            return reaction
        if earlier is not None and 0 <= made_at - earlier <= REQUEST_TAKES:
            turns.reach_for(ledger, session.url, earlier)
            if looks >= WATCHES:
                return reaction
        if looks == WATCHES:
            session.ctx.say("Another run holds the turn to ask the reviewers. Waiting for it.")
    return None


def _reach(session: Session, receipt: int) -> tuple[int, bool, float]:
    """The attempt is noted first, since its reply can be lost."""
    turns.reach_for(session.ctx.ledger, session.url, session.client.now())
    reaction, is_new, made_at = writes.react(session.client, session.pull.ref, receipt)
    if not is_new:
        turns.give_up(session.ctx.ledger, session.url)
    return reaction, is_new, made_at
