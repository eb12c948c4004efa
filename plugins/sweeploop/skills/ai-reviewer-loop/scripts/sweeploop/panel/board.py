"""Where everything stands, from the ledger alone: what `status`, the dashboard and the menu bar all show."""

from __future__ import annotations

import json
from pathlib import Path

from sweeploop import config, files, words
from sweeploop.clock import iso
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import Round, Tracked, Turn
from sweeploop.model import Json, PullRef
from sweeploop.panel import compose, daemon, drafts, posting, queue, rounds, settings, watcher, workspace

WEEK = 7 * 86_400
_LOG_TAIL = 20_000
_SECTIONS = {"held": "needs_you", "ready": "ready", "posting": "ready", "reviewing": "running", "checking": "running"}


def status(ctx: Context) -> Json:
    pulls = {pull.pr.lower(): pull for pull in store.pulls(ctx.ledger)}
    sections: dict[str, list[Json]] = {name: [] for name in ("needs_you", "ready", "running", "queue", "recent")}
    for entry in store.open_rounds(ctx.ledger):
        if entry.state in store.RUNNING and not rounds.is_running(ctx, entry.pr):
            entry = entry._replace(state="interrupted")
        sections[_SECTIONS.get(entry.state, "queue")].append(_item(ctx, pulls[entry.pr.lower()], entry))
    for entry in sorted(store.ended_rounds(ctx.ledger, ctx.clock.now() - WEEK), key=lambda e: -(e.ended_at or 0)):
        sections["recent"].append(_item(ctx, pulls[entry.pr.lower()], entry))
    last = store.state(ctx.ledger, "last_check") or {}
    running = daemon.find(ctx, watcher.NAME) is not None
    state = "stopped" if not running else "paused" if watcher.paused(ctx) else "watching"
    repos, problems = settings.names(ctx), last.get("problems", [])
    about = {"state": state, "paused": watcher.paused(ctx), "checked_at": _when(last.get("at"))}
    message = _message(about, sections, problems) if repos else f"Not set up yet: {queue.command(ctx, 'setup', None)}"
    result = {"status": "ok", "message": message, "watcher": about, "repos": repos, "problems": problems, **sections}
    return result | _next_step(ctx, sections, running)


def _next_step(ctx: Context, sections: dict[str, list[Json]], watching: bool) -> Json:
    """A round that needs the user names its own commands."""
    if sections["ready"]:
        command = ctx.command("review_panel", "preview", sections["ready"][0]["pr"])
        return {"next": {"action": "preview", "reason": "Read the review before it is posted:", "command": command}}
    if sections["queue"] and watcher.paused(ctx):
        command = queue.command(ctx, "resume", None)
        return {"next": {"action": "resume", "reason": "Queued rounds wait while it is paused:", "command": command}}
    if sections["queue"] and not watching:
        command = queue.command(ctx, "up", None)
        return {"next": {"action": "up", "reason": "Queued rounds wait for the watcher:", "command": command}}
    return {}


def _message(about: Json, sections: dict[str, list[Json]], problems: list[Json]) -> str:
    counts = {name: len(items) for name, items in sections.items()}
    counts["needs_you"] += len(problems)
    labels = {"needs_you": "waiting for you", "ready": "ready to post", "running": "in progress", "queue": "queued"}
    doing = ", ".join(f"{counts[name]} {label}" for name, label in labels.items() if counts[name])
    state = about["state"].replace("watching", "running")
    if state == "stopped" and about["paused"]:
        state = "stopped, and will start paused"
    return f"The watcher is {state}. {doing or 'Nothing is waiting'}."


def _when(moment: float | None) -> str | None:
    return None if moment is None else iso(moment)


def _item(ctx: Context, pull: Tracked, entry: Round) -> Json:
    item = {
        "pr": pull.name,
        "url": pull.pr,
        "title": pull.title,
        "author": pull.author,
        "round": entry.number,
        "state": entry.state,
        "head": entry.head,
        "merged": pull.state == "MERGED",
        "since": _when(entry.ended_at or entry.ready_at or entry.started_at or entry.requested_at),
        "review_url": entry.url,
    }
    if entry.review and entry.state in (*posting.POSTABLE, "posted"):
        review = entry.review
        item |= {"verdict": review["verdict"], "headline": drafts.headline(review), "revision": compose.revision(entry)}
        item |= {"severities": [f["severity"] for f in review["findings"]], "merge_risk": review["merge_risk"]}
    if entry.ended_at is None:
        item["trouble"] = next(iter(_troubles(entry)), None)
        item["agents"] = [_agent(ctx, pull, turn) for turn in store.turns(ctx.ledger, entry.id)]
    if entry.state == "held":
        item["without"] = rounds.dispensable(ctx, entry) or None
    return {key: value for key, value in item.items() if value is not None}


