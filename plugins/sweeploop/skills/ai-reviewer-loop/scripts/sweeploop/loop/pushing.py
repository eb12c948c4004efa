"""Pushes HEAD, if that very tree passed and a round is left."""

from __future__ import annotations

import contextlib

from sweeploop import words
from sweeploop.errors import ServiceError
from sweeploop.ledger import notes, rounds
from sweeploop.ledger.rounds import Round
from sweeploop.loop import listing, memory, receipt, tally
from sweeploop.loop.local import Local
from sweeploop.loop.rules import local_work
from sweeploop.loop.session import Session
from sweeploop.loop.tally import Tally
from sweeploop.model import Json
from sweeploop.verify import gate

_MOST_RIVALS = 3


def push(session: Session, *, accept_test_changes: str | None = None, dry_run: bool = False) -> Json:
    local = session.require_local()
    tip = local.remote_tip() or session.pull.head
    relation = local.relation_to(tip)
    if relation in ("same", "behind"):
        return _nothing_to_push(session, tip)
    if refusal := _refusal(session, local, tip, relation, accept_test_changes):
        return refusal
    subject = f"{local.head[:7]} to {session.pull.head_branch}"
    if dry_run:
        return listing.result(session, "dry_run", f"Would push {subject}.", head=local.head)
    memory.keep_up(session)
    if accept_test_changes and session.weakened_tests(tip):
        note = notes.Note("test_changes", local.tree, accept_test_changes)
        notes.record(session.ctx.ledger, session.url, session.run, note)
    was_counted = session.tally.has(local.head)
    entry = Round(local.head, session.client.now(), True, tip, session.pull.size, session.cap)
    session = receipt.record(session, session.tally.plus(Tally([entry], [])), local.head)
    rounds.record(session.ctx.ledger, session.url, entry)
    try:
        local.push()
    except ServiceError:
        if not _arrived(session, local, entry, was_counted):
            raise
    return listing.result(_afterwards(session, local.head), "pushed", f"Pushed {subject}.", head=local.head)


def _nothing_to_push(session: Session, tip: str) -> Json:
    if tip != session.pull.head:
        session = session.with_branch_tip(tip)
    left = f" Not committed: {words.listing(session.uncommitted)}." if session.uncommitted else ""
    return listing.result(session, "up_to_date", f"The pull request's branch already has HEAD.{left}")


def _refusal(session: Session, local: Local, tip: str, relation: str, accepted: str | None) -> Json | None:
    if reason := gate.refusal(local.git, session.ctx.ledger, session.profile, session.run, local.head):
        return listing.result(session, "unverified", f"Nothing was pushed. {reason}")
    if relation == "diverged":
        message = f"Nothing was pushed: the branch is at {tip[:7]}, which HEAD does not contain."
        return listing.result(session, "refused", message, next=local_work.diverged(session, local))
    if not session.tally.allows(local.head, session.cap):
        return listing.result(session, "capped", f"Nothing was pushed: all {words.count(session.cap, 'round')} used.")
    if not accepted and (changes := session.weakened_tests(tip)):
        places = words.listing([words.place(change["path"], change.get("line")) for change in changes])
        message = f"Nothing was pushed: tests are weakened at {places}."
        step = local_work.tests_weakened([])
        return listing.result(session, "tests_weakened", message, weakened=changes[:50], next=step)
    return None


def _arrived(session: Session, local: Local, entry: Round, was_counted: bool) -> bool:
    """After a failed push. Its round is given back only when the branch is known to be where it was."""
    with contextlib.suppress(ServiceError):
        tip = local.remote_tip() or entry.before
        if tip == entry.head:
            return True
        if not was_counted:
            _give_back(session, local, entry, tip)
    return False


def _give_back(session: Session, local: Local, entry: Round, tip: str) -> None:
    """Whoever won the race may be another of our runs, whose count our writes replace. So its push is counted."""
    rounds.forget(session.ctx.ledger, session.url, entry.head)
    for _ in range(_MOST_RIVALS):
        theirs = [] if tip == entry.before else [entry._replace(head=tip)]
        fresh = session.reread()
        receipt.record(fresh, fresh.tally.without(entry.head).plus(Tally(theirs, [])))
        if not theirs or tip == (tip := local.remote_tip() or tip):
            return


def _afterwards(session: Session, head: str) -> Session:
    """Another machine's write may have dropped this round. The push stands even if GitHub cannot be read just now."""
    try:
        fresh = session.reread()
        return fresh if tally.posted(fresh.pr).has(head) else receipt.record(fresh, fresh.tally, head)
    except ServiceError:
        return session.with_snapshot(session.pr)
