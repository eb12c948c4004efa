"""Runs failed checks on the commit that the run started from, to tell old failures from new ones."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sweeploop import files
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.verify.runner import Result, Runner

_DEPENDENCIES = ("node_modules", "vendor", ".venv", "venv")


class Comparison(NamedTuple):
    verdict: str  # old, new, mixed or unclear
    old: list[str]
    new: list[str]
    log: Path


def compare(git: Git, runner: Runner, commit: str, failed: Sequence[Result]) -> dict[str, Comparison]:
    """By the checks' names. The user's checkout is not touched."""
    if not git.has_commit(commit):
        raise UsageError(
            "no_baseline", f"The baseline, {commit[:7]}, is not in this checkout.", "Run `git fetch`, then try again."
        )
    runner.say(f"Running the failed checks on the baseline, {commit[:7]}")
    with _copy(git, commit) as root:
        found = {}
        for now in failed:
            # An editable install points at the checkout, and would test the new code again.
            folder = root / now.check.folder
            imports = filter(None, [str(folder / "src"), str(folder), runner.env.get("PYTHONPATH")])
            env = {**runner.env, "PYTHONPATH": os.pathsep.join(imports)}
            before = runner._replace(root=root, env=env, logs=runner.logs / "baseline").run(now.check)
            found[now.check.name] = _judge(before._replace(tail=before.tail.replace(str(root), str(git.root))), now)
        return found


def _judge(before: Result, now: Result) -> Comparison:
    """Failing both times is not enough to be `old`: the copy may have failed for a reason of its own."""
    known = set(before.failures)
    old = [name for name in now.failures if name in known]
    new = [name for name in now.failures if name not in known]
    if before.status == "passed":
        return Comparison("new", [], now.failures, before.log)
    if before.failures and now.failures and now.status == before.status == "failed":
        return Comparison("mixed" if old and new else "old" if old else "new", old, new, before.log)
    same = len({(run.status, run.exit_code, re.sub(r"\d+\.\d+", "", run.tail)) for run in (before, now)}) == 1
    return Comparison("old" if same else "unclear", [], [], before.log)


@contextlib.contextmanager
def _copy(git: Git, commit: str) -> Iterator[Path]:
    """A temporary worktree, which borrows the checkout's installed dependencies."""

    with files.scratch_folder("sweeploop-baseline-") as scratch:
        root = scratch.resolve() / git.root.name
        git.text("-c", f"core.hooksPath={os.devnull}", "worktree", "add", "--detach", str(root), commit)
        try:
            ignored = git.paths("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
            for path in (Path(path) for path in ignored if Path(path).name in _DEPENDENCIES):
                if not _managed_by_uv(git.root / path):
                    with contextlib.suppress(OSError):
                        (root / path).symlink_to(git.root / path, target_is_directory=True)
            yield root
        finally:
            git.run("worktree", "remove", "--force", str(root))


def _managed_by_uv(folder: Path) -> bool:
    """`uv run` would point a borrowed environment at the copy. It makes its own instead."""
    return folder.name == ".venv" and folder.with_name("uv.lock").exists()
