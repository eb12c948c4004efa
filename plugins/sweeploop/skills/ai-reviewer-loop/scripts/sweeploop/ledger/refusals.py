"""The requests for a review that GitHub refused or dropped."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.ledger.database import Ledger


class RefusedRequest(NamedTuple):
    reviewer: str
    at: float
    reason: str


def of(ledger: Ledger, pr: str, head: str) -> dict[str, RefusedRequest]:
    """The latest for each reviewer, by name."""
    rows = ledger.rows("SELECT reviewer, at, reason FROM refusals WHERE pr = ? AND head = ?", pr, head)
    return {row["reviewer"]: RefusedRequest(*row) for row in rows}


def record(ledger: Ledger, pr: str, head: str, refused: RefusedRequest) -> None:
    ledger.write("INSERT OR REPLACE INTO refusals VALUES (?, ?, ?, ?, ?)", pr, head, *refused)


def forget(ledger: Ledger, pr: str, reviewer: str) -> None:
    ledger.write("DELETE FROM refusals WHERE pr = ? AND reviewer = ?", pr, reviewer)
