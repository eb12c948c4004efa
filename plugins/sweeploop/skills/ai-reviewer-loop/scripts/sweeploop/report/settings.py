"""Settings, for a terminal."""

from __future__ import annotations

import json
from typing import Any

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report import text
from sweeploop.report.text import Style

_EMPTY = {"reviewers": "every bot that has reviewed", "default_reviewers": "ask", "checks": "not chosen yet"}
_LOOKS = {"imported": "green", "kept": "yellow"}


def page(result: Json, style: Style) -> str:
    if "value" in result and "settings" not in result:  # bare, for `$(...)`
        return "" if result["value"] is None else _value(result["value"])
    settings = [_row(key, entry, style) for key, entry in result.get("settings", {}).items()]
    imported = [
        (style.paint(entry["outcome"], _LOOKS.get(entry["outcome"], "dim")), entry["key"], entry.get("detail", ""))
        for entry in result.get("entries", ())
    ]
    places = [("file", result["file"])] if "file" in result else []
    if "git_hook" in result:
        places.append(("git hook", "installed" if result["git_hook"] else "not installed"))
    return text.page(result, style, text.table(settings), text.table(imported), style.paint(text.table(places), "dim"))


def _row(key: str, entry: Json, style: Style) -> tuple[str, str, str]:
    empty = entry["value"] in (None, [])
    value = style.paint(f"({_EMPTY.get(key, 'none')})", "dim") if empty else words.one_line(_value(entry["value"]), 400)
    return key, style.paint(entry["source"], "dim" if entry["source"] == "default" else "cyan"), value


def _value(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(word, str) and " " not in word for word in value):
        return " ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
