"""Sends one request for a review, and finds out whether it arrived."""

from __future__ import annotations

import contextlib

from sweeploop.errors import ServiceError
from sweeploop.github import review_requests, writes
from sweeploop.github.client import Refused, Unavailable
from sweeploop.ledger import rounds
from sweeploop.loop.state import standing
from sweeploop.loop.state.session import Session
from sweeploop.loop.state.standing import Standing
from sweeploop.model import Author

LOOKS = (0, 2, 4)  # seconds before each look at the timeline


class Dropped(ServiceError):
    def __init__(self, name: str) -> None:
        super().__init__(
            "request_not_registered",
            f"GitHub did not register the request for {name}'s review.",
            "Check that it is enabled for this repository and account, or request it in the pull request's sidebar.",
        )


def trigger(session: Session, entry: Standing) -> str | None:
    return standing.trigger(entry, session.roster.asked(entry.reviewer, entry.progress))


def send(session: Session, entry: Standing) -> Session:
    """Returns the session with the request in it. Raises Refused or Dropped if it did not arrive."""
    pr, login = session.pr, entry.reviewer.request_login
    if login:
        _request_copilot(session, entry, login)
        pending = Author(login.removesuffix("[bot]"), is_bot=True)
        return session.with_snapshot(pr._replace(requested=(*pr.requested, pending)))
    posted = writes.comment(session.client, pr, trigger(session, entry) or "")
    rounds.record_ping(session.ctx.ledger, session.url, entry.name, posted.created_at)
    return session.with_snapshot(pr._replace(comments=(*pr.comments, posted)))


def _request_copilot(session: Session, entry: Standing, login: str) -> None:
    client, ref = session.client, session.pull.ref
    before = len(session.roster.sent(entry.reviewer))
    if any(map(entry.reviewer.wrote, session.pr.requested)):  # a stuck one keeps out a new one
        with contextlib.suppress(Refused):  # the request then says what is wrong
            review_requests.withdraw(client, ref, login)
    failure: ServiceError = Dropped(entry.name)
    confirmed, sent_at = False, client.now()
    try:
        confirmed = review_requests.ask_copilot(client, ref, login)
    except Unavailable as lost:  # the timeline says whether it arrived
        failure = lost
    for pause in LOOKS:
        session.ctx.clock.sleep(pause)
        if len(session.roster.sent(entry.reviewer)) > before:
            return
    if not confirmed:
        raise failure
    rounds.record_ping(session.ctx.ledger, session.url, entry.name, sent_at)
