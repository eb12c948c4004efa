"""The user's own work from before a run, and how to recognise it in a file or a commit."""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from sweeploop import files
from sweeploop.git import Git
from sweeploop.lazy import lazy
from sweeploop.ledger import Ledger, belongings
from sweeploop.ledger.belongings import Stock
from sweeploop.ledger.runs import Run
from sweeploop.verify import kinds

_MOST_STASHES = 50
_SHORTEST_TWIN = 16  # bytes; smaller files are alike by chance
LARGEST_READ = 100_000_000  # GitHub takes no larger file, except through LFS
_LFS_POINTER = rb"(?s)version https://git-lfs\.github\.com/spec/v1\n.{0,1000}\nsize (\d+)\n"


def take_stock(git: Git, ledger: Ledger, run: Run, edited: Collection[str], shareable: Collection[str]) -> None:
    """As the run begins in a checkout."""
    stock = Stock(
        head=git.resolve("HEAD") or "",
        taken_at=time.time(),
        edited=_stamps(git, edited),
        shareable=[path for path in edited if path in shareable],
        ignored=git.survey().ignored,
        stashes=stashes(git)[:_MOST_STASHES],
    )
    belongings.save(ledger, run, stock)


def _stamps(git: Git, paths: Iterable[str]) -> dict[str, str]:
    return {path: kinds.stamp(git.root / path) for path in paths}


def marks(old: bytes, new: bytes) -> set[bytes]:
    """The lines that a change adds or removes, each behind its sign, however they are formatted."""
    before, after = _lines(old), _lines(new)
    return {b"+" + line for line in after - before} | {b"-" + line for line in before - after}


def contents(git: Git, paths: Mapping[str, str]) -> dict[str, bytes]:
    """Of blobs, each given with its path. Where Git LFS left a pointer, the file that it stands for."""
    found = git.blobs(paths)
    for blob, content in found.items():
        pointer = re.fullmatch(_LFS_POINTER, content)
        if pointer and int(pointer[1]) <= LARGEST_READ:
            found[blob] = git.run("cat-file", "--filters", f"--path={paths[blob]}", blob).out or content
    return found


