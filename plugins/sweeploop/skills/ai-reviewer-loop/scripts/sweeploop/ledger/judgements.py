"""The judge's latest word on each finding."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.ledger.database import Ledger


class Judgement(NamedTuple):
    pr: str
    id: str
    digest: str
    verdict: str
    confidence: float
    reason: str
    judged_at: float


def of(ledger: Ledger, pr: str | None = None) -> list[Judgement]:
    """Those of one pull request, or of all."""
    return [Judgement(*row) for row in ledger.rows("SELECT * FROM judgements WHERE pr = coalesce(?, pr)", pr)]


def record(ledger: Ledger, judgement: Judgement) -> None:
    ledger.write("INSERT OR REPLACE INTO judgements VALUES (?, ?, ?, ?, ?, ?, ?)", *judgement)
