"""A test file as nested blocks: groups, tests and helpers, each with its assertions and skips.

Blocks are found by indentation, which holds for formatted code in every language.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from sweeploop.verify import frameworks
from sweeploop.verify.frameworks import Language

_LONGEST_LINE = 500  # beyond this a line is data
_CLOSER = r"[)\]}{]|end\b"
_STRING = r"""(["'`])((?:(?!\1).){1,200})\1"""


class Line(NamedTuple):
    number: int
    indent: int
    code: str  # without comments, and with empty strings
    text: str  # without comments


class Block:
    def __init__(self, kind: str, name: str, path: str, line: int, indent: int, parent: Block | None) -> None:
        self.kind = kind  # file, group, test or helper
        self.name, self.path, self.line, self.indent, self.parent = name, path, line, indent, parent
        self.lines: list[Line] = []  # its own, annotations included
        self.assertions: list[Line] = []
        self.skips: list[Line] = []
        self.returned: Line | None = None  # an unconditional return, until code is found after it

    def ancestry(self) -> Iterator[Block]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def body(self) -> Iterator[Line]:
        return (line for line in self.lines if line.number > self.line and line.indent > self.indent)

    def words(self) -> set[str]:
        return {word for line in self.lines for word in re.findall(r"\w+", line.text)}


class Outline(NamedTuple):
    blocks: list[Block]
    focused: list[Line]


def read(path: str, text: str, language: Language) -> Outline:
    blocks = [block := Block("file", "", path, 1, -1, None)]
    annotations: list[Line] = []
    lines = _lines(text, language)
    for index, line in enumerate(lines):
        closer = bool(re.match(_CLOSER, line.code))
        if annotations and (closer or line.indent > annotations[0].indent):
            annotations.append(line)
            continue
        while block.parent and (line.indent < block.indent or (line.indent == block.indent and not closer)):
            block = block.parent
        declared = _declaration(lines, index, annotations, language)
        if not declared and re.match(language.annotation, line.code):
            annotations.append(line)
            continue
        if declared and (declared[0] != "helper" or block.kind != "test"):
            blocks.append(block := Block(*declared, path, line.number, line.indent, block))
        for own in (*annotations, line):
            _add(block, own, language)
        annotations = []
    return Outline(blocks, [line for line in lines if re.search(language.focus, line.code)])


def _declaration(lines: list[Line], index: int, annotations: list[Line], language: Language) -> tuple[str, str] | None:
    line = lines[index]
    code = re.sub(r"^(?:@Test |#?\[[\w:]+\] )+", "", line.code)
    for kind, pattern in (("test", language.test), ("group", language.group), ("helper", language.function)):
        if found := re.match(pattern, code):
            marked = kind == "helper" and any(re.search(language.marker, own.code) for own in (*annotations, line))
            name = next(filter(None, found.groupdict().values()), None) or _title(lines, index)
            if any("fixture" in own.code for own in annotations[:1] if "mark." not in own.code):
                return "helper", name
            return "test" if marked else kind, name
    return None


def _title(lines: list[Line], index: int) -> str:
    """The string that names a test. It follows a table of cases, or sits on the next line."""
    first = lines[index]
    if ".each" in first.code:
        last = next((line for line in lines[index : index + 200] if re.search(r"[)`]\( ?[\"'`]", line.code)), first)
        text = re.split(r"[)`]\(", last.text)[-1]
    else:
        text = " ".join(line.text for line in lines[index : index + 1 + first.code.endswith("(")])
    found = re.search(_STRING, text)
    return found[2] if found else first.text[:80]


def _add(block: Block, line: Line, language: Language) -> None:
    if re.search(language.skip, line.code):
        block.skips.append(line)
    if block.returned and not re.match(_CLOSER, line.code):
        block.skips.append(block.returned)
        block.returned = None
    if block.kind == "test" and re.fullmatch(r"return(?: None)?;?", line.code):
        block.returned = line if line.indent <= next(block.body(), line).indent else None
    if block.assertions and (last := block.assertions[-1]).text.endswith("(") and last.number == line.number - 1:
        block.assertions[-1] = last._replace(text=last.text + line.text)  # wrapped, it says nothing on its first line
    if not re.search(frameworks.VACUOUS, line.code):
        code = line.code.replace(".expect(", ".(") if block.path.endswith(".rs") else line.code
        declares = line.number == block.line and block.kind == "helper"
        if not declares and not re.match(r"(?:import|from|use|using)\b", code):
            block.assertions += [line] * len(re.findall(frameworks.ASSERTION, code))
    block.lines.append(line)


def _lines(source: str, language: Language) -> list[Line]:
    def hide(found: re.Match[str], *, strings: bool) -> str:
        token = found[0]
        if token.startswith(("//go:build", "// +build")):
            return "go:build " + token[10:]
        if token.startswith(("//", "/*", "#")):
            return "\n" * token.count("\n")
        quote = token.lstrip(" r#")[:1]
        return quote * 2 + "\n\f" * token.count("\n") if strings else token

    source = source.removeprefix("\ufeff").replace("\r", "")
    codes = re.sub(language.hidden, lambda found: hide(found, strings=True), source).split("\n")
    texts = re.sub(language.hidden, lambda found: hide(found, strings=False), source).split("\n")
    lines: list[Line] = []
    for number, (code, text) in enumerate(zip(codes, texts), 1):
        if text.strip():
            # The rest of a string belongs to the block that it started in, however it is indented.
            indent = 1000 if code.startswith("\f") else len(code) - len(code.lstrip())
            lines.append(Line(number, indent, *(" ".join(part[:_LONGEST_LINE].split()) for part in (code, text))))
    return lines
