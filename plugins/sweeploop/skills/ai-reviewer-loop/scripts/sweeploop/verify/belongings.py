"""The user's own work from before a run: which it is, a copy of it, and whether it is still there."""

from __future__ import annotations

import contextlib
import shutil
import time
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from sweeploop import files, words
from sweeploop.git import Git
from sweeploop.lazy import lazy
from sweeploop.ledger import Ledger, belongings
from sweeploop.ledger.belongings import Stock
from sweeploop.ledger.runs import Run
from sweeploop.verify import kinds

_MOST_COPIES, _LARGEST_COPY, _ALL_COPIES = 1000, 5_000_000, 50_000_000
_COPIES_LAST = 14 * 24 * 3600
_MOST_STASHES = 50
_SHORTEST_TWIN = 16  # bytes; smaller files are alike by chance


def take_stock(git: Git, ledger: Ledger, run: Run, edited: Collection[str], shareable: Collection[str]) -> None:
    """As the run begins in a checkout. Small files are copied, to outlast a careless `git clean`."""
    ignored = git.survey().ignored
    stock = Stock(
        head=git.resolve("HEAD") or "",
        edited={path: kinds.stamp(git.root / path) for path in edited},
        shareable=[path for path in edited if path in shareable],
        ignored=ignored,
        stashes=_stashes(git)[:_MOST_STASHES],
    )
    belongings.save(ledger, run, stock)
    folder = _folder(ledger, run)
    _forget_old_copies(folder)
    others = [path for path in (*ignored, *sorted(run.untracked)) if not path.endswith("/")]
    precious = [path for path in others if not (kinds.is_output(path) or kinds.is_installed(path))]
    _copy(git.root, [*edited, *precious][:_MOST_COPIES], folder)


def marks(old: bytes, new: bytes) -> set[bytes]:
    """The lines that a change adds or removes, each behind its sign, whatever their indentation."""
    before, after = _lines(old), _lines(new)
    return {b"+" + line for line in after - before} | {b"-" + line for line in before - after}


