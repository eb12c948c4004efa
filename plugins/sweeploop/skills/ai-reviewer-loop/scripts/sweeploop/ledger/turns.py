"""The pull requests whose lock on GitHub may be this machine's."""

from __future__ import annotations

from sweeploop.ledger.database import Ledger


def reach_for(ledger: Ledger, pr: str) -> bool:
    """Returns whether an earlier attempt was never given up."""
    return not ledger.write("INSERT OR IGNORE INTO turns VALUES (?)", pr)


def give_up(ledger: Ledger, pr: str) -> None:
    ledger.write("DELETE FROM turns WHERE pr = ?", pr)
