"""The `panel` section of the user's settings. A repository's entry overrides it, and a reviewer's overrides both."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sweeploop import agents, config, locate, words
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.model import Json, PullRef

MOST_REVIEWERS = 4
SLOTS = ("review", "check", "style", "merge_risk")
CHOICES = {"post": ("ask", "auto"), "forks": ("ask", "read", "run")}  # the first is the default
NUMBERS = {"max_rounds": (3, 1), "interval_seconds": (180, 30), "parallel_rounds": (1, 1)}  # default, least
_SHARED_KEYS = ("reviewers", "checker", "guides", "notes", "post", "forks", "max_rounds")
_PANEL_KEYS = (*_SHARED_KEYS, "repos", "agents", "interval_seconds", "parallel_rounds")
_REPO_KEYS = (*_SHARED_KEYS, "checkout")
_AGENT_KEYS = ("model", "command", "args", "extra_args", "timeout_seconds")
_SEAT_KEYS = (*_AGENT_KEYS, "name", "agent", "guides")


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
    return _object(ctx.preferences().get("panel"), "panel", _PANEL_KEYS)


def names(ctx: Context) -> list[str]:
    return list(_object(section(ctx).get("repos"), "panel.repos"))


def required_names(ctx: Context) -> list[str]:
    if found := names(ctx):
        return found
    raise _not_set_up(ctx, "The panel has no repository yet.")


def number(table: Json, key: str, where: str = "panel") -> int:
    default, least = NUMBERS[key]
    value = default if table.get(key) is None else table[key]
    if type(value) is not int or value < least:
        raise invalid(f"{where}.{key}", f"must be a whole number, {least} or more")
    return value


def for_repo(ctx: Context, name: str) -> Repo:
    """Each repository is read on its own, so that a mistake in one does not stop the others."""
    panel = section(ctx)
    repos = _object(panel.get("repos"), "panel.repos")
    name = config.repo_key(repos, name)
    if name not in repos:
        raise _not_set_up(ctx, f"{name} is not one of the panel's repositories.")
    where = f"panel.repos.{name}"
    if not re.fullmatch(r"(?:[\w.-]+(?::\d+)?/)?[\w.-]+/[\w.-]+", name):
        raise invalid(where, "must be named OWNER/NAME")
    own = _object(repos[name], where, _REPO_KEYS)
    checkout = path(ctx, own["checkout"]) if isinstance(own.get("checkout"), str) and own["checkout"].strip() else None
    if checkout is None:
        raise invalid(f"{where}.checkout", 'must be the path of your clone, such as "~/src/widgets"')
    return _repo(ctx, panel, own, name, checkout)


def for_checkout(ctx: Context) -> Repo:
    """The settings for the checkout that we are in, which need not be one of the panel's."""
    root = ctx.checkout.root
    if name := here(ctx):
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
    if linked := locate.from_url(text):
        repo = for_repo(ctx, _key(known, linked.host, linked.repo) or linked.repo)
        if (ref := repo.ref(linked.number, ctx.env)).host != linked.host:
            raise _not_set_up(ctx, f"{linked.host}/{linked.repo} is not one of the panel's repositories.")
        return repo, ref
    if not (found := re.fullmatch(r"(?:([\w.:/-]+/[\w.-]+)#|#?)([0-9]{1,9})", text.strip())):
        raise UsageError("bad_usage", f"{text!r} is not a pull request.", "Give its number, OWNER/NAME#N or its URL.")
    if not (name := found[1] or (known[0] if len(known) == 1 else here(ctx))):
        several = f"The panel has several repositories ({words.listing(known)}), so #{found[2]} could be in any."
        raise UsageError("bad_usage", several, f"Write it as {known[0]}#{found[2]}, or give its URL.")
    repo = for_repo(ctx, name)
    return repo, repo.ref(int(found[2]), ctx.env)


def path(ctx: Context, text: str) -> Path:
    """A path in the settings: `~` is the home folder, and a relative one starts beside the settings file."""
    if text == "~" or text.startswith("~/"):
        return Path(ctx.env.get("HOME") or Path.home(), text[2:])
    return ctx.preferences_path.parent / text


def unknown_keys(ctx: Context) -> list[str]:
    """They are kept, since a later version may know them, but most are slips of the hand."""
    panel = section(ctx)
    tables: list[tuple[str, Any, tuple[str, ...]]] = [("panel", panel, _PANEL_KEYS)]
    tables += [(f"panel.repos.{name}", panel["repos"][name], _REPO_KEYS) for name in names(ctx)]
    for where, table, _ in [entry for entry in tables if isinstance(entry[1], dict)]:
        listed = table.get("reviewers") if isinstance(table.get("reviewers"), list) else ()
        tables += [(f"{where}.reviewers[{i}]", seat, _SEAT_KEYS) for i, seat in enumerate(listed or ())]
        tables += [(f"{where}.checker", table.get("checker"), _SEAT_KEYS)]
    found = ((where, table, keys) for where, table, keys in tables if isinstance(table, dict))
    return [f"{where}.{key}" for where, table, keys in found for key in table if key not in keys]


