"""Merging gh-review-loop's preferences into ours. What the user has set here already always stays."""

from __future__ import annotations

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
        self.incoming = {k.strip().lower() if k.strip().lower() in own else k: v for k, v in theirs.items()}
        for key in _BOOKKEEPING:
            if self.incoming.pop(key, None) is not None:
                self._note(key, "skipped", "gh-review-loop's own bookkeeping")
        self.incoming = {key: value for key, value in self.incoming.items() if value is not None}
        if "max_rereview_requests" in self.incoming:
            self.incoming["max_rereview_requests"] = _whole(self.incoming["max_rereview_requests"])
        config.validate(self.incoming, name)
        self._translate_judge(name)
        for section in ("judge", "bots", "reviewers", "default_reviewers"):
            view.read(section, config.Settings(self.incoming, {}))
        usable = {repo: self._profile(repo, saved) for repo, saved in self.incoming.get("profiles", {}).items()}
        self.incoming["profiles"] = {repo: profile for repo, profile in usable.items() if profile}

    def merge(self, ours: Json) -> None:
        for key, value in self.incoming.items():
            if key == "judge" and ours.get(key) != value and (ours.get(key) or {}).keys() & {"agent", "base_url"}:
                self._note(key, "kept", "yours is another agent or server, which its mode and model were not meant for")
            elif key in _TABLES:
                for name, entry in value.items():
                    self._add(config.section(ours, key), name, entry, f"{key}.{name}")
            else:
                self._add(ours, key, value, key)

    def _add(self, table: Json, name: str, value: Any, key: str) -> None:
        name = config.repo_key(table, name)
        known = key.partition(".")[0] in sections.USER
        simple = known and key not in ("judge.key_command", "judge.base_url") and isinstance(value, (int, str))
        if table.get(name) is None:
            table[name] = value
            detail = _profile_summary(value) if key.startswith("profiles.") else str(value) if simple else ""
            self._note(key, "imported", detail if known else "copied as it is, though sweeploop does not use it")
        elif table[name] == value:
            self._note(key, "same", "")
        else:
            self._note(key, "kept", f"yours is {table[name]}; the file has {value}" if simple else "yours differs")

    def _note(self, key: str, outcome: str, detail: str) -> None:
        self.outcomes[key] = {"key": key, "outcome": outcome, **({"detail": detail} if detail else {})}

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
        if translated := {key: value for key, value in (("mode", mode), ("model", model)) if value}:
            self.incoming["judge"] = translated | self.incoming.get("judge", {})

    def _profile(self, repo: str, saved: Json) -> Json | None:
        """None if it is left out. The loop then asks which checks to run, which is the safe side."""
        profile = {key: _whole(value) if key == "timeout_seconds" else value for key, value in saved.items()}
        if isinstance(profile.get("checks"), list):
            profile["checks"] = _checks(profile["checks"])
        try:
            parsed = profiles.parse(profile, f"The profile of {repo}")
            if parsed.skipped and profile.get("detected_stack") == "unknown":
                problem = "skipped its checks without asking, and here that would turn the gate off"
                raise fields.invalid("gh-review-loop", problem, f"The profile of {repo}")
        except UsageError as error:
            why = error.problem.removesuffix(".").partition(repo)[2].lstrip(":, ")
            self._note(f"profiles.{repo}", "skipped", why)
            self.warnings.append(f"{repo} has no checks from this file. Choose them there with `detect_profile`.")
            return None
        if not any(check.required for check in parsed.checks):
            self.warnings.append(f"By this file, {repo} has no required check, so nothing would gate its pushes.")
        return profile


def _whole(value: Any) -> Any:
    """gh-review-loop reads a number in quotes as the number."""
    digits = value.strip() if isinstance(value, str) else ""
    return int(digits) if digits.isascii() and digits.isdecimal() and len(digits) < 10 else value


def _checks(saved: list[Any]) -> list[Any]:
    """There, a command may be a list of words, and a name may be missing or used twice."""
    made, taken = [], set()
    for number, check in enumerate(saved, 1):
        if isinstance(check, dict):
            name, command = str(check.get("name") or "check"), check.get("command")
            name = f"{name} {number}" if name.lower() in taken else name
            taken.add(name.lower())
            if isinstance(command, list) and all(isinstance(word, str) for word in command):
                command = subprocess.list2cmdline(command) if sys.platform == "win32" else shlex.join(command)
            check = {**check, "name": name, "command": command}
        made.append(check)
    return made


def _profile_summary(profile: Json) -> str:
    return ", ".join(check.name for check in profiles.parse(profile, "The profile").checks) or "no checks, by choice"
