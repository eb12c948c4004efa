"""Pushes HEAD, if that very tree passed and a round is left."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from sweeploop import words
from sweeploop.errors import ServiceError
from sweeploop.ledger import rounds
from sweeploop.ledger.rounds import Round
from sweeploop.loop.actions import receipt
from sweeploop.loop.rules import local_work, self_merging
from sweeploop.loop.state import memory, tally
from sweeploop.loop.state.local import Local
from sweeploop.loop.state.session import Session
from sweeploop.loop.state.tally import Tally
from sweeploop.loop.views import listing
from sweeploop.model import Json
from sweeploop.verify import gate, outgoing
from sweeploop.verify.outgoing import Outgoing

_MOST_RIVALS = 3


class Consent(NamedTuple):
    """What the user has allowed for this push. The first two are their reasons."""

    test_changes: str | None = None
    rewrite: str | None = None
    included: Sequence[str] = ()
    auto_merge: bool = False


_NO_CONSENT = Consent()


def push(session: Session, consent: Consent = _NO_CONSENT, *, dry_run: bool = False) -> Json:
    local = session.require_local()
    tip = local.remote_tip() or session.pull.head
    if not dry_run:
        rounds.settle(session.ctx.ledger, session.url, tip)
    if tip != session.pull.branch_tip:
        session = session.with_branch_tip(tip)
    if local.relation_to(tip) in ("same", "behind"):
        return _nothing_to_push(session)
    sending = local.outgoing(session.ctx.ledger, session.run, tip)
    refusal = _refusal(session, local, sending, consent)
    if refusal:
        return refusal
    subject = f"{local.head[:7]} to {session.pull.head_branch}"
    if sending.only_moves_base:
        subject += "; it only moves the base, which is no round"
    if dry_run:
        return listing.result(session, "dry_run", f"Would push {subject}.", head=local.head)
    memory.keep_up(session)
    _record_consent(session, sending, consent)
    after = _send(session, local, sending)
    return listing.result(after, "pushed", f"Pushed {subject}.", head=local.head)


def _nothing_to_push(session: Session) -> Json:
    message = "The pull request's branch already has HEAD."
    if session.uncommitted:
        message += f" Not committed: {words.listing(session.uncommitted)}."
    return listing.result(session, "up_to_date", message)


def _refusal(session: Session, local: Local, sending: Outgoing, consent: Consent) -> Json | None:
    def refused(status: str, reason: str, **more: object) -> Json:
        return listing.result(session, status, f"Nothing was pushed. {reason}", **more)

    if local.git.rebase_folder():
        return refused("refused", "A rebase is under way.")
    unverified = gate.refusal(local.git, session.ctx.ledger, session.profile, session.run, local.head)
    if unverified:
        return refused("unverified", unverified)
    if session.pull.queued:
        return refused("refused", "The pull request is in the merge queue, where GitHub refuses pushes.")
    step = local_work.overtaken(session, local, sending)
    if step is None and sending.rewrites and not consent.rewrite:
        step = local_work.rewritten(session, local)
    if step:
        return refused("refused", step.reason, next=step)
    if not local_work.is_within_cap(session, sending):
        return refused("capped", f"The cap of {words.count(session.cap, 'round')} is reached.")
    objections = sending.objections(consent.included)
    if objections:
        step = local_work.unfit(session, objections)
        return refused("refused", outgoing.explain(objections), next=step)
    changes = sending.weakened_tests(session.profile)
    if changes and not consent.test_changes:
        places = [words.place(change["path"], change.get("line")) for change in changes]
        reason = f"Tests are weakened at {words.listing(places)}."
        listed = changes[: local_work.MOST_LISTED]
        return refused("tests_weakened", reason, weakened=listed, next=local_work.tests_weakened([]))
    step = self_merging.before_a_push(session)
    if step and not consent.auto_merge:
        return refused("refused", step.reason, next=step)
    return None


def _record_consent(session: Session, sending: Outgoing, consent: Consent) -> None:
    """For the receipt, and for git's hook, which judges the same push."""
    if consent.test_changes and sending.weakened_tests(session.profile):
        sending.allow("test_changes", consent.test_changes)
    if consent.rewrite and sending.rewrites:
        sending.allow("rewrite", consent.rewrite)
    if consent.included and sending.belongings:
        sending.belongings.include(consent.included)


def _send(session: Session, local: Local, sending: Outgoing) -> Session:
    """A round is recorded first, and given back if the push is known not to have arrived."""
    ledger, head, tip = session.ctx.ledger, sending.commit, sending.tip
    entry = Round(head, session.client.now(), True, tip, session.pull.size, session.cap)
    is_round = not sending.only_moves_base
    is_new_round = is_round and not session.tally.has(head)
    if is_round:
        _give_back_lost_rounds(session)
        session = receipt.record(session, session.tally.plus(Tally([entry], [])), head)
        rounds.record(ledger, session.url, entry, "sent")
    try:
        local.push(over=tip if sending.rewrites else None)
    except ServiceError:
        if not _arrived(session, local, entry, is_new_round):
            raise
    rounds.settle(ledger, session.url, head)
    return _afterwards(session, head, is_round)


def _give_back_lost_rounds(session: Session) -> None:
    """Those of another machine, which the ledger copied before they were known to be lost."""
    for entry in rounds.of(session.ctx.ledger, session.url):
        if not session.tally.has(entry.head):
            rounds.give_back(session.ctx.ledger, session.url, entry.head)


def _arrived(session: Session, local: Local, entry: Round, is_new_round: bool) -> bool:
    """After a failed push."""
    with contextlib.suppress(ServiceError):
        tip = local.remote_tip() or entry.before
        if tip == entry.head:
            return True
        if is_new_round:
            _give_back(session, local, entry, tip)
    return False


def _give_back(session: Session, local: Local, entry: Round, tip: str) -> None:
    """Whoever won the race may be another run of ours, whose count we overwrite.

    So theirs counts.
    """
    rounds.give_back(session.ctx.ledger, session.url, entry.head)
    if tip != entry.before:  # before any request, which may fail
        rounds.record(session.ctx.ledger, session.url, entry._replace(head=tip))
    for _ in range(_MOST_RIVALS):
        fresh = session.reread()
        counted = fresh.tally.without(entry.head)
        if tip == entry.before:
            receipt.record(fresh, counted)
            return
        receipt.record(fresh, counted.plus(Tally([entry._replace(head=tip)], [])))
        latest = local.remote_tip() or tip
        if latest == tip:
            return
        tip = latest


def _afterwards(session: Session, head: str, is_round: bool) -> Session:
    """Another machine's write may have dropped this round.

    The push stands even if GitHub is down.
    """
    try:
        fresh = session.reread()
        if is_round and not tally.posted(fresh.pr).has(head):
            return receipt.record(fresh, fresh.tally, head)
        return fresh
    except ServiceError:
        return session.with_branch_tip(head)
