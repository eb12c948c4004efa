"""A test file as nested blocks: groups, tests and helpers, each with its assertions and skips.

Blocks are found by indentation, which holds for formatted code in every language.
"""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from sweeploop.verify.weakening import frameworks
from sweeploop.verify.weakening.frameworks import Framework

Role = Literal["file", "group", "test", "helper"]

_LONGEST_LINE = 500  # beyond this a line is data
_LONGEST_STATEMENT = 50  # lines
_IN_A_STRING = 1000  # the indentation of a string's later lines, which keeps them in their block
_CLOSER = r"[)\]}{]|end\b"
_RETURN = r"(?:if .*[ {])?return(?: None| Ok\(\(\)\))?;?(?: \})?"


class Row(NamedTuple):
    number: int
    indent: int
    code: str  # without comments, and with empty strings
    text: str  # without comments


class Part:
    def __init__(self, role: Role, name: str, path: str, first: Row, parent: Part | None) -> None:
        self.role = role
        self.name = name
        self.path = path
        self.first = first
        self.parents: list[Part] = [parent, *parent.parents] if parent else []
        self.rows: list[Row] = []  # its own, annotations included
        self.assertions: list[Row] = []
        self.avoidable: list[Row] = []  # assertions under an `if`, or whose failure is caught
        self.skips: list[Row] = []


def read(path: str, text: str, framework: Framework) -> list[Part]:
    part = Part("file", path.rpartition("/")[2], path, Row(1, -1, "", ""), None)
    parts = [part]
    rows = _rows(text, framework)
    annotations: list[Row] = []
    for index, row in enumerate(rows):
        closes = bool(re.match(_CLOSER, row.code))
        if annotations and (closes or row.indent > annotations[0].indent):
            annotations.append(row)
            continue
        while part.parents and row.indent + closes <= part.first.indent:
            part = part.parents[0]
        declared = _declaration(rows[index : index + _LONGEST_STATEMENT], annotations, framework)
        if not declared and re.match(framework.annotation, row.code):
            annotations.append(row)
            continue
        if declared and (declared[0], part.role) != ("helper", "test"):
            part = Part(*declared, path, row, part)
            parts.append(part)
        marks_one_member = not declared and part.role in ("file", "group")  # as on an import or a field
        part.rows += [row] if marks_one_member else [*annotations, row]
        annotations = []
    for part in parts:
        _sort_rows(part, framework)
    return parts


def _declaration(
    rows: list[Row],
    annotations: list[Row],
    framework: Framework,
) -> tuple[Role, str] | None:
    code = re.sub(r"^(?:@Test |#?\[[\w:]+\] )+", "", rows[0].code)
    marks = " ".join(row.code for row in (*annotations, rows[0]))
    patterns: dict[Role, str] = {
        "test": framework.test,
        "group": framework.group,
        "helper": framework.function,
    }
    for role, pattern in patterns.items():
        found = re.match(pattern, code)
        if found:
            name = "".join(found.groupdict("").values()) or _title(rows)
            if re.search(r"@[\w.]*\bfixture\b", marks):
                return "helper", name
            if role == "helper" and re.search(framework.marker, marks):
                return "test", name
            return role, name
    return None


def _title(rows: list[Row]) -> str:
    """The string that names a test. It may follow a table of cases."""
    text = " ".join(row.text for row in rows)
    if ".each" in rows[0].code:
        text = re.split(r"[)`]\( ?(?=[\"'`])", text, maxsplit=1)[-1]
    found = re.search(r"""(["'`])(.{1,200}?)\1""", text)
    return found[2] if found else rows[0].text[:80]


def _sort_rows(part: Part, framework: Framework) -> None:
    rows = part.rows
    guard = r"if\b|with .*suppress\("
    if any(re.match(r"(?:\} ?)?(?:except|catch|rescue)\b", row.code) for row in rows):
        guard += r"|try\b|begin$"
    guards: list[Row] = []
    for index, row in enumerate(rows):
        guards = [each for each in guards if each.indent < row.indent]
        if re.search(framework.skip, row.code) or _leaves_early(part, index):
            skip = _statement(rows, index)
            conditions = "".join(each.code for each in guards)
            part.skips.append(skip._replace(code=conditions + skip.code))
        declares = row == part.first and part.role == "helper"
        if not declares and frameworks.asserts(row.code, part.path):
            part.assertions.append(_statement(rows, index))
            if guards:
                part.avoidable.append(part.assertions[-1])
        if re.match(guard, row.code):
            guards.append(row)


def _leaves_early(part: Part, index: int) -> bool:
    """A `return` of the test's own, or under one `if`, before something that the test asserts."""
    row, before = part.rows[index], part.rows[index - 1]
    if part.role != "test" or not re.fullmatch(_RETURN, row.code):
        return False
    body = next((each.indent for each in part.rows if each.indent > part.first.indent), 0)
    is_own = row.indent == body or (before.indent == body and before.code.startswith("if"))
    return is_own and any(frameworks.asserts(each.code, part.path) for each in part.rows[index:])


def _statement(rows: list[Row], index: int) -> Row:
    """A row with those that it is wrapped onto."""
    whole = rows[index]
    for row in rows[index + 1 : index + _LONGEST_STATEMENT]:
        is_open = len(re.findall(r"[(\[]", whole.code)) > len(re.findall(r"[)\]]", whole.code))
        if not is_open or whole.code.endswith("{"):
            break
        whole = whole._replace(code=whole.code + row.code, text=whole.text + row.text)
    return whole


def _rows(source: str, framework: Framework) -> list[Row]:
    def without_comment(token: re.Match[str]) -> str:
        if token[0].startswith(("//go:build", "// +build")):
            return "go:build " + token[0][10:]
        return "\n" * token[0].count("\n") if token[0].startswith(("//", "/*", "#")) else token[0]

    def emptied(string: re.Match[str]) -> str:
        return '""' + ("\n" + " " * _IN_A_STRING) * string[0].count("\n")

    texts = re.sub(framework.hidden, without_comment, source.replace("\r", ""))
    codes = re.sub(framework.hidden, emptied, texts)
    rows = []
    for number, (code, text) in enumerate(zip(codes.split("\n"), texts.split("\n")), 1):
        if text.strip():
            flat = [" ".join(each.lstrip()[:_LONGEST_LINE].split()) for each in (code, text)]
            rows.append(Row(number, len(code) - len(code.lstrip()), *flat))
    return rows
