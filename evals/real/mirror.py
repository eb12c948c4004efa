"""Reads code and saved review comments from a git mirror of a public repository. Nothing in it is run."""

from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

LARGEST_FILE = 400_000


class Mirror:
    def __init__(self, mirrors: Path, repo: str) -> None:
        self.folder = mirrors / repo.replace("/", "+") / "repo"
        self.clone_command = f"git clone --mirror https://github.com/{repo} {self.folder}"
        self._saved: dict[str, list[str]] = {}

    def git(self, *args: str) -> bytes:
        """Empty if the mirror lacks what is asked for."""
        return subprocess.run(["git", "-C", self.folder, *args], capture_output=True, check=False).stdout

    def changed(self, base: str, head: str) -> set[str]:
        listed = self.git("diff", "--name-only", "--no-renames", "-z", base, head)
        return set(filter(None, listed.decode(errors="replace").split("\0")))

    def texts(self, commit: str, paths: set[str]) -> dict[str, str]:
        """Those of the paths that are text files of a moderate size in that commit."""
        present = self.git("ls-tree", "-rz", "--name-only", commit).decode(errors="replace").split("\0")
        texts = {}
        for path in sorted(paths.intersection(present)):
            data = self.git("cat-file", "blob", f"{commit}:{path}")
            if b"\0" not in data and len(data) <= LARGEST_FILE:
                texts[path] = data.decode(errors="replace")
        return texts

    def comment(self, pointer: dict) -> str:
        """These repositories committed GitHub's replies. A pointer names such a file, and a `body` in it."""
        blob = pointer["blob"]
        if blob not in self._saved:
            data = self.git("cat-file", "blob", blob)
            self._saved[blob] = list(_bodies_in(data.decode(json.detect_encoding(data), "replace")))
        body = self._saved[blob][pointer["n"]]
        if "code_page" in pointer:  # it was saved through a Windows console
            return body.encode(pointer["code_page"]).decode()
        return body


def required(folder: Path, rows: list[dict]) -> dict[str, Mirror]:
    """By repository. If any is missing, it prints how to make them, and exits."""
    mirrors = {row["repo"]: Mirror(folder, row["repo"]) for row in rows}
    missing = [mirror.clone_command for mirror in mirrors.values() if not mirror.folder.is_dir()]
    if missing:
        print("# Make these mirrors first:", *missing, sep="\n")
        raise SystemExit(2)
    return mirrors


def _bodies_in(text: str) -> Iterator[str]:
    """A file may hold several JSON documents, with other text between them."""
    decoder, opener = json.JSONDecoder(strict=False), re.compile(r"[\[{]")
    start = opener.search(text)
    while start:
        try:
            document, end = decoder.raw_decode(text, start.start())
        except ValueError:
            document, end = None, start.end()
        yield from _bodies_of(document)
        start = opener.search(text, end)


def _bodies_of(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _bodies_of(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key == "body" and isinstance(item, str):
                yield item
            else:
                yield from _bodies_of(item)
