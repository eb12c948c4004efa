"""Opening and ending rounds. Every change of state names the states it may leave, so racing processes are safe."""

from __future__ import annotations

from collections.abc import Sequence

from sweeploop import locate, words
from sweeploop.context import Context
from sweeploop.errors import SweeploopError, UsageError
from sweeploop.github import reviewing, snapshot
from sweeploop.github.reviewing import Standing
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import Round, Tracked
from sweeploop.model import Json, Pull, PullRef
from sweeploop.panel import earlier, events, rules, settings
from sweeploop.panel.settings import Repo, Seat


class Hold(SweeploopError):
    """The round needs a decision from the user. Nothing failed."""

    exit_code = 1


def refusal(code: str, message: str, fix: str) -> Json:
    return {"status": "capped" if code == "capped" else "refused", "message": message, "reason": code, "fix": fix}


def command(ctx: Context, verb: str, pull: Tracked | None, *flags: str) -> str:
    return ctx.command("review_panel", verb, *([pull.name] if pull else []), *flags)


def capped(ctx: Context, repo: Repo, pull: Tracked | None) -> Hold:
    fix = f"Review it yourself, or run one more round: {command(ctx, 'pickup', pull, '--force')}"
    return Hold("capped", rules.capped(repo.max_rounds), fix)


def ref_of(pull: Tracked) -> PullRef:
    ref = locate.from_url(pull.pr)
    assert ref, "the ledger names pull requests by URL"
    return ref


def known(ctx: Context, text: str) -> PullRef:
    """Like `settings.target`, but a round can still be seen, posted and dismissed when its settings are gone."""
    wanted = text.strip().lower().lstrip("#")
    waiting = {entry.pr.lower() for entry in store.open_rounds(ctx.ledger)}
    pulls = [pull for pull in store.pulls(ctx.ledger) if pull.pr.lower() in waiting]
    found = [pull for pull in pulls if wanted in (pull.pr.lower(), pull.name.lower(), str(pull.number))]
    if len(found) == 1 and not (wanted.isdecimal() and settings.here(ctx)):
        return ref_of(found[0])
    return settings.target(ctx, text)[1]


def track(ctx: Context, repo: Repo, pull: Pull, ref: PullRef) -> Tracked:
    entry = Tracked(ref.url, repo.name, ref.number, pull.title, pull.author.login, pull.head, str(repo.checkout))
    store.track(ctx.ledger, entry)
    return store.pull(ctx.ledger, ref.url) or entry


def pending_request(ctx: Context, standing: Standing, login: str) -> tuple[int | None, float]:
    """Which request is waiting for the user, and since when. It is 0 while the timeline lags behind."""
    ref = standing.pull.ref
    if login.lower() not in standing.requested:
        return None, ctx.clock.now()
    found = reviewing.latest_request(ctx.github(ref.host), ref, login)
    return (found.id, found.at) if found else (0, ctx.clock.now())


def add(ctx: Context, pull: Tracked, request: int | None, requested_at: float, *, picked: bool = False) -> Round:
    number = rules.used(store.rounds(ctx.ledger, pull.pr)) + 1
    entry = store.add_round(ctx.ledger, Round(0, pull.pr, number, "queued", pull.head, request, requested_at, picked))
    events.record(ctx, "queued", f"Round {number} is queued.", entry, title=pull.title)
    return entry


def hold(ctx: Context, entry: Round, error: SweeploopError) -> None:
    """A retry that fails in the same way is no news."""
    trouble = {"code": error.code, "message": error.message, "fix": error.fix}
    held = store.change_round(ctx.ledger, entry.id, ("queued", *store.RUNNING), state="held", trouble=trouble)
    if held and trouble != entry.trouble:
        events.record(ctx, "held", error.message, entry, code=error.code)


