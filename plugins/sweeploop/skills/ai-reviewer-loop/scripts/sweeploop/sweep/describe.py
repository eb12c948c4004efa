"""Patterns and matches in words. `$_` stands for any code."""

from __future__ import annotations

from sweeploop import words
from sweeploop.sweep.learn.matching import Match
from sweeploop.sweep.learn.pattern import Difference, Pattern
from sweeploop.sweep.learn.traits import Trait

_TELLING = 0.5  # how sure we must be that a trait matters before we show it
_CONSTRUCTS = {
    "default": "def $_($_ = $_)",
    "index": "$_[$_]",
    "assertion": "$_.($_)",
    "non-null": "$_!",
    "blank": "_ = $_",
    "empty": "{}",
}
_PHRASES = {
    "option": "`{}=`",
    "setting": "`{}`",
    "holds": "a {} argument",
    "kind": "a {} argument",
    "operand": "a {} operand",
    "left": "a {} on the left",
    "right": "a {} on the right",
    "takes": "a {} after it",
    "count": "an argument count of {}",
    "use": "its value {}",
    "inside": "an enclosing {} block",
    "scope": "{} scope",
    "body": "a body that is {}",
    "exit": "a {} in its body",
    "targets": "{} targets",
    "guarded": "a guard",
    "called": "a call",
    "chained": "a chained call",
    "form": "the {} form",
    "shape": "the same shape",
    "text": "the same text",
    "then": "`.{}` after it",
    "before": "`{}` before it",
    "after": "`{}` after it",
    "within": "`{}(...)` around it",
}
_REWORDED = {
    "a nothing after it": "nothing after it",
    "`` before it": "nothing before it",
    "`` after it": "nothing after it",
    "a body that is work": "a plain body",
    "a body that is raise": "a body that raises",
    "a body that is return": "a body that returns",
    "a body that is skip": "a body that skips",
    "a body that is branch": "a body that branches",
    "its value operand": "its value in an expression",
}
_IN_THE_CODE = ("module", "member", "form", "called", "then", "subject", "spelling", "receiver")


def pattern(learned: Pattern) -> str:
    """Such as "`open($_)` without `encoding=`"."""
    code, needs = _code(learned), [trait for trait in _needs(learned) if trait[0] not in _IN_THE_CODE]
    having = list(dict.fromkeys(_phrase(trait) for trait in needs if f"{trait[1]}" not in code.split() or not trait[1]))
    clauses = [
        f"{word} {' and '.join(items[:2])}" for word, items in (("with", having), ("without", _bars(learned))) if items
    ]
    return f"`{code}` {', '.join(clauses)}".rstrip()


def why(match: Match, *, high: bool) -> str:
    """What the site shares with the flagged code and, if that leaves doubt, where it differs."""
    learned = match.pattern
    if not any(difference.trait[0] == "text" for difference in match.differences):
        same = "same statement as the flagged one"
    elif high:
        bars = _bars(learned)
        same = f"also `{_code(learned)}`" + (f" without {bars[0]}" if bars else "")
    else:
        same = f"also `{_code(learned)}`"
    doubts = [difference for difference in match.differences if difference.trait[0] not in ("shape", "text")]
    doubt = max(sorted(doubts), key=learned.clears, default=None)
    if high:
        return same
    if doubt is None or learned.clears(doubt) < 0.2:
        return f"{same}, but the comment may be about something else"
    if doubt.how == "misses":
        return f"{same}, but without the `{doubt.trait[1]}` that the fix took out"
    if doubt.how in ("here", "near"):
        return f"{same}, but has `{doubt.trait[1]}`" + " nearby" * (doubt.how == "near")
    return f"{same}, but {'without' if doubt.how == 'lacks' else 'with'} {_phrase(doubt.trait)}"


def _needs(learned: Pattern) -> list[Trait]:
    chances = {trait: learned.clears(Difference("lacks", trait)) for trait in sorted(learned.shared)}
    return sorted((trait for trait in chances if chances[trait] > _TELLING), key=lambda trait: -chances[trait])


def _bars(learned: Pattern) -> list[str]:
    """What makes a site right: the additions of the fix, or what the look-alikes have that clears them."""
    seen = {trait for site in learned.population.sites(learned.anchor)[:200] for trait in site.traits - learned.seen}
    asked = {trait for trait in seen if any(learned.mention(trait))} | learned.gained
    asked |= {("option", name) for name in learned.remark.options} - learned.seen
    options = [trait for trait in sorted(asked or seen) if trait[0] in ("option", "clause", "head", "verb", "guarded")]
    chances = {trait: learned.clears(Difference("adds", trait)) for trait in options}
    bars = [_phrase(trait) for trait in sorted(chances, key=lambda trait: -chances[trait]) if chances[trait] > _TELLING]
    return bars[:1] or [f"`{min(cure)}`" for cure in learned.fix_cures if len(cure) == 1 and not learned.replaced][:1]


def _code(learned: Pattern) -> str:
    role, name = learned.anchor
    shared, needs = dict(sorted(learned.shared)), dict(reversed(_needs(learned)))
    if role == "construct":
        code = _CONSTRUCTS[name]
        return f"{needs['receiver']}{code[2:]}" if needs.get("receiver", "").isidentifier() else code
    if role == "operator":
        return f"{name}$_" if name == "!!" else f"$_ {shared.get('spelling', name)} $_"
    if role == "keyword":
        return name if shared.get("takes") == "nothing" else f"{name} {needs.get('subject', '$_')}"
    site = learned.flagged[0]
    dot = site.source.beside(site.index, -1) if shared.get("form") == "member" else ""
    owner = shared.get("module") or needs.get("receiver") or "$_"
    code = f"{owner}{dot}{name}" if dot else "new " * (shared.get("form") == "new") + words.one_line(name, 40)
    if role != "call" and (member := needs.get("member") or ("called" in shared and shared.get("member", "$_"))):
        code += f"{site.source.beside(site.index, 1)}{member}" if role != "definition" else ""
    if site.source.language.commands:
        return f"{code} $_" if role == "call" else code
    code += ("()" if shared.get("count") == "0" else "($_)") if "called" in shared else ""
    return code + (f".{needs['then']}" if "then" in needs else "")


def _phrase(trait: Trait) -> str:
    aspect, value = trait
    value = words.one_line(value.partition(":")[2] if aspect == "argument" else value, 30)
    phrase = _PHRASES.get(aspect.rstrip("123"), "`{}`").format(value)
    if aspect == "option" and value.startswith("-"):
        return f"`{value}`"
    return _REWORDED.get(phrase, phrase).replace("a expression", "an expression")
