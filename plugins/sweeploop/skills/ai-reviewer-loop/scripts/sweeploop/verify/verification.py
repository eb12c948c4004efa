"""One run of a profile on the work in hand, and the record of it that the gate reads."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from sweeploop import words
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.ledger import Ledger, checks
from sweeploop.ledger.checks import CheckStatus, Waiver
from sweeploop.ledger.runs import Run
from sweeploop.model import Json
from sweeploop.verify import weakened
from sweeploop.verify.bench import Bench, Reuse, Trial
from sweeploop.verify.profiles import Profile
from sweeploop.verify.runner import Result, Runner
from sweeploop.verify.worktree import Worktree


class ProfileOutcome(NamedTuple):
    trial: Trial
    waivers: dict[str, Waiver]  # by the check's name, whether or not they cover this failure
    waived: set[str]

    @property
    def results(self) -> list[Result]:
        return self.trial.results

    @property
    def rewrote(self) -> list[str]:
        return list(self.trial.rewrote)

    def status_of(self, result: Result) -> CheckStatus | Literal["waived"]:
        return "waived" if result.check.name in self.waived else result.status

    @property
    def blocking(self) -> list[Result]:
        failed = [result for result in self.results if result.check.required and not result.passed]
        return [result for result in failed if result.check.name not in self.waived]

    @property
    def status(self) -> Literal["passed", "failed"]:
        return "failed" if self.blocking or self.rewrote else "passed"

    @property
    def record(self) -> Json:
        ran = []
        for result in self.results:
            check, status = result.check, self.status_of(result)
            ran.append({"name": check.name, "status": status, "required": check.required})
        waived = [{"name": name, "reason": self.waivers[name].reason} for name in sorted(self.waived)]
        return {"status": self.status, "checks": ran, "waived": waived}


def log_folder(ledger: Ledger, git: Git) -> Path:
    """One for each checkout, with a folder in it for each of the last few trees."""
    import hashlib

    digest = hashlib.sha256(bytes(git.root)).hexdigest()[:8]
    return ledger.folder / "logs" / f"{git.root.name[:40]}-{digest}"


def perform(
    git: Git,
    ledger: Ledger,
    runner: Runner,
    profile: Profile,
    run: Run | None,
    waive: Mapping[str, str],
    *,
    pushed: str = "HEAD",
    reuse: Reuse = "passes",
) -> ProfileOutcome:
    """`waive` has the user's reasons, by the check's name. `pushed` is the pull request's head."""
    bench = Bench(git, ledger, runner, profile)
    if not git.has_commit(pushed):
        pushed = "HEAD"
    with ledger.lock(f"checks-{runner.logs.name}"):
        work = Worktree(git, ledger, run)
        if work.conflicted:
            raise UsageError(
                "conflicts",
                f"The conflicts in {words.listing(work.conflicted)} are not resolved.",
                "Edit the markers away, or choose a side with `git add` or `git rm`. Then run the checks.",
            )
        trial = bench.try_work(work, pushed, reuse)
        outcome = _with_waivers(ledger, run, trial, waive)
        if outcome.status == "passed":
            _count_tests_of(pushed, bench, work, trial)
        entry = checks.Verification(trial.tree, profile.fingerprint, outcome.record, runner.clock.now())
        checks.record(ledger, git.root, entry)
        return outcome


def covers(seen: list[str], signs: list[str]) -> bool:
    """Whether a failure shows nothing but what an earlier one did."""
    return not Counter(signs) - Counter(seen)


def _with_waivers(ledger: Ledger, run: Run | None, trial: Trial, waive: Mapping[str, str]) -> ProfileOutcome:
    """The user excuses the failures that they saw.

    A check that could not start showed them none.
    """
    waivers = checks.waivers(ledger, run) if run else {}
    waived = set()
    for result in trial.results:
        name = result.check.name
        if result.passed or not result.could_start:
            continue
        if name in waive:
            waivers[name] = Waiver(name, waive[name], result.signs)
        if name in waive and run:
            checks.waive(ledger, run, waivers[name])
        if name in waivers and covers(waivers[name].failures, result.signs):
            waived.add(name)
    return ProfileOutcome(trial, waivers, waived)


def _count_tests_of(pushed: str, bench: Bench, work: Worktree, trial: Trial) -> None:
    """So that the gate can see tests that stopped running. Each round's pass serves the next."""
    counting = [result.check for result in trial.results if result.counts]
    if counting and not work.operation:
        committed = work.git.changed_paths(pushed, "HEAD")
        if weakened.may_change_what_runs([*committed, *work.files]):
            with contextlib.suppress(UsageError):  # the counts are only further evidence
                bench.try_commit(pushed, counting)
