"""The gate: a commit may be pushed only if its very tree passed the profile that is in force."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop import words
from sweeploop.git import Git
from sweeploop.ledger import Ledger, checks
from sweeploop.ledger.runs import Run
from sweeploop.model import Json
from sweeploop.verify.profiles import Profile
from sweeploop.verify.worktree import Worktree, differences


class Gate(NamedTuple):
    head_verified: bool
    tree_verified: bool  # the working tree
    tree_failed: bool
    uncommitted: list[str]
    refusal: str | None  # why HEAD may not be pushed


def inspect(git: Git, ledger: Ledger, profile: Profile | None, run: Run | None) -> Gate:
    work = Worktree(git, ledger, run)
    if profile is None:
        return Gate(False, False, False, work.uncommitted, "No checks have been chosen for this repository.")
    if profile.skipped:
        return Gate(True, True, False, work.uncommitted, None)
    head, tree = (_status(git, ledger, profile, tree) for tree in (work.head_tree, work.tree))
    if head == "passed":
        reason = None
    elif tree == "passed":
        reason = (
            f"The checks passed with changes that are not committed: {words.listing(work.uncommitted)}. "
            "Commit them; or ignore or undo them, and run the checks again."
        ) + ("" if run else " Files that were there before a run do not count: start one with loop_status.py --start.")
    else:
        reason = _why_not(git, ledger, profile, work.head_tree, "HEAD")
    return Gate(head == "passed", tree == "passed", tree == "failed", work.uncommitted, reason)


def refusal(git: Git, ledger: Ledger, profile: Profile | None, run: Run | None, commit: str) -> str | None:
    """Why a commit may not be pushed. HEAD may move meanwhile, so it only ever helps to word the reason."""
    if profile is None or profile.skipped:
        return inspect(git, ledger, profile, run).refusal
    tree = git.text("rev-parse", f"{commit}^{{tree}}")
    if _status(git, ledger, profile, tree) == "passed":
        return None
    about_head = inspect(git, ledger, profile, run).refusal if commit == git.head() else None
    return about_head or _why_not(git, ledger, profile, tree, commit[:7])


def record_of(git: Git, ledger: Ledger, profile: Profile | None, commit: str) -> Json | None:
    """How the commit's tree fared under this profile. It holds names and results only, so it is safe to post."""
    tree = git.resolve(f"{commit}^{{tree}}")
    return _record(git, ledger, profile, tree) if profile and tree else None


def _record(git: Git, ledger: Ledger, profile: Profile, tree: str) -> Json | None:
    found = checks.latest(ledger, git.root, tree)
    return found.record if found and found.profile == profile.fingerprint else None


def _status(git: Git, ledger: Ledger, profile: Profile, tree: str) -> str | None:
    return (_record(git, ledger, profile, tree) or {}).get("status")


def _why_not(git: Git, ledger: Ledger, profile: Profile, tree: str, name: str) -> str:
    if record := _record(git, ledger, profile, tree):
        failed = [c["name"] for c in record["checks"] if c["required"] and c["status"] in ("failed", "timed_out")]
        if failed:
            return f"{name} failed its checks: {words.listing(failed)}."
        return f"The checks rewrote files of {name}, so they did not verify it."
    if checks.latest(ledger, git.root, tree):
        return f"The profile has changed since {name} was checked."
    last = checks.latest(ledger, git.root)
    if last and git.resolve(f"{last.tree}^{{tree}}"):
        changed = words.listing(differences(git, last.tree, tree))
        return f"The checks have not run on {name}. It differs from what they last saw in {changed}."
    return f"The checks have not run on {name}."
