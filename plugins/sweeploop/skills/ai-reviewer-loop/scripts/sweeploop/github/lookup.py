"""Finding pull requests by their number or their branch. Only reads."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.github import queries
from sweeploop.github.client import Client, GraphQLRefused, Refused
from sweeploop.model import PullRef


class BranchLookup(NamedTuple):
    ref: PullRef
    is_open: bool


def by_number(client: Client, repo: str, number: int) -> PullRef:
    """In a clone of a fork, the number usually belongs to the parent."""
    plain = PullRef(client.host, repo, number)
    variables = {**queries.repository(repo), "number": number}
    try:
        own = client.query(queries.PULL_OF_NUMBER, variables, may_be_missing=True)["repository"]
    except GraphQLRefused:
        return plain
    holders = [each for each in (own, own and own["parent"]) if each and each["pullRequest"]]
    if not holders:
        return plain
    holder = min(holders, key=lambda each: each["pullRequest"]["state"] != "OPEN")
    return plain._replace(repo=holder["nameWithOwner"])


def by_branch(client: Client, repo: str, local: str, tracked: str) -> list[BranchLookup]:
    """The pull requests whose head is a branch of `repo`, under its `local` name or else the one that it tracks."""
    try:
        groups = _through_graphql(client, repo, local, tracked)
    except GraphQLRefused:
        groups = _through_rest(client, repo, local, tracked)
    for group in groups:
        if any(found.is_open for found in group):
            return group
    return [found for group in groups for found in group]


def _names(local: str, tracked: str, default: str | None) -> list[str]:
    """A branch that was only started from the default branch tracks it, but is not it."""
    if tracked in (local, default):
        return [local]
    return [local, tracked]


def _through_graphql(client: Client, repo: str, local: str, tracked: str) -> list[list[BranchLookup]]:
    branches = {"local": f"refs/heads/{local}", "tracked": f"refs/heads/{tracked}"}
    variables = {**queries.repository(repo), **branches}
    about = client.query(queries.PULLS_OF_BRANCH, variables, may_be_missing=True)["repository"]
    if not about:
        return []
    refs = {tracked: about["tracked"], local: about["local"]}
    names = _names(local, tracked, (about["defaultBranchRef"] or {}).get("name"))
    groups = []
    for name in filter(refs.get, names):
        group = []
        for node in refs[name]["associatedPullRequests"]["nodes"]:
            ref = PullRef(client.host, node["repository"]["nameWithOwner"], node["number"])
            group.append(BranchLookup(ref, node["state"] == "OPEN"))
        groups.append(group)
    return groups


def _through_rest(client: Client, repo: str, local: str, tracked: str) -> list[list[BranchLookup]]:
    from urllib.parse import quote

    try:
        about = client.get(f"repos/{repo}")
    except Refused as refusal:
        if refusal.status == 404:
            return []
        raise
    owner, bases = repo.partition("/")[0], [repo]
    if about.get("parent"):
        bases.append(about["parent"]["full_name"])
    groups = []
    for name in _names(local, tracked, about["default_branch"]):
        group = []
        for base in bases:
            for node in client.get_all(f"repos/{base}/pulls?state=all&head={owner}:{quote(name)}"):
                ref = PullRef(client.host, base, node["number"])
                group.append(BranchLookup(ref, node["state"] == "open"))
        groups.append(group)
    return groups
