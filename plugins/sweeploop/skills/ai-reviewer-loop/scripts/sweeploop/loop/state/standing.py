"""What to do about one reviewer on the current head: nothing, ask, wait, or tell the user."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from sweeploop.clock import duration, iso
from sweeploop.ledger.refusals import RefusedRequest
from sweeploop.ledger.rounds import Request
from sweeploop.model import Json
from sweeploop.reviewers import Progress, Reviewer

Move = Literal[
    "done",
    "ask",
    "retry",  # ask again, after a refusal whose cause has passed
    "wait",
    "cool_down",
    "blocked",  # only the user can go on
    "no_trigger",
    "ignore",  # a bot that is only read
]

RETRIES = 2
UNSTATED_COOLDOWN = 15 * 60
LONGEST_COOLDOWN = 2 * 3600  # beyond this, waiting is the user's choice
STUCK_AFTER = 30 * 60
LONGEST_RUN = 2 * 3600  # of a slow review, which is never asked for twice without the user
EARLIER_RUN = 10 * 60
IGNORED_AFTER = 20 * 60
ACKNOWLEDGED_WITHIN = 2 * 60


class Asked(NamedTuple):
    """The requests that one reviewer has had about this head. The callables may cost a request."""

    recorded: list[Request]
    sent: list[float]  # when ours arrived
    unanswered: Callable[[], float | None]  # when anyone last asked without a reply
    head_since: Callable[[], float | None]
    refused: RefusedRequest | None = None

    @property
    def may_retry(self) -> bool:
        first_was_plain = bool(self.recorded) and not self.recorded[0].retry
        return len(self.sent) - first_was_plain < RETRIES


class Standing(NamedTuple):
    reviewer: Reviewer
    progress: Progress
    move: Move
    note: str = ""
    until: float | None = None  # when the move changes without any news
    unacknowledged: bool = False
    deferred: bool = False  # it will be asked when the wait is over
    undelivered: bool = False  # GitHub refused our request, so the bot has not had it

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
    case = _Case(reviewer, progress, asked, now)
    standing = case.done() or case.at_work() or case.cooling() or case.pinged() or case.idle()
    if asked.refused and standing.move in ("ask", "retry"):
        note = f"could not be asked: {asked.refused.reason}"
        return standing._replace(move="blocked", note=note, undelivered=True)
    return standing


def trigger(standing: Standing, asked: Asked) -> str | None:
    """The comment to post now."""
    reviewer, progress = standing.reviewer, standing.progress
    if progress.state == "paused" and not asked.sent:  # should that start no review, it is asked
        return reviewer.resume_trigger or reviewer.trigger
    had_no_effect = bool(asked.sent) and progress.state not in ("paused", "rate_limited", "quota")
    if had_no_effect or progress.remedy == "insist":
        return reviewer.full_trigger or reviewer.trigger
    return reviewer.trigger


class _Case:
    """The rules, in order of precedence. Each returns None where it does not apply."""

    def __init__(self, reviewer: Reviewer, progress: Progress, asked: Asked, now: float) -> None:
        self.reviewer, self.progress, self.asked, self.now = reviewer, progress, asked, now
        self.state = progress.state
        self.last_sent = max(asked.sent, default=0.0)

    def done(self) -> Standing | None:
        if self.progress.in_prose:
            return self._move("done", "reviewed in free prose: read and answer its warning")
        if self.state in ("reviewed", "clean"):
            return self._move("done")
        return None

    def at_work(self) -> Standing | None:
        if self.state != "in_progress":
            return None
        since = max(self.progress.at, self.last_sent) or self.now
        spent = duration(self.now - since)
        may_be_slow = self.reviewer.slow or self.progress.check_runs
        limit = STUCK_AFTER
        if may_be_slow:
            limit = LONGEST_RUN
        if self.now - since < limit:
            return self._move("wait", f"has been working for {spent}", since + limit)
        if may_be_slow:
            return self._move("blocked", f"has been stuck for {spent}")
        return self._again(f"has been stuck for {spent}")

    def cooling(self) -> Standing | None:
        ends = self.progress.retry_at or self.progress.at + UNSTATED_COOLDOWN
        if self.state != "rate_limited" or ends <= max(self.now, self.last_sent):
            return None
        note = f"is rate limited for another {duration(ends - self.now)}"
        if ends - self.now > LONGEST_COOLDOWN:
            return self._move("blocked", note, ends)
        return self._move("cool_down", note, ends)

    def pinged(self) -> Standing | None:
        """Somebody has asked, and it has not replied. That it skipped the push is no reply."""
        is_silent = self.state in ("none", "stale") or self.progress.remedy == "ask"
        since: float | None = self.last_sent
        if not (self.asked.sent and (is_silent or self.last_sent > self.progress.at)):
            since = self.asked.unanswered()
        if since is None:
            return None
        waited = self.now - since
        if waited < ACKNOWLEDGED_WITHIN:
            return self._move("wait", f"was asked {duration(waited)} ago", since + ACKNOWLEDGED_WITHIN)
        if self.state == "paused" and len(self.asked.sent) == 1:  # resuming need not start a review
            return self._again("is still paused")
        note = f"never acknowledged the request of {duration(waited)} ago"
        standing = self._move("blocked", note)
        if waited < IGNORED_AFTER:
            standing = self._move("wait", note, since + IGNORED_AFTER)
        return standing._replace(unacknowledged=True)

    def idle(self) -> Standing:
        if self.progress.remedy == "insist":
            return self._again(self._with_cause("has not reviewed this head, yet says"))
        if self.state == "quota":
            return self._move("blocked", self._with_cause("is out of quota"))
        if self.state == "skipped" and not (self.progress.remedy and self.reviewer.can_be_asked):
            return self._move("blocked", self._with_cause("skipped this pull request"))
        if self.state == "paused" and not self.reviewer.resume_trigger:
            return self._move("blocked", self._with_cause("is paused"))
        if self.state == "paused":
            return self._again("is paused")
        if self.state == "rate_limited":
            return self._again("was rate limited")
        if self.state == "failed":
            return self._again(self._with_cause("failed"))
        if self.asked.sent:
            note = "answered in a way that is not understood; read its last comment"
            return self._move("blocked", note)
        return self._not_asked_yet()

    def _not_asked_yet(self) -> Standing:
        earlier_run_ends = self.progress.at + EARLIER_RUN
        if self.progress.behind and self.now < earlier_run_ends:  # or its two answers would look alike
            note = "is still reviewing an earlier commit"
            return self._move("wait", note, earlier_run_ends)._replace(deferred=True)
        if self.reviewer.can_be_asked:
            return self._move("ask")
        pushed = self.reviewer.unasked and self.asked.head_since()
        if pushed and self.now < pushed + IGNORED_AFTER:
            return self._move("wait", "reviews each push by itself", pushed + IGNORED_AFTER)
        return self._move("no_trigger", "has no known trigger")

    def _again(self, why: str) -> Standing:
        if not self.reviewer.can_be_asked:
            return self._move("no_trigger", why)
        if not self.asked.may_retry:
            return self._move("blocked", f"{why}, after being asked again twice")
        return self._move("retry", why)

    def _with_cause(self, note: str) -> str:
        return ": ".join(filter(None, [note, self.progress.reason.rstrip(".")]))

    def _move(self, move: Move, note: str = "", until: float | None = None) -> Standing:
        return Standing(self.reviewer, self.progress, move, note, until)
