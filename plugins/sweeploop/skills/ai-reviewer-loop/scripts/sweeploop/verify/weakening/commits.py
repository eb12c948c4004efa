"""Reads from two commits the files that may have been weakened, and has them compared."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from sweeploop.git import Git
from sweeploop.verify.profiles import Profile
from sweeploop.verify.project import following
from sweeploop.verify.project.folder import Folder
from sweeploop.verify.project.recipes import Script
from sweeploop.verify.weakening import commands, frameworks, settings, suites
from sweeploop.verify.weakening.suites import Weakening

_PINS = ("*.lock", "*-lock.*", "*requirements*.txt", ".pre-commit-config.yaml")


def in_tests(git: Git, old: str, new: str, changed: list[str]) -> tuple[list[Weakening], int]:
    """What the test files show, and how many fewer tests they declare."""
    tests = list(filter(frameworks.of, changed))
    before, after = (suites.Suite(_read(git, commit, tests)) for commit in (old, new))
    found = list(suites.compare(before, after))
    if any(map(frameworks.is_foreign_test, changed)):
        flags = ("-r", "-z", "-M", "--name-only", "--diff-filter=D")
        deleted = git.paths("diff-tree", *flags, old, new, "--")
        for path in filter(frameworks.is_foreign_test, deleted):
            found.append(Weakening(path, 1, "deletes this test file"))
    return found, len(before.tests) - len(after.tests)


def in_configuration(
    git: Git,
    old: str,
    new: str,
    changed: list[str],
    profile: Profile,
) -> Iterator[Weakening]:
    if not any(map(configures, changed)):
        return
    then, now = _tree(git, old), _tree(git, new)
    checks = [Script("", 1, check.folder, check.command) for check in profile.checks]
    yield from commands.weakened(then, now, checks)
    run = "\n".join(command.text for command in following.follow(then, checks))
    # A new version of a linter brings new rules, and turning those off weakens nothing.
    upgrades = git.text("diff-tree", "-p", "-U2", old, new, "--", *_PINS)
    linters = settings.linters_in(run) - settings.linters_in(upgrades)
    for path in filter(settings.is_settings_file, changed):
        yield from settings.loosened(path, then.text(path), now.text(path), linters)


def configures(path: str) -> bool:
    return settings.is_settings_file(path) or commands.may_hold_commands(path)


def _tree(git: Git, commit: str) -> Folder:
    known = frozenset(git.paths("ls-tree", "-r", "-z", "--name-only", commit))
    return Folder(known, functools.cache(lambda path: _read(git, commit, [path]).get(path, "")))


def _read(git: Git, commit: str, paths: list[str]) -> dict[str, str]:
    """Those of the files that the commit has."""
    blobs = git.blobs(f"{commit}:{path}" for path in paths)
    return {name.partition(":")[2]: blob.decode("utf-8-sig", errors="replace") for name, blob in blobs.items()}
