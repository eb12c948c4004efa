"""One reading of a cluster: "the defect is in this anchor", with the chance that each difference clears a site."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property

from sweeploop.sweep.learn.anchors import Anchor
from sweeploop.sweep.learn.aspects import LISTED, PRECAUTIONS, PROTECTIONS, SORT_OF, Difference, Mention, mention
from sweeploop.sweep.learn.cures import Cures
from sweeploop.sweep.learn.evidence import Evidence, chance, signals
from sweeploop.sweep.learn.example import Example
from sweeploop.sweep.learn.population import Population, Site
from sweeploop.sweep.learn.remark import Remark
from sweeploop.sweep.learn.traits import Trait

_MORE_ARGUMENTS = ("count", "more")
_CERTAIN = 0.95
_GROUPS = {"field": "name", "variable": "name", "constant": "name", "literal": "name", "family": "call"}


class Pattern:
    """`shared` traits are those of every flagged site, `seen` of any; the fix `lost` some and `gained` others."""

    def __init__(
        self, anchor: Anchor, flagged: list[tuple[Example, Site]], remark: Remark, population: Population
    ) -> None:
        self.anchor, self.remark, self.population = anchor, remark, population
        self.flagged = [site for _, site in flagged]
        self.shared = frozenset.intersection(*(site.traits for site in self.flagged))
        self.seen = frozenset.union(*(site.traits for site in self.flagged))
        self.cures = Cures(anchor, flagged, remark, population)
        self._fixes = [example.fix for example, _ in flagged if example.fix]
        changes = [example.fix.changes(site.index, anchor) for example, site in flagged if example.fix]
        self.lost = {trait for lost, _ in changes for trait in lost & self.shared if SORT_OF[trait[0]] != "whole"}
        self.gained = {trait for _, gained in changes for trait in gained - self.seen if SORT_OF[trait[0]] != "whole"}
        self._named = not remark.quoted.isdisjoint(anchor.spellings()) or remark.describes(anchor.name)
        self._passing = remark.in_passing(set().union(*(example.values for example, _ in flagged)))
        self._counts = [int(value) for aspect, value in self.seen if aspect == "count"]
        self._mentions: dict[Trait, Mention] = {}
        self._chances: dict[Difference, float] = {}

    @cached_property
    def asked(self) -> set[Trait]:
        """The traits of the flagged code that the comment or the fix singles out."""
        plain = ("receiver", "module", "member", "count")
        return {trait for trait in self.shared if trait[0] not in plain and self.mention(trait).clear} | self.lost

    @cached_property
    def _cure_known(self) -> bool:
        """Whether we are told what to add, or which option is wrong."""
        named = self._usual_option is not None and self.mention(self._usual_option).quoted
        return named or self.cures.advised or bool(self.gained) or any(aspect == "setting" for aspect, _ in self.asked)

    @cached_property
    def cure_in_arguments(self) -> bool:
        """Then the call itself is right, and the module's other functions may need the same cure."""
        members = {value for aspect, value in self.shared if aspect == "member"}
        asked = any(SORT_OF[aspect] in ("kind", "option") for aspect, _ in self.asked | self.gained)
        advised = any(("option", name) not in self.seen for name in self.remark.options)
        return (asked or advised) and all(members.isdisjoint(fix.removed) for fix in self._fixes)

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
            worst[difference.how, SORT_OF[difference.trait[0]]] = difference
        return list(worst.values())

    def _all_differences(self, site: Site) -> Iterator[Difference]:
        for trait in self.shared - site.traits:
            yield Difference("lacks", trait)
        for trait in site.traits - self.seen:
            aspect, value = trait
            if aspect == "count" and self._counts:
                if int(value) > max(self._counts):
                    yield Difference("adds", trait)
                elif int(value) < min(self._counts):
                    yield Difference("lacks", _MORE_ARGUMENTS)
            elif aspect in PRECAUTIONS or trait in self.gained or self._is_asked_for(trait):
                yield Difference("adds", trait)

    def _is_asked_for(self, trait: Trait) -> bool:
        return SORT_OF[trait[0]] in ("usage", "place", "chain") and self.mention(trait).clear

    def clears(self, difference: Difference) -> float:
        """The chance that a site with this difference does not have the defect."""
        if difference not in self._chances:
            self._chances[difference] = chance(self.evidence(difference))
        return self._chances[difference]

    def evidence(self, difference: Difference) -> Evidence:
        about_a_trait = difference.how in ("lacks", "adds")
        return self._trait_evidence(*difference) if about_a_trait else self.cures.evidence(difference)

    def _trait_evidence(self, how: str, trait: Trait) -> Evidence:
        """Each circumstance has one weight for all traits, and a smaller one for the trait's sort."""
        aspect, value = trait
        circumstances = signals(self._circumstances(how, trait))
        particulars = {
            f"{how} {aspect}": 1,
            f"{how} {aspect.rstrip('12')}={value}": aspect in LISTED or trait == _MORE_ARGUMENTS,
            "lacks receiver quoted": how == "lacks" and aspect == "receiver" and self.mention(trait).quoted,
            "lacks member beside the cure": how == "lacks" and aspect == "member" and self.cure_in_arguments,
            f"adds the protection {value or aspect}": how == "adds"
            and trait in PROTECTIONS
            and self.mention(trait).clear,
            "lacks kind of key": how == "lacks" and aspect == "kind1" and self.anchor.name == "index",
            "adds the usual option": how == "adds" and trait == self._usual_option and not self._cure_known,
        }
        subjects = (how, f"{how} {SORT_OF[aspect]}:")
        return signals(particulars) | {s + name: value for s in subjects for name, value in circumstances.items()}

    def _circumstances(self, how: str, trait: Trait) -> dict[str, float]:
        lacks, changed = how == "lacks", trait in self.lost or trait in self.gained
        share = 0.5 if trait == _MORE_ARGUMENTS else self.population.share(self.anchor, trait)
        surprise = min(-math.log(share if lacks else 1 - share), 3)
        quoted, said, described, in_passing = self.mention(trait)
        replaced = self.cures.replaces_anchor
        repeated = min(len(self.flagged) - 1, 2) * surprise / self._coincidences
        return {
            "": 1,
            " quoted": quoted,
            " in passing": in_passing and not quoted,
            " quoted in passing": in_passing and quoted,
            " said": said,
            " described": described,
            " rare": surprise,
            " repeated": repeated,
            " repeated in one file": repeated * (len({site.source.path for site in self.flagged}) == 1),
            " repeated beside the cure": repeated * (self._cure_known and not (quoted or described or changed)),
            " repeated beside the name": repeated * (self._named and not (quoted or described or changed)),
            " beside the point": bool(self.asked) and trait not in self.asked and not (changed or quoted),
            " in a crowd": lacks and self.crowd,
            " unnamed": not self._named,
            " fix changed": changed,
            " fix kept": bool(self._fixes) and not replaced and not changed and (lacks or not described),
            " fix replaced": replaced,
            " fix removed": lacks and any(trait[1] in fix.removed for fix in self._fixes),
            " other than the cure": not lacks and self._cure_known and not (quoted or described or changed),
            f" in {_GROUPS.get(self.anchor.role, self.anchor.role)}": 1,
        }

    def mention(self, trait: Trait) -> Mention:
        if trait not in self._mentions:
            self._mentions[trait] = mention(trait, self.anchor, self.remark, self._passing, flagged=trait in self.seen)
        return self._mentions[trait]
