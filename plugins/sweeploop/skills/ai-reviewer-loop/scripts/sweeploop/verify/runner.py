"""Runs checks through the shell, each within its time limit and with its output in a log file."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from sweeploop import files, process
from sweeploop.clock import Clock
from sweeploop.verify import failures
from sweeploop.verify.profiles import Check

MAX_LOG_BYTES = 10_000_000
SIDE_BY_SIDE = 8
_TAIL_LINES, _TAIL_WIDTH, _TAIL_CHARACTERS = 40, 300, 3000
_GITHUB_TOKEN = r"(?:GH|GITHUB)_(?:ENTERPRISE_)?TOKEN"
_SECRET = r"(?i)TOKEN|SECRET|PASSWORD|_KEY$"
_ESCAPE = r"\x1b\[[0-9;?]{0,40}[A-Za-z]"


class Result(NamedTuple):
    check: Check
    status: str  # passed, failed or timed_out
    exit_code: int
    seconds: float
    log: Path
    tail: str
    failures: list[str]


class Runner(NamedTuple):
    root: Path
    env: Mapping[str, str]
    logs: Path
    clock: Clock
    say: Callable[[str], None]

    def run_all(self, checks: Sequence[Check], *, parallel: bool) -> list[Result]:
        """All of them, even after a failure, so that one run shows everything that is wrong."""
        if not parallel:
            return [self.run(check) for check in checks]
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(SIDE_BY_SIDE)
        try:
            return list(pool.map(self.run, checks))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # after Ctrl+C, the caller ends those that are running

    def run(self, check: Check) -> Result:
        import tempfile
        import zlib

        self.say(f"Running {check.name}: {check.command}")
        started, folder = self.clock.now(), self.root / check.folder
        # Checks run the pull request's code, which has no business acting as the user.
        env = {name: value for name, value in self.env.items() if not re.fullmatch(_GITHUB_TOKEN, name)}
        with tempfile.TemporaryFile() as raw:
            if folder.is_dir():
                done = process.run(check.command, cwd=folder, env=env, timeout=check.timeout, log=raw)
            else:
                done = process.Done(1, b"", "")
                raw.write(f"The check's working_directory, {check.folder}, does not exist.\n".encode())
            output = self._readable(raw)
        slug = re.sub(r"[^\w.]+", "-", check.name)[:60]
        log = self.logs / f"{slug}-{zlib.crc32(check.name.encode()):08x}.log"
        files.write_text(log, output)
        seconds = self.clock.now() - started
        if done.code == 0:
            return Result(check, "passed", 0, seconds, log, "", [])
        status = "timed_out" if done.timed_out else "failed"
        return Result(check, status, done.code, seconds, log, _tail(output), failures.named_in(output))

    def _readable(self, raw: IO[bytes]) -> str:
        """The end of the output, without colours or the environment's secrets."""
        raw.seek(max(0, raw.seek(0, os.SEEK_END) - MAX_LOG_BYTES))
        output = re.sub(_ESCAPE, "", raw.read(MAX_LOG_BYTES).decode(errors="replace"))
        for name, value in self.env.items():
            if len(value) >= 8 and re.search(_SECRET, name):
                output = output.replace(value, f"[{name}]")
        return output


def _tail(output: str) -> str:
    """Of a progress bar, only its last state."""
    last = output[-100_000:].rstrip().split("\n")[-_TAIL_LINES:]
    lines = [line.rstrip().rpartition("\r")[2][:_TAIL_WIDTH] for line in last]
    while sum(map(len, lines)) > _TAIL_CHARACTERS:
        del lines[0]
    return "\n".join(lines)
