"""Which trees passed the checks, what the user waived, and what the checks left behind."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Literal, NamedTuple

from sweeploop.ledger.database import Ledger
from sweeploop.ledger.runs import Run
from sweeploop.model import Json

CheckStatus = Literal["passed", "failed", "timed_out"]
_OF_KEY = "checkout = ? AND tree = ? AND profile = ?"


class TreeKey(NamedTuple):
    checkout: Path
    tree: str
    profile: str


class StoredResult(NamedTuple):
    """How one check last fared on a tree."""

    name: str
    status: CheckStatus
    exit_code: int
    seconds: float
    ran: int | None
    skipped: int | None
    log: str


class Verification(NamedTuple):
    tree: str
    profile: str
    record: Json
    at: float


class Waiver(NamedTuple):
    name: str
    reason: str
    failures: list[str]


def latest(ledger: Ledger, checkout: Path, tree: str | None = None) -> Verification | None:
    """The last word on a tree, or on any tree."""
    query = (
        "SELECT tree, profile, record, at FROM verifications"
        " WHERE checkout = ? AND tree = coalesce(?, tree) ORDER BY id DESC LIMIT 1"
    )
    for row in ledger.rows(query, str(checkout), tree):
        return Verification(row["tree"], row["profile"], json.loads(row["record"]), row["at"])
    return None


def has_run(ledger: Ledger, checkout: Path, profile: str) -> bool:
    query = "SELECT 1 FROM verifications WHERE checkout = ? AND profile = ? LIMIT 1"
    return bool(ledger.rows(query, str(checkout), profile))


def results(ledger: Ledger, key: TreeKey) -> list[StoredResult]:
    query = f"SELECT {', '.join(StoredResult._fields)} FROM results WHERE {_OF_KEY}"
    return [StoredResult(*row) for row in ledger.rows(query, *map(str, key))]


def record_result(ledger: Ledger, key: TreeKey, entry: StoredResult) -> None:
    statement = "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    ledger.write(statement, *map(str, key), *entry)


def forget_results(ledger: Ledger, key: TreeKey) -> None:
    ledger.write(f"DELETE FROM results WHERE {_OF_KEY}", *map(str, key))


def record(ledger: Ledger, checkout: Path, entry: Verification) -> None:
    statement = "INSERT INTO verifications (checkout, tree, profile, record, at) VALUES (?, ?, ?, ?, ?)"
    ledger.write(statement, str(checkout), entry.tree, entry.profile, json.dumps(entry.record), entry.at)


def waivers(ledger: Ledger, run: Run) -> dict[str, Waiver]:
    rows = ledger.rows("SELECT name, reason, failures FROM waivers WHERE run = ?", run.id)
    return {name: Waiver(name, reason, json.loads(failures)) for name, reason, failures in rows}


def waive(ledger: Ledger, run: Run, waiver: Waiver) -> None:
    statement = "INSERT OR REPLACE INTO waivers VALUES (?, ?, ?, ?)"
    ledger.write(statement, run.id, waiver.name, waiver.reason, json.dumps(waiver.failures))


def leftovers(ledger: Ledger, checkout: Path) -> dict[str, str]:
    rows = ledger.rows("SELECT files FROM leftovers WHERE checkout = ?", str(checkout))
    return dict(json.loads(rows[0]["files"])) if rows else {}


def save_leftovers(ledger: Ledger, checkout: Path, stamps: dict[str, str]) -> None:
    ledger.write("INSERT OR REPLACE INTO leftovers VALUES (?, ?)", str(checkout), json.dumps(stamps))
