"""What the user or the agent said during a run, for the receipt."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.ledger.database import Ledger
from sweeploop.ledger.runs import Run


class Note(NamedTuple):
    kind: str
    subject: str
    text: str


def of(ledger: Ledger, pr: str, run: Run | None) -> list[Note]:
    query = "SELECT kind, subject, text FROM notes WHERE pr = ? AND run = ? ORDER BY rowid"
    return [Note(*row) for row in ledger.rows(query, pr, run.id if run else 0)]


def record(ledger: Ledger, pr: str, run: Run | None, note: Note) -> None:
    ledger.write("INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?, ?)", pr, run.id if run else 0, *note)
