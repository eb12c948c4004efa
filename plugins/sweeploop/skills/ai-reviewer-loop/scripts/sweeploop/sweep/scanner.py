"""Runs stated expressions over texts, as a program of its own, since nothing can interrupt `re` from a thread.

It reads `texts` and `jobs` as JSON and prints one line for each job: for each of its texts that matches, a list
of [first line, last line, whether `unless` cleared it]. It imports nothing of ours, so that it starts at once.
"""

from __future__ import annotations

import faulthandler
import json
import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

_SECONDS = 4.0  # for one pattern
_CHARACTERS_A_SECOND = 2_000_000  # what a large pull request adds to that
_PIECE = re.compile(r"\\.|\[\^?\]?(?:[^\]\\]|\\.)*\]|\{[\d,]*\}|.", re.DOTALL)  # of an expression
_LITERAL = re.compile(r"[\w =:<>\"'/@-]|\\[^\w\s]")
_LINE_BREAK = re.compile(r"\n|(?<!\\)(?:\\\\)*\\n")


class Text:
    def __init__(self, whole: str) -> None:
        self.whole, self.lines = whole, whole.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset)

    def lines_with(self, word: str) -> Iterator[int]:
        offset = self.whole.find(word)
        while offset >= 0:
            line = self.line_at(offset)
            yield line
            offset = self.whole.find(word, self.starts[line])


class Expression:
    def __init__(self, source: str) -> None:
        self.compiled = re.compile(source, re.MULTILINE)
        self.is_across_lines = bool(_LINE_BREAK.search(source))
        self.word = required_word(source)

    def spans(self, text: Text) -> list[tuple[int, int]]:
        """The first and last line of each match, in order. White space at its ends does not count."""
        if not self.is_across_lines:
            lines = text.lines_with(self.word)
            return [(line, line) for line in lines if self.compiled.search(text.lines[line - 1])]
        spans: dict[int, int] = {}
        for match in self.compiled.finditer(text.whole):
            start = match.end() - len(match[0].lstrip() or match[0])
            end = start + max(len(match[0].strip()) - 1, 0)
            spans[text.line_at(start)] = text.line_at(end)
        return list(spans.items())


def required_word(source: str) -> str:
    """Characters that every match must hold, so that most lines need not be tried. Empty if none are certain.

    An expression that may be endless gets none, so that it is refused now rather than by some later file.
    """
    has_flags_or_codes = re.search(r"\(\?[aiLmsux#]|\\[\dxuUN]", source)
    may_be_endless = re.search(r"(?<!\\)\)[*+{]", source) or len(re.findall(r"(?<!\\)[*+{]", source)) > 3
    if has_flags_or_codes or may_be_endless:
        return ""
    depth, runs = 0, [""]
    for piece in _PIECE.findall(source):
        depth += (piece == "(") - (piece == ")")
        if depth == 0 and piece == "|":
            return ""
        if piece[0] in "?*{":
            runs[-1] = runs[-1][:-1]
        if depth == 0 and _LITERAL.fullmatch(piece):
            runs[-1] += piece[-1]
        else:
            runs.append("")
    return max(runs, key=len)


def main() -> None:
    request = json.load(sys.stdin)
    texts = [Text(whole) for whole in request["texts"]]
    for job in request["jobs"]:
        size = sum(len(texts[number].whole) for number in job["texts"])
        # This watchdog needs no lock of the interpreter's, and works on Windows too.
        faulthandler.dump_traceback_later(_SECONDS + size / _CHARACTERS_A_SECOND, exit=True)
        like, unless = Expression(job["like"]), job["unless"] and Expression(job["unless"])
        candidates = [number for number in job["texts"] if like.word in texts[number].whole]
        found = {number: _sites(texts[number], like, unless, job["within"]) for number in candidates}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps({number: sites for number, sites in found.items() if sites}), flush=True)


def _sites(text: Text, like: Expression, unless: Expression | None, within: int | str) -> list[tuple[int, int, bool]]:
    spans = like.spans(text)
    if not (spans and unless):
        return [(first, last, False) for first, last in spans]
    reach = len(text.lines) if isinstance(within, str) else within
    cures = unless.spans(text)
    ends = [last for _, last in cures]
    sites = []
    for first, last in spans:
        nearest = bisect_left(ends, first - reach)
        cleared = nearest < len(cures) and cures[nearest][0] <= last + reach
        sites.append((first, last, cleared))
    return sites


if __name__ == "__main__":
    main()
