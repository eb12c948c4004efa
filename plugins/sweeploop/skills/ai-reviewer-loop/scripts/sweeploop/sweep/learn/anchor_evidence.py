"""The signals that a comment is about one anchor rather than another."""

from __future__ import annotations

import math

from sweeploop.sweep.learn.anchors import Anchor
from sweeploop.sweep.learn.evidence import Evidence, signals
from sweeploop.sweep.learn.example import Example
from sweeploop.sweep.learn.pattern import Pattern
from sweeploop.sweep.learn.population import Population
from sweeploop.sweep.learn.remark import Remark, parts
from sweeploop.sweep.syntax.expressions import SELVES
from sweeploop.sweep.syntax.languages import Language
from sweeploop.sweep.syntax.lexer import DOTS
from sweeploop.sweep.syntax.source import Source

Places = list[tuple[Example, list[int]]]  # an anchor's occurrences in each example that has it

_SHORT_COMMENT = 25  # words
_SYNTAX = ("keyword", "operator", "construct")
_RESTATES = 2  # tokens of the flagged code
# What a comment says of a token inside or around the anchor is a reason to choose that token instead.
_BORROWED = ("inside", "scope", "head", "within", "calls", "count")


def first_look(
    anchor: Anchor, places: Places, remark: Remark, words: set[str], passing: set[str], population: Population
) -> Evidence:
    """The signals that need no search of the other files. `words` are those of the flagged code."""
    found = _from_comment(anchor, places[0][0].source.language, remark, words)
    found |= _from_quoted_code(anchor, remark, words, passing)
    quoted = "quoted" in found or "quoted in advice" in found
    prior = {
        f"role {anchor.name if anchor.role == 'construct' else anchor.role}": 1,
        "scaffolding": anchor.scaffolding,
        "large family": math.log(max(len(population.spellings(anchor)) / 2, 1)) * (anchor.role == "family"),
        "plumbing": anchor.plumbing and not quoted,
        "long name": max(len(parts(anchor.name)) - 1, 0) * (anchor.role != "literal" and not quoted),
        "common and quoted" if "quoted" in found else "common": population.density(population.at_most(anchor)),
    }
    return found | signals(prior) | _from_code(anchor, places, population)


def _from_comment(anchor: Anchor, language: Language, remark: Remark, words: set[str]) -> Evidence:
    role, name = anchor
    names = {name.strip("\"'")} if role in ("literal", "construct") else set(anchor.spellings())
    names |= {text.upper() for text in names if language.ignore_case}
    quotes = [quote for quote in remark.quotes if quote & names and role not in ("construct", "family")]
    exact = [quote for quote in quotes if quote - names <= words]
    echoes = {part for word in remark.quoted - words for part in parts(word)}
    local = role in ("variable", "field", "literal")
    spelled = remark.says(name) if role not in ("construct", "literal") and not anchor.scaffolding else 0
    said = spelled * min(math.sqrt(_SHORT_COMMENT / (remark.length + 1)), 1)  # a long one says names by accident
    found = {
        "quoted": bool(exact),
        "quoted alone": any(quote <= names for quote in exact),
        "quoted in advice": bool(quotes) and not exact,
        "quoted local": bool(quotes) and local,
        "quoted as advice": bool(names & remark.advised),
        "echoed": not quotes and role != "literal" and not echoes.isdisjoint(parts(name)),
        "said local" if local else "said family" if role == "family" else "said": said,
        "said as a term": said * (role == "variable" and any(term.startswith(name.lower()) for term in remark.terms)),
        "keyword advised": role == "keyword" and not (remark.advised - words).isdisjoint(language.keywords.split()),
        "said whole": said * (spelled == 1 and role != "family"),
        "said, but another is quoted": said * (not quotes and any(quote <= words for quote in remark.quotes)),
        "described": (role in _SYNTAX and remark.describes(name)) or (role == "operator" and remark.blames(name)),
        "index blamed": anchor == ("construct", "index") and remark.blames(name) and "[" in remark.code,
    }
    return signals(found)


def _from_quoted_code(anchor: Anchor, remark: Remark, words: set[str], passing: set[str]) -> Evidence:
    """A comment may quote the whole expression, and then again as it should be. What differs is the point."""
    names = set(anchor.spellings()) if anchor.role not in ("construct", "family", "literal") else set()
    rewritten = [quote for quote in remark.quotes if quote - words and len(quote & words) >= _RESTATES]
    found = {
        "quoted in passing": bool(names & passing),
        "dropped from the advice": bool(rewritten and names & remark.quoted) and not any(names & q for q in rewritten),
    }
    return signals(found)


def _from_code(anchor: Anchor, places: Places, population: Population) -> Evidence:
    first, (lead, *_) = places[0]
    source, member = first.source, first.source.text(lead - 1) in DOTS
    defined = anchor.name in population.defined
    fixes = [(example.fix, index) for example, indexes in places if example.fix for index in indexes]
    found = {
        "repeated": len(places) > 1,
        "defined here": defined,
        "built in": anchor.role == "call" and not (defined or member or anchor.name in source.imported),
        "of a module": member and source.text(lead - 2) in source.imported,
        "of self": source.text(lead - 2) in SELVES,
        "assigned to": source.text(lead + 1) in ("=", ":=") or _is_first_target(source, lead),
        "nested": all(example.source.bracket[index] >= 0 for example, indexes in places for index in indexes),
        "unflagged line": source.lines[lead] < first.first_line,
        "later line": all(e.source.lines[indexes[0]] > e.source.lines[e.tokens[0]] for e, indexes in places),
        "fix removed": any(fix.removes(index) for fix, index in fixes),
        "fix touched": any(fix.touches(index) for fix, index in fixes),
    }
    return signals(found)


def _is_first_target(source: Source, index: int) -> bool:
    return source.bracket[index] < 0 and source.text(index + 1) == "," and source.text(index + 3) in ("=", ":=")


def second_look(pattern: Pattern) -> Evidence:
    """The signals that come of the anchor's traits, and of its other sites."""
    anchor, remark, population = pattern.anchor, pattern.remark, pattern.population
    traits = [trait for trait in pattern.shared if trait[0] not in _BORROWED and anchor.name not in ("return", "if")]
    mentions = [pattern.mention(trait) for trait in traits]
    changed = {aspect for aspect, _ in pattern.lost | pattern.gained}
    elsewhere = (trait for trait in population.counts(anchor) if trait[0] in ("option", "clause", "verb"))
    cures = [trait[1] for trait in elsewhere if trait not in pattern.seen]
    found = {
        "trait quoted": any(mention.quoted for mention in mentions),
        "trait said": max((mention.said for mention in mentions), default=0),
        "trait described": any(mention.described for mention in mentions),
        "place described": any(pattern.mention(trait).clear for trait in pattern.shared if trait[0] == "inside"),
        "takes container": ("right", "container") in pattern.shared,
        "takes nothing": ("count", "0") in pattern.shared,
        "leads to a call": anchor.role != "call" and ("called", "") in pattern.shared,
        "module, cure in the arguments": anchor.role == "module" and pattern.cure_in_arguments,
        "crowd": pattern.crowd,
        "one name": anchor.role == "family" and any(aspect == "name" for aspect, _ in pattern.shared),
        "unique": len(population.sites(anchor)) <= len(pattern.flagged),
        "fix changed traits": bool(changed - {"mentions", "within"}),
        "fix changed arguments": bool(changed & {"count", "option", "kind1", "kind2"}),
        "cure seen elsewhere": any(cure in remark.quoted or remark.says(cure) == 1 for cure in cures),
    }
    return signals(found)
