"""Which token of the flagged code the comment is about, or whether it is about this one place alone."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from sweeploop.sweep.learn.anchor_evidence import Places, first_look, second_look
from sweeploop.sweep.learn.anchors import Anchor, anchor_at
from sweeploop.sweep.learn.evidence import Evidence, score, signals
from sweeploop.sweep.learn.example import Example
from sweeploop.sweep.learn.pattern import Pattern
from sweeploop.sweep.learn.population import Population, Site
from sweeploop.sweep.learn.remark import Remark, parts
from sweeploop.sweep.syntax.lexer import KEYWORD

MOST_READINGS = 6
_MOST_TOKENS = 300  # of one flagged range
_MOST_REPEATS = 4  # of one anchor in one flagged range
_CROWD = 400  # occurrences, beyond which an anchor is worth its cost only if something points at it
_POINTERS = ("quoted", "quoted in advice", "described", "fix removed", "fix touched", "repeated")
_NAME_AND_FIELD = 2  # tokens; a longer quote is an expression
_INTENT = r"(?i)\b(?:but|yet|although|whereas|should|only)\b"  # sets what the program does against what it is for
_IMPERATIVE = r"(?i)(?:^|[.;:] )(?:please )?(?:use|prefer|pass|add|wrap|replace|avoid|check|guard|catch|drop|remove)\b"
_OUTCLASSED = 7  # log-odds behind the best, which no second look makes up


class Reading(NamedTuple):
    pattern: Pattern
    evidence: Evidence


def readings(examples: list[Example], remark: Remark, population: Population) -> list[Reading]:
    """The likeliest few, best first."""
    places = _anchors_in(examples, population)
    words = set().union(*(example.words for example in examples))
    passing = remark.in_passing(set().union(*(example.values for example in examples)))
    looks = {}
    for anchor, own in places.items():
        evidence = first_look(anchor, own, remark, words, passing, population)
        if population.at_most(anchor) <= _CROWD or not evidence.keys().isdisjoint(_POINTERS):
            looks[anchor] = evidence | signals({"absent from some": 1 - len(own) / len(examples)})
    ranked = sorted(looks, key=lambda anchor: -score(looks[anchor]))[: MOST_READINGS + 2]
    chosen = [anchor for anchor in ranked if score(looks[ranked[0]]) - score(looks[anchor]) < _OUTCLASSED]
    patterns = [_best_pattern(anchor, places[anchor], remark, population) for anchor in chosen]
    found = [Reading(pattern, looks[pattern.anchor] | second_look(pattern)) for pattern in patterns]
    return sorted(found, key=lambda reading: -score(reading.evidence))[:MOST_READINGS]


def _anchors_in(examples: list[Example], population: Population) -> dict[Anchor, Places]:
    places: dict[Anchor, Places] = {}
    for example in examples:
        own: dict[Anchor, list[int]] = {}
        for index in example.tokens[:_MOST_TOKENS]:
            if anchor := anchor_at(example.source, index):
                for each in (anchor, *_families(anchor, population)):
                    own.setdefault(each, []).append(index)
        for anchor, indexes in own.items():
            places.setdefault(anchor, []).append((example, indexes))
    return places


def _families(anchor: Anchor, population: Population) -> list[Anchor]:
    """Only those that have another member."""
    families = [Anchor("family", part) for part in parts(anchor.name)] if anchor.role == "call" else []
    return [family for family in families if len(parts(anchor.name)) > 1 and len(population.spellings(family)) > 1]


def one_off(examples: list[Example], remark: Remark, population: Population) -> Evidence:
    """Signs that the comment is about this place's own values and intent, which no other place shares."""
    anchors = {anchor_at(e.source, i) for e in examples for i in e.tokens[:_MOST_TOKENS]}
    names = {anchor.name for anchor in anchors if anchor and anchor.role in ("variable", "field", "constant")}
    values = set().union(*(example.values for example in examples))
    singled_out = {token for quote in remark.quotes if len(quote) <= _NAME_AND_FIELD for token in quote}
    own_words = remark.stems - remark.terms
    vocabulary = {part for example in examples for word in _words_around(example) for part in parts(word)}
    numbers = re.findall(r"(?<![\w.-])\d+(?![\w]|\.\d)", remark.prose)
    words = set().union(*(example.words for example in examples))
    advice = any(quote - words for quote in remark.quotes)
    found = {
        "one-off": 1,
        "one-off numbers": bool(numbers) or any(word.isdigit() for word in remark.quoted & words - {"0", "1"}),
        "one-off question": "?" in remark.prose,
        "one-off names quoted": min(len(names & singled_out), 3),
        "one-off names in passing": min(len(names & remark.quoted - singled_out), 3),
        "one-off quotes an idiom": any(q <= words and q.isdisjoint(values) for q in remark.quotes if len(q) > 1),
        "one-off names said": min(sum(remark.says(name) > 0.6 for name in names), 3),
        "one-off advice": advice,
        "one-off intent": not advice and bool(re.search(_INTENT, remark.prose)),
        "one-off imperative": bool(re.search(_IMPERATIVE, remark.prose)),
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


def _best_pattern(anchor: Anchor, places: Places, remark: Remark, population: Population) -> Pattern:
    """Where a flagged range holds the anchor more than once, take the occurrences that fit best."""
    (first, leads), *others = [
        (example, [Site(example.source, index, anchor) for index in indexes[:_MOST_REPEATS]])
        for example, indexes in places
    ]
    patterns = []
    for lead in leads:
        rest = [(example, max(sites, key=lambda site: len(site.traits & lead.traits))) for example, sites in others]
        patterns.append(Pattern(anchor, [(first, lead), *rest], remark, population))
    return max(patterns, key=lambda pattern: score(second_look(pattern))) if len(patterns) > 1 else patterns[0]
