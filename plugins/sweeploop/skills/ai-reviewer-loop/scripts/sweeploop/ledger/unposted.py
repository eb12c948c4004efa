"""What became of a finding, where the pull request cannot show it."""

from __future__ import annotations

from typing import Literal, NamedTuple

from sweeploop.ledger.database import Ledger

Kind = Literal[
    "needs_human",  # decided without a reply; `comment` was the last one at the time
    "agreed",  # `comment` is no objection
    "resolving",  # its thread is about to be resolved
    "resolved",  # so if the thread is open now, a person has opened it
    "cannot_resolve",  # GitHub refused this token
]
ABOUT_THE_THREAD = ("resolving", "resolved", "cannot_resolve")


class Fact(NamedTuple):
    finding: str
    kind: Kind
    at: float
    comment: int = 0


def of(ledger: Ledger, pr: str) -> dict[str, list[Fact]]:
    """By finding, oldest first."""
    query = "SELECT finding, kind, at, comment FROM unposted WHERE pr = ? ORDER BY rowid"
    facts: dict[str, list[Fact]] = {}
    for row in ledger.rows(query, pr):
        facts.setdefault(row["finding"], []).append(Fact(*row))
    return facts


def latest(facts: list[Fact], *kinds: str) -> Fact | None:
    return next((fact for fact in reversed(facts) if fact.kind in kinds), None)


def record(ledger: Ledger, pr: str, facts: list[Fact]) -> None:
    if not facts:
        return
    statement = "INSERT OR REPLACE INTO unposted (pr, finding, kind, at, comment) VALUES (?, ?, ?, ?, ?)"
    with ledger.transaction():
        for fact in facts:
            ledger.write(statement, pr, *fact)
