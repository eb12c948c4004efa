"""Traits: small facts about one occurrence of an anchor, such as "has the option `timeout`" or "is inside a loop".

A pattern is an anchor plus the traits that a sibling must share and those that it must not add.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from sweeploop.sweep.learn.anchors import Anchor
from sweeploop.sweep.syntax import expressions as ex
from sweeploop.sweep.syntax.lexer import DOTS, KEYWORD, NUMBER, STRING, SYMBOL, WORD
from sweeploop.sweep.syntax.source import BLOCK_WORDS, CLOSERS, Source, Statement

Trait = tuple[str, str]  # an aspect and its value

_LONGEST = 60  # tokens that are read of any one statement or argument
_COMPARISONS = ("==", "!=", "===", "!==", "<", ">", "<=", ">=", "is", "in", "instanceof")
_CONDITIONS = ("if", "elif", "while", "unless", "&&", "||", "and", "or", "assert")
_AFTER_CONDITION = ("", ")", "{", ":", "&&", "||", "and", "or", "else")
_NEUTRAL = (*_CONDITIONS, *_AFTER_CONDITION, *CLOSERS, "(", "[", ",", ";", "=", ":=", "return")  # `use` covers these
_ERRORS = ("e", "err", "error", "ex", "exc", "exception")  # what a caught or returned error is called
_NEGATED = {"!=": "==", "!==": "==="}
_EXITS = {"raise": "raise", "throw": "raise", "return": "return", "continue": "skip", "break": "skip"}


def traits_at(source: Source, index: int, anchor: Anchor) -> frozenset[Trait]:
    if anchor.role == "family":
        own: Iterator[Trait] = chain(
            _reference(source, index, Anchor("call", anchor.name)), [("name", source.texts[index])]
        )
    elif anchor.role == "keyword":
        own = _keyword(source, index)
    elif anchor.role == "operator" or anchor == ("construct", "default"):
        own = _operator(source, index)
    elif anchor == ("construct", "blank"):
        own = _operator(source, index + 1)
    elif anchor == ("construct", "empty"):
        own = _empty_block(source, index)
    else:
        own = _reference(source, index, anchor)
    return frozenset((*own, *_surroundings(source, index)))


def _reference(source: Source, index: int, anchor: Anchor) -> Iterator[Trait]:
    """A name, literal or postfix construct, with the call that it leads to."""
    start, link = ex.chain_start(source, index), index
    if anchor == ("construct", "expansion"):
        yield "form", "assigned" if source.text(index - 1) == "=" else "word"
    elif anchor.role == "construct":
        link = index + (anchor.name == "assertion")
        yield "receiver", source.text(index - 1)
    elif source.beside(index, -1) in DOTS:
        owner = _name_before(source, index - 1)
        known = owner in source.imported or owner[:1].isupper() or source.texts[index - 1] == "::"
        yield ("module" if known and source.text(index - 2) != ")" else "receiver"), owner
        yield "form", "member"
    else:
        yield "form", "new" if source.beside(index, -1) == "new" else "bare"
    while anchor.role in ("module", "field", "variable") and source.beside(link, 1) in DOTS and link < index + 8:
        link += 2 if source.beside(link, 2) else 9
        yield "member", source.text(link)
    link = min(link, len(source.texts) - 1)
    bracket = link if source.texts[link] in ("[", "(") else ex.call_bracket(source, link)
    arguments = ex.elements_after(source, bracket) if bracket else []
    if anchor.role == "call" and not bracket:
        arguments = _bare_arguments(source, index)
    if anchor == ("construct", "assertion"):
        asserted = source.text(source.partner.get(link, link) - 1)
        yield ("clause" if asserted == "type" else "subject"), asserted
    elif bracket or anchor.role == "call":
        yield "called", ""
        yield from _arguments(source, arguments)
    last = source.partner.get(bracket, bracket) if bracket else link
    if source.beside(last, 1) in DOTS:
        yield "then", source.text(last + 2)
    elif source.beside(last, 1) == "[":
        yield "then", "[$_]"
        if source.text(last + 3) == "]" and source.kinds[last + 2] in (STRING, NUMBER):
            yield "literal", source.text(last + 2)
    end = ex.chain_end(source, last if source.texts[last] not in CLOSERS else source.partner.get(last, last))
    yield from _usage(source, start, end, chained=end > last)
    yield from _guards(source, index, [range(start, index), *arguments[:1]])
    if anchor.role == "definition":
        yield from _body(source, source.statement[index])


def _empty_block(source: Source, index: int) -> Iterator[Trait]:
    body = source.statement[index].body
    yield "header", body.kind if body else ""
    yield "body", "explained" if index + 1 in source.commented else "empty"


def _bare_arguments(source: Source, index: int) -> list[range]:
    """Of a call without brackets, as in a shell command."""
    rest = ex.element_from(source, index + 1)
    if not source.language.commands:
        return [] if source.beside(index, 1) in DOTS else ex.elements_after(source, index)
    return [range(i, i + 1) for i in rest[:12] if source.kinds[i] != SYMBOL]


def _arguments(source: Source, arguments: list[range]) -> Iterator[Trait]:
    position = 0
    for argument in arguments:
        first = source.texts[argument[0]]
        if first.startswith("-") and source.kinds[argument[0]] == WORD:
            yield "option", first
        elif len(argument) > 2 and source.texts[argument[1]] in ("=", ":") and source.kinds[argument[0]] == WORD:
            yield from _option(source, argument)
        else:
            position += 1
            kind = ex.value_kind(source, argument)
            yield "holds", kind
            if len(argument) == 1 and first in _ERRORS:
                yield "holds", "error"
            if position <= 2:
                yield f"kind{position}", kind
            if kind in ("string", "number", "boolean", "null"):
                yield "literal", source.spell(argument[:_LONGEST])
            if first == "{":
                for entry in ex.elements_after(source, argument[0]):
                    yield from _option(source, entry)
            yield from _contents(source, argument)
    yield "count", str(position)


def _option(source: Source, entry: range) -> Iterator[Trait]:
    name = source.texts[entry[0]].strip("\"'")
    yield "option", name
    yield "setting", f"{name}={source.spell(entry[2:_LONGEST])}"


def _contents(source: Source, value: range) -> Iterator[Trait]:
    for index in value[:12]:
        text = source.texts[index]
        if source.kinds[index] == WORD and text not in ex.SELVES:
            called, bare = source.text(index + 1) == "(", source.text(index + 2) == ")"
            yield ("calls", text + "()" * bare) if called else ("mentions", text)
        elif source.kinds[index] == STRING:
            yield from (("verb", verb) for verb in re.findall(r"%[a-z]", text[:300]))
            if opening := re.match(r"(?i)\w?\W{1,9}(?:(select|insert|update|delete)\s|\w{2,9}://)", text):
                yield "opens", "SQL" if opening[1] else "URL"


def _operator(source: Source, index: int) -> Iterator[Trait]:
    text = source.texts[index]
    left = ex.left_operand(source, index)
    assigns = text in ("=", ":=", "+=", "-=")
    right = ex.element_from(source, index + 1) if assigns else ex.right_operand(source, index)
    yield "spelling", text
    for side, value in (("left", left), ("right", right)):
        kind = ex.value_kind(source, value)
        yield side, kind
        if side == "right" or not assigns:
            yield "operand", kind
        if kind in ("string", "number", "boolean", "null"):
            yield "literal", source.spell(value[:_LONGEST])
        elif side == "right" and text in ("as", "instanceof") and value:
            yield "type", source.texts[value[-1]]
        else:
            yield from _contents(source, value)
    if source.beside(index - len(left), -1) == "typeof" or source.beside(index, 1) == "typeof":
        yield "calls", "typeof"
    if left and right and not assigns:
        usage = list(_usage(source, left[0], right[-1], chained=False))
        yield from usage
        if text in ("||", "or") and ("use", "tested") not in usage:
            yield "form", "fallback"
        yield from _guards(source, index, [right])
    if assigns and source.bracket[index] >= 0 and source.text(source.bracket[index] - 1) in (*_CONDITIONS, "("):
        yield "use", "tested"


def _keyword(source: Source, index: int) -> Iterator[Trait]:
    statement = source.statement[index]
    header = source.beside(index, 1) == "(" and source.texts[index] in BLOCK_WORDS
    operand = ex.element_from(source, index + 1 + header)
    clauses = [i for i in operand[:_LONGEST] if source.kinds[i] == KEYWORD]
    clauses = [i for i in clauses if source.bracket[i] == source.bracket[operand[0]] and source.texts[i] != "new"]
    if clauses and clauses[0] > operand[0]:
        operand = range(operand[0], clauses[0])
    yield "takes", ex.value_kind(source, operand)
    if operand:
        subject = source.texts[operand[0] + (source.texts[operand[0]] == "new" and len(operand) > 1)]
        yield ("type" if BLOCK_WORDS.get(source.texts[index]) == "catch" else "subject"), subject
        yield from (trait for trait in _contents(source, operand) if trait[1] != subject)
        if source.texts[operand[-1]] == ")" and operand[-1] in source.partner:
            inner = ex.elements_after(source, source.partner[operand[-1]])
            yield from (("holds", ex.value_kind(source, value)) for value in inner)
            yield "count", str(len(inner))
    elif parent := emptied(source, statement):
        yield "header", source.spell(parent.tokens[:2])
    elif source.texts[index] in _EXITS:
        yield "alone", ""
    for i in clauses:
        if source.texts[i] not in ("const", "let", "var", "as", "await", "if", "else", "or", "and"):
            yield "clause", source.texts[i]
    if source.texts[index] in BLOCK_WORDS:
        yield from _body(source, statement)


def emptied(source: Source, statement: Statement) -> Statement | None:
    """The statement whose whole body this one is, if this one only says `pass`."""
    only = len(statement.block.statements) == 1 and source.texts[statement.tokens[0]] == "pass"
    return statement.block.header if only else None


def _body(source: Source, statement: Statement) -> Iterator[Trait]:
    if statement.body is None:
        return
    heads = [source.texts[inner.tokens[0]] for inner in statement.body.statements[:20]]
    if all(head in ("pass", "...", ";", "end") for head in heads):
        yield "body", "explained" if not heads and statement.tokens[-1] in source.commented else "empty"
    elif BLOCK_WORDS.get(heads[0]) == "branch":
        yield "body", "guarded" if len(heads) == 1 or _exits(source, statement.body.statements[0]) else "branch"
    else:
        yield "body", _EXITS.get(heads[0], "work")
    for inner in statement.body.statements[:20]:
        yield from (("exit", way) for way in _exits(source, inner))


def _exits(source: Source, statement: Statement) -> set[str]:
    inner = statement.body.statements[-2:] if statement.body else []
    tokens = [*statement.tokens[:_LONGEST], *(other.tokens[0] for other in inner)]
    return {_EXITS[source.texts[i]] for i in tokens if source.texts[i] in _EXITS}


def _usage(source: Source, start: int, end: int, *, chained: bool) -> Iterator[Trait]:
    """What becomes of the value that spans these tokens."""
    while source.beside(start, -1) in ("new", "await", "&"):
        start -= 1
        yield "prefix", source.texts[start]
    before, after = (_NEGATED.get(text, text) for text in (source.beside(start, -1), source.beside(end, 1)))
    if before not in _NEUTRAL and source.kinds[start - 1] in (SYMBOL, KEYWORD):
        yield "before", before
    if after not in _NEUTRAL and source.kinds[end + 1] in (SYMBOL, KEYWORD):
        yield "after", after
    option = after in ("=", ":") and source.bracket[start] >= 0
    if (option or after in (*_COMPARISONS, "as", "+", "-", "*", "/")) and source.beside(end, 2):
        yield "against", f"{after} {source.texts[end + 2]}"
    yield "use", _use(source, start, before, after)
    if chained:
        yield "chained", ""
    if before in ("=", ":="):
        targets = [source.texts[i] for i in source.statement[start].tokens[:12] if i < start and source.bracket[i] < 0]
        if "," in targets:
            yield "targets", "blank" if targets[-2] == "_" else "several"
    yield from _checks(source, start)


def _checks(source: Source, index: int) -> Iterator[Trait]:
    """Whether the next conditions look at the variable that this statement sets."""
    texts, statement = source.texts, source.statement[index]
    own = statement.tokens[:12]
    sign = next((i for i in own if i < index and texts[i] in ("=", ":=") and source.bracket[i] < 0), None)
    if not sign:  # nothing is set
        return
    for other in statement.block.statements[statement.position + 1 : statement.position + 3]:
        words = [texts[i] for i in other.tokens[:_LONGEST]]
        if words[0] in _CONDITIONS and texts[sign - 1] in words:
            yield "checked", ""


def _use(source: Source, start: int, before: str, after: str) -> str:
    opener = source.beside(start, -2) if before == "(" else "if" if before == ";" and after == "{" else before
    if after in ("=", ":=", "+="):
        return "written"
    if before in _COMPARISONS or after in _COMPARISONS:
        return "compared"
    ternary = after == "?" and source.language.name != "rust"
    if before in ("!", "not") or ternary or after == "&&" or (opener in _CONDITIONS and after in _AFTER_CONDITION):
        return "tested"
    if not before and not after and source.language.name == "rust":
        return "returned"
    if (before in ("", "defer", "go") and after in ("", ";")) or (before == "=" and source.text(start - 2) == "_"):
        return "discarded"
    if before in ("return", "yield", "=>"):
        return "returned"
    if before in ("(", ",", "=", ":") and source.bracket[start] >= 0:
        return "passed"
    return "assigned" if before in ("=", ":=") else "operand"


def _guards(source: Source, index: int, values: list[range]) -> Iterator[Trait]:
    """Whether a condition that governs this token has looked at the same values."""
    texts, statement = source.texts, source.statement[index]
    tokens = [i for value in values for i in value[:8] if source.kinds[i] in (WORD, STRING)]
    names = {texts[i] for i in tokens if source.text(i + 1) != "("}.difference(ex.SELVES) - source.imported
    if not names:
        return
    earlier = [block.header for block in statement.enclosing() if block.header and block.kind == "branch"][:2]
    earlier += statement.block.statements[max(statement.position - 2, 0) : statement.position]
    conditions = [other.tokens[:_LONGEST] for other in earlier if texts[other.tokens[0]] in _CONDITIONS]
    own = statement.tokens[:_LONGEST]
    conditions += [own[:n] for n, i in enumerate(own) if i < index and texts[i] in ("&&", "||", "and", "or", "?")][-1:]
    conditions += [own[n:] for n, i in enumerate(own) if i > index and texts[i] in ("if", "unless")][:1]
    if any(names.issubset(map(texts.__getitem__, condition)) for condition in conditions):
        yield "guarded", ""


def _surroundings(source: Source, index: int) -> Iterator[Trait]:
    texts, statement, bracket = source.texts, source.statement[index], source.bracket[index]
    first = statement.tokens[0]
    blocks = list(statement.enclosing())
    yield "scope", blocks[-1].kind if blocks[0].kind != "class" else "class"
    for block in blocks:
        if block.kind in ("loop", "catch", "try", "finally", "with"):
            yield "inside", block.kind
    if (header := blocks[-1].header) and "async" in map(texts.__getitem__, header.tokens[:_LONGEST]):
        yield "inside", "async"
    if first != index and source.kinds[first] == KEYWORD and texts[first] not in ("const", "let", "var"):
        braceless = BLOCK_WORDS.get(texts[first]) == "loop" and statement.body is None
        yield ("inside", "loop") if braceless else ("head", texts[first])
    if bracket > 0 and source.kinds[bracket - 1] == WORD and texts[bracket - 2] != "def":
        yield "within", texts[bracket - 1]
    own = [i for i in statement.tokens[:_LONGEST] if texts[i] != ";"]
    words = [texts[i] for i in own]
    yield "text", " ".join(words)
    yield "shape", _shape(words, [source.kinds[i] for i in own])


def _shape(texts: list[str], kinds: list[str]) -> str:
    """A statement with the choice of variable names and of literals left open."""
    outline = [
        kind if kind in (STRING, NUMBER) else "$" if kind == WORD and before not in DOTS and after != "(" else text
        for before, text, kind, after in zip(["", *texts], texts, kinds, [*texts[1:], ""])
    ]
    return " ".join(outline)


def _name_before(source: Source, index: int) -> str:
    """The last name of the value that ends before `index`: `b` for both `a.b` and `a.b(c)`."""
    last = index - 1
    return source.text(source.partner[last] - 1 if source.text(last) in CLOSERS and last in source.partner else last)
