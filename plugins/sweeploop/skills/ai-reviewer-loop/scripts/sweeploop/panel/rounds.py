"""Taking a round from the queue to a saved, checked review."""

from __future__ import annotations

import contextlib
import threading

from sweeploop import words
from sweeploop.context import Context
from sweeploop.errors import ServiceError, SweeploopError
from sweeploop.github import reviewing, snapshot
from sweeploop.github.client import Unavailable
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import Round, Tracked
from sweeploop.model import Json, PullRef, Snapshot
from sweeploop.panel import dossier, earlier, events, queue, rules, workspace
from sweeploop.panel.conversation import Room
from sweeploop.panel.dossier import Case
from sweeploop.panel.queue import Hold
from sweeploop.panel.settings import Repo
from sweeploop.panel.sitting import Sitting
from sweeploop.panel.workspace import Workspace

RUNNABLE = ("queued", *store.RUNNING)  # a running one whose lock is free was left by a process that died


def lock(ctx: Context, pr: str, *, wait: bool) -> contextlib.AbstractContextManager[bool]:
    """Held by whoever works in that pull request's worktrees."""
    return ctx.ledger.lock(f"panel-round-{pr}", wait=wait)


def is_running(ctx: Context, pr: str) -> bool:
    with lock(ctx, pr, wait=False) as free:
        return not free


def run(ctx: Context, repo: Repo, ref: PullRef, round_id: int, stopping: threading.Event | None = None) -> None:
    """The caller holds the lock. A failure holds the round and is raised again, unless we are `stopping`."""
    space = workspace.of_pull(ctx, repo.checkout, ref)
    try:
        passes = iter(range(rules.MOST_CATCH_UPS + 2))
        while (current := store.round_by_id(ctx.ledger, round_id)).state in RUNNABLE:
            if next(passes, None) is None:
                raise Unavailable("its answers disagree about the head")
            _attempt(ctx, repo, ref, space, current)
    except Exception as error:
        if not (stopping and stopping.is_set()):  # we killed its agents ourselves, and it resumes with the watcher
            _hold(ctx, store.round_by_id(ctx.ledger, round_id), explained(error))
            with contextlib.suppress(SweeploopError, OSError):
                space.remove_worktrees()
        raise
    space.remove_worktrees()


def dispensable(ctx: Context, entry: Round) -> list[str]:
    """The reviewers that have not finished, if another has: the round could go on without them."""
    turns = [turn for turn in store.turns(ctx.ledger, entry.id) if turn.role == "reviewer"]
    lost = [turn.name for turn in turns if turn.state != "done"]
    return lost if len(lost) < len(turns) else []


def _hold(ctx: Context, entry: Round, error: SweeploopError) -> None:
    if error.code.startswith("agent_"):
        pull = store.pull(ctx.ledger, entry.pr)
        error.fix += f"\nTo run only what is missing: {queue.command(ctx, 'pickup', pull)}"
        if lost := dispensable(ctx, entry):
            command = queue.command(ctx, "pickup", pull, *(word for name in lost for word in ("--without", name)))
            error.fix += f"\nTo go on without {words.listing(lost)}: {command}"
    queue.hold(ctx, entry, error)


def explained(error: Exception) -> SweeploopError:
    """The watcher outlives any one failure, foreseen or not."""
    if isinstance(error, SweeploopError):
        return error
    return ServiceError("internal_error", f"{type(error).__name__}: {error}", "Try again. If it persists, report it.")