def _troubles(entry: Round) -> list[Json]:
    """What last stopped the round, and what would stop its review from being posted."""
    objections = drafts.objections(entry.review) if entry.review and entry.state == "ready" else []
    return [entry.trouble, *objections] if entry.trouble else objections


def _agent(ctx: Context, pull: Tracked, turn: Turn) -> Json:
    seconds = round(turn.finished_at - turn.started_at) if turn.finished_at else None
    about = {"name": turn.name, "role": turn.role, "state": turn.state, "model": turn.model, "seconds": seconds}
    about |= {"since": iso(turn.started_at), "log": str(_log_file(ctx, pull, turn))}
    about |= {"findings": len(turn.draft["findings"])} if turn.draft and turn.state == "done" else {}
    return {key: value for key, value in about.items() if value is not None}


def _log_file(ctx: Context, pull: Tracked, turn: Turn) -> Path:
    space = workspace.of_pull(ctx, Path(pull.checkout), queue.ref_of(pull))
    return workspace.log_file(space.folder, turn.round, turn.role, turn.name)


def log(ctx: Context, ref: PullRef, role: str, name: str) -> Json:
    """The end of what one agent has done in the latest round."""
    pull, turns = store.pull(ctx.ledger, ref.url), store.turns(ctx.ledger, posting.latest(ctx, ref).id)
    turn = next((turn for turn in turns if (turn.role, turn.name) == (role, name)), None)
    if pull is None or turn is None or not (file := _log_file(ctx, pull, turn)).exists():
        return {"status": "ok", "text": ""}
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - _LOG_TAIL))
        return {"status": "ok", "text": stream.read().decode(errors="replace")}


def preview(ctx: Context, ref: PullRef, output: str | None = None) -> Json:
    """The latest review, both as data and as the text that GitHub would get. `output` is a file to save it in."""
    entry, pull = posting.latest(ctx, ref), store.pull(ctx.ledger, ref.url)
    if pull is None or entry.review is None or entry.state in rounds.RUNNABLE:
        message = f"Round {entry.number} of {ref.url} has no review: it is {entry.state}."
        pickup = queue.command(ctx, "pickup", pull)
        raise UsageError("no_review", message, (entry.trouble or {}).get("fix") or f"Run the round: {pickup}")
    review, ready = entry.review, entry.state in posting.POSTABLE
    findings = [{**finding, "placement": compose.placement(review, finding)} for finding in review["findings"]]
    result: Json = {
        "status": "ready" if ready else "ok",
        "message": f"{pull.name}, round {entry.number}: {review['verdict']}, {words.count(len(findings), 'finding')}.",
        "pr": pull.name,
        "url": pull.pr,
        "title": pull.title,
        "head": entry.head,
        "state": entry.state,
        "round": entry.number,
        "revision": compose.revision(entry),
        **{key: review[key] for key in ("verdict", "summary", "merge_risk", "dropped", "reviewers", "checker")},
        "findings": findings,
        "body": compose.compose(entry, review, config.Settings(ctx.preferences(), {}, ref.repo).bots()).body,
        "warnings": _troubles(entry),
    }
    if not ready:
        result["message"] += f" It was {entry.state}."
    if output:
        files.write_text(ctx.cwd / output, json.dumps(posting.editable(review), indent=2, ensure_ascii=False) + "\n")
        result["message"] += f" It is saved in {output}."
    return result | {"next": _after_preview(ctx, pull, entry, output)} if ready else result


def _after_preview(ctx: Context, pull: Tracked, entry: Round, output: str | None) -> Json:
    if (entry.trouble or {}).get("code") == "head_moved":
        return {"action": "pickup", "reason": "Review the new commits:", "command": queue.command(ctx, "pickup", pull)}
    edits = ("--input", output) if output else ()
    post = queue.command(ctx, "post", pull, "--revision", compose.revision(entry), *edits)
    reason = f"Nothing is posted yet. To post it{', with your edits' if output else ''}:"
    return {"action": "ask_user", "reason": reason, "command": post}
