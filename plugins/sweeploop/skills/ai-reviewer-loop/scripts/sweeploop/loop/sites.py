"""Tells which changes of a file touch a place in it: some lines, or the function around them."""

from __future__ import annotations

from collections.abc import Iterator

from sweeploop import blocks
from sweeploop.loop.sources import Comparison
from sweeploop.patches import Change, FilePatch

NEARBY = 2  # lines; outside a function, an insertion this close is about the place


def edits(patch: FilePatch | None) -> Iterator[Change]:
    """Its changes, with neighbouring lines that were each rewritten told apart."""
    for change in patch.changes if patch else ():
        if len(change.removed) != len(change.added):
            yield change
            continue
        for offset, (old, new) in enumerate(zip(change.removed, change.added)):
            yield Change(change.old_start + offset, [old], change.new_start + offset, [new])


def touching(between: Comparison, patch: FilePatch, old_lines: range) -> list[Change]:
    """The changes to these lines of the old file or to their function, the nearest first."""
    new_lines = range(patch.follow(old_lines[0])[0], patch.follow(old_lines[-1])[0] + 1)
    before, after = texts(between, patch)
    was, now = _around(before, old_lines), _around(after, new_lines)
    if was == old_lines:
        now = range(new_lines.start - NEARBY, new_lines.stop + NEARBY)

    found = []
    for change in edits(patch):
        on_the_lines = overlap(change.old_lines, old_lines)
        is_inside = overlap(change.old_lines, was) if change.removed else overlap(change.new_lines, now)
        if on_the_lines or (is_inside and not _only_spacing(change)):
            found.append(change)
    if was != old_lines and _has_only_moved(before[was.start - 1 : was.stop - 1], before, after):
        return [change for change in found if not change.removed and len(now) > len(was)]
    return sorted(found, key=lambda change: distance(change, old_lines))


def touching_now(between: Comparison, patch: FilePatch, line: int) -> list[Change]:
    """The same for a line of the new file. A removal counts for the lines beside it."""
    function = blocks.function_at(texts(between, patch)[1], line)
    place = function or range(line - NEARBY, line + NEARBY + 1)
    found = [
        change
        for change in edits(patch)
        if overlap(change.new_lines, place) or (place.start <= change.new_start <= place.stop and not change.added)
    ]
    return sorted(found, key=lambda change: abs(change.new_start - line))


def texts(between: Comparison, patch: FilePatch) -> tuple[list[str], list[str]]:
    lines = between.sources.lines
    return lines(between.old, patch.old_path or ""), lines(between.new, patch.new_path or "")


def overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)


def distance(change: Change, old_lines: range) -> int:
    """0 for a change of those very lines."""
    if overlap(change.old_lines, old_lines):
        return 0
    return 1 + max(old_lines.start - change.old_lines.stop, change.old_start - old_lines.stop, 0)


def _around(lines: list[str], place: range) -> range:
    first = blocks.function_at(lines, place[0]) or place
    last = blocks.function_at(lines, place[-1]) or place
    return range(min(first.start, place.start), max(last.stop, place.stop))


def _only_spacing(change: Change) -> bool:
    """Indentation can be a fix; blank lines and the ends of lines cannot."""
    old, new = ([line.rstrip() for line in side if line.strip()] for side in (change.removed, change.added))
    return old == new


def _has_only_moved(function: list[str], before: list[str], after: list[str]) -> bool:
    """Whether it stands in the new file word for word, as often as in the old one."""
    text, old, new = ("\n".join(["", *lines, ""]) for lines in (function, before, after))
    return new.count(text) >= old.count(text)
