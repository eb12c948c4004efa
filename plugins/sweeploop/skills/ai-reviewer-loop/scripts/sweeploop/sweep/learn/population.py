"""Every occurrence of an anchor in the changed files, with its traits. Worked out once, for all clusters."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from sweeploop.sweep.learn import example
from sweeploop.sweep.learn.anchors import Anchor, anchor_at
from sweeploop.sweep.learn.traits import Trait, traits_at
from sweeploop.sweep.syntax.source import Source


class Site:
    """One occurrence."""

    def __init__(self, source: Source, index: int, anchor: Anchor) -> None:
        self.source, self.index = source, index
        self.line = source.lines[index]
        self.traits = traits_at(source, index, anchor)

    @cached_property
    def words(self) -> set[str]:
        return example.words_at(self.source, self.index)

    @cached_property
    def neighbours(self) -> set[str]:
        return example.words_near(self.source, self.index)


class Population:
    """The files of one language family."""

    def __init__(self, sources: list[Source]) -> None:
        self.sources = sources
        self.size = sum(len(source.texts) for source in sources)
        self._tokens: Counter[str] = Counter()
        for source in sources:
            self._tokens.update(source.texts)
        self._sites: dict[Anchor, list[Site]] = {}
        self._counts: dict[Anchor, Counter[Trait]] = {}

    def at_most(self, anchor: Anchor) -> int:
        """A bound on the number of sites that costs nothing to get."""
        return sum(self._tokens[text] for text in anchor.spellings())

    def sites(self, anchor: Anchor) -> list[Site]:
        if anchor not in self._sites:
            self._sites[anchor] = [
                Site(source, index, anchor)
                for source in self.sources
                for text in anchor.spellings()
                for index in source.places.get(text, ())
                if anchor_at(source, index) == anchor
            ]
        return self._sites[anchor]

    def share(self, anchor: Anchor, trait: Trait) -> float:
        """The fraction of the anchor's sites that have the trait, smoothed so that it is never 0 or 1."""
        if anchor not in self._counts:
            self._counts[anchor] = Counter(trait for site in self.sites(anchor) for trait in site.traits)
        return (self._counts[anchor][trait] + 0.5) / (len(self.sites(anchor)) + 1)
