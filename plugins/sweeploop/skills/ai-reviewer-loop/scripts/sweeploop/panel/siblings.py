"""The places that the reviewers' patterns match, for the checker to verify."""

from __future__ import annotations

from pathlib import Path

from sweeploop import words
from sweeploop.errors import SweeploopError
from sweeploop.ledger.panel import AgentTurn
from sweeploop.model import Json
from sweeploop.panel.briefing import fenced
from sweeploop.shapes import DraftFinding
from sweeploop.sweep import search, stated


def describe(heard: list[AgentTurn], root: Path, changed_files: list[str]) -> str:
    """For the checker's brief. A pattern that cannot be run costs only its own hits."""
    parts = []
    for turn in heard:
        for same in _by_pattern(turn.findings):
            hits = _hits(same, root, changed_files)
            parts.append(f'### Like "{same[0]["title"]}", by {turn.name}\n\n{hits}')
    return "\n\n".join(parts) or "No reviewer stated a pattern."


def _by_pattern(findings: list[DraftFinding]) -> list[list[DraftFinding]]:
    groups: dict[str, list[DraftFinding]] = {}
    for finding in findings:
        if "pattern" in finding:
            groups.setdefault(repr(finding["pattern"]), []).append(finding)
    return list(groups.values())


def _hits(same: list[DraftFinding], root: Path, changed_files: list[str]) -> str:
    own: list[Json] = [{**finding, "id": str(number)} for number, finding in enumerate(same)]
    try:
        pattern = stated.parse({**same[0]["pattern"], "findings": [finding["id"] for finding in own]})
        (found,) = search.search([pattern], root, changed_files, own)
    except SweeploopError as error:
        return f"Its pattern could not be run, so search for this defect yourself.\n\n{fenced(error.problem)}"
    parts = [fenced("\n".join([f"Searched for: {pattern.describe()}", *found.warnings]))]
    sites = found.siblings(search.MOST_SIBLINGS)
    for site in sites:
        parts.append(fenced(f"{words.place(site['path'], site['line'])}\n{site['code']}"))
    if not sites:
        parts.append("It matches nowhere else.")
    elif len(found.hits) > len(sites):
        parts.append(f"It matches in {words.count(len(found.hits) - len(sites), 'more place')}.")
    return "\n\n".join(parts)
