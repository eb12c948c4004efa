"""Changing one layer of the settings. Nothing is saved that the loop's own readers would refuse."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

from sweeploop import config, reviewers
from sweeploop.config import Settings
from sweeploop.configure import view
from sweeploop.configure.keys import Key
from sweeploop.errors import UsageError
from sweeploop.model import Json
from sweeploop.verify import profiles

_PROFILE_FIX = "Add a check with `set checks.NAME COMMAND`, or remove them all with `unset checks`."


class SettingChange(NamedTuple):
    key: Key
    value: Any  # None removes it


class Editor:
    """Edits `saved`, the content of the user's file or of the team's, in place."""

    def __init__(self, saved: Json, layer: config.Source, around: Settings, other_names: Sequence[str]) -> None:
        """`around` has the repository's name, and the team's settings."""
        self.saved, self.layer, self.other_names = saved, layer, other_names
        self.settings = around._replace(user=saved)
        if layer == "team":
            self.settings = Settings({}, saved, around.repo)
        self.notes: list[str] = []

    def apply(self, changes: Sequence[SettingChange]) -> None:
        for key, value in changes:
            if self.layer == "team" and key.section == "judge":
                problem = "A team cannot set the judge, since that says where code is sent."
                raise UsageError("bad_usage", problem, "Leave out --team.")
            if key.section == "checks":
                self._checks(key, value)
            else:
                self._plain(key, value)
        if any(key.form.startswith("checks.") for key, _ in changes):
            self._require_a_check()
        for key, _ in changes:
            self._validate(key.section)
        self._tidy()

    def _table(self) -> Json:
        if self.layer == "repository":
            return config.section(self.saved, "repos", self.settings.repo)
        return self.saved

    def _plain(self, key: Key, value: Any) -> None:
        table, is_for_one = self._table(), self.layer == "repository"
        if value is not None and key.form.startswith("judge.") and is_for_one:
            self._inherit(table, "judge", self.saved.get("judge"))
        if value is not None and key.form.startswith("bots.*."):
            weaker = self.settings if is_for_one else self.settings._replace(repo="")
            name = key.path[1]
            self._inherit(config.section(table, "bots"), name, config.by_repo(weaker.bots(), name))
        _put(table, key.path, value)
        model = (table.get("judge") or {}).get("model")
        if key.form == "judge.agent" and model:
            note = f"judge.model is {model}. Change or unset it if this agent has no such model."
            self.notes.append(note)

    def _inherit(self, table: Json, name: str, weaker: Json | None) -> None:
        """The judge, a bot and a profile are each read whole from one layer, so a first edit starts from a copy."""
        if weaker and table.get(config.repo_key(table, name)) is None:
            table[name] = copy.deepcopy(weaker)
            self.notes.append(f"The other settings of {name} were copied here, and no longer follow their source.")

    def _checks(self, key: Key, value: Any) -> None:
        table, name = self._profiles()
        if key.form == "checks":
            _put(table, (name,), value and {**table.get(name, {}), **value})  # skipping keeps the checks for later
            if value:
                note = f"Nothing gates the pushes of {name} now, and each receipt will say so."
                self.notes.append(note)
            return
        self._inherit(table, name, self.settings.profile(*self.other_names))
        if name not in table and value is None:
            return
        profile = table.setdefault(name, {})
        if "*" not in key.form:
            _put(profile, key.path[1:], value)
            if not profile.get("checks"):
                raise UsageError("bad_usage", f"{name} has no checks yet.", "Add one with `set checks.NAME COMMAND`.")
        else:
            _edit_check(profile, key, value)
        profile["source"] = "customized"

    def _require_a_check(self) -> None:
        table, name = self._profiles()
        if name in table and not table[name].get("checks"):
            problem = f"{name} would have no checks, and needs one or more."
            raise UsageError("bad_config", problem, _PROFILE_FIX, nothing_was="changed")

    def _profiles(self) -> tuple[Json, str]:
        """The table that holds this repository's profile, or will, and its name there."""
        own = config.by_repo(self.saved.get("repos") or {}, self.settings.repo) or {}
        for table in (own.get("profiles") or {}, self.saved.get("profiles") or {}):
            for name in (self.settings.repo, *self.other_names):
                if config.repo_key(table, name) in table:
                    return table, config.repo_key(table, name)
        return config.section(self.saved, "profiles"), self.settings.repo

    def _validate(self, section: str) -> None:
        """The edited layer is read alone, since a stronger one could hide a mistake until another day."""
        try:
            config.validate(self.saved, "The new value")
            if section != "checks":
                view.read(section, Settings(self._table(), {}))
            else:
                table, name = self._profiles()
                if name in table:
                    profiles.parse(table[name], "The new checks")
        except UsageError as error:
            fix = "Give another value."
            raise UsageError(error.code, error.problem, fix, nothing_was="changed") from error
        if section.endswith("reviewers"):
            self._canonical_reviewers(section)

    def _canonical_reviewers(self, section: str) -> None:
        table = self._table()
        found = [reviewers.named(name, self.settings.bots()) for name in table.get(section) or ()]
        named = {reviewer.name: reviewer for reviewer in found}
        if named:
            table[section] = list(named)
        self.notes += [
            f"{name} is not a known reviewer ({', '.join(reviewers.NAMES)}). "
            f"If it is a bot's login, `set bots.{name}.trigger TEXT` says how to ask it."
            for name, reviewer in named.items()
            if not reviewer.known
        ]

    def _tidy(self) -> None:
        """Leaves no table behind that the edit emptied, or made only to look into."""
        repos = self.saved.get("repos") or {}
        for name, table in [*repos.items(), ("", self.saved)]:
            for key in ("bots", "profiles", "repos"):
                if table.get(key) == {}:
                    del table[key]
            if name and not table:
                del repos[name]


def _edit_check(profile: Json, key: Key, value: Any) -> None:
    name, field = (*key.path, "command")[1:3]
    if not isinstance(profile.get("checks"), list):
        profile["checks"] = []
    listed = profile["checks"] = [check for check in profile["checks"] if isinstance(check, dict)]
    check = next((check for check in listed if str(check.get("name")).lower() == name.lower()), None)
    if check is None and (field != "command" or value is None):
        raise profiles.unknown_check(name, [str(check.get("name")) for check in listed])
    if check is None:
        listed.append({"name": name, "command": value, "required": True})
    elif field == "command" and value is None:
        listed.remove(check)
    else:
        _put(check, (field,), value)


def _put(table: Json, path: Sequence[str], value: Any) -> None:
    """Sets a value or, for None, removes it with any table that this empties."""
    name = config.repo_key(table, path[0])
    if len(path) > 1:
        inner = table[name] if isinstance(table.get(name), dict) else {}
        was_empty = not inner
        _put(inner, path[1:], value)
        if was_empty and value is None:
            return
        value = inner or None
    if value is None:
        table.pop(name, None)
    else:
        table[name] = value
