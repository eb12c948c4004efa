"""The folders and refs of one review.

The pull request is fetched into the user's clone, under refs of our own. Each agent gets a private
clone of that, so nothing that it does to the stash, the branches or the index reaches the user.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from sweeploop import clones, files, process
from sweeploop import git as git_module
from sweeploop.context import Context
from sweeploop.errors import ServiceError, UsageError
from sweeploop.git import Git
from sweeploop.model import Pull, PullRef

_FETCH_SECONDS = 900
_GIT_SETTINGS = {
    "core.hooksPath": os.devnull,  # a relative path, as husky sets, would run the pull request's post-checkout hook
    "core.fsmonitor": "false",
    "submodule.recurse": "false",
    "diff.interHunkContext": "0",  # hunks must be GitHub's, or it refuses the anchors
    "diff.algorithm": "myers",
}
_AGENT_FILES = (
    r"(?i)(?:^|/)(?:(?:AGENTS?|CLAUDE|GEMINI|QWEN)(?:\.\w+)?\.md|\.mcp\.json|\.(?:cursor|windsurf|cline)rules"
    r"|\.aider[\w.]*|opencode\.jsonc?|copilot-instructions\.md"
    r"|(?:\.(?:claude|codex|agents|cursor|gemini|pi|opencode|windsurf)|\.github/(?:instructions|agents|hooks))(?:/.*)?)$"
)


def home(ctx: Context) -> Path:
    """Where the panel keeps its files. They hold private code, so the folder is the user's alone."""
    folder = ctx.ledger.folder / "panel"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


def log_file(folder: Path, round_id: int, role: str, name: str) -> Path:
    return folder / "logs" / str(round_id) / f"{role}-{name}.log"


def of_pull(ctx: Context, checkout: Path, ref: PullRef) -> Workspace:
    return Workspace(ctx, checkout, f"{ref.host}+{ref.repo}+{ref.number}")


def clone_at(checkout: Path, env: Mapping[str, str]) -> Git:
    first = int(env.get("GIT_CONFIG_COUNT") or 0)
    careful = dict(env, GIT_TERMINAL_PROMPT="0", GIT_LFS_SKIP_SMUDGE="1", GIT_LITERAL_PATHSPECS="1")
    for i, (key, value) in enumerate(_GIT_SETTINGS.items(), first):
        careful[f"GIT_CONFIG_KEY_{i}"] = key
        careful[f"GIT_CONFIG_VALUE_{i}"] = value
    careful["GIT_CONFIG_COUNT"] = str(first + len(_GIT_SETTINGS))
    return Git(checkout, careful)


def is_clone(git: Git) -> bool:
    return git.root.is_dir() and git.maybe("rev-parse", "--git-dir") is not None


def require_clone(git: Git) -> None:
    if not is_clone(git):
        fix = "Clone the repository there, or correct `checkout` in the panel's settings."
        raise UsageError("no_repository", f"{git.root} is not a git checkout.", fix)


class Workspace:
    def __init__(self, ctx: Context, checkout: Path, name: str) -> None:
        flat = name.lower().replace("/", "+")
        slug = re.sub(r"[^\w+-]", lambda found: f"%{ord(found[0]):x}", flat)
        self.git = clone_at(checkout, ctx.env)
        self.folder = home(ctx) / "reviews" / slug.replace("github%2ecom+", "", 1)
        self.context = self.folder / "context"
        # Claude Code finds a conversation by its folder, so stored ones need this name to stay.
        self._clones = self.folder / "worktrees"
        self.refs = f"refs/sweeploop/panel/{slug}"

    def fetch(self, pull: Pull) -> tuple[str, str]:
        """Bring the pull request in. Returns the tip of its base branch, and the commit where it branched off."""
        require_clone(self.git)
        source = self._source(pull.ref)
        self._fetch(source, f"+refs/heads/{pull.base_branch}:{self.refs}/base")
        for wanted in (f"refs/pull/{pull.ref.number}/head", pull.head):  # the first can lag behind a push
            if not self.git.has_commit(pull.head):
                with contextlib.suppress(ServiceError):
                    self._fetch(source, f"+{wanted}:{self.refs}/head")
        if not self.git.has_commit(pull.head):
            raise ServiceError("git_failed", f"{source} does not serve {pull.head[:7]} yet.", "Try again in a minute.")
        self.keep(pull.head)
        tip = self.git.text("rev-parse", f"{self.refs}/base")
        return tip, self.branch_point(tip, pull.head)

    def reach(self, ref: PullRef) -> None:
        """Raises unless git gets through without a terminal, as it must for the watcher."""
        self._remotely("ls-remote", "--", self._source(ref), "HEAD")

    def branch_point(self, base: str, head: str) -> str:
        found = self.git.merge_base(base, head)
        if found:
            return found
        problem = f"In {self.git.root}, the change has no commit in common with its base."
        raise UsageError("no_merge_base", problem, "If the clone is shallow, run `git fetch --unshallow` in it.")

    def keep(self, commit: str) -> None:
        """So that what was reviewed can still be compared after a force-push."""
        self.git.text("update-ref", f"{self.refs}/seen/{commit}", commit)

    def clone(self, role: str, name: str, head: str) -> Path:
        """A new one each time: nothing that an agent or a test left behind outlives its turn."""
        path = self._clones / f"{role}-{name}"
        files.remove_folder(path)
        return clones.make(self.git, path, head).root

    def revert_agent_files(self, clone: Path, base: str) -> None:
        """Undo the change's edits to agents' settings, for a program that we cannot tell to ignore them."""
        git = Git(clone, self.git.plain_env)
        changed = git.paths("diff", "--name-only", "--no-renames", "-z", base, "HEAD")
        paths = [path for path in changed if re.search(_AGENT_FILES, path)]
        if paths:
            restore = ("restore", f"--source={base}", "--worktree")
            listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
            git.text(*restore, *listed, stdin=os.fsencode("\0".join(paths)))

    def remove_clones(self) -> None:
        files.remove_folder(self._clones)

    def remove(self) -> None:
        if is_clone(self.git):
            script = self.git.text("for-each-ref", "--format=delete %(refname)", f"{self.refs}/")
            self.git.text("update-ref", "--stdin", stdin=f"{script}\n".lstrip().encode())
        files.remove_folder(self.folder)

    def _fetch(self, source: str, refspec: str) -> None:
        quiet = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
        self._remotely("fetch", *quiet, "--", source, refspec)

    def _source(self, ref: PullRef) -> str:
        remotes = (remote.name for remote in self.git.remotes() if remote.repo.lower() == ref.repo.lower())
        return next(remotes, f"https://{ref.host}/{ref.repo}.git")

    def _remotely(self, *args: str) -> None:
        done = process.run(["git", *args], cwd=self.git.root, env=self.git.env, timeout=_FETCH_SECONDS)
        if done.code:
            raise git_module.failure(args[0], done._replace(err=done.err or "it timed out"))
