"""Counts rounds. They are kept both in the receipt's marker and in the ledger, and one in either counts."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.ledger import Ledger, rounds
from sweeploop.ledger.rounds import Request, Round
from sweeploop.loop import markers
from sweeploop.model import Comment, Snapshot

KEPT_REQUESTS = 200  # so that the marker always fits in a comment


class Tally(NamedTuple):
    rounds: list[Round]
    requests: list[Request]

    @property
    def used(self) -> int:
        return len(self.rounds)

    @property
    def pushes(self) -> list[Round]:
        return [entry for entry in self.rounds if entry.pushed]

    def has(self, head: str) -> bool:
        return any(entry.head == head for entry in self.rounds)

    def allows(self, head: str, cap: int) -> bool:
        return self.has(head) or self.used < cap

    def plus(self, other: Tally) -> Tally:
        by_head: dict[str, Round] = {}
        for entry in [*self.rounds, *other.rounds]:
            if entry.head not in by_head or (entry.pushed and not by_head[entry.head].pushed):
                by_head[entry.head] = entry
        return Tally(
            sorted(by_head.values(), key=lambda entry: entry.at),
            sorted(dict.fromkeys([*self.requests, *other.requests]), key=lambda request: request.at),
        )

    def without(self, head: str) -> Tally:
        return self._replace(rounds=[entry for entry in self.rounds if entry.head != head])

    def marker(self) -> str:
        requests = [request._asdict() for request in self.requests[-KEPT_REQUESTS:]]
        return markers.write("receipt", {"rounds": [entry._asdict() for entry in self.rounds], "requests": requests})


def receipts(pr: Snapshot) -> list[Comment]:
    """There is one, unless two machines made it at the same moment."""
    return [comment for comment in pr.comments if comment.mine and markers.kind_of(comment) == "receipt"]


def posted(pr: Snapshot) -> Tally:
    """What every machine can see."""
    total = Tally([], [])
    for receipt in receipts(pr):
        total = total.plus(_from_marker(receipt))
    return total


def count(pr: Snapshot, ledger: Ledger) -> Tally:
    return posted(pr).plus(Tally(rounds.of(ledger, pr.pull.ref.url), rounds.requests(ledger, pr.pull.ref.url)))


def _from_marker(receipt: Comment) -> Tally:
    data = markers.read(receipt, "receipt") or {}
    try:
        return Tally(
            [
                Round(
                    str(r["head"]), float(r["at"]), bool(r["pushed"]), str(r["before"]), int(r["size"]), int(r["cap"])
                )
                for r in data["rounds"]
            ],
            [Request(str(r["head"]), str(r["reviewer"]), float(r["at"]), bool(r["retry"])) for r in data["requests"]],
        )
    except (KeyError, TypeError, ValueError) as error:
        raise markers.damaged(receipt) from error
