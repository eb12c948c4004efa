"""Whether all that a round needs is there."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from sweeploop import agents, words
from sweeploop.context import Context
from sweeploop.errors import SweeploopError
from sweeploop.github import reviewing
from sweeploop.model import Json
from sweeploop.panel import briefing, daemon, queue, service, settings, workspace


def doctor(ctx: Context) -> Json:
    """It spends no tokens, so it cannot tell whether an agent is signed in."""
    checks = list(_checks(ctx))
    failed = sum(check["state"] == "failed" for check in checks)
    message = f"{words.count(failed, 'check')} failed." if failed else "The panel can run."
    return {"status": "failed" if failed else "ok", "message": message, "checks": checks}


def _row(name: str, state: str, detail: str, fix: str = "") -> Json:
    return {"name": name, "state": state, "detail": detail, **({"fix": fix} if fix else {})}


def _tried(name: str, probe: Callable[[], str]) -> Json:
    try:
        return _row(name, "ok", probe())
    except SweeploopError as error:
        return _row(name, "failed", error.message, error.fix)


def _checks(ctx: Context) -> Iterator[Json]:
    yield (first := _tried("settings", partial(_probe_settings, ctx)))
    if first["state"] == "failed":
        return
    yield from (
        _row("settings", "warning", f"{key} is not a setting, and is ignored.") for key in settings.unknown_keys(ctx)
    )
    yield _tried("briefs", partial(_probe_briefs, ctx))
    seated: list[agents.Agent] = []
    for name in settings.names(ctx):
        yield _tried(name, partial(_probe_repo, ctx, name, seated))
    for agent in dict.fromkeys(seated):
        found = agents.available(agent, ctx.env)
        yield _row(agent.name, "failed" if not found.ok else "warning" if found.fix else "ok", found.detail, found.fix)
    if service.file(ctx).exists() and not service.is_current(ctx):
        again = queue.command(ctx, "service", None, "install")
        yield _row("service", "failed", "It starts another copy of sweeploop, which an upgrade may remove.", again)
    if daemon.find(ctx, "watcher"):
        yield _row("watcher", "ok", "It is running.")
    else:
        yield _row("watcher", "warning", "It is not running.", queue.command(ctx, "up", None))


def _probe_settings(ctx: Context) -> str:
    for key in settings.NUMBERS:
        settings.number(settings.section(ctx), key)
    return f"{words.count(len(settings.required_names(ctx)), 'repository', 'repositories')} in {ctx.preferences_path}"


def _probe_briefs(ctx: Context) -> str:
    own = [name for name in briefing.PLACEHOLDERS if briefing.template(ctx, name) and _is_own(ctx, name)]
    return f"Your own {words.listing(own)}" if own else "Bundled"


def _is_own(ctx: Context, name: str) -> bool:
    return (briefing.own_briefs(ctx) / f"{name}.md").exists()


def _probe_repo(ctx: Context, name: str, seated: list[agents.Agent]) -> str:
    repo = settings.for_repo(ctx, name)
    seats = (*repo.reviewers, repo.checker)
    seated += [seat.agent for seat in seats]
    for seat in seats:
        for slot in seat.guides:
            briefing.guide(ctx, repo, slot, seat)
    workspace.require_clone(workspace.clone_at(repo.checkout, ctx.env))
    ref = repo.ref(0, ctx.env)
    client = ctx.github(ref.host)
    client.get(f"repos/{ref.repo}")
    workspace.of_pull(ctx, repo.checkout, ref).reach(ref)
    return f"{repo.checkout}, as {reviewing.viewer(client)}; post: {repo.post}"
