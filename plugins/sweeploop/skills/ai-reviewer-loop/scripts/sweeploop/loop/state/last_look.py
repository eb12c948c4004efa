"""Writes down what the stats and the report cannot work out later, with no network and no checkout."""

from __future__ import annotations

from sweeploop.ledger import last_looks
from sweeploop.loop.state import swept
from sweeploop.loop.state.items import Item
from sweeploop.loop.state.session import Session


def record(session: Session) -> None:
    unsettled = {item.finding.id: state_of(item) for item in session.items if item.is_open}
    look = last_looks.LastLook(session.pull.title, unsettled, session.ctx.clock.now())
    last_looks.record(session.ctx.ledger, session.url, look)
    swept.settle(session)


def state_of(item: Item) -> str:
    if item.needs_person:
        return "needs_human"
    if item.is_open:
        return item.state
    return item.decision or "resolved"
