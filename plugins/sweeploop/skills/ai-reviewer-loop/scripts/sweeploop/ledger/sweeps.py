"""Sweeps: the patterns that were searched for at each head, and the siblings that they found."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from sweeploop.ledger.database import Ledger
from sweeploop.ledger.runs import Run
from sweeploop.model import Json


class Sweep(NamedTuple):
    pattern: str
    matcher: Json
    findings: list[str]
    siblings: list[Json]
    recurred: bool


def _sweep(row: Any) -> Sweep:
    matcher, findings, siblings = (json.loads(row[column]) for column in ("matcher", "findings", "siblings"))
    return Sweep(row["pattern"], matcher, findings, siblings, bool(row["recurred"]))


def before(ledger: Ledger, pr: str, head: str) -> list[Sweep]:
    """Those of the pull request's other heads."""
    return [_sweep(row) for row in ledger.rows("SELECT * FROM sweeps WHERE pr = ? AND head != ?", pr, head)]


def record(ledger: Ledger, run: Run, head: str, sweeps: list[Sweep]) -> None:
    """Adds to what this head has: a second sweep, made once the siblings are fixed, must not erase them."""
    with ledger.transaction():
        rows = ledger.rows("SELECT * FROM sweeps WHERE pr = ? AND head = ?", run.pr, head)
        merged = {row["pattern"]: _sweep(row) for row in rows}
        owner = {finding: pattern for pattern, sweep in merged.items() for finding in sweep.findings}
        for sweep in sweeps:
            pattern = next((owner[finding] for finding in sweep.findings if finding in owner), sweep.pattern)
            merged[pattern] = _merge(merged[pattern], sweep) if pattern in merged else sweep
        for pattern, matcher, findings, siblings, recurred in merged.values():
            values = (pattern, json.dumps(matcher), json.dumps(findings), json.dumps(siblings), recurred)
            ledger.write("INSERT OR REPLACE INTO sweeps VALUES (?, ?, ?, ?, ?, ?, ?, ?)", run.pr, run.id, head, *values)


def _merge(old: Sweep, new: Sweep) -> Sweep:
    """A sibling is known by its code, as edits move its line."""
    known = {(sibling["path"], sibling["code"]) for sibling in old.siblings}
    return old._replace(
        findings=list(dict.fromkeys(old.findings + new.findings)),
        siblings=old.siblings
        + [sibling for sibling in new.siblings if (sibling["path"], sibling["code"]) not in known],
        recurred=old.recurred or new.recurred,
    )


def sure_siblings(swept: Iterable[Sweep]) -> int:
    """Of one pull request. One that a later round lists again is still one sibling."""
    sure = (sibling for sweep in swept for sibling in sweep.siblings if sibling["confidence"] == "high")
    return len({(sibling["path"], sibling["line"], sibling["code"]) for sibling in sure})
