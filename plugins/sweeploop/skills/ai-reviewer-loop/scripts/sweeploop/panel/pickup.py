"""A round on the user's word, in the foreground."""

from __future__ import annotations

from collections.abc import Sequence

from sweeploop.context import Context
from sweeploop.errors import ServiceError
from sweeploop.ledger import panel as store
from sweeploop.model import Json, PullRef
from sweeploop.panel import board, posting, queue, rounds
from sweeploop.panel.settings import Repo


def pickup(
    ctx: Context, repo: Repo, ref: PullRef, *, force: bool, fork: str | None, without: Sequence[str], dry_run: bool
) -> Json:
    try:
        if not dry_run:
            posting.settle(ctx, ref)
        entry = queue.pick(ctx, repo, ref, force=force, fork=fork, without=without, dry_run=dry_run)
        if entry.state == "posted":
            message = f"This commit is already reviewed, and nobody has asked again: {entry.url}"
            return {"status": "posted", "message": message, "url": entry.url}
        if dry_run:
            names = ", ".join(seat.name for seat in repo.reviewers if seat.name not in without)
            return {"status": "dry_run", "message": f"Would run round {entry.number} of {ref.url} with {names}."}
        if rounds.is_running(ctx, ref.url):
            ctx.say("The round is already running, so this waits for it.")
        with rounds.lock(ctx, ref.url, wait=True):
            rounds.run(ctx, repo, ref, entry.id)
    except queue.Hold as hold:
        return queue.refusal(hold.code, hold.message, hold.fix)
    entry = store.round_by_id(ctx.ledger, entry.id)
    if entry.state == "held" and entry.trouble:  # in the process that we waited for
        raise ServiceError(**entry.trouble)
    if entry.state in ("dismissed", "cancelled"):
        return queue.refusal(entry.state, f"The round was {entry.state} while it ran.", "Pick it up again if need be.")
    return posting.post(ctx, ref) if repo.post == "auto" else board.preview(ctx, ref)
