"""The one way to run another program."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from sweeploop import children
from sweeploop.errors import ServiceError


class Done(NamedTuple):
    code: int
    out: bytes
    err: str
    timed_out: bool = False

    @property
    def text(self) -> str:
        return self.out.decode(errors="replace")


def run(
    command: str | Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdin: bytes = b"",
    timeout: float | None = None,
    log: IO[bytes] | None = None,
) -> Done:
    """Run a program, or a string through the shell. With `log`, all of its output goes there.

    It returns when the program ends, whatever that has left running. What a program with a time
    limit started ends with it. One without keeps the terminal, where git may ask for a
    passphrase, and its background jobs may go on.
    """
    with _Output() as out, _Output() as err:
        try:
            child = children.start(
                _located(command, env),
                is_limited=timeout is not None,
                cwd=cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=log or out.descriptor,
                stderr=log or err.descriptor,
            )
        except OSError as error:
            name = command if isinstance(command, str) else command[0]
            fix = f"Check that {name} is installed and on PATH."
            raise ServiceError("cannot_run", f"Cannot run {name}: {error}.", fix) from error
        with child:
            _feed(child.process, stdin)
            code = child.wait(timeout)
    said = err.data.decode(errors="replace")
    if code is None:
        return Done(-1, bytes(out.data), said, timed_out=True)
    return Done(code, bytes(out.data), said)


def stop_all() -> None:
    """End what other threads are running: Ctrl+C reaches neither them nor their process groups."""
    children.end_all()


def which(name: str, env: Mapping[str, str]) -> str | None:
    """The full path of a program.

    A bare name is never looked for in the current folder, as Windows and `shutil.which` would:
    that is a checkout, whose content the pull request chooses.
    """
    if os.path.dirname(name):
        places = [os.path.abspath(name)]
    else:
        folders = [folder.strip('"') for folder in os.get_exec_path(env)]
        places = [os.path.join(folder, name) for folder in folders if os.path.isabs(folder)]
    for place in places:
        for file in _spellings(place, env):
            if os.path.isfile(file) and os.access(file, os.X_OK):
                return file
    return None


def _spellings(place: str, env: Mapping[str, str]) -> list[str]:
    if sys.platform == "win32":
        endings = (env.get("PATHEXT") or ".COM;.EXE;.BAT;.CMD").lower().split(";")
        if os.path.splitext(place)[1].lower() not in filter(None, endings):
            return [place + ending for ending in endings if ending]
    return [place]


def _located(command: str | Sequence[str], env: Mapping[str, str]) -> str | Sequence[str]:
    if isinstance(command, str) or os.path.dirname(command[0]):
        return command
    program = which(command[0], env)
    if program is None:
        raise FileNotFoundError("it is not on PATH")
    return [program, *command[1:]]


def _feed(process: subprocess.Popen[bytes], data: bytes) -> None:
    """From a thread, since the program may never read it."""
    pipe = process.stdin
    assert pipe

    def write() -> None:
        with contextlib.suppress(OSError), pipe:
            pipe.write(data)

    if data:
        threading.Thread(target=write, daemon=True).start()
    else:
        pipe.close()


class _Output:
    """A pipe that is read up to a mark, which we write once the program has ended.

    The pipe's own end would not come while a background job of the program held it open.
    """

    def __enter__(self) -> _Output:
        self.data = bytearray()
        self._mark = os.urandom(16)
        self._source, self.descriptor = os.pipe()
        self._complete = threading.Event()
        threading.Thread(target=self._read, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        if sys.platform != "win32":
            os.set_blocking(self.descriptor, True)  # Node leaves it otherwise
        os.write(self.descriptor, self._mark)
        os.close(self.descriptor)
        self._complete.wait()

    def _read(self) -> None:
        with open(self._source, "rb", buffering=0) as pipe:
            end = -1
            while end < 0:
                searched = max(0, len(self.data) - len(self._mark))
                self.data += pipe.read(65536)
                end = self.data.find(self._mark, searched)
            del self.data[end:]
            self._complete.set()
            while pipe.read(65536):  # so that a background job can go on writing
                pass
