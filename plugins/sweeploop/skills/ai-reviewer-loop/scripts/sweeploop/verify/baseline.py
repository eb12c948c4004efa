"""Runs failed checks on the commit that the run started from, to tell old failures from new
ones.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from sweeploop.errors import UsageError
from sweeploop.verify import failures, verification
from sweeploop.verify.bench import Bench
from sweeploop.verify.runner import Result


class Baseline(NamedTuple):
    verdict: Literal["old", "new", "mixed", "unclear"]
    old: list[str]
    new: list[str]
    log: Path


def compare(bench: Bench, commit: str, failed: Sequence[Result]) -> dict[str, Baseline]:
    """By the checks' names. One that could not start has nothing to compare."""
    if not bench.git.has_commit(commit):
        raise UsageError(
            "no_baseline",
            f"The baseline, {commit[:7]}, is not in this checkout.",
            "Run `git fetch`, then try again.",
        )
    started = [result for result in failed if result.could_start]
    before = bench.try_commit(commit, [result.check for result in started])
    return {now.check.name: _judge(before[now.check.name], now) for now in started}


def _judge(before: Result, now: Result) -> Baseline:
    """Failing both times is not enough to be `old`: it must be what a waiver from then would
    cover.
    """
    known, names = set(failures.named_in(before.output)), failures.named_in(now.output)
    old = [name for name in names if name in known]
    new = [name for name in names if name not in known]
    if before.passed:
        return Baseline("new", [], names, before.log)
    if verification.covers(before.signs, now.signs):
        return Baseline("old", old, [], before.log)
    if old:
        return Baseline("mixed", old, new, before.log)
    if known and new:
        return Baseline("new", [], new, before.log)
    return Baseline("unclear", [], [], before.log)
