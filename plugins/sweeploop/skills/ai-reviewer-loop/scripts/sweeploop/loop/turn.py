"""Lets one machine at a time ask the reviewers.

File locks end at the machine, and a comment can be overwritten. But GitHub says whether adding a reaction made it or
found it there, which is a test-and-set for everyone who uses the same account. The lock is a reaction to the receipt.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from sweeploop.errors import ServiceError
from sweeploop.github import writes
from sweeploop.ledger import turns
from sweeploop.loop import tally
from sweeploop.loop.session import Session

ABANDONED_AFTER = 120
PAUSES = (0, 4, 8)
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
    """A lock counts as our own leftover if it dates from our attempt, and nobody releases it while we watch."""
    ledger, client, ref = session.ctx.ledger, session.client, session.pull.ref
    earlier = turns.reached_at(ledger, session.url)
    for pause in PAUSES:
        session.ctx.clock.sleep(pause)
        turns.reach_for(ledger, session.url, client.now())
        reaction, is_new, made_at = writes.react(client, ref, receipt)
        if is_new:
            return reaction
        turns.give_up(ledger, session.url)
        if earlier is not None and 0 <= made_at - earlier <= REQUEST_TAKES and pause == PAUSES[-1]:
            turns.reach_for(ledger, session.url, earlier)
            return reaction
        if client.now() - made_at > ABANDONED_AFTER:
            writes.unreact(client, ref, receipt, reaction)
    return None
