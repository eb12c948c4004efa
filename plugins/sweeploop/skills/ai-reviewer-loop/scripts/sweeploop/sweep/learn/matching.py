"""Weighs every reading of a cluster at every site, and adds up the chance that the site has the defect."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from sweeploop.sweep.learn.aspects import Difference
from sweeploop.sweep.learn.evidence import shares
from sweeploop.sweep.learn.example import Example
from sweeploop.sweep.learn.pattern import Pattern
from sweeploop.sweep.learn.population import Population, Site
from sweeploop.sweep.learn.readings import one_off, readings
from sweeploop.sweep.learn.remark import Remark
from sweeploop.sweep.learn.traits import Trait, emptied
from sweeploop.sweep.syntax.expressions import SELVES

_PLAINLY = 0.8
_NEGLIGIBLE = 0.02
_GROUNDS = ("quoted", "quoted in advice", "described", "trait quoted", "trait described", "fix removed", "fix touched")
_DISTINCTIVE = 3  # names in a statement
_SHORT_STATEMENT = 5  # lines


class Match(NamedTuple):
    chance: float
    pattern: Pattern
    site: Site
    differences: list[Difference]

    @property
    def cured(self) -> bool:
        """Plainly has what the flagged code was missing, so that it is not worth even a look."""
        return any(d.how in ("adds", "here") and self.pattern.clears(d) > _PLAINLY for d in self.differences)


class Lesson(NamedTuple):
    """What was learned from a cluster: each pattern with its chance of being the right one, best first."""

    patterns: list[tuple[Pattern, float]]
    one_off: float
    grounded: bool  # the comment or the fix points at the best pattern, which is otherwise a guess


def learn(examples: list[Example], remark: Remark, population: Population) -> Lesson:
    if not examples:
        return Lesson([], 1, False)
    found = readings(examples, remark, population)
    *chances, alone = shares([*(reading.evidence for reading in found), one_off(examples, remark, population)])
    grounded = bool(found) and not found[0].evidence.keys().isdisjoint(_GROUNDS)
    return Lesson([(reading.pattern, chance) for reading, chance in zip(found, chances)], alone, grounded)


def matches(lesson: Lesson) -> Iterator[Match]:
    """Readings that land on one statement support each other, and the strongest of them names the lines."""
    places: dict[object, dict[Pattern, list[Match]]] = {}
    for pattern, weight in lesson.patterns:
        # Whatever a one-off remark says of a distinctive statement, it says of an identical one too.
        twins, share = _distinctive_texts(pattern), weight / max(1 - lesson.one_off, 1e-9)
        for site in pattern.candidates() if share > _NEGLIGIBLE else ():
            if (match := compare(pattern, site, share if twins & site.traits else weight)).chance > _NEGLIGIBLE / 2:
                places.setdefault(place_of(site), {}).setdefault(pattern, []).append(match)
    for place in places.values():
        best = {pattern: max(match.chance for match in found) for pattern, found in place.items()}
        lead = max(best, key=lambda pattern: best[pattern])
        support = sum(best.values()) - best[lead]
        for match in place[lead]:
            yield match._replace(chance=match.chance + support * match.chance / best[lead])


def _distinctive_texts(pattern: Pattern) -> set[Trait]:
    keywords = pattern.flagged[0].source.language.keywords.split()
    texts = {trait for trait in pattern.seen if trait[0] == "text"}
    return {t for t in texts if len(set(re.findall(r"\w{2,}", t[1])).difference(keywords, SELVES)) > _DISTINCTIVE}


def compare(pattern: Pattern, site: Site, weight: float = 1) -> Match:
    """The site keeps the defect only if none of its differences clears it."""
    differences = pattern.differences(site)
    chance = weight * math.prod(1 - pattern.clears(difference) for difference in differences)
    if chance > _NEGLIGIBLE / 2:
        cures = list(pattern.cures.at(site))
        differences += cures
        chance *= math.prod(1 - pattern.clears(cure) for cure in cures)
    return Match(round(chance, 9), pattern, site, differences)  # rounded, as the order of a set must not show


def place_of(site: Site) -> object:
    statement, lines = site.source.statement[site.index], site.source.lines
    statement = emptied(site.source, statement) or statement
    short = lines[statement.tokens[-1]] - lines[statement.tokens[0]] < _SHORT_STATEMENT
    return statement if short else (statement, site.line)
