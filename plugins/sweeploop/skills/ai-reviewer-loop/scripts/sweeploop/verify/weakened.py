"""Finds changes that make the checks easier to pass, rather than the code better."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping

from sweeploop.git import Git
from sweeploop.model import Json
from sweeploop.verify.counts import Counts
from sweeploop.verify.profiles import Profile

_BEARS_ON_TESTS = (
    r"(?i)test|spec|\.rs$|(?:^|/)(?:__init__\.py|(?:gnu)?makefile|\.?justfile|taskfile\.ya?ml|rakefile|pom\.xml"
    r"|(?:package|composer|deno)\.json|(?:pyproject|cargo|hatch)\.toml|setup\.cfg|tox\.ini|noxfile\.py"
    r"|phpunit.*|(?:vite|jest|ava|karma)\.conf.*|\.mocharc.*|cmakelists\.txt)$"
)


def find(
    git: Git,
    old_commit: str,
    new_commit: str,
    profile: Profile | None,
    before: Mapping[str, Counts] | None = None,
    after: Mapping[str, Counts] | None = None,
) -> list[Json]:
    """Each has a `path`, a `line` (of the old file, for what was removed) and `what`. No checks, no findings."""
    if profile is None or profile.skipped:
        return []
    found = _between(git, old_commit, new_commit, profile)
    for merged in _merged_in(git, old_commit, new_commit) if found else ():
        if fork := git.merge_base(old_commit, merged):
            theirs = {(entry["path"], entry["what"]) for entry in _between(git, fork, merged, profile)}
            found = [entry for entry in found if (entry["path"], entry["what"]) not in theirs]
    return found


def may_change_what_runs(paths: Iterable[str]) -> bool:
    """Whether it is worth counting the tests before and after a change to these files."""
    return any(re.search(_BEARS_ON_TESTS, path) for path in paths)


def _merged_in(git: Git, old: str, new: str) -> list[str]:
    """Commits that merges brought in from a remote's branch. A local side branch is the run's own work."""
    merges = git.text("rev-list", "--merges", "--parents", new, f"^{old}", "--").splitlines()
    parents = [parent for merge in merges for parent in merge.split()[2:]]
    return [parent for parent in parents if not git.text("rev-list", "-1", parent, "--not", "--remotes")]


def _between(git: Git, old: str, new: str, profile: Profile) -> list[Json]:
    from sweeploop.verify import check_settings, frameworks, suites

    changed = git.paths("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new, "--")
    if not changed:
        return []
    watch = check_settings.Watch(profile, lambda path: git.show(old, path))
    # A test file that a check names is still judged as tests, so that adding to it is free.
    tests = [path for path in changed if frameworks.language_of(path)]
    watch.scripts -= set(tests)
    settings = list(filter(watch.covers, changed))
    before, after = (_read(git, commit, {*tests, *settings}) for commit in (old, new))
    found = list(suites.compare(suites.Suite(before), suites.Suite(after)))
    if any(map(frameworks.is_foreign_test, changed)):
        deleted = git.paths("diff-tree", "-r", "-z", "--name-only", "-M", "--diff-filter=D", old, new, "--")
        found += [
            {"path": p, "line": 1, "what": "deletes this test file"} for p in deleted if frameworks.is_foreign_test(p)
        ]
    for path in settings:
        found += watch.changes(path, before.get(path, ""), after.get(path, ""))
    unique = {(entry["path"], entry["line"], entry["what"]): entry for entry in found}
    return [unique[key] for key in sorted(unique)]


def _read(git: Git, commit: str, paths: Iterable[str]) -> dict[str, str]:
    """Those of the files that the commit has, through one process."""
    wanted = sorted(path for path in paths if "\n" not in path)
    done = git.run("cat-file", "--batch", stdin=os.fsencode("".join(f"{commit}:{path}\n" for path in wanted)))
    texts, start = {}, 0
    for path in wanted:
        end = done.out.index(b"\n", start) + 1
        size = done.out[start:end].split()[-1]
        start = end + (int(size) + 1 if size.isdigit() else 0)
        if size.isdigit():
            texts[path] = done.out[end : start - 1].decode(errors="replace")
    return texts
