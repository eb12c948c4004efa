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
from sweeploop.panel import board, daemon, recap, service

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
    watcher = status["watcher"]["state"]
    counts = {"⚠": len(status["needs_you"] + status["problems"]), "✓": len(status["ready"])}
    counts["↻"] = len(status["running"] + status["queue"])
    marks = [f"{mark}{count}" for mark, count in counts.items() if count]
    yield from (" ".join(["Panel", *marks, *{"paused": "⏸", "stopped": "⏹"}.get(watcher, "")]), "---")
    yield _line(status["message"])
    yield from (_line(f"{problem['subject']}: {problem['message']}", "color=red") for problem in status["problems"])
    for name, heading in headings.items():
        items = status[name][:_MOST_RECENT] if name == "recent" else status[name]
        yield from ("---", heading) if items else ()
        for item in items:
            state = recap.VERDICTS[item["verdict"]] if name == "recent" and "verdict" in item else item["state"]
            yield _line(f"{item['pr']} {words.one_line(item['title'], 50)} ({state})", f"href={item['url']}")
            yield from (f"--{line}" for line in (() if name == "recent" else _choices(ctx, item)))
    week = recap.recap(ctx, "week")
    yield from ("---", _line(week["message"]), *(f"--{_line(f'{name}: {value}')}" for name, value in week["figures"]))
    yield from ("---", _button(ctx, "Open the dashboard", "dashboard", "--open"), _button(ctx, "Check now", "check"))
    yield _button(ctx, "Resume", "resume") if status["watcher"]["paused"] else _button(ctx, "Pause", "pause")
    yield _button(ctx, "Start", "up") if watcher == "stopped" else _button(ctx, "Stop", "down")


def _choices(ctx: Context, item: Json) -> Iterator[str]:
    url, code = item["url"], item.get("trouble", {}).get("code")
    yield _line("Open on GitHub", f"href={url}")
    if "trouble" in item:
        yield _line(item["trouble"]["message"], "color=red")
    if code == "head_moved":
        yield _button(ctx, "Review the new commits", "pickup", url)
    elif "verdict" in item:
        yield _line(f"{words.count(len(item['severities']), 'finding')}. {item['headline']}")
        yield _button(ctx, "Preview", "preview", url, "--format", "text", terminal=True)
        if code not in ("verdict_mismatch", "first_person"):  # those need an edit first
            label = f"Post: {item['verdict'].replace('_', ' ')}"
            yield _button(ctx, label, "post", url, "--revision", item["revision"])
    elif code == "fork_consent":
        yield _button(ctx, "Review without running it", "pickup", url, "--fork", "read")
        yield _button(ctx, "Review, and run its tests", "pickup", url, "--fork", "run")
    elif code == "capped":
        yield _button(ctx, "Run one more round", "pickup", url, "--force")
    elif code:
        yield _button(ctx, "Try again", "pickup", url)
        if lost := item.get("without"):
            flags = (word for name in lost for word in ("--without", name))
            yield _button(ctx, f"Go on without {words.listing(lost)}", "pickup", url, *flags)
    else:
        yield from (_line(f"{agent['name']}: {agent['state']}") for agent in item["agents"])
    yield _button(ctx, "Dismiss", "dismiss", url)


def _line(label: str, *attributes: str) -> str:
    """A bar in a title would start its attributes, such as a command to run, and a leading dash would nest it."""
    safe = re.sub(r"^[-\s]+", "", words.one_line(words.printable(label), 110)).replace("|", "¦")
    return f"{safe} | {' '.join([*attributes, _PLAIN])}"


def _button(ctx: Context, label: str, *arguments: str, terminal: bool = False) -> str:
    plugin = ctx.env.get("SWEEPLOOP_MENUBAR")
    program, *rest = [plugin, *arguments] if plugin else daemon.program(*arguments)
    parameters = (f'param{i}="{word}"' for i, word in enumerate(rest, 1))
    return _line(label, f'bash="{program}"', *parameters, f"terminal={str(terminal).lower()}", "refresh=true")
