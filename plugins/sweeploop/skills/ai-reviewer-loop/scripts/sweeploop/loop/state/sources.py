"""Files at a commit, and what changed in them: from the checkout where it can, else from GitHub."""

from __future__ import annotations

import functools
import os
from collections.abc import Sequence
from pathlib import Path

from sweeploop import patches
from sweeploop.git import Git
from sweeploop.github import history, pushes
from sweeploop.github.client import Client
from sweeploop.lazy import lazy
from sweeploop.patches import FilePatch

MOST_REMOTE_FILES = 30  # that are searched through GitHub, at two requests each


class Sources:
    def __init__(self, git: Git | None, client: Client, repo: str) -> None:
        self.git, self.client, self.repo = git, client, repo
        self.is_local = functools.cache(self._is_local)
        self.is_ancestor = functools.cache(self._is_ancestor)
        self.fork_point = functools.cache(self._fork_point)
        self.patches = functools.cache(self._patches)
        self.diff = functools.cache(self._diff)
        self.lines = functools.cache(self._lines)
        self.branch_updates = functools.cache(functools.partial(pushes.recent, client))
        self.compare = functools.cache(functools.partial(Comparison, self))

    def _is_local(self, commit: str) -> bool:
        return self.git is not None and self.git.has_commit(commit)

    def _is_ancestor(self, older: str, newer: str) -> bool:
        return self.git is not None and self.git.is_ancestor(older, newer)

    def _fork_point(self, commit: str, base: str) -> str | None:
        """None if the checkout lacks either."""
        return self.git.merge_base(commit, base) if self.git else None

    def _diff(self, old: str, new: str | None) -> list[FilePatch]:
        """Between local commits, or up to the working tree."""
        return self.git.diff(old, new) if self.git else []

    def _patches(self, old: str, new: str | None) -> dict[str, FilePatch]:
        """The same, by the old path."""
        return {patch.old_path: patch for patch in self.diff(old, new) if patch.old_path}

    def _lines(self, commit: str, path: str) -> list[str]:
        """Empty if there is no such file. A path from a comment may be anything, so it is checked."""
        if any(part in ("", ".", "..") for part in path.split("/")) or "\0" in path:
            return []
        if self.git and self.is_local(commit):
            text = self.git.show(commit, path)
        else:
            text = history.file_at(self.client, self.repo, commit, path)
        if not text:
            return []
        return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


class Comparison:
    """What differs between two commits. `files` are the pull request's."""

    def __init__(self, sources: Sources, old: str, new: str, files: Sequence[str]) -> None:
        self.sources, self.old, self.new, self.files = sources, old, new, files
        self.is_local = sources.is_local(old) and sources.is_local(new)
        self._remote = functools.cache(self._ask_github)

    def of(self, path: str) -> FilePatch | None:
        """One file's changes, by its old or its new name."""
        if self.old == self.new:
            return None
        if self.is_local:
            return self._by_path.get(path)
        return self._remote(path)

    def everything(self) -> list[FilePatch]:
        """The changes in the pull request's own files: not what a merge of the base brought."""
        files = self.files if self.is_local else self.files[:MOST_REMOTE_FILES]
        return list(filter(None, map(self.of, files)))

    @lazy
    def paths(self) -> Sequence[str]:
        """The files that may differ. Locally they do, if only in their mode or as binary data."""
        if not (self.is_local and self.sources.git):
            return self.files
        listing = ("diff", "--name-only", "--no-renames", "-z", "--end-of-options")
        return self.sources.git.paths(*listing, self.old, self.new, "--")

    @lazy
    def _by_path(self) -> dict[str, FilePatch]:
        by_new_path = {patch.path: patch for patch in self.sources.diff(self.old, self.new)}
        return by_new_path | self.sources.patches(self.old, self.new)

    def _ask_github(self, path: str) -> FilePatch | None:
        before = self.sources.lines(self.old, path)
        new_path = path
        if before and not self.sources.lines(self.new, path):
            new_path = self._new_name(path, before) or path
        after = self.sources.lines(self.new, new_path)
        if before == after and new_path == path:
            return None
        changes = self._changes(before, after)
        return FilePatch(path if before else None, new_path if after else None, changes, [])

    def _new_name(self, path: str, before: list[str]) -> str | None:
        """As for git, a new file with half of the lines is the old one renamed."""
        name, known = path.rpartition("/")[2], set(before)
        likely_first = sorted(self.files, key=lambda other: not other.endswith(name))
        for other in likely_first[:MOST_REMOTE_FILES]:
            shared = known.intersection(self.sources.lines(self.new, other))
            if 2 * len(shared) >= len(known) and not self.sources.lines(self.old, other):
                return other
        return None

    def _changes(self, before: list[str], after: list[str]) -> list[patches.Change]:
        """By git, since difflib takes quadratic time on repetitive files."""
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            for name, lines in (("old", before), ("new", after)):
                text = "".join(f"{line}\n" for line in lines)
                Path(folder, name).write_bytes(text.encode(errors="replace"))
            git = Git(Path(folder), self.sources.git.env if self.sources.git else os.environ)
            plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--text", "-U0")
            done = git.run("diff", "--no-index", *plain, "old", "new")
        return [change for patch in patches.parse(done.text) for change in patch.changes]
