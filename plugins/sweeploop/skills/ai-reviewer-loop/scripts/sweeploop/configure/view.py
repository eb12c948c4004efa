"""The settings in force, each with the layer that it comes from."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from sweeploop import config, fields, reviewers, sections
from sweeploop.config import Settings
from sweeploop.configure import keys
from sweeploop.errors import UsageError
from sweeploop.judge import asking
from sweeploop.model import Json
from sweeploop.reviewers import roster
from sweeploop.verify import profiles

SECTIONS = ("bots", "reviewers", "default_reviewers", "judge", "rules", "checks")  # with a reader each
HIDDEN = "(set; not shown, as it may hold the key)"
_PLAIN = [key for key, field in sections.TEAM.items() if not field.inner]
_IMPORTED = (".detected_stack", ".updated_at")  # gh-review-loop's notes on a profile
_RUN_FLAGS = {"max_rereview_requests": "max_rereview_requests", "reviewers": "reviewer"}


Source = Literal["run", "repository", "user", "team", "default"]


class SettingRow(NamedTuple):
    key: str
    value: Any
    source: Source


def entries(settings: Settings, other_names: Sequence[str], run_options: Json) -> list[SettingRow]:
    """A value that its reader would refuse is listed as it is written; `problems` says what is wrong with it."""
    plain = []
    for key in _PLAIN:
        if _RUN_FLAGS.get(key) in run_options:
            plain.append(SettingRow(key, run_options[_RUN_FLAGS[key]], "run"))
        else:
            plain.append(SettingRow(key, settings.get(key), _source(settings, key)))
    return [*plain, *_judge(settings), *_bots(settings), *_rules(settings), *_checks(settings, other_names)]


def under(listed: list[SettingRow], key: keys.Key) -> list[SettingRow]:
    name = str(key)
    if key.form == "checks.*.command":
        name = name.removesuffix(".command")
    return [entry for entry in listed if f"{entry.key}.".lower().startswith(f"{name}.".lower())]


def problems(settings: Settings, other_names: Sequence[str]) -> list[UsageError]:
    """What the loop's own readers refuse."""
    found = []
    for section in SECTIONS:
        try:
            read(section, settings, other_names)
        except UsageError as error:
            found.append(error)
    return found


def read(section: str, settings: Settings, other_names: Sequence[str] = ()) -> None:
    """Raises as the loop would on meeting these settings."""
    if section == "judge":
        asking.options(settings.get("judge"))
    elif section == "bots":
        roster.everyone(settings.bots())
    elif section == "rules":
        settings.rules()
    elif section == "checks":
        profiles.load(settings, *other_names)
    elif section.endswith("reviewers"):
        for name in settings.get(section):
            reviewers.named(name, {})


def ignored(settings: Settings) -> list[str]:
    """Keys that do nothing. They survive a save, since a later version may know them, but most are slips."""
    layers = [
        (settings.user, sections.USER, "is not a setting"),
        (settings.team, sections.TEAM, f"cannot be set in {config.TEAM_FILE}"),
    ]
    notes = []
    for layer, table, why in layers:
        strangers = [key for key in fields.unknown(layer, table) if not key.endswith(_IMPORTED)]
        notes += [f"{key} {why}, and is ignored." for key in strangers]
        notes += [f"{key} is not named OWNER/NAME, so it never applies." for key in _misnamed(layer, table)]
    return notes


def _misnamed(layer: Json, table: fields.Table) -> Iterator[str]:
    for section in sorted({"repos", "profiles"} & table.keys()):
        for name in layer.get(section) or ():
            if not re.fullmatch(r"[\w.-]+/[^/]+(?<!\.git)", name):
                yield f"{section}.{name}"


def _source(settings: Settings, key: str) -> Source:
    return next((name for name, layer in settings.layers() if layer.get(key) is not None), "default")


def _judge(settings: Settings) -> Iterator[SettingRow]:
    given = {key: value for key, value in settings.get("judge").items() if value is not None}
    defaults = {key: field.default for key, field in sections.JUDGE.items()}
    if str(given.get("agent", "openai")).lower() == "openai":
        defaults["model"] = asking.DEFAULT_MODEL
    for key, default in defaults.items():
        if key in given:
            yield SettingRow(f"judge.{key}", _without_secret(key, given[key]), _source(settings, "judge"))
        elif default is not None:
            yield SettingRow(f"judge.{key}", default, "default")


def _rules(settings: Settings) -> Iterator[SettingRow]:
    """Those of all layers apply together."""
    rules = [rule for _, layer in settings.layers() for rule in layer.get("rules") or ()]
    if rules:
        yield SettingRow("rules", rules, _source(settings, "rules"))


def _without_secret(key: str, value: Any) -> Any:
    if key == "base_url":
        return re.sub(r"\?.*", "?…", re.sub(r"^(\w+://)[^/]*@", r"\1", str(value)))
    if key == "key_command":
        return HIDDEN
    return value


def _bots(settings: Settings) -> Iterator[SettingRow]:
    for name, bot in settings.bots().items():
        source = next(source for source, layer in settings.layers() if name in (layer.get("bots") or {}))
        if not bot:
            yield SettingRow(f"bots.{name}", {}, source)
        for field, value in bot.items():
            if isinstance(value, dict):
                yield from (SettingRow(f"bots.{name}.{field}.{level}", text, source) for level, text in value.items())
            else:
                yield SettingRow(f"bots.{name}.{field}", value, source)


def _checks(settings: Settings, other_names: Sequence[str]) -> Iterator[SettingRow]:
    saved = settings.profile(*other_names)
    if saved is None:
        yield SettingRow("checks", None, "default")
        return
    source: Source = "team" if settings._replace(team={}).profile(*other_names) is None else "repository"
    listed = saved.get("checks")
    if str(saved.get("source")).strip().lower() == "skipped":
        yield SettingRow("checks", "skip", source)
        return
    if not (listed and isinstance(listed, list) and all(isinstance(check, dict) for check in listed)):
        yield SettingRow("checks", listed, source)
        return
    shared = [field for field in sections.PROFILE if f"checks.{field}" in keys.READERS]
    for check in listed:
        key = f"checks.{' '.join(str(check.get('name') or '?').split())}"
        yield SettingRow(key, check.get("command"), source)
        for name, field in sections.CHECK.items():
            if not field.required and check.get(name) not in (None, field.default):
                yield SettingRow(f"{key}.{name}", check[name], source)
    for name in shared:
        default = sections.PROFILE[name].default
        if saved.get(name) in (None, default):
            yield SettingRow(f"checks.{name}", default, "default")
        else:
            yield SettingRow(f"checks.{name}", saved[name], source)


def inherited(listed: list[SettingRow], key: keys.Key) -> list[SettingRow]:
    """What a check that says nothing of a field of its own goes by."""
    if not key.form.startswith("checks.*.") or not under(listed, keys.Key("checks.*", key.path[:2])):
        return []
    shared = {entry.key: entry for entry in listed}.get(f"checks.{key.path[-1]}", SettingRow("", True, "default"))
    return [shared._replace(key=str(key))]
