"""The run's own uncommitted work, told apart from the user's and from what checks leave behind.

A mistake here cannot let untested code through: whatever is left out of the work is also left out
of what the checks see.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal

from sweeploop import files, process
from sweeploop.git import SUBMODULE, DirtyFile, Git
from sweeploop.lazy import lazy
from sweeploop.ledger import Ledger, checks
from sweeploop.ledger.belongings import latest_stock
from sweeploop.ledger.runs import Run
from sweeploop.verify import kinds
from sweeploop.verify.belongings import Belongings

LARGEST_NEW_FILE = 10_000_000
CONFLICT_MARKER = rb"(?m)^(?:<{7}|>{7}) "
_MOST_NEW_FILES = 500  # under one top folder; more is a data set or a build

Owner = Literal["run", "user", "both", "entangled", "nobody"]


class Worktree:
    """The checkout at one moment. Asking about it writes nothing to the repository."""

    def __init__(self, git: Git, ledger: Ledger, run: Run | None) -> None:
        self.git, self._ledger = git, ledger
        self.belongings = None
        if run and run.checkout == str(git.root):
            self.belongings = Belongings(git, ledger, run)
        self._edits = {edit.path: edit for edit in git.edits()}
        self._parts: dict[str, bytes] = {}  # of each file that both edited, the run's version
        self._owners = {path: self._owner(edit) for path, edit in self._edits.items()}

    @lazy
    def uncommitted(self) -> list[str]:
        """The run's own. Outside a run, new files cannot be told from old scratch, and are not."""
        tracked = self._owned_by("run", "both")
        return tracked + self.new_files if self.belongings else tracked

    @lazy
    def files(self) -> list[str]:
        """What the checks see beyond HEAD.

        Outside a run, new files may be part of a fix in hand.
        """
        if self.belongings or not self.new_files:
            return self.uncommitted
        if self.uncommitted or not self.git.text("rev-list", "-1", "HEAD", "--not", "--remotes"):
            return self.uncommitted + self.new_files
        return []

    @lazy
    def new_files(self) -> list[str]:
        """Untracked files that could be part of a fix."""
        found = [path for path in self._untracked if not self._was_there(path)]
        crowds = Counter(map(_top_folder, found))
        found = [path for path in found if crowds[_top_folder(path)] <= _MOST_NEW_FILES]
        return [path for path in found if path not in self._edits and self._could_be_work(path)]

    @lazy
    def theirs(self) -> list[str]:
        """The files that hold the user's work from before the run."""
        untracked = [path for path in self._untracked if self._was_there(path)]
        untracked = [path for path in untracked if not kinds.is_cache(path)]
        return self._owned_by("user", "both", "entangled") + untracked

    @property
    def entangled(self) -> list[str]:
        """Files in which the run changed the very lines that the user had edited."""
        return self._owned_by("entangled")

    @lazy
    def conflicted(self) -> list[str]:
        """Unmerged files that need work. Of a text file, it is enough that the markers are gone."""
        unmerged = [edit for edit in self._edits.values() if edit.is_unmerged]
        return [edit.path for edit in unmerged if not self._is_resolved(edit)]

    @lazy
    def operation(self) -> Literal["merge", "rebase"] | None:
        """What git is in the middle of."""
        if self.git.rebase_folder():
            return "rebase"
        return "merge" if (self.git.own_folder / "MERGE_HEAD").exists() else None

    @lazy
    def tree(self) -> str:
        """The id of the tree that committing `files` would give."""
        if not self.files:
            return self.git.text("rev-parse", "HEAD^{tree}")
        with self.git.staging() as staging:
            return self._stage(staging, self.files, "--info-only")

    @contextlib.contextmanager
    def staged(self) -> Iterator[tuple[Git, str]]:
        """That tree, with a git that has it in a temporary index and can read it."""
        with self.git.staging() as staging:
            yield staging, self._stage(staging, self.files)

    def diff_text(self, base: str, *flags: str, context: int = 0) -> str:
        """From a commit to the work, committed or not."""
        with self.staged() as (staging, tree):
            return staging.diff_text(base, tree, context=context, flags=flags)

    def commit(self, message: str, *settings: str) -> process.Done:
        """Commit `uncommitted` and nothing else. The repository's hooks run, as for a person."""
        with self.git.staging(keeps_objects=True) as staging:
            self._stage(staging, self.uncommitted)
            done = staging.run(*settings, "commit", "-m", message)
        if self.uncommitted and not done.code:
            committed = {*self.uncommitted, *self.git.changed_paths("HEAD^", "HEAD")}  # a hook may add files
            listed = _listed([f":(literal){path}" for path in sorted(committed)])
            from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
            self.git.text("reset", "-q", *from_stdin, stdin=listed)
        return done

    def remember_owners(self) -> None:
        """As a run ends."""
        if self.belongings:
            unfinished = set(self.uncommitted) - set(self.theirs)
            self.belongings.remember_owners(unfinished, self._owned_by("user"))

    def is_leftover(self, path: str) -> bool:
        """A file that a check wrote, and nothing else has since."""
        written = self._leftovers.get(path)
        return written is not None and written == kinds.stamp(self.git.root / path)

    @lazy
    def _leftovers(self) -> dict[str, str]:
        return checks.leftovers(self._ledger, self.git.root)

    @lazy
    def _left_to_the_user(self) -> Mapping[str, str]:
        """By the last run here."""
        return latest_stock(self._ledger, self.git.root).left

    @lazy
    def _untracked(self) -> list[str]:
        return self.git.untracked()

    def _owned_by(self, *owners: Owner) -> list[str]:
        return [path for path, owner in self._owners.items() if owner in owners]

    def _was_there(self, path: str) -> bool:
        if self.belongings is None or self.belongings.is_included(path):
            return False
        return self.belongings.was_there(path) or self.belongings.is_as_stashed(path)

    def _could_be_work(self, path: str) -> bool:
        if kinds.is_output(path) or kinds.is_installed(path) or self.is_leftover(path):
            return False
        return kinds.size(self.git.root / path) <= LARGEST_NEW_FILE

    def _owner(self, edit: DirtyFile) -> Owner:
        path, belongings = edit.path, self.belongings
        if edit.is_staged and self.operation:  # git staged it, and allows no other work there
            return "run"
        if belongings is None and self._left_to_the_user.get(path) == kinds.stamp(self.git.root / path):
            return "user"
        if belongings and path in belongings.stock.edited and not belongings.is_included(path):
            return self._owner_of_old_edit(path, belongings)
        if edit.is_new and self._was_there(path):
            return "user"
        if belongings and belongings.is_as_stashed(path):
            return "user"
        if edit.is_staged:
            return "run"
        if edit.head_mode == SUBMODULE and not self._has_moved_on(edit):
            return "nobody"
        return "nobody" if kinds.is_output(path) and self.is_leftover(path) else "run"

    def _owner_of_old_edit(self, path: str, belongings: Belongings) -> Owner:
        """In a file that the pull request leaves alone, further changes are the user's too."""
        file = self.git.root / path
        if belongings.stock.edited[path] == kinds.stamp(file):
            return "user"
        rest = belongings.without_their_edit(path)
        if rest is not None and rest == file.read_bytes():
            return "run"
        if path not in belongings.stock.shareable:
            return "user"
        if rest is None:
            return "entangled"
        if rest == self.git.checked_out("HEAD", path):
            return "user"
        self._parts[path] = rest
        return "both"

    def _has_moved_on(self, submodule: DirtyFile) -> bool:
        """After a pull, a submodule is merely behind until someone updates it."""
        inner = self.git.submodule(submodule.path)
        return inner is not None and inner.is_ancestor(submodule.head_blob, "HEAD")

    def _is_resolved(self, edit: DirtyFile) -> bool:
        file = files.inside(self.git.root, edit.path)
        if file is None or edit.state not in ("UU", "AA"):
            return False
        content = file.read_bytes()
        return b"\0" not in content and not re.search(CONFLICT_MARKER, content)

    def _stage(self, staging: Git, paths: list[str], *flags: str) -> str:
        """Makes the index HEAD with the work in these files, and returns its tree."""
        own = set(paths)
        entries, from_folder = [], [path for path in paths if path not in self._edits]
        for path, edit in self._edits.items():
            if path not in own:
                entries.append(f"{edit.head_mode} {edit.head_blob}\t{path}")
            elif path in self._parts:
                writing = ("hash-object", "-w", "--stdin", f"--path={path}")
                blob = staging.text(*writing, stdin=self._parts[path])
                entries.append(f"{edit.mode} {blob}\t{path}")
            elif edit.is_unstaged:
                from_folder.append(path)
        updating = ("-c", "core.splitIndex=false", "update-index", "--add", "--remove", "--replace", "-z")
        if entries:
            staging.text(*updating, "--index-info", stdin=_listed(entries))
        if from_folder:
            staging.text(*updating, *flags, "--stdin", stdin=_listed(from_folder))
        return staging.text("write-tree", "--missing-ok")


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _listed(paths: list[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))
