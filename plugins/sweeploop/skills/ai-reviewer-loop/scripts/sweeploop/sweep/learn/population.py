"""Every occurrence of an anchor in the changed files, with its traits. Worked out once, for all clusters."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from sweeploop.sweep.learn import example
from sweeploop.sweep.learn.anchors import Anchor, anchor_at
from sweeploop.sweep.learn.remark import parts
from sweeploop.sweep.learn.traits import Trait, traits_at
from sweeploop.sweep.syntax.source import FUNCTION_WORDS, Source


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

    def count(self, text: str) -> int:
        return self._tokens[text]

    def has_word(self, stem: str) -> bool:
        """Whether any name in these files has that word in it."""
        return stem in self._families

    def density(self, count: int) -> float:
        """How crowded that many occurrences make these files, on a log scale."""
        return math.log(1 + 1000 * count / (self.size + 2000))

    def spellings(self, anchor: Anchor) -> Sequence[str]:
        if anchor == ("construct", "expansion"):
            return [text for text in self._tokens if text.startswith("$")]
        return self._families.get(anchor.name, ()) if anchor.role == "family" else anchor.spellings()

    def at_most(self, anchor: Anchor) -> int:
        """A bound on the number of sites that costs nothing to get."""
        return sum(self._tokens[text] for text in self.spellings(anchor))

    def sites(self, anchor: Anchor) -> list[Site]:
        if anchor not in self._sites:
            texts = set(self.spellings(anchor))
            self._sites[anchor] = [
                Site(source, index, anchor)
                for source in self.sources
                for text in sorted(texts & source.places.keys())
                for index in source.places[text]
                if anchor_at(source, index) == (("call", text) if anchor.role == "family" else anchor)
            ]
        return self._sites[anchor]

    @cached_property
    def defined(self) -> set[str]:
        """The functions and classes that these files define."""
        heads = (*FUNCTION_WORDS[:-1], "class")
        return {source.text(i + 1) for source in self.sources for head in heads for i in source.places.get(head, ())}

    @cached_property
    def _families(self) -> dict[str, list[str]]:
        families: dict[str, list[str]] = {}
        for name in filter(str.isidentifier, self._tokens):
            for part in set(parts(name)):
                families.setdefault(part, []).append(name)
        return families

    def counts(self, anchor: Anchor) -> Counter[Trait]:
        if anchor not in self._counts:
            self._counts[anchor] = Counter(trait for site in self.sites(anchor) for trait in site.traits)
        return self._counts[anchor]

    def share(self, anchor: Anchor, trait: Trait) -> float:
        """The fraction of the anchor's sites that have the trait, smoothed so that it is never 0 or 1."""
        return (self.counts(anchor)[trait] + 0.5) / (len(self.sites(anchor)) + 1)
