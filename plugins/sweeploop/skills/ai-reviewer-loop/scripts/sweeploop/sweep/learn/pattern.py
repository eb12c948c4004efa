"""One reading of a cluster: "the defect is in this anchor", with the chance that each difference clears a site."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from sweeploop.sweep.learn.anchors import Anchor
from sweeploop.sweep.learn.evidence import Evidence, chance
from sweeploop.sweep.learn.example import Example
from sweeploop.sweep.learn.population import Population, Site
from sweeploop.sweep.learn.remark import Remark, parts
from sweeploop.sweep.learn.traits import Trait

# Aspects whose values come from a short list of syntax, and so can each have a weight.
_KINDS = ("holds", "kind1", "kind2", "kind3", "operand", "right", "takes")
_LISTED = (*_KINDS, "use", "inside", "scope", "body", "exit", "targets", "form")
# Aspects that can make a site right by being there.
_PRECAUTIONS = ("option", "verb", "then", "prefix", "within", "head", "clause", "guarded")
_ADDITIONS = (*_PRECAUTIONS, "holds", "operand", "use", "inside", "body", "exit", "targets")
_WHOLE = ("shape", "text")
_CONTEXT = ("before", "after", "against", "use", "head", "within", "then", "member", "chained", "called")
_GROUPS = {"field": "name", "variable": "name", "constant": "name", "literal": "name", "construct": "operator"}


class Difference(NamedTuple):
    """A site `lacks` a trait of the flagged ones, `adds` one, or has the cure's words `here` or `near`."""

    how: str
    trait: Trait


class Pattern:
    def __init__(
        self, anchor: Anchor, flagged: list[tuple[Example, Site]], remark: Remark, population: Population
    ) -> None:
        self.anchor, self.remark, self.population = anchor, remark, population
        self.flagged = [site for _, site in flagged]
        self.shared = frozenset.intersection(*(site.traits for site in self.flagged))
        self.seen = frozenset.union(*(site.traits for site in self.flagged))
        fixes = [(example.fix, site) for example, site in flagged if example.fix]
        changes = [fix.changes(site.index, anchor) for fix, site in fixes]
        self.fixed = bool(fixes)
        self.replaced = any(fix.removes(site.index) for fix, site in fixes)
        self.removed = {text for fix, _ in fixes for text in fix.removed}
        self.lost = {trait for lost, _ in changes for trait in lost if trait[0] not in _WHOLE} & self.shared
        self.gained = {trait for _, gained in changes for trait in gained if trait[0] not in _WHOLE} - self.seen
        self._here = set().union(*(site.words for site in self.flagged))
        self._near = self._here.union(*(site.neighbours for site in self.flagged))
        self.fix_cures = [cure for fix, _ in fixes if (cure := fix.added - self._here)]
        fold = str.lower if self.flagged[0].source.language.ignore_case else str
        quotes = ({fold(word) for word in quote if not word[0].isdigit()} - self._here for quote in remark.quotes)
        self.cures = list(dict.fromkeys([*self.fix_cures, *map(frozenset, filter(None, quotes))]))[:12]
        self._chances: dict[Difference, float] = {}
        self._spelled: dict[str, bool] = {}

    def differences(self, site: Site) -> Iterator[Difference]:
        for trait in self.shared - site.traits:
            yield Difference("lacks", trait)
        for trait in site.traits - self.seen:
            if trait[0] in _ADDITIONS or trait in self.gained:
                yield Difference("adds", trait)

    def cures_at(self, site: Site) -> Iterator[Difference]:
        """What the comment or the fix asks for, where the site already has it."""
        for how, words, flagged in (("here", site.words, self._here), ("near", site.neighbours, self._near)):
            found = [(cure in self.fix_cures, len(hit) / len(cure - flagged), hit) for cure in self.cures
                     if (hit := (cure & words) - flagged)]  # fmt: skip
            if found:
                from_fix, part, hit = max(found, key=lambda entry: (entry[1], entry[0]))
                origin = ("fix" if from_fix else "comment") + ("" if part == 1 else " in part")
                yield Difference(how, (origin, " ".join(sorted(hit))))
            elif spelled := sorted(word for word in words - flagged if self._is_spelled_out(word)):
                yield Difference(how, ("prose", spelled[0]))

    def clears(self, difference: Difference) -> float:
        """The chance that a site with this difference does not have the defect."""
        if difference not in self._chances:
            self._chances[difference] = chance(self.evidence(difference))
        return self._chances[difference]

    def evidence(self, difference: Difference) -> Evidence:
        how, trait = difference
        aspect, value = trait
        if how in ("here", "near"):
            return {how: 1, f"{how} {aspect}": 1}
        group = _GROUPS.get(self.anchor.role, self.anchor.role)
        family = aspect.rstrip("123")
        share = self.population.share(self.anchor, trait)
        surprise = min(-math.log(share if how == "lacks" else 1 - share), 3)
        quoted, said, described = self.mention(trait)
        signals = {
            how: 1.0,
            f"{how} {aspect}": 1,
            f"{how} {family}={value}": aspect in _LISTED,
            f"{how} quoted": quoted,
            f"{how} said": said,
            f"{how} described": described,
            f"{how} rare": surprise * (aspect not in _WHOLE),
            f"{how} repeated": min(len(self.flagged) - 1, 2) * surprise * (aspect not in _WHOLE),
            f"{how} in {group}": 1,
            f"{how} context of {group}": aspect in _CONTEXT,
            f"{how} in a crowd": max(math.log(len(self.population.sites(self.anchor)) / 15 + 1e-9), 0),
            f"{how} fix changed": trait in self.lost or trait in self.gained,
            f"{how} fix kept": self.fixed and not self.replaced and trait not in self.lost and trait not in self.gained,
            f"{how} fix replaced": self.replaced,
            "lacks fix removed": how == "lacks" and value in self.removed,
            "adds other than the cure": how == "adds" and bool(self.cures) and not quoted,
        }
        return {name: float(strength) for name, strength in signals.items() if strength}

    def mention(self, trait: Trait) -> tuple[bool, float, bool]:
        """Whether the comment quotes the trait, spells out its name, or describes its syntax."""
        aspect, value = trait
        if aspect in _LISTED or aspect == "guarded":
            named = value == "empty" and "pass" in self.remark.quoted
            keywords = {"catch": ("catch", "except", "rescue"), "loop": ("for", "while")}.get(value, (value,))
            named |= aspect in ("inside", "exit") and not self.remark.quoted.isdisjoint(keywords)
            return named, 0.0, self.remark.describes(value or aspect)
        if aspect in (*_WHOLE, "count", "left", "spelling") or not value:
            return False, 0.0, False
        words = re.findall(r"%?[\w$-]+|[^\w\s\"'.]+", value.partition(":")[2] if aspect == "argument" else value)
        quoted = bool(words) and all(word in self.remark.quoted for word in words if word != "=")
        return quoted, self.remark.says(value) if len(words) == 1 else 0.0, self.remark.describes(value)

    def _is_spelled_out(self, word: str) -> bool:
        """True of `hasOwnProperty` when the comment asks for an own-property check."""
        if word not in self._spelled:
            pieces = parts(word) if word.isidentifier() else ()
            self._spelled[word] = len(pieces) > 1 and all(piece in self.remark.stems for piece in pieces)
        return self._spelled[word]
