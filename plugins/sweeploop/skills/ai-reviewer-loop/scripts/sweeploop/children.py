"""Our child processes, which end when we do, even if we are killed.

On POSIX a small shell reads their ids from a pipe, and ends them when the pipe closes. On Windows
each is in a job, which the system ends when our handle to it closes.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import Any

_GRACE_SECONDS = 1  # between asking a program to end and killing it
_WATCHDOG = f"""
while read -r line; do ids=$line; done
[ -z "$ids" ] || {{ kill -s TERM -- $ids; sleep {_GRACE_SECONDS}; kill -s KILL -- $ids; }}
"""

_running: set[Child] = set()
_lock = threading.Lock()


class Child:
    """A context manager: leaving it ends the program, if that is still running."""

    def __init__(self, process: subprocess.Popen[bytes], family: _Family, is_limited: bool) -> None:
        self.process, self.family, self.is_limited = process, family, is_limited
        self._ended = threading.Event()

    def __enter__(self) -> Child:
        with _lock:
            _running.add(self)
            _tell_watchdog()
        threading.Thread(target=self._reap, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self.is_limited or not self._ended.is_set():
                self.end()
        finally:
            with _lock:
                _running.discard(self)
                _tell_watchdog()
                self.family.let_go()

    def wait(self, timeout: float | None) -> int | None:
        """The exit code, or None if the time ran out."""
        if self._ended.wait(timeout):
            return self.process.returncode
        return None

    def end(self) -> None:
        """It is asked first, so that git removes its locks and an agent ends its own tools."""
        if not self._ended.is_set():
            self.family.ask_to_end()
            self._ended.wait(_GRACE_SECONDS)
        self.family.kill()
        self._ended.wait(_GRACE_SECONDS)

    def _reap(self) -> None:
        self.process.wait()
        self._ended.set()


def start(command: str | Sequence[str], *, is_limited: bool, **options: Any) -> Child:
    options["shell"] = isinstance(command, str)
    if sys.platform == "win32":
        process = subprocess.Popen(command, creationflags=_SUSPENDED, **options)
        return Child(process, _Family(process), is_limited)
    is_apart = is_limited or not _has_terminal()
    _watchdog()
    process = subprocess.Popen(command, start_new_session=is_apart, **options)
    return Child(process, _Family(process, is_apart), is_limited)


def end_all() -> None:
    for child in list(_running):
        child.end()


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _SUSPENDED = 0x4  # until it is in the job, so that nothing which it starts escapes
    _EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000
    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("counters", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    class _Family:
        """A program and all that it starts: a job."""

        def __init__(self, process: subprocess.Popen[bytes]) -> None:
            self._process = process
            self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            handle = wintypes.HANDLE(int(vars(process)["_handle"]))
            self._limit(_KILL_ON_CLOSE)
            _kernel.AssignProcessToJobObject(self._job, handle)
            ctypes.WinDLL("ntdll").NtResumeProcess(handle)

        def kill(self) -> None:
            _kernel.TerminateJobObject(self._job, 1)
            with contextlib.suppress(OSError):
                self._process.kill()  # in case the job did not take it

        def ask_to_end(self) -> None:
            self.kill()

        def let_go(self) -> None:
            self._limit(0)
            _kernel.CloseHandle(self._job)
            self._job = wintypes.HANDLE()

        def _limit(self, flags: int) -> None:
            limits = _Limits(flags=flags)
            size = ctypes.sizeof(limits)
            _kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, ctypes.byref(limits), size)

    def _tell_watchdog() -> None:
        """Jobs need none."""

else:

    class _Family:
        """A program and all that it starts: its process group, if it has one of its own."""

        def __init__(self, process: subprocess.Popen[bytes], is_apart: bool) -> None:
            self.id = -process.pid if is_apart else process.pid

        def kill(self) -> None:
            self._send(signal.SIGKILL)

        def ask_to_end(self) -> None:
            self._send(signal.SIGTERM)

        def let_go(self) -> None:
            """A process group holds nothing of ours."""

        def _send(self, number: int) -> None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.kill(self.id, number)

    @functools.cache
    def _has_terminal() -> bool:
        try:
            os.close(os.open("/dev/tty", os.O_RDONLY))
        except OSError:
            return False
        return True

    @functools.cache
    def _watchdog() -> subprocess.Popen[bytes]:
        shell = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG],
            bufsize=0,
            cwd="/",
            env={"PATH": os.defpath},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        atexit.register(shell.communicate)
        return shell

    def _tell_watchdog() -> None:
        ids = " ".join(str(child.family.id) for child in _running)
        pipe = _watchdog().stdin
        with contextlib.suppress(OSError, ValueError):
            if pipe:
                pipe.write(f"{ids}\n".encode())
