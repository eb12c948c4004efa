"""Resolves threads, several in a call, and keeps in the ledger how that went."""

from __future__ import annotations

from sweeploop.errors import ServiceError
from sweeploop.github import writes
from sweeploop.github.client import Refused, Unavailable
from sweeploop.ledger import unposted
from sweeploop.ledger.unposted import Fact
from sweeploop.loop.state.session import Session
from sweeploop.model import Thread

Threads = dict[str, Thread]  # by the finding's id


def intend(session: Session, ids: list[str]) -> None:
    """Before the replies: so an open thread is known to be our unfinished work, not a person's."""
    _note(session, ids, "resolving")


def resolve(session: Session, due: Threads) -> list[str]:
    """Returns the findings whose threads this token may not resolve."""
    ids, size = list(due), writes.RESOLVES_A_CALL
    try:
        for start in range(0, len(ids), size):
            try:
                _resolve(session, {name: due[name] for name in ids[start : start + size]})
            except (Refused, Unavailable):
                return _one_by_one(session, {name: due[name] for name in ids[start:]})
    except ServiceError as error:
        error.message = f"The replies are posted, but not every thread is resolved. {error.message}"
        raise
    return []


def _one_by_one(session: Session, due: Threads) -> list[str]:
    """After a look at what the failed call did, and at which threads are still there."""
    still_open = {thread.id for thread in session.reread().pr.threads if not thread.resolved}
    left = [name for name, thread in due.items() if thread.id in still_open]
    _note(session, [name for name in due if name not in left], "resolved")
    for number, name in enumerate(left):
        try:
            _resolve(session, {name: due[name]})
        except Refused as refusal:
            if refusal.status == 404:
                continue  # deleted this moment
            _note(session, left[number:], "cannot_resolve")
            return left[number:]
    return []


def _resolve(session: Session, due: Threads) -> None:
    writes.resolve(session.client, list(due.values()))
    _note(session, list(due), "resolved")


def _note(session: Session, ids: list[str], kind: unposted.Kind) -> None:
    facts = [Fact(name, kind, session.client.now()) for name in ids]
    unposted.record(session.ctx.ledger, session.url, facts)
