"""Sweeps: the patterns that were searched for at each head, and the siblings that they found."""

from __future__ import annotations

import json
from collections.abc import Iterable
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


def before(ledger: Ledger, pr: str, head: str) -> list[Sweep]:
    return [sweep for sweep in of(ledger, pr) if sweep.head != head]


def _sweep(row: Any) -> Sweep:
    decoded = {column: json.loads(row[column]) for column in ("findings", "siblings", "shapes")}
    return Sweep(**{**row, **decoded, "recurred": bool(row["recurred"])})


def save(ledger: Ledger, sweep: Sweep) -> None:
    values = [json.dumps(value) if isinstance(value, list) else value for value in sweep]
    ledger.write("INSERT OR REPLACE INTO sweeps VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *values)


def count_swept(sweeps: Iterable[Sweep]) -> int:
    """Siblings that a push changed. `swept` names the change, so one that several sweeps list counts once."""
    return len({sibling["swept"] for sweep in sweeps for sibling in sweep.siblings if "swept" in sibling})


def sure_siblings(swept: Iterable[Sweep]) -> int:
    return count_swept(swept)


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
