"""Finds the code that a finding points at, as it was when it was flagged, and the fix for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sweeploop.model import Json
from sweeploop.patches import Change, FilePatch
from sweeploop.sweep.corpus import Corpus, File
from sweeploop.sweep.learn.example import Example
from sweeploop.sweep.learn.fixes import Fix
from sweeploop.sweep.learn.remark import Remark, proposal
from sweeploop.sweep.syntax.source import Source

MOST_EXAMPLES = 6
NEARBY = 3  # lines from a finding within which an edit counts as its fix
_WIDEST = 40  # tokens before, and lines after, that a wrapped statement may add to the flagged ones


class Flagged(NamedTuple):
    finding: Json
    file: File  # before the fix
    lines: range
    changes: list[Change]  # the edits at those lines

    def example(self) -> Example | None:
        """None for plain text, and for lines that hold no code."""
        source = self.file.source
        if source is None or not (tokens := source.on_lines(self.lines[0], self.lines[-1])):
            return None
        # A bot may point at one line of a wrapped statement, even at its closing bracket.
        first, last = source.statement[tokens[0]], source.statement[tokens[-1]]
        start = first.tokens[0] if first.body is None and tokens[0] - first.tokens[0] < _WIDEST else tokens[0]
        bottom = min(source.lines[last.tokens[-1]], self.lines[-1] + _WIDEST)
        fix = self._fix(source, source.lines[start], bottom)
        return Example(source, range(start, tokens.stop), self.lines[0], Remark([self.finding]), fix)

    def _fix(self, source: Source, top: int, bottom: int) -> Fix | None:
        """The real edit of those lines, or else the one that the comment proposes."""
        if not (changes := self.changes or self._proposed()):
            return None
        top = min(top, changes[0].old_start)
        before = self.file.lines[top - 1 : max(bottom, changes[-1].old_start + len(changes[-1].removed) - 1)]
        fix = Fix(source, top, before, _edited(before, top, [(c.old_start, c.removed, c.added) for c in changes]))
        return fix if fix.informative else None

    def _proposed(self) -> list[Change]:
        if (proposed := proposal(self.finding)) is None:
            return []
        old, new = proposed
        first, lines = self.lines[0], self.file.lines
        if not old:
            return [Change(first, lines[first - 1 : self.lines[-1]], 0, new)]
        wanted = [line.strip() for line in old]
        for start in range(max(first - len(old) - NEARBY, 0), first + min(len(self.lines), _WIDEST) + NEARBY):
            if [line.strip() for line in lines[start : start + len(old)]] == wanted:
                return [Change(start + 1, old, 0, new)]
        return []


def examples_of(sites: list[Flagged]) -> list[Example]:
    """One for each place, however many reviewers flagged it."""
    places = {(site.file.path, site.lines[-1]): site for site in sorted(sites, key=lambda s: "suggestion" in s.finding)}
    return [example for site in list(places.values())[:MOST_EXAMPLES] if (example := site.example())]


class Locator:
    """Relates findings to the working tree, which may or may not have `fix` applied to it."""

    def __init__(self, corpus: Corpus, fix: Sequence[FilePatch] = (), *, applied: bool | None = None) -> None:
        self.corpus = corpus
        self._patches = {patch.old_path: patch for patch in fix if patch.old_path}
        self._applied = applied
        self._originals: dict[str, File | None] = {}

    def locate(self, finding: Json) -> Flagged | None:
        """None if the finding names no line that can be trusted."""
        if finding.get("state") == "outdated" and not (finding.get("mapped") or self._at_head(finding)):
            return None
        lines = self._lines(finding)
        if not lines or (file := self._original(finding["path"])) is None or lines[0] > len(file.lines):
            return None
        patch = self._patches.get(finding["path"])
        reach = [(_distance(change, lines), change) for change in patch.changes] if patch else []
        reach = [(far, change) for far, change in reach if far <= NEARBY and not _is_elsewhere(change, lines, file)]
        nearest = min((distance for distance, _ in reach), default=0)
        changes = [change for distance, change in reach if distance <= nearest + 1]
        return Flagged(finding, file, range(lines[0], min(lines[-1], len(file.lines)) + 1), changes)

    def now(self, finding: Json) -> tuple[str, range]:
        """Where the finding's lines are in the working tree."""
        path, lines = finding.get("path") or "", self._lines(finding)
        if lines and (patch := self._in_tree(path)):
            (first, _), (last, kept) = patch.follow(lines[0]), patch.follow(lines[-1])
            deleted = not kept and not any(change.added and not _distance(change, lines) for change in patch.changes)
            path, lines = patch.path, range(first, last + (not deleted))
        file = self.corpus.file(path) if path else None
        return file.path if file else path, lines

    def _lines(self, finding: Json) -> range:
        if not finding.get("path"):
            return range(0)
        keys = ("head_start_line", "head_line") if self._at_head(finding) else ("start_line", "line")
        ends = [finding[key] for key in keys if finding.get(key)]
        return range(min(ends), max(ends) + 1) if ends else range(0)

    def _at_head(self, finding: Json) -> bool:
        """Whether the finding was fetched after the fix, and says where it was before."""
        return bool(finding.get("head_line") and self._in_tree(finding.get("path") or ""))

    def _in_tree(self, path: str) -> FilePatch | None:
        """The file's patch, if the working tree already has it."""
        if (patch := self._patches.get(path)) is None or self._applied is not None:
            return patch if self._applied else None
        file = self.corpus.file(patch.path)
        if file is None or not all(_holds(file, c.new_start, c.added) for c in patch.changes):
            return None
        deletions_remain = all(not c.added and _holds(file, c.old_start, c.removed) for c in patch.changes)
        return None if deletions_remain and patch.changes else patch

    def _original(self, path: str) -> File | None:
        if path not in self._originals:
            patch = self._in_tree(path)
            file = self.corpus.file(patch.path if patch else path)
            if file and patch:
                file = File(path, _edited(file.lines, 1, [(c.new_start, c.added, c.removed) for c in patch.changes]))
            self._originals[path] = file
        return self._originals[path]


def _edited(lines: list[str], first: int, edits: list[tuple[int, list[str], list[str]]]) -> list[str]:
    """`lines`, numbered from `first`, after each edit's (line, what goes, what comes)."""
    result: list[str] = []
    done = 0
    for line, gone, come in edits:
        result += lines[done : line - first] + come
        done = line - first + len(gone)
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
