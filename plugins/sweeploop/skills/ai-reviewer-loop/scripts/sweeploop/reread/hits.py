"""Runs the run's stated patterns and the repository's rules over the lines that a branch wrote."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sweeploop import words
from sweeploop.model import TEAM_FILE, Json
from sweeploop.reread.fix import Fix
from sweeploop.reread.rules import Rule
from sweeploop.sweep import search
from sweeploop.sweep.stated import Pattern

MOST_HITS = 10  # of one pattern


class Sought(NamedTuple):
    pattern: Pattern
    title: str
    rule: str = ""  # its id, if it is a kept one


def wanted(stated: Sequence[tuple[Pattern, str]], rules: Sequence[Rule]) -> list[Sought]:
    """A pattern of this run that was also kept is looked for once."""
    kept = {rule.id for rule in rules}
    of_the_run = [Sought(pattern, title) for pattern, title in stated if Rule(title, pattern).id not in kept]
    return [*(Sought(rule.pattern, rule.title, rule.id) for rule in rules), *of_the_run]


def notes(sought: Sequence[Sought], branch: Fix, root: Path) -> list[Json]:
    """Older lines are not this branch's to answer for, and the team file quotes every rule."""
    if not sought:
        return []
    written = {file.path: file.patch.added_lines() for file in branch.files if file.path != TEAM_FILE}
    results = search.search([entry.pattern for entry in sought], root, [path for path in written if written[path]])
    found = []
    for entry, result in zip(sought, results):
        hits = [hit for hit in result.hits if not written[hit.file.path].isdisjoint(hit.lines)]
        found += [_note(entry, hit) for hit in hits[:MOST_HITS]]
        if hits[MOST_HITS:]:
            found[-1]["more"] = len(hits) - MOST_HITS
    return found


def _note(entry: Sought, hit: search.Hit) -> Json:
    title = words.one_line(entry.title or entry.pattern.describe(), 120)
    line = hit.lines[0]
    note = {"kind": "pattern", "path": hit.file.path, "line": line, "code": words.one_line(hit.file.lines[line - 1])}
    if entry.rule:
        return {**note, "message": f"This breaks a rule of the repository: {title}", "rule": entry.rule}
    return {**note, "message": f"This still matches the pattern of: {title}"}
