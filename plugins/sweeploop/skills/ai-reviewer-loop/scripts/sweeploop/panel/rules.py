"""What to do about a pull request, as a pure function. The watcher acts on it, and `replay` only reports it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sweeploop import words
from sweeploop.ledger.panel import PanelRound
from sweeploop.panel.watch_state import OUTAGES

Measure = Literal["start", "capped", "catch_up", "retry", "cancel", "clean_up", "note", "none"]

NEW_ROUND: tuple[Measure, ...] = ("start", "capped")
MOST_CATCH_UPS = 3
# These pass by themselves, and trying again costs no tokens. Any other failure waits for the user.
PASSING = (*OUTAGES, "git_failed")


class Facts(NamedTuple):
    state: str  # OPEN, MERGED or CLOSED
    head: str
    request: int | None  # the timeline event behind the user's pending review request, if any
    pushed: bool = False  # since the last look


class WatchRuling(NamedTuple):
    action: Measure
    reason: str


def used(rounds: Sequence[PanelRound]) -> int:
    """A round counts once a reviewer has finished a draft, even if it was then dismissed."""
    counted = [entry.number for entry in rounds if entry.started_at and not entry.is_open]
    return max(counted, default=0)


def decide(facts: Facts, rounds: Sequence[PanelRound], max_rounds: int) -> WatchRuling:
    if facts.state != "OPEN":
        return WatchRuling("clean_up", f"It was {facts.state.lower()}, so its clones and refs are removed.")
    if rounds and rounds[-1].is_open:
        return _during(facts, rounds[-1])
    answered = {entry.request for entry in rounds if entry.state != "cancelled"}
    is_asked = facts.request is not None and facts.request not in answered
    if is_asked and used(rounds) >= max_rounds:
        return WatchRuling("capped", capped(max_rounds))
    if is_asked:
        return WatchRuling("start", f"Your review was requested, so round {used(rounds) + 1} starts.")
    if facts.pushed:
        return WatchRuling("note", "A push alone starts nothing; a request does.")
    return WatchRuling("none", "No new request is waiting for you.")


def capped(max_rounds: int) -> str:
    return f"Another review is wanted, but the panel has used its {words.count(max_rounds, 'round')}."


def _during(facts: Facts, current: PanelRound) -> WatchRuling:
    is_wanted = current.picked or facts.request is not None
    if not is_wanted and current.state in ("queued", "held"):
        return WatchRuling("cancel", "The request was withdrawn or answered.")
    if is_wanted and current.state == "ready" and facts.head != current.head:
        return WatchRuling(
            "catch_up", "The head moved before the review was posted, so the new commits are read first."
        )
    if current.state == "held" and current.trouble_code in PASSING:
        return WatchRuling("retry", "What held the round may have passed.")
    return WatchRuling("note" if facts.pushed else "none", f"Round {current.number} is still open.")
