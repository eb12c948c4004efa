"""What the user or the agent said during a run, for the receipt."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.ledger.database import Ledger
from sweeploop.ledger.runs import Run


class Note(NamedTuple):
    kind: str
    subject: str
    text: str


OUTSIDE_A_RUN = 0


def of(ledger: Ledger, pr: str, run: Run | None) -> list[Note]:
    query = "SELECT kind, subject, text FROM notes WHERE pr = ? AND run = ? ORDER BY rowid"
    return [Note(*row) for row in ledger.rows(query, pr, _number(run))]


def of_kind(ledger: Ledger, pr: str, kind: str) -> dict[str, str]:
    """The latest text on each subject, over all the runs of a pull request."""
    query = "SELECT subject, text FROM notes WHERE pr = ? AND kind = ? ORDER BY rowid"
    return {row["subject"]: row["text"] for row in ledger.rows(query, pr, kind)}


def record(ledger: Ledger, pr: str, run: Run | None, note: Note) -> None:
    ledger.write("INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?, ?)", pr, _number(run), *note)


def _number(run: Run | None) -> int:
    return run.id if run else OUTSIDE_A_RUN
