"""What the dashboard's page may read and do. Each action on a round names the revision that it showed."""

from __future__ import annotations

from collections.abc import Callable

from sweeploop import files
from sweeploop.agents import schemas
from sweeploop.context import Context
from sweeploop.errors import ServiceError, UsageError
from sweeploop.ledger import panel as store
from sweeploop.model import Json, PullRef
from sweeploop.panel import (
    board,
    checking,
    daemon,
    dismissing,
    edits,
    pickup,
    posting,
    preview,
    queue,
    recap,
    settings,
    watch_state,
    watcher,
)

_TEXT = {"type": "string"}
_NAMES = {"type": "array", "items": _TEXT}
_ABOUT_A_ROUND: Json = {
    "type": "object",
    "required": ["pr", "revision"],
    "additionalProperties": False,
    "properties": {
        "pr": _TEXT,
        "revision": _TEXT,
        "draft": {"type": "object"},
        "drop": _NAMES,
        "force": {"type": "boolean"},
        "fork": {"enum": ["read", "run"]},
        "without": _NAMES,
    },
}
_ON_THE_WATCHER: dict[str, Callable[[Context], Json]] = {
    "pause": lambda ctx: watch_state.set_paused(ctx, True),
    "resume": lambda ctx: watch_state.set_paused(ctx, False),
    "check": checking.check,
    "up": watcher.up,
    "down": watcher.down,
}


def read(ctx: Context, name: str, query: dict[str, str]) -> Json:
    if name == "status":
        return board.status(ctx)
    if name == "recap" and query.get("period") in recap.PERIODS:
        return recap.recap(ctx, query["period"])
    if name == "preview" and "pr" in query:
        return preview.preview(ctx, queue.known(ctx, query["pr"]))
    if name == "log" and query.keys() >= {"pr", "role", "name"}:
        return board.log(ctx, queue.known(ctx, query["pr"]), query["role"], query["name"])
    raise _unknown(name)


def act(ctx: Context, name: str, body: str) -> Json:
    given = files.parse_object(body, "The request")
    if name in _ON_THE_WATCHER:
        return _ON_THE_WATCHER[name](ctx)
    if schemas.problem(given, _ABOUT_A_ROUND):
        raise _unknown(name)
    try:
        return _on_a_round(ctx, name, given)
    except ServiceError as error:
        watch_state.note_contact(ctx, error)
        raise


def _on_a_round(ctx: Context, name: str, given: Json) -> Json:
    ref, shown = queue.known(ctx, given["pr"]), given["revision"]
    if name == "edit":
        return _edit(ctx, ref, given)
    if name == "post":
        return posting.post(ctx, ref, edits.Edits(), revision=shown)
    if name == "dismiss":
        return dismissing.dismiss(ctx, ref, revision=shown)
    if name == "restore":
        return dismissing.restore(ctx, ref, revision=shown)
    if name == "pickup":
        return _pickup(ctx, given)
    raise _unknown(name)


def _edit(ctx: Context, ref: PullRef, given: Json) -> Json:
    wanted = edits.Edits(given.get("draft"), drop=given.get("drop", ()))
    entry = posting.edit(ctx, ref, wanted, given["revision"])
    assert entry.review, "it has just been edited"
    return preview.describe(ctx, entry, entry.review)


def _pickup(ctx: Context, given: Json) -> Json:
    """The round runs in another process, so that closing the dashboard does not end it."""
    repo, ref = settings.target(ctx, given["pr"])
    choices = {key: given[key] for key in pickup.Wishes._fields if key in given}
    entry = pickup.pick(ctx, repo, ref, pickup.Wishes(**choices))
    if entry.state not in store.RUNNABLE:
        return {"status": "ok", "message": f"Round {entry.number} of {given['pr']} is {entry.state}."}
    # By its revision, so that a round which is dismissed meanwhile is not replaced by a new one.
    daemon.launch(ctx, "pickup", "pickup", ref.url, "--revision", edits.revision(entry))
    return {"status": "ok", "message": f"Round {entry.number} of {given['pr']} is starting."}


def _unknown(name: str) -> UsageError:
    message = f"The dashboard cannot make sense of this {name!r} request."
    return UsageError("bad_usage", message, "Reload the page.")
