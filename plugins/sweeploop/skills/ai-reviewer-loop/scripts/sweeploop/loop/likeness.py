"""Whether two comments make the same complaint."""

from __future__ import annotations

import functools
import re

from sweeploop.model import Finding

NEARBY = 15  # lines
_COMMON = (
    "the and for that this with not are was can will may when from into than then there which should would could "
    "has have does but also use used using here line code value call function instead consider because its any"
)


def same_complaint(one: Finding, other: Finding) -> bool:
    """About the same place, in much the same words."""
    if one.path != other.path:
        return False
    if one.title.casefold() == other.title.casefold():
        return True
    near = one.line is not None and other.line is not None and abs(one.line - other.line) <= NEARBY
    return near and overlap(f"{one.title} {one.body}", f"{other.title} {other.body}") >= 0.5


def overlap(one: str, other: str) -> float:
    """The share of the shorter text's words that the longer one has too."""
    first, second = _stems(one), _stems(other)
    return len(first & second) / max(1, min(len(first), len(second)))


@functools.lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    common = _COMMON.split()
    return frozenset(word[:5] for word in re.findall(r"[^\W\d_]{3,}", text[:1500].casefold()) if word not in common)
