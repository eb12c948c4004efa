"""Finds changes that make the checks easier to pass, rather than the code better."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from sweeploop import words
from sweeploop.git import Git
from sweeploop.model import Json
from sweeploop.verify.counts import Counts
from sweeploop.verify.profiles import Profile

ByCheck = Mapping[str, Counts]

_ABOUT_TESTS = r"(?i)test|spec|\.rs$|__init__\.py$"


def may_change_what_runs(paths: Iterable[str]) -> bool:
    """Whether it is worth counting the tests before and after a change to these files."""
    from sweeploop.verify.weakening import commits

    return any(re.search(_ABOUT_TESTS, path) or commits.configures(path) for path in paths)


def find(
    git: Git,
    old_commit: str,
    new_commit: str,
    profile: Profile | None,
    before: ByCheck | None = None,
    after: ByCheck | None = None,
) -> list[Json]:
    """Each has a `path`, a `line` (of the old file, for what was removed) and `what`.

    `before` and `after` say how many tests each check ran on the two commits. What they show has
    the check's name for a path, and no line.
    """
    if profile is None or profile.skipped:
        return []
    from sweeploop.verify.weakening import commits  # slow to import, and most commands push nothing

    changed = git.paths("diff-tree", "-r", "-z", "--name-only", old_commit, new_commit, "--")
    found, tests_gone = commits.in_tests(git, old_commit, new_commit, changed)
    found += commits.in_configuration(git, old_commit, new_commit, changed, profile)
    entries: dict[tuple[str, int], Json] = {}
    for path, line, what, quote in sorted(found):
        said = f"{what}: {words.one_line(quote, 80)}".removesuffix(": ")
        entries[path, line] = {"path": path, "line": line, "what": said}
    return list(entries.values()) or list(_fewer_ran(before or {}, after or {}, tests_gone))


def _fewer_ran(before: ByCheck, after: ByCheck, tests_gone: int) -> Iterator[Json]:
    """Tests that were merged into others explain a smaller count."""
    for name in sorted(before.keys() & after.keys()):
        then, now = before[name].ran, after[name].ran
        if then - now > max(0, tests_gone):
            what = f"ran {words.count(now, 'test')}, and {then} before this change"
            yield {"path": name, "line": None, "what": what}
