"""Taking a round from the queue to a saved, checked review."""

from __future__ import annotations

import contextlib
import threading

from sweeploop import words
from sweeploop.context import Context
from sweeploop.errors import SweeploopError
from sweeploop.github import reviewing, snapshot
from sweeploop.github.client import Unavailable
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import RUNNABLE, PanelRound, RoundState, Tracked
from sweeploop.model import PullRef, Snapshot
from sweeploop.panel import dossier, earlier, edits, events, posting, queue, rules, steps, watch_state, workspace
from sweeploop.panel.dossier import Dossier
from sweeploop.panel.hearing import Room
from sweeploop.panel.settings import Repo
from sweeploop.panel.sitting import Sitting
from sweeploop.panel.steps import Hold
from sweeploop.panel.workspace import Workspace
from sweeploop.shapes import StoredReview, Trust


def lock(ctx: Context, pr: str, *, wait: bool) -> contextlib.AbstractContextManager[bool]:
    """Held by whoever works in that pull request's clones."""
    return ctx.ledger.lock(f"panel-round-{pr}", wait=wait)


def is_running(ctx: Context, pr: str) -> bool:
    with lock(ctx, pr, wait=False) as free:
        return not free


def run(ctx: Context, repo: Repo, ref: PullRef, round_id: int, stopping: threading.Event | None = None) -> None:
    """The caller holds the lock. A failure holds the round and is raised again, unless we are `stopping`."""
    space = workspace.of_pull(ctx, repo.checkout, ref)
    try:
        _pass_until_done(ctx, repo, ref, space, round_id)
    except Exception as error:
        if stopping and stopping.is_set():  # we ended its agents, and it resumes with the watcher
            raise
        _hold(ctx, store.round_by_id(ctx.ledger, round_id), steps.explained(error))
        with contextlib.suppress(OSError):
            space.remove_clones()
        raise
    space.remove_clones()


def _pass_until_done(ctx: Context, repo: Repo, ref: PullRef, space: Workspace, round_id: int) -> None:
    for passes_left in range(rules.MOST_CATCH_UPS + 2, -1, -1):
        current = store.round_by_id(ctx.ledger, round_id)
        if current.state not in RUNNABLE:
            return
        if passes_left:
            _attempt(ctx, repo, ref, space, current)
    raise Unavailable("its answers disagree about the head")


def dispensable(ctx: Context, entry: PanelRound) -> list[str]:
    """The reviewers that have not finished, if another has: the round could go on without them."""
    turns = [turn for turn in store.turns(ctx.ledger, entry.id) if turn.role == "reviewer"]
    if not any(turn.state == "done" for turn in turns):
        return []
    return [turn.name for turn in turns if turn.state != "done"]


def without_flags(names: list[str]) -> list[str]:
    flags = []
    for name in names:
        flags += ["--without", name]
    return flags


def _hold(ctx: Context, entry: PanelRound, error: SweeploopError) -> None:
    if error.code.startswith("agent_"):
        pull = store.pull_of(ctx.ledger, entry)
        error.fix += f"\nTo run only what is missing: {queue.command(ctx, 'pickup', pull)}"
        lost = dispensable(ctx, entry)
        if lost:
            command = queue.command(ctx, "pickup", pull, *without_flags(lost))
            error.fix += f"\nTo go on without {words.listing(lost)}: {command}"
    watch_state.note_contact(ctx, error)
    queue.hold(ctx, entry, error)


def _attempt(ctx: Context, repo: Repo, ref: PullRef, space: Workspace, current: PanelRound) -> None:
    """One pass over one head. It returns early if the head moves or the round is ended from outside."""
    pr = snapshot.read(ctx.github(ref.host), ref)
    watch_state.note_contact(ctx)
    if pr.pull.state != "OPEN":
        queue.end(ctx, current, "cancelled", f"The pull request was {pr.pull.state.lower()}.")
        return
    pull = queue.track(ctx, repo, pr.pull, ref)
    current = _admitted(ctx, repo, pull, pr, current)
    said = earlier.findings(pr, store.rounds(ctx.ledger, ref.url))
    case = _dossier(ctx, repo, space, pull, pr)._replace(round=current.number, earlier=earlier.describe(pr, said))
    dossier.write(space, case, pr)
    sitting = Sitting(Room(ctx, ctx.ledger, space, case, current), repo)
    if not _begin(ctx, current, pull.head):
        return
    sitting.review()
    if _moved(ctx, ref, pull.head) or not _advance(ctx, current, "checking"):
        return
    review = earlier.without_repeats(sitting.check(pr.viewer.login), said)
    if not _moved(ctx, ref, pull.head):
        _finish(ctx, current.id, review)


