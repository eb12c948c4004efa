"""The rounds that a pull request has used, and the reviews that we asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from sweeploop.ledger.database import Ledger

Fate = Literal["sent", "arrived", "lost"]  # of a push, which is recorded before it is sent
_LOST = "fate = 'lost' OR (fate = 'sent' AND before IS ?)"


class Round(NamedTuple):
    """One head that the loop pushed or asked about. The receipt's marker stores these names."""

    head: str
    at: float
    pushed: bool
    before: str = ""  # the head that the push replaced
    size: int = 0  # lines in the diff before the round
    cap: int = 0


class Request(NamedTuple):
    """For one reviewer's review of one head. The receipt's marker stores these names."""

    head: str
    reviewer: str
    at: float  # when it was recorded, just before it was sent
    retry: bool = False


def cap(options: Mapping[str, Any], setting: Callable[[str], Any]) -> int:
    """The flag, of this command or of its run, or else the setting."""
    given = options.get("max_rereview_requests")
    return int(setting("max_rereview_requests") if given is None else given)


def allow(used: Sequence[Round], head: str, cap: int) -> bool:
    """Whether a commit has a round already, or one is left for it."""
    return len(used) < cap or any(entry.head == head for entry in used)


def of(ledger: Ledger, pr: str, tip: str | None = None) -> list[Round]:
    """Those that count. `tip` is where the branch is now, if that is known."""
    return _select(ledger, f"NOT ({_LOST})", pr, tip)


def lost(ledger: Ledger, pr: str, tip: str | None) -> list[Round]:
    """The pushes that were recorded here and never happened."""
    return _select(ledger, _LOST, pr, tip)


def record(ledger: Ledger, pr: str, entry: Round, fate: Fate = "arrived") -> None:
    ledger.write("DELETE FROM rounds WHERE pr = ? AND head = ? AND fate = 'lost'", pr, entry.head)
    statement = (
        "INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (pr, head) DO UPDATE SET pushed = max(pushed, ?)"
    )
    ledger.write(statement, pr, *entry, fate, entry.pushed)


def settle(ledger: Ledger, pr: str, tip: str, *, but: str = "") -> None:
    """Decide the fate of earlier pushes by where the branch is. `but` is one that is under way."""
    statement = (
        "UPDATE rounds SET fate = CASE before WHEN ? THEN 'lost' ELSE 'arrived' END"
        " WHERE pr = ? AND fate = 'sent' AND head != ?"
    )
    if ledger.path.exists():
        ledger.write(statement, tip, pr, but)


def give_back(ledger: Ledger, pr: str, head: str) -> None:
    """The round of a push that is known not to have arrived."""
    ledger.write("UPDATE rounds SET fate = 'lost' WHERE pr = ? AND head = ?", pr, head)


def _select(ledger: Ledger, condition: str, pr: str, tip: str | None) -> list[Round]:
    query = f"SELECT {', '.join(Round._fields)} FROM rounds WHERE pr = ? AND ({condition}) ORDER BY rowid"
    return [Round(head, at, bool(pushed), *rest) for head, at, pushed, *rest in ledger.rows(query, pr, tip)]


def requests(ledger: Ledger, pr: str) -> list[Request]:
    rows = ledger.rows("SELECT head, reviewer, at, retry FROM requests WHERE pr = ? ORDER BY at", pr)
    return [Request(head, reviewer, at, bool(retry)) for head, reviewer, at, retry in rows]


def record_request(ledger: Ledger, pr: str, request: Request) -> None:
    ledger.write("INSERT OR IGNORE INTO requests VALUES (?, ?, ?, ?, ?)", pr, *request)


def pings(ledger: Ledger, pr: str) -> list[tuple[str, float]]:
    return [(reviewer, at) for reviewer, at in ledger.rows("SELECT reviewer, at FROM pings WHERE pr = ?", pr)]


def record_ping(ledger: Ledger, pr: str, reviewer: str, at: float) -> None:
    ledger.write("INSERT INTO pings VALUES (?, ?, ?)", pr, reviewer, at)
