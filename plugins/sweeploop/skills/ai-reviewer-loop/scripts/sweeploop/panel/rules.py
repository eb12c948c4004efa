"""What to do about a pull request, as a pure function. The watcher acts on it, and `replay` only reports it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sweeploop import words
from sweeploop.ledger.panel import Round

MOST_CATCH_UPS = 3
# These pass by themselves, and trying again costs no tokens. Any other failure waits for the user.
PASSING = ("github_unavailable", "github_rate_limited", "git_failed", "signed_out")


class Facts(NamedTuple):
    state: str  # OPEN, MERGED or CLOSED
    head: str
    request: int | None  # the timeline event behind the user's pending review request; None if none is pending
    pushed: bool = False  # since the last look


class Decision(NamedTuple):
    action: str  # start, capped, catch_up, retry, cancel, clean_up, note or none
    reason: str


def used(rounds: Sequence[Round]) -> int:
    """A round counts once a reviewer has finished a draft, even if it was then dismissed."""
    return max((entry.number for entry in rounds if entry.ended_at is not None and entry.started_at), default=0)


def decide(facts: Facts, rounds: Sequence[Round], max_rounds: int) -> Decision:
    if facts.state != "OPEN":
        return Decision("clean_up", f"It was {facts.state.lower()}, so its worktrees and refs are removed.")
    if rounds and rounds[-1].ended_at is None:
        return _during(facts, rounds[-1])
    answered = {entry.request for entry in rounds if entry.state != "cancelled"}
    if facts.request is not None and facts.request not in answered:
        if used(rounds) >= max_rounds:
            return Decision("capped", capped(max_rounds))
        return Decision("start", f"Your review was requested, so round {used(rounds) + 1} starts.")
    if facts.pushed:
        return Decision("note", "A push alone starts nothing; a request does.")
    return Decision("none", "No new request is waiting for you.")


def capped(max_rounds: int) -> str:
    return f"Another review is wanted, but the panel has used its {words.count(max_rounds, 'round')}."


def _during(facts: Facts, current: Round) -> Decision:
    wanted = current.picked or facts.request is not None
    if not wanted and current.state in ("queued", "held"):
        return Decision("cancel", "The request was withdrawn or answered.")
    if wanted and current.state == "ready" and facts.head != current.head:
        return Decision("catch_up", "The head moved before the review was posted, so the new commits are read first.")
    if current.state == "held" and (current.trouble or {}).get("code") in PASSING:
        return Decision("retry", "What held the round may have passed.")
    return Decision("note" if facts.pushed else "none", f"Round {current.number} is still open.")
