"""The code that is shown for a site: enough to judge it without opening the file, in any language."""

from __future__ import annotations

import re
import textwrap

from sweeploop import words
from sweeploop.model import Json
from sweeploop.sweep.corpus import File

_FEWEST_LINES, _MOST_LINES = 3, 6
_WIDTH = 160
_FARTHEST_HEADER = 200  # lines
_HEADER = re.compile(
    r"\b(?:def|fn|fun|func|function|class|impl|sub)\b|\b(?:public|private|protected|static)\b.*\(|=> \{$"
)


def place(file: File, lines: range) -> Json:
    if len(lines) == 1:
        return {"path": file.path, "line": lines[0]}
    return {"path": file.path, "start_line": lines[0], "line": lines[-1]}


def gist(file: File, lines: range) -> str:
    """The start of those lines, on one line."""
    return words.one_line(" ".join(file.lines[lines[0] - 1 : lines[:_MOST_LINES][-1]]), 120)


def site(file: File, lines: range) -> Json:
    shown = {**place(file, lines), "code": code(file, lines)}
    header = _header(file, lines[0])
    if header:
        shown["in"] = header
    return shown


def code(file: File, lines: range) -> str:
    """Those lines, with what follows in their statement, in the block that they open or right after them."""
    first, depth = lines[0], _depth(file.lines[lines[0] - 1])
    shown = file.lines[first - 1 : min(lines[-1], first - 1 + _MOST_LINES)]
    for line in file.lines[lines[-1] : first - 1 + _MOST_LINES]:
        is_inside = _depth(line) > depth
        is_next = _depth(line) == depth and len(shown) < _FEWEST_LINES
        if not (line.strip() and (is_inside or is_next)):
            break
        shown.append(line)
    return "\n".join(map(_cut, textwrap.dedent("\n".join(shown)).split("\n")))


def _header(file: File, line: int) -> str:
    """The first line of the function or class around that line."""
    depth = _depth(file.lines[line - 1])
    for above in reversed(file.lines[max(line - 1 - _FARTHEST_HEADER, 0) : line - 1]):
        if depth == 0:
            break
        closes_a_signature = above.lstrip().startswith((")", "{"))
        if not above.strip() or closes_a_signature or _depth(above) >= depth:
            continue
        if _HEADER.search(above[:_WIDTH]):
            return words.one_line(above, 80)
        depth = _depth(above)
    return ""


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _cut(line: str) -> str:
    if len(line) <= _WIDTH:
        return line.rstrip()
    return f"{line[: _WIDTH - 1]}…"