def _admitted(ctx: Context, repo: Repo, pull: Tracked, pr: Snapshot, current: PanelRound) -> PanelRound:
    """Count the rounds on GitHub too, so that the cap survives a lost ledger and a second machine."""
    if current.started_at is None:
        posted = max((number for number, _ in earlier.posted(pr)), default=0)
        current = current._replace(number=max(current.number, posted + 1))
    elif current.head != pull.head:
        current = current._replace(catch_ups=current.catch_ups + 1)
    if current.number > repo.max_rounds and not current.forced:
        raise queue.capped(ctx, repo, pull)
    if current.catch_ups > rules.MOST_CATCH_UPS:
        times = words.count(current.catch_ups, "time")
        message = f"The head moved {times} during this round, so the panel stopped chasing it."
        raise Hold("head_keeps_moving", message, f"Once it has settled: {queue.command(ctx, 'pickup', pull)}")
    return current


def _dossier(ctx: Context, repo: Repo, space: Workspace, pull: Tracked, pr: Snapshot) -> Dossier:
    trust = _trust(ctx, repo, pull, pr)
    tip, base = space.fetch(pr.pull)
    diff = space.git.diff_text(base, pull.head, context=3)
    return Dossier(f"pull request {pull.name}", pull.title, pr.pull.body, pull.head, base, tip, diff, trust)


def _trust(ctx: Context, repo: Repo, pull: Tracked, pr: Snapshot) -> Trust:
    """Consent to run a fork's code is for one commit. Later ones are only read until it is given again."""
    is_fork = (pr.pull.head_repo or "").lower() != pr.pull.ref.repo.lower()
    if not is_fork or (pull.consent, pull.consent_head) == ("run", pull.head):
        return "run"
    if pull.consent or repo.forks == "read":
        return "read"
    if repo.forks == "run":
        return "run"
    raise queue.fork_consent(ctx, pull)


def _begin(ctx: Context, current: PanelRound, head: str) -> bool:
    with posting.lock(ctx, current.pr):  # the last head's review stays, under its name, for the user's edits
        last = store.round_by_id(ctx.ledger, current.id)
        began = _advance(
            ctx,
            current,
            "reviewing",
            head=head,
            number=current.number,
            catch_ups=current.catch_ups,
            started_at=current.started_at or ctx.clock.now(),
            review=last.review and edits.named(last.head, last.review),
            ready_at=None,
            trouble=None,
        )
    if began and current.started_at and current.head != head:
        events.record(ctx, "restarted", f"The author pushed, so the round restarted at {head[:7]}.", current, head=head)
    return began


def _advance(ctx: Context, current: PanelRound, state: RoundState, **values: object) -> bool:
    moved = store.change_round(ctx.ledger, current.id, RUNNABLE, state=state, **values)
    if moved:
        events.record(ctx, state, f"Round {current.number}: the agents are {state}.", current)
    return moved


def _moved(ctx: Context, ref: PullRef, head: str) -> bool:
    now = reviewing.pull_state(ctx.github(ref.host), ref).pull
    if now.head != head:
        ctx.say(f"The head moved to {now.head[:7]}, so the new commits are read first.")
    return now.head != head or now.state != "OPEN"


def _finish(ctx: Context, round_id: int, review: StoredReview) -> None:
    with posting.lock(ctx, store.round_by_id(ctx.ledger, round_id).pr):
        current = store.round_by_id(ctx.ledger, round_id)
        review = edits.carried_over(current.head, current.review, review)
        saved = store.change_round(
            ctx.ledger, round_id, RUNNABLE, state="ready", review=review, ready_at=ctx.clock.now()
        )
    if saved:
        count = len(review["findings"])
        message = f"The review is ready: {review['verdict']}, with {words.count(count, 'finding')}."
        events.record(ctx, "ready", message, current, verdict=review["verdict"], findings=count)
