"""One git checkout."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from sweeploop import patches, process, redaction, words
from sweeploop.errors import ServiceError
from sweeploop.lazy import lazy

# Whatever the user's configuration says, a diff must come out in the one form that we parse.
_DIFF = ("diff", "--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/", "-M")
_MOST_QUOTED = 900
_PLACES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
)


class Remote(NamedTuple):
    name: str
    host: str
    repo: str


class Git:
    def __init__(self, root: Path, env: Mapping[str, str]) -> None:
        self.root = root
        self.env = {**env, "GIT_OPTIONAL_LOCKS": "0"}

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

    def paths(self, *args: str) -> list[str]:
        """The output of a command that was given `-z`. `os.fsencode` gives back the bytes of any name."""
        return [os.fsdecode(path) for path in self._must(*args).out.split(b"\0") if path]

    def file(self, name: str) -> Path:
        """Where git keeps one of its own files, such as `index`."""
        return self.root / self.text("rev-parse", "--git-path", name)

    @lazy
    def common_folder(self) -> Path:
        """The `.git` that all of the repository's worktrees share."""
        return self.root / self.text("rev-parse", "--git-common-dir")

    def submodule(self, path: str) -> Git | None:
        """The repository at that path, if it is checked out."""
        folder = self.root / path
        return Git(folder, self.plain_env) if (folder / ".git").exists() else None

    def resolve(self, revision: str) -> str | None:
        return self.maybe("rev-parse", "-q", "--verify", "--end-of-options", revision)

    def head(self) -> str:
        return self.text("rev-parse", "HEAD")

    def branch(self) -> str | None:
        name = self.maybe("symbolic-ref", "-q", "HEAD")
        return name and name.removeprefix("refs/heads/")

    def has_commit(self, sha: str) -> bool:
        return self.resolve(f"{sha}^{{commit}}") is not None

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Also true of the same commit; false if either is unknown here."""
        return self.run("merge-base", "--is-ancestor", "--end-of-options", older, newer).code == 0

    def merge_base(self, one: str, other: str) -> str | None:
        return self.maybe("merge-base", "--end-of-options", one, other)

    def show(self, commit: str, path: str) -> str | None:
        return self.maybe("cat-file", "blob", f"{commit}:{path}")

    def diff_text(self, old: str, new: str | None = None, *, context: int = 0) -> str:
        """From `old` to `new`, or to the working tree."""
        return self.text(*_DIFF, f"-U{context}", "--end-of-options", old, *([new] if new else []), "--")

    def diff(self, old: str, new: str | None = None, *, context: int = 0) -> list[patches.FilePatch]:
        return patches.parse(self.diff_text(old, new, context=context))

    def untracked(self) -> list[str]:
        """Files only: git lists a folder where another checkout lies inside this one."""
        return [path for path in self.paths("ls-files", "-z", "--others", "--exclude-standard") if path[-1] != "/"]

    def modified(self) -> list[str]:
        """Tracked files that differ from HEAD, staged or not. No commit here could take in a submodule's own edits."""
        flags = ("--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty")
        return [entry[3:] for entry in self.paths("status", *flags)]

    def overlooked(self) -> list[str]:
        """Edited files that `modified` cannot see, since they are marked assume-unchanged or skip-worktree."""
        entries = (re.fullmatch(r"[a-zS] 100\d+ (\w+) 0\t(.+)", e) for e in self.paths("ls-files", "-z", "-v", "-s"))
        marked = {entry[2]: entry[1] for entry in entries if entry and (self.root / entry[2]).is_file()}
        listed = os.fsencode("".join(f"./{path}\n" for path in marked))
        now = self.text("hash-object", "--stdin-paths", stdin=listed).split() if marked else []
        return [path for path, blob in zip(marked, now) if blob != marked[path]]

    def working_tree(self, untracked: Collection[str] | None = None) -> str:
        """The id of the tree that committing every change would give, with these untracked files or else all."""
        index = self.root / self.text("rev-parse", "--git-path", "index")
        scratch = index.with_name(f"sweeploop-index-{os.urandom(4).hex()}")
        staging = Git(self.root, {**self.env, "GIT_INDEX_FILE": str(scratch), "GIT_LITERAL_PATHSPECS": "1"})
        try:
            if index.exists():
                shutil.copy2(index, scratch)  # with its time, by which git notices edits made in the same second
            staging.text("add", "--update")
            if new := self.untracked() if untracked is None else untracked:
                staging.text("add", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=os.fsencode("\0".join(new)))
            return staging.text("write-tree")
        finally:
            if scratch.exists():
                scratch.unlink()

    def config(self, pattern: str) -> dict[str, str]:
        entries = (self.maybe("config", "-z", "--get-regexp", pattern) or "").split("\0")
        return {key: value for key, _, value in (entry.partition("\n") for entry in entries if entry)}

    def remotes(self) -> list[Remote]:
        """Those that name a repository on some host: `upstream`, then `origin`, then the rest."""
        return self._remotes

    @lazy
    def _remotes(self) -> list[Remote]:
        urls = self.config(r"^remote\..*\.(push)?url$")
        found = [parse_remote(key[7:].rpartition(".")[0], url) for key, url in urls.items()]
        return sorted(filter(None, found), key=lambda remote: {"upstream": 0, "origin": 1}.get(remote.name, 2))


def parse_remote(name: str, url: str) -> Remote | None:
    """Reads `https://host/o/r.git`, `ssh://git@host:22/o/r` and `git@host:o/r.git`."""
    repo = r"([\w.-]+/[\w.-]+?)(?:\.git)?/?"
    found = (
        re.fullmatch(rf"https?://(?:[^/]*@)?([\w.-]+(?::\d+)?)/{repo}", url)
        or re.fullmatch(rf"(?:ssh|git|git\+ssh)://(?:[^/]*@)?([\w.-]+)(?::\d+)?/{repo}", url)
        or re.fullmatch(rf"(?:[^/@]+@)?([\w.-]{{2,}}):/?{repo}", url)
    )
    if not found:
        return None
    host = found[1].lower()
    # github.com-work and the like are the usual ssh aliases for a second account.
    public = re.fullmatch(r"(?:ssh\.|www\.)?github\.com(?:[-_][\w-]+)?|github(?:[-_][\w-]+)?", host)
    return Remote(name, "github.com" if public else host, found[2])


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
