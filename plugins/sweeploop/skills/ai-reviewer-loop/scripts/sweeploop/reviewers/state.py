"""Where a reviewer stands on the head, from all that it has signalled."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from sweeploop.model import Progress, Snapshot
from sweeploop.reviewers.adapter import ACKNOWLEDGED, FINISHED
from sweeploop.reviewers.posts import ANSWERS, Post, posts_of, reactions_of, threads_of
from sweeploop.reviewers.reviewer import Reviewer

SETTLE_SECONDS = 20  # how long the parts of one review may take to appear
RUN_SECONDS = 30 * 60  # how long after a request its answer may still come
_WORKING = (ACKNOWLEDGED, "in_progress")
# Times are whole seconds. Within one, work comes before its outcome, and the more cautious outcome is the later.
_ORDER = (*_WORKING, FINISHED, "unknown", "paused", "failed", "skipped", "quota", "rate_limited", "clean", "reviewed")


class Signal(NamedTuple):
    state: str
    at: float
    commit: str | None = None  # None: only its time can tell which head it is about
    reason: str = ""
    retry_at: float | None = None
    lasting: bool = False
    partial: bool = False  # it announces threads that are not there
    movable: bool = False  # `commit` counts only if the time fits too


def progress(reviewer: Reviewer, pr: Snapshot, head_since: Callable[[], float | None]) -> Progress:
    """`head_since` may cost a request, so it is called only when a signal without a commit has to be dated."""
    signals = _signals(reviewer, pr)
    asked = [c.created_at for c in pr.comments if (c.mine or not c.author.is_bot) and reviewer.is_trigger(c.body)]
    on_head = _head_test(signals, pr.pull.head, asked, cache(head_since))
    requested = any(map(reviewer.wrote, pr.requested))
    found = _answered(signals, on_head, pr.read_at) or _unanswered(signals, on_head, pr.read_at, requested)
    return found._replace(at=signals[0].at if signals else 0.0)


def _signals(reviewer: Reviewer, pr: Snapshot) -> list[Signal]:
    """Newest first, without the signs of work that an outcome has overtaken."""
    posts = posts_of(reviewer, pr)
    found = [_from_post(post, post.report.state) for post in posts if post.report.state]
    covered = {post.review_id for post in posts if post.review_id and post.report.state in ANSWERS}
    found += [
        Signal("reviewed", thread.comments[0].created_at, thread.commit)
        for thread in threads_of(reviewer, pr)
        if thread.review_id not in covered
    ]
    for reaction in reactions_of(reviewer, pr):
        if reaction.content == "EYES":
            found.append(Signal("in_progress", reaction.at))
        elif reaction.content == reviewer.adapter.clean_reaction:
            found.append(Signal("clean", reaction.at))
    found.sort(key=lambda signal: (signal.at, _ORDER.index(signal.state)), reverse=True)
    ended = next((n for n, signal in enumerate(found) if signal.state not in _WORKING), len(found))
    return [signal for n, signal in enumerate(found) if n < ended or signal.commit or signal.state not in _WORKING]


def _from_post(post: Post, state: str) -> Signal:
    report = post.report
    retry_at = None if report.wait is None else post.at + report.wait
    commit = None if state == "rate_limited" else post.commit  # a limit is the account's, whatever commit it names
    partial = post.missing > 0 or (post.unexplained and post.review_id is None)  # a summary precedes its threads
    return Signal(state, post.at, commit, report.reason, retry_at, report.lasting, partial, post.movable)


def _head_test(
    signals: list[Signal], head: str, asked: list[float], head_since: Callable[[], float | None]
) -> Callable[[Signal], bool]:
    seen_at = min((signal.at for signal in signals if signal.commit == head and not signal.movable), default=None)
    elsewhere = [s.at for s in signals if s.commit not in (None, head) and s.state in ("clean", FINISHED)]

    def on_head(signal: Signal) -> bool:
        if signal.commit:
            return signal.commit == head and not (signal.movable and signal.at < (head_since() or 0))
        # A slow run on the last head can end after the push, and its thumbs-up comes with a post that says so.
        twin = elsewhere[0] if elsewhere and signal.state == "clean" else None
        if twin is not None and abs(twin - signal.at) <= SETTLE_SECONDS:
            since = head_since()
            return since is not None and twin < since <= signal.at
        if seen_at is not None and signal.at > seen_at:
            return True
        since = head_since()
        return since is not None and signal.at >= since and not _ends_an_earlier_run(signal, signals, asked, since)

    return on_head


def _ends_an_earlier_run(signal: Signal, signals: list[Signal], asked: list[float], pushed: float) -> bool:
    """The first answer to a request from before the push is about the code that was there then."""
    request = max((at for at in asked if at <= signal.at), default=pushed)
    if signal.state != "clean" or not signal.at - RUN_SECONDS < request < pushed:
        return False
    before = max(pushed, signal.at - SETTLE_SECONDS)
    return not any(request <= other.at < before and other.state not in _WORKING for other in signals)


def _answered(signals: list[Signal], on_head: Callable[[Signal], bool], now: float) -> Progress | None:
    """A review of the head stands, whatever the bot says to a second request, unless it is at work again."""
    answers = [signal for signal in signals if signal.state in ANSWERS]
    answer = next(filter(on_head, answers), None)
    if answer is None:
        return None
    latest = next(filter(on_head, signals))
    settling = any(s.partial and now - s.at < SETTLE_SECONDS and on_head(s) for s in answers)
    return Progress("in_progress" if settling or latest.state == "in_progress" else answer.state)


def _unanswered(signals: list[Signal], on_head: Callable[[Signal], bool], now: float, requested: bool) -> Progress:
    if standing := _standing_refusal(signals, now):
        return Progress(standing.state, retry_at=standing.retry_at, reason=standing.reason)
    if requested:  # GitHub drops the request as soon as the bot answers it, even with a refusal
        return Progress("in_progress")
    latest = next(filter(on_head, signals), None)
    if latest is None:
        return Progress("stale" if signals else "none")
    if latest.state in _WORKING or (latest.state == FINISHED and now - latest.at < SETTLE_SECONDS):
        return Progress("in_progress")
    if latest.state == FINISHED:
        return Progress("unknown", reason="It finished without posting a review or saying that it found nothing.")
    return Progress(latest.state, retry_at=latest.retry_at, reason=latest.reason)


def _standing_refusal(signals: list[Signal], now: float) -> Signal | None:
    """A refusal that outlasts pushes: a shut-down, a pause or a running cooldown, if no work came after it."""
    working = False
    for signal in signals:
        if signal.state in ANSWERS:
            break
        if signal.lasting and signal.state == "skipped":
            return signal
        if not working and signal.retry_at is not None:
            return signal if signal.retry_at > now else None
        if not working and signal.lasting and signal is signals[0]:
            return signal
        working = working or signal.state == "in_progress"
    return None
