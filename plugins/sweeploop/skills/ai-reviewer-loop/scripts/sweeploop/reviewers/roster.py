"""The reviewers that we know, and those that the settings describe."""

from __future__ import annotations

import re
from typing import Any

from sweeploop import config, words
from sweeploop.errors import UsageError
from sweeploop.model import Json
from sweeploop.reviewers.adapter import LEVELS
from sweeploop.reviewers.reviewer import Reviewer, plain_login

KNOWN = (
    Reviewer(
        "codex", ("chatgpt-codex-connector",), "@codex review", r"@codex security review", ("@codex",),
        ignores_bots=True, shares_login=True,
    ),
    Reviewer(
        "coderabbit", ("coderabbitai",), "@coderabbitai review", r"@coderabbit(?:ai)?,? +(?:full +|please +)?review",
        ("@coderabbit",), resume_trigger="@coderabbitai resume", chat="@coderabbitai", ignores_bots=True,
    ),
    Reviewer(
        "copilot", ("copilot-pull-request-reviewer", "copilot"), None,
        r"""(?:--add-reviewer[ =]|reviewers\[\]=)["']?@?copilot[\w-]*""", ("@copilot",),
        request_login="copilot-pull-request-reviewer[bot]", ignores_bots=True, shares_login=True,
    ),
    Reviewer(
        "gemini", ("gemini-code-assist",), "/gemini review", r"@gemini-code-assist,? +(?:please +)?review",
        ("@gemini", "/gemini"), chat="@gemini-code-assist", ignores_bots=True,
    ),
    Reviewer(
        "qodo", ("qodo-code-review", "qodo-merge", "qodo-merge-pro", "qodo-ai", "pr-agent-pro", "pr-agent-pro-staging"),
        "/agentic_review", r"/review", ("@qodo", "/qodo", "/agentic_"), chat="/qodo",
    ),
    Reviewer(
        "bugbot", ("cursor",), "bugbot run", r"@?(?:cursor|bugbot) +review|@bugbot +run", ("@cursor", "@bugbot"),
        ignores_bots=True, shares_login=True,
    ),
    Reviewer(
        "sourcery", ("sourcery-ai",), "@sourcery-ai review", "", ("@sourcery",), chat="@sourcery-ai",
        user_logins=("sourceryai",),
    ),
    Reviewer(
        "greptile", ("greptile-apps", "greptile-apps-staging"), "@greptile review",
        r"@greptile(?:ai|-apps) +review|@greptile(?:ai)?(?=\s*\Z)", ("@greptile",),
    ),
    Reviewer("claude", ("claude",), "@claude review", "", ("@claude",), ignores_bots=True, shares_login=True),
    Reviewer("seer", ("sentry", "seer-by-sentry"), "@sentry review", "", ("@sentry", "@seer")),
    Reviewer("devin", ("devin-ai-integration",), "/devin review", "", ("@devin", "/devin"), shares_login=True),
    Reviewer("cubic", ("cubic-dev-ai",), "@cubic-dev-ai review this PR", r"@cubic(?:-dev-ai)? +review", ("@cubic",)),
)  # fmt: skip
NAMES = tuple(reviewer.name for reviewer in KNOWN)

FALLBACK = "fallback"
_KEYS = ("login", "user", "trigger", "severity", "clean")
_LOGIN = r"[a-z0-9][\w.-]*"


def everyone(bots: Json) -> list[Reviewer]:
    """Ours, then the settings' own. An entry under one of our names adds to what we know of that bot."""
    roster = {reviewer.name: reviewer for reviewer in KNOWN}
    for name, entry in bots.items():
        described = _described(name, entry, _find(plain_login(name), list(KNOWN)))
        roster[described.name] = described
    return list(roster.values())


def named(name_or_login: str, bots: Json, trigger: str | None = None) -> Reviewer:
    """`trigger` serves only a bot that we have no way to ask: a guessed mention can start a coding agent."""
    login = plain_login(name_or_login)
    if not re.fullmatch(_LOGIN, login):
        fix = f"Use a bot's login, or one of: {', '.join(NAMES)}."
        raise UsageError("bad_reviewer", f'"{words.one_line(name_or_login, 60)}" is not a reviewer\'s name.', fix)
    reviewer = _find(login, everyone(bots)) or stranger(login)
    if reviewer.trigger or reviewer.request_login:
        return reviewer
    return reviewer._replace(trigger=(trigger or "").strip() or None)


def stranger(login: str) -> Reviewer:
    return Reviewer(login, (login,), known=False, module=FALLBACK)


def _find(login: str, roster: list[Reviewer]) -> Reviewer | None:
    by_login = (reviewer for reviewer in reversed(roster) if login in (*reviewer.logins, *reviewer.user_logins))
    return next((reviewer for reviewer in roster if reviewer.name == login), None) or next(by_login, None)


def _described(name: str, entry: Any, ours: Reviewer | None) -> Reviewer:
    where = f'The settings, under "bots", "{name}"'
    if not isinstance(entry, dict) or not re.fullmatch(_LOGIN, plain_login(name)):
        raise config.invalid(where, "a bot needs a name like a login's, and an object as its value")
    for key, value in entry.items():
        if key not in _KEYS:
            raise config.invalid(where, f'"{key}" is not one of {", ".join(_KEYS)}')
        if key != "severity" and value is not None and not (isinstance(value, str) and value.strip()):
            raise config.invalid(where, f"{key} must be a text")
    login = plain_login(entry.get("login") or name)
    users = (plain_login(entry["user"]),) if entry.get("user") else ()
    if not all(re.fullmatch(_LOGIN, each) for each in (login, *users)):
        raise config.invalid(where, "each of login and user must be a GitHub login")
    base = ours or Reviewer(plain_login(name), (), module=FALLBACK)
    return base._replace(
        logins=base.logins if ours and not entry.get("login") else (*base.logins, login),
        user_logins=(*base.user_logins, *users),
        trigger=(entry.get("trigger") or "").strip() or base.trigger,
        severity_patterns=_severities(entry.get("severity"), where),
        clean_pattern=entry.get("clean") and _pattern(entry["clean"], "clean", where),
    )


def _severities(table: Any, where: str) -> tuple[tuple[str, str], ...]:
    if table is None:
        return ()
    if not isinstance(table, dict) or not all(level.strip().lower() in LEVELS for level in table):
        raise config.invalid(where, f"severity must be an object of patterns by level ({', '.join(LEVELS)})")
    patterns = {level.strip().lower(): _pattern(value, f"severity.{level}", where) for level, value in table.items()}
    return tuple((level, patterns[level]) for level in LEVELS if level in patterns)


def _pattern(value: Any, key: str, where: str) -> str:
    if not isinstance(value, str):
        raise config.invalid(where, f"{key} must be a regular expression, as a text")
    try:
        matches_anything = re.search(value, "")
    except (re.error, OverflowError) as error:
        raise config.invalid(where, f"{key} is not a regular expression ({error})") from error
    if matches_anything:
        raise config.invalid(where, f"{key} matches an empty text, so it cannot tell comments apart")
    return value
