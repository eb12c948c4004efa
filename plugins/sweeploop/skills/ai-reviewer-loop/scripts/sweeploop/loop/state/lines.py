"""Maps a finding's lines to the working tree."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.loop.state.session import Session
from sweeploop.model import Finding, Json


class Span(NamedTuple):
    path: str
    start: int
    end: int

    def as_json(self, prefix: str = "") -> Json:
        if self.start < self.end:
            return {f"{prefix}start_line": self.start, f"{prefix}line": self.end}
        return {f"{prefix}line": self.end}


class Place(NamedTuple):
    shown: Span  # in the working tree if `mapped`, else as it was flagged
    outdated: bool
    mapped: bool
    in_head: Span | None


class Mapper:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._patches = session.sources.patches

    def place(self, finding: Finding) -> Place | None:
        """None for a finding that is not about lines of the new code."""
        thread, head, sources = finding.thread, self.session.pull.head, self.session.sources
        is_on_deleted_lines = thread is not None and thread.on_deleted_lines
        if not (finding.path and finding.line) or is_on_deleted_lines:
            return None
        start = min(finding.start_line or finding.line, finding.line)
        flagged = Span(finding.path, start, finding.line)
        displaced = thread is not None and (thread.outdated or thread.line is None)
        origin = self._commit_of_lines(finding, displaced)
        if self.session.local is None or not sources.is_local(head):
            is_in_head = origin == head and not displaced
            return Place(flagged, displaced, False, flagged if is_in_head else None)
        if not sources.is_local(origin):
            return Place(flagged, True, False, None)
        here = in_head = self._follow(flagged, origin, None)
        if origin == head:
            in_head = flagged
        elif flagged.path in self._patches(head, None):
            in_head = self._follow(flagged, origin, head)
        return Place(here or flagged, displaced or here is None, here is not None, in_head)

    def _commit_of_lines(self, finding: Finding, displaced: bool) -> str:
        """GitHub moves a thread's lines along with the head, for as long as it can."""
        if displaced:
            return finding.commit or ""
        if finding.thread:
            return self.session.pull.head
        return finding.commit or self.session.pull.head

    def _follow(self, span: Span, old: str, new: str | None) -> Span | None:
        """Where the lines went, if none of them changed."""
        patch = self._patches(old, new).get(span.path)
        if patch is None:
            return span
        touched = any(
            change.removed and change.old_start <= span.end and span.start < change.old_start + len(change.removed)
            for change in patch.changes
        )
        if touched or patch.new_path is None:
            return None
        return Span(patch.new_path, patch.follow(span.start)[0], patch.follow(span.end)[0])


def as_json(finding: Finding, place: Place | None) -> Json:
    if not finding.path:
        return {}
    if place is None:
        if finding.line and finding.thread:
            return {"path": finding.path, "deleted_line": finding.line}
        return {"path": finding.path}
    shown: Json = {"path": place.shown.path, **place.shown.as_json()}
    is_lost = place.outdated and not place.mapped
    if place.in_head and (place.in_head != place.shown or is_lost):
        shown |= place.in_head.as_json("head_")
    if place.outdated and place.mapped:
        shown["mapped"] = True
    return shown
