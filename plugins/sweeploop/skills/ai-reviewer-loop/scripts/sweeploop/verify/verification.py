"""One run of a profile on the working tree, and the record of it that the gate reads."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sweeploop import words
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.ledger import Ledger, checks
from sweeploop.ledger.checks import Waiver
from sweeploop.ledger.runs import Run
from sweeploop.model import Json
from sweeploop.verify.profiles import Profile
from sweeploop.verify.runner import Result, Runner
from sweeploop.verify.worktree import Worktree


class Outcome(NamedTuple):
    tree: str
    results: list[Result]
    waivers: dict[str, Waiver]  # by the check's name, whether or not they cover how it failed this time
    rewrote: list[str]
    left_behind: list[str]

    def status_of(self, result: Result) -> str:
        waiver = self.waivers.get(result.check.name)
        return "waived" if waiver and result.status != "passed" and _covers(waiver, result) else result.status

    @property
    def blocking(self) -> list[Result]:
        return [r for r in self.results if r.check.required and self.status_of(r) not in ("passed", "waived")]

    @property
    def status(self) -> str:
        return "failed" if self.blocking or self.rewrote else "passed"

    @property
    def record(self) -> Json:
        ran = [{"name": r.check.name, "status": self.status_of(r), "required": r.check.required} for r in self.results]
        names = [result.check.name for result in self.results if self.status_of(result) == "waived"]
        waived = [{"name": name, "reason": self.waivers[name].reason} for name in names]
        return {"status": self.status, "checks": ran, "waived": waived}


def log_folder(ledger: Ledger, git: Git) -> Path:
    """One for each checkout. A check's next run replaces its log."""
    import hashlib

    digest = hashlib.sha256(bytes(git.root)).hexdigest()[:8]
    return ledger.folder / "logs" / f"{git.root.name[:40]}-{digest}"


def perform(
    git: Git, ledger: Ledger, runner: Runner, profile: Profile, run: Run | None, waive: Mapping[str, str]
) -> Outcome:
    """`waive` has the user's reasons, by the check's name."""
    if hidden := [path for path in git.overlooked() if not (run and path in run.untracked)]:
        raise UsageError(
            "hidden_edits",
            f"Git is told to overlook the edits to {words.listing(hidden)}, so the checks would not test the commit.",
            "Run `git update-index --no-assume-unchanged FILE`, and again with --no-skip-worktree. "
            "Private edits do not count in a run that is started after them: loop_status.py --start.",
        )
    with ledger.lock(f"checks-{runner.logs.name}"):
        waivers = checks.waivers(ledger, run) if run else {}
        before = Worktree(git, ledger, run)
        tree = before.tree
        results = runner.run_all(profile.checks, parallel=profile.parallel)
        left_behind = before.learn_leftovers()
        after = Worktree(git, ledger, run)
        for result in results:
            if result.check.name in waive and result.status != "passed":
                waivers[result.check.name] = Waiver(result.check.name, waive[result.check.name], _signs(result))
                if run:
                    checks.waive(ledger, run, waivers[result.check.name])
        outcome = Outcome(tree, results, waivers, after.edits_since(before), left_behind)
        # Unless files were rewritten, the two trees differ at most in the checks' own output.
        for tested in {tree} if outcome.rewrote else {tree, after.tree}:
            entry = checks.Verification(tested, profile.fingerprint, outcome.record, runner.clock.now())
            checks.record(ledger, git.root, entry)
        return outcome


def _signs(result: Result) -> list[str]:
    """How a check failed: by name where its output tells, else by how it ended."""
    if result.status == "timed_out":
        return ["timed out", *result.failures]
    return result.failures or [f"exit code {result.exit_code}"]


def _covers(waiver: Waiver, result: Result) -> bool:
    """The user excused the failures that they saw, and not whatever breaks next."""
    return set(_signs(result)) <= set(waiver.failures)