class Belongings:
    def __init__(self, git: Git, ledger: Ledger, run: Run) -> None:
        self.git, self._ledger, self._run = git, ledger, run
        self.stock = belongings.load(ledger, run)
        self.copies = ledger.folder / "kept" / str(run.id)
        self.untracked = run.untracked
        self._ignored = set(self.stock.ignored)

    def was_there(self, path: str) -> bool:
        """Whether the path was untracked or ignored, or was in a folder that was ignored."""
        if path in self.untracked or path in self._ignored:
            return True
        folders = (path[: index + 1] for index, letter in enumerate(path) if letter == "/")
        if self._ignored.isdisjoint(folders):
            return False
        is_old = kinds.written_at(self.git.root / path) <= self.stock.taken_at
        return is_old or (self.copies / path).exists()

    def is_included(self, path: str) -> bool:
        return is_among(path, self.stock.included)

    def include(self, paths: Iterable[str]) -> None:
        """On the user's word."""
        self.stock = self.stock._replace(included=sorted({*self.stock.included, *paths}))
        belongings.save(self._ledger, self._run, self.stock)

    def without_their_edit(self, path: str) -> bytes | None:
        """The file as it is now, less the user's edit. None if the two cannot be told apart."""
        return self._merged(path, takes_it_out=True)

    def with_their_edit(self, path: str) -> bytes | None:
        return self._merged(path, takes_it_out=False)

    def _merged(self, path: str, *, takes_it_out: bool) -> bytes | None:
        file, copy = self.git.root / path, self.copies / path
        if not (file.is_file() and copy.is_file()):
            return None
        with files.scratch_folder() as scratch:
            original = scratch / "original"
            original.write_bytes(self.git.checked_out(self.stock.head, path))
            old, new = (copy, original) if takes_it_out else (original, copy)
            done = self.git.run("merge-file", "-p", str(file), str(old), str(new))
        return None if done.code else done.out

    def is_as_stashed(self, path: str) -> bool:
        """Whether all that the file has beyond HEAD came out of one of the user's stashes."""
        file = self.git.root / path
        if path not in self._stashed_blobs or self.is_included(path):
            return False
        changed = marks(self.git.checked_out("HEAD", path), file.read_bytes() if file.is_file() else b"")
        return (_added(changed) or changed) in self._stashed(path)

    def may_have_edited(self, path: str) -> bool:
        return path in self.stock.edited or path in self._stashed_blobs

    def holds_their_edit(self, path: str, changed: set[bytes]) -> bool:
        """Whether a change with these marks carries what the user had edited, or stashed, there."""
        if any(stashed <= changed for stashed in self._stashed(path)):
            return True
        if path not in self.stock.edited:
            return False
        theirs = self._marks_of_edit(path)
        if theirs is None or (theirs and theirs <= changed):
            return True
        if theirs.isdisjoint(changed):
            return False
        # While all of their edit is still uncommitted, a line in common, such as `try:`, is chance.
        file = self.git.root / path
        return not (file.is_file() and theirs <= marks(self.git.checked_out("HEAD", path), file.read_bytes()))

    def twin_of(self, content: bytes) -> str | None:
        """The user's untracked or ignored file that has this very content."""
        if len(content) < _SHORTEST_TWIN:
            return None
        for path, size in self.kept.items():
            is_candidate = size == len(content) and path not in self.stock.edited
            if is_candidate and (self.copies / path).read_bytes() == content:
                return path
        return None

    def was_moved_into(self, content: bytes) -> bool:
        """Whether a new file has all that the user added to one that is now gone."""
        gone = (path for path in self.stock.edited if not (self.git.root / path).exists())
        added = (_added(self._marks_of_edit(path) or ()) for path in gone)
        return any(lines and lines <= marks(b"", content) for lines in added)

    def remember_owners(self, unfinished: Iterable[str], theirs: Iterable[str]) -> None:
        """At the run's end, so that afterwards neither's work is taken for the other's."""
        stock = self.stock._replace(unfinished=_stamps(self.git, unfinished), left=_stamps(self.git, theirs))
        belongings.save(self._ledger, self._run, stock)

    @lazy
    def kept(self) -> dict[str, int]:
        """The size of each file that `keeping` has put in `copies`."""
        copies = sorted(file for file in self.copies.rglob("*") if file.is_file())
        return {file.relative_to(self.copies).as_posix(): kinds.size(file) for file in copies}

    def _marks_of_edit(self, path: str) -> set[bytes] | None:
        """Where it can, by lines that the file has nowhere else.

        None if the edit was not copied.
        """
        was_deleted = not self.stock.edited[path]
        if not was_deleted and not (self.copies / path).is_file():
            return None
        old = self.git.checked_out(self.stock.head, path)
        new = b"" if was_deleted else (self.copies / path).read_bytes()
        found = marks(old, new)
        common = _lines(old) & _lines(new)
        return {mark for mark in found if mark[1:] not in common} or found

    def _stashed(self, path: str) -> list[set[bytes]]:
        """What each stash adds to the file.

        What it removes, a fix may well remove too, so that counts only once a stash has been popped.
        """
        found = []
        for old, new in self._stashed_blobs.get(path, ()):
            blobs = contents(self.git, {old: path, new: path})
            changed = marks(blobs.get(old, b""), blobs.get(new, b""))
            found.append((_added(changed) or changed) if self._was_popped else _added(changed))
        return list(filter(None, found))

    @lazy
    def _was_popped(self) -> bool:
        return not set(self.stock.stashes) <= set(stashes(self.git))

    @lazy
    def _stashed_blobs(self) -> dict[str, list[tuple[str, str]]]:
        if not self.stock.stashes:
            return {}
        listing = ("rev-list", "--no-walk", "--ignore-missing", "--parents", *self.stock.stashes)
        comparisons = []
        for line in self.git.text(*listing).splitlines():
            stash, base, *others = line.split()
            # A third parent has the untracked files.
            comparisons += [f"{stash} {base}", *others[1:]]
        found: dict[str, list[tuple[str, str]]] = {}
        for change in self.git.changes_of(comparisons):
            found.setdefault(change.path, []).append((change.old_blobs[0], change.blob))
        return found


def is_among(path: str, named: Iterable[str]) -> bool:
    """Whether it is one of the named paths, or lies under one."""
    return any(f"{path}/".startswith(f"{name.rstrip('/')}/") for name in named)


def _added(changed: Iterable[bytes]) -> set[bytes]:
    return {mark for mark in changed if mark.startswith(b"+")}


def _lines(content: bytes) -> Counter[bytes]:
    """Without what a formatter changes."""
    return Counter(filter(None, content.translate(None, b" \t'\"").splitlines()))


def stashes(git: Git) -> list[str]:
    return (git.maybe("rev-list", "--walk-reflogs", "refs/stash", "--") or "").split()
