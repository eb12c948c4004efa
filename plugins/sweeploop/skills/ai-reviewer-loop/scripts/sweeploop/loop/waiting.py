"""Waits until every reviewer has answered this head, or cannot."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from sweeploop import words
from sweeploop.clock import duration
from sweeploop.context import Context
from sweeploop.errors import ServiceError
from sweeploop.github.client import Throttled, Unavailable
from sweeploop.github.watch import Watch
from sweeploop.ledger import runs
from sweeploop.loop import listing, memory
from sweeploop.loop.session import Session
from sweeploop.model import Json

SETTLE = 4.0  # bots post a review in pieces
HEARTBEAT = 30.0
PACE = ((60, 3.0), (300, 6.0))  # how often to look, by how long ago the reviewers were asked
SLOWEST = 10.0  # with SETTLE, still under 15 seconds


def wait(session: Session, timeout: float, *, any_reviewer: bool = False) -> Json:
    clock = session.ctx.clock
    started = clock.now()
    session, status = _Wait(session, started + timeout, any_reviewer).until_over()
    if session.run:
        runs.add_wait(session.ctx.ledger, session.run, clock.now() - started)
    if status == "waiting":
        with contextlib.suppress(Unavailable, Throttled):
            session = _as_of_now(session)
    memory.keep_up(session)
    roster = session.roster
    if status == "ready":
        message = listing.headline(session)
    elif status == "blocked":
        causes = "; ".join(entry.summary for entry in roster.moving("blocked", "retry"))
        message = f"No review is coming: {causes or 'there is no reviewer'}."
    else:
        message = f"Still waiting after {duration(clock.now() - started)}: {_pending(session)}."
    return listing.result(session, status, message, **listing.overview(session))


def patiently(first_read: Callable[[], Session], ctx: Context, deadline: float) -> Session:
    """An outage may well be going on when a wait is resumed. If it lasts, it is an error: nothing is known."""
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


def _as_of_now(session: Session) -> Session:
    """When nothing has changed since the last read but the time."""
    return _worked_out(session.with_snapshot(session.pr._replace(read_at=session.client.now())))


def _worked_out(session: Session) -> Session:
    """Dating a signal can take a request. Made now, it cannot fail later, when the wait has to report."""
    listing.overview(session)
    return session


def _pause_after(error: ServiceError, failures: int, ctx: Context) -> float:
    ctx.say(error.message)
    return (error.wait or 60.0 * failures) if isinstance(error, Throttled) else min(60.0, 5.0 * failures)


def _pending(session: Session) -> str:
    if session.lagging:
        return f"GitHub does not show the pushed commit {session.lagging[:7]} yet"
    unasked = [f"{entry.name} has not been asked" for entry in session.roster.moving("ask", "no_trigger")]
    return "; ".join([*(entry.summary for entry in session.roster.moving("wait", "cool_down")), *unasked])


class _Wait:
    def __init__(self, session: Session, deadline: float, any_reviewer: bool) -> None:
        self.session, self.deadline, self.any_reviewer = session, deadline, any_reviewer
        self.clock = session.ctx.clock
        self.since = max((request.at for request in session.tally.requests), default=session.pr.read_at)
        # From the request on, so that a reaction to it is seen; but never so far back that the list is long.
        self.watch = Watch(session.client, max(self.since, session.pr.read_at - 600) - 5, session.is_reviewers_check)
        self.started = self.heartbeat = self.clock.now()
        self.failures = 0
        self.behind = False  # a change was seen, and has not been read yet

    def until_over(self) -> tuple[Session, str]:
        while True:
            try:
                if status := self._look():
                    return self.session, status
                pause, self.failures = self._pace(), 0
            except (Unavailable, Throttled) as error:
                self.failures += 1
                pause = _pause_after(error, self.failures, self.session.ctx)
            left = self.deadline - self.clock.now()
            if left <= 0:
                return self.session, "waiting"
            self._beat()
            self.clock.sleep(min(pause, left))

    def _look(self) -> str | None:
        if not self.behind and self._status() is None:
            self.behind = self.watch.changed(self.session.pr)
            if not self.behind and self._is_overdue():
                self.session = _as_of_now(self.session)
        if self.behind:
            fresh = self.session.reread()
            self.session, self.behind = _worked_out(fresh), False
        if self._status() is not None:
            self._settle()
        return self._status()

    def _is_overdue(self) -> bool:
        """Time alone has changed someone's standing: a cooldown is over, or a review is stuck."""
        now = self.session.client.now()
        return any(entry.until and entry.until <= now for entry in self.session.roster.moving("wait", "cool_down"))

    def _status(self) -> str | None:
        session, roster = self.session, self.session.roster
        if session.lagging:
            return None
        with_findings = {item.finding.reviewer for item in session.open_items if not item.needs_person}
        if self.any_reviewer and any(entry.name in with_findings for entry in roster.moving("done")):
            return "ready"
        if roster.moving("retry"):
            return "blocked"
        if roster.moving("wait", "cool_down", "ask", "no_trigger"):
            return None
        return "blocked" if roster.moving("blocked") or not roster.chosen else "ready"

    def _settle(self) -> None:
        """Read again until a fresh answer has stopped growing."""
        for _ in range(5):
            before = self.session
            newest = max((entry.progress.at for entry in before.roster.moving("done")), default=0.0)
            posts = (post.updated_at for t in before.pr.threads for post in t.comments if post.author.is_bot)
            if before.pr.read_at - max([newest, *posts]) > SETTLE:
                return
            self.clock.sleep(SETTLE)
            self.session = _worked_out(before.reread())
            if self.session.pr._replace(read_at=0) == before.pr._replace(read_at=0):
                return

    def _pace(self) -> float:
        roster, now = self.session.roster, self.session.client.now()
        if not roster.moving("wait", "ask", "no_trigger") and not self.session.lagging:  # only cooldowns
            return max(1.0, min([60.0, *((entry.until or now) - now for entry in roster.moving("cool_down"))]))
        return next((pause for age, pause in PACE if now - self.since < age), SLOWEST)

    def _beat(self) -> None:
        if self.clock.now() >= self.heartbeat:
            self.heartbeat = self.clock.now() + HEARTBEAT
            names = [entry.name for entry in self.session.roster.moving("wait", "cool_down", "ask", "no_trigger")]
            awaited = "the pushed commit to appear" if self.session.lagging else words.listing(names, 12)
            self.session.ctx.say(f"Waiting for {awaited} ({duration(self.clock.now() - self.started)} so far).")
