"""The `panel` section of the user's settings. A repository's entry overrides it, and a reviewer's overrides both."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sweeploop import agents, config, fields, locate, sections, words
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.model import Json, PullRef

MOST_REVIEWERS = 4


class Seat(NamedTuple):
    """An agent with its place on the panel."""

    role: str  # reviewer or checker
    agent: agents.Agent
    guides: Json  # by slot, as the settings give them

    @property
    def name(self) -> str:
        return self.agent.name


class Repo(NamedTuple):
    name: str  # as the settings spell it
    checkout: Path
    notes: str
    reviewers: tuple[Seat, ...]
    checker: Seat
    post: str
    forks: str
    max_rounds: int

    def ref(self, number: int, env: Mapping[str, str]) -> PullRef:
        git = Git(self.checkout, env) if self.checkout.is_dir() else None
        remote = locate.named_repo(self.name, git, env)
        return PullRef(remote.host, remote.repo, number)


def invalid(where: str, problem: str) -> UsageError:
    return UsageError("bad_config", f"{where} {problem}.", "Correct that setting in preferences.json, then try again.")


def section(ctx: Context) -> Json:
    return fields.spelled(ctx.preferences().get("panel"), sections.PANEL, "panel")


def names(ctx: Context) -> list[str]:
    return list(_repos(section(ctx)))


def required_names(ctx: Context) -> list[str]:
    found = names(ctx)
    if not found:
        raise _not_set_up(ctx, "The panel has no repository yet.")
    return found


def number(panel: Json, key: str) -> int:
    return int(fields.value(panel, sections.PANEL, key, "panel"))


def for_repo(ctx: Context, name: str) -> Repo:
    """Each repository is read on its own, so that a mistake in one does not stop the others."""
    panel = section(ctx)
    repos = _repos(panel)
    name = config.repo_key(repos, name)
    if name not in repos:
        raise _not_set_up(ctx, f"{name} is not one of the panel's repositories.")
    where = f"panel.repos.{name}"
    if not re.fullmatch(r"(?:[\w.-]+(?::\d+)?/)?[\w.-]+/[\w.-]+", name):
        raise invalid(where, "must be named OWNER/NAME")
    own = fields.spelled(repos[name], sections.PANEL_REPO, where)
    checkout = fields.value(own, sections.PANEL_REPO, "checkout", where)
    return _repo(ctx, panel, own, name, path(ctx, checkout))


def for_checkout(ctx: Context) -> Repo:
    """The settings for the checkout that we are in, which need not be one of the panel's."""
    root = ctx.checkout.root
    name = here(ctx)
    if name:
        return for_repo(ctx, name)._replace(checkout=root)
    return _repo(ctx, section(ctx), {}, root.name, root)


def here(ctx: Context) -> str | None:
    """The panel's repository of which the current folder is a clone."""
    known = names(ctx)
    found = (_key(known, remote.host, remote.repo) for remote in locate.remotes(ctx.git, ctx.env))
    return next(filter(None, found), None)


def target(ctx: Context, text: str) -> tuple[Repo, PullRef]:
    """The pull request that `7`, `OWNER/NAME#7` or a URL means."""
    known = required_names(ctx)
    linked = locate.from_url(text)
    if linked:
        repo = for_repo(ctx, _key(known, linked.host, linked.repo) or linked.repo)
        ref = repo.ref(linked.number, ctx.env)
        if ref.host != linked.host:
            problem = f"{linked.host}/{linked.repo} is not one of the panel's repositories."
            raise _not_set_up(ctx, problem)
        return repo, ref
    found = re.fullmatch(r"(?:([\w.:/-]+/[\w.-]+)#|#?)([0-9]{1,9})", text.strip())
    if found is None:
        fix = "Give its number, OWNER/NAME#N or its URL."
        raise UsageError("bad_usage", f"{text!r} is not a pull request.", fix)
    repo = for_repo(ctx, found[1] or _obvious(ctx, known, found[2]))
    return repo, repo.ref(int(found[2]), ctx.env)


def _obvious(ctx: Context, known: list[str], number: str) -> str:
    """The repository that a bare number is in."""
    if len(known) == 1:
        return known[0]
    name = here(ctx)
    if name is None:
        several = f"The panel has several repositories ({words.listing(known)})"
        fix = f"Write it as {known[0]}#{number}, or give its URL."
        raise UsageError("bad_usage", f"{several}, so #{number} could be in any.", fix)
    return name


