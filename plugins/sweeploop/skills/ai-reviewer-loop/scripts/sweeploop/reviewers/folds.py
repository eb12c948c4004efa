"""The `<details>` folds in which bots nest their sections, findings and advertisements."""

from __future__ import annotations

import re
from typing import NamedTuple

from sweeploop import markdown

# A `<details>` without a summary is a word in somebody's sentence.
_OPENER = r"<details\b[^<>]{0,80}>[\s>]{0,80}<summary\b[^<>]{0,80}>"
_TAG = rf"(?i)(?P<opens>{_OPENER})|</summary>|(?P<closes></details>)"
_LONGEST_SUMMARY = 4000


class Fold(NamedTuple):
    source: str
    depth: int
    start: int
    summary_start: int
    inner_start: int
    inner_end: int
    end: int

    @property
    def summary(self) -> str:
        end = min(self.inner_start, self.summary_start + _LONGEST_SUMMARY)
        return self.source[self.summary_start : end].removesuffix("</summary>")

    @property
    def label(self) -> str:
        """The summary as a reader sees it."""
        return " ".join(re.sub(r"<[^<>]*>|\*\*", "", self.summary).split())

    @property
    def inner(self) -> str:
        return self.source[self.inner_start : self.inner_end]

    def named(self, pattern: str) -> bool:
        """Whether the label starts with `pattern`, after any icon."""
        return bool(pattern and re.match(rf"(?i)[^a-z0-9]{{0,8}}(?:{pattern})", self.label))


def every(text: str) -> list[Fold]:
    """Folds at any depth, in reading order. One that is never closed runs to the end."""
    found: list[Fold] = []
    open_ones: list[int] = []
    if "<" not in text:
        return found
    for tag in re.finditer(_TAG, markdown.mask(text)):
        if tag["opens"]:
            depth, end = len(open_ones), len(text)
            open_ones.append(len(found))
            found.append(Fold(text, depth, tag.start(), tag.end(), tag.end(), end, end))
        elif open_ones and tag["closes"]:
            index = open_ones.pop()
            found[index] = found[index]._replace(inner_end=tag.start(), end=tag.end())
        elif open_ones:
            fold = found[open_ones[-1]]
            if fold.inner_start == fold.summary_start:  # only the first `</summary>` ends it
                found[open_ones[-1]] = fold._replace(inner_start=tag.end())
    return found


def top(text: str) -> list[Fold]:
    return [fold for fold in every(text) if fold.depth == 0]


def named(text: str, pattern: str) -> list[Fold]:
    """The outermost folds whose label starts with `pattern`."""
    found: list[Fold] = []
    for fold in every(text):
        if (not found or fold.start >= found[-1].end) and fold.named(pattern):
            found.append(fold)
    return found


def without(text: str, pattern: str) -> str:
    return markdown.cut(text, ((fold.start, fold.end) for fold in named(text, pattern)))


def outline(text: str) -> str:
    """A mask in which folds are blanked too, and code spans are not: the place to find a list."""
    masked, parts, position = markdown.mask(text, keep_spans=True), [], 0
    for fold in top(text):
        parts += [masked[position : fold.start], "\0" * (fold.end - fold.start)]
        position = fold.end
    return "".join(parts) + masked[position:]
