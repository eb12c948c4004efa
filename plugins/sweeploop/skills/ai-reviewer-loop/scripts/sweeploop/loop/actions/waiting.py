"""Waits for the reviewers, for CI, or for any other news, at no cost while nothing happens."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Literal

from sweeploop import words
from sweeploop.clock import duration
from sweeploop.context import Context
from sweeploop.errors import ServiceError
from sweeploop.github.client import Throttled, Unavailable
from sweeploop.github.watch import Watch
from sweeploop.ledger import runs
from sweeploop.loop.state import ci, memory
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import listing
from sweeploop.model import Check, Json

SETTLE = 4.0  # bots post a review in pieces
HEARTBEAT = 30.0
PACE = ((60, 3.0), (300, 6.0))  # how often to look, by how long ago the reviewers were asked
SLOWEST = 10.0  # with SETTLE, still under 15 seconds
SLOWEST_WITHOUT_REVIEWERS = 30.0  # each look at a busy CI costs quota
FULL_READ_EVERY = 600.0  # REST does not show a thread being reopened, or a base that has moved

Ending = Literal["ready", "blocked", "waiting"]


def wait(session: Session, timeout: float, *, any_reviewer: bool = False, ci_too: bool = False) -> Json:
    """Until every reviewer has answered this head, or cannot."""
    clock = session.ctx.clock
    started = clock.now()
    known = {item.finding.id for item in session.actionable}

    def status_of(now: Session) -> Ending:
        if now.lagging:
            return "waiting"
        reviews = _reviews_status(now, any_reviewer)
        if ci_too:
            return _with_ci(now, reviews, known)
        return reviews

    waiter = _Wait(session, lambda now: status_of(now) != "waiting", timeout, ci_too)
    status: Ending = "waiting"
    if waiter.run():
        status = status_of(waiter.session)
    session = waiter.session
    if session.run:
        runs.add_wait(session.ctx.ledger, session.run, clock.now() - started)
    if status == "waiting":
        with contextlib.suppress(Unavailable, Throttled):
            session = _as_of_now(session)
    memory.keep_up(session)
    if status == "ready":
        message = listing.headline(session)
        if ci_too:
            message = f"{message} {_ci_outcome(session)}"
    elif status == "blocked":
        causes = "; ".join(entry.summary for entry in session.roster.moving("blocked", "retry"))
        outlook = "Ask again" if session.roster.moving("retry") else "No review is coming"
        message = f"{outlook}: {causes or 'there is no reviewer'}."
    else:
        message = f"Still waiting after {duration(clock.now() - started)}: {_pending(session, ci_too)}."
    return listing.result(session, status, message, **listing.overview(session))


def until(session: Session, is_over: Callable[[Session], bool], timeout: float) -> Session:
    """The session once `is_over` holds of it, or the time is up. Raises `locate.Closed` on closing.

    `is_over` is asked after each push, comment, review or conflict, and when CI fails or ends.
    """
    waiter = _Wait(session, is_over, timeout, ci_too=True)
    waiter.run()
    return waiter.session


def patiently(first_read: Callable[[], Session], ctx: Context, deadline: float) -> Session:
    """An outage may be going on when a wait is resumed. If it lasts, it is an error."""
    failures = 0
    while True:
        try:
            return first_read()
        except (Unavailable, Throttled) as error:
            failures += 1
            pause = _pause_after(error, failures, ctx)
            if ctx.clock.now() + pause >= deadline:
                raise
            ctx.clock.sleep(pause)


def _reviews_status(session: Session, any_reviewer: bool) -> Ending:
    roster = session.roster
    with_findings = {item.finding.reviewer for item in session.actionable}
    if any_reviewer and any(entry.name in with_findings for entry in roster.moving("done")):
        return "ready"
    if roster.moving("retry"):
        return "blocked"
    if roster.moving("wait", "ask", "no_trigger"):
        return "waiting"
    if roster.moving("cool_down"):  # which can last hours, so the others' findings go first
        return "ready" if with_findings else "waiting"
    if roster.moving("blocked") or not roster.chosen:
        return "blocked"
    return "ready"


def _with_ci(session: Session, reviews: Ending, known: set[str]) -> Ending:
    """Running CI prolongs the wait, unless there is something new to do meanwhile."""
    state = ci.state(session)
    if state.failed:
        return "ready"
    has_news = any(item.finding.id not in known for item in session.actionable)
    if state.running and not (has_news or session.roster.moving("retry")):
        return "waiting"
    return reviews


def _ci_outcome(session: Session) -> str:
    state = ci.state(session)
    unfinished = [*state.running, *state.cancelled, *state.overdue, *state.for_a_person, *state.for_the_review]
    if state.failed:
        return f"CI fails: {ci.names(state.failed)}."
    if unfinished:
        return f"CI has not passed: {ci.names(unfinished)}."
    if "checks" in session.pr.unreadable:
        return "This token may not read all of CI."
    if all(map(session.is_reviewers_check, session.pr.checks)):
        return "No CI has reported on this head."
    return "CI has passed."


def _as_of_now(session: Session) -> Session:
    """When nothing has changed since the last read but the time."""
    return _worked_out(session.with_snapshot(session.pr._replace(read_at=session.client.now())))


def _worked_out(session: Session) -> Session:
    """Dating a signal can take a request. Made now, it cannot fail when the wait has to report."""
    listing.overview(session)
    return session


def _pause_after(error: ServiceError, failures: int, ctx: Context) -> float:
    ctx.say(error.message)
    if isinstance(error, Throttled):
        return error.wait or 60.0 * failures
    return min(60.0, 5.0 * failures)


def _pending(session: Session, ci_too: bool) -> str:
    if session.lagging:
        return f"GitHub does not show the pushed commit {session.lagging[:7]} yet"
    roster = session.roster
    causes = [entry.summary for entry in roster.moving("wait", "cool_down")]
    causes += [f"{entry.name} has not been asked" for entry in roster.moving("ask", "no_trigger")]
    running = ci.state(session).running
    if ci_too and running:
        causes.append(f"CI is running {ci.names(running)}")
    return "; ".join(causes)


def _check_facts(session: Session, ci_too: bool, checks: Iterable[Check]) -> Iterator[Hashable]:
    """All that a reviewer's check says; of CI, only each failure, and whether anything runs."""
    checks = list(checks)
    for check in filter(session.is_reviewers_check, checks):
        yield check.name, check.conclusion, check.summary, check.at
    if ci_too:
        state = ci.state(session, checks)
        yield from (("failed", check.name, check.at) for check in state.failed)
        if not state.running:
            yield "ended", session.pull.head, max((check.at for check in checks), default=0.0)


