"""The files that a sweep may read. Each is read and lexed once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sweeploop import files
from sweeploop.sweep.learn.population import Population
from sweeploop.sweep.syntax.languages import family_of, language_of
from sweeploop.sweep.syntax.source import Source

MAX_FILE_BYTES = 2_000_000
_MINIFIED_LINE = 300  # characters, on average


class Units(NamedTuple):
    """What exact matching compares: a file's tokens, or else its lines that are not blank."""

    texts: list[str]
    lines: list[int]


class File:
    """One version of a text file."""

    def __init__(self, path: str, lines: list[str]) -> None:
        self.path, self.lines = path, lines
        self.family = family_of(path)

    @cached_property
    def source(self) -> Source | None:
        language = language_of(self.path)
        return Source(self.path, "\n".join(self.lines), language) if language else None

    @cached_property
    def units(self) -> Units:
        if self.source:
            return Units(self.source.texts, self.source.lines)
        rows = {number: " ".join(line.split()) for number, line in enumerate(self.lines, 1) if line.strip()}
        return Units(list(rows.values()), list(rows))

    @cached_property
    def joined(self) -> str:
        """The units between NULs, which no text file holds, so that `str.find` can search them."""
        return "\0" + "\0".join(self.units.texts) + "\0"


class Corpus:
    """`paths` are searched. A flagged file that is not among them is read only to learn from."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self.root = root.resolve()
        self.skipped: Counter[str] = Counter()
        self._loaded: dict[str, File | str] = {}
        self._populations: dict[str, Population] = {}
        self.files: dict[str, File] = {}
        for path in dict.fromkeys(paths):
            found = self._load(path)
            if isinstance(found, File):
                self.files[found.path] = found
            else:
                self.skipped[found] += 1

    def file(self, path: str) -> File | None:
        found = self._load(path)
        return found if isinstance(found, File) else None

    def family(self, name: str) -> list[File]:
        return [file for file in self.files.values() if file.family == name]

    def population(self, family: str) -> Population:
        if family not in self._populations:
            self._populations[family] = Population([file.source for file in self.family(family) if file.source])
        return self._populations[family]

    def _load(self, path: str) -> File | str:
        """The file, or why it is skipped."""
        if path not in self._loaded:
            if (location := files.inside(self.root, path)) is None:
                return "missing_or_outside"
            name = location.relative_to(self.root).as_posix()
            self._loaded[path] = self._loaded[name] = self._loaded.get(name) or _read(location, name)
        return self._loaded[path]


def _read(location: Path, name: str) -> File | str:
    try:
        with location.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError:
        return "unreadable"
    if len(data) > MAX_FILE_BYTES:
        return "too_large"
    if b"\0" in data:
        return "binary"
    lines = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").split("\n")
    minified = ".min." in location.name or (len(data) > 2000 and len(data) / len(lines) > _MINIFIED_LINE)
    return "minified" if minified else File(name, lines)