class Belongings:
    def __init__(self, git: Git, ledger: Ledger, run: Run) -> None:
        self._git, self._ledger, self._run = git, ledger, run
        self.stock = belongings.load(ledger, run)
        self.copies = _folder(ledger, run)
        self._ignored = set(self.stock.ignored)

    def was_there(self, path: str) -> bool:
        """Whether the path was untracked or ignored, or lies in a folder that was ignored."""
        if path in self._run.untracked or path in self._ignored:
            return True
        folders = (path[: index + 1] for index, letter in enumerate(path) if letter == "/")
        return not self._ignored.isdisjoint(folders)

    def is_included(self, path: str) -> bool:
        return is_among(path, self.stock.included)

    def include(self, paths: Iterable[str]) -> None:
        """On the user's word."""
        self.stock = self.stock._replace(included=sorted({*self.stock.included, *paths}))
        belongings.save(self._ledger, self._run, self.stock)

    def without_their_edit(self, path: str) -> bytes | None:
        """The file as it is now, less the user's edit. None if the two cannot be told apart."""
        file, copy = self._git.root / path, self.copies / path
        if not (file.is_file() and copy.is_file()):
            return None
        with files.scratch_folder() as scratch:
            original = scratch / "original"
            original.write_bytes(self._git.checked_out(self.stock.head, path))
            done = self._git.run("merge-file", "-p", str(file), str(copy), str(original))
        return None if done.code else done.out

    def may_have_edited(self, path: str) -> bool:
        return path in self.stock.edited or path in self._stashed_blobs

    def holds_their_edit(self, path: str, changed: set[bytes]) -> bool:
        """Whether a change with these marks carries what the user had edited, or stashed, there."""
        if any(stashed <= changed for stashed in self._stashed(path)):
            return True
        if path not in self.stock.edited:
            return False
        theirs = self._marks_of_edit(path)
        return theirs is None or not theirs.isdisjoint(changed)

    def twin_of(self, content: bytes) -> str | None:
        """The user's untracked or ignored file that has this very content."""
        if len(content) < _SHORTEST_TWIN:
            return None
        for path, size in self._copied.items():
            is_candidate = size == len(content) and path not in self.stock.edited
            if is_candidate and (self.copies / path).read_bytes() == content:
                return path
        return None

    def losses(self) -> list[str]:
        """Sentences on what has gone since the run began, and how to get it back."""
        said = []
        gone = [path for path in self._copied if self._is_lost(path)]
        if gone:
            said.append(
                f"The user's work from before the run is gone from {words.listing(gone)}. "
                f"If they did not remove it, copy it back from {self.copies}."
            )
        uncopied = sorted(self._run.untracked - self._copied.keys())
        uncopied = [path for path in uncopied if not kinds.stamp(self._git.root / path)]
        uncopied = [path for path in uncopied if not kinds.is_output(path)]
        if uncopied:
            said.append(f"The user's {words.listing(uncopied)} went, and no copy was kept.")
        if self.stock.stashes:
            for stash in sorted(set(self.stock.stashes) - set(_stashes(self._git))):
                said.append(f"A stash from before the run is gone. Undo that: git stash store {stash}")
        return said

    def close(self, unfinished: Iterable[str]) -> list[str]:
        """At the run's end. Returns the losses; without any, the copies are removed."""
        stamps = {path: kinds.stamp(self._git.root / path) for path in unfinished}
        belongings.save(self._ledger, self._run, self.stock._replace(unfinished=stamps))
        losses = self.losses()
        if not losses:
            shutil.rmtree(self.copies, ignore_errors=True)
        return losses

    @lazy
    def _copied(self) -> dict[str, int]:
        """The size of each copy."""
        copies = sorted(file for file in self.copies.rglob("*") if file.is_file())
        return {file.relative_to(self.copies).as_posix(): kinds.size(file) for file in copies}

    def _is_lost(self, path: str) -> bool:
        file = self._git.root / path
        if not file.is_file():
            return True
        if path not in self.stock.edited or self.stock.edited[path] == kinds.stamp(file):
            return False
        theirs = self._marks_of_edit(path) or set()
        now = marks(self._git.checked_out(self.stock.head, path), file.read_bytes())
        return bool(theirs) and theirs.isdisjoint(now)

    def _marks_of_edit(self, path: str) -> set[bytes] | None:
        """Where it can, by lines that the file has nowhere else. None if the edit was not copied."""
        was_deleted = not self.stock.edited[path]
        if not was_deleted and path not in self._copied:
            return None
        old = self._git.checked_out(self.stock.head, path)
        new = b"" if was_deleted else (self.copies / path).read_bytes()
        found = marks(old, new)
        common = _lines(old) & _lines(new)
        return {mark for mark in found if mark[1:] not in common} or found

    def _stashed(self, path: str) -> list[set[bytes]]:
        """What each stash adds to the file. What it removes, a fix may well remove too."""
        found = []
        for old, new in self._stashed_blobs.get(path, ()):
            blobs = self._git.blobs([old, new])
            changed = marks(blobs.get(old, b""), blobs.get(new, b""))
            found.append({mark for mark in changed if mark.startswith(b"+")})
        return [added for added in found if added]

    @lazy
    def _stashed_blobs(self) -> dict[str, list[tuple[str, str]]]:
        if not self.stock.stashes:
            return {}
        listing = ("rev-list", "--no-walk", "--ignore-missing", "--parents", *self.stock.stashes)
        comparisons = []
        for line in self._git.text(*listing).splitlines():
            stash, base, *others = line.split()
            comparisons += [f"{stash} {base}", *others[1:]]  # a third parent has the untracked files
        found: dict[str, list[tuple[str, str]]] = {}
        for change in self._git.changes_of(comparisons):
            found.setdefault(change.path, []).append((change.old_blobs[0], change.blob))
        return found


def is_among(path: str, named: Iterable[str]) -> bool:
    """Whether it is one of the named paths, or lies under one."""
    return any(f"{path}/".startswith(f"{name.rstrip('/')}/") for name in named)


def _lines(content: bytes) -> Counter[bytes]:
    return Counter(filter(None, map(bytes.strip, content.splitlines())))


def _stashes(git: Git) -> list[str]:
    return (git.maybe("rev-list", "--walk-reflogs", "refs/stash", "--") or "").split()


def _folder(ledger: Ledger, run: Run) -> Path:
    return ledger.folder / "kept" / str(run.id)


def _forget_old_copies(own: Path) -> None:
    for folder in own.parent.glob("*"):
        with contextlib.suppress(OSError):
            if folder == own or folder.stat().st_mtime < time.time() - _COPIES_LAST:
                shutil.rmtree(folder)


def _copy(root: Path, paths: list[str], folder: Path) -> None:
    room = _ALL_COPIES
    for path in paths:
        file = files.inside(root, path)
        if file and kinds.size(file) <= min(room, _LARGEST_COPY):
            room -= kinds.size(file)
            with contextlib.suppress(OSError):  # an unreadable file must not stop the run
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, folder / path)
