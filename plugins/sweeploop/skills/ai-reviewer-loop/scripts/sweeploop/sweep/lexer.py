"""Text to tokens, in one pass of one regular expression for each language. Comments and layout are dropped."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from sys import intern

from sweeploop.lazy import lazy
from sweeploop.sweep.languages import Language

DOTS = (".", "?.", "::", "->")
CLOSER_OF = {"(": ")", "[": "]", "{": "}"}
CLOSERS = (")", "]", "}")
_OPERATOR = r"[=!]==?|\.\.\.?|\?\.|\?\?|::|->|=>|<-|&&|\|\||\+\+|--|\*\*|!!|<<|[-+*/%&|^<>:]="
_CONSTANTS = "true false True False null nil None undefined NULL nullptr self this $this cls"


class Code:
    """A file's tokens, which are known by their index."""

    def __init__(self, texts: list[str], lines: list[int], keywords: str = "") -> None:
        self.texts, self.lines = texts, lines
        self.keywords = frozenset(f"{keywords} {_CONSTANTS}".split())

    def text(self, index: int) -> str:
        """The token there, or nothing beyond either end."""
        if 0 <= index < len(self.texts):
            return self.texts[index]
        return ""

    def is_name(self, index: int) -> bool:
        """After a dot, a keyword is a name like any other."""
        text = self.text(index)
        return is_word(text) and (text not in self.keywords or self.text(index - 1) in DOTS)

    def on_lines(self, first: int, last: int) -> range:
        """The tokens that start on those lines."""
        return range(bisect_left(self.lines, first), bisect_right(self.lines, last))

    def on_one_line(self, one: int, other: int) -> bool:
        both_exist = min(one, other) >= 0 and max(one, other) < len(self.texts)
        return both_exist and self.lines[one] == self.lines[other]

    @lazy
    def places(self) -> dict[str, list[int]]:
        """Where each token occurs."""
        places: dict[str, list[int]] = {}
        for index, text in enumerate(self.texts):
            places.setdefault(text, []).append(index)
        return places

    @lazy
    def partner(self) -> dict[int, int]:
        """Of each bracket that has one."""
        partner: dict[int, int] = {}
        for opener, closer in CLOSER_OF.items():
            unclosed = []
            for index in sorted([*self.places.get(opener, ()), *self.places.get(closer, ())]):
                if self.texts[index] == opener:
                    unclosed.append(index)
                elif unclosed:
                    partner[index] = unclosed.pop()
                    partner[partner[index]] = index
        return partner


def is_word(token: str) -> bool:
    return bool(re.match(r"[-$@./{]*[^\W\d]", token)) and not is_string(token)


def is_string(token: str) -> bool:
    return len(token) > 1 and token[-1] in "\"'`"


def lex(text: str, language: Language) -> Code:
    """Never fails: a character that fits no rule is a token."""
    pattern = re.compile(
        rf"((?:\s+|\\\n|{language.comment})*)"
        rf"({language.string}|{language.word}|\d\w*(?:\.\d\w*)?|{_OPERATOR}|\S|\Z)"
    )
    found = [match for match in pattern.findall(text) if match[1]]
    texts = [intern(match[1]) for match in found]
    # A token is as many lines below the one before it as that one and the gap between them have breaks.
    breaks = [before.count("\n") + match[0].count("\n") for before, match in zip(["\n", *texts], found)]
    if language.ignore_case:
        texts = [token.lower() for token in texts]
    return Code(texts, list(accumulate(breaks)), language.keywords)


def rows(lines: list[str]) -> Code:
    """Plain text, in which each line that is not blank is one token."""
    filled = {number: " ".join(line.split()) for number, line in enumerate(lines, 1) if line.strip()}
    return Code(list(filled.values()), list(filled))
