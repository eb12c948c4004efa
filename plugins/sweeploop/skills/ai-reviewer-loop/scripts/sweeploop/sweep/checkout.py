"""What git can tell a sweep: which lines the pull request added, and what has been edited since its head."""

from __future__ import annotations

from collections.abc import Collection

from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.model import Json
from sweeploop.patches import FilePatch

_DEFAULT_BRANCHES = ("upstream/HEAD", "origin/HEAD", "origin/main", "origin/master")


def added_lines(git: Git, base: str | None) -> dict[str, Collection[int]] | None:
    """By path, in the working tree. None if the checkout does not hold the pull request's base."""
    forks = (git.merge_base(tip, "HEAD") for tip in (base, *_DEFAULT_BRANCHES) if tip)
    fork = next(filter(None, forks), None)
    if fork is None:
        return None
    added: dict[str, Collection[int]] = dict.fromkeys(git.untracked(), range(10**9))
    return added | {patch.path: patch.added_lines() for patch in git.diff(fork)}


def edits_since(git: Git | None, head: str | None) -> list[FilePatch]:
    """From the reviewed commit to the working tree, so that a fix counts whether or not it is committed."""
    if git is None:
        raise UsageError(
            "no_repository",
            "--after-fix needs the top of a git checkout.",
            "Run it in the pull request's checkout, or pass the edits with --fix-diff.",
        )
    if head and not git.has_commit(head):
        raise UsageError(
            "no_head",
            f"This checkout does not have the pull request's head, {head[:12]}.",
            "Run `git fetch`, then the command again.",
        )
    return git.diff(head or "HEAD")


def touches(patch: FilePatch | None, site: Json) -> bool:
    """Whether a patch rewrites a site's lines, or puts a line among them or right beside them, such as a guard."""
    first, last = site.get("start_line") or site["line"], site["line"]
    for change in patch.changes if patch else ():
        if change.removed:
            touched = change.old_start <= last and first < change.old_start + len(change.removed)
        else:
            above = change.old_start == first and change.added[-1].strip()
            below = change.old_start == last + 1 and change.added[0].strip()
            touched = bool(above or below) or first < change.old_start <= last
        if touched:
            return True
    return False
