"""What to do about one reviewer on the current head: nothing, ask, wait, or tell the user."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sweeploop.clock import duration, iso
from sweeploop.ledger.rounds import Request
from sweeploop.model import Json, Progress, Snapshot
from sweeploop.reviewers import Reviewer

RETRIES = 2
UNSTATED_COOLDOWN = 15 * 60
LONGEST_COOLDOWN = 2 * 3600  # beyond this, waiting is the user's choice
STUCK_AFTER = 30 * 60
IGNORED_AFTER = 20 * 60
ACKNOWLEDGED_WITHIN = 2 * 60


class Asked(NamedTuple):
    """The requests that one reviewer has had about this head."""

    recorded: list[Request]
    sent: list[float]  # when ours arrived
    unanswered: Callable[[], float | None]  # when anyone last asked without a reply; may cost a request


class Standing(NamedTuple):
    reviewer: Reviewer
    progress: Progress
    move: str  # done, ask, retry, wait, cool_down, blocked, no_trigger, or ignore for a bot that is only read
    note: str = ""
    until: float | None = None  # when the move changes without any news
    unacknowledged: bool = False

    @property
    def name(self) -> str:
        return self.reviewer.name

    @property
    def summary(self) -> str:
        return f"{self.name} {self.note or self.progress.state}"

    def as_json(self) -> Json:
        shown: Json = {"name": self.name, "state": self.progress.state}
        if self.progress.retry_at is not None:
            shown["retry_at"] = iso(self.progress.retry_at)
        if self.unacknowledged:
            shown["acknowledged"] = False
        if self.note:
            shown["note"] = self.note
        return shown


def decide(reviewer: Reviewer, progress: Progress, asked: Asked, now: float) -> Standing:
    def move(name: str, note: str = "", until: float | None = None) -> Standing:
        return Standing(reviewer, progress, name, note, until)

    def again(why: str) -> Standing:
        if not can_be_asked(reviewer):
            return move("no_trigger", why)
        if not may_retry(asked):
            return move("blocked", f"{why}, after being asked again twice")
        return move("retry", why)

    state, last_ours = progress.state, max(asked.sent, default=0.0)
    cause = f": {progress.reason}" if progress.reason else ""
    if state in ("reviewed", "clean"):
        return move("done")
    if state == "in_progress":
        since = max(progress.at, last_ours) or now
        if now - since >= STUCK_AFTER:
            return again(f"has been stuck for {duration(now - since)}")
        return move("wait", f"has been working for {duration(now - since)}", since + STUCK_AFTER)
    if state == "rate_limited" and (ends := progress.retry_at or progress.at + UNSTATED_COOLDOWN) > max(now, last_ours):
        kind = "cool_down" if ends - now <= LONGEST_COOLDOWN else "blocked"
        return move(kind, f"is rate limited for another {duration(ends - now)}", ends)
    ours_stands = asked.sent and (last_ours > progress.at or state in ("none", "stale"))
    if (since_asked := last_ours if ours_stands else asked.unanswered()) is not None:
        waited = now - since_asked
        if waited < ACKNOWLEDGED_WITHIN:
            return move("wait", f"was asked {duration(waited)} ago", since_asked + ACKNOWLEDGED_WITHIN)
        if state == "paused" and len(asked.sent) == 1:  # resuming need not start a review
            return again("is still paused")
        note = f"never acknowledged the request of {duration(waited)} ago"
        ignored = move("wait", note, since_asked + IGNORED_AFTER) if waited < IGNORED_AFTER else move("blocked", note)
        return ignored._replace(unacknowledged=True)
    if state in ("quota", "skipped"):
        return move("blocked", ("is out of quota" if state == "quota" else "skipped this pull request") + cause)
    if state == "paused" and not reviewer.resume_trigger:
        return move("blocked", f"is paused{cause}")
    if state in ("rate_limited", "paused", "failed"):
        return again({"rate_limited": "was rate limited", "paused": "is paused"}.get(state, f"failed{cause}"))
    if asked.sent:
        return move("blocked", "answered in a way that is not understood; read its last comment")
    return move("ask") if can_be_asked(reviewer) else move("no_trigger", "has no known trigger")


def can_be_asked(reviewer: Reviewer) -> bool:
    return bool(reviewer.trigger or reviewer.request_login)


def may_retry(asked: Asked) -> bool:
    first_was_plain = bool(asked.recorded) and not asked.recorded[0].retry
    return len(asked.sent) - first_was_plain < RETRIES


def pings(reviewer: Reviewer, pr: Snapshot, *, only_ours: bool = False) -> list[float]:
    """When the reviewer was asked by comment. Other bots' comments only ever quote a trigger."""
    return [
        comment.created_at
        for comment in pr.comments
        if (comment.mine or not (only_ours or comment.author.is_bot))
        and (reviewer.is_trigger(comment.body) or comment.body.strip() in (reviewer.trigger, reviewer.resume_trigger))
    ]
