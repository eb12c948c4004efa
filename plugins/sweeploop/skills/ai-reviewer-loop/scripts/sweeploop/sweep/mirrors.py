"""Exact copies of a flagged block. Layout never matters, and in a language that we lex neither do comments."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from sweeploop import words
from sweeploop.sweep.corpus import File
from sweeploop.sweep.flagged import NEARBY, Flagged
from sweeploop.sweep.syntax.expressions import BOOLEANS, NULLS, SELVES

_FEWEST_NAMES = 4


def too_generic(flagged: Flagged) -> str | None:
    """Why a copy of this block would prove nothing, if that is so."""
    source = flagged.file.source
    idle = {*NULLS, *BOOLEANS, *SELVES, *source.language.keywords.split()} if source else set()
    names = {name for text in _block(flagged) for name in re.findall(r"\w{2,}", text)} - idle
    if len(names) >= (_FEWEST_NAMES if source else _FEWEST_NAMES - 1):
        return None
    return f"The flagged code is boilerplate with {words.count(len(names), 'name')} in it, so a copy proves nothing."


def copies(flagged: Flagged, files: list[File]) -> Iterator[tuple[File, range]]:
    """Each run of whole lines that says the same as the flagged ones."""
    block = _block(flagged)
    needle = "\0" + "\0".join(block) + "\0"
    for file in files if block else ():
        haystack, lines = file.joined, file.units.lines
        at = start = 0
        while (found := haystack.find(needle, at)) >= 0:
            start += haystack.count("\0", at, found)
            end = start + len(block) - 1
            if lines[start - 1 : start] != [lines[start]] and lines[end + 1 : end + 2] != [lines[end]]:
                copy = range(lines[start], lines[end] + 1)
                if not _has_the_fix(flagged, file, copy):
                    yield file, copy
            at, start = found + len(needle) - 1, end + 1


def _has_the_fix(flagged: Flagged, file: File, copy: range) -> bool:
    """A fix that only adds lines beside the block leaves the block as it was."""
    added = {line.strip() for change in flagged.changes for line in change.added} - {""}
    reach = len(added) + NEARBY
    return bool(added) and added <= {
        line.strip() for line in file.lines[max(copy[0] - 1 - reach, 0) : copy[-1] + reach]
    }


def _block(flagged: Flagged) -> list[str]:
    texts, lines = flagged.file.units
    return texts[bisect_left(lines, flagged.lines[0]) : bisect_right(lines, flagged.lines[-1])]
