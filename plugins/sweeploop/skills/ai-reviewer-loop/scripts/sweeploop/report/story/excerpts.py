"""The code behind a finding: the flagged lines among their neighbours and, once it is fixed, what replaced them."""

from __future__ import annotations

import functools
from typing import NamedTuple

from sweeploop.loop.state import likeness
from sweeploop.loop.state.items import Item
from sweeploop.loop.state.session import Session
from sweeploop.model import Json, Thread
from sweeploop.patches import Change

ABOVE, BELOW = 3, 2
MOST_LINES = 24  # flagged, or added by one change
MOST_COLUMNS = 400


class Line(NamedTuple):
    number: int | None  # in the commit that the reviewer saw
    kind: str  # context, flagged, removed or added
    text: str

    def as_json(self) -> Json:
        return {**self._asdict(), "text": self.text[:MOST_COLUMNS]}


def flagged(code: str) -> list[Json]:
    """Lines that the ledger kept, without their neighbours."""
    return [Line(None, "flagged", text).as_json() for text in code.split("\n")[-MOST_LINES:] if code]


class Excerpts:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._changes = functools.cache(self._read_changes)

    def of(self, item: Item) -> list[Json]:
        finding, thread = item.finding, item.finding.thread
        span = likeness.flagged_lines(finding)
        commit = finding.commit or self.session.pull.head
        source = finding.path and span and self.session.sources.lines(commit, finding.path)
        if not (span and source) or span[1] > len(source):
            return _from_hunk(thread)
        start, end = span
        marked = range(max(min(start, end), end - MOST_LINES + 1), end + 1)
        window = range(max(1, marked.start - ABOVE), min(len(source), end + BELOW) + 1)
        changes: list[Change] = []
        if item.answer and item.answer.commit and item.decision == "fixed":
            changes = self._changes(commit, item.answer.commit).get(finding.path, [])
        near = [c for c in changes if c.old_start <= end + 1 and c.old_start + len(c.removed) >= marked.start]
        return [line.as_json() for line in _trimmed(_lines(source, window, marked, near))]

    def _read_changes(self, old: str, new: str) -> dict[str | None, list[Change]]:
        """Only a checkout that has both commits can tell."""
        sources = self.session.sources
        if not (sources.git and sources.is_local(old) and sources.is_local(new)):
            return {}
        return {patch.old_path: patch.changes for patch in sources.git.diff(old, new)}


def _lines(source: list[str], window: range, marked: range, changes: list[Change]) -> list[Line]:
    removed = {number for c in changes for number in range(c.old_start, c.old_start + len(c.removed))}
    kinds = dict.fromkeys(marked, "flagged") | dict.fromkeys(removed, "removed")
    added_after = {min(c.old_start + len(c.removed) - 1, window[-1]): c.added for c in changes}
    lines = []
    for number in (window.start - 1, *window):
        if number in window:
            lines.append(Line(number, kinds.get(number, "context"), source[number - 1]))
        added = added_after.get(number, [])
        lines += [Line(None, "added", text) for text in added[:MOST_LINES]]
        if len(added) > MOST_LINES:
            lines.append(Line(None, "context", f"… {len(added) - MOST_LINES} more added lines"))
    return lines


def _trimmed(lines: list[Line]) -> list[Line]:
    telling = [index for index, line in enumerate(lines) if line.kind != "context" or line.text.strip()]
    return lines[telling[0] : telling[-1] + 1]


def _from_hunk(thread: Thread | None) -> list[Json]:
    """GitHub ends a thread's hunk at the flagged line. It is all there is of deleted lines, or of a lost commit."""
    if not (thread and thread.original_line):
        return []
    rows = [row[1:] for row in thread.hunk.splitlines()[1:][-ABOVE - 1 :]]
    return [*(Line(None, "context", row).as_json() for row in rows[:-1]), *flagged("".join(rows[-1:]))]
