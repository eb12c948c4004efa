"""Text to tokens, in one pass of one regular expression for each language."""

from __future__ import annotations

import re
from itertools import accumulate
from sys import intern
from typing import NamedTuple

from sweeploop.sweep.syntax.languages import Language

WORD, KEYWORD, STRING, NUMBER, SYMBOL = "word", "keyword", "string", "number", "symbol"
TOUCHING, SPACE, LINE_BREAK = 0, 1, 2
OPERATOR = r"[=!]==?|\.\.\.?|\?\.|\?\?|::|->|=>|<-|&&|\|\||\+\+|--|\*\*|!!|<<|[-+*/%&|^<>:]="
DOTS = (".", "?.", "::", "->")


class Tokens(NamedTuple):
    """Parallel lists, which cost a fraction of an object for each token. Comments are gone."""

    texts: list[str]
    kinds: list[str]
    lines: list[int]
    gaps: list[int]  # what parts a token from the one before it
    commented: set[int]  # the tokens that follow a comment


def lex(text: str, language: Language, first_line: int = 1) -> Tokens:
    """Never fails: a character that fits no rule is a symbol."""
    pattern = re.compile(
        rf"((?:\s+|\\\n|{language.comment})*)"
        rf"(?:({language.string})|({language.word})|(\d\w*(?:\.\d\w*)?)|({OPERATOR}|\S)|\Z)"
    )
    keywords = frozenset(language.keywords.split())
    tokens = Tokens([], [], [], [], set())
    texts, kinds, _, gaps, commented = tokens
    breaks: list[int] = []
    pending, previous = first_line, ""
    for gap, string, *_, word, number, symbol in pattern.findall(text):
        if word:
            token = word.lower() if language.ignore_case else word
            kind = KEYWORD if token in keywords and previous not in DOTS else WORD
        elif symbol:
            token, kind = symbol, SYMBOL
        elif string or number:
            token, kind = (string, STRING) if string else (number, NUMBER)
        else:
            break
        if gap and not gap.isspace():
            commented.add(len(texts))
        newlines = gap.count("\n")
        texts.append(previous := intern(token))
        kinds.append(kind)
        gaps.append(LINE_BREAK if newlines and "\\\n" not in gap else SPACE if gap else TOUCHING)
        breaks.append(pending + newlines)
        pending = string.count("\n")
    tokens.lines.extend(accumulate(breaks))
    return tokens
