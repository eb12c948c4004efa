"""Real git repositories: the bare one that GitHub would hold, and a person's clone of it."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

Files = Mapping[str, "str | None"]  # None deletes a file
COMMIT_DATE = "1700000000 +0000"  # fixed, so that the same story gives the same commit ids

_answers: dict[tuple[str, ...], str] = {}


class Hunk(NamedTuple):
    old_start: int
    old_count: int
    new_start: int
    new_count: int


class Push(NamedTuple):
    branch: str
    before: str
    after: str
    at: float


def git(folder: Path, env: Mapping[str, str], *args: str, stdin: bytes = b"") -> str:
    done = subprocess.run(["git", *args], cwd=folder, env=env, input=stdin, capture_output=True, check=False)
    if done.returncode:
        raise RuntimeError(f"git {' '.join(args)}: {done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="replace")


@dataclass(eq=False)
class Repository:
    host: str
    name: str
    path: Path
    env: Mapping[str, str] = field(repr=False)
    parent: Repository | None = None
    permissions: dict[str, str] = field(default_factory=dict)  # by login: admin, write or read
    pushes: list[Push] = field(default_factory=list)
    _log_sizes: dict[str, int] = field(default_factory=dict, repr=False)

    @property
    def url(self) -> str:
        return f"https://{self.host}/{self.name}"

    def git(self, *args: str, stdin: bytes = b"") -> str:
        return git(self.path, self.env, *args, stdin=stdin).removesuffix("\n")

    def create(self) -> None:
        self.path.mkdir(parents=True)
        self.git("init", "-q", "--bare", "--template=", "--initial-branch=main")
        with (self.path / "config").open("a", encoding="utf-8") as config:
            config.write("[core]\n\tlogAllRefUpdates = true\n[fastimport]\n\tunpackLimit = 0\n")

    def commit(self, branch: str, files: Files, message: str, parent: str | None = None) -> str:
        """Put a commit on a branch, as someone's push would. A `parent` other than its tip makes it a force-push."""
        parent = parent or self.tip(branch)
        script = f"commit refs/heads/{branch}\ncommitter Teammate <teammate@example.invalid> {COMMIT_DATE}\n"
        script += _data(message) + (f"from {parent}\n" if parent else "")
        for path, text in files.items():
            script += f"D {path}\n" if text is None else f"M 100644 inline {path}\n{_data(text)}"
        self.git("fast-import", "--quiet", "--force", stdin=script.encode())
        return self.tip(branch)

    def tip(self, branch: str) -> str:
        """Empty if there is no such branch. This runs on every request, so it reads git's files itself."""
        ref = self.path / "refs" / "heads" / branch
        return ref.read_text(encoding="ascii").strip() if ref.is_file() else ""

    def notice_pushes(self, branch: str, now: float) -> list[Push]:
        """Those that the branch's reflog has gained since the last call."""
        log = f"{self.path}/logs/refs/heads/{branch}"  # no Path: this runs at each tick of the clock
        size = os.path.getsize(log) if os.path.isfile(log) else 0
        if size == self._log_sizes.get(branch, 0):
            return []
        self._log_sizes[branch] = size
        entries = Path(log).read_bytes().split(b"\n")[:-1] if size else []
        known = sum(push.branch == branch for push in self.pushes)
        new = [Push(branch, entry[:40].decode(), entry[41:81].decode(), now) for entry in entries[known:]]
        self.pushes += new
        return new

    def can_push(self, login: str | None) -> bool:
        return self.permissions.get(login or "") in ("admin", "write")

    # These take full commit ids, so an answer holds for ever and in every copy of the repository.

    def files(self, commit: str) -> list[str]:
        return self._recall("ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1]

    def read(self, commit: str, path: str) -> str | None:
        return self._recall("cat-file", "blob", f"{commit}:{path}") if path in self.files(commit) else None

    def tree(self, commit: str) -> str:
        return self._recall("rev-parse", f"{commit}^{{tree}}").strip()

    def history(self, commit: str) -> list[str]:
        """Newest first, starting with the commit itself."""
        return self._recall("rev-list", commit).split()

    def merge_base(self, one: str, other: str) -> str:
        return self._recall("merge-base", one, other).strip()

    def patches(self, old: str, new: str, context: int = 3) -> dict[str, str]:
        """Each changed file's part of the diff, by path."""
        text = self._recall("-c", "core.quotePath=false", "diff", "--no-renames", f"-U{context}", old, new)
        parts = re.split(r"(?m)^diff --git a/(.+) b/\1\n", text)
        return dict(zip(parts[1::2], parts[2::2]))

    def _recall(self, *args: str) -> str:
        if args not in _answers:
            _answers[args] = git(self.path, self.env, *args)
        return _answers[args]


@dataclass
class Checkout:
    root: Path
    env: Mapping[str, str] = field(repr=False)

    def git(self, *args: str) -> str:
        return git(self.root, self.env, *args).removesuffix("\n")

    @property
    def head(self) -> str:
        return self.git("rev-parse", "HEAD")

    def read(self, path: str) -> str:
        return (self.root / path).read_text(encoding="utf-8")

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text.encode())

    def replace(self, path: str, old: str, new: str) -> None:
        text = self.read(path)
        assert old in text, f"{path} does not hold {old!r}"
        self.write(path, text.replace(old, new))

    def commit(self, message: str = "Address the review") -> str:
        self.git("add", "--all")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.head

    def push(self) -> None:
        """With plain git, past the gate."""
        self.git("push", "-q")


def hunks(patch: str) -> list[Hunk]:
    headers = re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", patch)
    return [Hunk(*(int(number or 1) for number in header)) for header in headers]


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
