"""Where the expression around a token starts and ends, and what sort of value it is.

Every walk is bounded, so looking at one token takes constant time on any input.
"""

from __future__ import annotations

import re

from sweeploop.sweep.syntax.lexer import DOTS, KEYWORD, NUMBER, STRING, SYMBOL, TOUCHING, WORD
from sweeploop.sweep.syntax.source import CLOSERS, FUNCTION_WORDS, OPENERS, Source

NULLS = ("None", "null", "nil", "undefined", "NULL", "nullptr")
BOOLEANS = ("True", "False", "true", "false")
SELVES = ("self", "this", "cls", "$this")
_PREFIXES = ("!", "!!", "-", "&", "*", "not", "new", "await", "typeof", "mut")
_REACH = 40


def call_bracket(source: Source, index: int) -> int | None:
    """The bracket that holds the arguments, if the word at `index` is called."""
    after = index + 1
    following = source.beside(index, 1)
    generic = following == "<" and source.gaps[after] == TOUCHING
    if generic or (following == "::" and source.text(after + 1) == "<"):
        ends = (i for i in range(after, after + _REACH) if source.text(i) == ">")
        return next((i + 1 for i in ends if source.text(i + 1) == "("), None)
    macro = following in OPENERS and source.texts[index].endswith("!")
    return after if following == "(" or macro else None


def chain_start(source: Source, index: int) -> int:
    """From any link of `a.b(c)[d].e`, the `a`."""
    for _ in range(_REACH):
        text, before = source.texts[index], source.beside(index, -1)
        if text in CLOSERS and index in source.partner:
            index = source.partner[index]
        elif before in DOTS and source.beside(index, -2):
            index -= 2
        elif text in ("(", "[", *DOTS) and ends_value(source, index - 1) and before:
            index -= 1
        else:
            break
    return index


def chain_end(source: Source, index: int) -> int:
    """From any link of `a.b(c)[d].e`, the `e`."""
    for _ in range(_REACH):
        index = max(index, source.partner.get(index, index))
        after = source.beside(index, 1)
        if source.kinds[index] == WORD and (bracket := call_bracket(source, index)):
            index = bracket
        elif after in DOTS and source.beside(index, 2):
            index += 2
        elif after in ("(", "["):
            index += 1
        else:
            break
    return index


def ends_value(source: Source, index: int) -> bool:
    """Whether an operator after this token would have a left side."""
    return index >= 0 and (source.kinds[index] in (WORD, STRING) or source.texts[index] in ")]")


def left_operand(source: Source, index: int) -> range:
    """The value before an operator."""
    return range(chain_start(source, index - 1), index) if source.beside(index, -1) else range(0)


def right_operand(source: Source, index: int) -> range:
    """The value after an operator."""
    start = index
    while source.beside(start, 1) in _PREFIXES and start - index < _REACH:
        start += 1
    if source.beside(start, 1) in ("", ",", ";", *CLOSERS):
        return range(0)
    return range(index + 1, chain_end(source, start + 1) + 1)


def element_from(source: Source, start: int) -> range:
    """From `start` to the next comma, or to the end of its bracket or statement."""
    index = start
    for _ in range(_REACH * 2):
        text = source.beside(index - 1, 1)
        if text in ("", ",", ";", *CLOSERS):
            break
        if source.bracket[index] < 0 and (index in source.block_braces or _opens(source, index)):
            break
        index = source.partner.get(index, index) + 1
    return range(start, index)


def elements_after(source: Source, index: int) -> list[range]:
    """The comma-separated values after a bracket or a keyword."""
    elements: list[range] = []
    while len(elements) < _REACH // 4 and (element := element_from(source, index + 1)):
        elements.append(element)
        index = element.stop
        if source.text(index) != ",":
            break
    return elements


def value_kind(source: Source, value: range) -> str:
    """A coarse type, as far as the spelling shows it."""
    if not value:
        return "nothing"
    first, last = source.texts[value[0]], source.texts[value[-1]]
    if first in ("*", "**", "...") or last == "...":
        return "spread"
    top = [i for i in value[:_REACH] if source.bracket[i] == source.bracket[value[0]]]
    texts = [source.texts[i] for i in top]
    if first in FUNCTION_WORDS or first in ("|", "||", "move") or "=>" in texts:
        return "function"
    if strings := [source.texts[i] for i in top if source.kinds[i] == STRING]:
        return _string_kind(source, strings, texts)
    if source.kinds[value[-1]] == NUMBER and len(value) <= 1 + (first == "-"):
        return "number"
    if first in ("[", "{") and source.partner.get(value[0]) == value[-1]:
        return "container"
    if first == "(" and source.partner.get(value[0]) == value[-1]:
        return "group"
    if len(value) == 1 and first in (*NULLS, *BOOLEANS):
        return "null" if first in NULLS else "boolean"
    return _reference_kind(source, top, texts)


def _string_kind(source: Source, strings: list[str], texts: list[str]) -> str:
    marker = {"ruby": r'^".*#\{', "swift": r"\\\(", "javascript": r"^`[\s\S]*\$\{"}.get(
        source.language.name, r'^(?:[rR]?[fF]|@?\$)[rR@]?["\']'
    )
    if source.language.name in ("php", "kotlin", "shell"):
        marker = r'^".*\$[{(\w]'
    built = len(texts) > len(strings) and any(text in ("%", "+", "format") for text in texts)
    joined = source.language.name == "php" and "." in texts
    if built or joined or any(re.search(marker, string[:400]) for string in strings):
        return "formatted"
    if len(texts) > len(strings):
        return "expression"
    return "binary mode" if re.fullmatch(r".[rwxa]\+?b\+?.", strings[0]) else "string"


def _reference_kind(source: Source, top: list[int], texts: list[str]) -> str:
    links = (*DOTS, *OPENERS, *CLOSERS, "new", "await", "&")
    if any(source.kinds[i] in (SYMBOL, KEYWORD) and source.texts[i] not in links for i in top):
        return "expression"
    if texts[-1] == ")":
        formats = len(texts) > 2 and texts[-3].lower() in ("format", "format!", "sprintf")
        return "formatted" if formats else "call"
    return "constant" if texts[-1][0].isupper() else "variable"


def _opens(source: Source, index: int) -> bool:
    """Whether this is the colon that ends the header of an indented block."""
    return source.texts[index] == ":" and not source.beside(index, 1)
