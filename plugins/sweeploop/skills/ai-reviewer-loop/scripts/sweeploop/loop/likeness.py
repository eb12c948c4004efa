"""Whether two comments make the same complaint."""

from __future__ import annotations

import functools
import re

from sweeploop.loop.sources import Sources
from sweeploop.model import Finding

MARGIN = 2  # bots anchor one defect a line or two apart
_COMMON = (
    "the and for that this with not are was can will may when from into than then there which should would could "
    "has have does but also use used using here line code value call function instead consider because its any"
)


def same_complaint(old: Finding, new: Finding, sources: Sources) -> bool:
    """About the same lines, in much the same words. The same words about other lines are another instance."""
    if old.path != new.path or not _same_lines(old, new, sources):
        return False
    return (
        old.title.casefold() == new.title.casefold()
        or overlap(f"{old.title} {old.body}", f"{new.title} {new.body}") >= 0.5
    )


def flagged_lines(finding: Finding) -> tuple[int, int] | None:
    """The first and the last, in the commit that the reviewer saw."""
    thread = finding.thread
    start, end = (thread.original_start_line, thread.original_line) if thread else (finding.start_line, finding.line)
    return (start or end, end) if end and not (thread and thread.on_deleted_lines) else None


def _same_lines(old: Finding, new: Finding, sources: Sources) -> bool:
    before, now = flagged_lines(old), flagged_lines(new)
    if before is None or now is None:
        return before == now
    start, end = before
    comparable = old.commit and new.commit and sources.is_local(old.commit) and sources.is_local(new.commit)
    if comparable and (patch := sources.patches(old.commit, new.commit).get(old.path or "")):
        start, end = patch.follow(start)[0], patch.follow(end)[0]
    return start - MARGIN <= now[1] and now[0] <= end + MARGIN


def overlap(one: str, other: str) -> float:
    """The share of the shorter text's words that the longer one has too."""
    first, second = _stems(one), _stems(other)
    return len(first & second) / max(1, min(len(first), len(second)))


@functools.lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    common = _COMMON.split()
    return frozenset(word[:5] for word in re.findall(r"[^\W\d_]{3,}", text[:1500].casefold()) if word not in common)
