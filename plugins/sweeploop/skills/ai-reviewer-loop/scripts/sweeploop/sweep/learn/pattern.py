"""One reading of a cluster: "the defect is in this anchor", with the chance that each difference clears a site."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from sweeploop.sweep.learn.anchors import Anchor
from sweeploop.sweep.learn.evidence import Evidence, chance, signals
from sweeploop.sweep.learn.example import Example
from sweeploop.sweep.learn.glossary import NAMES
from sweeploop.sweep.learn.population import Population, Site
from sweeploop.sweep.learn.remark import Remark, parts
from sweeploop.sweep.learn.traits import Trait

_SORTS = {
    "kind": ("holds", "kind1", "kind2", "operand", "left", "right", "takes", "opens"),
    "content": ("mentions", "calls", "literal", "subject", "type", "verb"),
    "option": ("option", "setting", "count", "clause"),
    "chain": ("name", "module", "receiver", "form", "member", "called", "then", "chained", "spelling"),
    "usage": ("use", "before", "after", "against", "prefix", "targets", "within", "head", "guarded"),
    "place": ("inside", "scope", "header"),
    "body": ("body", "exit"),
    "whole": ("shape", "text"),
}
_SORT_OF = {aspect: sort for sort, aspects in _SORTS.items() for aspect in aspects}
# Aspects whose values come from a short list of syntax, and so can each have a weight.
_LISTED = (*_SORTS["kind"], "use", "inside", "scope", "body", "exit", "targets", "form")
# Aspects that can make a site right by being there. Any other must be named by the comment or the fix to count.
_PRECAUTIONS = ("option", "count", "clause", "holds", "operand", "body", "exit", "targets", "guarded", "verb")
_ASKABLE = ("usage", "place", "chain")
_KEYWORDS = {
    "catch": ("catch", "except", "rescue"),
    "loop": ("for", "while"),
    "empty": ("pass",),
    "try": ("try",),
    "with": ("with",),
    "raise": ("raise", "throw"),
}
_CERTAIN = 0.95
_GROUPS = {"field": "name", "variable": "name", "constant": "name", "literal": "name", "family": "call"}


class Difference(NamedTuple):
    """A site `lacks` a trait of the flagged ones, `adds` one, has the cure's words `here` or `near`, or
    `misses` a token that the fix took out."""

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
        self.lost = {trait for lost, _ in changes for trait in lost if trait[0] not in _SORTS["whole"]} & self.shared
        self.gained = {
            trait for _, gained in changes for trait in gained if trait[0] not in _SORTS["whole"]
        } - self.seen
        self._here = set().union(*(site.words for site in self.flagged))
        self._near = self._here.union(*(site.neighbours for site in self.flagged))
        outs = [fix.taken_out & site.words - set(population.spellings(anchor)) for fix, site in fixes]
        self._taken_out = frozenset.intersection(*outs) if outs else frozenset()
        self.fix_cures = [cure for fix, _ in fixes if (cure := fix.added - self._here)]
        fold = str.lower if self.flagged[0].source.language.ignore_case else str
        quotes = ({fold(word) for word in quote if not word[0].isdigit()} - self._here for quote in remark.quotes)
        self.cures = list(dict.fromkeys([*self.fix_cures, *map(frozenset, filter(None, quotes))]))[:12]
        self.adds_statement = any(fix.adds_statement for fix, _ in fixes)
        self.named = bool(remark.quoted.intersection(anchor.spellings())) or remark.describes(anchor.name)
        self._counts = [int(value) for aspect, value in self.seen if aspect == "count"]
        self._mentions: dict[Trait, tuple[bool, float, bool]] = {}
        self._chances: dict[Difference, float] = {}
        self._spelled: dict[str, bool] = {}

    @cached_property
    def asked(self) -> set[Trait]:
        """The traits of the flagged code that the comment or the fix singles out."""
        plain = ("receiver", "module", "member", "count")
        return {trait for trait in self.shared if trait[0] not in plain and any(self.mention(trait)[::2])} | self.lost

    @cached_property
    def crowd(self) -> float:
        """How far the sites with those traits outnumber any plausible set of siblings, on a log scale."""
        return math.log(max(sum(self.asked <= site.traits for site in self.population.sites(self.anchor)) / 15, 1))

    @cached_property
    def _coincidences(self) -> float:
        """Flagged sites that were copied from each other share many rare traits, for one reason only."""
        return math.sqrt(max(sum(self.population.share(self.anchor, trait) < 0.4 for trait in self.shared) / 2, 1))

    @cached_property
    def _usual_option(self) -> Trait | None:
        """The option that look-alikes most often have and the flagged code does not."""
        counts = self.population.counts(self.anchor)
        options = sorted(trait for trait in counts if trait[0] == "option" and trait not in self.seen)
        return max(options, key=lambda trait: counts[trait], default=None)

    def candidates(self) -> list[Site]:
        """The anchor's sites, less those that lack a trait that is all but certain to matter."""
        vital = {trait for trait in self.shared if self.clears(Difference("lacks", trait)) > _CERTAIN}
        return [site for site in self.population.sites(self.anchor) if vital <= site.traits]

    def differences(self, site: Site) -> list[Difference]:
        """The most telling one of each sort. Traits of one sort overlap, so counting them all would count twice."""
        worst: dict[tuple[str, str], Difference] = {}
        for difference in sorted(self._all_differences(site), key=lambda found: (self.clears(found), found)):
            worst[difference.how, _SORT_OF[difference.trait[0]]] = difference
        return list(worst.values())

    def _all_differences(self, site: Site) -> Iterator[Difference]:
        for trait in self.shared - site.traits:
            yield Difference("lacks", trait)
        for trait in site.traits - self.seen:
            if trait[0] == "count" and self._counts:
                if int(trait[1]) > max(self._counts):
                    yield Difference("adds", trait)
                elif int(trait[1]) < min(self._counts):
                    yield Difference("lacks", ("count", "more"))
            elif (
                trait[0] in _PRECAUTIONS
                or trait in self.gained
                or (_SORT_OF[trait[0]] in _ASKABLE and any(self.mention(trait)[::2]))
            ):
                yield Difference("adds", trait)

    def cures_at(self, site: Site) -> Iterator[Difference]:
        """Signs that the fix would not apply: the site has what it adds, or does not have what it takes out."""
        if missing := self._taken_out - site.words:
            yield Difference("misses", ("all" if missing == self._taken_out else "some", min(missing)))
        for how, words, flagged in (("here", site.words, self._here), ("near", site.neighbours, self._near)):
            found = [(cure, hit) for cure in self.cures if (hit := (cure & words) - flagged)]
            cures = [Difference(how, (self._origin(cure - flagged, hit), " ".join(sorted(hit)))) for cure, hit in found]
            cures += [
                Difference(how, ("prose", word)) for word in sorted(words - flagged) if self._is_spelled_out(word)
            ]
            if cures:
                yield max(cures, key=self.clears)

    def _origin(self, cure: frozenset[str], hit: frozenset[str]) -> str:
        fixed = any(cure <= added for added in self.fix_cures)
        return ("fix" if fixed else "advice" if hit <= self.remark.advised else "comment") + " in part" * (hit != cure)

    def clears(self, difference: Difference) -> float:
        """The chance that a site with this difference does not have the defect."""
        if difference not in self._chances:
            self._chances[difference] = chance(self.evidence(difference))
        return self._chances[difference]

    def evidence(self, difference: Difference) -> Evidence:
        how, trait = difference
        aspect, value = trait
        if how == "misses":
            return {how: 1, f"{how} {aspect}": 1, "misses beside the anchor": self.replaced}
        if how in ("here", "near"):
            rarest = min(map(self.population.count, value.split()))
            statement = how == "near" and aspect.startswith("fix") and self.adds_statement
            return signals(
                {
                    how: 1,
                    f"{how} {aspect}": 1,
                    "lacks receiver quoted": aspect == "receiver" and quoted,
                    "adds the usual option": how == "adds" and trait == self._usual_option and not self.gained,
                    f"{how} common": self.population.density(rarest),
                    "near added statement": statement,
                }
            )
        group, sort = _GROUPS.get(self.anchor.role, self.anchor.role), _SORT_OF[aspect]
        share = self.population.share(self.anchor, trait) if value != "more" else 0.5
        surprise = min(-math.log(share if how == "lacks" else 1 - share), 3)
        quoted, said, described = self.mention(trait)
        changed = trait in self.lost or trait in self.gained
        general = {
            "": 1,
            " quoted": quoted,
            " said": said,
            " described": described,
            " rare": surprise,
            " repeated": min(len(self.flagged) - 1, 2) * surprise / self._coincidences,
            " beside the point": how == "lacks" and bool(self.asked) and trait not in self.asked,
            " in a crowd": how == "lacks" and self.crowd,
            " unnamed": not self.named,
            " fix changed": changed,
            " fix kept": self.fixed and not self.replaced and not changed,
            " fix replaced": self.replaced,
            " fix removed": how == "lacks" and value in self.removed,
            " other than the cure": how == "adds"
            and not quoted
            and bool(self.remark.advised - self._here or self.gained),
            f" in {group}": 1,
        }
        return signals(
            {
                **{f"{how}{name}": strength for name, strength in general.items()},
                **{f"{how} {sort}:{name}": strength for name, strength in general.items()},
                f"{how} {aspect}": 1,
                f"{how} {aspect.rstrip('123')}={value}": aspect in _LISTED or (value == "more" and aspect == "count"),
            }
        )

    def mention(self, trait: Trait) -> tuple[bool, float, bool]:
        """Whether the comment quotes the trait, spells out its name, or describes its syntax."""
        if trait not in self._mentions:
            self._mentions[trait] = self._mention(*trait)
        return self._mentions[trait]

    def _mention(self, aspect: str, value: str) -> tuple[bool, float, bool]:
        remark = self.remark
        if NAMES.get(value, value) == NAMES.get(self.anchor.name, self.anchor.name):
            return False, 0, False  # those words are about the anchor
        if aspect in _LISTED or aspect in ("guarded", "count"):
            quoted = not remark.quoted.isdisjoint(_KEYWORDS.get(value, ()))
            return quoted, 0, remark.describes(value if aspect in _LISTED else aspect)
        if _SORT_OF[aspect] == "whole" or aspect == "spelling":
            return False, 0, False
        words = [word for word in re.findall(r"%?[\w$-]+|[^\w\s\"'.[\]]+", value[:80]) if word != "="]
        quoted = bool(words) and all(word in remark.quoted or word.upper() in remark.quoted for word in words)
        return quoted, remark.says(value) if len(words) == 1 else 0, remark.describes(value)

    def _is_spelled_out(self, word: str) -> bool:
        """True of `hasOwnProperty` when the comment asks for an own-property check."""
        if word not in self._spelled:
            pieces = parts(word) if word.isidentifier() else ()
            self._spelled[word] = len(pieces) > 1 and all(piece in self.remark.stems for piece in pieces)
        return self._spelled[word]
