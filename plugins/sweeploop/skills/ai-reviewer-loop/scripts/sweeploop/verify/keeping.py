"""Keeps the user's uncommitted files safe during a run, and says or mends what was lost."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from sweeploop import files, words
from sweeploop.ledger import Ledger
from sweeploop.verify import kinds
from sweeploop.verify.belongings import Belongings, marks, stashes

_MOST_COPIES, _LARGEST_COPY, _ALL_COPIES = 1000, 5_000_000, 50_000_000
_MOST_FILES = 50_000
_MOST = 0.5
_KEPT_FOR = 14 * 24 * 3600
_LOCAL_SETTINGS = r"(?i)(?:^|[/._-])(?:env(?:rc)?|local|secrets?|credentials|config|settings)(?:[._-][^/]*)?$"


def keep(theirs: Belongings) -> None:
    """Copy small files, and give the rest a second name, which outlasts a careless `git clean`."""
    root = theirs.git.root
    shutil.rmtree(theirs.copies, ignore_errors=True)
    room = _ALL_COPIES
    for number, path in enumerate(itertools.islice(_precious(theirs), _MOST_FILES)):
        file, kept = root / path, theirs.copies / path
        if file.is_symlink() or not file.is_file():
            continue
        size = kinds.size(file)
        # Neither an unreadable file nor another disk stops the run.
        with contextlib.suppress(OSError):
            kept.parent.mkdir(parents=True, exist_ok=True)
            if number < _MOST_COPIES and size <= min(room, _LARGEST_COPY):
                room -= size
                shutil.copy2(file, kept)
            elif path not in theirs.stock.edited:  # a link would change along with the file
                os.link(file, kept)


def forget_old(ledger: Ledger) -> None:
    """What runs kept that were never closed, or that lost something."""
    for folder in (ledger.folder / "kept").glob("*"):
        with contextlib.suppress(OSError):
            if folder.stat().st_mtime < time.time() - _KEPT_FOR:
                shutil.rmtree(folder)


def losses(theirs: Belongings) -> list[str]:
    """Sentences on what has gone since the run began, and how to get it back."""
    said = _about_files(theirs, _lost_files(theirs))
    for stash in _lost_stashes(theirs):
        said.append(f"A stash from before the run is gone. This puts it back: git stash store {stash}")
    return said


def restore(theirs: Belongings) -> list[str]:
    """Put back what has gone. Returns sentences on that, and on what could not be put back."""
    lost = _lost_files(theirs)
    back = [path for path in lost if _put_back(theirs, path)]
    said = _about_files(theirs, [path for path in lost if path not in back])
    for stash in reversed(_lost_stashes(theirs)):
        subject = theirs.git.maybe("show", "-s", "--format=%s", stash) or stash
        if theirs.git.maybe("stash", "store", "-m", subject, stash) is not None:
            back.append(f"stash {stash[:7]}")
    if back:
        said.append(f"The user's {words.listing(back)} had gone, and was put back.")
    if back and _replacements(theirs).exists():
        said.append(f"What had been written over the user's files is in {_replacements(theirs)}.")
    return said


def release(theirs: Belongings) -> list[str]:
    """At the run's end. Returns the losses; without any, the copies are removed."""
    said = losses(theirs)
    if not said:
        shutil.rmtree(theirs.copies, ignore_errors=True)
    return said


def _precious(theirs: Belongings) -> Iterator[str]:
    """The most precious first, and nothing that can be installed or built again."""
    yield from theirs.stock.edited
    root, ignored = theirs.git.root, theirs.stock.ignored
    ignored = [path for path in ignored if not _is_replaceable(root, path)]
    yield from (path for path in ignored if not path.endswith("/"))
    yield from _sources(sorted(theirs.untracked))
    for folder in (path for path in ignored if path.endswith("/")):
        yield from _sources(_files_under(root, folder))


def _is_replaceable(root: Path, ignored: str) -> bool:
    return bool(kinds.is_output(ignored) or kinds.is_built(ignored) or kinds.dependency_folder(root, ignored))


