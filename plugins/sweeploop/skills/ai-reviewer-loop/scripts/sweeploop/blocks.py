"""Finds the function around a line, in any language, from indentation and the look of the lines that open blocks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

REACH = 2000  # lines that are looked at each way, so that the cost does not grow with the file
_WIDTH = 400  # characters of a line that are looked at

_MODIFIER = (
    r"(?:async|export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|local"
    r"|override|open|final|abstract|suspend|inline|unsafe|const|mutating|@\w+)\s+"
)
_DEFINES = re.compile(
    rf"(?:{_MODIFIER})*(?:defp?\s+[\w.]|(?:fn|func|fun|function\*?|sub|proc)\b\s*[\w.:&$]*\s*[(<{{\[])"
    r"|[\w.]+\s*(?:=|<-)\s*function\s*\("
)
_CONTROL = re.compile(
    r"[\s}\])]*(?:if|elif|elsif|else|unless|for|foreach|while|until|loop|do|switch|match|case|when"
    r"|select|try|catch|except|rescue|finally|with|using|lock|synchronized|(?:async\s+)?(?:for|with))\b"
)
_TYPE = re.compile(r"\b(?:class|struct|interface|enum|impl|trait|namespace|module|object|record)\s+\w")
_OPENS_A_BODY = re.compile(r"\)[^()=;]*\{$|=>\s*[{(]?$|\bdo(?:\s*\|[^|]*\|)?$")
_CARRIES_ON = re.compile(r"[)\]{]|where\b|throws\b")  # the rest of a header that began above
_CLOSES = re.compile(r"[)\]}]|end\b")
_ASIDE = re.compile(r"#|//|/\*|\*|--|(?!try|else|except|finally)\w+:$")  # these are indented at will
_DECORATES = re.compile(r"@\w|#\[|\[\w.*\]$")


def function_at(lines: Sequence[str], line: int) -> range | None:
    """The line numbers, from 1, of the innermost function that holds `line`, with its decorators.

    A callback counts as part of the function that it stands in. None for a line outside any function.
    """
    if not 1 <= line <= len(lines):
        return None
    callback = None
    for start in _openers(lines, line - 1):
        header = _header(lines, start)
        if not _is_function(header):
            continue
        found = range(_first_decorator(lines, start) + 1, _end(lines, start) + 2)
        if line not in found:
            continue
        if not _is_callback(header):
            return found
        callback = callback or found
    return callback


def opens_function(lines: Sequence[str], line: int) -> bool:
    return _is_function(_header(lines, line - 1))


def _text(line: str) -> str:
    return line[:_WIDTH].strip()


def _depth(line: str) -> int:
    start = line[:_WIDTH].expandtabs()
    return len(start) - len(start.lstrip())


def _openers(lines: Sequence[str], index: int) -> Iterator[int]:
    """The line itself, and then each line above it that is indented less than all in between."""
    last = min(len(lines) - 1, index + REACH)
    while index < last and (not _text(lines[index]) or _DECORATES.match(_text(lines[index]))):
        index += 1
    depth = _depth(lines[index])
    for above in range(index, max(-1, index - REACH), -1):
        text = _text(lines[above])
        if not text or _depth(lines[above]) > depth:
            continue
        if above < index and _ASIDE.match(text):
            continue
        depth = _depth(lines[above])
        if _CARRIES_ON.match(text) or _CLOSES.match(text):
            continue
        yield above
        depth -= 1
        if depth < 0:
            return


def _header(lines: Sequence[str], start: int) -> str:
    """The line with what carries it on, such as wrapped parameters or a brace on its own line."""
    header = _text(lines[start])
    for following in lines[start + 1 : start + 30]:
        is_open = header.count("(") > header.count(")") and not _OPENS_A_BODY.search(header[-_WIDTH:])
        if not (is_open or re.match(r"\{$|throws\b", _text(following))):
            break
        header = f"{header} {_text(following)}"
    return header


def _is_function(header: str) -> bool:
    if _CONTROL.match(header) or _ASIDE.match(header):
        return False
    if _DEFINES.match(header):
        return True
    is_type = _TYPE.search(header.partition("(")[0]) and not header.startswith("struct ")
    return not is_type and bool(_OPENS_A_BODY.search(header[-_WIDTH:]))


def _is_callback(header: str) -> bool:
    return header.count("(") > header.count(")") or bool(re.search(r"\bdo\s*\|", header))


def _end(lines: Sequence[str], start: int) -> int:
    depth, end = _depth(lines[start]), start
    for below in range(start + 1, min(len(lines), start + REACH)):
        text = _text(lines[below])
        if not text:
            continue
        if _depth(lines[below]) > depth or (
            _depth(lines[below]) == depth and (_CARRIES_ON.match(text) or _CLOSES.match(text))
        ):
            end = below
        elif not _ASIDE.match(text):
            break
    return end


def _first_decorator(lines: Sequence[str], start: int) -> int:
    while start and _DECORATES.match(_text(lines[start - 1])):
        start -= 1
    return start
