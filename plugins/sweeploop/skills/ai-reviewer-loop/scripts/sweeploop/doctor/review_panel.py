"""What the doctor checks for the review panel. It spends no tokens, so it cannot tell whether an agent is signed in."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from sweeploop import agents, words
from sweeploop.context import Context
from sweeploop.doctor import result
from sweeploop.doctor.result import Diagnosis, Probe, failed, ok, warning
from sweeploop.github import account, reviewing
from sweeploop.model import Json
from sweeploop.panel import briefing, daemon, queue, service, settings, workspace


def examine(ctx: Context) -> Json:
    return result.run(_plan(ctx), ctx.env, "The panel can run")


def _plan(ctx: Context) -> Iterator[Probe]:
    """Each probe is run before the next is planned, so the first ones fill in the repositories and the agents."""
    repos: list[str] = []
    seated: list[agents.Agent] = []
    yield Probe("settings", partial(_settings, ctx, repos))
    if not repos:
        return
    yield Probe("briefs", partial(_briefs, ctx))
    for name in repos:
        yield Probe(name, partial(_repository, ctx, name, seated))
    for agent in dict.fromkeys(seated):
        yield Probe(agent.name, partial(_agent, ctx, agent))
    if service.file(ctx).exists():
        yield Probe("service", partial(_service, ctx))
    yield Probe("watcher", partial(_watcher, ctx))


def _settings(ctx: Context, repos: list[str]) -> Diagnosis:
    for key in ("interval_seconds", "parallel_rounds"):
        settings.number(settings.section(ctx), key)
    repos += settings.required_names(ctx)
    ignored = [f"{key} is not a setting, and is ignored." for key in settings.unknown_keys(ctx)]
    if ignored:
        return warning(" ".join(ignored), f"Correct or remove each one in {ctx.preferences_path}.")
    return ok(f"{words.count(len(repos), 'repository', 'repositories')} in {ctx.preferences_path}")


def _briefs(ctx: Context) -> Diagnosis:
    own = []
    for name in briefing.PLACEHOLDERS:
        briefing.template(ctx, name)
        if (briefing.own_briefs(ctx) / f"{name}.md").exists():
            own.append(name)
    if own:
        return ok(f"Your own {words.listing(own)}")
    return ok("Bundled")


def _repository(ctx: Context, name: str, seated: list[agents.Agent]) -> Diagnosis:
    repo = settings.for_repo(ctx, name)
    seats = (*repo.reviewers, repo.checker)
    seated += [seat.agent for seat in seats]
    for seat in seats:
        for slot in seat.guides:
            briefing.guide(ctx, repo, slot, seat)
    workspace.require_clone(workspace.clone_at(repo.checkout, ctx.env))
    ref = repo.ref(0, ctx.env)
    client = ctx.github(ref.host)
    account.access(client, ref.repo)
    workspace.of_pull(ctx, repo.checkout, ref).reach(ref)
    return ok(f"{repo.checkout}, as {reviewing.viewer(client)}; post: {repo.post}")


def _agent(ctx: Context, agent: agents.Agent) -> Diagnosis:
    found = agents.available(agent, ctx.env)
    if not found.ok:
        return failed(found.detail, found.fix)
    if found.fix:
        return warning(found.detail, found.fix)
    return ok(found.detail)


def _service(ctx: Context) -> Diagnosis:
    if service.is_current(ctx):
        return ok("It starts this copy of sweeploop.")
    again = queue.command(ctx, "service", None, "install")
    return failed("It starts another copy of sweeploop, which an upgrade may remove.", again)


def _watcher(ctx: Context) -> Diagnosis:
    if daemon.find(ctx, "watcher"):
        return ok("It is running.")
    return warning("It is not running.", queue.command(ctx, "up", None))
