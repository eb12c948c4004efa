"""Finds the code that a finding points at, as it was when it was flagged, and the fix for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sweeploop.model import Json
from sweeploop.patches import Change, FilePatch
from sweeploop.sweep.corpus import Corpus, File

NEARBY = 3  # lines from a finding within which an edit counts as its fix


class Flagged(NamedTuple):
    finding: Json
    file: File  # before the fix
    lines: range
    changes: list[Change]  # the edits at those lines


class Locator:
    """Relates findings to the working tree, which may or may not have `fix` applied to it."""

    def __init__(self, corpus: Corpus, fix: Sequence[FilePatch] = (), *, after_fix: bool = False) -> None:
        self.corpus = corpus
        self._patches = {patch.old_path: patch for patch in fix if patch.old_path}
        self._after_fix = after_fix
        self._originals: dict[str, File | None] = {}

    def locate(self, finding: Json) -> Flagged | None:
        """None if the finding names no line that can be trusted."""
        if finding.get("state") == "outdated" and not (finding.get("mapped") or self._at_head(finding)):
            return None
        lines = self._lines(finding)
        file = lines and self._original(finding["path"])
        if not file or lines[0] > len(file.lines):
            return None
        lines = range(lines[0], min(lines[-1], len(file.lines)) + 1)
        return Flagged(finding, file, lines, self._fix_of(file, lines))

    def _fix_of(self, file: File, lines: range) -> list[Change]:
        """The nearest edits, if they are near."""
        patch = self._patches.get(file.path)
        if patch is None:
            return []
        near = [change for change in patch.changes if _distance(change, lines) <= NEARBY]
        near = [change for change in near if not _is_elsewhere(change, lines, file)]
        nearest = min((_distance(change, lines) for change in near), default=0)
        return [change for change in near if _distance(change, lines) <= nearest + 1]

    def now(self, finding: Json) -> tuple[str, range]:
        """Where the finding's lines are in the working tree."""
        path, lines = finding.get("path") or "", self._lines(finding)
        patch = self.applied(path)
        if lines and patch:
            (first, _), (last, kept) = patch.follow(lines[0]), patch.follow(lines[-1])
            rewritten = any(change.added and not _distance(change, lines) for change in patch.changes)
            if not (kept or rewritten):
                last -= 1  # it was deleted, and maps to the line that followed it
            path, lines = patch.path, range(first, last + 1)
        file = self.corpus.file(path)
        if file is None:
            return path, range(0)
        return file.path, range(lines.start, min(lines.stop, len(file.lines) + 1))

    def _lines(self, finding: Json) -> range:
        keys = ("start_line", "line")
        if self._at_head(finding):
            keys = ("head_start_line", "head_line")
        ends = [finding[key] for key in keys if finding.get(key)]
        if not (ends and finding.get("path")):
            return range(0)
        return range(min(ends), max(ends) + 1)

    def _at_head(self, finding: Json) -> bool:
        """Whether the finding was fetched after the fix, and says where it was before."""
        return bool(finding.get("head_line") and self.applied(finding.get("path") or ""))

    def applied(self, path: str) -> FilePatch | None:
        """The file's patch, if the working tree already has it."""
        patch = self._patches.get(path)
        if patch is None or self._after_fix:
            return patch
        file = self.corpus.file(patch.path)
        if file is None or not all(_holds(file, c.new_start, c.added) for c in patch.changes):
            return None
        deletions_remain = all(not c.added and _holds(file, c.old_start, c.removed) for c in patch.changes)
        if deletions_remain and patch.changes:
            return None
        return patch

    def _original(self, path: str) -> File | None:
        patch = self.applied(path)
        if patch is None:
            return self.corpus.file(path)
        if path not in self._originals:
            file = self.corpus.file(patch.path)
            self._originals[path] = file and File(path, _undone(file.lines, patch))
        return self._originals[path]


def _undone(lines: list[str], patch: FilePatch) -> list[str]:
    result: list[str] = []
    done = 0
    for change in patch.changes:
        result += lines[done : change.new_start - 1] + change.removed
        done = change.new_start - 1 + len(change.added)
    return result + lines[done:]


def _holds(file: File, line: int, expected: list[str]) -> bool:
    return file.lines[line - 1 : line - 1 + len(expected)] == expected


def _distance(change: Change, lines: range) -> int:
    last = change.old_start + len(change.removed) - 1
    return max(change.old_start - lines[-1], lines[0] - last, 0)


def _is_elsewhere(change: Change, lines: range, file: File) -> bool:
    """Across a blank line and at another depth, such as the next function's signature."""
    if not change.removed:
        return False
    above = file.lines[change.old_start + len(change.removed) - 1 : lines[0] - 1]
    between = above or file.lines[lines[-1] : change.old_start - 1]
    depths = {len(line) - len(line.lstrip()) for line in (change.removed[0], file.lines[lines[0] - 1])}
    return len(depths) > 1 and not all(map(str.strip, between))
