"""The text of files at a commit: from the checkout if it has that commit, else from GitHub."""

from __future__ import annotations

import functools

from sweeploop.git import Git
from sweeploop.github import history
from sweeploop.github.client import Client
from sweeploop.patches import FilePatch


class Sources:
    def __init__(self, git: Git | None, client: Client, repo: str) -> None:
        self.git, self.client, self.repo = git, client, repo
        self.is_local = functools.cache(self._is_local)
        self.is_ancestor = functools.cache(lambda older, newer: bool(git and git.is_ancestor(older, newer)))
        self.patches = functools.cache(self._patches)
        self.lines = functools.cache(self._lines)

    def _is_local(self, commit: str) -> bool:
        return self.git is not None and self.git.has_commit(commit)

    def _patches(self, old: str, new: str | None) -> dict[str, FilePatch]:
        """By the old path, between local commits or up to the working tree."""
        return {patch.old_path: patch for patch in (self.git.diff(old, new) if self.git else ()) if patch.old_path}

    def _lines(self, commit: str, path: str) -> list[str]:
        """Empty if there is no such file. A path from a comment may be anything, so it is checked."""
        if any(part in ("", ".", "..") for part in path.split("/")) or "\0" in path:
            return []
        if self.git and self.is_local(commit):
            text = self.git.show(commit, path)
        else:
            text = history.file_at(self.client, self.repo, commit, path)
        return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