def _attempt(ctx: Context, repo: Repo, ref: PullRef, space: Workspace, current: Round) -> None:
    """One pass over one head. It returns early if the head moves or the round is ended from outside."""
    pr = snapshot.read(ctx.github(ref.host), ref)
    if pr.pull.state != "OPEN":
        queue.end(ctx, current, "cancelled", f"The pull request was {pr.pull.state.lower()}.")
        return
    pull = queue.track(ctx, repo, pr.pull, ref)
    current = _admitted(ctx, repo, pull, pr, current)
    access = _access(ctx, repo, pull, pr)
    said = earlier.findings(pr, store.rounds(ctx.ledger, ref.url))
    tip, base = space.fetch(pr.pull)
    diff = space.git.diff_text(base, pull.head, context=3)
    subject, history = f"pull request {pull.name}", earlier.describe(pr, said)
    case = Case(subject, pull.title, pr.pull.body, pull.head, base, tip, diff, access, current.number, history)
    dossier.write(space, case, pr)
    sitting = Sitting(Room(ctx, ctx.ledger, space, case, current), repo)
    progress: Json = {"head": pull.head, "number": current.number, "catch_ups": current.catch_ups}
    progress |= dict.fromkeys(("review", "ready_at", "trouble"))  # those were of another head, or another try
    if not _advance(ctx, current, "reviewing", started_at=current.started_at or ctx.clock.now(), **progress):
        return
    sitting.review()
    if _moved(ctx, ref, pull.head) or not _advance(ctx, current, "checking"):
        return
    review = earlier.without_repeats(sitting.check(), said) | {"viewer": pr.viewer.login}
    if not _moved(ctx, ref, pull.head):
        _finish(ctx, current, review)


def _admitted(ctx: Context, repo: Repo, pull: Tracked, pr: Snapshot, current: Round) -> Round:
    """Count the rounds on GitHub too, so that the cap survives a lost ledger and a second machine."""
    posted = max((number for number, _ in earlier.posted(pr)), default=0)
    number = current.number if current.started_at else max(current.number, posted + 1)
    catch_ups = current.catch_ups + bool(current.started_at and current.head != pull.head)
    if number > repo.max_rounds and not current.forced:
        raise queue.capped(ctx, repo, pull)
    if catch_ups > rules.MOST_CATCH_UPS:
        message = f"The head moved {words.count(catch_ups, 'time')} during this round, so the panel stopped chasing it."
        raise Hold("head_keeps_moving", message, f"Once it has settled: {queue.command(ctx, 'pickup', pull)}")
    return current._replace(number=number, catch_ups=catch_ups)


def _access(ctx: Context, repo: Repo, pull: Tracked, pr: Snapshot) -> str:
    """Consent to run a fork's code is for one commit. Later ones are only read until it is given again."""
    if (pr.pull.head_repo or "").lower() == pr.pull.ref.repo.lower():
        return "run"
    if pull.consent:
        return "run" if (pull.consent, pull.consent_head) == ("run", pull.head) else "read"
    if repo.forks != "ask":
        return repo.forks
    read, run = (queue.command(ctx, "pickup", pull, "--fork", access) for access in ("read", "run"))
    message = "It comes from a fork, whose code runs on this machine only with your consent."
    raise Hold("fork_consent", message, f"To review it without running anything: {read}\nTo allow its tests: {run}")


def _advance(ctx: Context, current: Round, state: str, **values: object) -> bool:
    if moved := store.change_round(ctx.ledger, current.id, RUNNABLE, state=state, **values):
        events.record(ctx, state, f"Round {current.number}: the agents are {state}.", current)
    return moved


def _moved(ctx: Context, ref: PullRef, head: str) -> bool:
    now = reviewing.standing(ctx.github(ref.host), ref).pull
    if now.head != head:
        ctx.say(f"The head moved to {now.head[:7]}, so the new commits are read first.")
    return now.head != head or now.state != "OPEN"


def _finish(ctx: Context, current: Round, review: Json) -> None:
    if store.change_round(ctx.ledger, current.id, RUNNABLE, state="ready", review=review, ready_at=ctx.clock.now()):
        count = len(review["findings"])
        message = f"The review is ready: {review['verdict']}, with {words.count(count, 'finding')}."
        events.record(ctx, "ready", message, current, verdict=review["verdict"], findings=count)
