"""The fix: what the checkout has beyond a commit, committed or not."""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from sweeploop import files
from sweeploop.patches import Change, FilePatch, parse
from sweeploop.verify.worktree import Worktree

LARGEST_FILE = 1_000_000


class FixedFile(NamedTuple):
    patch: FilePatch
    lines: list[str] | None  # as it is now; None if it is deleted, binary or too large to read

    @property
    def path(self) -> str:
        return self.patch.path

    @property
    def is_new(self) -> bool:
        return self.patch.old_path is None

    @property
    def is_deleted(self) -> bool:
        return self.patch.new_path is None


class Fix(NamedTuple):
    base: str
    files: list[FixedFile]

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files if not file.is_deleted]

    def digest(self) -> str:
        """Changes whenever the fix does, but not when it is only committed."""
        content = [(file.path, file.lines) for file in self.files]
        return hashlib.sha256(ascii(content).encode()).hexdigest()


def beyond(work: Worktree, base: str, new_files: Collection[str]) -> Fix:
    """`new_files` are the untracked ones that belong to it. The user's own work does not."""
    git = work.git
    patches = {patch.path: patch for patch in git.diff(base)}
    # An empty or binary file has no lines in a diff, yet it may be the very file that should not be there.
    added = git.paths("diff", "--name-only", "-z", "-M", "--diff-filter=A", "--end-of-options", base, "--")
    mixed = patches.keys() & set(work.theirs)
    ours = {patch.path: patch for patch in parse(work.diff_text(base))} if mixed else {}
    found = [_new_file(git.root, path) for path in {*added, *new_files} - patches.keys()]
    for path, patch in patches.items():
        if path not in mixed:
            found.append(FixedFile(patch, _read(git.root, patch.new_path)))
        elif path in ours:
            found.append(FixedFile(_only(patch, ours[path]), _read(git.root, patch.new_path)))
    return Fix(base, sorted(found, key=lambda file: file.path))


def _only(patch: FilePatch, ours: FilePatch) -> FilePatch:
    """Our changes to a file that the user has edited too, at the lines that they have in the folder."""
    made = {(change.old_start, *change.added) for change in ours.changes}
    return patch._replace(changes=[change for change in patch.changes if (change.old_start, *change.added) in made])


def _new_file(root: Path, path: str) -> FixedFile:
    lines = _read(root, path)
    changes = [Change(1, [], 1, lines)] if lines else []
    return FixedFile(FilePatch(None, path, changes, []), lines)


def _read(root: Path, path: str | None) -> list[str] | None:
    file = files.inside(root, path) if path else None
    if file is None or file.stat().st_size > LARGEST_FILE:
        return None
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        return None
    return text.removesuffix("\n").split("\n") if text else []
