"""Works out what a push would send to the branch of an open run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from sweeploop.git import Git
from sweeploop.hooks import shell
from sweeploop.hooks.attempts import SWITCHES_BRANCH, Attempt, ToolCall
from sweeploop.ledger.rounds import Fate
from sweeploop.ledger.runs import Run

_FORCES = {"-f", "--force", "--force-with-lease", "-d", "--delete", "--mirror"}
_PRESENT_BRANCH = r"(?:\$\(|`)git (?:branch --show-current|rev-parse --abbrev-ref HEAD)[)`]"
_ANOTHER_BRANCH = "another branch"  # with a space, so that it is no branch's name


class Push(NamedTuple):
    git: Git  # the worktree that it starts in, which need not be the run's
    run: Run
    commit: str | None  # None if it cannot be known yet
    replaces: str | None
    forced: bool  # deleting the branch is forcing too
    without_hooks: bool = False
    fate: Fate = "sent"  # a round that was only sent is given back if the branch does not move


def of_updates(updates: str, git: Git, run: Run) -> Iterator[Push]:
    """From the lines that git gives its hook: LOCAL_REF LOCAL_ID REMOTE_REF REMOTE_ID."""
    for line in filter(str.strip, updates.splitlines()):
        new, ref, old = line.split()[-3:]
        if ref != f"refs/heads/{run.head_branch}":
            continue
        if old.strip("0"):
            yield Push(git, run, new, old, forced=not git.is_ancestor(old, new))
        else:
            yield Push(git, run, new, None, forced=False)


def of_attempt(attempt: Attempt, git: Git, run: Run) -> Iterator[Push]:
    earlier = [call for call in attempt.earlier if _is_in(call, git)]
    branch = _branch_after(attempt, earlier, git, run)
    remote = _remote(attempt, git, branch)
    tip = git.resolve(f"refs/remotes/{remote}/{run.head_branch}")
    # Jujutsu first takes the working copy into a commit, which may be the one that it pushes.
    is_settled = not (earlier or attempt.new_checkout or attempt.tool == "jj")
    if attempt.tool == "git":
        refspecs = attempt.names[1:] or _default_refspecs(attempt, git, run, remote, branch)
    else:
        refspecs = _stack_refspecs(attempt, git, run, branch)
    for refspec in refspecs:
        source = _source(refspec.removeprefix("+"), git, run, branch)
        if source is None:
            continue
        commit = None
        if source and is_settled and not shell.is_unknown(source):
            commit = git.resolve(f"{source}^{{commit}}")
        if attempt.tool == "git":
            forced = refspec.startswith("+") or not source or not _FORCES.isdisjoint(attempt.flags)
        else:  # these force whenever they need to
            forced = bool(commit and tip and not git.is_ancestor(tip, commit))
        # `tip` is only git's memory of the branch, too little to give a round back on.
        yield Push(git, run, commit, tip, forced, attempt.without_hooks, "arrived")


def _is_in(call: ToolCall, git: Git) -> bool:
    found = Git.discover(call.place.folder, git.env)
    return found is not None and found.root == git.root


def _branch_after(attempt: Attempt, earlier: list[ToolCall], git: Git, run: Run) -> str:
    """The branch that will be checked out when the push starts. In doubt, the run's."""
    if attempt.new_checkout:
        named = any(word.endswith(run.head_branch) for word in attempt.new_checkout.arguments)
        return run.head_branch if named else _ANOTHER_BRANCH
    switch = next((call for call in earlier if call.verb in SWITCHES_BRANCH), None)
    if switch is None:
        return git.branch() or ""
    name = next((word for word in switch.arguments if not word.startswith("-")), "")
    if "--" in switch.arguments or shell.is_unknown(name):
        return run.branch
    creates = {"-b", "-B", "-c", "-C", "--create"} & set(switch.arguments)
    if creates or git.resolve(f"refs/heads/{name}"):
        return name
    return run.branch


def _remote(attempt: Attempt, git: Git, branch: str) -> str:
    if attempt.tool == "git" and attempt.names:
        return attempt.names[0]
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    return next(filter(None, (git.maybe("config", key) for key in keys)), "origin")


def _default_refspecs(attempt: Attempt, git: Git, run: Run, remote: str, branch: str) -> list[str]:
    if {"--all", "--branches", "--mirror"} & set(attempt.flags):
        return [":"]
    if "--tags" in attempt.flags:
        return []
    configured = git.maybe("config", "--get-all", f"remote.{remote}.push")
    if configured:
        return configured.splitlines()
    if git.maybe("config", "push.default") == "matching":
        return [":"]
    upstream = git.maybe("config", f"branch.{branch}.merge")
    is_renamed = upstream not in (None, f"refs/heads/{branch}")
    if is_renamed and (branch == run.branch or _pushes_to_upstream(git)):
        return ["HEAD", f"HEAD:{upstream}"]
    return ["HEAD"]


def _stack_refspecs(attempt: Attempt, git: Git, run: Run, branch: str) -> list[str]:
    """These tools push the branches below the present one too, and on request those above."""
    own = git.resolve(f"refs/heads/{run.branch or run.head_branch}") or "HEAD"
    here = git.resolve(f"refs/heads/{branch}") or "HEAD"
    if attempt.names:
        patterns = [re.sub(r"^(?:exact|glob):|=.*", "", name) for name in attempt.names]
        reaches = any(shell.is_unknown(p) or fnmatchcase(run.head_branch, p) for p in patterns)
    else:
        takes_all = {"--all", "--tracked", "--deleted", "-r", "--revisions"} & set(attempt.flags)
        is_stacked = git.is_ancestor(own, here) or git.is_ancestor(here, own)
        reaches = is_stacked or (attempt.tool == "jj" and bool(takes_all))
    return [f"{own}:{run.head_branch}"] if reaches else []


def _source(refspec: str, git: Git, run: Run, branch: str) -> str | None:
    """What a refspec sends to the run's branch: empty to delete it, None to leave it alone."""
    wanted = run.head_branch
    if refspec == ":":
        return f"refs/heads/{wanted}"
    refspec = re.sub(_PRESENT_BRANCH, lambda _: branch, refspec)
    source, colon, target = refspec.rpartition(":")
    if not colon:
        source = refspec
        if refspec in ("HEAD", "@"):
            target = branch
    target = target.removeprefix("refs/").removeprefix("heads/")
    if shell.is_unknown(target):  # `v$VERSION` can only be a name that starts with v
        start = re.split(r"[$`]", target)[0]
        return source if wanted.startswith(start) else None
    if not colon and target == run.branch and _pushes_to_upstream(git):
        return source
    if target == wanted:
        return source
    if "*" in target and fnmatchcase(wanted, target):
        return f"refs/heads/{wanted}"
    return None


def _pushes_to_upstream(git: Git) -> bool:
    return git.maybe("config", "push.default") in ("upstream", "tracking")
