"""Runs a profile's checks on a tree: in the checkout if that is the tree, else in a clone of it."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from sweeploop import clones, files, words
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.ledger import Ledger, checks
from sweeploop.verify import borrowing, kinds
from sweeploop.verify.borrowing import Redirection
from sweeploop.verify.counts import Counts
from sweeploop.verify.profiles import LocalCheck, Profile
from sweeploop.verify.runner import Result, Runner
from sweeploop.verify.surroundings import Surroundings
from sweeploop.verify.worktree import Worktree

Reuse = Literal["nothing", "passes", "everything"]  # of what is known about the tree
_TREES_WITH_LOGS = 8
_NOBODY = ("-c", "user.name=sweeploop", "-c", "user.email=sweeploop@invalid")


class Trial(NamedTuple):
    tree: str
    results: list[Result]
    rewrote: Sequence[str] = ()  # files of the tree
    left_behind: Sequence[str] = ()  # new files in the checkout
    left_out: Sequence[str] = ()  # what the checkout holds, and the checks did not see


class Bench(NamedTuple):
    git: Git
    ledger: Ledger
    runner: Runner
    profile: Profile

    def try_work(self, work: Worktree, pushed: str, reuse: Reuse) -> Trial:
        """All checks, on the tree that committing the work would give."""
        with work.staged() as (staging, tree):
            known = self._known(tree, reuse)
            due = [check for check in self.profile.checks if check.name not in known]
            around = Surroundings(work, staging, tree, pushed)
            extras = around.extras
            if not due:
                trial = Trial(tree, [])
            elif extras:
                self.runner.say(f"Checking the commit alone, without {words.listing(extras)}")
                trial = self._in_clone(staging, tree, due, around.environment, takes_rewrites=True)
            else:
                trial = self._in_place(work, staging, tree, due, around)
        known |= {result.check.name: result for result in trial.results}
        results = [known[check.name] for check in self.profile.checks]
        return trial._replace(results=results, left_out=extras)

    def try_commit(self, commit: str, wanted: Sequence[LocalCheck]) -> dict[str, Result]:
        """These checks, by name, on an earlier commit. The checkout is not touched."""
        tree = self.git.text("rev-parse", f"{commit}^{{tree}}")
        known = self._known(tree, "everything")
        due = [check for check in wanted if check.name not in known]
        if due:
            names = words.listing([check.name for check in due])
            self.runner.say(f"Running {names} on {commit[:7]}, to compare")
            with self.git.staging() as staging:
                trial = self._in_clone(staging, tree, due, None, parent=commit)
            known |= {result.check.name: result for result in trial.results}
        return known

    def _in_place(self, work: Worktree, staging: Git, tree: str, due: list[LocalCheck], around: Surroundings) -> Trial:
        root, before = self.git.root, around.survey
        known = {*before.untracked, *before.ignored}
        leftovers = {path for path in checks.leftovers(self.ledger, root) if work.is_leftover(path)}
        results = self._run(tree, due, root)
        after = staging.survey()
        created = [path for path in (*after.untracked, *after.ignored) if path not in known]
        created = [path for path in created if not (kinds.is_cache(path) or kinds.is_installed(path))]
        written = {*leftovers, *created, *filter(kinds.is_output, after.changed)}
        checks.save_leftovers(self.ledger, root, {path: kinds.stamp(root / path) for path in written})
        left_behind = sorted(set(created) - set(after.ignored))
        return self._recorded(Trial(tree, results, _rewritten(staging, after.changed), left_behind))

    def _in_clone(
        self,
        staging: Git,
        tree: str,
        due: list[LocalCheck],
        environment: list[str] | None,
        *,
        parent: str = "HEAD",
        takes_rewrites: bool = False,
    ) -> Trial:
        commit = _commit_of(staging, tree, parent)
        with files.scratch_folder("sweeploop-check-") as scratch:
            clone = clones.make(staging, scratch / self.git.root.name, commit)
            _require_submodules(self.git, clone)
            borrowing.borrow(self.git, clone.root, environment)
            borrowing.link_neighbours(self.git.root, clone.root)
            results = self._run(tree, self._with_earlier(due), clone.root)
            rewrote = _rewritten(clone, clone.survey().changed)
            if rewrote and takes_rewrites:
                _take_rewrites(clone, staging, rewrote)
        return self._recorded(Trial(tree, results, rewrote))

    def _with_earlier(self, due: list[LocalCheck]) -> list[LocalCheck]:
        """A check may need what an earlier one builds, which a new clone lacks."""
        if self.profile.parallel:
            return due
        ordered = list(self.profile.checks)
        earlier = ordered[: ordered.index(due[-1]) + 1]
        return [check for check in earlier if check in due or _may_prepare(check)]

    def _run(self, tree: str, due: Sequence[LocalCheck], folder: Path) -> list[Result]:
        runner = self.runner._replace(logs=self.runner.logs / tree[:10])
        by_age = sorted(self.runner.logs.glob("*/"), key=lambda logs: -logs.stat().st_mtime)
        for old in by_age[_TREES_WITH_LOGS:]:
            shutil.rmtree(old, ignore_errors=True)
        return runner.run_all(due, Redirection.to(self.git, folder), parallel=self.profile.parallel)

    def _recorded(self, trial: Trial) -> Trial:
        """Checks that rewrote files did not all see the tree, so nothing is known of it."""
        key = checks.TreeKey(self.git.root, trial.tree, self.profile.fingerprint)
        for result in trial.results:
            ran, skipped = result.counts or (None, None)
            ending = (result.status, result.exit_code, result.seconds)
            entry = checks.StoredResult(result.check.name, *ending, ran, skipped, str(result.log))
            checks.record_result(self.ledger, key, entry)
        if trial.rewrote:
            checks.forget_results(self.ledger, key)
        return trial

    def _known(self, tree: str, reuse: Reuse) -> dict[str, Result]:
        if reuse == "nothing":
            return {}
        key = checks.TreeKey(self.git.root, tree, self.profile.fingerprint)
        found = {}
        for entry in checks.results(self.ledger, key):
            counts = None if entry.ran is None else Counts(entry.ran, entry.skipped or 0)
            ending, log = (entry.status, entry.exit_code, entry.seconds), Path(entry.log)
            result = Result(self.profile.named(entry.name), *ending, log, counts, "", is_reused=True)
            if result.passed:
                found[entry.name] = result
            elif reuse == "everything" and log.is_file():
                found[entry.name] = result._replace(output=log.read_bytes().decode(errors="replace"))
        return {name: result for name, result in found.items() if result.could_start}


def _may_prepare(check: LocalCheck) -> bool:
    """By its name, as detection gives it: tests and linters leave nothing that another check
    needs.
    """
    return check.name.rpartition(":")[2].lower() not in ("test", "tests", "lint", "format")


def _commit_of(staging: Git, tree: str, parent: str) -> str:
    if staging.resolve(f"{parent}^{{tree}}") == tree:
        return staging.text("rev-parse", parent)
    message = "chore: check the work in hand"
    return staging.text(*_NOBODY, "commit-tree", "--no-gpg-sign", "-p", parent, "-m", message, tree)


def _require_submodules(source: Git, clone: Git) -> None:
    for path in clones.submodules(clone, "HEAD"):
        if source.submodule(path) and not clone.submodule(path):
            raise UsageError(
                "cannot_isolate",
                f"The checks must run on the commit alone, but {path} lacks the commit that it names.",
                "Run `git submodule update`, or fetch in that submodule, and run the checks again.",
            )


def _rewritten(git: Git, changed: list[str]) -> list[str]:
    """Not a report that was committed by accident, nor what a build leaves in a submodule."""
    return [path for path in changed if not (kinds.is_output(path) or git.submodule(path))]


def _take_rewrites(clone: Git, staging: Git, rewrote: list[str]) -> None:
    """A formatter's work goes to the checkout, except into a file that holds other edits."""
    edited = {*staging.survey().changed, *staging.overlooked()}
    for path in rewrote:
        formatted, file = files.inside(clone.root, path), files.inside(staging.root, path)
        if formatted and file and path not in edited:
            with contextlib.suppress(OSError):
                shutil.copyfile(formatted, file)
