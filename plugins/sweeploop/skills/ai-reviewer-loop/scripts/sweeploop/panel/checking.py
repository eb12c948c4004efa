"""One look at GitHub. It spends no tokens: it applies the rules, and leaves rounds in the queue."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from sweeploop import words
from sweeploop.context import Context
from sweeploop.github import reviewing
from sweeploop.github.reviewing import PullState
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import PanelRound, Tracked
from sweeploop.model import Json, PullRef
from sweeploop.panel import events, posting, queue, rounds, rules, settings, steps, watch_state, workspace
from sweeploop.panel.rules import WatchRuling
from sweeploop.panel.settings import Repo


def check(ctx: Context, *, dry_run: bool = False) -> Json:
    """A repository or a pull request that fails is reported, and the others go on."""
    names = settings.required_names(ctx)
    found: list[Json] = []
    for name in names:
        found += _check_repo(ctx, name, dry_run)
    problems = [entry for entry in found if "code" in entry]
    decisions = [entry for entry in found if entry.get("action", "none") != "none"]
    started = sum(entry["action"] in rules.NEW_ROUND for entry in decisions)
    news = words.count(started, "new request") if started else "No new requests"
    result = {"status": "ok", "message": f"{news}.", "decisions": decisions, "problems": problems}
    if dry_run:
        result["status"] = "dry_run"
    else:
        watch_state.note_check(ctx, problems)
    if set(names) <= {entry["subject"] for entry in problems}:
        result.update(status="failed", message=f"Nothing could be checked. {problems[0]['message']}")
    elif problems:
        result["message"] = f"{news}, and {words.count(len(problems), 'problem')}."
    return result


def problem(subject: str, error: Exception) -> Json:
    return {"subject": subject, **steps.trouble(steps.explained(error))}


def _check_repo(ctx: Context, name: str, dry_run: bool) -> Iterator[Json]:
    try:
        repo = settings.for_repo(ctx, name)
        workspace.require_clone(workspace.clone_at(repo.checkout, ctx.env))
        home = repo.ref(0, ctx.env)
        client = ctx.github(home.host)
        numbers = {*reviewing.requesting(client, home.repo), *_followed(ctx, name)}
        if not numbers:
            return
        login = reviewing.viewer(client)
    except Exception as error:
        yield problem(name, error)
        return
    for number in sorted(numbers):
        try:
            ruling = _check_pull(ctx, repo, home._replace(number=number), login, dry_run)
            yield {"pr": f"{name}#{number}", **ruling._asdict()}
        except Exception as error:
            yield problem(f"{name}#{number}", error)


def _followed(ctx: Context, name: str) -> list[int]:
    ours = [pull for pull in store.pulls(ctx.ledger) if pull.repo.lower() == name.lower()]
    return [pull.number for pull in ours if pull.state == "OPEN"]


def _check_pull(ctx: Context, repo: Repo, ref: PullRef, login: str, dry_run: bool) -> WatchRuling:
    if not dry_run:
        posting.settle(ctx, ref)
    with queue.lock(ctx):
        history = store.rounds(ctx.ledger, ref.url)  # before GitHub, so that a pending request is news
        state = reviewing.pull_state(ctx.github(ref.host), ref)
        request, requested_at = queue.pending_request(ctx, state, login)
        before = store.pull(ctx.ledger, ref.url)
        pushed = before is not None and before.head != state.pull.head
        facts = rules.Facts(state.pull.state, state.pull.head, request, pushed)
        ruling = rules.decide(facts, history, repo.max_rounds)
        is_new = ruling.action in rules.NEW_ROUND
        if dry_run or not (before or is_new):  # the search lags
            return ruling
        pull = queue.track(ctx, repo, state.pull, ref)
        current = queue.open_round(history)
        if current:
            _steer(ctx, current, ruling, request)
        elif is_new:
            added = queue.add(ctx, pull, request, requested_at)
            if ruling.action == "capped":
                queue.hold(ctx, added, queue.capped(ctx, repo, pull))
    if ruling.action == "clean_up":
        _clean_up(ctx, pull, state)
    return ruling


def _steer(ctx: Context, current: PanelRound, ruling: WatchRuling, request: int | None) -> None:
    if ruling.action in ("cancel", "clean_up"):
        queue.end(ctx, current, "cancelled", ruling.reason)
        return
    if request is not None:  # a request renewed mid-round is answered by this round
        store.change_round(ctx.ledger, current.id, store.ENDABLE, request=request)
    if ruling.action == "catch_up":
        store.change_round(ctx.ledger, current.id, ["ready"], state="queued", trouble=None)
    elif ruling.action == "retry":
        store.change_round(ctx.ledger, current.id, ["held"], state="queued")


def _clean_up(ctx: Context, pull: Tracked, state: PullState) -> None:
    """While agents are still at work in it, it stays open in the ledger, and the next check comes back."""
    with rounds.lock(ctx, pull.pr, wait=False) as free:
        if free:
            workspace.of_pull(ctx, Path(pull.checkout), state.pull.ref).remove()
            closed_at = state.closed_at or ctx.clock.now()
            store.track(ctx.ledger, pull._replace(state=state.pull.state, closed_at=closed_at))
            events.record(ctx, state.pull.state.lower(), "Its clones and refs were removed.", pr=pull.pr)
