"""The stream of what happened, for other views. docs/panel.md lists the kinds."""

from __future__ import annotations

from collections.abc import Iterator

from sweeploop.clock import iso
from sweeploop.context import Context
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import PanelRound
from sweeploop.model import Json


def record(ctx: Context, kind: str, message: str, about: PanelRound | None = None, **details: object) -> None:
    event: Json = {"at": iso(ctx.clock.now()), "event": kind}
    if about:
        event.update(pr=about.pr, round=about.number)
    store.add_event(ctx.ledger, {**event, "message": message, **details})


def after(ctx: Context, last: int) -> list[Json]:
    return store.events(ctx.ledger, last)


def follow(ctx: Context, last: int) -> Iterator[Json]:
    while True:
        for event in after(ctx, last):
            last = event["id"]
            yield event
        ctx.clock.sleep(1)
