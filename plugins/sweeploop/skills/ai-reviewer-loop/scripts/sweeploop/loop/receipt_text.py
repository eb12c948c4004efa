"""The receipt as Markdown. Nothing in it that a bot, an agent or a check wrote can act as markup or a mention."""

from __future__ import annotations

import re

from sweeploop import reviewers, words
from sweeploop.clock import duration
from sweeploop.loop import markers
from sweeploop.model import Json

MOST_LISTED = 10  # of each list, which with the widths below keeps the receipt far inside one comment
SECTIONS = {
    "needs_person": "Needs a person",
    "left_by_cap": "Left because of the cap",
    "left_open": "Left open",
    "unconfirmed_fixes": "Fixed, but not yet confirmed by the reviewer",
}
NOTES = {"test_changes": "Test changes that the user accepted", "behaviour": "Behaviour that tests may not cover"}


def render(facts: Json) -> str:
    table = [f"| {name} | {inline(value, 900)} |" for name, value in rows(facts)]
    blocks = [f"### AI reviewer loop: {facts['state']}", "\n".join([table[0], "|---|---|", *table[1:]])]
    blocks += [_section(title, [_finding(entry) for entry in facts[key]]) for key, title in SECTIONS.items()]
    for kind, title in NOTES.items():
        blocks.append(_section(title, [inline(note["text"], 600) for note in facts["notes"] if note["kind"] == kind]))
    return "\n\n".join(filter(None, [*blocks, _trend(facts["trend"]), markers.SIGNATURE]))


def rows(facts: Json) -> list[tuple[str, str]]:
    found, elapsed = facts["findings"], facts["elapsed_seconds"]
    deferred = f"{found['deferred']} deferred, " if found["deferred"] else ""
    decided = f"{found['fixed']} fixed, {found['declined']} declined, {deferred}{found['needs_human']} needing a person"
    return [
        ("Outcome", facts["outcome"]),
        ("Findings", f"{found['fetched']} fetched: {decided}"),
        ("Siblings swept", str(facts["siblings_swept"])),
        ("Rounds", f"{facts['rounds']['used']} of {facts['rounds']['cap']}"),
        ("Verification", _verification(facts["verification"], facts["head"][:7])),
        ("Elapsed", "no run was opened" if elapsed is None else duration(elapsed)),
    ]


def inline(text: str, width: int = 160) -> str:
    """One line of literal text."""
    return reviewers.defuse(re.sub(r"([\\`*_\[\]|~#])", r"\\\1", words.one_line(text, width)))


def _verification(record: Json, commit: str) -> str:
    if record["status"] == "skipped":
        return "skipped by the user's choice: pushes are not gated"
    if record["status"] == "not_run":
        return f"no checks were run here on {commit}"
    checks = [f"{check['name']} {check['status'].replace('_', ' ')}" for check in record["checks"]]
    waivers = [f"{waiver['name']} waived by the user: {waiver['reason']}" for waiver in record.get("waived", ())]
    return "; ".join([f"{record['status']} on {commit} ({', '.join(checks)})", *waivers])


def _finding(entry: Json) -> str:
    place = inline(words.place(entry["path"], entry["line"]) or "review", 120)
    options = f"<br>{inline(entry['options'], 500)}" if entry["options"] else ""
    return f"[{place}]({entry['url']}) ({entry['severity']}) {inline(entry['title'].replace('`', ''))}{options}"


def _section(title: str, lines: list[str]) -> str:
    more = [f"and {len(lines) - MOST_LISTED} more"] if len(lines) > MOST_LISTED else []
    return "\n- ".join([f"**{title}**\n", *lines[:MOST_LISTED], *more]) if lines else ""


def _trend(trend: list[Json]) -> str:
    if not trend:
        return ""
    head = ["| After round | New | Carried over | Recurred | Lines in the diff |", "|--:|--:|--:|--:|--:|"]
    body = [f"| {' | '.join(str(value) for value in row.values())} |" for row in trend[-MOST_LISTED:]]
    return "\n".join(["<details><summary>Round by round</summary>\n", *head, *body, "\n</details>"])
