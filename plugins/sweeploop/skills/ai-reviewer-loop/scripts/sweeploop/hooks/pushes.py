"""Works out what a `git push` on a command line would send to the branch of an open run."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sweeploop.git import Git
from sweeploop.hooks import shell
from sweeploop.hooks.shell import Command
from sweeploop.ledger.runs import Run

_SWITCHES_BRANCH = ("checkout", "switch")
_MOVES_HEAD = (*_SWITCHES_BRANCH, "commit", "merge", "rebase", "cherry-pick", "revert", "am", "reset", "pull")
_GIT_VALUE_FLAGS = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_PUSH_VALUE_FLAGS = ("-o", "--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules")


class GitCall(NamedTuple):
    folder: Path
    verb: str
    arguments: list[str]
    without_hooks: bool


class Request(NamedTuple):
    """A push as it was written."""

    folder: Path
    flags: list[str]
    remote: str | None
    refspecs: list[str]
    without_hooks: bool
    earlier: list[GitCall]  # what moves HEAD before it, on the same line


class Push(NamedTuple):
    """A push as it would reach a pull request's branch."""

    commit: str | None  # None if it cannot be known yet
    replaces: str | None = None
    forced: bool = False  # deleting the branch is forcing too
    without_hooks: bool = False


def requests(commands: list[Command]) -> Iterator[Request]:
    earlier: dict[tuple[Path, str], GitCall] = {}
    for call in (_git_call(command) for command in commands if command.program == "git"):
        if call.verb in _MOVES_HEAD:
            earlier[call.folder, "switch" if call.verb in _SWITCHES_BRANCH else "move"] = call
        elif call.verb == "push":
            flags, names = _split(call.arguments)
            if not {"-n", "--dry-run", "-h", "--help"} & set(flags):
                without_hooks = call.without_hooks or any(flag.startswith("--no-veri") for flag in flags)
                yield Request(
                    call.folder, flags, next(iter(names), None), names[1:], without_hooks, [*earlier.values()]
                )


def resolve(request: Request, git: Git, run: Run) -> Iterator[Push]:
    """Nothing if it goes to other branches."""
    earlier = [call for call in request.earlier if _same_checkout(call.folder, git)]
    branch = _branch_after(earlier, git, run)
    remote = request.remote or _default_remote(git, branch)
    forced = any(flag in ("-f", "-d", "--delete", "--mirror") or flag.startswith("--force") for flag in request.flags)
    for refspec in request.refspecs or _default_refspecs(request, git, remote, branch):
        source = _source(refspec.removeprefix("+"), git, run, branch)
        if source is not None:
            known = source and not earlier and not shell.is_unknown(source)
            commit = git.resolve(f"{source}^{{commit}}") if known else None
            tip = git.resolve(f"refs/remotes/{remote}/{run.head_branch}")
            yield Push(commit, tip, forced or refspec.startswith("+") or not source, request.without_hooks)


def _git_call(command: Command) -> GitCall:
    folder, without_hooks = command.folder, False
    words = iter(command.words[1:])
    for word in words:
        if not word.startswith("-"):
            return GitCall(folder, word, list(words), without_hooks)
        flag, _, value = word.partition("=")
        value = value or (next(words, "") if flag in _GIT_VALUE_FLAGS else "")
        if flag in ("-C", "--git-dir", "--work-tree"):
            folder = shell.enter(folder, value.removesuffix(".git") if flag == "--git-dir" else value)
        without_hooks |= value.lower().startswith("core.hookspath")
    return GitCall(folder, "", [], without_hooks)


def _split(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Flags, with `-fu` as two of them; then the remote and the refspecs."""
    flags, names = [], []
    words = iter(arguments)
    for word in words:
        if word in _PUSH_VALUE_FLAGS:
            next(words, None)
        elif word.startswith("--"):
            flags.append(word)
        elif word.startswith("-"):
            flags += [f"-{letter}" for letter in word[1:].partition("o")[0]]
        else:
            names.append(word)
    return flags, names


def _same_checkout(folder: Path, git: Git) -> bool:
    found = Git.discover(folder, git.env)
    return found is not None and found.root == git.root


def _branch_after(earlier: list[GitCall], git: Git, run: Run) -> str:
    """The branch that will be checked out when the push starts. In doubt, the run's."""
    switch = next((call for call in earlier if call.verb in _SWITCHES_BRANCH), None)
    if switch is None:
        return git.branch() or ""
    name = next((word for word in switch.arguments if not word.startswith("-")), "")
    creates = {"-b", "-B", "-c", "-C", "--create"} & set(switch.arguments)
    known = "--" not in switch.arguments and (creates or git.resolve(f"refs/heads/{name}"))
    return name if known and not shell.is_unknown(name) else run.branch


def _default_remote(git: Git, branch: str) -> str:
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    return next(filter(None, (git.maybe("config", key) for key in keys)), "origin")


def _default_refspecs(request: Request, git: Git, remote: str, branch: str) -> list[str]:
    if {"--all", "--branches", "--mirror"} & set(request.flags):
        return [":"]
    if "--tags" in request.flags:
        return []
    if configured := git.maybe("config", "--get-all", f"remote.{remote}.push"):
        return configured.splitlines()
    if git.maybe("config", "push.default") == "matching":
        return [":"]
    upstream = git.maybe("config", f"branch.{branch}.merge")
    return ["HEAD", f"HEAD:{upstream}"] if upstream and upstream != f"refs/heads/{branch}" else ["HEAD"]


def _source(refspec: str, git: Git, run: Run, branch: str) -> str | None:
    """What a refspec sends to the run's branch: empty to delete it, and None if it leaves it alone."""
    wanted = run.head_branch
    if refspec == ":":
        return f"refs/heads/{wanted}"
    # The usual ways to spell the present branch.
    refspec = re.sub(
        r"(?:\$\(|`)git (?:branch --show-current|rev-parse --abbrev-ref HEAD)[)`]", lambda _: branch, refspec
    )
    source, colon, target = refspec.rpartition(":")
    if not colon:
        source, target = refspec, branch if refspec in ("HEAD", "@") else refspec
    target = target.removeprefix("refs/").removeprefix("heads/")
    if not colon and target == run.branch and git.maybe("config", "push.default") in ("upstream", "tracking"):
        return source
    if "*" in target:
        return f"refs/heads/{wanted}" if fnmatch.fnmatchcase(wanted, target) else None
    return source if target == wanted or shell.is_unknown(target) else None
