"""Counts rounds.

They are kept both in the receipt's marker and in the ledger, and one in either counts.
"""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.ledger import Ledger, rounds
from sweeploop.ledger.rounds import Request, Round
from sweeploop.loop.state import markers
from sweeploop.model import Comment, Json, Snapshot

KEPT_REQUESTS = 200  # so that the marker always fits in a comment
LONGEST_PUSH = 1800  # seconds, with its hooks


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
        return rounds.allow(self.rounds, head, cap)

    def plus(self, other: Tally) -> Tally:
        by_head: dict[str, Round] = {}
        for entry in [*self.rounds, *other.rounds]:
            known = by_head.get(entry.head)
            if known is None or (entry.pushed and not known.pushed):
                by_head[entry.head] = entry
        return Tally(
            sorted(by_head.values(), key=lambda entry: entry.at),
            sorted(dict.fromkeys([*self.requests, *other.requests]), key=lambda request: request.at),
        )

    def without(self, head: str) -> Tally:
        return self._replace(rounds=[entry for entry in self.rounds if entry.head != head])

    def marker(self) -> str:
        requests = [request._asdict() for request in self.requests[-KEPT_REQUESTS:]]
        used = [entry._asdict() for entry in self.rounds]
        return markers.write("receipt", {"rounds": used, "requests": requests})


def receipts(pr: Snapshot) -> list[Comment]:
    """There is one, unless two machines made it at the same moment."""
    return [comment for comment in pr.comments if comment.mine and markers.kind_of(comment) == "receipt"]


def posted(pr: Snapshot) -> Tally:
    """What every machine can see."""
    total = Tally([], [])
    for receipt in receipts(pr):
        total = total.plus(_from_marker(receipt))
    return total


def count(pr: Snapshot, ledger: Ledger, tip: str | None = None) -> Tally:
    """Less the pushes that never happened.

    `tip` is the branch's commit, if git has just told it.
    """
    url, tip = pr.pull.ref.url, tip or pr.pull.branch_tip
    lost = {(entry.head, entry.at) for entry in rounds.lost(ledger, url, tip)}
    shown = posted(pr)
    standing = [entry for entry in shown.rounds if (entry.head, entry.at) not in lost]
    recorded = Tally(rounds.of(ledger, url, tip), rounds.requests(ledger, url))
    total = Tally(standing, shown.requests).plus(recorded)
    seen = {request.head for request in total.requests} | {review.commit for review in pr.reviews}
    for entry in total.pushes:
        is_overdue = entry.before == tip and pr.read_at - entry.at > LONGEST_PUSH
        if is_overdue and entry.head not in seen:  # its machine is gone, and cannot say so
            total = total.without(entry.head)
    return total


def _from_marker(receipt: Comment) -> Tally:
    data = markers.read(receipt, "receipt") or {}
    try:
        return Tally(list(map(_round, data["rounds"])), list(map(_request, data["requests"])))
    except (KeyError, TypeError, ValueError) as error:
        raise markers.damaged(receipt) from error


def _round(stored: Json) -> Round:
    return Round(
        head=str(stored["head"]),
        at=float(stored["at"]),
        pushed=bool(stored["pushed"]),
        before=str(stored["before"]),
        size=int(stored["size"]),
        cap=int(stored["cap"]),
    )


def _request(stored: Json) -> Request:
    return Request(
        head=str(stored["head"]),
        reviewer=str(stored["reviewer"]),
        at=float(stored["at"]),
        retry=bool(stored["retry"]),
    )
