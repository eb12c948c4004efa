"""Where a reviewer stands on the head, from all that it has signalled."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.model import ReviewerState, Snapshot
from sweeploop.reviewers import signals as signalled
from sweeploop.reviewers.adapter import Remedy
from sweeploop.reviewers.posts import ANSWERS
from sweeploop.reviewers.reviewer import Reviewer
from sweeploop.reviewers.signals import SETTLE_SECONDS, WORKING, Dating, Moment, Signal


class Progress(NamedTuple):
    state: ReviewerState
    at: float = 0.0  # when it last said anything
    retry_at: float | None = None
    reason: str = ""  # the cause of a refusal, as one line
    remedy: Remedy | None = None  # of `skipped`
    has_reviewed: bool = False  # any commit
    in_prose: bool = False  # `unknown` until the agent has answered its warning, then `reviewed`
    check_runs: bool = False  # GitHub shows it at work just now
    behind: bool = False  # it is still at work on an earlier head, and its answer names no commit


def progress(
    reviewer: Reviewer,
    pr: Snapshot,
    head_since: Moment,
    earlier_since: Moment = lambda: None,
) -> Progress:
    """`earlier_since` is when the head before this one came up for review.

    Either time may cost a request, so it is asked for only when a signal has to be dated.
    """
    signals = signalled.of(reviewer, pr)
    dating = Dating(reviewer, pr, signals, head_since, earlier_since)
    found = _answered(signals, dating, pr.read_at) or _unanswered(reviewer, pr, signals, dating)
    return found._replace(
        at=max((signal.at for signal in signals), default=0.0),
        has_reviewed=any(signal.state in ANSWERS for signal in signals),
        check_runs=any(s.medium == "check" and s.state == "in_progress" for s in signals),
    )


def _answered(signals: list[Signal], dating: Dating, now: float) -> Progress | None:
    """A review of the head stands, whatever a second request gets, unless the bot is at work again."""
    answers = [signal for signal in signals if signal.state in ANSWERS]
    answer = next(filter(dating.is_on_head, answers), None)
    if answer is None:
        return None
    latest = next(filter(dating.is_on_head, signals))
    settling = [s for s in answers if s.partial and now - s.at < SETTLE_SECONDS]
    if latest.state == "in_progress" or any(map(dating.is_on_head, settling)):
        return Progress("in_progress")
    running = [s for s in signals if s.state == "in_progress" and s.commit == dating.head]
    if running and all(s.commit != dating.head for s in answers):  # the answer was another run's
        return Progress("in_progress")
    if answer.in_prose:
        return Progress("unknown", in_prose=True)
    if answer.state == "clean":
        return Progress("clean")
    return Progress("reviewed")


def _unanswered(reviewer: Reviewer, pr: Snapshot, signals: list[Signal], dating: Dating) -> Progress:
    now = pr.read_at
    refusal = _lasting_refusal(signals, now)
    if refusal:
        return _told_by(refusal, now)
    if any(map(reviewer.wrote, pr.requested)):  # GitHub drops the request once the bot answers it
        return Progress("in_progress")
    if not signals:
        return Progress("none")
    latest = next(filter(dating.is_on_head, signals), None)
    if latest is None:
        still_looking = signals[0].medium == "reaction" and signals[0].state in WORKING
        return Progress("stale", behind=still_looking and bool(reviewer.adapter.clean_reaction))
    if latest.remedy == "ask":  # its check says only "skipped", and its comment may say why
        skips = (s for s in signals if s.state == "skipped" and dating.is_on_head(s))
        latest = next((skip for skip in skips if skip.remedy != "ask"), latest)
    return _told_by(latest, now)


def _told_by(signal: Signal, now: float) -> Progress:
    if signal.state == "acknowledged":
        return Progress("in_progress")
    if signal.state != "finished":
        return Progress(signal.state, 0.0, signal.retry_at, signal.reason, signal.remedy)
    if now - signal.at < SETTLE_SECONDS:
        return Progress("in_progress")
    reason = "It finished without posting a review or saying that it found nothing."
    return Progress("unknown", reason=reason)


def _lasting_refusal(signals: list[Signal], now: float) -> Signal | None:
    """One that outlasts pushes: a shut-down, or a pause or a running cooldown with no work after it."""
    worked_since = False
    for signal in signals:
        if signal.state in ANSWERS:
            break
        if signal.lasting and (signal.state == "skipped" or signal is signals[0]):
            return signal
        if signal.retry_at is not None and not worked_since:
            if signal.retry_at > now:
                return signal
            break
        worked_since = worked_since or signal.state == "in_progress"
    return None
