"""One look at GitHub. It spends no tokens: it applies the rules, and leaves rounds in the queue."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from sweeploop import words
from sweeploop.context import Context
from sweeploop.github import reviewing
from sweeploop.github.reviewing import Standing
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import Tracked
from sweeploop.model import Json, PullRef
from sweeploop.panel import events, posting, queue, rounds, rules, settings, workspace
from sweeploop.panel.settings import Repo


def check(ctx: Context, *, dry_run: bool = False) -> Json:
    """A repository or a pull request that fails is reported, and the others go on."""
    names = settings.required_names(ctx)
    found = [entry for name in names for entry in _check_repo(ctx, name, dry_run)]
    problems = [entry for entry in found if "code" in entry]
    decisions = [entry for entry in found if entry.get("action") not in (None, "none")]
    if not dry_run:
        note_outcome(ctx, problems)
    started = sum(entry["action"] in ("start", "capped") for entry in decisions)
    status = "dry_run" if dry_run else "ok"
    message = f"{words.count(started, 'new request')}." if started else "No new requests."
    if set(names) <= {entry["subject"] for entry in problems}:
        status, message = "failed", f"Nothing could be checked. {problems[0]['message']}"
    elif problems:
        message = f"{message[:-1]}, and {words.count(len(problems), 'problem')}."
    return {"status": status, "message": message, "decisions": decisions, "problems": problems}


def note_outcome(ctx: Context, problems: list[Json]) -> None:
    """A problem is an event when it appears, not at every check for as long as it lasts."""
    known = (store.state(ctx.ledger, "last_check") or {}).get("problems", [])
    for problem in problems:
        if problem not in known:
            events.record(ctx, "problem", problem["message"], subject=problem["subject"], code=problem["code"])
    store.set_state(ctx.ledger, "last_check", {"at": ctx.clock.now(), "problems": problems})


def problem(subject: str, error: Exception) -> Json:
    known = rounds.explained(error)
    return {"subject": subject, "code": known.code, "message": known.message, "fix": known.fix}


def _check_repo(ctx: Context, name: str, dry_run: bool) -> Iterator[Json]:
    try:
        repo = settings.for_repo(ctx, name)
        workspace.require_clone(workspace.clone_at(repo.checkout, ctx.env))
        home = repo.ref(0, ctx.env)
        client = ctx.github(home.host)
        ours = (pull for pull in store.pulls(ctx.ledger) if pull.repo.lower() == name.lower())
        numbers = {*reviewing.requesting(client, home.repo), *(pull.number for pull in ours if pull.state == "OPEN")}
        login = reviewing.viewer(client) if numbers else ""
    except Exception as error:
        yield problem(name, error)
        return
    for number in sorted(numbers):
        try:
            decision = _check_pull(ctx, repo, home._replace(number=number), login, dry_run)
            yield {"pr": f"{name}#{number}", **decision._asdict()}
        except Exception as error:
            yield problem(f"{name}#{number}", error)


def _check_pull(ctx: Context, repo: Repo, ref: PullRef, login: str, dry_run: bool) -> rules.Decision:
    if not dry_run:
        posting.settle(ctx, ref)
    with ctx.ledger.lock("panel-queue"):
        history = store.rounds(ctx.ledger, ref.url)  # before GitHub: a request that we then read as pending is news
        standing = reviewing.standing(ctx.github(ref.host), ref)
        request, requested_at = queue.pending_request(ctx, standing, login)
        before = store.pull(ctx.ledger, ref.url)
        pushed = before is not None and before.head != standing.pull.head
        facts = rules.Facts(standing.pull.state, standing.pull.head, request, pushed)
        decision = rules.decide(facts, history, repo.max_rounds)
        if dry_run or (before is None and decision.action not in ("start", "capped")):  # the search lags
            return decision
        pull = queue.track(ctx, repo, standing.pull, ref)
        if pushed:
            events.record(ctx, "pushed", f"The head moved to {pull.head[:7]}.", pr=pull.pr, head=pull.head)
        current = history[-1] if history and history[-1].ended_at is None else None
        if current is None and decision.action in ("start", "capped"):
            added = queue.add(ctx, pull, request, requested_at)
            if decision.action == "capped":
                queue.hold(ctx, added, queue.capped(ctx, repo, pull))
        elif current and decision.action in ("cancel", "clean_up"):
            queue.end(ctx, current, "cancelled", decision.reason)
        elif current:
            if request is not None:  # a request renewed mid-round is answered by this round
                store.change_round(ctx.ledger, current.id, ("queued", *store.RUNNING, "held", "ready"), request=request)
            if decision.action in ("catch_up", "retry"):
                store.change_round(ctx.ledger, current.id, [current.state], state="queued")
    if decision.action == "clean_up":
        _clean_up(ctx, pull, standing)
    return decision


def _clean_up(ctx: Context, pull: Tracked, standing: Standing) -> None:
    """While agents are still at work in it, it stays open in the ledger, and the next check comes back."""
    with rounds.lock(ctx, pull.pr, wait=False) as free:
        if free:
            workspace.of_pull(ctx, Path(pull.checkout), standing.pull.ref).remove()
            state = standing.pull.state
            store.track(ctx.ledger, pull._replace(state=state, closed_at=standing.closed_at or ctx.clock.now()))
            events.record(ctx, state.lower(), "Its worktrees and refs were removed.", pr=pull.pr)
