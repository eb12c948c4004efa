"""Tells which changes of a file touch a place in it: some lines, or the function around them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sweeploop import blocks
from sweeploop.loop.state.sources import Comparison
from sweeploop.patches import Change, FilePatch

NEARBY = 2  # lines; outside a function, an insertion this close is about the place
_COMMENT = r"//|/\*|<!--|(?:#+|\*|--)(?:[\s/]|$)"


def edits(patch: FilePatch | None) -> Iterator[Change]:
    """Its changes, with neighbouring lines that were each rewritten told apart."""
    if patch is None:
        return
    for change in patch.changes:
        if len(change.removed) != len(change.added):
            yield change
            continue
        for offset, (old, new) in enumerate(zip(change.removed, change.added)):
            yield Change(change.old_start + offset, [old], change.new_start + offset, [new])


def touching(between: Comparison, patch: FilePatch, old_lines: range) -> list[Change]:
    """The changes to these lines of the old file or to their function, the nearest first."""
    before, after = texts(between, patch)
    new_lines = range(patch.follow(old_lines[0])[0], patch.follow(old_lines[-1])[0] + 1)
    function = _functions_around(before, old_lines)
    was, now = old_lines, _widened(new_lines)
    if function:
        was, now = function, _functions_around(after, new_lines) or new_lines

    found = [change for change in edits(patch) if _touches(change, old_lines, was, now)]
    if function and _is_intact(function, before, after):  # it has only moved, or grown at an end
        has_grown = len(now) > len(was)
        found = [change for change in found if has_grown and not change.removed]
    return sorted(found, key=lambda change: distance(change, old_lines))


def touching_now(between: Comparison, patch: FilePatch, line: int) -> list[Change]:
    """The same for a line of the new file. A removal counts for the lines beside it."""
    _, after = texts(between, patch)
    place = _function_at(after, line) or _widened(range(line, line + 1))
    found = []
    for change in edits(patch):
        beside = range(change.new_start - 1, change.new_start + 1)
        if overlap(change.new_lines or beside, place):
            found.append(change)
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


def _touches(change: Change, old_lines: range, was: range, now: range) -> bool:
    """`was` and `now` are the surroundings of those lines, in the old file and in the new."""
    if overlap(change.old_lines, old_lines):
        return True
    if _without_spacing(change.removed) == _without_spacing(change.added):
        return False
    if change.removed:
        return overlap(change.old_lines, was)
    return overlap(change.new_lines, now)


def _widened(place: range) -> range:
    return range(place.start - NEARBY, place.stop + NEARBY)


def _functions_around(lines: list[str], place: range) -> range | None:
    first, last = _function_at(lines, place[0]), _function_at(lines, place[-1])
    if not (first or last):
        return None
    parts = [part for part in (first, place, last) if part]
    return range(min(part.start for part in parts), max(part.stop for part in parts))


def _function_at(lines: list[str], line: int) -> range | None:
    """With the comment above it."""
    while 1 <= line < len(lines) and is_comment(lines[line - 1]):
        line += 1
    function = blocks.function_at(lines, line)
    if function is None:
        return None
    start = function.start
    while start > 1 and is_comment(lines[start - 2]):
        start -= 1
    return range(start, function.stop)


def is_comment(line: str) -> bool:
    return re.match(_COMMENT, line.lstrip()) is not None


def _without_spacing(lines: list[str]) -> list[str]:
    """Indentation can be a fix; blank lines and the ends of lines cannot."""
    return [line.rstrip() for line in lines if line.strip()]


def _is_intact(place: range, before: list[str], after: list[str]) -> bool:
    """Whether its lines stand in the new file word for word, as often as in the old one."""
    lines = before[place.start - 1 : place.stop - 1]
    text, old, new = ("\n".join(["", *each, ""]) for each in (lines, before, after))
    return new.count(text) >= old.count(text)
