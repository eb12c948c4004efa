"""Asks the reviewers to look again: once a head, and only after the round is on record."""

from __future__ import annotations

import contextlib

from sweeploop import words
from sweeploop.errors import ServiceError
from sweeploop.github import writes
from sweeploop.github.client import Unavailable
from sweeploop.ledger import rounds
from sweeploop.ledger.rounds import Request, Round
from sweeploop.loop import lifecycle, listing, memory, receipt, standing, tally, turn
from sweeploop.loop.rules import reviews
from sweeploop.loop.session import Session
from sweeploop.loop.standing import Standing
from sweeploop.loop.tally import Tally
from sweeploop.model import Author, Json


def request(session: Session, *, retry: bool = False, dry_run: bool = False) -> Json:
    """With `retry`, the user says that whatever blocked a reviewer is gone."""
    due = _due(session, retry)
    if not due:
        return _nothing_to_send(session)
    if dry_run:
        would = [{"reviewer": entry.name, "trigger": _trigger(session, entry)} for entry in due]
        return _result(session, "dry_run", f"Would ask {_names(due)}.", requests=would)
    for warning in listing.token_warnings(session):
        session.ctx.say(warning)
    lifecycle.remember_choice(session)
    memory.keep_up(session)
    counted = any(reviews.uses_a_round(session, entry) for entry in due)
    claimed = _claim(session, due, counted)
    with turn.taken(claimed) as ours:
        if not ours:
            return _result(claimed, "waiting", "Another machine is asking the reviewers just now.")
        return _ask(claimed.reread(), session.pull.head, {entry.name for entry in due}, counted, retry)


def _ask(session: Session, head: str, names: set[str], counted: bool, retry: bool) -> Json:
    """`session` was read during our turn, so it shows whatever another machine did first."""
    if session.pull.head != head:
        return _result(session, "waiting", "The head moved just now, so nobody was asked yet.")
    if counted and session.tally.used > session.cap:
        return _result(session, "capped", "Nobody was asked: another machine has just used the last round.")
    due = [entry for entry in _due(session, retry) if entry.name in names]
    if not due:
        return _nothing_to_send(session)
    busy = session.roster.moving("wait")
    for entry in due:
        session = _send(session, entry)
    aside = f" Already asked or at work: {_names(busy)}." if busy else ""
    return _result(session, "requested", f"Asked {_names(due)} to review {head[:7]}.{aside}")


def _due(session: Session, retry: bool) -> list[Standing]:
    roster = session.roster
    due = roster.moving("ask", "retry")
    if retry:
        due += [
            entry._replace(move="retry")
            for entry in roster.moving("blocked")
            if entry.until is None
            and standing.can_be_asked(entry.reviewer)
            and standing.may_retry(roster.asked(entry.reviewer, entry.progress.at))
        ]
    return [] if session.lagging else [entry for entry in due if reviews.may_ask(session, entry)]


def _claim(session: Session, due: list[Standing], counted: bool) -> Session:
    """Record the round and the requests. The session that is returned has one receipt."""
    ledger, head, now = session.ctx.ledger, session.pull.head, session.client.now()
    requests = [Request(head, entry.name, now, entry.move == "retry") for entry in due]
    new_rounds = [Round(head, now, False, "", session.pull.size, session.cap)] if counted else []
    recorded = receipt.record(session, session.tally.plus(Tally(new_rounds, requests)))
    for new in new_rounds:
        rounds.record(ledger, session.url, new)
    for entry in requests:
        rounds.record_request(ledger, session.url, entry)
    if tally.receipts(session.pr):
        return recorded
    fresh = session.reread()  # another machine may have made one too
    return receipt.record(fresh, fresh.tally) if len(tally.receipts(fresh.pr)) > 1 else fresh


def _trigger(session: Session, entry: Standing) -> str | None:
    """A paused bot is resumed once; should that start no review, it is asked plainly."""
    reviewer = entry.reviewer
    resume = entry.progress.state == "paused" and not session.roster.asked(reviewer, entry.progress.at).sent
    return (resume and reviewer.resume_trigger) or reviewer.trigger


def _send(session: Session, entry: Standing) -> Session:
    pr, login = session.pr, entry.reviewer.request_login
    if login is None:
        posted = writes.comment(session.client, pr, _trigger(session, entry) or "")
        rounds.record_ping(session.ctx.ledger, session.url, entry.name, posted.created_at)
        return session.with_snapshot(pr._replace(comments=(*pr.comments, posted)))
    before = len(session.roster.sent(entry.reviewer))
    if any(map(entry.reviewer.wrote, pr.requested)):  # a stuck request must go before another registers
        writes.withdraw_request(session.client, pr.pull.ref, login)
    with contextlib.suppress(Unavailable):  # the timeline says whether it arrived
        writes.request_review(session.client, pr.pull.ref, login)
    for pause in (0, 2, 4):
        session.ctx.clock.sleep(pause)
        if len(session.roster.sent(entry.reviewer)) > before:
            pending = Author(login.removesuffix("[bot]"), is_bot=True)
            return session.with_snapshot(pr._replace(requested=(*pr.requested, pending)))
    raise ServiceError(
        "request_not_registered",
        f"GitHub did not register the request for {entry.name}'s review.",
        "Check that it is enabled for this repository and account, or request it in the pull request's sidebar.",
    )


def _nothing_to_send(session: Session) -> Json:
    roster = session.roster
    if session.lagging:
        return _result(session, "waiting", f"GitHub does not show the pushed commit {session.lagging[:7]} yet.")
    if not roster.chosen:
        return _result(session, "no_safe_trigger", "There is no reviewer to ask. Name one with --reviewer.")
    if roster.moving("ask", "retry"):
        return _result(session, "capped", f"Nobody was asked: all {words.count(session.cap, 'round')} used.")
    blocked = roster.moving("blocked")
    groups = {
        "already_requested": [*roster.moving("wait"), *(entry for entry in blocked if entry.unacknowledged)],
        "waiting": [*roster.moving("cool_down"), *(entry for entry in blocked if entry.until)],
        "no_safe_trigger": roster.moving("no_trigger"),
        "blocked": blocked,
    }
    for status, entries in groups.items():
        if entries:
            return _result(session, status, f"Nobody was asked: {'; '.join(entry.summary for entry in entries)}.")
    return _result(session, "already_reviewed", f"{session.pull.head[:7]} has been reviewed already.")


def _names(due: list[Standing]) -> str:
    return words.listing([entry.name for entry in due], 12)


def _result(session: Session, status: str, message: str, **more: object) -> Json:
    states = [entry.as_json() for entry in session.roster.standings]
    retry_at = min((state["retry_at"] for state in states if "retry_at" in state), default=None)
    warnings = [{"message": warning} for warning in listing.token_warnings(session)]
    return listing.result(session, status, message, reviewers=states, retry_at=retry_at, warnings=warnings, **more)
