"""A pattern that an agent or a person states for a defect, and how one is read from JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sweeploop import words
from sweeploop.agents import schemas
from sweeploop.errors import UsageError
from sweeploop.model import Json

_LONGEST = 2000  # characters of an expression
_EXAMPLE = r'{"findings": ["3f9a1c2e"], "like": "requests\\.get\\(", "unless": "timeout=", "within": 3}'

SEARCH_SCHEMA: Json = {
    "type": "object",
    "required": ["like"],
    "additionalProperties": False,
    "properties": {
        "like": {
            "type": "string",
            "minLength": 1,
            "maxLength": _LONGEST,
            "description": "A Python regular expression for a line with the defect. "
            "It is tried across lines if it holds \\n.",
        },
        "unless": {
            "type": "string",
            "maxLength": _LONGEST,
            "description": "A regular expression whose match clears a site.",
        },
        "within": {
            "type": ["integer", "string"],
            "minimum": 0,
            "description": 'How many lines from the site `unless` may match (default 0), or "file".',
        },
        "files": {
            "type": "array",
            "items": {"type": "string", "minLength": 1},
            "description": "Globs among the changed files. By default all are searched.",
        },
        "tests": {
            "type": "boolean",
            "description": "Whether test files are searched. By default only if a finding is in one.",
        },
    },
}
SCHEMA: Json = {
    **SEARCH_SCHEMA,
    "properties": {
        "findings": {
            "type": "array",
            "items": {"type": "string"},
            "description": "The ids of the findings that are this one defect.",
        },
        **SEARCH_SCHEMA["properties"],
        "keep": {"type": "boolean", "description": "Remember it as a rule of this repository."},
    },
}


class Pattern(NamedTuple):
    like: str
    findings: tuple[str, ...] = ()
    unless: str = ""
    within: int | Literal["file"] = 0
    files: tuple[str, ...] = ()
    tests: bool | None = None  # None: only if one of its findings is in a test file
    keep: bool = False

    def as_json(self) -> Json:
        """What `parse` reads. Defaults are left out."""
        given = {key: value for key, value in self._asdict().items() if value != self._field_defaults.get(key)}
        return given | {key: list(given[key]) for key in ("findings", "files") if key in given}

    def describe(self) -> str:
        if not self.unless:
            return self.like
        if self.within == "file":
            return f"{self.like}, unless {self.unless} is in the file"
        if self.within:
            return f"{self.like}, unless {self.unless} is within {words.count(self.within, 'line')}"
        return f"{self.like}, unless {self.unless} is on the line"


def parse(value: object, name: str = "pattern") -> Pattern:
    """Raises a UsageError whose message begins with `name`. A key that is null counts as absent."""
    if not isinstance(value, dict):
        raise _bad(f"{name} must be a JSON object")
    given = {key: item for key, item in value.items() if item is not None}
    problem = schemas.problem(given, SCHEMA, name)
    if problem:
        raise _bad(problem)
    for key in ("like", "unless"):
        _check_expression(given.get(key, ""), f"{name}.{key}")
    return Pattern(
        like=given["like"],
        findings=tuple(dict.fromkeys(finding.strip().lower() for finding in given.get("findings", ()))),
        unless=given.get("unless", ""),
        within=_reach(given.get("within", 0), name),
        files=tuple(given.get("files", ())),
        tests=given.get("tests"),
        keep=given.get("keep", False),
    )


def parse_all(text: str) -> list[Pattern]:
    """One JSON object a line. Objects that are spread over lines, or gathered in a list, are read too."""
    patterns = [parse(value, f"pattern {number}") for number, value in enumerate(_values(text), 1)]
    if not patterns:
        raise _bad("The input holds no pattern")
    return patterns


def _values(text: str) -> Iterator[object]:
    decoder, start = json.JSONDecoder(), re.compile(r"\S")
    ahead = start.search(text)
    while ahead:
        try:
            value, end = decoder.raw_decode(text, ahead.start())
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise _bad(f"The input is not JSON at {place}: {error.msg}") from error
        except (RecursionError, ValueError) as error:
            raise _bad("The input is nested too deeply, or holds a number that is too long") from error
        if isinstance(value, list):
            yield from value
        else:
            yield value
        ahead = start.search(text, end)


def _reach(within: int | str, name: str) -> int | Literal["file"]:
    typed = str(within).strip().lower()
    if typed == "file":
        return "file"
    if not re.fullmatch("[0-9]{1,9}", typed):
        raise _bad(f'{name}.within must be a number of lines, or "file"')
    return int(typed)


def _check_expression(expression: str, name: str) -> None:
    if "\b" in expression:
        raise _bad(rf"{name} holds a backspace, which is what JSON makes of \b: {json.dumps(expression)}")
    try:
        re.compile(expression)
    except (re.error, RecursionError, OverflowError) as error:
        raise _bad(f"{name}, `{expression}`, is not a regular expression: {error}") from error


def _bad(problem: str) -> UsageError:
    fix = f"Give one JSON object a line, with each backslash doubled: {_EXAMPLE}"
    return UsageError("bad_pattern", f"{problem[0].upper()}{problem[1:]}.", fix)
