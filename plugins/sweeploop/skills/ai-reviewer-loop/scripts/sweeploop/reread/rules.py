"""Rules that a repository keeps: stated patterns that guard every later branch. They are stored as settings."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sweeploop import config, files, words
from sweeploop.errors import UsageError
from sweeploop.model import TEAM_FILE, Json
from sweeploop.sweep import stated


class Rule(NamedTuple):
    title: str
    pattern: stated.Pattern
    source: config.Source = "repository"

    @property
    def id(self) -> str:
        return _id(self.pattern.as_json())

    def as_saved(self) -> Json:
        return {"title": self.title, **self.pattern._replace(findings=(), keep=False).as_json()}


def in_force(settings: config.Settings) -> list[Rule]:
    """The user's and the team's. One that both have is the team's, which the user cannot take away."""
    found = {}
    for entry in settings.rules():
        search = {key: entry[key] for key in stated.SEARCH_SCHEMA["properties"]}
        rule = Rule(entry["title"], stated.parse(search, f"the rule “{entry['title']}”"), entry["source"])
        found[rule.id] = rule
    return list(found.values())


def named(rules: Sequence[Rule], ids: Sequence[str]) -> list[Rule]:
    known = {rule.id: rule for rule in rules}
    wanted = [name.strip().lower() for name in ids]
    unknown = [name for name in wanted if name not in known]
    if unknown:
        raise UsageError("unknown_id", f"No rule has the id {words.listing(unknown)}.", "kept_rules.py lists them.")
    return [known[name] for name in wanted]


def keep(preferences: Path, repo: str, rules: Sequence[Rule]) -> None:
    config.update(preferences, lambda saved: _add(config.section(saved, "repos", repo), rules))


def remove(preferences: Path, repo: str, rules: Sequence[Rule]) -> None:
    def change(saved: Json) -> None:
        for layer in (saved, config.by_repo(saved.get("repos") or {}, repo) or {}):
            if layer.get("rules"):
                layer["rules"] = _without(layer, rules)

    config.update(preferences, change)


def share(root: Path, rules: Sequence[Rule]) -> None:
    """Write them to the checkout's team file, for the user to commit."""
    team = config.load(root / TEAM_FILE)
    _add(team, rules)
    files.write_text(root / TEAM_FILE, json.dumps(team, indent=2, ensure_ascii=False) + "\n")


def _add(layer: Json, rules: Sequence[Rule]) -> None:
    """The same expressions, stated again, replace the earlier rule."""
    layer["rules"] = [*_without(layer, rules), *(rule.as_saved() for rule in rules)]


def _without(layer: Json, rules: Sequence[Rule]) -> list[Json]:
    ids = {rule.id for rule in rules}
    return [entry for entry in layer.get("rules") or () if _id(entry) not in ids]


def _id(entry: Json) -> str:
    return hashlib.sha256(ascii((entry.get("like"), entry.get("unless") or "")).encode()).hexdigest()[:6]
