"""Runs checks through the shell, each within its time limit and with its output in a log file."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from sweeploop import files, process, redaction
from sweeploop.clock import Clock
from sweeploop.ledger.checks import CheckStatus
from sweeploop.verify import borrowing, counts, failures
from sweeploop.verify.borrowing import Redirection
from sweeploop.verify.counts import Counts
from sweeploop.verify.profiles import LocalCheck

MAX_LOG_BYTES = 10_000_000
SIDE_BY_SIDE = 8
_TAIL_LINES, _TAIL_WIDTH, _TAIL_CHARACTERS = 40, 300, 3000
_GITHUB_TOKEN = r"(?:GH|GITHUB)_(?:ENTERPRISE_)?TOKEN"
_ESCAPE = r"\x1b\[[0-9;?]{0,40}[A-Za-z]"


class Result(NamedTuple):
    check: LocalCheck
    status: CheckStatus
    exit_code: int
    seconds: float
    log: Path
    counts: Counts | None
    output: str  # of a failure only
    is_reused: bool = False  # from an earlier run on the same tree

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def could_start(self) -> bool:
        return self.passed or failures.could_start(self.exit_code, self.output)

    @property
    def tail(self) -> str:
        """The end of the output; of a progress bar, only its last state."""
        last = self.output[-100_000:].rstrip().split("\n")[-_TAIL_LINES:]
        lines = [line.rstrip().rpartition("\r")[2][:_TAIL_WIDTH] for line in last]
        while sum(map(len, lines)) > _TAIL_CHARACTERS:
            del lines[0]
        return "\n".join(lines)

    @property
    def signs(self) -> list[str]:
        """How it failed, in a form that stays the same while it fails in the same way."""
        signs = failures.signs_in(self.output)
        if self.status == "timed_out":
            return ["timed out", *signs]
        if failures.named_in(self.output):
            return signs
        return [f"exit code {self.exit_code}", *signs]


class Runner(NamedTuple):
    root: Path  # the checkout, by whose paths the output is told
    env: Mapping[str, str]
    logs: Path
    clock: Clock
    say: Callable[[str], None]

    def run_all(self, checks: Sequence[LocalCheck], into: Redirection, *, parallel: bool) -> list[Result]:
        """All of them, even after a failure, so that one run shows everything that is wrong."""
        if not parallel:
            return [self._run(check, into) for check in checks]
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(SIDE_BY_SIDE)
        try:
            return list(pool.map(self._run, checks, [into] * len(checks)))
        finally:
            # After Ctrl+C, the caller ends those that are running.
            pool.shutdown(wait=False, cancel_futures=True)

    def _run(self, check: LocalCheck, into: Redirection) -> Result:
        import tempfile
        import zlib

        self.say(f"Running {check.name}: {check.command}")
        started, folder = self.clock.now(), into.target / check.folder
        with tempfile.TemporaryFile() as raw:
            if folder.is_dir():
                command, env = into.text(check.command), self._env(check, into)
                done = process.run(command, cwd=folder, env=env, timeout=check.timeout, log=raw)
                borrowing.give_back(into, check, env)
            else:
                done = process.Done(1, b"", "")
                raw.write(f"The check's working_directory, {check.folder}, does not exist.\n".encode())
            output = self._readable(raw).replace(str(into.target), str(self.root))
        slug = re.sub(r"[^\w.]+", "-", check.name)[:60]
        log = self.logs / f"{slug}-{zlib.crc32(check.name.encode()):08x}.log"
        files.write_text(log, output)
        seconds, counted = self.clock.now() - started, counts.read(output)
        if done.code == 0:
            return Result(check, "passed", 0, seconds, log, counted, "")
        status: CheckStatus = "timed_out" if done.timed_out else "failed"
        return Result(check, status, done.code, seconds, log, counted, output)

    def _env(self, check: LocalCheck, into: Redirection) -> dict[str, str]:
        """Checks run the pull request's code, which has no business acting as the user."""
        env = {name: value for name, value in self.env.items() if not re.fullmatch(_GITHUB_TOKEN, name)}
        return into.env(env) | borrowing.tool_settings(into, check, env)

    def _readable(self, raw: IO[bytes]) -> str:
        """The end of the output, without colours or the environment's secrets."""
        raw.seek(max(0, raw.seek(0, os.SEEK_END) - MAX_LOG_BYTES))
        output = re.sub(_ESCAPE, "", raw.read(MAX_LOG_BYTES).decode(errors="replace"))
        return redaction.redact(output, self.env)
