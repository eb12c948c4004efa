"""Every setting, in one table for each section of the settings files.

The checker, `configure` and the doctor all read these tables, so a new setting is one line here.
"""

from __future__ import annotations

import posixpath
import re
from typing import Any

from sweeploop import fields
from sweeploop.fields import Field

_LOGIN = fields.matching(r"(?i)@?[a-z0-9][\w.-]*(?:\[bot\])?", "a GitHub login")
_URL = r"https?://([\w.-]+|\[[\d:a-f]+\])(:\d+)?([/?][!-~]*)?"  # a password would end up in messages


def _as_folder(given: str) -> str:
    return posixpath.normpath(given.strip().replace("\\", "/"))


def _is_inner_folder(given: Any) -> bool:
    return isinstance(given, str) and not re.match(r"/|[A-Za-z]:|~|\.\.(?:/|$)", _as_folder(given))


def _is_command(given: Any) -> bool:
    return fields.is_text(given) or (bool(given) and fields.is_list_of(given, fields.is_text))


def _is_reach(given: Any) -> bool:
    return given == "file" or fields.is_whole(given)


# A bot that the settings describe, under `bots`.
SEVERITIES = dict.fromkeys(("critical", "high", "medium", "low"), fields.pattern())
BOT = {
    "login": _LOGIN,
    "user": _LOGIN,
    "trigger": fields.text(),
    "clean": fields.pattern(),
    "severity": fields.one(SEVERITIES),
}

# A repository's checks, under `profiles`. A check goes by its profile's folder and time limit.
_FOLDER = Field(
    "a folder inside the checkout, given from its top",
    _is_inner_folder,
    "text",
    tidy=_as_folder,
    also=("directory", "cwd"),
)
CHECK = {
    "name": fields.text().needed(),
    "command": fields.text("command").needed().known_as("cmd"),
    "required": fields.switch(True),
    "working_directory": _FOLDER,
    "timeout_seconds": fields.seconds(None),
}
PROFILE = {
    "source": fields.choice("customized", "confirmed", "skipped"),
    "checks": fields.listed(CHECK, "objects, each with a name and a command"),
    "working_directory": _FOLDER._replace(default="."),
    "timeout_seconds": fields.seconds(300),
    "parallel": fields.switch(False),
}

# A stated pattern that guards every branch, in the list `rules`.
RULE = {
    "title": fields.text().needed(),
    "like": fields.pattern().needed().known_as("pattern", "regex"),
    "unless": fields.pattern(),
    "within": Field('a whole number of lines, or "file"', _is_reach, "number", 0),
    "files": fields.names("globs"),
    "tests": fields.switch(None),
}

# How an agent is run, wherever the settings name one.
AGENT_KINDS = ("claude", "codex", "command")
AGENT_OPTIONS = {
    "model": fields.text("command"),
    "timeout_seconds": fields.seconds(1800.0),
    "command": fields.program(),
    "args": fields.program(),
    "extra_args": fields.program(),
}
AGENT = {"agent": fields.choice(*AGENT_KINDS).needed(), "name": fields.text(), **AGENT_OPTIONS}

JUDGE_AGENTS = ("openai", *AGENT_KINDS)
JUDGE = {
    "mode": fields.choice("off", "once", "every_round", "at_completion"),
    "agent": fields.choice(*JUDGE_AGENTS),
    **AGENT_OPTIONS,
    "timeout_seconds": fields.seconds(120),
    "base_url": fields.matching(_URL, "an http or https URL, without a user or password").known_as(
        "url", "endpoint", "api_base", "api_url"
    ),
    "key_command": Field("a command that prints the key", _is_command, "command"),
}

# The review panel. A repository's entry overrides the shared fields, and a seat's guides override both.
_GUIDE = Field("a guide", lambda given: True)  # its forms are read where it is loaded
GUIDES = dict.fromkeys(("review", "check", "style", "merge_risk"), _GUIDE)
SEAT = {**AGENT, "guides": fields.one(GUIDES)}
_PANEL_SHARED = {
    "reviewers": fields.listed(SEAT, "agents"),
    "checker": fields.one(SEAT),
    "guides": fields.one(GUIDES),
    "notes": Field("text", lambda given: isinstance(given, str), "text", ""),
    "post": fields.choice("ask", "auto"),
    "forks": fields.choice("ask", "read", "run"),
    "max_rounds": fields.whole(3, least=1),
}
_CLONE = Field('the path of your clone, such as "~/src/widgets"', fields.is_text, "text")
PANEL_REPO = {**_PANEL_SHARED, "checkout": _CLONE.needed()}
PANEL_AGENTS = dict.fromkeys(AGENT_KINDS, fields.one(AGENT_OPTIONS))
PANEL = {
    **_PANEL_SHARED,
    "repos": fields.by_name(PANEL_REPO, "settings by OWNER/NAME"),
    "agents": fields.one(PANEL_AGENTS),
    "interval_seconds": fields.whole(180, least=30).known_as("interval"),
    "parallel_rounds": fields.whole(1, least=1),
}

# The top of a file. A team may not name programs to run or places to send code, beyond its checks.
TEAM = {
    "max_rereview_requests": fields.whole(3).known_as("cap", "rounds", "max_rounds"),
    "max_growth_percent": fields.whole(100, form="percent").known_as("growth", "growth_limit", "max_growth"),
    "reviewers": fields.names("reviewers' names").known_as("reviewer"),
    "default_reviewers": fields.names("reviewers' names").known_as("default_reviewer"),
    "bots": fields.by_name(BOT, "bots by name").known_as("bot"),
    "profiles": fields.by_name(PROFILE, "profiles by OWNER/NAME").known_as("checks"),
    "rules": fields.listed(RULE, "objects, each with a title and a pattern in `like`"),
}
REPOSITORY = {**TEAM, "judge": fields.one(JUDGE), "panel": fields.one(PANEL)}
USER = {**REPOSITORY, "repos": fields.by_name(REPOSITORY, "settings by OWNER/NAME")}
