"""The names by which people call settings, and how what they type becomes a value."""

from __future__ import annotations

import json
import re
import shlex
import sys
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from sweeploop import fields, sections, words
from sweeploop.errors import UsageError

Reader = Callable[[list[str]], Any]


def _text(typed: list[str]) -> str:
    """Several words are one command that lost its quotes."""
    if len(typed) == 1:
        return typed[0].strip()
    return shlex.join(typed)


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
    if _phrase(typed).startswith("["):
        return _json(typed)
    return _phrase(typed).replace(",", " ").split()


def _program(typed: list[str]) -> Any:
    if _phrase(typed).startswith("["):
        return _json(typed)
    if len(typed) > 1:
        return typed
    line = typed[0]
    if sys.platform == "win32":
        line = line.replace("\\", "\\\\")
    try:
        return shlex.split(line)
    except ValueError as error:
        raise UsageError("bad_usage", "That value has a quote that is not closed.", "Close it.") from error


def _judge(typed: list[str]) -> Any:
    raise UsageError("bad_usage", "The judge has several settings.", "Name one, as in `set judge.mode once`.")


def _profile(typed: list[str]) -> Any:
    if _choice(typed) in ("skip", "skipped"):
        return {"source": "skipped"}
    fix = "Use `set checks.NAME COMMAND`, or `set checks skip` to push unchecked."
    raise UsageError("bad_usage", "A check needs a name.", fix)


_BY_FORM: dict[fields.Form, Reader] = {
    "number": _number,
    "percent": _percent,
    "switch": _switch,
    "choice": _choice,
    "text": _phrase,
    "command": _text,
    "program": _program,
    "names": _names,
}


def _readers(prefix: str, table: fields.Table, without: Collection[str] = ()) -> dict[str, Reader]:
    """`*` stands for a name that the user chooses."""
    found = {}
    for name, field in table.items():
        if name in without:
            continue
        found[prefix + name] = _BY_FORM.get(field.form, _json)
        if field.form == "object":
            found.update(_readers(f"{prefix}{name}.", field.inner))
        elif field.form == "objects_by_name":
            found[f"{prefix}{name}.*"] = _json
            found.update(_readers(f"{prefix}{name}.*.", field.inner))
    return found


def _aliases(*tables: fields.Table) -> dict[str, str]:
    found: dict[str, str] = {}
    for table in tables:
        for name, field in table.items():
            found.update(dict.fromkeys(field.also, name))
    return found


# People say `checks.NAME` for what the file keeps in a list, in the repository's profile.
READERS: dict[str, Reader] = {
    **_readers("", sections.REPOSITORY, without=("profiles", "panel")),
    "judge": _judge,
    "checks": _profile,
    **_readers("checks.", sections.PROFILE, without=("source", "checks")),
    "checks.*": _text,
    **_readers("checks.*.", sections.CHECK, without=("name",)),
}
_SECTION_ALIASES = _aliases(sections.REPOSITORY) | dict.fromkeys(("check", "checks", "profile"), "checks")
_FIELD_ALIASES = {"timeout": "timeout_seconds", "directory": "working_directory"}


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
    section = words.as_key(section)
    section = _SECTION_ALIASES.get(section, section)
    if section.startswith("judge_"):
        section, rest = "judge", [section.removeprefix("judge_"), *rest]
    parts = [_FIELD_ALIASES.get(part, part) for part in map(words.as_key, rest)]
    form = ".".join([section, *parts])
    if form in READERS and "*" not in form:
        return Key(form, (section, *parts))
    for name_length in range(max(1, len(rest) - 2), len(rest) + 1):
        name, tail = ".".join(rest[:name_length]), parts[name_length:]
        form = ".".join([section, "*", *tail])
        ends_in_a_slip = re.search(r"\.[A-Za-z_-]*$", name)
        if form in READERS and name.strip() and not ends_in_a_slip:
            return Key(form, (section, name, *tail))
    raise _unknown(typed, [section, *parts])


def _unknown(typed: str, parts: list[str]) -> UsageError:
    import difflib

    named = parts[1] if len(parts) > 1 else "NAME"
    forms = [form.replace("*", named) for form in (*READERS, "cap", "growth")]
    near = difflib.get_close_matches(".".join(parts)[:100], forms, 1, 0.7)
    fix = "See `configure --help` for the keys."
    if near:
        fix = f"Did you mean {near[0]}?"
    if parts[0] == "panel":
        fix = "The review panel has its own command for that: `review_panel setup`."
    elif parts[-1] in ("key", "api_key", "token"):
        fix = "No secret is saved here. Set OPENAI_API_KEY, or name a command that prints it in judge.key_command."
    return UsageError("unknown_setting", f"There is no setting {words.one_line(typed, 60)!r}.", fix)