def end(ctx: Context, entry: Round, state: str, message: str) -> bool:
    """A round that is being posted cannot be ended: whether the review arrived must be found out first."""
    endable = [name for name in store.OPEN if name != "posting"]
    drafted = any(turn.draft for turn in store.turns(ctx.ledger, entry.id))
    times = {"started_at": entry.started_at if drafted else None, "ended_at": ctx.clock.now()}  # see `rules.used`
    if ended := store.change_round(ctx.ledger, entry.id, endable, state=state, trouble=None, **times):
        events.record(ctx, state, message, entry)
    return ended


def pick(
    ctx: Context,
    repo: Repo,
    ref: PullRef,
    *,
    force: bool = False,
    fork: str | None = None,
    without: Sequence[str] = (),
    dry_run: bool = False,
) -> Round:
    """Queue a round on the user's word. If the last one already answers this head and request, that is returned."""
    skipped = [seat for seat in repo.reviewers if seat.name in without]
    if len(skipped) != len(set(without)) or len(skipped) == len(repo.reviewers):
        names = words.listing([seat.name for seat in repo.reviewers])
        raise UsageError("bad_usage", "--without must name reviewers, and leave one.", f"The reviewers are {names}.")
    client = ctx.github(ref.host)
    standing = reviewing.standing(client, ref)
    if standing.pull.state != "OPEN":
        closed = locate.Closed(ref, standing.pull.state.lower())
        closed.fix = "The panel reviews only open pull requests."
        raise closed
    request, requested_at = pending_request(ctx, standing, reviewing.viewer(client))
    head = standing.pull.head
    with ctx.ledger.lock("panel-queue"):
        rounds = store.rounds(ctx.ledger, ref.url)
        last = rounds[-1] if rounds else None
        if last and last.state == "posted" and last.head == head and request in (None, last.request) and not force:
            return last
        current = last if last and last.ended_at is None else None
        if request is None and not (force or current) and (elsewhere := _posted_elsewhere(ctx, ref)):
            return elsewhere
        if rules.used(rounds) >= repo.max_rounds and not force and not (current and current.forced):
            raise capped(ctx, repo, store.pull(ctx.ledger, ref.url))
        if dry_run:
            return current or Round(0, ref.url, rules.used(rounds) + 1, "queued", head)
        pull = track(ctx, repo, standing.pull, ref)
        if fork:
            store.consent(ctx.ledger, ref.url, fork, head)
        current = current or add(ctx, pull, request, requested_at, picked=True)
        store.change_round(ctx.ledger, current.id, picked=True, forced=force or current.forced, catch_ups=0)
        stale = ("held", "ready") if current.head != head else ("held",)
        if current.state in stale or (skipped and current.state in ("queued", *store.RUNNING)):
            _leave_out(ctx, current, skipped)
            store.change_round(ctx.ledger, current.id, stale, state="queued", trouble=None)
        store.change_round(ctx.ledger, current.id, ["ready"], trouble=None)  # a head that moved may have moved back
        return store.round_by_id(ctx.ledger, current.id)


def _posted_elsewhere(ctx: Context, ref: PullRef) -> Round | None:
    """A review of the head that the ledger does not know, because it was lost or is another machine's."""
    pr = snapshot.read(ctx.github(ref.host), ref)
    for (number, head), review in earlier.posted(pr).items():
        if head == pr.pull.head:
            return Round(0, ref.url, number, "posted", head, url=review.url)
    return None


def _leave_out(ctx: Context, entry: Round, seats: list[Seat]) -> None:
    """These and no others: whoever was left out of an earlier try is heard again."""
    turns = {turn.name: turn for turn in store.turns(ctx.ledger, entry.id) if turn.role == "reviewer"}
    for turn in turns.values():
        if turn.state == "skipped":
            store.save_turn(ctx.ledger, turn._replace(state="failed"))
    for seat in seats:
        unheard = store.Turn(entry.id, seat.role, seat.name, seat.agent.kind, "skipped", ctx.clock.now())
        store.save_turn(ctx.ledger, turns.get(seat.name, unheard)._replace(state="skipped"))
