"""Which pull request is meant."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.github import lookup
from sweeploop.github.client import Client
from sweeploop.model import PullRef
from sweeploop.remotes import Remote, default_host, on_github_first, parse

Connect = Callable[[str], Client]
_URL = r"(?:https?://)?([\w.-]+(?::\d+)?)/([\w.-]+/[\w.-]+)/pull/(\d{1,9})(?:[/?#].*)?"


class Closed(UsageError):
    def __init__(self, ref: PullRef, state: str) -> None:
        fix = "Reopen it, or name an open one with --pr."
        super().__init__("pull_request_closed", f"{ref.url} is {state}.", fix)
        self.ref = ref


class _Branch(NamedTuple):
    name: str
    merges: str  # the ref that it tracks, if any
    pushed_to: str  # a remote's name, or a URL


def from_url(text: str) -> PullRef | None:
    found = re.fullmatch(_URL, text.strip())
    if found is None:
        return None
    return PullRef(found[1].lower().removeprefix("www."), found[2], int(found[3]))


def named_repo(text: str, git: Git | None, env: Mapping[str, str], by: str = "--repo") -> Remote:
    """OWNER/NAME, HOST/OWNER/NAME or a URL."""
    text = text.strip()
    if re.fullmatch(r"[\w.-]+/[\w.-]+", text):
        known = git.remotes() if git else []
        return Remote("", known[0].host if known else default_host(env), text)
    found = parse("", text, env) or parse("", f"https://{text}", env)
    if found is None:
        raise UsageError("bad_usage", f"{by} {text!r} is not a repository.", "Write it as OWNER/NAME.")
    return found


def chosen_repo(given: str | None, git: Git | None, env: Mapping[str, str]) -> Remote | None:
    """The one that `--repo` names, or else GH_REPO, as for gh."""
    if given:
        return named_repo(given, git, env)
    if env.get("GH_REPO", "").strip():
        return named_repo(env["GH_REPO"], git, env, by="GH_REPO")
    return None


def remotes(git: Git | None, env: Mapping[str, str]) -> list[Remote]:
    """The checkout's repositories, likeliest first. GH_REPO stands in for remotes that name none."""
    if git is None:
        return []
    return git.remotes() or list(filter(None, [chosen_repo(None, git, env)]))


def find(connect: Connect, git: Git | None, env: Mapping[str, str], pr: str | None, repo: str | None) -> PullRef:
    linked = from_url(pr or "")
    if linked:
        return linked
    number, named = _number(pr), chosen_repo(repo, git, env)
    if named and number is not None:
        return PullRef(named.host, named.repo, number)
    if git is None:
        fix = "Change to the pull request's checkout, or pass --pr URL."
        raise UsageError("no_repository", "This folder is not in a git checkout.", fix)
    known = git.remotes() or list(filter(None, [named]))
    if not known:
        fix = "Add one, set GH_REPO to OWNER/NAME, or pass --pr URL."
        raise UsageError("no_repository", "This checkout has no GitHub remote.", fix)
    branch = _branch(git)
    checked_out = branch.merges if branch else env.get("GITHUB_REF", "")
    special = re.fullmatch(r"refs/pull/(\d+)/(?:head|merge)", checked_out)
    if number is None and special:
        number = int(special[1])
    if number is not None:
        home = named or known[0]
        return lookup.by_number(connect(home.host), home.repo, number)
    if branch is None:
        fix = "Check out the branch, or pass --pr."
        raise UsageError("no_pull_request", "HEAD is on no branch.", fix)
    return _by_branch(connect, _homes(branch, known, env), branch, named)


def _number(pr: str | None) -> int | None:
    if pr is None:
        return None
    found = re.fullmatch(r"#?([0-9]{1,9})", pr.strip())
    if found is None:
        fix = "Give its number or its URL."
        raise UsageError("bad_usage", f"--pr {pr!r} is not a pull request.", fix)
    return int(found[1])


def _branch(git: Git) -> _Branch | None:
    name = git.branch()
    if name is None:
        return None
    tracking = git.config(r"^branch\.")
    remote = tracking.get(f"branch.{name}.pushremote") or tracking.get(f"branch.{name}.remote")
    return _Branch(name, tracking.get(f"branch.{name}.merge", ""), remote or "origin")


def _homes(branch: _Branch, known: list[Remote], env: Mapping[str, str]) -> list[Remote]:
    """Where the branch may live, likeliest first."""
    homes = sorted(known, key=lambda each: (each.name != branch.pushed_to, each.name != "origin"))
    fork = parse("", branch.pushed_to, env)  # `gh pr checkout` puts a fork's URL there
    return on_github_first(list(filter(None, [fork, *homes])), env)


def _by_branch(connect: Connect, homes: list[Remote], branch: _Branch, named: Remote | None) -> PullRef:
    host = homes[0].host  # remotes on other hosts are not asked
    if named and "github" not in host:
        host = named.host
    repos = [home.repo for home in homes if home.host == host] or [home.repo for home in homes]
    tracked = branch.merges.removeprefix("refs/heads/") or branch.name
    closed: list[PullRef] = []
    for repo in dict.fromkeys(repos):
        pulls = lookup.by_branch(connect(host), repo, branch.name, tracked)
        if named:
            pulls = [pull for pull in pulls if pull.ref.repo.lower() == named.repo.lower()]
        opened = [pull.ref for pull in pulls if pull.is_open]
        if len(opened) > 1:
            urls = ", ".join(ref.url for ref in opened)
            problem = f"{branch.name} has several open pull requests: {urls}."
            raise UsageError("bad_usage", problem, "Choose one with --pr.")
        if opened:
            return opened[0]
        closed += [pull.ref for pull in pulls]
    if closed:
        raise Closed(closed[0], "closed")
    problem = f"The branch {branch.name} has no open pull request that this account can see"
    if named:
        problem += f" in {named.repo}, which --repo or GH_REPO names"
    fix = "Push the branch and open one (`gh pr create`), or pass --pr."
    raise UsageError("no_pull_request", f"{problem}.", fix)
