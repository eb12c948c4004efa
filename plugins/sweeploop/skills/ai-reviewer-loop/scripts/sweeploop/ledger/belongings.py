"""What was the user's in the checkout when a run began."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sweeploop.ledger.database import Ledger
from sweeploop.ledger.runs import Run


class Stock(NamedTuple):
    """Stored as JSON under these names. The untracked files are in the run itself."""

    head: str = ""
    taken_at: float = 0.0  # by this machine's clock, like the times of files
    edited: Mapping[str, str] = {}  # each tracked file's stamp
    shareable: Sequence[str] = ()  # edited files that a fix is likely to change too
    ignored: Sequence[str] = ()  # a folder ends in a slash
    stashes: Sequence[str] = ()
    included: Sequence[str] = ()  # may be pushed, on the user's word
    unfinished: Mapping[str, str] = {}  # stamps of the run's own uncommitted files, at its end
    left: Mapping[str, str] = {}  # stamps of the files that held only the user's edits, at its end


def load(ledger: Ledger, run: Run) -> Stock:
    return _first(ledger, "SELECT record FROM belongings WHERE run = ?", run.id)


def latest_stock(ledger: Ledger, checkout: Path) -> Stock:
    """Of the last run there."""
    query = "SELECT record FROM belongings JOIN runs ON run = runs.id WHERE checkout = ? ORDER BY run DESC LIMIT 1"
    return _first(ledger, query, str(checkout))


def _first(ledger: Ledger, query: str, key: object) -> Stock:
    rows = ledger.rows(query, key)
    if not rows:
        return Stock()
    return Stock(**json.loads(rows[0]["record"]))


def save(ledger: Ledger, run: Run, stock: Stock) -> None:
    record = json.dumps(stock._asdict())
    ledger.write("INSERT OR REPLACE INTO belongings VALUES (?, ?)", run.id, record)
