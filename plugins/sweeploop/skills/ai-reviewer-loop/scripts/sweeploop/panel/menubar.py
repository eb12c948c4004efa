"""The panel's status as a SwiftBar, xbar or Argos plugin. The three share one format."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from sweeploop import files, words
from sweeploop.context import Context
from sweeploop.errors import SweeploopError
from sweeploop.model import Json
from sweeploop.panel import board, daemon, objections, recap, rounds, service

PLUGIN = "sweeploop.30s.sh"
_PLAIN = "emojize=false symbolize=false ansi=false useMarkup=false unescape=false"
_MOST_RECENT = 8


def install(ctx: Context, folder: Path) -> Json:
    """Menu bar apps start plugins with a bare environment, so the plugin brings its own, and runs its own buttons."""
    exports = (f"export {name}={shlex.quote(value)}" for name, value in service.environment(ctx).items())
    lines = ["#!/bin/sh", "# sweeploop's review panel", *exports, 'export SWEEPLOOP_MENUBAR="$0"']
    lines += ['[ "$#" -gt 0 ] || set -- menubar', f'exec {shlex.join(daemon.program())} "$@"']
    files.write_text(folder / PLUGIN, "\n".join(lines) + "\n")
    (folder / PLUGIN).chmod(0o755)
    return {"status": "ok", "message": f"Wrote {folder / PLUGIN}.", "file": str(folder / PLUGIN)}


def menu(ctx: Context, headings: Mapping[str, str]) -> str:
    try:
        status = board.status(ctx)
    except SweeploopError as error:  # a plugin that fails shows only a question mark
        return "\n".join(["Panel ⚠", "---", _line(error.message), _line(error.fix)])
    return "\n".join(_lines(ctx, status, headings))


def _lines(ctx: Context, status: Json, headings: Mapping[str, str]) -> Iterator[str]:
    yield from (_title(status), "---", _line(status["message"]))
    for problem in status["problems"]:
        yield _line(f"{problem['subject']}: {problem['message']}", "color=red")
    for name, heading in headings.items():
        if status[name]:
            yield from ("---", heading)
            yield from _section(ctx, name, status[name])
    week = recap.recap(ctx, "week")
    yield from ("---", _line(week["message"]))
    for name, value in week["figures"]:
        yield "--" + _line(f"{name}: {value}")
    yield "---"
    yield _button(ctx, "Open the dashboard", "dashboard", "--open")
    yield _button(ctx, "Check now", "check")
    if status["watcher"]["paused"]:
        yield _button(ctx, "Resume", "resume")
    else:
        yield _button(ctx, "Pause", "pause")
    if status["watcher"]["state"] == "stopped":
        yield _button(ctx, "Start", "up")
    else:
        yield _button(ctx, "Stop", "down")


def _title(status: Json) -> str:
    counts = {
        "⚠": len(status["needs_you"] + status["problems"]),
        "✓": len(status["ready"]),
        "↻": len(status["running"] + status["queue"]),
    }
    marks = [f"{mark}{count}" for mark, count in counts.items() if count]
    idle = {"paused": "⏸", "stopped": "⏹"}.get(status["watcher"]["state"], "")
    return " ".join(["Panel", *marks, idle]).strip()


def _section(ctx: Context, name: str, items: list[Json]) -> Iterator[str]:
    if name == "recent":
        items = items[:_MOST_RECENT]
    for item in items:
        state, choices = item["state"], []
        if state == "posted":
            state = recap.VERDICTS[item["verdict"]]
        elif item.get("restorable"):
            choices = [_action(ctx, item, "Restore", "restore")]
        elif name != "recent":
            choices = list(_choices(ctx, item))
        yield _line(f"{item['pr']} {words.one_line(item['title'], 50)} ({state})", f"href={item['url']}")
        yield from (f"--{line}" for line in choices)


def _choices(ctx: Context, item: Json) -> Iterator[str]:
    code = item.get("trouble", {}).get("code")
    yield _line("Open on GitHub", f"href={item['url']}")
    if code:
        yield _line(item["trouble"]["message"], "color=red")
    if code == "head_moved":
        yield _action(ctx, item, "Review the new commits", "pickup")
    elif "verdict" in item:
        yield _line(f"{words.count(len(item['severities']), 'finding')}. {item['headline']}")
        yield _button(ctx, "Preview", "preview", item["url"], "--format", "text", terminal=True)
        if code not in objections.CODES:  # those need an edit first
            yield _action(ctx, item, f"Post: {item['verdict'].replace('_', ' ')}", "post")
    elif code == "fork_consent":
        yield _action(ctx, item, "Review without running it", "pickup", "--fork", "read")
        yield _action(ctx, item, f"Review, and run the tests of {item['head'][:7]}", "pickup", "--fork", "run")
    elif code == "capped":
        yield _action(ctx, item, "Run one more round", "pickup", "--force")
    elif code:
        yield _action(ctx, item, "Try again", "pickup")
        if "without" in item:
            label = f"Go on without {words.listing(item['without'])}"
            yield _action(ctx, item, label, "pickup", *rounds.without_flags(item["without"]))
    else:
        yield from (_line(f"{agent['name']}: {agent['state']}") for agent in item["agents"])
    yield _action(ctx, item, "Dismiss", "dismiss")


def _action(ctx: Context, item: Json, label: str, verb: str, *flags: str) -> str:
    """A menu can be half a minute old, so its buttons name what it showed."""
    return _button(ctx, label, verb, item["url"], *flags, "--revision", item["revision"])


def _line(label: str, *attributes: str) -> str:
    """A bar in a title would start its attributes, such as a command to run, and a leading dash would nest it."""
    safe = re.sub(r"^[-\s]+", "", words.one_line(words.printable(label), 110)).replace("|", "¦")
    return f"{safe} | {' '.join([*attributes, _PLAIN])}"


def _button(ctx: Context, label: str, *arguments: str, terminal: bool = False) -> str:
    plugin = ctx.env.get("SWEEPLOOP_MENUBAR")
    program, *rest = [plugin, *arguments] if plugin else daemon.program(*arguments)
    parameters = (f'param{i}="{word}"' for i, word in enumerate(rest, 1))
    return _line(label, f'bash="{program}"', *parameters, f"terminal={str(terminal).lower()}", "refresh=true")
