"""Sweeps: the patterns that were searched for at each head, and the siblings that they found."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from sweeploop.ledger.database import Ledger
from sweeploop.model import Json


class Sweep(NamedTuple):
    pr: str
    run: int
    head: str
    pattern: str
    findings: list[str]
    siblings: list[Json]  # at their lines in `head`
    recurred: bool
    shapes: list[Any]


class Statement(NamedTuple):
    pattern: Json
    title: str
    head: str


def of(ledger: Ledger, pr: str) -> list[Sweep]:
    return [_sweep(row) for row in ledger.rows("SELECT * FROM sweeps WHERE pr = ? ORDER BY rowid", pr)]


def find(ledger: Ledger, pr: str, head: str, pattern: str) -> Sweep | None:
    rows = ledger.rows("SELECT * FROM sweeps WHERE pr = ? AND head = ? AND pattern = ?", pr, head, pattern)
    return next(map(_sweep, rows), None)


def _sweep(row: Any) -> Sweep:
    decoded = {column: json.loads(row[column]) for column in ("findings", "siblings", "shapes")}
    return Sweep(**{**row, **decoded, "recurred": bool(row["recurred"])})


def save(ledger: Ledger, sweep: Sweep) -> None:
    values = [json.dumps(value) if isinstance(value, list) else value for value in sweep]
    ledger.write("INSERT OR REPLACE INTO sweeps VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *values)


def count_swept(sweeps: Iterable[Sweep], decisions: Mapping[str, str | None]) -> int:
    """Siblings that a push changed, less those of findings that were turned down.

    `swept` names the change, so a sibling that several sweeps list counts once.
    """
    changes = set()
    for sweep in sweeps:
        stands = any(decisions.get(finding) in (None, "fixed") for finding in sweep.findings)
        if stands or not sweep.findings:
            changes |= {sibling["swept"] for sibling in sweep.siblings if "swept" in sibling}
    return len(changes)


def statements(ledger: Ledger, run: int) -> list[Statement]:
    rows = ledger.rows("SELECT * FROM stated_patterns WHERE run = ? ORDER BY rowid", run)
    return [Statement(json.loads(row["pattern"]), row["title"], row["head"]) for row in rows]


def replace_statements(ledger: Ledger, run: int, current: Iterable[Statement]) -> None:
    """Call it in a transaction."""
    ledger.write("DELETE FROM stated_patterns WHERE run = ?", run)
    for pattern, title, head in current:
        ledger.write(
            "INSERT OR REPLACE INTO stated_patterns VALUES (?, ?, ?, ?)", run, json.dumps(pattern), title, head
        )
