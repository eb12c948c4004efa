"""The files that a sweep may read. Each is read and lexed once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from sweeploop import files
from sweeploop.lazy import lazy
from sweeploop.sweep.languages import family_of, language_of
from sweeploop.sweep.lexer import Code, lex, rows

MAX_FILE_BYTES = 2_000_000
_MINIFIED_LINE = 300  # characters, on average
_PROSE = (".md", ".mdx", ".rst", ".txt")  # where a line may be a whole paragraph


class File:
    """One version of a text file."""

    def __init__(self, path: str, lines: list[str]) -> None:
        self.path, self.lines = path, lines
        self.family, self.language = family_of(path), language_of(path)

    @lazy
    def code(self) -> Code:
        if self.language is None:
            return rows(self.lines)
        return lex("\n".join(self.lines), self.language)


class Corpus:
    """`paths` are searched. A flagged file that is not among them is read only for its flagged lines."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self.root = root.resolve()
        self.skipped: Counter[str] = Counter()
        self._loaded: dict[str, File | str] = {}
        self._holders: dict[str, dict[str, list[File]]] = {}
        self.files: dict[str, File] = {}
        for path in dict.fromkeys(paths):
            found = self._load(path)
            if isinstance(found, File):
                self.files[found.path] = found
            else:
                self.skipped[found] += 1

    def file(self, path: str) -> File | None:
        found = self._load(path)
        if isinstance(found, str):
            return None
        return found

    def unsearched_text(self) -> list[str]:
        """The skipped files that may well hold source code."""
        return sorted(path for path, found in self._loaded.items() if found in ("too_large", "minified"))

    def holding(self, family: str, tokens: Sequence[str]) -> list[File]:
        """The files of a family that have the rarest of these tokens, so that no search need open every file."""
        if family not in self._holders:
            self._holders[family] = self._index(family)
        return min((self._holders[family].get(token, []) for token in tokens), key=len, default=[])

    def _index(self, family: str) -> dict[str, list[File]]:
        holders: dict[str, list[File]] = {}
        for file in self.files.values():
            if file.family == family:
                for token in set(file.code.texts):
                    holders.setdefault(token, []).append(file)
        return holders

    def _load(self, path: str) -> File | str:
        """The file, or why it is skipped."""
        if path not in self._loaded:
            location = files.inside(self.root, path)
            if location is None:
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
    has_endless_lines = len(data) > 2000 and len(data) / len(lines) > _MINIFIED_LINE
    if (has_endless_lines and location.suffix.lower() not in _PROSE) or ".min." in location.name:
        return "minified"
    return File(name, lines)
