"""Patterns and matches in words. `$_` stands for any code."""

from __future__ import annotations

import re

from sweeploop import words
from sweeploop.sweep.learn.aspects import Difference
from sweeploop.sweep.learn.matching import Match
from sweeploop.sweep.learn.pattern import Pattern
from sweeploop.sweep.learn.traits import Trait
from sweeploop.sweep.syntax.lexer import DOTS

_TELLING = 0.5  # how sure we must be that a trait matters before we show it
_CONSTRUCTS = {
    "default": "def $_($_ = $_)",
    "index": "$_[$_]",
    "assertion": "$_.($_)",
    "non-null": "$_!",
    "blank": "_ = $_",
    "empty": "{}",
    "expansion": "$NAME",
}
_DOUBTFUL = 0.2
_KINDS = {
    "formatted": "a formatted string",
    "expression": "an expression",
    "error": "an error",
    "null": "null",
    "binary mode": "binary mode",
    "nothing": "nothing",
}
_TAKE_A_KIND = ("holds", "kind", "operand", "left", "right", "takes", "default")
_PHRASES = {
    "option": "`{}=`",
    "holds": "{} as an argument",
    "kind": "{} as an argument",
    "operand": "{} as an operand",
    "default": "{} as the default",
    "left": "{} on the left",
    "right": "{} on the right",
    "takes": "{} after it",
    "opens": "{} text",
    "count": "{} arguments",
    "use": "its value {}",
    "inside": "an enclosing {} block",
    "scope": "{} scope",
    "body": "a body that is {}",
    "exit": "a {} in its body",
    "targets": "{} targets",
    "guarded": "a guard",
    "checked": "a check of its result",
    "alone": "nothing after it",
    "called": "a call",
    "chained": "a chained call",
    "form": "the {} form",
    "shape": "the same shape",
    "text": "the same text",
    "then": "`{}` after it",
    "before": "`{}` before it",
    "after": "`{}` after it",
    "within": "`{}(...)` around it",
}
_REWORDED = {
    ("body", "work"): "a plain body",
    ("body", "raise"): "a body that raises",
    ("body", "return"): "a body that returns",
    ("body", "skip"): "a body that skips",
    ("body", "branch"): "a body that branches",
    ("count", "1"): "one argument",
    ("count", "more"): "as many arguments",
    ("use", "operand"): "its value in an expression",
}
_PRECAUTIONS = ("option", "clause", "head", "verb", "guarded", "checked")
_LEFT_OUT = ("module", "member", "form", "called", "then", "subject", "spelling", "receiver", "name")


def pattern(learned: Pattern) -> str:
    """Such as "`open($_)` without `encoding=`"."""
    code = _code(learned)
    shown = re.findall(r"[\w$]+", code)
    needs = [trait for trait in _needs(learned) if trait[0] not in _LEFT_OUT and trait[1] not in (*shown, "nothing")]
    if learned.anchor == ("construct", "default"):
        needs = [("default", value) if aspect in ("operand", "right") else (aspect, value) for aspect, value in needs]
    having = " and ".join(list({value: _phrase((aspect, value)) for aspect, value in needs}.values())[:2])
    clauses = [having and f"with {having}", (bar := _bar(learned)) and f"without {bar}"]
    return f"`{code}` {', '.join(filter(None, clauses))}".rstrip()


def why(match: Match, *, high: bool) -> str:
    """What the site shares with the flagged code and, if that leaves doubt, where it differs."""
    learned = match.pattern
    twin = any(aspect == "text" for aspect, _ in match.site.traits & learned.seen)
    same = "same statement as the flagged one" if twin else f"also `{_code(learned)}`"
    if high:
        return f"{same} without {bar}" if not twin and (bar := _bar(learned)) else same
    doubts = sorted(difference for difference in match.differences if difference.trait[0] not in ("shape", "text"))
    doubt = max(doubts, key=learned.clears, default=None)
    if doubt is None or learned.clears(doubt) < _DOUBTFUL:
        return f"{same}, but the comment may be about something else"
    if doubt.how == "misses":
        return f"{same}, but without the `{doubt.trait[1]}` that the fix took out"
    if doubt.how in ("here", "near"):
        return f"{same}, but has `{doubt.trait[1]}`" + " nearby" * (doubt.how == "near")
    return f"{same}, but {'without' if doubt.how == 'lacks' else 'with'} {_phrase(doubt.trait)}"


def _needs(learned: Pattern) -> list[Trait]:
    chances = {trait: learned.clears(Difference("lacks", trait)) for trait in sorted(learned.shared)}
    return sorted((trait for trait in chances if chances[trait] > _TELLING), key=lambda trait: -chances[trait])


def _bar(learned: Pattern) -> str:
    """The one thing that makes a site right: what the fix adds, or what the comment asks for."""
    counts = learned.population.counts(learned.anchor)
    known = {trait for trait in counts if trait[0] in _PRECAUTIONS and any(learned.mention(trait))}
    options = learned.remark.options if learned.anchor.role != "construct" else ()
    known |= {("option", name) for name in options} | learned.gained
    traits = sorted(trait for trait in known - learned.seen if trait[0] in _PRECAUTIONS)
    best = max((Difference("adds", trait) for trait in traits), key=learned.clears, default=None)
    if best and learned.clears(best) > _TELLING:
        return _phrase(best.trait)
    added = [] if learned.cures.replaces_anchor else learned.cures.from_fixes
    return next((f"`{min(cure)}`" for cure in added if len(cure) == 1), "")


def _code(learned: Pattern) -> str:
    role, name = learned.anchor
    shared, needs = dict(sorted(learned.shared)), dict(reversed(_needs(learned)))
    if role == "construct":
        code = _CONSTRUCTS[name]
        return f"{needs['receiver']}{code[2:]}" if needs.get("receiver", "").isidentifier() else code
    if role == "operator":
        return f"{name}$_" if name in ("!!", "~") else f"$_ {shared.get('spelling', name)} {needs.get('type', '$_')}"
    if role == "keyword":
        operand = needs.get("type") or needs.get("subject") or "$_"
        return name if shared.get("takes") == "nothing" else f"{name} {operand}"
    return _reference(learned, shared, needs)


def _reference(learned: Pattern, shared: dict[str, str], needs: dict[str, str]) -> str:
    role, name = learned.anchor
    source, index = learned.flagged[0].source, learned.flagged[0].index
    code = needs.get("name", f"*{name}*") if role == "family" else words.one_line(name, 40)
    if source.language.commands:
        return f"{code} $_" if role == "call" else code
    if shared.get("form") == "member":
        code = f"{shared.get('module') or needs.get('receiver') or '$_'}{source.beside(index, -1)}{code}"
    if source.beside(index, 1) in DOTS and ("member" in needs or "called" in shared):
        code += f"{source.beside(index, 1)}{needs.get('member', '$_')}"
    if "called" in shared:
        code += "()" if shared.get("count") == "0" else "($_)"
    then = needs.get("then", "")
    return "new " * (shared.get("form") == "new") + code + "." * then.isidentifier() + then


def _phrase(trait: Trait) -> str:
    aspect, value = trait
    if aspect == "option" and value.startswith("-"):
        return f"`{value}`"
    if aspect.rstrip("12") in _TAKE_A_KIND:
        value = _KINDS.get(value, f"a {value}")
    phrase = _PHRASES.get(aspect.rstrip("12"), "`{}`").format(words.one_line(value, 30))
    return _REWORDED.get(trait, phrase)
