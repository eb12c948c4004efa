"""A shape of code, such as `requests.get(…)`, and the places that have it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from sweeploop.sweep.lexer import CLOSER_OF, DOTS, Code, is_string, is_word

ONE = "$_"  # stands for a name or a literal
ANY = "…"  # stands for all that is between two brackets
DEFINERS = ("def", "function", "func", "fn", "fun", "class")
Confidence = Literal["high", "possible"]
_LONGEST_CALL = 300  # tokens that are read of its arguments
_BINARY_MODE = re.compile(r"""["'](?:[rwax]\+?b|[rwax]b\+)["']""")


class Arguments(NamedTuple):
    positional: int
    keywords: set[str]
    built: set[int]  # the positions of strings that are formatted or joined
    binary: bool  # one is a file mode such as "rb", which makes it another kind of call


class Shape(NamedTuple):
    """The ledger stores it as a JSON list, so a new field goes last and has a default."""

    family: str
    tokens: list[str]
    needs: list[str]  # what every flagged statement has too, and the comment quotes or the fix took out
    cures: list[str]  # what none of them has, and the comment quotes or the fix put in
    most_arguments: int | None = None  # of a call
    keywords: Sequence[str] = ()
    built: Sequence[int] = ()
    binary: bool = False
    bare: bool = False  # the flagged calls are whole statements, whose result nothing uses

    def spell(self) -> str:
        text = re.sub(r" ?(\.|::|->|[(\[]) | (?=[)\],:;!])", r"\1", " ".join(self.tokens))
        return " ".join(text.split())


class Match(NamedTuple):
    lines: range
    confidence: Confidence


def matches(shape: Shape, code: Code) -> Iterator[Match]:
    head = shape.tokens[: (*shape.tokens, ANY).index(ANY)]
    fixed = [offset for offset, token in enumerate(head) if token != ONE]
    if not fixed:
        return
    pivot = min(fixed, key=lambda offset: len(code.places.get(head[offset], ())))
    for index in code.places.get(head[pivot], ()):
        tokens = _fit(shape, code, index - pivot)
        confidence = tokens and _confidence(shape, code, tokens)
        if tokens and confidence:
            yield Match(range(code.lines[tokens[0]], code.lines[tokens[-1]] + 1), confidence)


def _fit(shape: Shape, code: Code, start: int) -> range | None:
    """The tokens that have the shape, from `start` on."""
    index = start
    for token in shape.tokens:
        if token == ANY:
            index = code.partner.get(index - 1, -1)
        elif token == code.text(index) or (token == ONE and is_atom(code, index)):
            index += 1
        else:
            return None
    if _is_another_thing(code, start):
        return None
    return range(start, index)


def _is_another_thing(code: Code, start: int) -> bool:
    """`zip.open(` and `def open(` are not `open(`."""
    return code.is_name(start) and code.text(start - 1) in (*DOTS, *DEFINERS)


def _confidence(shape: Shape, code: Code, tokens: range) -> Confidence | None:
    """None for a place that visibly differs from the flagged ones where it matters."""
    around = statement(code, tokens)
    present = set(code.texts[around.start : around.stop])
    if not present.issuperset(shape.needs) or any(holds(present, cure) for cure in shape.cures):
        return None
    if shape.bare and not is_bare(code, tokens):
        return "possible"
    if shape.most_arguments is None:
        return "high"
    given = arguments(code, code.texts.index("(", tokens.start))
    if given.binary != shape.binary or not given.built.issuperset(shape.built):
        return None
    has_more = given.positional > shape.most_arguments or not given.keywords.issubset(shape.keywords)
    if has_more:
        return "possible"
    return "high"


def holds(tokens: set[str], wanted: str) -> bool:
    """A piece of a format, such as `%w`, is looked for inside strings."""
    if wanted.startswith("%"):
        return any(wanted in token for token in tokens)
    return wanted in tokens


def statement(code: Code, tokens: range) -> range:
    """The whole lines that those tokens are on."""
    whole = code.on_lines(code.lines[tokens[0]], code.lines[tokens[-1]])
    return range(max(whole.start, tokens.start - _LONGEST_CALL), min(whole.stop, tokens.start + _LONGEST_CALL))


def is_bare(code: Code, tokens: range) -> bool:
    whole = statement(code, tokens)
    is_receiver = all(
        code.is_name(i) or code.texts[i] in (*DOTS, "self", "this") for i in range(whole.start, tokens.start)
    )
    return is_receiver and code.texts[tokens.stop : whole.stop] in ([], [";"])


def is_atom(code: Code, index: int) -> bool:
    text = code.text(index)
    return code.is_name(index) or is_string(text) or text[:1].isdigit()


def arguments(code: Code, opener: int) -> Arguments:
    positional, keywords = [], set()
    for tokens in _split(code, opener):
        if is_word(tokens[0]) and tokens[1:2] in (["="], [":"]):
            keywords.add(tokens[0])
        else:
            positional.append(tokens)
    built = {position for position, tokens in enumerate(positional) if _is_built(tokens)}
    binary = any(_BINARY_MODE.fullmatch(token) for tokens in _split(code, opener) for token in tokens)
    return Arguments(len(positional), keywords, built, binary)


def _split(code: Code, opener: int) -> list[list[str]]:
    """Each argument's own tokens, without those in brackets."""
    end = min(code.partner.get(opener, opener), opener + _LONGEST_CALL)
    parts: list[list[str]] = [[]]
    index = opener + 1
    while index < end:
        text = code.texts[index]
        if text == ",":
            parts.append([])
        else:
            parts[-1].append(text)
        if text in CLOSER_OF:
            index = code.partner.get(index, index)
        index += 1
    return [part for part in parts if part]


def _is_built(tokens: list[str]) -> bool:
    strings = list(filter(is_string, tokens))
    interpolates = any(re.match(r"""r?[f$]r?["']|`.*\$\{""", string) for string in strings)
    return interpolates or (bool(strings) and len(strings) < len(tokens))
