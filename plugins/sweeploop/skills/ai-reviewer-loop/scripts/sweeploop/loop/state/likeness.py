"""Whether two comments make the same complaint."""

from __future__ import annotations

import functools
import re

from sweeploop.loop.state.sources import Sources
from sweeploop.model import Finding
from sweeploop.patches import Change

MARGIN = 2  # bots anchor one defect a line or two apart
BLOCK = 5  # a later review may anchor it anywhere in the same few statements
_COMMON = (
    "the and for that this with not are was can will may when from into than then there which should would could "
    "has have does but also use used using here line code value call function instead consider because its any"
)


def same_complaint(old: Finding, new: Finding, sources: Sources) -> bool:
    """About the same lines, in much the same words. The same words about other lines are another instance."""
    return _is_alike(old, new, 0.5) and _is_near(old, new, sources, MARGIN)


def may_repeat(old: Finding, new: Finding, sources: Sources) -> bool:
    """Looser, since each review words a complaint anew. But on rewritten lines, that is a remark about the fix."""
    share = 0.8 if is_written_since(old.commit or "", new, sources) else 0.4
    return _is_alike(old, new, share) and _is_near(old, new, sources, BLOCK)


def is_written_since(commit: str, finding: Finding, sources: Sources) -> bool | None:
    """Whether a flagged line changed after `commit`. None if the checkout cannot tell."""
    if not (finding.path and finding.commit and sources.is_local(commit) and sources.is_local(finding.commit)):
        return None
    patches = sources.patches(commit, finding.commit).values()
    patch = next((patch for patch in patches if patch.new_path == finding.path), None)
    if patch is None:
        return not sources.lines(commit, finding.path)  # a new file
    lines = flagged_lines(finding)
    if lines is None:
        return True
    return any(_touches(change, *lines) for change in patch.changes)


def _touches(change: Change, first: int, last: int) -> bool:
    if change.added:
        return change.new_start <= last and first < change.new_start + len(change.added)
    return first < change.new_start <= last  # lines were taken out from between them


def shared_words(old: Finding, new: Finding) -> float:
    return overlap(f"{old.title} {old.body}", f"{new.title} {new.body}")


def _is_alike(old: Finding, new: Finding, share: float) -> bool:
    return old.title.casefold() == new.title.casefold() or shared_words(old, new) >= share


def flagged_lines(finding: Finding) -> tuple[int, int] | None:
    """The first and the last, in the commit that the reviewer saw."""
    start, end, thread = finding.start_line, finding.line, finding.thread
    if thread:
        start, end = thread.original_start_line, thread.original_line
    if not end or (thread and thread.on_deleted_lines):
        return None
    return start or end, end


def _is_near(old: Finding, new: Finding, sources: Sources, margin: int) -> bool:
    if old.path != new.path:
        return False
    before, now = flagged_lines(old), flagged_lines(new)
    if before is None or now is None:
        return before == now
    start, end = before
    if old.commit and new.commit and sources.is_local(old.commit) and sources.is_local(new.commit):
        patch = sources.patches(old.commit, new.commit).get(old.path or "")
        if patch:
            start, end = patch.follow(start)[0], patch.follow(end)[0]
    return start - margin <= now[1] and now[0] <= end + margin


def overlap(one: str, other: str) -> float:
    """The share of the shorter text's words that the longer one has too."""
    first, second = _stems(one), _stems(other)
    return len(first & second) / max(1, min(len(first), len(second)))


@functools.lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    common = _COMMON.split()
    return frozenset(word[:5] for word in re.findall(r"[^\W\d_]{3,}", text[:1500].casefold()) if word not in common)
