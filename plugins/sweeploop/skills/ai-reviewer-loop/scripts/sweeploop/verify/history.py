"""What a push would do to the pull request's history: merely move its base, or lose work."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from sweeploop.git import Git

_MOST_REFLOG_ENTRIES = 500


class FileDiff(NamedTuple):
    added: list[str]
    removed: list[str]


def base_tips(git: Git, base_branch: str, *known: str) -> list[str]:
    """The commits of the base branch that this checkout has."""
    pattern = f"refs/remotes/*/{base_branch}"
    tracked = git.text("for-each-ref", "--format=%(objectname)", pattern).split()
    return [*tracked, *(commit for commit in known if commit and git.has_commit(commit))]


def fork_point(git: Git, commit: str, bases: Sequence[str]) -> str | None:
    """The newest commit of the base that this one has."""
    return git.maybe("merge-base", "--end-of-options", commit, *bases) if bases else None


def only_moves_base(git: Git, old: str, new: str, bases: Sequence[str]) -> bool:
    """Whether `new` is the same change as `old`, on a newer base.

    Where the base changed a file too, the change may replace other lines, but must write the same.
    """
    old_fork, new_fork = fork_point(git, old, bases), fork_point(git, new, bases)
    if old_fork is None or new_fork is None or old_fork == new_fork:
        return False
    before, after = _diffs(git, old_fork, old), _diffs(git, new_fork, new)
    if before.keys() != after.keys():
        return False
    moved = set(git.changed_paths(old_fork, new_fork))
    for path, diff in after.items():
        replaces_the_same = diff.removed == before[path].removed
        if diff.added != before[path].added or not (replaces_the_same or path in moved):
            return False
    return True


def lacking(git: Git, tip: str, new: str, bases: Sequence[str]) -> list[str]:
    """The commits of `tip` whose work `new` lacks, each as a short id and a subject."""
    if not git.has_commit(tip):
        return [f"{tip[:7]} (not fetched)"]
    span = (f"{tip}...{new}", "--not", *bases, "--")
    missing = _commits(git, "--left-only", "--cherry-pick", *span)
    if not missing or _holds_whole_change(git, tip, new, bases):
        return []
    remade = set(_commits(git, "--right-only", *span).values())
    once_here = (git.maybe("rev-list", "-g", f"-{_MOST_REFLOG_ENTRIES}", "HEAD", "--") or "").split()
    never_here = git.text("rev-list", "--stdin", tip, stdin=_negated(once_here)).split()
    merges = git.text("rev-list", "--merges", tip, f"^{new}", "--").split()
    lost = []
    for commit, identity in missing.items():
        # A rebase drops merges, and changes a commit whose conflicts it resolves.
        is_accounted_for = identity in remade or commit in merges
        if commit in never_here or not is_accounted_for:
            lost.append(f"{commit[:7]} ({identity.split(maxsplit=2)[-1]})")
    return lost


def _negated(commits: list[str]) -> bytes:
    return "".join(f"^{commit}\n" for commit in commits).encode()


def _commits(git: Git, *selection: str) -> dict[str, str]:
    """Each one's time, author and subject, which a rebase keeps."""
    lines = git.text("rev-list", "--format=%at <%ae> %s", *selection).split("\n")
    return {header.split()[-1]: about for header, about in zip(lines[::2], lines[1::2])}


def _holds_whole_change(git: Git, tip: str, new: str, bases: Sequence[str]) -> bool:
    """As after a squash: each file is as in `tip`, or has the same change to it on the new base."""
    old_fork, new_fork = fork_point(git, tip, bases), fork_point(git, new, bases)
    if old_fork is None or new_fork is None:
        return False
    before, after = _diffs(git, old_fork, tip), _diffs(git, new_fork, new)
    return before == after


def _diffs(git: Git, old: str, new: str) -> dict[str, FileDiff]:
    """Without line numbers.

    A change of mode counts as a removed line, a binary file as an added one.
    """
    found: dict[str, FileDiff] = {}
    paths = iter(git.changed_paths(old, new))
    patch = git.text("diff-tree", "-r", "-p", "-U0", "--no-renames", "--full-index", old, new, "--")
    header = None
    for part in re.split(r"(?m)^(?=diff --git )", patch)[1:]:
        about, _, hunks = part.partition("\n@@")
        if about.partition("\n")[0] != header:  # a change of type comes in two parts
            header, diff = about.partition("\n")[0], FileDiff([], [])
            found[next(paths)] = diff
        lines = hunks.split("\n")
        diff.removed.extend(re.findall(r"(?m)^(?:new|deleted) .*", about))
        if "\nBinary files " in about:
            diff.added.extend(re.findall(r"(?m)^index \w+\.\.(\w+)", about))
        diff.added.extend(line for line in lines if line.startswith("+"))
        diff.removed.extend(line for line in lines if line.startswith("-"))
    return found
