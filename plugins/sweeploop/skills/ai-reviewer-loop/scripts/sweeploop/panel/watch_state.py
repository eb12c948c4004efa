"""What all of the panel's processes share about watching: whether it is paused, and whether it works."""

from __future__ import annotations

from sweeploop.context import Context
from sweeploop.errors import SweeploopError
from sweeploop.ledger import panel as store
from sweeploop.model import Json
from sweeploop.panel import events, steps

OUTAGES = ("github_unavailable", "github_rate_limited", "signed_out")


def is_paused(ctx: Context) -> bool:
    return bool(store.state(ctx.ledger, "paused"))


def set_paused(ctx: Context, wanted: bool) -> Json:
    kind, message = "resumed", "Resumed."
    if wanted:
        kind, message = "paused", "Paused: running rounds finish, but nothing is checked, started or posted."
    if is_paused(ctx) != wanted:
        store.set_state(ctx.ledger, "paused", wanted)
        events.record(ctx, kind, message)
    return {"status": "ok", "message": message}


def note_stop(ctx: Context) -> None:
    store.set_state(ctx.ledger, "stops", stops(ctx) + 1)


def stops(ctx: Context) -> int:
    """How often the user has said `down`. A round that runs in another process learns of it from this."""
    return int(store.state(ctx.ledger, "stops") or 0)


def last_check(ctx: Context) -> Json:
    return store.state(ctx.ledger, "last_check") or {"at": None, "problems": []}


def note_check(ctx: Context, problems: list[Json]) -> None:
    """A problem is an event when it appears, not at every check for as long as it lasts."""
    known = last_check(ctx)["problems"]
    for problem in problems:
        if problem not in known:
            events.record(ctx, "problem", problem["message"], subject=problem["subject"], code=problem["code"])
    store.set_state(ctx.ledger, "last_check", {"at": ctx.clock.now(), "problems": problems})
    outages = (problem for problem in problems if problem["code"] in OUTAGES)
    store.set_state(ctx.ledger, "outage", next(outages, None))


def note_contact(ctx: Context, error: SweeploopError | None = None) -> None:
    """How GitHub answered between two checks."""
    if error is None:
        store.set_state(ctx.ledger, "outage", None)
    elif error.code in OUTAGES:
        store.set_state(ctx.ledger, "outage", steps.trouble(error))


def outage(ctx: Context) -> Json | None:
    """Why GitHub could not be used, when it was last tried."""
    found: Json | None = store.state(ctx.ledger, "outage")
    return found
