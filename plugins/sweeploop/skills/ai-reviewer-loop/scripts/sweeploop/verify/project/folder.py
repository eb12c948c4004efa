"""A folder of a checkout, or of a commit."""

from __future__ import annotations

import bisect
import functools
import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple

_LAST_CHARACTER = "\U0010ffff"


class Folder(NamedTuple):
    known: frozenset[str]  # every file of the repository
    read: Callable[[str], str]
    path: str = "."

    def join(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.path, name))

    def at(self, name: str) -> Folder:
        return self._replace(path=self.join(name))

    def top(self) -> Folder:
        return self._replace(path=".")

    def upwards(self) -> list[Folder]:
        """This folder and those above it, where a workspace keeps its lock file."""
        if self.path == ".":
            return [self]
        return [self, *self.at("..").upwards()]

    def has(self, *names: str) -> bool:
        return any(self.join(name) in self.known for name in names)

    def text(self, *names: str) -> str:
        return "\n".join(self.read(self.join(name)) for name in names if self.has(name))

    def matching(self, pattern: str) -> list[str]:
        """Files at any depth, by their paths from here."""
        return _matching(self, pattern)


@functools.lru_cache(maxsize=256)
def _matching(folder: Folder, pattern: str) -> list[str]:
    """A monorepo asks this of each of its projects, so only the folder's own files are searched."""
    prefix = f"{folder.path}/".removeprefix("./")
    paths = _in_order(folder.known)
    start, end = (bisect.bisect_left(paths, bound) for bound in (prefix, prefix + _LAST_CHARACTER))
    inside = (path.removeprefix(prefix) for path in paths[start:end])
    return list(filter(re.compile(pattern).search, inside))


@functools.lru_cache(maxsize=2)
def _in_order(paths: frozenset[str]) -> list[str]:
    return sorted(paths)
