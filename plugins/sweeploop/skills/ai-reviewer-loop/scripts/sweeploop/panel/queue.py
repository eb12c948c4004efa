"""Opening and ending rounds. Every change of state names the states it may leave, so racing processes are safe."""

from __future__ import annotations

import contextlib

from sweeploop import locate
from sweeploop.context import Context
from sweeploop.errors import SweeploopError, UsageError
from sweeploop.github import reviewing
from sweeploop.github.reviewing import PullState
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import PanelRound, RoundState, Tracked
from sweeploop.model import Json, Pull, PullRef
from sweeploop.panel import events, rules, settings, steps
from sweeploop.panel.settings import Repo
from sweeploop.panel.steps import Hold


def lock(ctx: Context) -> contextlib.AbstractContextManager[bool]:
    """Held by whoever decides whether a pull request gets a round."""
    return ctx.ledger.lock("panel-queue")


def command(ctx: Context, verb: str, pull: Tracked | None, *flags: str) -> str:
    if pull is None:
        return ctx.command("review_panel", verb, *flags)
    return ctx.command("review_panel", verb, pull.name, *flags)


def capped(ctx: Context, repo: Repo, pull: Tracked | None) -> Hold:
    fix = f"Review it yourself, or run one more round: {command(ctx, 'pickup', pull, '--force')}"
    return Hold("capped", rules.capped(repo.max_rounds), fix)


def head_moved(ctx: Context, pull: Tracked, entry: PanelRound, head: str) -> Hold:
    message = f"The review is of {entry.head[:7]}, but the author has pushed {head[:7]} since."
    return Hold("head_moved", message, f"Review the new commits: {command(ctx, 'pickup', pull)}")


def fork_consent(ctx: Context, pull: Tracked, *, pushed: bool = False) -> Hold:
    """The command that consents names the commit, so it covers no other."""
    message = f"Commit {pull.head[:7]} comes from a fork, so its code runs on this machine only with your consent."
    if pushed:
        message = f"The author has pushed since you were first asked. {message}"
    read = command(ctx, "pickup", pull, "--fork", "read")
    run = command(ctx, "pickup", pull, "--fork", "run", "--revision", pull.head)
    return Hold("fork_consent", message, f"To review it without running anything: {read}\nTo allow its tests: {run}")


def ref_of(pull: Tracked) -> PullRef:
    ref = locate.from_url(pull.pr)
    assert ref, "the ledger names pull requests by URL"
    return ref


def known(ctx: Context, text: str) -> PullRef:
    """Like `settings.target`, but a round can still be seen, posted and dismissed when its settings are gone."""
    wanted = text.strip().lower().lstrip("#")
    if wanted.isdecimal() and settings.here(ctx):
        return settings.target(ctx, text)[1]
    waiting = [store.pull_of(ctx.ledger, entry) for entry in store.open_rounds(ctx.ledger)]
    found = [pull for pull in waiting if wanted in (pull.pr.lower(), pull.name.lower(), str(pull.number))]
    if len(found) == 1:
        return ref_of(found[0])
    return settings.target(ctx, text)[1]


def latest(ctx: Context, ref: PullRef) -> PanelRound:
    rounds = store.rounds(ctx.ledger, ref.url)
    if not rounds:
        pickup = ctx.command("review_panel", "pickup", f"{ref.repo}#{ref.number}")
        raise UsageError("no_review", f"The panel has no review of {ref.url}.", f"Start one: {pickup}")
    return rounds[-1]


def open_round(rounds: list[PanelRound]) -> PanelRound | None:
    return next((entry for entry in rounds if entry.is_open), None)


def track(ctx: Context, repo: Repo, pull: Pull, ref: PullRef) -> Tracked:
    """Record what GitHub says. A round that has not started yet follows the head."""
    before = store.pull(ctx.ledger, ref.url)
    entry = Tracked(ref.url, repo.name, ref.number, pull.title, pull.author.login, pull.head, str(repo.checkout))
    store.track(ctx.ledger, entry)
    if before and before.head != pull.head:
        events.record(ctx, "pushed", f"The head moved to {pull.head[:7]}.", pr=entry.pr, head=pull.head)
    current = open_round(store.rounds(ctx.ledger, ref.url))
    if current and current.started_at is None and current.head != pull.head:
        moved: Json = {"head": pull.head}
        if current.trouble_code == "fork_consent":
            moved["trouble"] = steps.trouble(fork_consent(ctx, entry, pushed=True))
            moved["catch_ups"] = current.catch_ups + 1
        store.change_round(ctx.ledger, current.id, [current.state], **moved)
    return store.pull(ctx.ledger, ref.url) or entry


def pending_request(ctx: Context, state: PullState, login: str) -> tuple[int | None, float]:
    """Which request is waiting for the user, and since when. It is 0 while the timeline lags behind."""
    if login.lower() not in state.requested:
        return None, ctx.clock.now()
    ref = state.pull.ref
    found = reviewing.latest_request(ctx.github(ref.host), ref, login)
    if found is None:
        return 0, ctx.clock.now()
    return found.id, found.at


def add(ctx: Context, pull: Tracked, request: int | None, requested_at: float) -> PanelRound:
    number = rules.used(store.rounds(ctx.ledger, pull.pr)) + 1
    entry = PanelRound(0, pull.pr, number, "queued", pull.head, request, requested_at)
    entry = store.add_round(ctx.ledger, entry)
    events.record(ctx, "queued", f"Round {number} is queued.", entry, title=pull.title)
    return entry


def hold(ctx: Context, entry: PanelRound, error: SweeploopError) -> None:
    """A retry that fails in the same way is no news."""
    trouble = steps.trouble(error)
    held = store.change_round(ctx.ledger, entry.id, store.RUNNABLE, state="held", trouble=trouble)
    if held and trouble != entry.trouble:
        events.record(ctx, "held", error.message, entry, code=error.code)


def end(ctx: Context, entry: PanelRound, state: RoundState, message: str) -> None:
    """A round that is being posted cannot be ended: whether the review arrived must be found out first."""
    started_at = entry.started_at
    if not any(turn.draft for turn in store.turns(ctx.ledger, entry.id)):
        started_at = None  # so that `rules.used` does not count it
    ended_at = ctx.clock.now()
    if store.change_round(ctx.ledger, entry.id, store.ENDABLE, state=state, started_at=started_at, ended_at=ended_at):
        events.record(ctx, state, message, entry)
