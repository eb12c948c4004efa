"""Each sign of a reviewer's work, and which head it is about."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple, Optional

from sweeploop.model import Snapshot
from sweeploop.reviewers.adapter import Remedy, Said
from sweeploop.reviewers.posts import ANSWERS, Post, posts_of, reactions_of, threads_of
from sweeploop.reviewers.reviewer import Reviewer

Moment = Callable[[], Optional[float]]

SETTLE_SECONDS = 20  # how long the parts of one review may take to appear
RUN_SECONDS = 30 * 60  # how long after its start a run's answer may still come
USUAL_RUN_SECONDS = 10 * 60
WORKING = ("acknowledged", "in_progress")
# Times are whole seconds. Within one, work comes before its outcome, and a refusal before a review.
_REFUSALS = ("paused", "failed", "skipped", "quota", "rate_limited")
_ORDER = (*WORKING, "finished", "unknown", *_REFUSALS, "clean", "reviewed")


class Signal(NamedTuple):
    state: Said
    at: float
    commit: str | None = None  # None: only its time can tell which head it is about
    medium: Literal["text", "check", "reaction"] = "text"
    began: float | None = None  # when its comment was first posted
    reason: str = ""
    retry_at: float | None = None
    remedy: Remedy | None = None
    lasting: bool = False
    partial: bool = False  # it announces threads that are not there
    movable: bool = False  # `commit` counts only if the time fits too
    in_prose: bool = False


def of(reviewer: Reviewer, pr: Snapshot) -> list[Signal]:
    """Newest first, without the undated signs of work that an outcome has overtaken."""
    posts = posts_of(reviewer, pr)
    found = [_from_post(post, post.report.state) for post in posts if post.report.state]
    covered = {post.review_id for post in posts if post.review_id and post.report.state in ANSWERS}
    for thread in threads_of(reviewer, pr):
        if thread.review_id not in covered:
            found.append(Signal("reviewed", thread.comments[0].created_at, thread.commit))
    for reaction in reactions_of(reviewer, pr):
        if reaction.content == "EYES":
            found.append(Signal("in_progress", reaction.at, medium="reaction"))
        elif reaction.content == reviewer.adapter.clean_reaction:
            found.append(Signal("clean", reaction.at, medium="reaction"))
    found.sort(key=lambda signal: (signal.at, _ORDER.index(signal.state)), reverse=True)
    kept, overtaken = [], False
    for signal in found:
        overtaken = overtaken or signal.state not in WORKING
        if signal.commit or signal.state not in WORKING or not overtaken:
            kept.append(signal)
    return kept


def _from_post(post: Post, state: Said) -> Signal:
    report = post.report
    precedes_its_threads = post.unexplained and post.review_id is None
    signal = Signal(
        state,
        post.at,
        post.commit,
        began=post.created_at,
        reason=report.reason,
        remedy=report.remedy,
        lasting=report.lasting,
        partial=post.missing > 0 or precedes_its_threads,
        movable=post.movable,
        in_prose=report.in_prose,
    )
    if post.is_check:
        signal = signal._replace(medium="check")
    if state == "rate_limited":  # a limit is the account's, whatever commit it names
        signal = signal._replace(commit=None)
    if report.wait is not None:
        signal = signal._replace(retry_at=post.at + report.wait)
    return signal


class Dating:
    """Tells whether a signal is about the head. One that could be about an earlier head is not."""

    def __init__(
        self,
        reviewer: Reviewer,
        pr: Snapshot,
        signals: list[Signal],
        head_since: Moment,
        earlier_since: Moment,
    ) -> None:
        self.head = pr.pull.head
        self._signals = signals
        self._head_since, self._earlier_since = cache(head_since), cache(earlier_since)
        self._restarts = reviewer.adapter.restarts
        self._requests = [c.created_at for c in pr.comments if reviewer.is_asked_by(c)]
        on_head = (s.at for s in signals if s.commit == self.head and not s.movable)
        self._head_first_named = min(on_head, default=None)
        ends = (s for s in signals if s.state in ("clean", "finished") and self._is_elsewhere(s))
        self._last_end_elsewhere = next(ends, None)

    def is_on_head(self, signal: Signal) -> bool:
        if signal.commit:
            return signal.commit == self.head and not self._was_moved(signal)
        twin = self._twin(signal)
        if twin:
            pushed = self._head_since()
            return pushed is not None and twin.at < pushed <= signal.at
        if self._head_first_named is not None and signal.at > self._head_first_named:
            return True
        pushed = self._head_since()
        if pushed is None or signal.at < pushed:
            return False
        return signal.state not in ANSWERS or not self._may_end_an_earlier_run(signal, pushed)

    def _is_elsewhere(self, signal: Signal) -> bool:
        return signal.commit not in (None, self.head)

    def _was_moved(self, signal: Signal) -> bool:
        """GitHub gave the head as the commit of a review that is older than it."""
        return signal.movable and signal.at < (self._head_since() or 0)

    def _twin(self, signal: Signal) -> Signal | None:
        """A thumbs-up that ends a slow run on another commit comes with a post that names it."""
        end = self._last_end_elsewhere
        if end and signal.state == "clean" and abs(end.at - signal.at) <= SETTLE_SECONDS:
            return end
        return None

    def _may_end_an_earlier_run(self, signal: Signal, pushed: float) -> bool:
        """The first answer to a run from before the push is about the code that was there then."""
        if self._restarts:
            return False
        starts: list[float | None] = list(self._requests)
        longest = RUN_SECONDS
        if not any(pushed <= at <= signal.at for at in self._requests):
            starts += [signal.began, self._earlier_since()]  # bots also start by themselves
        elif signal.medium == "reaction":  # it may have replaced the earlier request's answer
            longest = USUAL_RUN_SECONDS
        start = max((at for at in starts if at is not None and at < pushed), default=None)
        if start is None or signal.at - start >= longest:
            return False
        return not any(self._ended_first(other, signal, start, pushed) for other in self._signals)

    def _ended_first(self, other: Signal, signal: Signal, start: float, pushed: float) -> bool:
        """Whether `other` is the outcome of the run that began at `start`."""
        if other is signal or other.state in WORKING or not start <= other.at <= signal.at:
            return False
        if other.at <= pushed or self._is_elsewhere(other):
            return True
        asked_in_between = any(other.at < at <= signal.at for at in self._requests)
        return asked_in_between or other.at < signal.at - SETTLE_SECONDS  # else two parts of one
