"""Maps a finding's lines to the working tree."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.loop.session import Session
from sweeploop.model import Finding, Json


class Span(NamedTuple):
    path: str
    start: int
    end: int

    def as_json(self, prefix: str = "") -> Json:
        start = {f"{prefix}start_line": self.start} if self.start < self.end else {}
        return {**start, f"{prefix}line": self.end}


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
        thread, head = finding.thread, self.session.pull.head
        if not (finding.path and finding.line) or (thread and thread.on_deleted_lines):
            return None
        flagged = Span(finding.path, min(finding.start_line or finding.line, finding.line), finding.line)
        displaced = thread is not None and (thread.outdated or thread.line is None)
        origin = head if thread and not displaced else finding.commit or ("" if displaced else head)
        if self.session.local is None or not self.session.sources.is_local(head):
            return Place(flagged, displaced, False, flagged if origin == head and not displaced else None)
        if not self.session.sources.is_local(origin):
            return Place(flagged, True, False, None)
        here = self._follow(flagged, origin, None)
        edited = flagged.path in self._patches(head, None)
        in_head = flagged if origin == head else self._follow(flagged, origin, head) if edited else here
        return Place(here or flagged, displaced or here is None, here is not None, in_head)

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
    if place is None:
        deleted = {"deleted_line": finding.line} if finding.line and finding.thread else {}
        return {"path": finding.path, **deleted} if finding.path else {}
    shown: Json = {"path": place.shown.path, **place.shown.as_json()}
    if place.in_head and (place.in_head != place.shown or (place.outdated and not place.mapped)):
        shown |= place.in_head.as_json("head_")
    return {**shown, "mapped": True} if place.outdated and place.mapped else shown
