"""Which token of the flagged code the comment is about, or whether it is about this one place alone."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from sweeploop.sweep.learn.anchors import Anchor, anchor_at
from sweeploop.sweep.learn.evidence import Evidence, score, signals
from sweeploop.sweep.learn.example import Example
from sweeploop.sweep.learn.pattern import Pattern
from sweeploop.sweep.learn.population import Population, Site
from sweeploop.sweep.learn.remark import Remark, parts
from sweeploop.sweep.syntax.expressions import SELVES
from sweeploop.sweep.syntax.lexer import DOTS, KEYWORD

MOST_READINGS = 6
_MOST_TOKENS = 300  # of one flagged range
_MOST_REPEATS = 4  # of one anchor in one flagged range
_CROWD = 400  # occurrences, beyond which an anchor is worth its cost only if something points at it
_POINTERS = ("quoted", "quoted in advice", "described", "fix removed", "fix touched", "repeated")


class Reading(NamedTuple):
    pattern: Pattern
    evidence: Evidence


def readings(examples: list[Example], remark: Remark, population: Population) -> list[Reading]:
    """The likeliest few, best first."""
    found: dict[Anchor, dict[int, list[int]]] = {}
    for number, example in enumerate(examples):
        for index in example.tokens[:_MOST_TOKENS]:
            if anchor := anchor_at(example.source, index):
                for each in (anchor, *_families(anchor, population)):
                    found.setdefault(each, {}).setdefault(number, []).append(index)
    words = set().union(*(example.words for example in examples))
    first_look = {anchor: _first_look(anchor, found[anchor], examples, remark, words, population) for anchor in found}
    affordable = [
        anchor
        for anchor, evidence in first_look.items()
        if population.at_most(anchor) <= _CROWD or any(name in evidence for name in _POINTERS)
    ]
    chosen = sorted(affordable, key=lambda anchor: -score(first_look[anchor]))[: MOST_READINGS + 2]
    result = []
    for anchor in chosen:
        pattern = _best_pattern(anchor, found[anchor], examples, remark, population)
        result.append(Reading(pattern, first_look[anchor] | _second_look(pattern)))
    return sorted(result, key=lambda reading: -score(reading.evidence))[:MOST_READINGS]


def _families(anchor: Anchor, population: Population) -> list[Anchor]:
    """Only those that have another member."""
    families = [Anchor("family", part) for part in parts(anchor.name)] if anchor.role == "call" else []
    return [family for family in families if len(parts(anchor.name)) > 1 and len(population.spellings(family)) > 1]


def one_off(examples: list[Example], remark: Remark, population: Population) -> Evidence:
    """Signs that the comment is about this place's own values and intent, which no other place shares."""
    anchors = {anchor_at(e.source, i) for e in examples for i in e.tokens[:_MOST_TOKENS]}
    names = {anchor.name for anchor in anchors if anchor and anchor.role in ("variable", "field", "constant")}
    own_words = remark.stems - remark.terms
    vocabulary = {part for example in examples for word in _words_around(example) for part in parts(word)}
    numbers = re.findall(r"(?<![\w.-])\d+(?![\w]|\.\d)", remark.prose)
    words = set().union(*(example.words for example in examples))
    found = {
        "one-off": 1,
        "one-off numbers": bool(numbers) or any(word.isdigit() for word in remark.quoted & words),
        "one-off question": "?" in remark.prose,
        "one-off names quoted": min(len(names & remark.quoted), 3),
        "one-off names said": min(sum(remark.says(name) > 0.6 for name in names), 3),
        "one-off advice": any(quote - words for quote in remark.quotes),
        "one-off long comment": max(math.log(remark.length / 25 + 1e-9), 0),
        "one-off long code": math.log(min(len(example.tokens) for example in examples) / 10 + 0.5),
        "one-off advises": remark.advises,
        "one-off local words": min(len(own_words & vocabulary), 4) / 2,
        "one-off project words": min(sum(map(population.has_word, own_words)), 8) / 4,
        "one-off terms": min(len(remark.terms), 4) / 2,
        "one-off term share": 4 * len(remark.terms) / (len(remark.stems) + 2),
        "one-off repeated": len(examples) > 1,
    }
    return signals(found)


def _words_around(example: Example) -> set[str]:
    first, last = example.tokens[0], example.tokens[:_MOST_TOKENS][-1]
    source = example.source
    around = range(max(first - 120, 0), min(last + 80, len(source.texts)))
    return {source.texts[i] for i in around if source.kinds[i] != KEYWORD}


