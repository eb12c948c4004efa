"""Signs that the fix would not apply to a site: it has what the fix or the comment adds, or lacks what is taken out."""

from __future__ import annotations

from collections.abc import Iterator

from sweeploop.sweep.learn.anchors import Anchor
from sweeploop.sweep.learn.aspects import Difference
from sweeploop.sweep.learn.evidence import Evidence, score, signals
from sweeploop.sweep.learn.example import Example
from sweeploop.sweep.learn.population import Population, Site
from sweeploop.sweep.learn.remark import Remark, parts

_MOST_CURES = 12


class Cures:
    """A cure is a set of words that the flagged code does not have, such as `defer` and `Close`."""

    def __init__(
        self, anchor: Anchor, flagged: list[tuple[Example, Site]], remark: Remark, population: Population
    ) -> None:
        self._remark, self._population = remark, population
        self._here = set().union(*(site.words for _, site in flagged))
        self._near = self._here.union(*(site.neighbours for _, site in flagged))
        fixes = [(example.fix, site) for example, site in flagged if example.fix]
        self.replaces_anchor = any(fix.removes(site.index) for fix, site in fixes)
        self._adds_statement = any(fix.adds_statement for fix, _ in fixes)
        taken_out = [fix.taken_out & site.words - set(population.spellings(anchor)) for fix, site in fixes]
        self._taken_out = frozenset.intersection(*taken_out) if taken_out else frozenset()
        self.advised = bool(remark.advised - self._here)
        self.from_fixes = [cure for fix, _ in fixes if (cure := fix.added - self._here)]
        fold = str.lower if flagged[0][1].source.language.ignore_case else str
        quotes = (frozenset(fold(word) for word in quote if not word[0].isdigit()) for quote in remark.quotes)
        wanted = [*self.from_fixes, *(quote - self._here for quote in quotes)]
        self.all = list(dict.fromkeys(filter(None, wanted)))[:_MOST_CURES]
        self._spelled: dict[str, bool] = {}

    def at(self, site: Site) -> Iterator[Difference]:
        if missing := self._taken_out - site.words:
            yield Difference("misses", ("all" if missing == self._taken_out else "some", min(missing)))
        for how, words, flagged in (("here", site.words, self._here), ("near", site.neighbours, self._near)):
            if found := [Difference(how, cure) for cure in self._among(words - flagged, flagged)]:
                yield max(found, key=lambda difference: (score(self.evidence(difference)), difference))

    def evidence(self, difference: Difference) -> Evidence:
        how, (origin, words) = difference
        if how == "misses":
            return signals({how: 1, f"{how} {origin}": 1, "misses beside the anchor": self.replaces_anchor})
        rarest = min(map(self._population.count, words.split()), default=0)
        return signals(
            {
                how: 1,
                f"{how} {origin}": 1,
                f"{how} common": self._population.density(rarest),
                "near addition": how == "near" and self._remark.additions.issuperset(words.split()),
                "near added statement": how == "near" and origin.startswith("fix") and self._adds_statement,
            }
        )

    def _among(self, words: set[str], flagged: set[str]) -> Iterator[tuple[str, str]]:
        """Where each cure that is found came from, and its words."""
        for cure in self.all:
            if hit := cure & words:
                origin = "fix" if cure in self.from_fixes else "advice" if hit <= self._remark.advised else "comment"
                yield origin + " in part" * (hit != cure - flagged), " ".join(sorted(hit))
        for word in filter(self._is_spelled_out, words):
            yield ("option" if word.endswith("=") else "prose"), word

    def _is_spelled_out(self, word: str) -> bool:
        """True of `hasOwnProperty` when the comment asks for an own-property check, and of `timeout=` for a timeout."""
        if word not in self._spelled:
            pieces = parts(word) if word.rstrip("=").isidentifier() else ()
            fewest = 1 if word.endswith("=") else 2
            self._spelled[word] = len(pieces) >= fewest and self._remark.stems.issuperset(pieces)
        return self._spelled[word]
