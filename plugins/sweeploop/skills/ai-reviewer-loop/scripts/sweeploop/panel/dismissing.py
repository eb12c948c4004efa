"""Setting a round aside, and taking that back. Nothing is written to GitHub, where the request stays."""

from __future__ import annotations

from sweeploop.context import Context
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import PanelRound, RoundState
from sweeploop.model import Json, PullRef
from sweeploop.panel import edits, events, posting, queue
from sweeploop.panel.steps import Hold


def dismiss(ctx: Context, ref: PullRef, *, revision: str | None = None, dry_run: bool = False) -> Json:
    if not dry_run:
        posting.settle(ctx, ref)
    with posting.lock(ctx, ref.url):
        entry = queue.latest(ctx, ref)
        if entry.state == "posted":
            raise Hold("already_posted", f"That review is already posted: {entry.url}", "Dismiss it on GitHub.")
        if entry.is_open:
            edits.require_shown(entry, revision)
        if dry_run and entry.is_open:
            return {"status": "dry_run", "message": f"Would dismiss round {entry.number} of {ref.url}."}
        queue.end(ctx, entry, "dismissed", f"Round {entry.number} was dismissed.")
    entry = queue.latest(ctx, ref)
    if entry.state == "posting":
        raise Hold("not_ready", "A post of this review may have reached GitHub.", "Dismiss it again, to find out.")
    name = store.pull_of(ctx.ledger, entry).name
    message = f"Round {entry.number} of {name} is {entry.state}."
    return {"status": "ok", "message": message, "revision": edits.revision(entry)}


def can_restore(ctx: Context, entry: PanelRound) -> bool:
    if entry.state != "dismissed" or store.pull_of(ctx.ledger, entry).state != "OPEN":
        return False
    return store.rounds(ctx.ledger, entry.pr)[-1].id == entry.id


def restore(ctx: Context, ref: PullRef, *, revision: str | None = None, dry_run: bool = False) -> Json:
    """A review that was once dismissed never posts itself."""
    with queue.lock(ctx):
        entry = queue.latest(ctx, ref)
        pull = store.pull_of(ctx.ledger, entry)
        subject = f"{entry.number} of {pull.name}"
        if entry.is_open:
            return {"status": "ok", "message": f"Round {subject} is {entry.state}."}
        if not can_restore(ctx, entry):
            message = (
                f"Round {subject} is {entry.state}, and only a dismissed round of an open pull request comes back."
            )
            raise Hold("not_dismissed", message, f"Start another: {queue.command(ctx, 'pickup', pull)}")
        edits.require_shown(entry, revision)
        if dry_run:
            return {"status": "dry_run", "message": f"Would restore round {subject}."}
        review = entry.review and edits.in_hand(entry.head, entry.review)
        state = _state_before(entry)
        store.change_round(ctx.ledger, entry.id, ["dismissed"], state=state, review=review, ended_at=None)
    events.record(ctx, "restored", f"Round {entry.number} was restored.", entry)
    return {"status": "ok", "message": f"Round {subject} is back, and {state}."}


def _state_before(entry: PanelRound) -> RoundState:
    if entry.finished_review:
        return "ready"
    if entry.trouble:
        return "held"
    return "queued"
