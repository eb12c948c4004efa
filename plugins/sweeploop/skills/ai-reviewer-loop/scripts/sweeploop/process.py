"""The one way to run another program."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from sweeploop.errors import ServiceError

_limited: set[subprocess.Popen[bytes]] = set()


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

    A program with a time limit gets a process group of its own, which ends with it. One without
    keeps the terminal, where git may ask for a passphrase.
    """
    try:
        child = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=log or subprocess.PIPE,
            stderr=subprocess.STDOUT if log else subprocess.PIPE,
            start_new_session=timeout is not None,
        )
    except OSError as error:
        name = command if isinstance(command, str) else command[0]
        raise ServiceError(
            "cannot_run", f"Cannot run {name}: {error}.", f"Check that {name} is installed and on PATH."
        ) from error
    if timeout is not None:
        _limited.add(child)
    with child:
        try:
            out, err = child.communicate(stdin, timeout)
            return Done(child.returncode, out or b"", (err or b"").decode(errors="replace"))
        except subprocess.TimeoutExpired as late:
            return Done(-1, late.stdout or b"", (late.stderr or b"").decode(errors="replace"), timed_out=True)
        finally:
            _end(child)
            _limited.discard(child)


def stop_all() -> None:
    """End what other threads are running: Ctrl+C reaches neither them nor their process groups."""
    for child in list(_limited):
        _end(child)


def _end(child: subprocess.Popen[bytes]) -> None:
    if child not in _limited:
        child.kill()
    elif sys.platform == "win32":
        if child.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
