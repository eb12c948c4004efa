"""Settings: the user's preferences file, over the team's `.sweeploop.json`."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sweeploop import files
from sweeploop.errors import UsageError
from sweeploop.model import TEAM_FILE as TEAM_FILE
from sweeploop.model import Json


class Key(NamedTuple):
    default: Any
    valid: Callable[[Any], bool]
    expects: str
    team: bool = True  # a team may not name programs to run or places to send code, beyond its checks


def _whole(value: Any) -> bool:
    return type(value) is int and value >= 0


def _names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) and name.strip() for name in value)


def _objects(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(item, dict) for item in value.values())


KEYS = {
    "max_rereview_requests": Key(3, _whole, "a whole number, 0 or more"),
    "max_growth_percent": Key(100, _whole, "a whole number, 0 or more"),
    "reviewers": Key([], _names, "a list of reviewers' names"),
    "default_reviewers": Key([], _names, "a list of reviewers' names"),
    "bots": Key({}, _objects, "an object of bots by name"),
    "profiles": Key({}, _objects, "an object of profiles by OWNER/NAME"),
    "repos": Key({}, _objects, "an object of settings by OWNER/NAME", team=False),
    "judge": Key({}, lambda value: isinstance(value, dict), "an object", team=False),
    "panel": Key({}, lambda value: isinstance(value, dict), "an object", team=False),
}


class Settings(NamedTuple):
    """The settings in force for one repository."""

    user: Json
    team: Json
    repo: str = ""

    def layers(self) -> list[tuple[str, Json]]:
        """Strongest first."""
        mine = by_repo(self.user.get("repos") or {}, self.repo) or {}
        team = {key: value for key, value in self.team.items() if key in KEYS and KEYS[key].team}
        return [("repository", mine), ("user", self.user), ("team", team)]

    def get(self, key: str) -> Any:
        return next((layer[key] for _, layer in self.layers() if layer.get(key) is not None), KEYS[key].default)

    def bots(self) -> Json:
        return {name: bot for _, layer in self.layers()[::-1] for name, bot in (layer.get("bots") or {}).items()}

    def profile(self, *other_names: str) -> Json | None:
        """The saved profile. A fork's may be saved under one of the checkout's `other_names`."""
        for _, layer in self.layers():
            for name in (self.repo, *other_names):
                if (found := by_repo(layer.get("profiles") or {}, name)) is not None:
                    return found
        return None


def by_repo(table: Mapping[str, Json], repo: str) -> Json | None:
    return table.get(repo_key(table, repo))


def repo_key(table: Mapping[str, Any], repo: str) -> str:
    """How `table` spells `repo`: GitHub's names ignore case."""
    return next((name for name in table if name.lower() == repo.lower()), repo)


def _home(env: Mapping[str, str]) -> Path:
    return Path(env["HOME"]) if env.get("HOME") else Path.home()


def preferences_path(env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_CONFIG_HOME") or _home(env) / ".config", "sweeploop", "preferences.json")


def state_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_STATE_HOME") or _home(env) / ".local" / "state", "sweeploop")


def load(path: Path) -> Json:
    return parse(files.read_text(path, "bad_config"), str(path)) if path.exists() else {}


def parse_team(text: str | None) -> Json:
    name = f"{TEAM_FILE} on the base branch"
    if text == "" or "\0" in (text or ""):  # GitHub gives no text for what it takes to be binary
        raise invalid(name, "it is empty, or is not UTF-8")
    return {} if text is None else parse(text.removeprefix("\ufeff"), name)


def parse(text: str, name: str) -> Json:
    settings = files.parse_object(text, name, "bad_config")
    validate(settings, name)
    return settings


def validate(settings: Json, name: str) -> None:
    if slip := files.misspelling(settings, KEYS):
        raise invalid(name, slip)
    for key, value in settings.items():
        if key in KEYS and value is not None and not KEYS[key].valid(value):
            raise invalid(name, f"{key} must be {KEYS[key].expects}")
    for repo, own in (settings.get("repos") or {}).items():
        validate({key: value for key, value in own.items() if key != "repos"}, f"{name}, under {repo}")


def invalid(name: str, problem: str) -> UsageError:
    return UsageError("bad_config", f"{name}: {problem}. Nothing was changed.", "Correct it, then try again.")


def update(path: Path, change: Callable[[Json], object]) -> Json:
    """Let `change` edit the saved settings in place. A damaged file raises before anything is written."""
    with files.lock(path.with_suffix(".lock")):
        settings = load(path)
        change(settings)
        validate(settings, "The new settings")
        files.write_text(path, json.dumps(settings, indent=2, ensure_ascii=False) + "\n")
    return settings


def section(settings: Json, *keys: str) -> Json:
    """The object at `keys`, made where it is missing, for an `update` to write into."""
    for key in keys:
        key = repo_key(settings, key)
        if settings.get(key) is None:
            settings[key] = {}
        settings = settings[key]
    return settings
