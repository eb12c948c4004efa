"""The user's work in a checkout, told apart from old scratch files and from what the checks leave behind."""

from __future__ import annotations

import re

from sweeploop.git import Git
from sweeploop.lazy import lazy
from sweeploop.ledger import Ledger, checks
from sweeploop.ledger.runs import Run

# Never anybody's work, whoever wrote them.
_CACHE = (
    r"(?:^|/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis|\.[tn]ox|\.nyc_output|\.turbo|\.gradle)/"
    r"|(?:^|/)\.(?:coverage(?:\.[^/]*)?|eslintcache|phpunit\.result\.cache|DS_Store)$|\.(?:pyc|tsbuildinfo)$"
)
# These could be fixtures, so they are output only once a check has been seen to write them.
_REPORT = (
    r"(?i)(?:^|/)(?:htmlcov|lcov-report|test-results|playwright-report|[\w.-]+\.egg-info)/|\.(?:log|lcov|trx)$"
    r"|(?:^|/)\.?(?:cover|lcov|clover|junit|report|results|test-re)[\w./-]{0,80}\.(?:xml|json|info|out|html|txt)$"
)


class Worktree:
    """The checkout at one moment."""

    def __init__(self, git: Git, ledger: Ledger, run: Run | None) -> None:
        self._git, self._ledger = git, ledger
        self._leftovers = checks.leftovers(ledger, git.root)
        self._all_untracked, modified = set(git.untracked()), git.modified()
        self._untracked = self._all_untracked - (run.untracked if run else set())
        self._stamps = {path: self._stamp(path) for path in (*self._untracked, *modified)}
        self._new = sorted(path for path in self._untracked if not self._is_leftover(path))
        self.uncommitted = [path for path in modified if not self._is_output(path)] + self._new
        self.head_tree = git.text("rev-parse", "HEAD^{tree}")

    @lazy
    def tree(self) -> str:
        """The tree that committing the user's work would give."""
        if not self.uncommitted:
            return self.head_tree
        return self._git.working_tree(self._new)

    def learn_leftovers(self) -> list[str]:
        """Once checks have run: remember which files are their own, and return those that are new and no cache."""
        created = set(self._git.untracked()) - self._all_untracked
        written = (p for p in (*self._untracked, *self._git.modified()) if self._stamp(p) != self._stamps.get(p))
        own = created | {path for path in written if path in self._leftovers or re.search(_REPORT, path)}
        kept = {path: stamp for path, stamp in self._leftovers.items() if self._stamp(path)}
        fresh = {path: self._stamp(path) for path in own if not re.search(_CACHE, path)}
        checks.save_leftovers(self._ledger, self._git.root, kept | fresh)
        return sorted(created & fresh.keys())

    def edits_since(self, earlier: Worktree) -> list[str]:
        """The user's files that differ from an earlier moment."""
        changed = differences(self._git, earlier.tree, self.tree)
        return [
            path
            for path in changed
            if not self._is_output(path) and not (path in self._untracked and self._is_leftover(path))
        ]

    def _stamp(self, path: str) -> str:
        """Changes whenever the file is written; empty if it is missing."""
        try:
            found = (self._git.root / path).lstat()
        except OSError:
            return ""
        return f"{found.st_size} {found.st_mtime_ns}"

    def _is_output(self, path: str) -> bool:
        """Holds even for a file that was committed by accident."""
        return bool(re.search(_CACHE, path) or (path in self._leftovers and re.search(_REPORT, path)))

    def _is_leftover(self, path: str) -> bool:
        """A file that a check made becomes the user's once something else writes to it."""
        return self._is_output(path) or (path in self._leftovers and self._leftovers[path] == self._stamp(path))


def differences(git: Git, one: str, other: str) -> list[str]:
    return [] if one == other else git.paths("diff-tree", "-r", "-z", "--name-only", "--no-renames", one, other)
