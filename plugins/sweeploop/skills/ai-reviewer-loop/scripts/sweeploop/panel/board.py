"""Where everything stands, from the ledger alone: what `status`, the dashboard and the menu bar all show."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from sweeploop.clock import iso
from sweeploop.context import Context
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import AgentTurn, PanelRound, RoundState, Tracked
from sweeploop.model import Json, PullRef
from sweeploop.panel import (
    daemon,
    dismissing,
    edits,
    posting,
    preview,
    queue,
    rounds,
    settings,
    watch_state,
    watcher,
    workspace,
)
from sweeploop.panel.steps import PanelStep

WEEK = 7 * 86_400
_LOG_TAIL = 20_000
_SECTIONS = {
    "held": "needs_you",
    "ready": "ready",
    "posting": "ready",
    "reviewing": "running",
    "checking": "running",
    "queued": "queue",
    "interrupted": "queue",
}
_COUNTED = {
    "needs_you": "waiting for you",
    "ready": "ready to post",
    "running": "in progress",
    "queue": "queued",
}


def status(ctx: Context) -> Json:
    sections: dict[str, list[Json]] = {name: [] for name in _COUNTED}
    for entry in store.open_rounds(ctx.ledger):
        item = _open_item(ctx, entry)
        sections[_SECTIONS[item["state"]]].append(item)
    ended = store.ended_rounds(ctx.ledger, ctx.clock.now() - WEEK)
    ended.sort(key=lambda entry: -(entry.ended_at or 0))
    sections["recent"] = [_ended_item(ctx, entry) for entry in ended]
    about, repos = _watcher(ctx), settings.names(ctx)
    problems = watch_state.last_check(ctx)["problems"]
    message = _message(about, sections, problems)
    if not repos:
        message = f"Not set up yet: {queue.command(ctx, 'setup', None)}"
    result = {"status": "ok", "message": message, "watcher": about, "repos": repos, "problems": problems, **sections}
    result["posts_itself"] = [name for name in repos if posting.is_automatic(ctx, name)]
    step = _next_step(ctx, sections, about)
    if step:
        result["next"] = step.as_json()
    return result


def _watcher(ctx: Context) -> Json:
    about: Json = {"state": "watching", "paused": watch_state.is_paused(ctx), "checked_at": None}
    if daemon.find(ctx, watcher.NAME) is None:
        about["state"] = "stopped"
    elif about["paused"]:
        about["state"] = "paused"
    checked_at = watch_state.last_check(ctx)["at"]
    if checked_at is not None:
        about["checked_at"] = iso(checked_at)
    about["outage"] = watch_state.outage(ctx)
    return about


def _next_step(ctx: Context, sections: dict[str, list[Json]], about: Json) -> PanelStep | None:
    """A round that needs the user names its own commands."""
    if sections["ready"]:
        command = ctx.command("review_panel", "preview", sections["ready"][0]["pr"])
        return PanelStep("preview", "Read the review before it is posted:", command)
    if sections["queue"] and about["paused"]:
        return PanelStep("resume", "Queued rounds wait while it is paused:", queue.command(ctx, "resume", None))
    if sections["queue"] and about["state"] == "stopped":
        return PanelStep("up", "Queued rounds wait for the watcher:", queue.command(ctx, "up", None))
    return None


def _message(about: Json, sections: dict[str, list[Json]], problems: list[Json]) -> str:
    counts = {name: len(sections[name]) for name in _COUNTED}
    counts["needs_you"] += len(problems)
    doing = ", ".join(f"{count} {_COUNTED[name]}" for name, count in counts.items() if count)
    state = about["state"]
    if state == "watching" and about["outage"]:
        state = "running, but cannot use GitHub"
    elif state == "watching":
        state = "running"
    elif state == "stopped" and about["paused"]:
        state = "stopped, and will start paused"
    return f"The watcher is {state}. {doing or 'Nothing is waiting'}."


def _item(pull: Tracked, entry: PanelRound) -> Json:
    item: Json = {
        "pr": pull.name,
        "url": pull.pr,
        "title": pull.title,
        "author": pull.author,
        "round": entry.number,
        "state": entry.state,
        "head": entry.head,
        "revision": edits.revision(entry),
        "merged": pull.state == "MERGED",
        "since": iso(entry.ended_at or entry.ready_at or entry.started_at or entry.requested_at),
    }
    review = entry.finished_review
    if review and entry.state in (*store.POSTABLE, "posted"):
        item["verdict"] = review["verdict"]
        item["headline"] = preview.headline(review)
        item["severities"] = [finding["severity"] for finding in review["findings"]]
        item["merge_risk"] = review["merge_risk"]
        item["left_out"] = len(review.get("left_out", ()))
        item["edited"] = edits.is_edited(review)
    return item


def _ended_item(ctx: Context, entry: PanelRound) -> Json:
    item = _item(store.pull_of(ctx.ledger, entry), entry)
    item["review_url"] = entry.url
    item["restorable"] = dismissing.can_restore(ctx, entry)
    return _without_nulls(item)


def _open_item(ctx: Context, entry: PanelRound) -> Json:
    pull = store.pull_of(ctx.ledger, entry)
    item = _item(pull, entry)
    item["state"] = _true_state(ctx, entry)
    item["trouble"] = next(iter(preview.troubles(ctx, pull, entry)), None)
    turns = store.turns(ctx.ledger, entry.id)
    item["agents"] = [_agent(ctx, pull, turn) for turn in turns if not _is_outdated(turn, entry)]
    item["restarts"] = entry.catch_ups
    item["in_flight"] = posting.is_in_flight(ctx, entry)
    item["waits_for"] = posting.reason_to_wait(ctx, entry)
    if pull.head != entry.head:
        item["pushed"] = pull.head
    if entry.state == "held":
        item["without"] = rounds.dispensable(ctx, entry) or None
    return _without_nulls(item)


def _true_state(ctx: Context, entry: PanelRound) -> RoundState | Literal["interrupted"]:
    """The ledger learns neither that a process has died, nor that one is fetching the code."""
    if entry.state == "queued" and rounds.is_running(ctx, entry.pr):
        return "reviewing"
    if entry.state in store.RUNNING and not rounds.is_running(ctx, entry.pr):
        return "interrupted"
    return entry.state


def _is_outdated(turn: AgentTurn, entry: PanelRound) -> bool:
    return turn.state == "done" and turn.head != entry.head


def _agent(ctx: Context, pull: Tracked, turn: AgentTurn) -> Json:
    about: Json = {
        "name": turn.name,
        "role": turn.role,
        "state": turn.state,
        "model": turn.model,
        "since": iso(turn.started_at),
        "log": str(_log_file(ctx, pull, turn)),
    }
    if turn.finished_at:
        about["seconds"] = round(turn.finished_at - turn.started_at)
    if turn.draft and turn.state == "done":
        about["findings"] = len(turn.draft["findings"])
    return _without_nulls(about)


def _without_nulls(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def _log_file(ctx: Context, pull: Tracked, turn: AgentTurn) -> Path:
    space = workspace.of_pull(ctx, Path(pull.checkout), queue.ref_of(pull))
    return workspace.log_file(space.folder, turn.round, turn.role, turn.name)


def log(ctx: Context, ref: PullRef, role: str, name: str) -> Json:
    """The end of what one agent has done in the latest round."""
    entry = queue.latest(ctx, ref)
    pull = store.pull_of(ctx.ledger, entry)
    for turn in store.turns(ctx.ledger, entry.id):
        file = _log_file(ctx, pull, turn)
        if (turn.role, turn.name) == (role, name) and file.exists():
            with file.open("rb") as stream:
                stream.seek(max(0, file.stat().st_size - _LOG_TAIL))
                return {"status": "ok", "text": stream.read().decode(errors="replace")}
    return {"status": "ok", "text": ""}
