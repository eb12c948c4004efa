"""Each pull request as a run last saw it. A finding's decision alone does not say whether it is still open."""

from __future__ import annotations

import json
from typing import NamedTuple

from sweeploop.ledger.database import Ledger


class LastLook(NamedTuple):
    title: str
    unsettled: dict[str, str]  # the state of each open finding, by its id
    at: float


def of(ledger: Ledger, pr: str) -> LastLook | None:
    for title, unsettled, at in ledger.rows("SELECT title, unsettled, at FROM last_looks WHERE pr = ?", pr):
        return LastLook(title, json.loads(unsettled), at)
    return None


def record(ledger: Ledger, pr: str, look: LastLook) -> None:
    values = (look.title, json.dumps(look.unsettled), look.at)
    ledger.write("INSERT OR REPLACE INTO last_looks VALUES (?, ?, ?, ?)", pr, *values)
