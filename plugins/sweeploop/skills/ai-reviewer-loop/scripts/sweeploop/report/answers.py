"""What `answer_findings` and `post_receipt` print for people."""

from __future__ import annotations

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report import loop
from sweeploop.report.text import Style, page, table

_CLOSING_LISTS = {
    "needs_person": "Needs a person",
    "left_by_cap": "Left because of the cap",
    "left_open": "Left open",
    "unconfirmed_fixes": "Fixed, but not yet confirmed",
    "not_changed": "Declined or deferred",
    "left_unresolved": "Answered, but not resolved",
}


def answered(result: Json, style: Style) -> str:
    rows = [_answer_row(entry, style) for entry in result.get("answers", ())]
    others = [[entry["id"], entry["reason"]] for entry in result.get("refused", ())[1:]]
    return page(result, style, table(rows), table(others))


def receipt(result: Json, style: Style) -> str:
    blocks = []
    for key, title in _CLOSING_LISTS.items():
        rows = [_closing_row(entry, style) for entry in result.get(key, ())]
        if rows:
            blocks.append(f"{style.paint(title, 'bold')}\n{table(rows)}")
    blocks.append(loop.merge(result, style))
    linked = {**result, "message": f"{result['message']} {result.get('url', '')}".rstrip()}
    return page(linked, style, result.get("receipt", ""), *blocks)


def _answer_row(entry: Json, style: Style) -> list[str]:
    about = [entry[key] for key in ("place", "title") if key in entry]
    done = style.paint(entry["done"], "dim")
    return [style.paint(entry["id"], "dim"), style.state(entry["decision"]), *about, done]


def _closing_row(entry: Json, style: Style) -> list[str]:
    place = style.paint(words.place(entry["path"], entry["line"]), "cyan")
    said = entry.get("reason") or entry["options"]
    return [style.state(entry["severity"]), place, ": ".join(filter(None, [entry["title"], said]))]
