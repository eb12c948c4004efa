"""Settings: the user's preferences file, over the team's `.sweeploop.json`."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sweeploop import fields, files, sections
from sweeploop.model import TEAM_FILE as TEAM_FILE
from sweeploop.model import Json

Source = Literal["repository", "user", "team"]
TEAM_SOURCE = f"{TEAM_FILE} on the base branch"
_SHORT_NAMES = {"cap": "max_rereview_requests", "growth": "max_growth_percent"}


class Settings(NamedTuple):
    """The settings in force for one repository."""

    user: Json
    team: Json
    repo: str = ""

    def layers(self) -> list[tuple[Source, Json]]:
        """Strongest first."""
        mine = by_repo(self.user.get("repos") or {}, self.repo) or {}
        team = {key: value for key, value in self.team.items() if key in sections.TEAM}
        return [("repository", mine), ("user", self.user), ("team", team)]

    def get(self, key: str) -> Any:
        for _, layer in self.layers():
            if layer.get(key) is not None:
                return layer[key]
        return sections.USER[key].default

    def bots(self) -> Json:
        merged: Json = {}
        for _, layer in reversed(self.layers()):
            merged.update(layer.get("bots") or {})
        return merged

    def rules(self) -> list[Json]:
        """The stated patterns of all layers, each with every field of `sections.RULE` and its `source`."""
        names = {"team": TEAM_SOURCE, "user": "preferences.json"}
        found = []
        for source, layer in self.layers():
            file = names.get(source, f"preferences.json, under {self.repo}")
            for index, entry in enumerate(layer.get("rules") or ()):
                rule = fields.read(entry, sections.RULE, f"rules[{index}]", source=file)
                found.append({**rule, "source": source})
        return found

    def profile(self, *other_names: str) -> Json | None:
        """The saved profile. A fork's may be saved under one of the checkout's `other_names`."""
        for _, layer in self.layers():
            for name in (self.repo, *other_names):
                found = by_repo(layer.get("profiles") or {}, name)
                if found is not None:
                    return found
        return None


def by_repo(table: Mapping[str, Json], repo: str) -> Json | None:
    return table.get(repo_key(table, repo))


def repo_key(table: Mapping[str, Any], repo: str) -> str:
    """How `table` spells `repo`: GitHub's names ignore case."""
    return next((name for name in table if name.lower() == repo.lower()), repo)


def home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def preferences_path(env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_CONFIG_HOME") or home(env) / ".config", "sweeploop", "preferences.json")


def state_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_STATE_HOME") or home(env) / ".local" / "state", "sweeploop")


def load(path: Path) -> Json:
    if not path.exists():
        return {}
    return parse(files.read_text(path, "bad_config"), str(path))


def parse_team(text: str | None) -> Json:
    if text is None:
        return {}
    if text == "" or "\0" in text:  # GitHub gives no text for what it takes to be binary
        raise fields.invalid("", "is empty, or is not UTF-8", TEAM_SOURCE)
    settings = _object(text, TEAM_SOURCE)
    _validate_layer(settings, sections.TEAM, "", TEAM_SOURCE)
    return settings


def parse(text: str, name: str) -> Json:
    settings = _object(text, name)
    validate(settings, name)
    return settings


def _object(text: str, name: str) -> Json:
    def without_rivals(pairs: files.Pairs) -> Json:
        """JSON lets the last of two equal keys win, and our next save would drop the first."""
        table = dict(pairs)
        for key, value in pairs:
            is_overruled = value is not table[key] and value != table[key]
            if is_overruled and not key.startswith(fields.COMMENT_MARKS):
                raise fields.invalid(key, "is given twice, with different values", name)
        return table

    return files.parse_object(text, name, "bad_config", each_object=without_rivals)


def validate(settings: Json, name: str) -> None:
    """Checks the top of each layer, and writes out the short names. Each section has its own reader."""
    _validate_layer(settings, sections.USER, "", name)
    for repo, own in (settings.get("repos") or {}).items():
        _validate_layer(own, sections.REPOSITORY, f"repos.{repo}", name)


def _validate_layer(layer: Json, table: fields.Table, where: str, name: str) -> None:
    for short, full in _SHORT_NAMES.items():
        if short in layer and full not in layer:
            layer[full] = layer.pop(short)
    fields.read(layer, table, where, source=name)


def update(path: Path, change: Callable[[Json], object]) -> Json:
    """Let `change` edit the saved settings in place. A damaged file raises before anything is written."""
    with files.lock(path.with_suffix(".lock")):
        settings = load(path)
        change(settings)
        validate(settings, "The new settings")
        write(path, settings)
    return settings


def write(path: Path, settings: Json) -> None:
    files.write_text(path, json.dumps(settings, indent=2, ensure_ascii=False) + "\n")


def section(settings: Json, *keys: str) -> Json:
    """The object at `keys`, made where it is missing, for an `update` to write into."""
    for key in keys:
        key = repo_key(settings, key)
        if settings.get(key) is None:
            settings[key] = {}
        settings = settings[key]
    return settings
