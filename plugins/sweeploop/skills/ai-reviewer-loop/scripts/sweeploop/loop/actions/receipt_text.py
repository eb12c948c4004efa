"""The receipt as Markdown. Nothing in it that a bot, an agent or a check wrote can act as markup or a mention."""

from __future__ import annotations

import re
from typing import NamedTuple

from sweeploop import reviewers, words
from sweeploop.clock import duration
from sweeploop.loop.state import markers
from sweeploop.model import Json

ROOM = 34_000  # bytes; the rest of the comment is for the marker
MOST_UNFOLDED = 10  # lines of one list
MOST_ROUNDS = 10  # in the table, which has the latest
SECTIONS = {
    "needs_person": "Needs a person",
    "left_by_cap": "Left because of the cap",
    "left_open": "Left open",
    "not_changed": "Declined or deferred",
    "left_unresolved": "Answered, but not resolved",
    "unconfirmed_fixes": "Fixed, but not yet confirmed by the reviewer",
}
NOTES = {
    "test_changes": "Test changes that the user accepted",
    "rewrite": "History that the user had rewritten",
    "behaviour": "Behaviour that tests may not cover",
}
_MARKUP = r"[\\`*\[\]|~#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])"  # inside a word, `_` is plain
_ORIGINS = {"last_push": "on code that a push wrote", "unchanged": "on older code", "repeat": "repeated"}


class Detail(NamedTuple):
    """How much is shown of the findings."""

    title: int  # characters
    reason: int
    turned_down: int  # how many are listed, of the declined and deferred
    others: int
    links: bool = True


# The first that fits is used. What was turned down is cut last, since only the receipt gathers it.
_WHOLE = (Detail(160, 500, 100, 50), Detail(80, 120, 150, 10), Detail(40, 50, 300, 5, links=False))
_CUT = (Detail(40, 50, 200, 5, links=False), Detail(30, 30, 20, 3, links=False))


def render(facts: Json) -> str:
    whole = [detail for detail in _WHOLE if len(facts["not_changed"]) <= detail.turned_down]
    for detail in (*whole, *_CUT):
        text = _render(facts, detail)
        if len(text.encode(errors="replace")) <= ROOM:
            break
    return text


def rows(facts: Json) -> list[tuple[str, str]]:
    """Those without a value are left out."""
    origins = facts["later_findings"]
    later = [f"{origins[key]} {name}" for key, name in _ORIGINS.items() if key in origins]
    found = {
        "Outcome": facts["outcome"],
        "Ready to merge": _readiness(facts["merge"]),
        "Findings": _counts(facts["findings"]),
        "Siblings swept": str(facts["siblings_swept"]),
        "Later findings": ", ".join(later),
        "Rounds": _rounds(facts),
        "Verification": _verification(facts["verification"], facts["head"][:7]),
        "Elapsed": _elapsed(facts["elapsed_seconds"]),
    }
    return [(name, value) for name, value in found.items() if value]


def inline(text: str, width: int = 160) -> str:
    """One line of literal text."""
    return reviewers.defuse(re.sub(_MARKUP, r"\\\g<0>", words.one_line(text, width)))


def _render(facts: Json, detail: Detail) -> str:
    first, *others = (f"| {name} | {inline(value, 900)} |" for name, value in rows(facts))
    blocks = [f"### AI reviewer loop: {facts['state']}", "\n".join([first, "|---|---|", *others])]
    blockers = [blocker["message"] for blocker in facts["merge"].get("blockers", ())]
    blocks.append(_texts("Before it can merge", blockers, detail))
    for key, title in SECTIONS.items():
        most = detail.turned_down if key == "not_changed" else detail.others
        lines = [_finding(entry, detail) for entry in facts[key][:most]]
        blocks.append(_section(title, lines, len(facts[key])))
    for kind, title in NOTES.items():
        said = [note["text"] for note in facts["notes"] if note["kind"] == kind]
        blocks.append(_texts(title, said, detail))
    blocks.append(_texts("Caught by rereading the fix, before a push", facts["caught"], detail))
    return "\n\n".join(filter(None, [*blocks, _trend(facts["trend"]), markers.SIGNATURE]))


def _texts(title: str, texts: list[str], detail: Detail) -> str:
    lines = [inline(text, detail.reason + 100) for text in texts[: detail.others]]
    return _section(title, lines, len(texts))


def _readiness(merge: Json) -> str:
    if not merge:
        return ""
    parts = ["yes" if merge["ready"] else "no"]
    if merge.get("queued"):
        parts.append("it is in the merge queue")
    elif merge.get("auto_merge"):
        parts.append("auto-merge is on")
    return "; ".join(parts)


def _counts(found: Json) -> str:
    decided = [f"{found['fixed']} fixed", f"{found['declined']} declined"]
    if found["deferred"]:
        decided.append(f"{found['deferred']} deferred")
    decided.append(f"{found['needs_human']} needing a person")
    return f"{found['fetched']} fetched: {', '.join(decided)}"


def _rounds(facts: Json) -> str:
    used = f"{facts['rounds']['used']} of {facts['rounds']['cap']}"
    if facts["rounds_to_clean"]:
        return f"{used}: clean after {words.count(facts['rounds_to_clean'], 'round')}"
    return used


def _elapsed(seconds: int | None) -> str:
    return "no run was opened" if seconds is None else duration(seconds)


def _verification(record: Json, commit: str) -> str:
    if record["status"] == "skipped":
        return "skipped by the user's choice: pushes are not gated"
    if record["status"] == "not_run":
        return f"no checks were run here on {commit}"
    checks = [f"{check['name']} {check['status'].replace('_', ' ')}" for check in record["checks"]]
    parts = [f"{record['status']} on {commit} ({', '.join(checks)})"]
    for waiver in record.get("waived", ()):
        parts.append(f"{waiver['name']} waived by the user: {waiver['reason']}")
    return "; ".join(parts)


def _finding(entry: Json, detail: Detail) -> str:
    place = inline(words.place(entry["path"], entry["line"]) or "review", detail.title)
    if detail.links:
        place = f"[{place}]({entry['url']})"
    line = f"{place} ({entry['severity']}) {inline(entry['title'].replace('`', ''), detail.title)}"
    if "decision" in entry:
        return f"{line}<br>{entry['decision'].capitalize()}: {inline(entry['reason'], detail.reason)}"
    if entry["options"]:
        return f"{line}<br>{inline(entry['options'], detail.reason)}"
    return line


def _section(title: str, lines: list[str], total: int) -> str:
    if not lines:
        return ""
    listed = "\n".join(f"- {line}" for line in lines)
    if len(lines) < total:
        listed += f"\n- and {total - len(lines)} more"
    if total <= MOST_UNFOLDED:
        return f"**{title}**\n\n{listed}"
    return f"<details><summary><b>{title}</b> ({total})</summary>\n\n{listed}\n\n</details>"


def _trend(trend: list[Json]) -> str:
    if not trend:
        return ""
    head = ["| After round | New | Carried over | Recurred | Lines in the diff |", "|--:|--:|--:|--:|--:|"]
    body = [f"| {' | '.join(map(str, row.values()))} |" for row in trend[-MOST_ROUNDS:]]
    return "\n".join(["<details><summary>Round by round</summary>\n", *head, *body, "\n</details>"])
