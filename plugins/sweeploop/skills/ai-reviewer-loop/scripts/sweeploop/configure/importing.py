"""Merging gh-review-loop's preferences into ours. What the user has set here already always stays."""

from __future__ import annotations

import re
import shlex
import subprocess
import sys
from typing import Any

from sweeploop import config, fields, sections
from sweeploop.configure import view
from sweeploop.errors import UsageError
from sweeploop.model import Json
from sweeploop.verify import profiles

_MODES = {"off": "off", "once": "once", "on_cycle": "every_round", "on_complete": "at_completion"}
_BOOKKEEPING = ("schema_version", "set_at", "judge_tip_shown")
_ITS_DEFAULT_MODEL = "gpt-4o-mini"
_TABLES = ("profiles", "bots", "repos", "judge", "panel")  # merged entry by entry


class Import:
    """Reads the other file when it is made, so that a bad one stops everything before the first write."""

    def __init__(self, theirs: Json, name: str) -> None:
        self.outcomes: dict[str, Json] = {}  # by key
        self.warnings: list[str] = []
        own = (*_BOOKKEEPING, "judge_mode", "judge_model")
        given = {key: value for key, value in theirs.items() if value is not None}
        self.incoming = {fields.nearest(key, own) or key: value for key, value in given.items()}
        for key in _BOOKKEEPING:
            if self.incoming.pop(key, None) is not None:
                self._note(key, "skipped", "gh-review-loop's own bookkeeping")
        if "max_rereview_requests" in self.incoming:
            self.incoming["max_rereview_requests"] = _whole(self.incoming["max_rereview_requests"])
        config.validate(self.incoming, name)
        self._translate_judge(name)
        for section in view.SECTIONS:
            view.read(section, config.Settings(self.incoming, {}))
        usable = {repo: self._profile(repo, saved) for repo, saved in self.incoming.get("profiles", {}).items()}
        self.incoming["profiles"] = {repo: profile for repo, profile in usable.items() if profile}

    def merge(self, ours: Json) -> None:
        for key, value in self.incoming.items():
            if key == "judge" and ours.get(key) != value and _names_a_judge(ours):
                why = "yours is another agent or server, which its mode and model were not meant for"
                self._note(key, "kept", why)
            elif key in _TABLES:
                for name, entry in value.items():
                    self._add(config.section(ours, key), name, entry, f"{key}.{name}")
            else:
                self._add(ours, key, value, key)

    def _add(self, table: Json, name: str, value: Any, key: str) -> None:
        name = config.repo_key(table, name)
        if table.get(name) is None:
            table[name] = value
            self._note(key, "imported", _described(key, value))
        elif table[name] == value:
            self._note(key, "same", "")
        elif _may_be_shown(key, value):
            self._note(key, "kept", f"yours is {table[name]}; the file has {value}")
        else:
            self._note(key, "kept", "yours differs")

    def _note(self, key: str, outcome: str, detail: str) -> None:
        self.outcomes[key] = {"key": key, "outcome": outcome}
        if detail:
            self.outcomes[key]["detail"] = detail

    def _translate_judge(self, name: str) -> None:
        typed, model = self.incoming.pop("judge_mode", None), self.incoming.pop("judge_model", None)
        mode = _MODES.get(str(typed).strip().lower())
        if typed is not None and mode is None:
            raise fields.invalid("judge_mode", f"must be one of {', '.join(_MODES)}", name)
        if mode in (None, "off") and model == _ITS_DEFAULT_MODEL:
            self._note("judge_model", "skipped", "gh-review-loop's default, for a judge that is off")
            model = None
        if mode not in (None, "off"):
            self.warnings.append("The judge's API key is not imported. Set OPENAI_API_KEY or judge.key_command.")
        translated = {key: value for key, value in (("mode", mode), ("model", model)) if value}
        if translated:
            self.incoming["judge"] = translated | self.incoming.get("judge", {})

    def _profile(self, repo: str, saved: Json) -> Json | None:
        """None if it is left out. The loop then asks which checks to run, which is the safe side."""
        profile = dict(saved)
        if "timeout_seconds" in profile:
            profile["timeout_seconds"] = _whole(profile["timeout_seconds"])
        if isinstance(profile.get("checks"), list):
            profile["checks"] = _checks(profile["checks"])
        try:
            parsed = profiles.parse(profile, "")
            if parsed.skipped and profile.get("detected_stack") == "unknown":
                problem = "skipped its checks without asking, and here that would turn the gate off"
                raise fields.invalid("gh-review-loop", problem)
        except UsageError as error:
            self._note(f"profiles.{repo}", "skipped", error.problem.removesuffix("."))
            self.warnings.append(f"{repo} has no checks from this file. Choose them there with `detect_profile`.")
            return None
        if not any(check.required for check in parsed.checks):
            self.warnings.append(f"By this file, {repo} has no required check, so nothing would gate its pushes.")
        return profile


def _names_a_judge(settings: Json) -> bool:
    return bool((settings.get("judge") or {}).keys() & {"agent", "base_url"})


def _may_be_shown(key: str, value: Any) -> bool:
    """A key that we do not know may hold a secret, as may two of the judge's."""
    is_known = key.partition(".")[0] in sections.USER
    is_private = key in ("judge.key_command", "judge.base_url")
    return is_known and not is_private and isinstance(value, (int, str))


def _described(key: str, value: Any) -> str:
    if key.partition(".")[0] not in sections.USER:
        return "copied as it is, though sweeploop does not use it"
    if key.startswith("profiles."):
        names = [check.name for check in profiles.parse(value, "").checks]
        return ", ".join(names) or "no checks, by choice"
    return str(value) if _may_be_shown(key, value) else ""


def _whole(value: Any) -> Any:
    """gh-review-loop reads a number in quotes as the number."""
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,9}", value.strip()):
        return int(value)
    return value


def _checks(saved: list[Any]) -> list[Any]:
    """There, a command may be a list of words, and a name may be missing or used twice."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    made, taken = [], set()
    for number, check in enumerate(saved, 1):
        if isinstance(check, dict):
            name, command = str(check.get("name") or "check"), check.get("command")
            if name.lower() in taken:
                name += f" {number}"
            taken.add(name.lower())
            if isinstance(command, list) and all(isinstance(word, str) for word in command):
                command = join(command)
            check = {**check, "name": name, "command": command}
        made.append(check)
    return made
