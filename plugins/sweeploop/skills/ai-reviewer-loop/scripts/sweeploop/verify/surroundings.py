"""What a checkout holds beyond the tree that is being checked."""

from __future__ import annotations

import os
import re
from pathlib import PurePosixPath

from sweeploop.git import Git
from sweeploop.lazy import lazy
from sweeploop.verify import kinds
from sweeploop.verify.worktree import Worktree


class Surroundings:
    """`staging` has the tree in its index. `pushed` is the commit that the work starts from."""

    def __init__(self, work: Worktree, staging: Git, tree: str, pushed: str) -> None:
        self._work, self._staging, self._tree, self._pushed = work, staging, tree, pushed
        self._root = work.git.root
        self.survey = staging.survey()

    @lazy
    def extras(self) -> list[str]:
        """What could make the checks fare otherwise here than in a fresh clone of the tree."""
        untracked = [path for path in self.survey.untracked if not self._is_inert(path)]
        edited = [*self.survey.changed, *self._staging.overlooked()]
        empty = filter(self._is_named, self._empty_folders())
        return [*edited, *self._ignored_work, *untracked, *empty]

    @lazy
    def environment(self) -> list[str]:
        """What belongs to the machine and not to the work: dependencies, builds, local settings."""
        installed = [path for path in self.survey.untracked if kinds.is_installed(path)]
        ignored = [path for path in self.survey.ignored if path not in self._ignored_work]
        return ignored + installed

    @lazy
    def _ignored_work(self) -> list[str]:
        return [path for path in self.survey.ignored if self._may_be_work(path)]

    def _empty_folders(self) -> list[str]:
        """Git does not keep them."""
        flags = ("-z", "--others", "--directory", "--exclude-standard")
        folders = [path for path in self._staging.paths("ls-files", *flags) if path.endswith("/")]
        return [path for path in folders if not self._has_files(path)]

    def _has_files(self, folder: str) -> bool:
        return any(names for _, _, names in os.walk(self._root / folder))

    def _is_inert(self, path: str) -> bool:
        is_report = kinds.is_output(path) and self._work.is_leftover(path)
        return is_report or kinds.is_cache(path) or kinds.is_installed(path)

    def _may_be_work(self, ignored: str) -> bool:
        """It appeared during the run, or it is newer than the pushed code and the work names it."""
        if kinds.is_cache(ignored) or kinds.dependency_folder(self._root, ignored):
            return False
        if self._work.is_leftover(ignored):
            return False
        belongings = self._work.belongings
        is_new = belongings and belongings.stock.head and not belongings.was_there(ignored)
        if is_new:
            return not kinds.is_built(ignored) or self._is_named(ignored)
        if kinds.is_built(ignored) or kinds.is_output(ignored):
            return False
        is_recent = kinds.written_at(self._root / ignored) >= self._pushed_at
        return is_recent and self._is_named(ignored)

    def _is_named(self, ignored: str) -> bool:
        """A dot file from before the run, such as `.env`, is the machine's even so."""
        name = PurePosixPath(ignored).stem
        as_word = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
        return not name.startswith(".") and bool(re.search(as_word, self._added))

    @lazy
    def _pushed_at(self) -> int:
        return int(self._staging.text("rev-list", "-1", "--timestamp", self._pushed).split()[0])

    @lazy
    def _added(self) -> str:
        lines = []
        for patch in self._staging.diff(self._pushed, self._tree):
            if not patch.path.endswith("ignore"):
                lines += [line for change in patch.changes for line in change.added]
        return "\n".join(lines)
