"""Notices that a fix has left the pull request, by a revert or a force-push.

Commit ids cannot tell: a rebase changes them all, and a revert changes none. So three versions of
the file are compared: the one that the reviewer saw, the one that was called fixed, and the head.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from sweeploop.loop.state import likeness, sites
from sweeploop.loop.state.items import Answer
from sweeploop.loop.state.sources import Comparison, Sources
from sweeploop.model import Finding, Json, Snapshot
from sweeploop.patches import Change

SAME_WORDS = 0.6  # the share of its words by which a reworded fix is recognised


def proof(since: str, path: str, change: Change, *, deleted: bool) -> Json:
    """What an answer's marker keeps, so that any machine can find the fix again."""
    place = {"since": since, "path": path, "line": change.old_start}
    return {**place, "deleted": True} if deleted else place


def flagged(finding: Finding) -> range | None:
    """In the commit that the reviewer saw."""
    span = likeness.flagged_lines(finding)
    return range(min(span), max(span) + 1) if span else None


def dropped(sources: Sources, pr: Snapshot, finding: Finding, answer: Answer | None) -> bool:
    """Whether the fixed place is again as the reviewer saw it, and the fix is nowhere else."""
    if answer is None or answer.proof is None or answer.commit == pr.pull.head:
        return False
    since, path = answer.proof.get("since", finding.commit), answer.proof.get("path")
    if not (_is_commit(since) and _is_commit(answer.commit) and isinstance(path, str)):
        return False
    if sources.compare(answer.commit, pr.pull.head, pr.files).of(path) is None:
        return False
    then = sources.compare(since, answer.commit, pr.files)
    patch = then.of(path)
    if patch is None or not patch.changes:
        return False
    if patch.new_path is None and not answer.proof.get("deleted"):
        return False  # it is the commit that is gone, not the file

    own_lines = None
    if finding.path in (patch.old_path, patch.new_path):
        own_lines = flagged(finding)
    fix = _the_fix(list(sites.edits(patch)), answer.proof.get("line"), own_lines)
    watched = fix.old_lines
    if own_lines and sites.overlap(own_lines, watched):
        watched = range(max(own_lines.start, watched.start), min(own_lines.stop, watched.stop))
    now = sources.compare(since, pr.pull.head, pr.files)
    return not _stands(fix, watched, own_lines, patch.old_path or path, then, now)


def content(change: Change) -> tuple[str, str]:
    """What a change is, wherever it stands and however it is indented."""
    return "".join("".join(change.removed).split()), "".join("".join(change.added).split())


def _is_commit(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[0-9a-f]{7,64}", value) is not None


def _the_fix(changes: list[Change], line: object, own_lines: range | None) -> Change:
    """The markers of 0.1.0 name no line. They meant the change nearest to the finding."""
    named = next((change for change in changes if change.old_start == line), None)
    return named or min(changes, key=lambda change: sites.distance(change, own_lines or range(1, 2)))


def _stands(fix: Change, watched: range, own_lines: range | None, path: str, then: Comparison, now: Comparison) -> bool:
    patch = now.of(path)
    if patch and patch.new_path is None:
        return True  # the file is gone, and the defect with it
    if patch and patch.old_path is None:
        return True  # the fix was a new file, which is still there
    if patch:
        others = {content(change) for change in sites.edits(then.of(path)) if change != fix}
        place = watched or range(max(1, fix.old_start - 1), fix.old_start + 1)
        for change in sites.touching(now, patch, place):
            if _is_code(fix) and not _is_code(change):
                continue
            if sites.overlap(change.old_lines, watched):
                return True
            is_another_fix = content(change) in others and change.old_start != fix.old_start
            if not is_another_fix and (_resembles(change, fix) or _takes_over(change, fix, own_lines)):
                return True
    return not fix.removed and _has_moved(fix, then, now)


def _is_code(change: Change) -> bool:
    """Whether it does more than indent or comment."""
    return _code(change.removed) != _code(change.added)


def _code(lines: list[str]) -> list[str]:
    return [line.strip() for line in lines if line.strip() and not sites.is_comment(line)]


def _substance(change: Change, fix: Change) -> list[str]:
    """The lines that it adds. Comments count only where the fix was no more than that."""
    return _code(change.added) if _is_code(fix) else change.added


def _takes_over(change: Change, fix: Change, own_lines: range | None) -> bool:
    """Another way to fix it: the flagged lines are rewritten, or new lines in the fix's place use a word of it."""
    if change.removed:
        return own_lines is not None and sites.overlap(change.old_lines, own_lines)
    is_in_its_place = fix.old_start <= change.old_start <= fix.old_lines.stop
    new_lines = set(_code(change.added)) - set(_code(fix.added))
    return is_in_its_place and bool(_words(new_lines) & _words(_code(fix.added)))


def _resembles(change: Change, fix: Change) -> bool:
    wanted = _words(_substance(fix, fix)) - _words(fix.removed)
    if not wanted:
        return content(change) == content(fix)
    return len(wanted & _words(_substance(change, fix))) >= SAME_WORDS * len(wanted)


def _has_moved(fix: Change, then: Comparison, now: Comparison) -> bool:
    """Whether the pull request still adds most of the fix's lines, as often as it did."""
    lines = {line.strip() for line in _substance(fix, fix) if _words([line])}
    before, after = _added(then), _added(now)
    kept = [line for line in lines if after[line] >= max(1, before[line])]
    return 2 * len(kept) > len(lines)


def _added(between: Comparison) -> Counter[str]:
    added: Counter[str] = Counter()
    for patch in between.everything():
        for change in patch.changes:
            added.update(line.strip() for line in change.added)
    return added


def _words(lines: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(lines)))
