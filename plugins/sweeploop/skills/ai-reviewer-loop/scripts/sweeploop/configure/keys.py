"""The names by which people call settings, and how what they type becomes a value."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Callable
from typing import Any, NamedTuple

from sweeploop import words
from sweeploop.errors import UsageError

Reader = Callable[[list[str]], Any]

ALIASES = {
    **dict.fromkeys(("cap", "rounds", "max_rounds"), "max_rereview_requests"),
    **dict.fromkeys(("growth", "growth_limit", "max_growth"), "max_growth_percent"),
    "reviewer": "reviewers",
    "default_reviewer": "default_reviewers",
    "check": "checks",
    "profile": "checks",
    "bot": "bots",
}
_FIELD_ALIASES = {"timeout": "timeout_seconds", "directory": "working_directory"}


def _text(typed: list[str]) -> str:
    """Several words are one command that lost its quotes."""
    return typed[0].strip() if len(typed) == 1 else shlex.join(typed)


def _phrase(typed: list[str]) -> str:
    return " ".join(typed).strip()


def _choice(typed: list[str]) -> str:
    return "_".join(_phrase(typed).lower().replace("-", " ").split())


def _number(typed: list[str]) -> Any:
    """What is no number stays text, for the setting's own reader to refuse in its own words."""
    text = _phrase(typed)
    if not re.fullmatch(r"-?[0-9]{1,9}(?:\.[0-9]{1,9})?", text):
        return text
    return float(text) if "." in text else int(text)


def _percent(typed: list[str]) -> Any:
    return _number([_phrase(typed).removesuffix("%")])


def _switch(typed: list[str]) -> Any:
    meanings = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)
    return meanings.get(_choice(typed), _phrase(typed))


def _json(typed: list[str]) -> Any:
    try:
        return json.loads(_phrase(typed))
    except (ValueError, RecursionError) as error:
        raise UsageError("bad_usage", "That value is not valid JSON.", "Quote it whole for the shell.") from error


def _names(typed: list[str]) -> Any:
    return _json(typed) if _phrase(typed).startswith("[") else _phrase(typed).replace(",", " ").split()


def _program(typed: list[str]) -> Any:
    if _phrase(typed).startswith("["):
        return _json(typed)
    try:
        return shlex.split(typed[0]) if len(typed) == 1 else typed
    except ValueError as error:
        raise UsageError("bad_usage", "That value has a quote that is not closed.", "Close it.") from error


def _judge(typed: list[str]) -> Any:
    raise UsageError("bad_usage", "The judge has several settings.", "Name one, as in `set judge.mode once`.")


def _profile(typed: list[str]) -> Any:
    if _choice(typed) in ("skip", "skipped"):
        return {"source": "skipped"}
    fix = "Use `set checks.NAME COMMAND`, or `set checks skip` to push unchecked."
    raise UsageError("bad_usage", "A check needs a name.", fix)


# `*` stands for a name that the user chooses.
READERS: dict[str, Reader] = {
    "max_rereview_requests": _number,
    "max_growth_percent": _percent,
    "reviewers": _names,
    "default_reviewers": _names,
    "judge": _judge,
    **dict.fromkeys(("judge.mode", "judge.agent"), _choice),
    **dict.fromkeys(("judge.model", "judge.base_url", "judge.key_command"), _text),
    "judge.timeout_seconds": _number,
    **dict.fromkeys(("judge.command", "judge.args", "judge.extra_args"), _program),
    **dict.fromkeys(("bots.*.login", "bots.*.trigger", "bots.*.clean"), _phrase),
    **{f"bots.*.severity.{level}": _phrase for level in ("critical", "high", "medium", "low")},
    **dict.fromkeys(("bots", "bots.*.severity", "bots.*"), _json),
    "checks": _profile,
    "checks.parallel": _switch,
    **dict.fromkeys(("checks.timeout_seconds", "checks.*.timeout_seconds"), _number),
    **dict.fromkeys(("checks.working_directory", "checks.*.working_directory"), _phrase),
    "checks.*.required": _switch,
    **dict.fromkeys(("checks.*.command", "checks.*"), _text),
}


class Key(NamedTuple):
    form: str  # its line in READERS
    path: tuple[str, ...]

    def __str__(self) -> str:
        return ".".join(self.path)

    @property
    def section(self) -> str:
        return self.path[0]

    def read(self, typed: list[str]) -> Any:
        if not typed:
            raise UsageError("bad_usage", f"{self} needs a value.", f"Give one, or use `unset {self}`.")
        return READERS[self.form](typed)


def parse(typed: str) -> Key:
    """Letter case, and `-` for `_`, do not matter. A name may hold dots, unless that makes it look like a slip."""
    section, *rest = typed.strip().split(".")
    section = ALIASES.get(_plain(section), _plain(section))
    if section.startswith("judge_"):
        section, rest = "judge", [section.removeprefix("judge_"), *rest]
    fields = [_FIELD_ALIASES.get(_plain(part), _plain(part)) for part in rest]
    if (form := ".".join([section, *fields])) in READERS and "*" not in form:
        return Key(form, (section, *fields))
    for size in (2, 1, 0):
        name, tail = ".".join(rest[: len(rest) - size]), fields[len(rest) - size :]
        form = ".".join([section, "*", *tail])
        if len(rest) > size and form in READERS and name.strip() and not re.search(r"\.[A-Za-z_-]*$", name):
            return Key(form, (section, name, *tail))
    raise _unknown(typed, [section, *fields])


def _plain(part: str) -> str:
    return part.strip().lower().replace("-", "_")


def _unknown(typed: str, parts: list[str]) -> UsageError:
    import difflib

    named = parts[1] if len(parts) > 1 else "NAME"
    forms = [form.replace("*", named) for form in (*READERS, "cap", "growth")]
    near = difflib.get_close_matches(".".join(parts)[:100], forms, 1, 0.7)
    fix = f"Did you mean {near[0]}?" if near else "See `configure --help` for the keys."
    if parts[0] == "panel":
        fix = "The review panel has its own command for that: `review_panel setup`."
    elif parts[-1] in ("key", "api_key", "token"):
        fix = "No secret is saved here. Set OPENAI_API_KEY, or name a command that prints it in judge.key_command."
    return UsageError("unknown_setting", f"There is no setting {words.one_line(typed, 60)!r}.", fix)
