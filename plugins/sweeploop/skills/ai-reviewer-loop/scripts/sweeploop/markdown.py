"""The one Markdown reader. It tells prose from code, quotations and hidden comments.

Findings quote the very markers that we look for, so parsers search a mask: a copy of the text,
of the same length, with the quoted parts blanked out. Everything here takes linear time.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["prose", "fence", "span", "comment"]

_FENCE_OPENER = r"(?m)^([ \t>]*(?:[-*] |\d{1,3}\. )?)(`{3,}(?=[^`\n]*$)|~{3,})"
_TAG_WITH_A_TITLE = r'<\w{1,9} title="[^"<>\n]{0,200}">'  # a backtick in there opens no code span
_TOKEN = rf"{_FENCE_OPENER}|<!--|\\[\\`<]|`+|{_TAG_WITH_A_TITLE}"
_FENCE_CLOSER = r"\n([ \t>]*)(`{3,}|~{3,})[ \t]*(?=\n|\Z)"
_END_OF_QUOTATION = r"(?=\n(?![ \t]*>))"
_QUOTED_LINE = r"(?m)^[ \t]{0,3}>.*\n?"
_STRUCK_OUT = r"~~[^~]+~~|(?<![\w~])~(?=[^\s~])[^~\n]*(?<=\S)~(?![\w~])"
_DISOWNING_TAG = r"(?i)<(/?)(?:s|del|strike|q|blockquote)(?: [^<>\n]*)?>"
_IN_QUOTATION_MARKS = r"""["“„][^"“”„\n]*["”“]|«[^«»\n]*»|「[^「」\n]*」|‘[^‘\n]*’(?!\w)"""
_IN_APOSTROPHES = r"(?<![\w'])'(?=\w)(?:[^'\n]|(?<=\w)'(?=\w))*'(?!\w)"
_INVISIBLE = "[\x00-\x08\x0b-\x1f\x7f\u200b\ufeff\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
_LONGEST_SPAN_MARK = 5  # each length costs one scan of the line


class Piece(NamedTuple):
    kind: Kind
    text: str


class Block(NamedTuple):
    language: str  # in lower case; "suggestion" for a patch that GitHub can apply
    code: str


def normal(body: str) -> str:
    """One kind of line end, and none of the characters that hide text or steer a terminal."""
    return re.sub(_INVISIBLE, "", body.replace("\r\n", "\n").replace("\r", "\n"))


@lru_cache(maxsize=64)
def pieces(text: str) -> tuple[Piece, ...]:
    """The pieces that add up to `text`, which is `normal`. A code span never crosses a line."""
    found: list[Piece] = []
    token = re.compile(_TOKEN)
    unclosed: dict[str, int] = {}  # for a mark, the position up to which nothing closes it
    done = position = line_end = 0
    while match := token.search(text, position):
        position = match.end()
        if line_end < position:
            line_end = _end_of_line(text, position)
        kind: Kind
        if match[2]:
            kind, end = "fence", _fence_end(text, match, line_end)
        elif match[0] == "<!--":
            kind, end = "comment", _comment_end(text, match, unclosed)
        else:
            kind, end = "span", _span_end(text, match, line_end, unclosed)
        if end:
            found.append(Piece("prose", text[done : match.start()]))
            found.append(Piece(kind, text[match.start() : end]))
            done = position = end
    found.append(Piece("prose", text[done:]))
    return tuple(piece for piece in found if piece.text)


def _end_of_line(text: str, position: int) -> int:
    end = text.find("\n", position)
    if end < 0:
        return len(text)
    return end


def _fence_end(text: str, opener: re.Match[str], line_end: int) -> int | None:
    bare = opener.end() == line_end
    if bare and text[line_end : line_end + 20].lstrip("\n> ").startswith("</details>"):
        return None  # the real end of a block that a fence inside it closed early
    margin, mark = opener[1], opener[2]
    quoted = ">" in margin
    closer = _FENCE_CLOSER
    if quoted:
        closer += f"|{_END_OF_QUOTATION}"
    for match in re.compile(closer).finditer(text, line_end):
        if match[2] is None:
            return match.end()
        aligned = not match[1].strip(" ") and len(match[1]) <= len(margin) + 3
        if (quoted or aligned) and match[2].startswith(mark):
            return match.end()
    return len(text)


def _comment_end(text: str, opener: re.Match[str], unclosed: dict[str, int]) -> int | None:
    if "<!--" not in unclosed:
        end = text.find("-->", opener.start() + 2)
        if end >= 0:
            return end + 3
        unclosed["<!--"] = len(text)
    starts_line = opener.start() == 0 or text[opener.start() - 1] == "\n"
    if starts_line:
        return len(text)  # GitHub hides all that follows such a line
    return None


def _span_end(text: str, opener: re.Match[str], line_end: int, unclosed: dict[str, int]) -> int | None:
    mark = opener[0]
    if mark[0] != "`" or len(mark) > _LONGEST_SPAN_MARK or unclosed.get(mark) == line_end:
        return None
    closer = re.compile(f"(?<!`){mark}(?!`)").search(text, opener.end(), line_end)
    if closer:
        return closer.end()
    unclosed[mark] = line_end
    return None


def mask(text: str, *, keep_spans: bool = False) -> str:
    """Hidden comments become spaces and code becomes NULs, so that positions still hold."""
    parts = []
    for kind, part in pieces(text):
        if kind == "prose" or (kind == "span" and keep_spans):
            parts.append(part)
        elif kind == "comment":
            parts.append(" " * len(part))
        else:
            parts.append("\0" * len(part))
    return "".join(parts)


def without(text: str, *kinds: Kind) -> str:
    return "".join(piece.text for piece in pieces(text) if piece.kind not in kinds)


def comments(text: str) -> str:
    """What the hidden comments say, one after the other, each starting a line."""
    hidden = (piece.text for piece in pieces(text) if piece.kind == "comment")
    return "\n".join(comment[4:].removesuffix("-->").strip() for comment in hidden)


def blocks(text: str) -> list[Block]:
    """Every block of fenced code."""
    return [block(piece.text) for piece in pieces(unquote(text)) if piece.kind == "fence"]


def block(fence: str) -> Block:
    """Reads one piece of the kind `fence`."""
    first, *lines = fence.split("\n")
    if lines and re.fullmatch(r"[ \t>]*(?:`{3,}|~{3,})[ \t]*", lines[-1]):
        lines.pop()
    margin = re.split("[`~]", first, maxsplit=1)[0]
    language = first[len(margin) :].lstrip("`~").strip().lower()
    indent = " " * len(margin)
    return Block(language, "\n".join(line.removeprefix(indent) for line in lines))


def unquote(text: str) -> str:
    """Without blockquote marks, which bots use as frames. A `>` that is part of the code stays."""
    parts = []
    for kind, part in pieces("\n" + text):
        if kind == "fence":
            depth = part[: len(part) - len(part.lstrip(" \t>"))].count(">")
            parts.append(re.sub(f"(?m)^(?: {{0,3}}> ?){{0,{depth}}}", "", part))
        else:
            parts.append(re.sub(r"\n(?: {0,3}> ?)+", "\n", part))
    return "".join(parts)[1:]


def without_quotes(text: str) -> str:
    """Without the lines that quote somebody else."""
    return cut(text, (match.span() for match in re.finditer(_QUOTED_LINE, mask(text))))


def own_words(text: str) -> str:
    """What the writer says and stands by: nothing quoted, struck out, hidden or in code."""
    words = without(without_quotes(normal(text)), "fence", "span", "comment")
    words = cut(words, _disowned_by_tags(words))
    return re.sub(f"{_STRUCK_OUT}|{_IN_QUOTATION_MARKS}|{_IN_APOSTROPHES}", " ", words)


def _disowned_by_tags(text: str) -> list[tuple[int, int]]:
    ranges, opened = [], []
    for tag in re.finditer(_DISOWNING_TAG, text):
        if not tag[1]:
            opened.append(tag.start())
        elif opened:
            ranges.append((opened.pop(), tag.end()))
    return sorted([*ranges, *((start, len(text)) for start in opened)])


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
