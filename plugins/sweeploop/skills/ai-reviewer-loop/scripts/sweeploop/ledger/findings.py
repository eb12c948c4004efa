"""Each finding that a run saw, and what was decided about it."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.ledger.database import Ledger


class Record(NamedTuple):
    pr: str
    id: str
    repo: str
    run: int | None
    round: int
    reviewer: str
    severity: str
    title: str
    body: str
    path: str | None
    line: int | None
    code: str
    url: str
    seen_at: float
    decision: str | None = None
    reason: str | None = None
    decided_at: float | None = None


def history(ledger: Ledger, *, pr: str | None = None, repo: str | None = None) -> list[Record]:
    """Oldest first."""
    query = "SELECT * FROM findings WHERE pr = coalesce(?, pr) AND repo = coalesce(?, repo) ORDER BY rowid"
    return [Record(*row) for row in ledger.rows(query, pr, repo)]


def see(ledger: Ledger, records: list[Record]) -> None:
    """A finding keeps the round and the code of its first sighting."""
    statement = (
        f"INSERT INTO findings VALUES ({', '.join('?' * len(Record._fields))}) "
        "ON CONFLICT (pr, id) DO UPDATE SET run = coalesce(excluded.run, run)"
    )
    with ledger.transaction():
        for record in records:
            ledger.write(statement, *record)


def decide(ledger: Ledger, pr: str, finding: str, decision: str, reason: str, now: float) -> None:
    statement = "UPDATE findings SET decision = ?, reason = ?, decided_at = ? WHERE pr = ? AND id = ?"
    ledger.write(statement, decision, reason, now, pr, finding)
