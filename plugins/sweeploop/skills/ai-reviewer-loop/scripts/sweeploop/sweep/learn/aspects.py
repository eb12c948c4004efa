"""The aspects that traits have, sorted by what they describe, and how a comment can mention each."""

from __future__ import annotations

import re
from typing import NamedTuple

from sweeploop.sweep.learn.anchors import Anchor
from sweeploop.sweep.learn.glossary import NAMES
from sweeploop.sweep.learn.remark import Remark, stem
from sweeploop.sweep.learn.traits import Trait
from sweeploop.sweep.syntax.expressions import BOOLEANS, NULLS

SORTS = {
    "kind": ("holds", "kind1", "kind2", "operand", "left", "right", "takes", "opens"),
    "content": ("mentions", "calls", "literal", "subject", "type", "verb"),
    "option": ("option", "setting", "count", "clause", "alone"),
    "chain": ("name", "module", "receiver", "form", "member", "called", "then", "chained", "spelling"),
    "usage": ("use", "before", "after", "against", "prefix", "targets", "within", "head", "guarded", "checked"),
    "place": ("inside", "scope", "header"),
    "body": ("body", "exit"),
    "whole": ("shape", "text"),
}
SORT_OF = {aspect: sort for sort, aspects in SORTS.items() for aspect in aspects}
# Aspects whose values come from a short list of syntax, and so can each have a weight.
LISTED = (*SORTS["kind"], "use", "inside", "scope", "body", "exit", "targets", "form")
# Aspects that can make a site right just by being there.
PRECAUTIONS = (
    "option",
    "clause",
    "alone",
    "holds",
    "operand",
    "body",
    "exit",
    "targets",
    "guarded",
    "checked",
    "verb",
    "receiver",
)
# What a comment that speaks of it is nearly always asking for.
PROTECTIONS = (("guarded", ""), ("checked", ""), ("inside", "try"), ("head", "with"))

_CHECKS = ("guarded", "checked")
_PARTICULARS = ("mentions", "receiver", "subject", "literal", "option", "setting", "against", "within", "head")
_KEYWORDS = {
    "catch": ("catch", "except", "rescue"),
    "loop": ("for", "while"),
    "empty": ("pass",),
    "try": ("try",),
    "with": ("with",),
    "raise": ("raise", "throw"),
}


class Difference(NamedTuple):
    """How a site differs from the flagged ones.

    It `lacks` or `adds` a trait, has the cure's words `here` or `near`, or `misses` what the fix took out.
    """

    how: str
    trait: Trait


class Mention(NamedTuple):
    quoted: bool = False  # as code
    said: float = 0  # how fully plain words spell out its name
    described: bool = False  # by the name of its syntax
    in_passing: bool = False  # only within an expression that is quoted to point at the place

    @property
    def clear(self) -> bool:
        return self.quoted or self.described


def mention(trait: Trait, anchor: Anchor, remark: Remark, passing: set[str], *, flagged: bool) -> Mention:
    """`flagged` says that the flagged code has the trait, so that the comment cannot be asking for it."""
    aspect, value = trait
    about_the_anchor = NAMES.get(value, value) == NAMES.get(anchor.name, anchor.name)
    if about_the_anchor or SORT_OF[aspect] == "whole" or aspect == "spelling" or (flagged and aspect in _CHECKS):
        return Mention()
    if aspect in LISTED or aspect in (*_CHECKS, "count"):
        quoted = not remark.quoted.isdisjoint(_KEYWORDS.get(value, ()))
        quoted |= aspect == "count" and not flagged and value in map(str, remark.argument_counts(anchor.name))
        return Mention(quoted, 0, remark.describes(value if aspect in LISTED else aspect, as_it_is=flagged))
    words = [word for word in re.findall(r"%?[\w$-]+|[^\w\s\"'.()[\]]+", value[:80]) if word not in ("=", ":")]
    quoted = bool(words) and all(word in remark.quoted or word.upper() in remark.quoted for word in words)
    quoted |= value[-1:] in ("'", '"') and value.replace("'", '"') in remark.code
    in_passing = quoted and flagged and not passing.isdisjoint(words)
    if in_passing and _is_particular(trait):
        return Mention(in_passing=True)
    # A variable called `call` or `file` is not what a comment means by that word.
    plain = len(words) == 1 and not (aspect == "mentions" and stem(value) in remark.terms)
    described = aspect != "mentions" and remark.describes(value, as_it_is=flagged)
    return Mention(quoted, remark.says(value) if plain else 0, described, in_passing)


def _is_particular(trait: Trait) -> bool:
    """A name or a value that differs from place to place, as a flag or a null does not."""
    aspect, value = trait
    return aspect in _PARTICULARS and re.split("[= ]", value)[-1] not in (*NULLS, *BOOLEANS)
