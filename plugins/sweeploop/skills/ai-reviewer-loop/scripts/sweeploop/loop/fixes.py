"""Evidence that a fix is still in the pull request, small enough to keep in the answer's marker.

A proof holds digests of the lines that the fix removed and of those that it added, and how often each stood in
the file afterwards. The fix was dropped when the old lines are back and the new ones gone. Commit ids would not
do: a rebase changes them all and a revert changes none.
"""

from __future__ import annotations

import zlib

from sweeploop.loop.sources import Sources
from sweeploop.model import Finding, Json

LONGEST = 12  # lines of each side that are compared


def prove(sources: Sources, finding: Finding, head: str) -> Json | None:
    """From the change nearest to the finding, between what the reviewer saw and `head`."""
    import difflib

    if finding.commit is None or (path := changed_path(sources, finding, head)) is None:
        return None
    flagged = (finding.thread.original_line if finding.thread else finding.line) or 1
    old_lines = sources.lines(finding.commit, path)
    old, new = _bare(old_lines), _bare(sources.lines(head, path))
    at = max(0, len(_bare(old_lines[:flagged])) - 1) if path == finding.path else 0
    edits = [edit[1:] for edit in difflib.SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]
    if not edits:
        return None
    start, end, new_start, new_end = min(edits, key=lambda edit: max(edit[0] - at, at + 1 - edit[1], 0))
    was = old[start:end] if start < end else old[max(0, start - 1) : start + 1]  # an insertion parted these
    return {"path": path, "was": _print(was, new), "now": _print(new[new_start:new_end], new)}


def changed_path(sources: Sources, finding: Finding, head: str) -> str | None:
    """The finding's own file if that changed, else the first that did."""
    if finding.commit is None:
        return None
    if finding.path and sources.lines(finding.commit, finding.path) != sources.lines(head, finding.path):
        return finding.path
    if not (sources.git and sources.is_local(finding.commit) and sources.is_local(head)):
        return None
    changed = sources.git.paths("diff", "--name-only", "-z", "--end-of-options", finding.commit, head)
    return min(changed, key=lambda path: "test" in path.lower(), default=None)


def dropped(sources: Sources, proof: Json, head: str) -> bool:
    try:
        path, (was, was_size, was_count), (now, now_size, now_count) = proof["path"], proof["was"], proof["now"]
        lines = _bare(sources.lines(head, str(path)))
        old_is_back = _count(lines, was, was_size) > was_count if was_size else not lines
        return bool(old_is_back and (not now_size or _count(lines, now, now_size) < now_count))
    except (KeyError, TypeError, ValueError):
        return False


def _bare(lines: list[str]) -> list[str]:
    return [" ".join(line.split()) for line in lines if line.strip()]


def _digest(lines: list[str]) -> int:
    return zlib.crc32("\n".join(lines).encode(errors="replace"))


def _print(lines: list[str], within: list[str]) -> list[int]:
    digest, size = _digest(lines[:LONGEST]), len(lines[:LONGEST])
    return [digest, size, _count(within, digest, size) if size else 0]


def _count(lines: list[str], digest: int, size: int) -> int:
    return sum(_digest(lines[start : start + min(size, LONGEST)]) == digest for start in range(len(lines) - size + 1))
