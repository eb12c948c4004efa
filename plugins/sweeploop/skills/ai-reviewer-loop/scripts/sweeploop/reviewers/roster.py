"""The reviewers that we know, and those that the settings describe."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from sweeploop import fields, sections, words
from sweeploop.errors import UsageError
from sweeploop.model import Json
from sweeploop.reviewers.adapter import LEVELS
from sweeploop.reviewers.reviewer import Reviewer, plain_login

KNOWN = (
    Reviewer(
        "codex",
        ("chatgpt-codex-connector",),
        "@codex review",
        spellings=r"@codex security review",
        handles=("@codex",),
        ignores_bots=True,
        shares_login=True,
    ),
    Reviewer(
        "coderabbit",
        ("coderabbitai",),
        "@coderabbitai review",
        spellings=r"@coderabbit(?:ai)?,? +(?:full +|please +)?review",
        handles=("@coderabbit",),
        resume_trigger="@coderabbitai resume",
        full_trigger="@coderabbitai full review",
        chat="@coderabbitai",
        ignores_bots=True,
    ),
    Reviewer(
        "copilot",
        ("copilot-pull-request-reviewer", "copilot"),
        spellings=r"""(?:--add-reviewer[ =]|reviewers\[\]=)["']?@?copilot[\w-]*""",
        handles=("@copilot",),
        request_login="copilot-pull-request-reviewer[bot]",
        ignores_bots=True,
        shares_login=True,
    ),
    Reviewer(
        "gemini",
        ("gemini-code-assist",),
        "/gemini review",
        spellings=r"@gemini-code-assist,? +(?:please +)?review",
        handles=("@gemini", "/gemini"),
        chat="@gemini-code-assist",
        ignores_bots=True,
    ),
    Reviewer(
        "qodo",
        (
            "qodo-code-review",
            "qodo-merge",
            "qodo-merge-pro",
            "qodo-ai",
            "pr-agent-pro",
            "pr-agent-pro-staging",
        ),
        "/agentic_review",
        spellings=r"/review",
        handles=("@qodo", "/qodo", "/agentic_"),
        chat="/qodo",
    ),
    Reviewer(
        "bugbot",
        ("cursor",),
        "bugbot run",
        spellings=r"@?(?:cursor|bugbot) +review|@bugbot +run",
        handles=("@cursor", "@bugbot", "cursor review", "bugbot review"),
        ignores_bots=True,
        shares_login=True,
    ),
    Reviewer(
        "sourcery",
        ("sourcery-ai",),
        "@sourcery-ai review",
        handles=("@sourcery",),
        chat="@sourcery-ai",
        user_logins=("sourceryai",),
    ),
    Reviewer(
        "greptile",
        ("greptile-apps", "greptile-apps-staging"),
        "@greptile review",
        spellings=r"@greptile(?:ai|-apps) +review|@greptile(?:ai)?(?=\s*\Z)",
        handles=("@greptile",),
    ),
    Reviewer(
        "claude",
        ("claude",),
        "@claude review",
        handles=("@claude",),
        ignores_bots=True,
        shares_login=True,
        slow=True,
    ),
    Reviewer(
        "seer",
        ("sentry", "seer-by-sentry"),
        "@sentry review",
        handles=("@sentry", "@seer"),
        shares_login=True,
    ),
    Reviewer(
        "devin",
        ("devin-ai-integration",),
        "/devin review",
        handles=("@devin", "/devin"),
        shares_login=True,
    ),
    Reviewer(
        "cubic",
        ("cubic-dev-ai",),
        "@cubic-dev-ai review this PR",
        spellings=r"@cubic(?:-dev-ai)? +(?:ultra)?review",
        handles=("@cubic",),
        slow=True,
    ),
    Reviewer(
        "codeant",
        ("codeant-ai",),
        "@codeant-ai: review",
        spellings=r"[@#]codeant-ai ?:? +review",
        handles=("@codeant", "#codeant"),
    ),
    Reviewer("kilo", ("kilo-code-bot", "kilo-code", "kiloconnect"), handles=("@kilo",), unasked=True),
    Reviewer(
        "augment",
        ("augmentcode",),
        "auggie review",
        spellings=r"augment(?:code)? +review",
        handles=("@augment", "@auggie", "augment review", "augmentcode review"),
    ),
    Reviewer("amazonq", ("amazon-q-developer",), "/q review", handles=("/q ",), shares_login=True),
)
NAMES = tuple(reviewer.name for reviewer in KNOWN)

FALLBACK = "fallback"
_LOGIN = r"[a-z0-9][\w.-]*"


def everyone(bots: Json) -> list[Reviewer]:
    """Ours, then the settings' own. An entry about one of ours adds to what we know of that bot."""
    roster = {reviewer.name: reviewer for reviewer in KNOWN}
    for name, entry in bots.items():
        described = _described(name, entry)
        if described.module in NAMES:  # one of ours, under the user's name for it
            roster.pop(described.module, None)
        roster[described.name] = described
    return list(roster.values())


def named(name_or_login: str, bots: Json, trigger: str | None = None) -> Reviewer:
    """`trigger` serves only a bot that we cannot ask: a guessed mention can start a coding agent."""
    login = plain_login(name_or_login)
    if not re.fullmatch(_LOGIN, login):
        fix = f"Use a bot's login, or one of: {', '.join(NAMES)}."
        typed = words.one_line(name_or_login, 60)
        raise UsageError("bad_reviewer", f'"{typed}" is not a reviewer\'s name.', fix)
    reviewer = _find(login, everyone(bots)) or stranger(login)
    if reviewer.can_be_asked:
        return reviewer
    return reviewer._replace(trigger=(trigger or "").strip() or None)


def stranger(login: str) -> Reviewer:
    return Reviewer(login, (login,), known=False, module=FALLBACK)


def _find(login: str, roster: Sequence[Reviewer]) -> Reviewer | None:
    by_name = [reviewer for reviewer in roster if reviewer.name == login]
    by_login = [r for r in reversed(roster) if login in (*r.logins, *r.user_logins)]
    return next(iter(by_name + by_login), None)


def _described(name: str, entry: Any) -> Reviewer:
    where = f"bots.{name}"
    if not re.fullmatch(_LOGIN, plain_login(name)):
        raise fields.invalid(where, "must have a name like a login's")
    bot = fields.read(entry, sections.BOT, where, closed=True)
    base = _base(plain_login(name), plain_login(bot["login"] or name))
    if bot["user"]:
        base = base._replace(user_logins=(*base.user_logins, plain_login(bot["user"])))
    by_level = {level.strip().lower(): pattern for level, pattern in bot["severity"].items()}
    patterns = fields.read(by_level, sections.SEVERITIES, f"{where}.severity", closed=True)
    graded = [(level, patterns[level]) for level in LEVELS.values() if patterns[level]]
    return base._replace(
        trigger=bot["trigger"] or base.trigger,
        severity_patterns=tuple(graded),
        clean_pattern=bot["clean"],
    )


def _base(name: str, login: str) -> Reviewer:
    """What we know of the bot with that name or login."""
    by_name = _find(name, KNOWN)
    if by_name and login == name:
        return by_name
    if by_name:
        return by_name._replace(logins=(*by_name.logins, login))
    for ours in KNOWN:
        if login in ours.logins:
            return ours._replace(name=name, module=ours.name)
    return Reviewer(name, (login,), module=FALLBACK)
