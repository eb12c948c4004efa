"""A round on the user's word."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sweeploop import locate, words
from sweeploop.context import Context
from sweeploop.errors import ServiceError, UsageError
from sweeploop.github import reviewing, snapshot
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import AgentTurn, PanelRound
from sweeploop.model import Json, Pull, PullRef
from sweeploop.panel import earlier, edits, posting, preview, queue, rounds, rules, watch_state
from sweeploop.panel.settings import Repo, Seat
from sweeploop.panel.steps import Hold
from sweeploop.shapes import Trust


class Wishes(NamedTuple):
    force: bool = False
    fork: Trust | None = None
    without: Sequence[str] = ()
    revision: str | None = None  # what the user was shown of the open round
    dry_run: bool = False


def pickup(ctx: Context, repo: Repo, ref: PullRef, wishes: Wishes) -> Json:
    """Run the round in the foreground."""
    stops = watch_state.stops(ctx)
    entry = pick(ctx, repo, ref, wishes)
    if entry.state == "posted":
        message = f"This commit is already reviewed, and nobody has asked again: {entry.url}"
        return {"status": "posted", "message": message, "url": entry.url}
    if wishes.dry_run:
        names = ", ".join(seat.name for seat in repo.reviewers if seat.name not in wishes.without)
        return {"status": "dry_run", "message": f"Would run round {entry.number} of {ref.url} with {names}."}
    if rounds.is_running(ctx, ref.url):
        ctx.say("The round is already running, so this waits for it.")
    with rounds.lock(ctx, ref.url, wait=True):
        rounds.run(ctx, repo, ref, entry.id)
    entry = store.round_by_id(ctx.ledger, entry.id)
    if entry.state == "held" and entry.trouble:  # in the process that we waited for
        raise ServiceError(entry.trouble["code"], entry.trouble["message"], entry.trouble["fix"])
    if entry.state in ("dismissed", "cancelled"):
        raise Hold(entry.state, f"The round was {entry.state} while it ran.", "Pick it up again if need be.")
    if watch_state.stops(ctx) == stops:
        result = posting.post_by_itself(ctx, ref)
        if result["status"] == "posted":
            return result
    return preview.preview(ctx, ref)


def pick(ctx: Context, repo: Repo, ref: PullRef, wishes: Wishes) -> PanelRound:
    """Queue a round. If the last one already answers this head and request, that is returned."""
    skipped = _skipped(repo, wishes.without)
    if not wishes.dry_run:
        posting.settle(ctx, ref)
    client = ctx.github(ref.host)
    state = reviewing.pull_state(client, ref)
    _require_open(ref, state.pull)
    request, requested_at = queue.pending_request(ctx, state, reviewing.viewer(client))
    head = state.pull.head
    with queue.lock(ctx):
        history = store.rounds(ctx.ledger, ref.url)
        current = queue.open_round(history)
        _require_seen(ctx, repo, state.pull, history, wishes)
        answer = not (current or wishes.force) and _answered(ctx, ref, history, head, request)
        if answer:
            return answer
        is_forced = wishes.force or bool(current and current.forced)
        if rules.used(history) >= repo.max_rounds and not is_forced:
            raise queue.capped(ctx, repo, store.pull(ctx.ledger, ref.url))
        if wishes.dry_run:
            return current or PanelRound(0, ref.url, rules.used(history) + 1, "queued", head)
        pull = queue.track(ctx, repo, state.pull, ref)
        if wishes.fork:
            store.consent(ctx.ledger, ref.url, wishes.fork, head)
        current = current or queue.add(ctx, pull, request, requested_at)
        store.change_round(ctx.ledger, current.id, picked=True, forced=is_forced, catch_ups=0)
        _requeue(ctx, current, head, skipped)
        return store.round_by_id(ctx.ledger, current.id)


def _skipped(repo: Repo, without: Sequence[str]) -> list[Seat]:
    skipped = [seat for seat in repo.reviewers if seat.name in without]
    if len(skipped) != len(set(without)) or len(skipped) == len(repo.reviewers):
        names = words.listing([seat.name for seat in repo.reviewers])
        raise UsageError("bad_usage", "--without must name reviewers, and leave one.", f"The reviewers are {names}.")
    return skipped


def _require_open(ref: PullRef, pull: Pull) -> None:
    if pull.state != "OPEN":
        closed = locate.Closed(ref, pull.state.lower())
        closed.fix = "The panel reviews only open pull requests."
        raise closed


def _require_seen(ctx: Context, repo: Repo, pull: Pull, history: list[PanelRound], wishes: Wishes) -> None:
    """The user's word is about what they were shown. Above all, no unseen commit of a fork runs."""
    if wishes.fork == "run" and wishes.revision == pull.head:
        return
    current = queue.open_round(history)
    if wishes.fork == "run" and current and _is_unseen(current, pull.head, wishes.revision):
        if not wishes.dry_run:
            queue.track(ctx, repo, pull, pull.ref)
            store.change_round(ctx.ledger, current.id, ["held"], catch_ups=0)  # this refusal shows the commit
        tracked = store.pull_of(ctx.ledger, current)._replace(head=pull.head)
        message = f"Nothing was run: the author has pushed {pull.head[:7]} since you were asked."
        raise Hold("head_moved", message, queue.fork_consent(ctx, tracked).fix)
    if wishes.revision is None:
        return
    if current is None:
        raise Hold("review_changed", "The round that was shown has ended.", "See its status.")
    edits.require_shown(current, wishes.revision)


def _is_unseen(current: PanelRound, head: str, revision: str | None) -> bool:
    """Consent that names no revision answers the question as it was first put."""
    if revision is not None:
        return current.head != head
    has_moved = current.head != head or current.catch_ups > 0
    return current.trouble_code == "fork_consent" and has_moved


def _answered(
    ctx: Context, ref: PullRef, history: list[PanelRound], head: str, request: int | None
) -> PanelRound | None:
    """A posted review of the head. The ledger may lack it, if that was lost or is another machine's."""
    for last in history[-1:]:
        if last.state == "posted" and last.head == head and request in (None, last.request):
            return last
    if request is not None:
        return None
    pr = snapshot.read(ctx.github(ref.host), ref)
    for (number, reviewed), review in earlier.posted(pr).items():
        if reviewed == pr.pull.head:
            return PanelRound(0, ref.url, number, "posted", reviewed, url=review.url)
    return None


def _requeue(ctx: Context, entry: PanelRound, head: str, skipped: list[Seat]) -> None:
    is_outdated = entry.state == "ready" and entry.head != head
    if entry.state == "held" or is_outdated:
        _leave_out(ctx, entry, skipped)
        store.change_round(ctx.ledger, entry.id, [entry.state], state="queued", trouble=None)
    elif skipped and entry.state in store.RUNNABLE:
        _leave_out(ctx, entry, skipped)
    store.change_round(ctx.ledger, entry.id, ["ready"], trouble=None)  # a head that moved may have moved back


def _leave_out(ctx: Context, entry: PanelRound, seats: list[Seat]) -> None:
    """These and no others: whoever was left out of an earlier try is heard again."""
    turns = {turn.name: turn for turn in store.turns(ctx.ledger, entry.id) if turn.role == "reviewer"}
    for turn in turns.values():
        if turn.state == "skipped":
            store.save_turn(ctx.ledger, turn._replace(state="failed"))
    for seat in seats:
        unheard = AgentTurn(entry.id, seat.role, seat.name, seat.agent.kind, "skipped", ctx.clock.now())
        store.save_turn(ctx.ledger, turns.get(seat.name, unheard)._replace(state="skipped"))
