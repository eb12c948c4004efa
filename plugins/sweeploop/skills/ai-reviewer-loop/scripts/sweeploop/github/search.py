"""Reads many pull requests, a page of them to a request."""

from __future__ import annotations

from collections.abc import Iterator

from sweeploop.github import nodes, queries, snapshot, values
from sweeploop.github.client import Client
from sweeploop.model import TEAM_FILE, Json, PullRef, Snapshot

PULLS_A_PAGE = 20
ITEMS_A_LIST = 50  # a pull request with more takes further requests


def pulls(client: Client, terms: str) -> Iterator[Snapshot]:
    """Those that GitHub's search finds, each as complete as if it had been read alone."""
    variables: Json = {
        "search": f"is:pr {terms}",
        "size": PULLS_A_PAGE,
        "items": ITEMS_A_LIST,
        "teamFile": TEAM_FILE,
    }
    while True:
        reader = snapshot.Reader(client)
        data = reader.page(queries.SEARCH, variables, dict.fromkeys(snapshot.LISTS), first=True)
        page = data["search"]
        for node in filter(None, page["nodes"]):
            yield _complete(reader, node, data["viewer"])
        if not page["pageInfo"]["hasNextPage"]:
            return
        variables["after"] = page["pageInfo"]["endCursor"]


def _complete(reader: snapshot.Reader, node: Json, viewer: Json) -> Snapshot:
    ref = PullRef(reader.client.host, node["repository"]["nameWithOwner"], node["number"])
    try:
        pr = reader.complete(ref, node, viewer)
    except (snapshot.HeadMoved, KeyError, TypeError, AttributeError):  # the page has a hole
        return snapshot.read(reader.client, ref)
    return pr._replace(
        pull=pr.pull._replace(pushed_at=_pushed_at(node)),
        team_settings=nodes.text(nodes.within(node, "team", "target", "file", "object")),
    )


def _pushed_at(node: Json) -> float | None:
    """A push makes check suites on its branch. A forced one may bring back a commit that has some."""
    suites = [
        values.moment(suite["createdAt"])
        for suite in nodes.suites(node)
        if nodes.within(suite, "branch").get("name") == node["headRefName"]
    ]
    if not suites:
        return None
    forced = [values.moment(event["createdAt"]) for event in node["forced"]["nodes"]]
    return max([min(suites), *forced])
