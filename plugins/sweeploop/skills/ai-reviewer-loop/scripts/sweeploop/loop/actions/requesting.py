"""Asks the reviewers to look again: once a head, and only after the round is on record."""

from __future__ import annotations

from typing import Literal, NamedTuple, get_args

from sweeploop import words
from sweeploop.errors import ServiceError
from sweeploop.github.client import Refused
from sweeploop.ledger import refusals, rounds
from sweeploop.ledger.refusals import RefusedRequest
from sweeploop.ledger.rounds import Request, Round
from sweeploop.loop.actions import lifecycle, pinging, receipt, turn
from sweeploop.loop.rules import reviews
from sweeploop.loop.state import memory, tally
from sweeploop.loop.state.session import Session
from sweeploop.loop.state.standing import Standing
from sweeploop.loop.state.tally import Tally
from sweeploop.loop.views import listing
from sweeploop.model import Json

_Status = Literal["already_requested", "waiting", "no_safe_trigger", "blocked"]  # weightiest first


class _Plan(NamedTuple):
    head: str
    names: set[str]  # whom to ask
    counted: bool  # it uses a round that was not used yet
    retry: bool


def request(session: Session, *, retry: bool = False, dry_run: bool = False) -> Json:
    """With `retry`, the user says that whatever blocked a reviewer is gone."""
    due = _due(session, retry)
    if not due:
        return _nothing_to_send(session)
    if dry_run:
        would = [{"reviewer": e.name, "trigger": pinging.trigger(session, e)} for e in due]
        return _result(session, "dry_run", f"Would ask {_names(due)}.", requests=would)
    for warning in listing.token_warnings(session):
        session.ctx.say(warning)
    lifecycle.remember_choice(session)
    memory.keep_up(session)
    counted = any(reviews.uses_a_round(session, entry) for entry in due)
    plan = _Plan(session.pull.head, {entry.name for entry in due}, counted, retry)
    claimed = _claim(session, due, counted)
    with turn.taken(claimed) as ours:
        if not ours:
            return _result(claimed, "waiting", "Another machine is asking the reviewers just now.")
        return _ask(claimed.reread(), plan)


def _ask(session: Session, plan: _Plan) -> Json:
    """`session` was read during our turn, so it shows whatever another machine did first."""
    if session.pull.head != plan.head:
        return _result(session, "waiting", "The head moved just now, so nobody was asked yet.")
    if plan.counted and session.tally.used > session.cap:
        message = "Nobody was asked: another machine has just used the last round."
        return _result(session, "capped", message)
    due = [entry for entry in _due(session, plan.retry) if entry.name in plan.names]
    failures: dict[str, ServiceError] = {}
    for entry in due:
        refusals.forget(session.ctx.ledger, session.url, entry.name)
        try:
            session = pinging.send(session, entry)
        except (Refused, pinging.Dropped) as failure:
            failures[entry.name] = failure
    asked = [entry for entry in due if entry.name not in failures]
    if failures:
        session = _after_refusals(session.reread(), plan, failures, anyone_asked=bool(asked))
    if not asked:
        return _nothing_to_send(session)
    sentences = [f"Asked {_names(asked)} to review {plan.head[:7]}."]
    busy = [entry for entry in session.roster.moving("wait") if entry.name not in _named(asked)]
    if busy:
        sentences.append(f"Already asked or at work: {_names(busy)}.")
    sentences += [f"{e.summary}." for e in session.roster.moving("blocked") if e.undelivered]
    return _result(session, "requested", " ".join(sentences))


def _after_refusals(
    fresh: Session,
    plan: _Plan,
    failures: dict[str, ServiceError],
    *,
    anyone_asked: bool,
) -> Session:
    """A refusal matters only if a second look shows that nothing else has started the review."""
    if fresh.pull.head != plan.head:
        return fresh
    ledger, now = fresh.ctx.ledger, fresh.client.now()
    unreached = [entry.name for entry in _due(fresh, plan.retry) if entry.name in failures]
    for name in unreached:
        refused = RefusedRequest(name, now, failures[name].message.rstrip("."))
        refusals.record(ledger, fresh.url, plan.head, refused)
    if anyone_asked or len(unreached) < len(failures):
        return fresh.with_snapshot(fresh.pr)
    nothing_can_arrive = all(isinstance(failure, Refused) for failure in failures.values())
    if plan.counted and nothing_can_arrive and not _was_used_otherwise(fresh, plan):
        rounds.give_back(ledger, fresh.url, plan.head)
        receipt.record(fresh, fresh.tally.without(plan.head))
    raise failures[unreached[0]]