def _sources(paths: Iterable[str]) -> Iterator[str]:
    return (path for path in paths if not (kinds.is_output(path) or kinds.is_installed(path)))


def _files_under(root: Path, top: str) -> Iterator[str]:
    """Git's `clean` spares another checkout, so that is passed over."""
    for folder, folders, names in os.walk(root / top):
        inner = Path(folder).relative_to(root).as_posix()
        if ".git" in (*folders, *names) or _is_replaceable(root, f"{inner}/"):
            folders.clear()
        else:
            yield from (f"{inner}/{name}" for name in names)


def _lost_files(theirs: Belongings) -> list[str]:
    known = {*theirs.kept, *_sources(theirs.untracked)}
    return [path for path in sorted(known) if _is_lost(theirs, path)]


def _is_lost(theirs: Belongings, path: str) -> bool:
    """It is gone, or most of what the user wrote in it is. Of local settings, any line counts."""
    is_ignored = path not in theirs.stock.edited and path not in theirs.untracked
    if is_ignored and os.path.lexists(theirs.git.root / path):  # programs rewrite the others all the time
        return bool(re.search(_LOCAL_SETTINGS, path)) and _share_gone(theirs, path) > 0
    return _share_gone(theirs, path) > _MOST


def _share_gone(theirs: Belongings, path: str) -> float:
    """Of the lines that the user wrote in it."""
    file, kept = theirs.git.root / path, theirs.copies / path
    now = kinds.stamp(file)
    if not now:
        return 1
    is_comparable = path in theirs.kept and file.is_file() and kinds.size(file) <= _LARGEST_COPY
    if not is_comparable or now == kinds.stamp(kept):
        return 0
    original = b""
    if path in theirs.stock.edited:
        original = theirs.git.checked_out(theirs.stock.head, path)
    written = marks(original, kept.read_bytes())
    gone = written - marks(original, file.read_bytes())
    return len(gone) / max(len(written), 1)


def _lost_stashes(theirs: Belongings) -> list[str]:
    if not theirs.stock.stashes:
        return []
    present = stashes(theirs.git)
    return [stash for stash in theirs.stock.stashes if stash not in present]


def _about_files(theirs: Belongings, lost: list[str]) -> list[str]:
    kept = [path for path in lost if path in theirs.kept]
    unkept = [path for path in lost if path not in theirs.kept]
    said = []
    if kept:
        said.append(
            f"The user's work from before the run is gone from {words.listing(kept)}. "
            f"Unless they removed it, copy it back from {theirs.copies}."
        )
    if unkept:
        said.append(f"The user's {words.listing(unkept)} went during the run, and no copy could be kept.")
    return said


def _put_back(theirs: Belongings, path: str) -> bool:
    """An edit is merged into what the file holds now. A file that was written over is set aside."""
    file, kept = theirs.git.root / path, theirs.copies / path
    if path not in theirs.kept:
        return False
    try:
        if os.path.lexists(file):
            if not files.inside(theirs.git.root, path):
                return False
            if path in theirs.stock.edited:
                return _merge_back(theirs, path)
            if _share_gone(theirs, path) <= _MOST:  # the user may have changed a setting themselves
                return False
            _set_aside(theirs, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(kept, file)
    except OSError:
        return False
    return True


def _merge_back(theirs: Belongings, path: str) -> bool:
    merged = theirs.with_their_edit(path)
    if merged is not None:
        (theirs.git.root / path).write_bytes(merged)
    return merged is not None


def _set_aside(theirs: Belongings, path: str) -> None:
    """Under a new number each time, so that no version is lost."""
    places = (_replacements(theirs) / str(number) / path for number in itertools.count(1))
    place = next(place for place in places if not place.exists())
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(theirs.git.root / path, place)


def _replacements(theirs: Belongings) -> Path:
    return theirs.copies.with_name(f"{theirs.copies.name}-replaced")
