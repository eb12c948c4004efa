"""Whether two findings are one defect. Clustering asks it of today's findings, recurrence of an earlier round's."""

from __future__ import annotations

import math
from typing import NamedTuple

from sweeploop.model import Json
from sweeploop.sweep.learn.aspects import Difference
from sweeploop.sweep.learn.matching import Lesson
from sweeploop.sweep.learn.pattern import Pattern
from sweeploop.sweep.learn.remark import Remark, stem

# Broad fields of concern. Their only use is to keep apart comments on like code that share no other word.
_CONCERNS = (
    "security attacker inject untrusted sanitize traversal malicious vulnerable exploit ssrf xss secret",
    "encoding decode codec locale unicode utf charset ascii",
    "leak close release descriptor cleanup dispose",
    "race concurrent thread lock atomic deadlock synchronize",
    "timeout hang forever stall indefinitely deadline",
    "slow performance quadratic inefficient expensive cache latency",
    "typo spelling rename naming docstring readability documentation",
    "overflow truncate round precision",
    "timezone utc naive",
    "missing absent exist",
    "status retry",
)


_FEW_WORDS = 3  # a match of fewer says little, however complete


class Profile(NamedTuple):
    """What is known of a defect, as plain data that can be stored."""

    family: str
    words: list[str]
    cures: list[str]  # quoted code that is not in the flagged lines
    readings: dict[str, Json]  # by anchor: its `chance`, and how much it `needs` each of its traits


def profile(family: str, remark: Remark, lesson: Lesson) -> Profile:
    patterns = [
        (pattern, chance) for pattern, chance in lesson.patterns if lesson.grounded or not pattern.anchor.scaffolding
    ]
    total = sum(chance for _, chance in patterns)
    readings = {" ".join(pattern.anchor): _reading(pattern, chance / total) for pattern, chance in patterns}
    cures = {word for pattern, _ in patterns[:1] for cure in pattern.cures.all for word in cure}
    return Profile(family, sorted(remark.stems | remark.quoted_stems), sorted(cures), readings)


def _reading(pattern: Pattern, chance: float) -> Json:
    needs = {" ".join(trait): round(pattern.clears(Difference("lacks", trait)), 2) for trait in sorted(pattern.shared)}
    return {"chance": round(chance, 3), "needs": needs}


def likeness(one: Profile, other: Profile, *, same_lines: bool = False) -> float:
    """1 or more means the same defect."""
    shared = set(one.words).intersection(other.words)
    wording = len(shared) / max(math.sqrt(len(one.words) * len(other.words)), _FEW_WORDS)
    if one.family != other.family or not (one.readings and other.readings):
        return wording / (0.25 if same_lines else 0.6)
    code = (_covers(one, other) + _covers(other, one)) / 2
    mine, theirs = _concerns(one), _concerns(other)
    same_cure = not set(one.cures).isdisjoint(other.cures)
    doubts = 0.0
    if not same_cure:
        doubts += bool(mine and theirs and not mine & theirs)
        doubts += 0.5 * bool(one.cures and other.cures)
        # Two long comments on one defect always share some words. Two short ones may not.
        doubts += min(len(one.words), len(other.words), 24) / 24 * max(1 - wording / 0.2, 0)
    return 2.8 * min(code, 0.6) + 1.5 * wording + 0.4 * (same_cure + bool(mine & theirs) + same_lines) - doubts


def _covers(one: Profile, other: Profile) -> float:
    """The chance that a sweep from `one` would report the site of `other`."""
    total = 0.0
    for anchor, reading in one.readings.items():
        if theirs := other.readings.get(anchor):
            lacking = (need for trait, need in reading["needs"].items() if trait not in theirs["needs"])
            total += reading["chance"] * math.prod(1 - need for need in lacking)
    return total


def _concerns(profile: Profile) -> set[str]:
    words = set(profile.words)
    return {field for field in _CONCERNS if not words.isdisjoint(map(stem, field.split()))}
