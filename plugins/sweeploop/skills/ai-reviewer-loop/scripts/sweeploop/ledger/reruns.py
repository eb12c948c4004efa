"""The workflow runs whose failed jobs we have run again."""

from __future__ import annotations

from sweeploop.ledger.database import Ledger


def of(ledger: Ledger, pr: str, head: str) -> set[int]:
    rows = ledger.rows("SELECT workflow_run FROM reruns WHERE pr = ? AND head = ?", pr, head)
    return {row[0] for row in rows}


def record(ledger: Ledger, pr: str, head: str, workflow_run: int) -> None:
    ledger.write("INSERT OR IGNORE INTO reruns VALUES (?, ?, ?)", pr, head, workflow_run)
