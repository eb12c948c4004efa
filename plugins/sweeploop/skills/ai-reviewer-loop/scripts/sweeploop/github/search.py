"""Reads many pull requests, a page of them to a request."""

from __future__ import annotations

from collections.abc import Iterator

from sweeploop.github import nodes, queries, snapshot, values
from sweeploop.github.client import Client
from sweeploop.model import TEAM_FILE, Json, Pull, PullRef, Snapshot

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
        pull=_with_push_times(pr.pull, node),
        team_settings=nodes.text(nodes.within(node, "team", "target", "file", "object")),
    )


def _with_push_times(pull: Pull, node: Json) -> Pull:
    """Of the last two pushes, each of which made a check suite. If in doubt, they stay unknown."""
    pushed = {}
    for entry in node["recent"]["nodes"]:
        for suite in nodes.within(entry, "commit", "checkSuites").get("nodes", ()):
            if nodes.within(suite, "branch").get("name") == pull.head_branch:
                pushed[entry["commit"]["oid"]] = values.moment(suite["createdAt"])
    head = pushed.pop(pull.head, None)
    earlier = max(pushed.values(), default=None)
    forced = [values.moment(event["createdAt"]) for event in node["forced"]["nodes"]]
    # A forced push drops commits, and may bring back one whose suite is old.
    was_rewritten = any(at > (earlier or 0.0) for at in forced)
    is_out_of_sight = earlier is None and node["recent"]["pageInfo"]["hasPreviousPage"]
    if was_rewritten or is_out_of_sight:
        return pull
    return pull._replace(pushed_at=head, earlier_pushed_at=earlier)