def _first_look(
    anchor: Anchor,
    places: dict[int, list[int]],
    examples: list[Example],
    remark: Remark,
    words: set[str],
    population: Population,
) -> Evidence:
    """The signals that need no search of the other files."""
    names = {text.upper() for text in anchor.spellings()} if examples[0].source.language.ignore_case else set()
    names |= {anchor.name.strip("\"'")} if anchor.role in ("literal", "construct") else set(anchor.spellings())
    quotes = [quote for quote in remark.quotes if quote & names and anchor.role not in ("construct", "family")]
    exact = [quote for quote in quotes if quote - names <= words]
    first, lead = next((examples[number], indexes[0]) for number, indexes in places.items())
    source = first.source
    local = anchor.role in ("variable", "field", "literal")
    said = remark.says(anchor.name) if anchor.role not in ("construct", "literal") else 0
    fixes = [(fix, index) for n, indexes in places.items() if (fix := examples[n].fix) for index in indexes]
    found = {
        f"role {anchor.name if anchor.role == 'construct' else anchor.role}": 1,
        "scaffolding": anchor.scaffolding,
        "plumbing": anchor.plumbing and not quotes,
        "quoted": bool(exact),
        "quoted alone": any(quote <= names for quote in exact),
        "quoted in advice": bool(quotes) and not exact,
        "quoted local": bool(quotes) and local,
        "quoted as advice": bool(names & remark.advised),
        "echoed": not quotes
        and any(part in parts(anchor.name) for word in remark.quoted - words for part in parts(word)),
        "said local" if local else "said family" if anchor.role == "family" else "said": said,
        "said whole": said == 1 and anchor.role != "family",
        "described": remark.describes(anchor.name) and anchor.role in ("keyword", "operator", "construct"),
        "repeated": len(places) > 1,
        "absent from some": 1 - len(places) / len(examples),
        "common and quoted" if exact else "common": population.density(population.at_most(anchor)),
        "defined here": anchor.name in population.defined,
        "long name": max(len(parts(anchor.name)) - 1, 0) if anchor.role != "literal" and not quotes else 0,
        "built in": anchor.role == "call"
        and anchor.name not in population.defined
        and anchor.name not in source.imported
        and source.text(lead - 1) not in DOTS,
        "of a module": source.text(lead - 1) in DOTS and source.text(lead - 2) in source.imported,
        "of self": source.text(lead - 2) in SELVES,
        "assigned to": source.text(lead + 1) in ("=", ":="),
        "unflagged line": source.lines[lead] < first.first_line,
        "fix removed": any(fix.removes(index) for fix, index in fixes),
        "fix touched": any(fix.touches(index) for fix, index in fixes),
        "nested": all(examples[n].source.bracket[i] >= 0 for n, indexes in places.items() for i in indexes),
        "later line": all(
            examples[n].source.lines[indexes[0]] > examples[n].source.lines[examples[n].tokens[0]]
            for n, indexes in places.items()
        ),
    }
    return signals(found)


def _best_pattern(
    anchor: Anchor, places: dict[int, list[int]], examples: list[Example], remark: Remark, population: Population
) -> Pattern:
    """Where a flagged range holds the anchor more than once, take the occurrences that fit best."""
    options = [
        (examples[number], [Site(examples[number].source, index, anchor) for index in indexes[:_MOST_REPEATS]])
        for number, indexes in places.items()
    ]
    (first, leads), *others = options
    patterns = []
    for lead in leads:
        rest = [(example, max(sites, key=lambda site: len(site.traits & lead.traits))) for example, sites in others]
        patterns.append(Pattern(anchor, [(first, lead), *rest], remark, population))
    return max(patterns, key=lambda pattern: score(_second_look(pattern)))


def _second_look(pattern: Pattern) -> Evidence:
    population, anchor = pattern.population, pattern.anchor
    mentions = [(trait, *pattern.mention(trait)) for trait in pattern.shared]
    own = [mention for mention in mentions if mention[0][0] not in ("inside", "scope", "head", "within")]
    found = {
        "trait quoted": any(quoted for _, quoted, _, _ in own),
        "trait said": max((said for _, _, said, _ in own), default=0),
        "trait described": any(described for _, _, _, described in own),
        "takes container": ("right", "container") in pattern.shared,
        "takes nothing": ("count", "0") in pattern.shared,
        "leads to a call": anchor.role != "call" and ("called", "") in pattern.shared,
        "crowd": pattern.crowd,
        "one name": anchor.role == "family" and len({site.source.texts[site.index] for site in pattern.flagged}) == 1,
        "place described": any(quoted or described for trait, quoted, _, described in mentions if trait[0] == "inside"),
        "unique": len(population.sites(anchor)) <= len(pattern.flagged),
        "fix changed traits": any(t[0] not in ("mentions", "within") for t in pattern.lost | pattern.gained),
        "fix changed arguments": any(
            t[0] in ("count", "option", "kind1", "kind2") for t in pattern.lost | pattern.gained
        ),
        "cure seen elsewhere": any(
            aspect in ("option", "clause", "verb")
            and (value in pattern.remark.quoted or pattern.remark.says(value) == 1)
            for site in population.sites(anchor)[:50]
            for aspect, value in site.traits - pattern.seen
        ),
    }
    return signals(found)
