"""The rounds that a pull request has used, and the reviews that we asked for."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.ledger.database import Ledger


class Round(NamedTuple):
    head: str
    at: float
    pushed: bool
    before: str = ""  # the head that the push replaced
    size: int = 0  # lines in the diff before the round
    cap: int = 0


class Request(NamedTuple):
    head: str
    reviewer: str
    at: float  # when it was recorded, just before it was sent
    retry: bool = False


def of(ledger: Ledger, pr: str) -> list[Round]:
    rows = ledger.rows("SELECT head, at, pushed, before, size, cap FROM rounds WHERE pr = ? ORDER BY rowid", pr)
    return [Round(head, at, bool(pushed), *rest) for head, at, pushed, *rest in rows]


def record(ledger: Ledger, pr: str, entry: Round) -> None:
    statement = (
        "INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (pr, head) DO UPDATE SET pushed = max(pushed, ?)"
    )
    ledger.write(statement, pr, *entry, entry.pushed)


def forget(ledger: Ledger, pr: str, head: str) -> None:
    """Give back the round of a push that is known not to have arrived."""
    ledger.write("DELETE FROM rounds WHERE pr = ? AND head = ?", pr, head)


def requests(ledger: Ledger, pr: str) -> list[Request]:
    rows = ledger.rows("SELECT head, reviewer, at, retry FROM requests WHERE pr = ? ORDER BY at", pr)
    return [Request(head, reviewer, at, bool(retry)) for head, reviewer, at, retry in rows]


def record_request(ledger: Ledger, pr: str, request: Request) -> None:
    ledger.write("INSERT OR IGNORE INTO requests VALUES (?, ?, ?, ?, ?)", pr, *request)


def pings(ledger: Ledger, pr: str) -> list[tuple[str, float]]:
    return [(reviewer, at) for reviewer, at in ledger.rows("SELECT reviewer, at FROM pings WHERE pr = ?", pr)]


def record_ping(ledger: Ledger, pr: str, reviewer: str, at: float) -> None:
    ledger.write("INSERT INTO pings VALUES (?, ?, ?)", pr, reviewer, at)
