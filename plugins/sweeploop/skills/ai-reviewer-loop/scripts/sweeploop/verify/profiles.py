"""Profiles: the checks that a repository's code must pass before it is pushed."""

from __future__ import annotations

import json
import posixpath
import re
from pathlib import Path
from typing import Any, NamedTuple

from sweeploop import config, files
from sweeploop.errors import UsageError
from sweeploop.model import Json

SOURCES = ("confirmed", "customized", "skipped")
DEFAULT_TIMEOUT = 300
MAX_TIMEOUT = 24 * 3600
_KEYS = ("source", "checks", "parallel", "working_directory", "timeout_seconds", "name", "command", "required")


class Check(NamedTuple):
    name: str
    command: str
    required: bool = True
    folder: str = "."  # from the top of the checkout
    timeout: float = DEFAULT_TIMEOUT


class Profile(NamedTuple):
    source: str
    checks: tuple[Check, ...] = ()
    parallel: bool = False

    @property
    def skipped(self) -> bool:
        return self.source == "skipped"

    @property
    def fingerprint(self) -> str:
        import hashlib

        return hashlib.sha256(json.dumps([self.checks, self.parallel]).encode()).hexdigest()[:16]

    def as_json(self) -> Json:
        """As it is saved: a check repeats only what differs from the profile's own folder and time limit."""
        usual = min((check.timeout for check in self.checks), default=DEFAULT_TIMEOUT)
        checks = [
            {"name": check.name, "command": check.command, "required": check.required}
            | ({"working_directory": check.folder} if check.folder != "." else {})
            | ({"timeout_seconds": check.timeout} if check.timeout != usual else {})
            for check in self.checks
        ]
        shared = {"working_directory": ".", "timeout_seconds": usual, "parallel": self.parallel}
        return {"source": self.source, **shared, "checks": checks}

    def named(self, name: str) -> Check:
        for check in self.checks:
            if check.name.lower() == name.strip().lower():
                return check
        known = ", ".join(check.name for check in self.checks) or "none"
        raise UsageError("unknown_check", f"No check is named {name!r}. Nothing was changed.", f"The checks: {known}.")


def load(settings: config.Settings, *other_names: str) -> Profile | None:
    saved = settings.profile(*other_names)
    if saved is None:
        return None
    mine = settings._replace(team={}).profile(*other_names) is not None
    file = "preferences.json" if mine else f"{config.TEAM_FILE} on the base branch"
    return parse(saved, f"{file}, the profile of {settings.repo}")


def save(preferences_path: Path, repo: str, profile: Json) -> None:
    """Replace the repository's profile in the user's settings. Keys that we do not know survive."""
    parse(profile, "The new profile")

    def change(settings: Json) -> None:
        own = config.by_repo(settings.get("repos") or {}, repo) or {}
        layer = own if config.by_repo(own.get("profiles") or {}, repo) is not None else settings
        saved = config.section(layer, "profiles", repo)
        for key in [key for key in saved if key.strip().lower() in _KEYS]:
            del saved[key]
        saved.update(profile)

    config.update(preferences_path, change)


def parse(saved: Json, where: str) -> Profile:
    """A profile that cannot be understood is an error, never an open gate."""
    _check_spelling(saved, where)
    source = str(saved.get("source", "customized")).strip().lower()
    if source not in SOURCES:
        raise _invalid(where, "source must be confirmed, customized or skipped")
    if source == "skipped":
        return Profile(source)
    entries = saved.get("checks")
    if not entries or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise _invalid(where, "checks must be a list of one or more objects, each with a name and a command")
    checks = tuple(_check(entry, saved, f"{where}, check {n}") for n, entry in enumerate(entries, 1))
    if len({check.name.lower() for check in checks}) < len(checks):
        raise _invalid(where, "two checks have the same name")
    return Profile(source, checks, _switch(saved, "parallel", False, where))


def _check(entry: Json, profile: Json, where: str) -> Check:
    _check_spelling(entry, where)

    def inherited(key: str, default: Any) -> Any:
        return next((layer[key] for layer in (entry, profile) if layer.get(key) is not None), default)

    for key in ("name", "command"):
        if not isinstance(entry.get(key), str) or not entry[key].strip() or "\0" in entry[key]:
            raise _invalid(where, f"{key} must be text, and not blank")
    timeout = inherited("timeout_seconds", DEFAULT_TIMEOUT)
    if type(timeout) not in (int, float) or not 0 < timeout <= MAX_TIMEOUT:
        raise _invalid(where, f"timeout_seconds must be a number above 0, and at most {MAX_TIMEOUT}")
    return Check(
        " ".join(entry["name"].split()),
        entry["command"].strip(),
        _switch(entry, "required", True, where),
        _folder(inherited("working_directory", "."), where),
        timeout,
    )


def _folder(value: Any, where: str) -> str:
    folder = posixpath.normpath(value.strip().replace("\\", "/")) if isinstance(value, str) else "/"
    if re.match(r"/|[A-Za-z]:|~|\.\.(?:/|$)", folder):
        raise _invalid(where, "working_directory must be a folder inside the checkout, given from its top")
    return folder


def _switch(entry: Json, key: str, default: bool, where: str) -> bool:
    value = default if entry.get(key) is None else entry[key]
    if not isinstance(value, bool):
        raise _invalid(where, f"{key} must be true or false, without quotes")
    return value


def _check_spelling(entry: Json, where: str) -> None:
    if slip := files.misspelling(entry, _KEYS):
        raise _invalid(where, slip)


def _invalid(where: str, problem: str) -> UsageError:
    return UsageError(
        "bad_config",
        f"{where}: {problem}. Nothing was changed.",
        "Correct it, or replace the profile with `detect_profile.py --save all`.",
    )
