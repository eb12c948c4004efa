"""Keeps what git does not hold for the user safe from an agent that works in their checkout."""

from __future__ import annotations

import contextlib
import filecmp
import os
import re
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from sweeploop.git import Git

# Larger files, and those in ignored folders, get a hard link, which is free but outlasts only their removal.
LARGEST_COPY = 2_000_000
MOST_COPIES = 2000

_REBUILDABLE = re.compile(
    r"(^|/)(node_modules|\.?venv[^/]*|__pycache__|\.[^/]*cache|\.tox|\.nox|\.gradle|\.next|target|build|dist)/"
)


class Harm(NamedTuple):
    restored: list[str]  # files that had been deleted
    overwritten: dict[str, Path]  # each file, and where its earlier content is kept
    stashes: int  # entries that had been popped or dropped, and are back


class Safe:
    """It lies in git's own folder: on the checkout's disk, and where a sandboxed agent cannot write."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._folder = git.file("sweeploop-safe")
        self._stashes = self._folder / "stashes"

    def fill(self, not_the_users: Collection[str]) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        self._stashes.write_text("\n".join(self._stash_list()), encoding="utf-8")
        loose, in_folders = self._untracked()
        for number, path in enumerate(path for path in loose if path not in not_the_users):
            self._keep(path, copy=number < MOST_COPIES)
        for path in in_folders:
            self._keep(path, copy=False)

    def restore(self) -> Harm:
        """Put back what is gone, also after a run that was killed. A changed file may be the user's own doing."""
        harm = Harm([], {}, self._restore_stashes())
        kept = self._folder / "files"
        for copy in _files_in(kept):
            path = copy.relative_to(kept).as_posix()
            original = self._git.root / path
            if not os.path.lexists(original):
                _move(copy, original)
                harm.restored.append(path)
            elif _was_overwritten(original, copy):
                harm.overwritten[path] = _move(copy, self._free_name(path))
        shutil.rmtree(self._folder, ignore_errors=True)
        return harm

    def _untracked(self) -> tuple[list[str], list[str]]:
        """Files that stand by themselves, and those in ignored folders."""
        ignored = self._git.paths("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        ignored = [path for path in ignored if not _REBUILDABLE.search(path)]
        loose = [path for path in ignored if not path.endswith("/")]
        folders = [self._git.root / path for path in ignored if path.endswith("/")]
        inside = [file.relative_to(self._git.root).as_posix() for folder in folders for file in _files_in(folder)]
        return [*loose, *self._git.untracked()], inside

    def _keep(self, path: str, *, copy: bool) -> None:
        original, kept = self._git.root / path, self._folder / "files" / path
        with contextlib.suppress(OSError):  # it is gone already, or is not ours to read
            kept.parent.mkdir(parents=True, exist_ok=True)
            if original.is_symlink() or (copy and original.stat().st_size <= LARGEST_COPY):
                shutil.copy2(original, kept, follow_symlinks=False)
            else:
                os.link(original, kept)

    def _free_name(self, path: str) -> Path:
        return self._git.file("sweeploop-rescued") / os.urandom(3).hex() / path

    def _stash_list(self) -> list[str]:
        return self._git.text("stash", "list", "--format=%H %gs").splitlines()

    def _restore_stashes(self) -> int:
        if not self._stashes.exists():
            return 0
        now = self._stash_list()
        lost = [entry for entry in self._stashes.read_text(encoding="utf-8").splitlines() if entry not in now]
        for entry in reversed(lost):
            commit, _, subject = entry.partition(" ")
            self._git.text("stash", "store", "-m", subject, commit)
        return len(lost)


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, _, names in os.walk(folder):
        yield from (Path(parent, name) for name in names)


def _was_overwritten(original: Path, copy: Path) -> bool:
    if original.is_symlink() or copy.is_symlink():
        return False
    return not filecmp.cmp(original, copy)


def _move(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(str(source), target)
    return target
