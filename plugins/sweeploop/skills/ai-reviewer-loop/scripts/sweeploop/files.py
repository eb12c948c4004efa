"""Reading what users give us, saving without loss, and locks."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from sweeploop import errors
from sweeploop.errors import UsageError

MAX_INPUT_BYTES = 50_000_000

Pairs = list[tuple[str, Any]]


def read_text(path: Path, code: str = "bad_input") -> str:
    try:
        with path.open("rb") as file:
            return read_stream(file, str(path), code)
    except OSError as error:
        raise UsageError(code, f"Cannot read {path}: {error.strerror}.", "Check the path.") from error


def read_stream(stream: IO[bytes], name: str, code: str = "bad_input") -> str:
    data = stream.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        raise UsageError(code, f"{name} is over the limit of {MAX_INPUT_BYTES // 10**6} MB.", "Give it in parts.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(code, f"{name} is not UTF-8 (byte {error.start}).", "Save it as UTF-8.") from error


def parse_object(
    text: str, name: str, code: str = "bad_input", *, each_object: Callable[[Pairs], Any] | None = None
) -> dict[str, Any]:
    """The JSON object in `text`, or an error that says where `name` goes wrong."""
    try:
        # As bytes, it may start with a byte-order mark.
        value = json.loads(text.encode(errors="surrogatepass"), object_pairs_hook=each_object)
    except json.JSONDecodeError as error:
        problem = f", line {error.lineno}, column {error.colno}: {error.msg}"
        if not text.strip():
            problem = " is empty"
    except (RecursionError, ValueError):
        problem = " is nested too deeply, or holds a number that is too long"
    else:
        if isinstance(value, dict):
            return value
        problem = " is not a JSON object"
    fix = "Correct it, then run the command again."
    raise UsageError(code, f"{name}{problem}.", fix, nothing_was="changed")


def write_text(path: Path, text: str) -> None:
    """Replace the file in one step, so that a crash leaves the old or the new text. Links and modes survive."""
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(text.encode(errors="replace"))
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise errors.unwritable(path, error.strerror) from error


@contextlib.contextmanager
def scratch_folder(prefix: str = "sweeploop-") -> Iterator[Path]:
    """A temporary folder. What a child process still holds open may stay behind, which is no failure."""
    import tempfile

    folder = tempfile.mkdtemp(prefix=prefix)
    try:
        yield Path(folder)
    finally:
        with contextlib.suppress(OSError):
            remove_folder(Path(folder))


def remove_folder(folder: Path) -> None:
    """What is read-only too: a Go module cache and, on Windows, git's objects."""
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
    if not folder.exists():
        return
    for parent, folders, names in os.walk(folder):
        if os.name == "nt":
            folders = [*folders, *names]
        for child in (Path(parent, name) for name in folders):
            if child.resolve() == child.parent.resolve() / child.name:  # never through a link
                child.chmod(0o700)
    shutil.rmtree(folder)


def inside(root: Path, path: str) -> Path | None:
    """The regular file that `path` names under `root`; None if it is missing, is behind a link or lies outside."""
    try:
        top = root.resolve()
        file = Path(os.path.normpath(top / path))
        honest = file.is_relative_to(top) and file.resolve() == file and ".git" not in file.relative_to(top).parts
        return file if honest and file.is_file() else None
    except (OSError, ValueError, RuntimeError):
        return None


@contextlib.contextmanager
def lock(path: Path, *, wait: bool = True) -> Iterator[bool]:
    """Hold the system's lock on `path`, which dies with its process. Without `wait`, yield whether it was free."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("ab")
    except OSError as error:
        raise errors.unwritable(path, error.strerror) from error
    with file:
        held = _try_lock(file.fileno())
        while wait and not held:
            time.sleep(0.02)
            held = _try_lock(file.fileno())
        yield held


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
