"""The pull requests whose lock on GitHub may be this machine's."""

from __future__ import annotations

from sweeploop.ledger.database import Ledger


def reached_at(ledger: Ledger, pr: str) -> float | None:
    """When a process that was killed, or lost its reply, last reached for it."""
    return next((float(row["at"]) for row in ledger.rows("SELECT at FROM turns WHERE pr = ?", pr)), None)


def reach_for(ledger: Ledger, pr: str, now: float) -> None:
    ledger.write("INSERT OR REPLACE INTO turns VALUES (?, ?)", pr, now)


def give_up(ledger: Ledger, pr: str) -> None:
    ledger.write("DELETE FROM turns WHERE pr = ?", pr)
