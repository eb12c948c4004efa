"""Unified diffs: which lines changed, and where the others went."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

_HUNK = r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@"


class Change(NamedTuple):
    """One run of removed and added lines. An empty side starts at the line that follows it."""

    old_start: int
    removed: list[str]
    new_start: int
    added: list[str]

    @property
    def old_lines(self) -> range:
        return range(self.old_start, self.old_start + len(self.removed))

    @property
    def new_lines(self) -> range:
        return range(self.new_start, self.new_start + len(self.added))


class FilePatch(NamedTuple):
    old_path: str | None  # None for a new file
    new_path: str | None  # None for a deleted one
    changes: list[Change]
    hunks: list[range]  # the new side of each hunk, context included

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    def added_lines(self) -> set[int]:
        return {line for change in self.changes for line in change.new_lines}

    def follow(self, line: int) -> tuple[int, bool]:
        """Where an old line is now, and whether it is unchanged. A changed one maps into what replaced it."""
        shift = 0
        for change in self.changes:
            if line < change.old_start:
                break
            if line in change.old_lines:
                offset = min(line - change.old_start, len(change.added) - 1)
                return change.new_start + max(0, offset), False
            shift += len(change.added) - len(change.removed)
        return line + shift, self.new_path is not None


def parse(diff: str) -> list[FilePatch]:
    """The files of a diff by git or by `diff -u`. Anything between them is passed over."""
    patches: list[FilePatch] = []
    lines = (line.removesuffix("\r") for line in diff.split("\n"))
    old: str | None = None
    renamed = False
    for line in lines:
        if line.startswith("diff "):
            renamed = False
        elif line.startswith("rename from "):
            old = _unquote(line[12:])
        elif line.startswith("rename to "):
            renamed = True
            patches.append(FilePatch(old, _unquote(line[10:]), [], []))
        elif line.startswith("--- "):
            old = _path(line[4:], "a/")
        elif line.startswith("+++ ") and not renamed:
            patches.append(FilePatch(old, _path(line[4:], "b/"), [], []))
        elif patches and line.startswith("@@ "):
            _read_hunk(patches[-1], line, lines)
    return patches


def _read_hunk(patch: FilePatch, header: str, lines: Iterator[str]) -> None:
    numbers = re.match(_HUNK, header)
    if numbers is None:
        return
    old, old_size, new, new_size = (int(number or 1) for number in numbers.groups())
    if old_size == 0:  # a diff gives an empty side the number of the line before it
        old += 1
    if new_size == 0:
        new += 1
    old_end, new_end = old + old_size, new + new_size
    patch.hunks.append(range(new, new_end))
    change = None
    while old < old_end or new < new_end:
        line = next(lines, None)
        if line is None:
            return
        if line.startswith(("-", "+")) and change is None:
            change = Change(old, [], new, [])
            patch.changes.append(change)
        if change and line.startswith("-"):
            change.removed.append(line[1:])
            old += 1
        elif change and line.startswith("+"):
            change.added.append(line[1:])
            new += 1
        elif not line.startswith("\\"):
            change, old, new = None, old + 1, new + 1


def _path(field: str, prefix: str) -> str | None:
    name = _unquote(field.partition("\t")[0])
    return None if name == "/dev/null" else name.removeprefix(prefix)


def _unquote(name: str) -> str:
    """git writes unusual names as C strings."""
    if not re.fullmatch(r'"(?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*"', name):
        return name
    raw = codecs.decode(name[1:-1].encode(errors="replace"), "unicode_escape")
    return raw.encode("latin-1").decode(errors="replace")
