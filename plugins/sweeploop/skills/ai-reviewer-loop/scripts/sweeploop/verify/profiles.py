"""Profiles: the checks that a repository's code must pass before it is pushed."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from sweeploop import config, fields, sections
from sweeploop.errors import UsageError
from sweeploop.model import Json

DEFAULT_TIMEOUT: int = sections.PROFILE["timeout_seconds"].default


class LocalCheck(NamedTuple):
    name: str
    command: str
    required: bool = True
    folder: str = "."  # from the top of the checkout
    timeout: float = DEFAULT_TIMEOUT


class Profile(NamedTuple):
    source: str
    checks: tuple[LocalCheck, ...] = ()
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
        checks = []
        for check in self.checks:
            entry: Json = {"name": check.name, "command": check.command, "required": check.required}
            if check.folder != ".":
                entry["working_directory"] = check.folder
            if check.timeout != usual:
                entry["timeout_seconds"] = check.timeout
            checks.append(entry)
        shared = {"working_directory": ".", "timeout_seconds": usual, "parallel": self.parallel}
        return {"source": self.source, **shared, "checks": checks}

    def named(self, name: str) -> LocalCheck:
        for check in self.checks:
            if check.name.lower() == name.strip().lower():
                return check
        raise unknown_check(name, [check.name for check in self.checks])


def unknown_check(name: str, known: list[str]) -> UsageError:
    fix = f"The checks: {', '.join(known) or 'none'}."
    return UsageError("unknown_check", f"No check is named {name!r}.", fix, nothing_was="changed")


def load(settings: config.Settings, *other_names: str) -> Profile | None:
    saved = settings.profile(*other_names)
    if saved is None:
        return None
    mine = settings._replace(team={}).profile(*other_names) is not None
    file = "preferences.json" if mine else config.TEAM_SOURCE
    return parse(saved, f"{file}, the profile of {settings.repo}")


def save(preferences_path: Path, repo: str, profile: Json) -> None:
    """Replace the repository's profile in the user's settings. Keys that we do not know survive."""
    parse(profile, "The new profile")

    def change(settings: Json) -> None:
        own = config.by_repo(settings.get("repos") or {}, repo) or {}
        layer = own if config.by_repo(own.get("profiles") or {}, repo) is not None else settings
        saved = config.section(layer, "profiles", repo)
        for key in [key for key in saved if fields.nearest(key, sections.PROFILE)]:
            del saved[key]
        saved.update(profile)

    config.update(preferences_path, change)


def parse(saved: Json, where: str) -> Profile:
    """A profile that cannot be understood is an error, never an open gate."""
    try:
        return _parse(saved, where)
    except UsageError as error:
        fix = "Correct it, or replace the profile with `detect_profile.py --save all`."
        raise UsageError(error.code, error.problem, fix, nothing_was="changed") from error


def _parse(saved: Json, where: str) -> Profile:
    fields.spelled(saved, sections.PROFILE, source=where)
    if fields.value(saved, sections.PROFILE, "source", source=where) == "skipped":
        return Profile("skipped")
    profile = fields.read(saved, sections.PROFILE, source=where)
    if not profile["checks"]:
        raise fields.invalid("checks", "must list one or more checks", where)
    numbered = enumerate(profile["checks"], 1)
    checks = tuple(_check(entry, profile, f"{where}, check {n}".removeprefix(", ")) for n, entry in numbered)
    if len({check.name.lower() for check in checks}) < len(checks):
        raise fields.invalid("two checks", "have the same name", where)
    return Profile(profile["source"], checks, profile["parallel"])


def _check(entry: Json, profile: Json, where: str) -> LocalCheck:
    check = fields.read(entry, sections.CHECK, source=where)
    return LocalCheck(
        " ".join(check["name"].split()),
        check["command"],
        check["required"],
        check["working_directory"] or profile["working_directory"],
        check["timeout_seconds"] or profile["timeout_seconds"],
    )
