"""The gate: a commit may be pushed only if its very tree passed the profile that is in force."""

from __future__ import annotations

from typing import Literal

from sweeploop import words
from sweeploop.git import Git
from sweeploop.ledger import Ledger, checks
from sweeploop.ledger.runs import Run
from sweeploop.model import Json
from sweeploop.verify.counts import Counts
from sweeploop.verify.profiles import Profile
from sweeploop.verify.worktree import Worktree

Status = Literal["passed", "failed"]


def status_of_work(work: Worktree, ledger: Ledger, profile: Profile) -> Status | None:
    """How the checks fared on the work in hand. Its files are read only if they have ever run."""
    if profile.skipped:
        return "passed"
    if not has_run(work.git, ledger, profile):
        return None
    return _status(work.git, ledger, profile, work.tree)


def has_run(git: Git, ledger: Ledger, profile: Profile) -> bool:
    return checks.has_run(ledger, git.root, profile.fingerprint)


def has_passed(git: Git, ledger: Ledger, profile: Profile, commit: str) -> bool:
    return profile.skipped or _status(git, ledger, profile, _tree(git, commit)) == "passed"


def refusal(git: Git, ledger: Ledger, profile: Profile | None, run: Run | None, commit: str) -> str | None:
    """Why a commit may not be pushed.

    HEAD may move meanwhile, so it only helps to word the reason.
    """
    if profile is None:
        return "No checks have been chosen for this repository."
    if has_passed(git, ledger, profile, commit):
        return None
    if commit != git.resolve("HEAD"):
        return _why_not(git, ledger, profile, commit, commit[:7])
    work = Worktree(git, ledger, run)
    if not work.files or status_of_work(work, ledger, profile) != "passed":
        return _why_not(git, ledger, profile, commit, "HEAD")
    return (
        f"The checks passed with changes that are not committed: {words.listing(work.files)}. "
        "Commit those that belong to the fix, or undo them, and run the checks again."
    )


def record_of(git: Git, ledger: Ledger, profile: Profile | None, commit: str) -> Json | None:
    """How the commit's tree fared. It holds names and results only, so it is safe to post."""
    return _record(git, ledger, profile, _tree(git, commit)) if profile else None


def counts_of(git: Git, ledger: Ledger, profile: Profile, commit: str) -> dict[str, Counts]:
    """How many tests each check ran on the commit's tree, as far as that is known."""
    key = checks.TreeKey(git.root, _tree(git, commit), profile.fingerprint)
    found = {}
    for entry in checks.results(ledger, key):
        if entry.ran is not None:
            found[entry.name] = Counts(entry.ran, entry.skipped or 0)
    return found


def _tree(git: Git, commit: str) -> str:
    return git.resolve(f"{commit}^{{tree}}") or ""


def _record(git: Git, ledger: Ledger, profile: Profile, tree: str) -> Json | None:
    found = checks.latest(ledger, git.root, tree)
    return found.record if found and found.profile == profile.fingerprint else None


def _status(git: Git, ledger: Ledger, profile: Profile, tree: str) -> Status | None:
    return (_record(git, ledger, profile, tree) or {}).get("status")


def _why_not(git: Git, ledger: Ledger, profile: Profile, commit: str, name: str) -> str:
    tree = _tree(git, commit)
    record = _record(git, ledger, profile, tree)
    if record:
        required = [check for check in record["checks"] if check["required"]]
        failed = [check["name"] for check in required if check["status"] in ("failed", "timed_out")]
        if failed:
            return f"{name} failed its checks: {words.listing(failed)}."
        return f"The checks rewrote files of {name}, so they did not verify it."
    if checks.latest(ledger, git.root, tree):
        return f"The profile has changed since {name} was checked."
    last = checks.latest(ledger, git.root)
    if last and _tree(git, last.tree):
        changed = words.listing(git.changed_paths(last.tree, tree))
        return f"The checks have not run on {name}. It differs from what they last saw in {changed}."
    return f"The checks have not run on {name}."
