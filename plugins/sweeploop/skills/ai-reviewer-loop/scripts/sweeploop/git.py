"""One git checkout."""

from __future__ import annotations

import contextlib
import io
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sweeploop import files, patches, process, redaction, remotes, words
from sweeploop.errors import ServiceError
from sweeploop.lazy import lazy
from sweeploop.remotes import Remote

# Whatever the user's configuration says, a diff must come out in the one form that we parse.
_PLAIN = ("--no-color", "--no-ext-diff", "--no-textconv")
_DIFF = ("diff", *_PLAIN, "--src-prefix=a/", "--dst-prefix=b/", "-M")
SUBMODULE = "160000"  # its mode
_MOST_QUOTED = 900
_OBJECT_ID = re.compile(r"[0-9a-f]{40,64}(\^\{\w+\})?")
_PLACES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
)


class DirtyFile(NamedTuple):
    """A tracked file that differs from HEAD."""

    path: str
    state: str  # git's two letters, for the index and the folder; a dot means no change
    mode: str
    head_mode: str
    head_blob: str
    is_unmerged: bool = False

    @property
    def is_staged(self) -> bool:
        return self.state[0] != "."

    @property
    def is_unstaged(self) -> bool:
        return self.state[1] != "."

    @property
    def is_new(self) -> bool:
        return not int(self.head_mode)


class PathChange(NamedTuple):
    """What a commit does to one path. A blob's id is all zeros where there is no file."""

    path: str
    mode: str
    blob: str
    old_blobs: tuple[str, ...]  # one for each parent

    @property
    def is_new(self) -> bool:
        return not any(int(blob, 16) for blob in self.old_blobs)


class Survey(NamedTuple):
    """A folder ends in a slash."""

    changed: list[str]
    untracked: list[str]
    ignored: list[str]