class _Wait:
    def __init__(self, session: Session, is_over: Callable[[Session], bool], timeout: float, ci_too: bool) -> None:
        self.session, self.is_over, self.ci_too = session, is_over, ci_too
        self.clock = session.ctx.clock
        self.started = self.heartbeat = self.last_read = self.clock.now()
        self.deadline = self.started + timeout
        requested = (request.at for request in session.tally.requests)
        self.since = max(requested, default=session.pr.read_at)
        # From the request on, so that a reaction to it is seen; but not so far back that the list is long.
        watched_from = max(self.since, session.pr.read_at - 600) - 5
        self.watch = Watch(session.client, watched_from, self._check_facts, with_workflows=ci_too)
        self.behind = False  # a change was seen, and has not been read yet

    def run(self) -> bool:
        """Whether it was over in time."""
        failures = 0
        while True:
            try:
                if self._look():
                    return True
                pause, failures = self._pace(), 0
            except (Unavailable, Throttled) as error:
                failures += 1
                pause = _pause_after(error, failures, self.session.ctx)
            left = self.deadline - self.clock.now()
            if left <= 0:
                return False
            self._beat()
            self.clock.sleep(min(pause, left))

    def _check_facts(self, checks: Iterable[Check]) -> Iterator[Hashable]:
        return _check_facts(self.session, self.ci_too, checks)

    def _look(self) -> bool:
        if not self.behind and not self.is_over(self.session):
            is_stale = self.ci_too and self.clock.now() - self.last_read >= FULL_READ_EVERY
            self.behind = is_stale or self.watch.changed(self.session.pr)
            if not self.behind and self._is_overdue():
                self.session = _as_of_now(self.session)
        if self.behind:
            self._reread()
            self.behind = False
        if not self.is_over(self.session):
            return False
        self._settle()
        return self.is_over(self.session)

    def _reread(self) -> None:
        self.session = _worked_out(self.session.reread())
        self.last_read = self.clock.now()

    def _is_overdue(self) -> bool:
        """Time alone has changed someone's standing: a cooldown is over, or a review is stuck."""
        now = self.session.client.now()
        awaited = self.session.roster.moving("wait", "cool_down")
        return any(entry.until and entry.until <= now for entry in awaited)

    def _settle(self) -> None:
        """Read again until a fresh answer has stopped growing."""
        for _ in range(5):
            before = self.session.pr
            answered = [entry.progress.at for entry in self.session.roster.moving("done")]
            posts = [post for thread in before.threads for post in thread.comments]
            posted = [post.updated_at for post in posts if post.author.is_bot]
            if before.read_at - max([0.0, *answered, *posted]) > SETTLE:
                return
            self.clock.sleep(SETTLE)
            self._reread()
            if self.session.pr._replace(read_at=0) == before._replace(read_at=0):
                return

    def _pace(self) -> float:
        roster, now = self.session.roster, self.session.client.now()
        recent = next((pause for age, pause in PACE if now - self.since < age), None)
        if roster.moving("wait", "ask", "no_trigger") or self.session.lagging:
            return recent or SLOWEST
        if self.ci_too:
            return recent or SLOWEST_WITHOUT_REVIEWERS
        cooldowns = [(entry.until or now) - now for entry in roster.moving("cool_down")]
        return max(1.0, min([60.0, *cooldowns]))

    def _beat(self) -> None:
        if self.clock.now() < self.heartbeat:
            return
        self.heartbeat = self.clock.now() + HEARTBEAT
        session = self.session
        awaited = [entry.name for entry in session.roster.moving("wait", "cool_down", "ask", "no_trigger")]
        if self.ci_too and ci.state(session).running:
            awaited.append("CI")
        if session.lagging:
            awaited = ["the pushed commit to appear"]
        if awaited:
            so_far = duration(self.clock.now() - self.started)
            session.ctx.say(f"Waiting for {words.listing(awaited, 12)} ({so_far} so far).")
