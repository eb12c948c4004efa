"""Tells prose from code and hidden comments, because findings quote the very markers that we look for.

Parsers search a mask: a copy of the text, of the same length, with the quoted parts blanked out.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

PROSE, FENCE, SPAN, COMMENT = "prose", "fence", "span", "comment"

_TOKEN = r"(?m)^([ \t>]*(?:[-*] |\d{1,3}\. )?)(`{3,}(?=[^`\n]*$)|~{3,})|<!--|\\[\\`<]|`+"
_TAG_WITH_A_TITLE = r'<\w{1,9} title="[^"<>\n]{0,200}">'  # a backtick in there opens no code span
_INVISIBLE = "[\x00-\x08\x0b-\x1f\x7f\u200b\ufeff\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
_LONGEST_SPAN_MARK = 5  # each length costs one scan of the line


def normal(body: str) -> str:
    """One kind of line end, and none of the characters that hide text or steer a terminal."""
    return re.sub(_INVISIBLE, "", body.replace("\r\n", "\n").replace("\r", "\n"))


@lru_cache(maxsize=64)
def pieces(text: str) -> tuple[tuple[str, str], ...]:
    """The text as (kind, part) pairs that add up to it. A code span never crosses a line."""
    found: list[tuple[str, str]] = []
    token = re.compile(f"{_TOKEN}|{_TAG_WITH_A_TITLE}")
    unclosed: dict[str, int] = {}  # for a mark, the position up to which nothing closes it
    done = position = line_end = 0
    while match := token.search(text, position):
        position = match.end()
        if line_end < position:
            line_end = _end_of_line(text, position)
        if match[2]:
            kind, end = FENCE, _fence_end(text, match, line_end)
        elif match[0] == "<!--":
            kind, end = COMMENT, _comment_end(text, match, unclosed)
        else:
            kind, end = SPAN, _span_end(text, match, line_end, unclosed)
        if end:
            found += [(PROSE, text[done : match.start()]), (kind, text[match.start() : end])]
            done = position = end
    return tuple(piece for piece in [*found, (PROSE, text[done:])] if piece[1])


def _end_of_line(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _fence_end(text: str, opener: re.Match[str], line_end: int) -> int | None:
    if opener.end() == line_end and text[line_end : line_end + 20].lstrip("\n> ").startswith("</details>"):
        return None  # the real end of a block that a fence inside it closed early
    quoted = ">" in opener[1]
    closer = re.compile(r"\n([ \t>]*)(`{3,}|~{3,})[ \t]*(?=\n|\Z)" + (r"|(?=\n(?![ \t]*>))" if quoted else ""))
    for match in closer.finditer(text, line_end):
        if match[2] is None:
            return match.end()  # the quotation ended
        level = quoted or (not match[1].strip(" ") and len(match[1]) <= len(opener[1]) + 3)
        if level and match[2].startswith(opener[2]):
            return match.end()
    return len(text)


def _comment_end(text: str, opener: re.Match[str], unclosed: dict[str, int]) -> int | None:
    end = -1 if "<!--" in unclosed else text.find("-->", opener.start() + 2)
    if end >= 0:
        return end + 3
    unclosed["<!--"] = len(text)
    starts_line = opener.start() == 0 or text[opener.start() - 1] == "\n"
    return len(text) if starts_line else None  # GitHub hides all that follows such a line


def _span_end(text: str, opener: re.Match[str], line_end: int, unclosed: dict[str, int]) -> int | None:
    mark = opener[0]
    if mark[0] != "`" or len(mark) > _LONGEST_SPAN_MARK or unclosed.get(mark) == line_end:
        return None
    if closer := re.compile(f"(?<!`){mark}(?!`)").search(text, opener.end(), line_end):
        return closer.end()
    unclosed[mark] = line_end
    return None


def mask(text: str, *, keep_spans: bool = False) -> str:
    """Hidden comments become spaces and code becomes NULs, so that positions still hold."""
    kept = (PROSE, SPAN) if keep_spans else (PROSE,)
    return "".join(
        part if kind in kept else (" " if kind == COMMENT else "\0") * len(part) for kind, part in pieces(text)
    )


def comments(text: str) -> str:
    """What the hidden comments say, one after the other, each starting a line."""
    return "\n".join(part[4:].removesuffix("-->").strip() for kind, part in pieces(text) if kind == COMMENT)


def without_comments(text: str) -> str:
    return "".join(part for kind, part in pieces(text) if kind != COMMENT)


def unquote(text: str) -> str:
    """Without blockquote marks, which bots use as frames. A `>` that is part of the code stays."""
    parts = []
    for kind, part in pieces("\n" + text):
        if kind == FENCE:
            depth = part[: len(part) - len(part.lstrip(" \t>"))].count(">")
            parts.append(re.sub(f"(?m)^(?: {{0,3}}> ?){{0,{depth}}}", "", part))
        else:
            parts.append(re.sub(r"\n(?: {0,3}> ?)+", "\n", part))
    return "".join(parts)[1:]


def without_quotes(text: str) -> str:
    """Only the writer's own words."""
    return cut(text, (match.span() for match in re.finditer(r"(?m)^ {0,3}>.*\n?", mask(text))))


def cut(text: str, ranges: Iterable[tuple[int, int]]) -> str:
    """Without `ranges`, which come in order of their starts and may overlap."""
    kept, position = [], 0
    for start, end in ranges:
        kept.append(text[position:start])
        position = max(position, end)
    return "".join(kept) + text[position:]


def sections(text: str, starts: Iterable[re.Match[str]]) -> list[tuple[re.Match[str], str]]:
    """Each match, with the text between it and the next."""
    marks = list(starts)
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    return [(mark, text[mark.end() : end]) for mark, end in zip(marks, ends)]


def fenced(block: str) -> tuple[str, str]:
    """A fenced block's language and code."""
    first, *lines = block.split("\n")
    if lines and re.fullmatch(r"[ \t>]*(?:`{3,}|~{3,})[ \t]*", lines[-1]):
        lines.pop()
    indent = first[: len(first) - len(first.lstrip(" "))]
    return first.lstrip(" \t>`~").strip().lower(), "\n".join(line.removeprefix(indent) for line in lines)