class Git:
    def __init__(self, root: Path, env: Mapping[str, str]) -> None:
        self.root = root
        self.env = {**env, "GIT_OPTIONAL_LOCKS": "0"}
        self._facts: dict[tuple[str, ...], str] = {}

    @property
    def plain_env(self) -> dict[str, str]:
        """For another repository: less what ties git to this one, as it does inside a hook."""
        return {name: value for name, value in self.env.items() if name not in _PLACES}

    @classmethod
    def discover(cls, folder: Path, env: Mapping[str, str]) -> Git | None:
        done = cls(folder, env).run("rev-parse", "--show-toplevel")
        if done.code and "safe.directory" in done.err:  # it is a checkout, but another user's
            raise failure("rev-parse", done)
        return None if done.code else cls(Path(done.text.removesuffix("\n")), env)

    def run(self, *args: str, stdin: bytes = b"") -> process.Done:
        return process.run(["git", *args], cwd=self.root, env=self.env, stdin=stdin)

    def text(self, *args: str, stdin: bytes = b"") -> str:
        """The output of a command that must succeed, less its last line break."""
        return self._must(*args, stdin=stdin).text.removesuffix("\n")

    def output(self, *args: str, stdin: bytes = b"") -> bytes:
        return self._must(*args, stdin=stdin).out

    def _must(self, *args: str, stdin: bytes = b"") -> process.Done:
        done = self.run(*args, stdin=stdin)
        if done.code:
            error = failure(next(arg for arg in args if re.fullmatch(r"\w[\w-]*", arg)), done)
            raise ServiceError(error.code, redaction.redact(error.message, self.env), error.fix)
        return done

    def maybe(self, *args: str) -> str | None:
        done = self.run(*args)
        return None if done.code else done.text.removesuffix("\n")

    def _ask_about(self, revisions: Sequence[str], *args: str) -> str | None:
        """Like `maybe`. What is said of objects named by their ids stays true, so git is asked once."""
        if args in self._facts:
            return self._facts[args]
        answer = self.maybe(*args)
        if answer is not None and all(map(_OBJECT_ID.fullmatch, revisions)):
            self._facts[args] = answer
        return answer

    def paths(self, *args: str, stdin: bytes = b"") -> list[str]:
        """The output of a command that was given `-z`.

        `os.fsencode` gives back the bytes of any name.
        """
        return [os.fsdecode(path) for path in self.output(*args, stdin=stdin).split(b"\0") if path]

    def file(self, name: str) -> Path:
        """Where git keeps one of its own files, such as `index`."""
        return self.root / self.text("rev-parse", "--git-path", name)

    @lazy
    def own_folder(self) -> Path:
        """This worktree's part of `.git`."""
        return self.file("HEAD").parent

    def rebase_folder(self) -> Path | None:
        """Where git keeps the state of a rebase that is under way."""
        folders = (self.own_folder / name for name in ("rebase-merge", "rebase-apply"))
        return next((folder for folder in folders if (folder / "head-name").exists()), None)

    @lazy
    def common_folder(self) -> Path:
        """The `.git` that all of the repository's worktrees share."""
        return self.root / self.text("rev-parse", "--git-common-dir")

    def submodule(self, path: str) -> Git | None:
        """The repository at that path, if it is checked out."""
        folder = self.root / path
        return Git(folder, self.plain_env) if (folder / ".git").exists() else None

    def resolve(self, revision: str) -> str | None:
        return self._ask_about([revision], "rev-parse", "-q", "--verify", "--end-of-options", revision)

    def head(self) -> str:
        return self.text("rev-parse", "HEAD")

    def branch(self) -> str | None:
        """During a rebase, the branch that is being rebased."""
        done = self.run("symbolic-ref", "-q", "HEAD")
        name = done.text.strip()
        rebase = done.code == 1 and self.rebase_folder()
        if rebase:
            name = os.fsdecode((rebase / "head-name").read_bytes()).strip()
        return name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None

    def has_commit(self, sha: str) -> bool:
        return self.resolve(f"{sha}^{{commit}}") is not None

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Also true of the same commit; false if either is unknown here."""
        question = ("merge-base", "--is-ancestor", "--end-of-options", older, newer)
        return self._ask_about([older, newer], *question) is not None

    def merge_base(self, one: str, other: str) -> str | None:
        return self._ask_about([one, other], "merge-base", "--end-of-options", one, other)

    def show(self, commit: str, path: str) -> str | None:
        return self.maybe("cat-file", "blob", f"{commit}:{path}")

    def checked_out(self, commit: str, path: str) -> bytes:
        """The file as a checkout would write it, line endings included; empty if there is none."""
        return self.run("cat-file", "--filters", f"{commit}:{path}").out

    def blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        """The content of those that exist, by their ids or `commit:path`, through one process."""
        wanted = [name for name in dict.fromkeys(names) if "\n" not in name]
        if not wanted:
            return {}
        listed = os.fsencode("".join(f"{name}\n" for name in wanted))
        answers = io.BytesIO(self.output("cat-file", "--batch", stdin=listed))
        found = {}
        for name in wanted:
            size = answers.readline().split()[-1]
            if size.isdigit():
                found[name] = answers.read(int(size))
                answers.readline()
        return found

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """Of those that exist, by their ids."""
        listed = "".join(f"{blob}\n" for blob in blobs).encode()
        answers = self.text("cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=listed)
        rows = (line.split() for line in answers.splitlines())
        return {blob: int(size) for blob, size in rows if size.isdigit()}

    def diff_text(self, old: str, new: str | None = None, *, context: int = 0, flags: Sequence[str] = ()) -> str:
        """From `old` to `new`, or to the working tree."""
        diffing = (*_DIFF, f"-U{context}", *flags, "--end-of-options", old)
        if new:
            return self.text(*diffing, new, "--")
        # Or it would write the index.
        return self.text("-c", "diff.autoRefreshIndex=false", *diffing, "--")

    def diff(self, old: str, new: str | None = None, *, context: int = 0) -> list[patches.FilePatch]:
        return patches.parse(self.diff_text(old, new, context=context))

    def changed_paths(self, old: str, new: str) -> list[str]:
        return self.paths("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new, "--")

    def changes_of(self, commits: Sequence[str]) -> list[PathChange]:
        """What each commit changes. One may be followed by the commit to compare it with."""
        if not commits:
            return []
        flags = ("--stdin", "--root", "-r", "-c", "-z", "--raw", "--no-renames", "--no-commit-id")
        listed = "".join(f"{commit}\n" for commit in commits).encode()
        fields = self.paths("diff-tree", *flags, stdin=listed)
        found = []
        for about, path in zip(fields[::2], fields[1::2]):
            sides = about.count(":") + 1
            columns = about.lstrip(":").split()
            modes, blobs = columns[:sides], columns[sides:-1]
            found.append(PathChange(path, modes[-1], blobs[-1], tuple(blobs[:-1])))
        return found

    def untracked(self) -> list[str]:
        """Files only: git lists a folder where another checkout lies inside this one."""
        listed = self.paths("ls-files", "-z", "--others", "--exclude-standard")
        return [path for path in listed if not path.endswith("/")]

    def edits(self) -> list[DirtyFile]:
        """Tracked files that differ from HEAD.

        No commit here could take in a submodule's own edits.
        """
        flags = ("--untracked-files=no", "--ignore-submodules=dirty")
        found = []
        for entry in self.paths("status", "--porcelain=v2", "-z", "--no-renames", *flags):
            if entry.startswith("1 "):
                _, state, _, head_mode, _, mode, head_blob, _, path = entry.split(" ", 8)
                found.append(DirtyFile(path, state, mode, head_mode, head_blob))
            elif entry.startswith("u "):
                _, state, _, _, head_mode, _, mode, _, head_blob, _, path = entry.split(" ", 10)
                found.append(DirtyFile(path, state, mode, head_mode, head_blob, is_unmerged=True))
        return found

    def modified(self) -> list[str]:
        return [edit.path for edit in self.edits()]

    def survey(self) -> Survey:
        """How the folder differs from the index, even where git is set to look away."""
        strict = ("-c", "core.fileMode=true") if os.name == "posix" else ()
        flags = ("--untracked-files=all", "--ignored=matching", "--ignore-submodules=none")
        found = Survey([], [], [])
        for entry in self.paths(*strict, "status", "--porcelain", "-z", "--no-renames", *flags):
            state, path = entry[1], entry[3:]
            if state == "?":
                found.untracked.append(path)
            elif state == "!":
                found.ignored.append(path)
            elif state != " ":
                found.changed.append(path)
        return found

    def overlooked(self) -> list[str]:
        """Edited files that git is told to pass over, by assume-unchanged or skip-worktree."""
        marked, deleted = {}, []
        for entry in self.paths("ls-files", "-z", "-v", "-s"):
            match = re.fullmatch(r"([a-zS]) 100\d+ (\w+) 0\t(.+)", entry)
            if match and (self.root / match[3]).is_file():
                marked[match[3]] = match[2]
            elif match and match[1] == "h":  # the other marks leave files out of a sparse checkout
                deleted.append(match[3])
        if not marked:
            return deleted
        listed = os.fsencode("".join(f"./{path}\n" for path in marked))
        now = self.text("hash-object", "--stdin-paths", stdin=listed).split()
        return deleted + [path for path, blob in zip(marked, now) if blob != marked[path]]

    @contextlib.contextmanager
    def staging(self, *, keeps_objects: bool = False) -> Iterator[Git]:
        """The same checkout with a temporary copy of its index, and a temporary place for
        objects.
        """
        with files.scratch_folder() as scratch:
            env = {**self.env, "GIT_INDEX_FILE": str(scratch / "index")}
            if (self.own_folder / "index").exists():
                # With its time, by which git notices edits made in the same second.
                shutil.copy2(self.own_folder / "index", scratch / "index")
            if not keeps_objects:
                (scratch / "objects" / "info").mkdir(parents=True)
                (scratch / "objects" / "info" / "alternates").write_bytes(bytes(self.file("objects")))
                env["GIT_OBJECT_DIRECTORY"] = str(scratch / "objects")
            yield Git(self.root, env)

    def config(self, pattern: str) -> dict[str, str]:
        entries = (self.maybe("config", "-z", "--get-regexp", pattern) or "").split("\0")
        parts = [entry.partition("\n") for entry in entries if entry]
        return {key: value for key, _, value in parts}

    def remotes(self) -> list[Remote]:
        return self._remotes

    @lazy
    def _remotes(self) -> list[Remote]:
        return remotes.read(self.maybe, self.env)


def failure(verb: str, done: process.Done) -> ServiceError:
    """It quotes the end of both outputs, since hooks give their reasons on either."""
    said = " ".join(_ending(output) for output in (done.text, done.err))
    said = re.sub(r"://[^/\s@]+@", "://", said)  # a remote's URL can hold a token
    return ServiceError(
        "git_failed",
        f"git {verb} failed: {words.printable(said).strip()}",
        "Deal with what git says (in a sandbox, escalate), then run the command again.",
    )


def _ending(output: str) -> str:
    flat = " ".join(re.sub(r"\x1b\[[0-9;]*m", "", output[-20_000:]).split())
    if len(flat) <= _MOST_QUOTED:
        return flat
    return "… " + flat[-_MOST_QUOTED:].partition(" ")[2]
