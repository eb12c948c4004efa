"""The settings in force, each with the layer that it comes from."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sweeploop import config, reviewers
from sweeploop.config import Settings
from sweeploop.configure import keys
from sweeploop.errors import UsageError
from sweeploop.judge import opinions
from sweeploop.model import Json
from sweeploop.reviewers import roster
from sweeploop.verify import profiles

HIDDEN = "(set; not shown, as it may hold the key)"
_PLAIN = ("max_rereview_requests", "max_growth_percent", "reviewers", "default_reviewers")
_RUN_FLAGS = {"max_rereview_requests": "max_rereview_requests", "reviewers": "reviewer"}
_JUDGE_DEFAULTS = {"mode": opinions.MODES[0], "agent": opinions.AGENTS[0], "timeout_seconds": opinions.DEFAULT_TIMEOUT}


class Entry(NamedTuple):
    key: str
    value: Any
    source: str  # run, repository, user, team or default


def entries(settings: Settings, other_names: Sequence[str], run_options: Json) -> list[Entry]:
    """A value that its reader would refuse is listed as it is written; `problems` says what is wrong with it."""
    plain = [
        Entry(key, run_options[_RUN_FLAGS[key]], "run")
        if _RUN_FLAGS.get(key) in run_options
        else Entry(key, settings.get(key), _source(settings, key))
        for key in _PLAIN
    ]
    return [*plain, *_judge(settings), *_bots(settings), *_checks(settings, other_names)]


def under(listed: list[Entry], key: keys.Key) -> list[Entry]:
    name = str(key).removesuffix(".command") if key.form == "checks.*.command" else str(key)
    return [entry for entry in listed if f"{entry.key}.".lower().startswith(f"{name}.".lower())]


def problems(settings: Settings, other_names: Sequence[str]) -> list[UsageError]:
    """What the loop's own readers refuse."""
    found = []
    for section in ("bots", "reviewers", "default_reviewers", "judge", "checks"):
        try:
            read(section, settings, other_names)
        except UsageError as error:
            found.append(error)
    return found


def read(section: str, settings: Settings, other_names: Sequence[str] = ()) -> None:
    """Raises as the loop would on meeting these settings."""
    if section == "judge":
        opinions.options(settings.get("judge"))
    elif section == "bots":
        roster.everyone(settings.bots())
    elif section == "checks":
        profiles.load(settings, *other_names)
    elif section.endswith("reviewers"):
        for name in settings.get(section):
            reviewers.named(name, {})


def ignored(settings: Settings) -> list[str]:
    """Keys that do nothing. They survive a save, since a later version may know them, but most are slips."""
    judging = [f"judge.{key}" for key in settings.get("judge") if f"judge.{key}" not in keys.READERS]
    strangers = [key for _, layer in settings.layers()[:2] for key in layer if key not in config.KEYS]
    notes = [f"{key} is not a setting, and is ignored." for key in dict.fromkeys([*strangers, *judging])]
    refused = [key for key in settings.team if key not in config.KEYS or not config.KEYS[key].team]
    return [*notes, *(f"{key} cannot be set in {config.TEAM_FILE}, and is ignored." for key in refused)]


def _source(settings: Settings, key: str) -> str:
    return next((name for name, layer in settings.layers() if layer.get(key) is not None), "default")


def _judge(settings: Settings) -> Iterator[Entry]:
    given = {key: value for key, value in settings.get("judge").items() if value is not None}
    defaults: Json = dict(_JUDGE_DEFAULTS)
    if str(given.get("agent", "openai")).lower() == "openai":
        defaults["model"] = opinions.DEFAULT_MODEL
    for form in keys.READERS:
        section, _, key = form.partition(".")
        if section == "judge" and key in given:
            yield Entry(form, _without_secret(key, given[key]), _source(settings, "judge"))
        elif section == "judge" and key in defaults:
            yield Entry(form, defaults[key], "default")


def _without_secret(key: str, value: Any) -> Any:
    if key == "base_url":
        return re.sub(r"\?.*", "?…", re.sub(r"^(\w+://)[^/]*@", r"\1", str(value)))
    return HIDDEN if key == "key_command" else value


def _bots(settings: Settings) -> Iterator[Entry]:
    for name, bot in settings.bots().items():
        source = next(source for source, layer in settings.layers() if name in (layer.get("bots") or {}))
        if not bot:
            yield Entry(f"bots.{name}", {}, source)
        for field, value in bot.items():
            if isinstance(value, dict):
                yield from (Entry(f"bots.{name}.{field}.{level}", text, source) for level, text in value.items())
            else:
                yield Entry(f"bots.{name}.{field}", value, source)


def _checks(settings: Settings, other_names: Sequence[str]) -> Iterator[Entry]:
    saved = settings.profile(*other_names)
    if saved is None:
        yield Entry("checks", None, "default")
        return
    source = "team" if settings._replace(team={}).profile(*other_names) is None else "repository"
    listed = saved.get("checks")
    if str(saved.get("source")).strip().lower() == "skipped":
        yield Entry("checks", "skip", source)
        return
    if not (listed and isinstance(listed, list) and all(isinstance(check, dict) for check in listed)):
        yield Entry("checks", listed, source)
        return
    usual = {"working_directory": ".", "timeout_seconds": profiles.DEFAULT_TIMEOUT, "parallel": False}
    for check in listed:
        key = f"checks.{' '.join(str(check.get('name') or '?').split())}"
        yield Entry(key, check.get("command"), source)
        own = {field: check.get(field) for field in ("required", "working_directory", "timeout_seconds")}
        for field, value in own.items():
            if value is not None and value is not True:
                yield Entry(f"{key}.{field}", value, source)
    for field, default in usual.items():
        value = saved.get(field)
        yield Entry(f"checks.{field}", *((default, "default") if value in (None, default) else (value, source)))


def inherited(listed: list[Entry], key: keys.Key) -> list[Entry]:
    """What a check that says nothing of a field of its own goes by."""
    if not key.form.startswith("checks.*.") or not under(listed, keys.Key("checks.*", key.path[:2])):
        return []
    shared = {entry.key: entry for entry in listed}.get(f"checks.{key.path[-1]}", Entry("", True, "default"))
    return [shared._replace(key=str(key))]
