"""Exact copies of a flagged block. Layout never matters, and in a language that we lex neither do comments."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sweeploop.sweep.corpus import Corpus, File
from sweeploop.sweep.flagged import NEARBY, Flagged
from sweeploop.sweep.lexer import Code

FEWEST_NAMES = 4


def block(flagged: Flagged) -> list[str]:
    tokens = flagged.file.code.on_lines(flagged.lines[0], flagged.lines[-1])
    return flagged.file.code.texts[tokens.start : tokens.stop]


def is_boilerplate(flagged: Flagged) -> bool:
    """A copy of a block with few names in it proves nothing."""
    names = set(re.findall(r"\w{2,}", " ".join(block(flagged)))) - flagged.file.code.keywords
    return len(names) < FEWEST_NAMES


def of(flagged: Flagged, corpus: Corpus) -> Iterator[tuple[File, range]]:
    tokens = block(flagged)
    for file in corpus.holding(flagged.file.family, tokens):
        for lines in within(tokens, file.code):
            if not _has_the_fix(flagged, file, lines):
                yield file, lines


def within(tokens: list[str], code: Code) -> Iterator[range]:
    """Each run of whole lines that consists of these tokens."""
    pivot = min(range(len(tokens)), key=lambda offset: len(code.places.get(tokens[offset], ())))
    free = 0
    for index in code.places.get(tokens[pivot], ()):
        start, stop = index - pivot, index - pivot + len(tokens)
        is_whole = not code.on_one_line(start - 1, start) and not code.on_one_line(stop - 1, stop)
        if start >= free and is_whole and code.texts[start:stop] == tokens:
            free = stop
            yield range(code.lines[start], code.lines[stop - 1] + 1)


def _has_the_fix(flagged: Flagged, file: File, copy: range) -> bool:
    """A fix that only adds lines beside the block leaves the block as it was."""
    added = {line.strip() for change in flagged.changes for line in change.added} - {""}
    reach = len(added) + NEARBY
    around = file.lines[max(copy[0] - 1 - reach, 0) : copy[-1] + reach]
    return bool(added) and added <= set(map(str.strip, around))
