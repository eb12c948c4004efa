"""Which pull request is meant."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from sweeploop.errors import UsageError
from sweeploop.git import Git, Remote, parse_remote
from sweeploop.github import queries
from sweeploop.github.client import Client, GraphQLRefused, Refused
from sweeploop.model import PullRef

Connect = Callable[[str], Client]


class Closed(UsageError):
    def __init__(self, ref: PullRef, state: str) -> None:
        super().__init__("pull_request_closed", f"{ref.url} is {state}.", "Reopen it, or name an open one with --pr.")
        self.ref = ref


def from_url(text: str) -> PullRef | None:
    found = re.fullmatch(r"(?:https?://)?([\w.-]+(?::\d+)?)/([\w.-]+/[\w.-]+)/pull/(\d{1,9})(?:[/?#].*)?", text.strip())
    return PullRef(found[1].lower().removeprefix("www."), found[2], int(found[3])) if found else None


def named_repo(text: str, git: Git | None, env: Mapping[str, str]) -> Remote:
    """`--repo`, which may also be HOST/OWNER/NAME or a URL."""
    text = text.strip()
    if re.fullmatch(r"[\w.-]+/[\w.-]+", text):
        known = remotes(git, env)
        return Remote("", known[0].host if known else default_host(env), text)
    if found := parse_remote("", text) or parse_remote("", f"https://{text}"):
        return found
    raise UsageError("bad_usage", f"--repo {text!r} is not a repository.", "Write it as OWNER/NAME.")


def default_host(env: Mapping[str, str]) -> str:
    return env.get("GH_HOST") or env.get("GITHUB_SERVER_URL", "").partition("://")[2].strip("/") or "github.com"


def remotes(git: Git | None, env: Mapping[str, str]) -> list[Remote]:
    """A host without a dot is an ssh alias, and is taken to mean the default host."""
    return [r if "." in r.host else r._replace(host=default_host(env)) for r in (git.remotes() if git else ())]


def find(connect: Connect, git: Git | None, env: Mapping[str, str], pr: str | None, repo: str | None) -> PullRef:
    if pr and (ref := from_url(pr)):
        return ref
    if pr is not None and not re.fullmatch(r"#?[0-9]{1,9}", pr.strip()):
        raise UsageError("bad_usage", f"--pr {pr!r} is not a pull request.", "Give its number or its URL.")
    named = named_repo(repo, git, env) if repo else None
    number = int(pr.strip().lstrip("#")) if pr else None
    if named and number is not None:
        return PullRef(named.host, named.repo, number)
    if git is None:
        raise UsageError(
            "no_repository",
            "This folder is not in a git checkout.",
            "Change to the pull request's checkout, or pass --pr URL.",
        )
    known = remotes(git, env) or ([named] if named else [])
    if not known:
        raise UsageError("no_repository", "This checkout has no GitHub remote.", "Add one, or pass --pr URL.")
    branch = git.branch()
    tracking = git.config(r"^branch\.") if branch else {}
    checked_out = tracking.get(f"branch.{branch}.merge", "") if branch else env.get("GITHUB_REF", "")
    if number is None and (special := re.fullmatch(r"refs/pull/(\d+)/(?:head|merge)", checked_out)):
        number = int(special[1])
    if number is not None:
        return _by_number(connect, named or known[0], number)
    if branch is None:
        raise UsageError("no_pull_request", "HEAD is on no branch.", "Check out the branch, or pass --pr.")
    pushed_to = tracking.get(f"branch.{branch}.pushremote") or tracking.get(f"branch.{branch}.remote") or "origin"
    homes = sorted(known, key=lambda remote: (remote.name != pushed_to, remote.name != "origin"))
    homes = list(filter(None, [parse_remote("", pushed_to), *homes]))  # `gh pr checkout` puts a fork's URL there
    return _by_branch(connect, homes, branch, checked_out.removeprefix("refs/heads/") or branch, named)


def _by_number(connect: Connect, remote: Remote, number: int) -> PullRef:
    """In a clone of a fork, the number usually belongs to the parent."""
    plain = PullRef(remote.host, remote.repo, number)
    variables = {**queries.repository(remote.repo), "number": number}
    try:
        own = connect(remote.host).query(queries.PULL_OF_NUMBER, variables, may_be_missing=True)["repository"]
    except GraphQLRefused:
        return plain
    holders = [repo for repo in (own, own and own["parent"]) if repo and repo["pullRequest"]]
    holders.sort(key=lambda repo: repo["pullRequest"]["state"] != "OPEN")
    return plain._replace(repo=holders[0]["nameWithOwner"]) if holders else plain


def _by_branch(connect: Connect, homes: list[Remote], local: str, tracked: str, named: Remote | None) -> PullRef:
    closed: list[PullRef] = []
    # Remotes on other hosts are mirrors, and are not asked.
    host = next((home.host for home in homes if "github" in home.host), homes[0].host)
    for repo in dict.fromkeys(home.repo for home in homes if home.host == host):
        try:
            pulls = _pulls_of(connect(host), repo, local, tracked)
        except GraphQLRefused:
            pulls = _pulls_through_rest(connect(host), repo, local, tracked)
        pulls = [pull for pull in pulls if not named or pull[0].repo.lower() == named.repo.lower()]
        opened = [ref for ref, is_open in pulls if is_open]
        if len(opened) > 1:
            urls = ", ".join(ref.url for ref in opened)
            raise UsageError("bad_usage", f"{local} has several open pull requests: {urls}.", "Choose one with --pr.")
        if opened:
            return opened[0]
        closed += [ref for ref, _ in pulls]
    if closed:
        raise Closed(closed[0], "closed")
    raise UsageError(
        "no_pull_request",
        f"The branch {local} has no open pull request that this account can see.",
        "Push the branch and open one (`gh pr create`), or pass --pr.",
    )


def _names(local: str, tracked: str, default: str | None) -> list[str]:
    """A branch that was only started from the default branch tracks it, but is not it."""
    return [local] if tracked in (local, default) else [local, tracked]


def _pulls_of(client: Client, repo: str, local: str, tracked: str) -> list[tuple[PullRef, bool]]:
    """The pull requests whose head is that branch of `repo`, and whether each is open."""
    variables = {**queries.repository(repo), "local": f"refs/heads/{local}", "tracked": f"refs/heads/{tracked}"}
    found = client.query(queries.PULLS_OF_BRANCH, variables, may_be_missing=True)["repository"]
    if not found:
        return []
    names = _names(local, tracked, (found["defaultBranchRef"] or {}).get("name"))
    refs = [found["local" if name == local else "tracked"] for name in names]
    return _first_with_open(
        [
            [
                (PullRef(client.host, node["repository"]["nameWithOwner"], node["number"]), node["state"] == "OPEN")
                for node in ref["associatedPullRequests"]["nodes"]
            ]
            for ref in refs
            if ref
        ]
    )


def _pulls_through_rest(client: Client, repo: str, local: str, tracked: str) -> list[tuple[PullRef, bool]]:
    from urllib.parse import quote

    try:
        about = client.get(f"repos/{repo}")
    except Refused as refusal:
        if refusal.status == 404:
            return []
        raise
    bases = [repo, *([about["parent"]["full_name"]] if about.get("parent") else [])]
    return _first_with_open(
        [
            [
                (PullRef(client.host, base, node["number"]), node["state"] == "open")
                for base in bases
                for node in client.get_all(f"repos/{base}/pulls?state=all&head={repo.split('/')[0]}:{quote(name)}")
            ]
            for name in _names(local, tracked, about["default_branch"])
        ]
    )


def _first_with_open(groups: list[list[tuple[PullRef, bool]]]) -> list[tuple[PullRef, bool]]:
    with_open = (group for group in groups if any(is_open for _, is_open in group))
    return next(with_open, [pull for group in groups for pull in group])