def path(ctx: Context, text: str) -> Path:
    """A path in the settings: `~` is the home folder, and a relative one starts beside the settings file."""
    if text == "~" or text.startswith("~/"):
        return config.home(ctx.env) / text[2:]
    return ctx.preferences_path.parent / text


def unknown_keys(ctx: Context) -> list[str]:
    """They are kept, since a later version may know them, but most are slips of the hand."""
    return list(fields.unknown(section(ctx), sections.PANEL, "panel"))


def _key(known: list[str], host: str, repo: str) -> str | None:
    return next((name for name in known if name.lower() in (repo.lower(), f"{host}/{repo}".lower())), None)


def _not_set_up(ctx: Context, problem: str) -> UsageError:
    return UsageError("no_panel", problem, f"In the repository's clone, run: {ctx.command('review_panel', 'setup')}")


def _repos(panel: Json) -> Json:
    return fields.spelled(panel.get("repos"), {}, "panel.repos")


def _repo(ctx: Context, panel: Json, own: Json, name: str, checkout: Path) -> Repo:
    def origin(key: str) -> tuple[Json, str]:
        if own.get(key) is None:
            return panel, "panel"
        return own, f"panel.repos.{name}"

    def value(key: str) -> Any:
        layer, where = origin(key)
        return fields.value(layer, sections.PANEL, key, where)

    def place(key: str) -> str:
        return f"{origin(key)[1]}.{key}"

    entries, where = value("reviewers"), place("reviewers")
    if not entries:
        raise _not_set_up(ctx, "The panel has no reviewers yet.")
    if len(entries) > MOST_REVIEWERS:
        raise invalid(where, f"must be a list of 1 to {MOST_REVIEWERS} agents")
    guides = _guides(panel, "panel") | _guides(own, f"panel.repos.{name}")
    reviewers = []
    for index, entry in enumerate(entries):
        reviewers.append(_seat(ctx, "reviewer", entry, f"{where}[{index}]", panel, guides))
    if len({seat.name.lower() for seat in reviewers} - {"sweep"}) < len(reviewers):
        raise invalid(where, 'must each have a "name" of their own, other than "sweep"')
    entry = value("checker") or {**entries[0], "name": None, "guides": None}
    entry = {**entry, "name": entry.get("name") or "checker"}
    return Repo(
        name=name,
        checkout=checkout,
        notes=value("notes"),
        reviewers=tuple(reviewers),
        checker=_seat(ctx, "checker", entry, place("checker"), panel, guides),
        post=value("post"),
        forks=value("forks"),
        max_rounds=value("max_rounds"),
    )


def _guides(table: Json, where: str) -> Json:
    given = fields.read(table.get("guides"), sections.GUIDES, f"{where}.guides", closed=True)
    return _without_nulls(given)


def _without_nulls(table: Json) -> Json:
    return {key: value for key, value in table.items() if value is not None}


def _seat(ctx: Context, role: str, entry: Json, where: str, panel: Json, guides: Json) -> Seat:
    fields.spelled(entry, sections.SEAT, where)
    kind = fields.value(entry, sections.SEAT, "agent", where)
    by_kind = fields.spelled(panel.get("agents"), sections.PANEL_AGENTS, "panel.agents")
    shared = fields.spelled(by_kind.get(kind), sections.AGENT_OPTIONS, f"panel.agents.{kind}")
    merged = {key: shared.get(key) for key in sections.AGENT_OPTIONS} | _without_nulls(entry)
    if all(isinstance(table.get("extra_args"), list) for table in (shared, entry)):
        merged["extra_args"] = shared["extra_args"] + entry["extra_args"]
    agent = agents.from_settings(merged, where)
    # The name is a folder's too, and stands in the posted review.
    if not re.fullmatch(r"\w[\w .-]{0,39}", agent.name):
        raise invalid(f"{where}.name", "must be at most 40 letters, digits, spaces, dots and dashes")
    # A relative path would depend on where we start, which may be a pull request.
    if agent.command and "/" in agent.command[0]:
        program, *arguments = agent.command
        agent = agent._replace(command=(str(path(ctx, program)), *arguments))
    return Seat(role, agent, guides | _guides(entry, where))
