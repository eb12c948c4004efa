"""Finds changes that make the checks easier to pass, rather than the code better."""

from __future__ import annotations

import functools
import io
import os
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from sweeploop import words
from sweeploop.git import Git
from sweeploop.model import Json
from sweeploop.verify.profiles import Profile
from sweeploop.verify.project.folder import Folder

if TYPE_CHECKING:
    from sweeploop.verify.counts import Counts

_PINS = ("*.lock", "*-lock.*", "*requirements*.txt", ".pre-commit-config.yaml")


def may_change_what_runs(paths: Iterable[str]) -> bool:
    """Whether it is worth counting the tests before and after a change to these files."""
    from sweeploop.verify.weakening import commands, settings

    return any(
        re.search(r"(?i)test|spec|\.rs$|__init__\.py$", path)
        or settings.is_settings_file(path)
        or commands.may_hold_commands(path)
        for path in paths
    )


def find(
    git: Git,
    old_commit: str,
    new_commit: str,
    profile: Profile | None,
    before: Mapping[str, Counts] | None = None,
    after: Mapping[str, Counts] | None = None,
) -> list[Json]:
    """Each has a `path`, a `line` (of the old file, for what was removed) and `what`.

    `before` and `after` say how many tests each check ran on the two commits. What they show has
    the check's name for a path, and no line.
    """
    if profile is None or profile.skipped:
        return []
    found, tests_gone = _between(git, old_commit, new_commit, profile)
    fewer = _fewer_ran(before or {}, after or {}, tests_gone)
    if not (found or fewer):
        return []
    for merged in _merged_in(git, old_commit, new_commit):
        fork = git.merge_base(old_commit, merged) or merged
        theirs, _ = _between(git, fork, merged, profile)
        excused = {(entry["path"], entry["what"]) for entry in theirs}
        found = [entry for entry in found if (entry["path"], entry["what"]) not in excused]
        fewer = []  # the counts cannot tell whose doing it is
    return found or fewer


def _fewer_ran(before: Mapping[str, Counts], after: Mapping[str, Counts], tests_gone: int) -> list[Json]:
    """Tests that were merged into others explain a smaller count."""
    return [
        {"path": name, "line": None, "what": f"ran {after[name].ran} tests, and {old.ran} before this change"}
        for name, old in before.items()
        if name in after and old.ran - after[name].ran > max(0, tests_gone)
    ]


def _merged_in(git: Git, old: str, new: str) -> list[str]:
    """Commits that merges brought in from a remote's branch. A local side branch is the run's own work."""
    merges = git.text("rev-list", "--merges", "--parents", new, f"^{old}", "--").splitlines()
    parents = [parent for merge in merges for parent in merge.split()[2:]]
    return [parent for parent in parents if not git.text("rev-list", "-1", parent, "--not", "--remotes")]


def _between(git: Git, old: str, new: str, profile: Profile) -> tuple[list[Json], int]:
    """What the text shows, and how many fewer tests it declares."""
    from sweeploop.verify.project import following
    from sweeploop.verify.project.recipes import Script
    from sweeploop.verify.weakening import commands, frameworks, settings, suites

    diff = ("diff-tree", "-r", "-z", "--name-only")
    changed = git.paths(*diff, "--no-renames", old, new, "--")
    tests = list(filter(frameworks.of, changed))
    before, after = (suites.Suite(_read(git, commit, tests)) for commit in (old, new))
    found = list(suites.compare(before, after))
    if any(map(frameworks.is_foreign_test, changed)):
        deleted = filter(frameworks.is_foreign_test, git.paths(*diff, "-M", "--diff-filter=D", old, new, "--"))
        found += [suites.Weakening(path, 1, "deletes this test file") for path in deleted]
    if any(settings.is_settings_file(path) or commands.may_hold_commands(path) for path in changed):
        then, now = _tree(git, old), _tree(git, new)
        checks = [Script("", 1, check.folder, check.command) for check in profile.checks]
        found += commands.weakened(then, now, checks)
        run = "\n".join(command.text for command in following.follow(then, checks))
        # A new version of a linter brings new rules, and turning those off weakens nothing.
        upgrades = git.text("diff-tree", "-p", "-U2", old, new, "--", *_PINS)
        linters = settings.linters_in(run) - settings.linters_in(upgrades)
        for path in filter(settings.is_settings_file, changed):
            found += settings.loosened(path, then.text(path), now.text(path), linters)
    entries = {}
    for path, line, what, quote in sorted(found):
        said = f"{what}: {words.one_line(quote, 80)}".removesuffix(": ")
        entries[path, line] = {"path": path, "line": line, "what": said}
    return list(entries.values()), len(before.tests) - len(after.tests)


def _tree(git: Git, commit: str) -> Folder:

    known = frozenset(git.paths("ls-tree", "-r", "-z", "--name-only", commit))
    return Folder(known, functools.cache(lambda path: _read(git, commit, [path]).get(path, "")))


def _read(git: Git, commit: str, paths: list[str]) -> dict[str, str]:
    """Those of the files that the commit has, through one process."""
    wanted = [path for path in paths if "\n" not in path]
    if not wanted:
        return {}
    names = "".join(f"{commit}:{path}\n" for path in wanted)
    answers = io.BytesIO(git.run("cat-file", "--batch", stdin=os.fsencode(names)).out)
    texts = {}
    for path in wanted:
        size = answers.readline().split()[-1]
        if size.isdigit():
            texts[path] = answers.read(int(size) + 1)[:-1].decode("utf-8-sig", errors="replace")
    return texts