def _was_used_otherwise(session: Session, plan: _Plan) -> bool:
    """Another machine can have pushed or asked in the round that we claimed."""
    roster = session.roster
    was_pushed = any(entry.head == plan.head for entry in session.tally.pushes)
    return was_pushed or any(roster.asked(e.reviewer, e.progress).sent for e in roster.standings)


def _due(session: Session, retry: bool) -> list[Standing]:
    if session.lagging:
        return []
    roster = session.roster
    due = roster.moving("ask", "retry")
    for entry in roster.moving("blocked"):
        if entry.undelivered:  # the bot has had nothing, so trying again is no spam
            due.append(entry._replace(move="ask"))
        elif retry and _may_be_unblocked(session, entry):
            due.append(entry._replace(move="retry"))
    return [entry for entry in due if reviews.may_ask(session, entry)]


def _may_be_unblocked(session: Session, entry: Standing) -> bool:
    is_cooling = entry.until is not None
    if is_cooling or not entry.reviewer.can_be_asked:
        return False
    return session.roster.asked(entry.reviewer, entry.progress).may_retry


def _claim(session: Session, due: list[Standing], counted: bool) -> Session:
    """Record the round and the requests. The session that is returned has one receipt."""
    ledger, head, now = session.ctx.ledger, session.pull.head, session.client.now()
    requests = [Request(head, entry.name, now, entry.move == "retry") for entry in due]
    new_rounds = []
    if counted:
        new_rounds.append(Round(head, now, False, "", session.pull.size, session.cap))
    recorded = receipt.record(session, session.tally.plus(Tally(new_rounds, requests)))
    for new in new_rounds:
        rounds.record(ledger, session.url, new)
    for entry in requests:
        rounds.record_request(ledger, session.url, entry)
    if tally.receipts(session.pr):
        return recorded
    fresh = session.reread()  # another machine may have made one too
    if len(tally.receipts(fresh.pr)) > 1:
        return receipt.record(fresh, fresh.tally)
    return fresh


def _nothing_to_send(session: Session) -> Json:
    roster = session.roster
    if session.lagging:
        message = f"GitHub does not show the pushed commit {session.lagging[:7]} yet."
        return _result(session, "waiting", message)
    if not roster.chosen:
        message = "There is no reviewer to ask. Name one with --reviewer."
        return _result(session, "no_safe_trigger", message)
    unaffordable = [e for e in roster.moving("ask", "retry") if not reviews.may_ask(session, e)]
    if unaffordable:
        message = f"Nobody was asked: all {words.count(session.cap, 'round')} used."
        return _result(session, "capped", message)
    for status in get_args(_Status):
        entries = [entry for entry in roster.standings if _why_not_asked(entry) == status]
        if entries:
            return _result(session, status, f"Nobody was asked: {reviews.summaries(entries)}")
    message = f"{session.pull.head[:7]} has been reviewed already."
    return _result(session, "already_reviewed", message)


def _why_not_asked(entry: Standing) -> _Status | None:
    if entry.move in ("done", "ignore"):
        return None
    if entry.unacknowledged or (entry.move == "wait" and not entry.deferred):
        return "already_requested"
    if entry.move == "no_trigger":
        return "no_safe_trigger"
    if entry.move == "blocked" and entry.until is None:
        return "blocked"
    return "waiting"


def _named(entries: list[Standing]) -> list[str]:
    return [entry.name for entry in entries]


def _names(entries: list[Standing]) -> str:
    return words.listing(_named(entries), 12)


def _result(session: Session, status: str, message: str, **more: object) -> Json:
    states = [entry.as_json() for entry in session.roster.standings]
    retry_at = min((state["retry_at"] for state in states if "retry_at" in state), default=None)
    warnings = [{"message": warning} for warning in listing.token_warnings(session)]
    more.update(reviewers=states, retry_at=retry_at, warnings=warnings)
    return listing.result(session, status, message, **more)
