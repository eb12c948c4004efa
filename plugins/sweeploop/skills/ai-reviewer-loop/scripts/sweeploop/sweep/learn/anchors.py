"""Anchors: the tokens that a pattern can be built around, and which of them count as the same thing."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.sweep.syntax.expressions import BOOLEANS, NULLS, SELVES, call_bracket, ends_value
from sweeploop.sweep.syntax.lexer import DOTS, KEYWORD, NUMBER, STRING, TOUCHING, WORD
from sweeploop.sweep.syntax.source import FUNCTION_WORDS, Source

# An operator and its negation are one anchor.
_SAME = {"!=": "==", "!==": "===", ">": "<", "<=": "<", ">=": "<", "-=": "+=", ":=": "="}
_BINARY = ("==", "===", "<", "+", "-", "*", "/", "%", "+=", "||", "&&", "??", "<<", "|", "&", "^", "**")
_WORD_OPERATORS = ("in", "is", "as", "instanceof", "or", "and", "like")
_SCAFFOLDING = (
    *FUNCTION_WORDS,
    "if",
    "else",
    "elif",
    "return",
    "const",
    "let",
    "val",
    "mut",
    "pub",
    "not",
    "of",
    "new",
)
_PLUMBING = "len length size str String int list tuple dict append push get join to_string toString Some Ok Err"
_SPELLINGS = {
    "default": ("=",),
    "index": ("[",),
    "assertion": (".",),
    "non-null": ("!", "!!"),
    "blank": ("_",),
    "empty": ("{",),
    "expansion": (),  # any bare `$name` of a shell; the population knows which there are
}


class Anchor(NamedTuple):
    """`role` is call, field, module, constant, variable, definition, keyword, operator, construct or literal.

    One more role, family, stands for all the calls that have a word in their names, such as `deadline`.
    """

    role: str
    name: str

    def spellings(self) -> tuple[str, ...]:
        """The tokens that can be this anchor."""
        if self.role == "construct":
            return _SPELLINGS[self.name]
        return (self.name, *(text for text, same in _SAME.items() if same == self.name))

    @property
    def scaffolding(self) -> bool:
        """Holds code together, and is seldom what is wrong with it."""
        return self.name in (*_SCAFFOLDING, "=", "&&", "and")

    @property
    def plumbing(self) -> bool:
        """Measures, converts or collects a value, as half of all lines do."""
        return self.name in _PLUMBING.split()


def anchor_at(source: Source, index: int) -> Anchor | None:
    text, kind = source.texts[index], source.kinds[index]
    if kind in (STRING, NUMBER) or text in NULLS or text in BOOLEANS:
        return Anchor("literal", text)
    if text == "_":
        return Anchor("construct", "blank") if source.beside(index, 1) in ("=", ":=") else None
    if kind == WORD and source.language.commands and text.startswith("$"):
        return Anchor("construct", "expansion")
    if kind == WORD:
        return None if text in SELVES else Anchor(_role_of_word(source, index), text)
    if kind == KEYWORD:
        binary = text in _WORD_OPERATORS and source.beside(index, -1)
        return Anchor("operator" if binary else "keyword", text)
    return _symbol_anchor(source, index)


def _role_of_word(source: Source, index: int) -> str:
    text, before, after = source.texts[index], source.beside(index, -1), source.beside(index, 1)
    bracket = call_bracket(source, index)
    if before in (*FUNCTION_WORDS[:-1], "class") or (bracket and before not in DOTS and _is_signature(source, bracket)):
        return "definition"
    if bracket or (source.language.commands and before in ("", "-", "|", "(", "&&", "||", ";") and after != "="):
        return "call"
    if before in DOTS:
        return "call" if source.language.name == "ruby" else "field"
    if after in DOTS and (after == "::" or text in source.imported or text[0].isupper()):
        return "module"
    return "constant" if text[0].isupper() or text[0] == "-" else "variable"


def _is_signature(source: Source, bracket: int) -> bool:
    """Whether these are the parameters of a function that is being defined."""
    statement = source.statement[bracket]
    if statement.body is None or statement.body.kind != "function":
        return False
    if source.language.indented or source.language.name == "go":
        return source.bracket[bracket] < 0 and source.texts[statement.tokens[0]] in (*FUNCTION_WORDS, "async")
    after = source.partner.get(bracket, bracket) + 1
    return after in source.block_braces or source.text(after) in (":", "throws", "const", "=>")


def _symbol_anchor(source: Source, index: int) -> Anchor | None:
    text, after = source.texts[index], source.beside(index, 1)
    follows_value = bool(source.beside(index, -1)) and ends_value(source, index - 1)
    touching, bracket = source.gaps[index] == TOUCHING, source.bracket[index]
    if text == "=" and bracket >= 0 and _is_signature(source, bracket):
        return Anchor("construct", "default")
    if text == "=" and bracket >= 0 and source.language.indented:
        return None  # a keyword argument
    if index in source.block_braces and source.partner.get(index) == index + 1:
        return Anchor("construct", "empty")
    if text == "[" and follows_value and touching and after != "]":
        return Anchor("construct", "index")
    if text == "." and after == "(":
        return Anchor("construct", "assertion")
    if text in ("!", "!!") and follows_value and touching:
        return Anchor("construct", "non-null")
    if text in ("<", ">", "*", "&", "|") and (
        touching or source.gaps[min(index + 1, len(source.gaps) - 1)] == TOUCHING
    ):
        return None  # a type parameter, a pointer or a closure
    name = _SAME.get(text, text)
    return Anchor("operator", name) if name in ("=", "!!", "~") or (name in _BINARY and follows_value) else None
