"""One file's diff, inside the functions that it changes, with the line numbers that a reader will cite."""

from __future__ import annotations

from sweeploop import blocks
from sweeploop.patches import Change
from sweeploop.reread.fix import FixedFile

AROUND = 6  # lines each side of a change that is in no function
NARROW = 2  # and of every change, when room is short
FARTHEST = 50  # lines of a long function, each side of a change
MOST_REMOVED = 25
WIDTH = 240


def draw(file: FixedFile, *, wide: bool) -> list[str]:
    lines, changes = file.lines or [], file.patch.changes
    added = file.patch.added_lines()
    removed = {change.new_start: change.removed for change in changes}
    shown = sorted({number for change in changes for number in _window(lines, change, wide)})
    drawn: list[str] = []
    for previous, number in zip([0, *shown], shown):
        if number > previous + 1:
            drawn.append("  ...")
        drawn += _removed(removed.pop(number, []))
        sign = "+" if number in added else " "
        drawn.append(f"{sign}{number:4} {_cut(lines[number - 1])}".rstrip())
    for at_the_end in removed.values():
        drawn += _removed(at_the_end)
    return drawn


def _window(lines: list[str], change: Change, wide: bool) -> range:
    first = change.new_start
    last = first + max(len(change.added) - 1, 0)
    margin = AROUND if wide else NARROW
    start, end = first - margin, last + margin
    if wide:
        # Lines that were only removed belong to the function of the line above them.
        opening = blocks.function_at(lines, first - (not change.added))
        closing = blocks.function_at(lines, last)
        if opening:
            start = max(opening.start, first - FARTHEST)
        if closing:
            end = min(closing.stop - 1, last + FARTHEST)
    return range(max(start, 1), min(end, len(lines)) + 1)


def _removed(lines: list[str]) -> list[str]:
    drawn = [f"-     {_cut(line)}".rstrip() for line in lines[:MOST_REMOVED]]
    if len(lines) > MOST_REMOVED:
        drawn.append(f"-     ... and {len(lines) - MOST_REMOVED} more removed lines")
    return drawn


def _cut(line: str) -> str:
    return line if len(line) <= WIDTH else f"{line[:WIDTH]}…"
