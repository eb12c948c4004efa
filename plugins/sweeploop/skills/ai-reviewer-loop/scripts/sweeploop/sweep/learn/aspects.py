"""The aspects that traits have, sorted by what they describe, and how a comment can mention each."""

from __future__ import annotations

import re
from typing import NamedTuple

from sweeploop.sweep.learn.anchors import Anchor
from sweeploop.sweep.learn.glossary import NAMES
from sweeploop.sweep.learn.remark import Remark, stem
from sweeploop.sweep.learn.traits import Trait

SORTS = {
    "kind": ("holds", "kind1", "kind2", "operand", "left", "right", "takes", "opens"),
    "content": ("mentions", "calls", "literal", "subject", "type", "verb"),
    "option": ("option", "setting", "count", "clause"),
    "chain": ("name", "module", "receiver", "form", "member", "called", "then", "chained", "spelling"),
    "usage": ("use", "before", "after", "against", "prefix", "targets", "within", "head", "guarded"),
    "place": ("inside", "scope", "header"),
    "body": ("body", "exit"),
    "whole": ("shape", "text"),
}
SORT_OF = {aspect: sort for sort, aspects in SORTS.items() for aspect in aspects}
# Aspects whose values come from a short list of syntax, and so can each have a weight.
LISTED = (*SORTS["kind"], "use", "inside", "scope", "body", "exit", "targets", "form")
# Aspects that can make a site right just by being there.
PRECAUTIONS = ("option", "count", "clause", "holds", "operand", "body", "exit", "targets", "guarded", "verb")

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

    @property
    def clear(self) -> bool:
        return self.quoted or self.described


def mention(trait: Trait, anchor: Anchor, remark: Remark) -> Mention:
    aspect, value = trait
    about_the_anchor = NAMES.get(value, value) == NAMES.get(anchor.name, anchor.name)
    if about_the_anchor or SORT_OF[aspect] == "whole" or aspect == "spelling":
        return Mention()
    if aspect in LISTED or aspect in ("guarded", "count"):
        quoted = not remark.quoted.isdisjoint(_KEYWORDS.get(value, ()))
        return Mention(quoted, 0, remark.describes(value if aspect in LISTED else aspect))
    words = [word for word in re.findall(r"%?[\w$-]+|[^\w\s\"'.()[\]]+", value[:80]) if word not in ("=", ":")]
    quoted = bool(words) and all(word in remark.quoted or word.upper() in remark.quoted for word in words)
    quoted |= value[-1:] in ("'", '"') and value.replace("'", '"') in remark.code
    # A variable called `call` or `file` is not what a comment means by that word.
    plain = len(words) == 1 and not (aspect == "mentions" and stem(value) in remark.terms)
    return Mention(quoted, remark.says(value) if plain else 0, aspect != "mentions" and remark.describes(value))