def _key(known: list[str], host: str, repo: str) -> str | None:
    return next((name for name in known if name.lower() in (repo.lower(), f"{host}/{repo}".lower())), None)


def _not_set_up(ctx: Context, problem: str) -> UsageError:
    return UsageError("no_panel", problem, f"In the repository's clone, run: {ctx.command('review_panel', 'setup')}")


def _object(value: Any, where: str, keys: tuple[str, ...] = ()) -> Json:
    if value is not None and not isinstance(value, dict):
        raise invalid(where, "must be an object")
    for key in value or ():
        if key not in keys and key.strip().lower() in keys:
            raise invalid(f"{where}.{key}", f'must be spelled "{key.strip().lower()}"')
    return value or {}


def _repo(ctx: Context, panel: Json, own: Json, name: str, checkout: Path) -> Repo:
    merged = {**panel, **{key: value for key, value in own.items() if value is not None}}

    def origin(key: str) -> str:
        return "panel" if own.get(key) is None else f"panel.repos.{name}"

    def choice(key: str) -> str:
        value = CHOICES[key][0] if merged.get(key) is None else str(merged[key]).strip().lower()
        if value not in CHOICES[key]:
            raise invalid(f"{origin(key)}.{key}", f"must be one of {', '.join(CHOICES[key])}")
        return value

    if not isinstance(notes := merged.get("notes") or "", str):
        raise invalid(f"{origin('notes')}.notes", "must be text")
    if not (entries := merged.get("reviewers")):
        raise _not_set_up(ctx, "The panel has no reviewers yet.")
    where = f"{origin('reviewers')}.reviewers"
    if not isinstance(entries, list) or len(entries) > MOST_REVIEWERS:
        raise invalid(where, f"must be a list of 1 to {MOST_REVIEWERS} agents")
    guides = _guides(panel, "panel") | _guides(own, f"panel.repos.{name}")
    reviewers = tuple(_seat(ctx, "reviewer", entry, f"{where}[{i}]", panel, guides) for i, entry in enumerate(entries))
    if len({seat.name.lower() for seat in reviewers} - {"sweep"}) < len(reviewers):
        raise invalid(where, 'must each have a "name" of their own, other than "sweep"')
    where = f"{origin('checker')}.checker"
    entry = _object(merged.get("checker"), where) or {**entries[0], "name": None, "guides": None}
    checker = _seat(ctx, "checker", {**entry, "name": entry.get("name") or "checker"}, where, panel, guides)
    rounds = number(merged, "max_rounds", origin("max_rounds"))
    return Repo(name, checkout, notes, reviewers, checker, choice("post"), choice("forks"), rounds)


def _guides(table: Json, where: str) -> Json:
    given = _object(table.get("guides"), f"{where}.guides", SLOTS)
    if strangers := [slot for slot in given if slot not in SLOTS]:
        raise invalid(f"{where}.guides", f"has no slot {strangers[0]!r}; they are {words.listing(list(SLOTS))}")
    return {slot: guide for slot, guide in given.items() if guide is not None}


def _seat(ctx: Context, role: str, entry: Any, where: str, panel: Json, guides: Json) -> Seat:
    entry = _object(entry, where, _SEAT_KEYS)
    kind = str(entry.get("agent")).strip().lower()
    shared = _object(_object(panel.get("agents"), "panel.agents", agents.KINDS).get(kind), f"panel.agents.{kind}")
    merged = {key: shared.get(key) for key in _AGENT_KEYS} | {k: v for k, v in entry.items() if v is not None}
    if all(isinstance(table.get("extra_args"), list) for table in (shared, entry)):
        merged["extra_args"] = shared["extra_args"] + entry["extra_args"]
    agent = agents.from_settings(merged, where)
    if not re.fullmatch(r"\w[\w .-]{0,39}", agent.name):  # it names a folder, and stands in the posted review
        raise invalid(f"{where}.name", "must be at most 40 letters, digits, spaces, dots and dashes")
    if agent.command and "/" in agent.command[0]:  # or it would depend on where we start, which may be a pull request
        agent = agent._replace(command=(str(path(ctx, agent.command[0])), *agent.command[1:]))
    return Seat(role, agent, guides | _guides(entry, where))
