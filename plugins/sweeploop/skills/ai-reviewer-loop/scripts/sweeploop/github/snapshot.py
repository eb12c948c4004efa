"""Reads a whole pull request. A partial read is an error."""

from __future__ import annotations

from sweeploop.errors import UsageError
from sweeploop.github import queries, values
from sweeploop.github.client import PAGE, Client, GraphQLRefused, Refused, Unavailable
from sweeploop.model import TEAM_FILE, Check, Comment, Json, Pull, PullRef, Reaction, Review, Snapshot, Thread

_LISTS = ("threads", "reviews", "comments", "files", "reactions", "checks")


class _HeadMoved(Exception):
    """Pages from before and after a push do not belong together."""


def read(client: Client, ref: PullRef, *, hunks: bool = False) -> Snapshot:
    try:
        for _ in range(3):
            try:
                return _read(client, ref, hunks)
            except _HeadMoved:
                continue
            except GraphQLRefused:
                from sweeploop.github import rest_snapshot

                return rest_snapshot.read(client, ref)
    except Refused as refusal:
        if refusal.status != 404:
            raise
        raise UsageError(
            "no_pull_request",
            f"{ref.url} does not exist, or this token cannot see it.",
            "Check --pr and --repo, and which account is signed in.",
        ) from refusal
    except (KeyError, TypeError, AttributeError) as hole:
        raise Unavailable("parts of the pull request were missing") from hole
    raise Unavailable("the head kept moving while it was read")


def _read(client: Client, ref: PullRef, hunks: bool) -> Snapshot:
    first, lists, gaps = _pages(client, ref, hunks)
    repository = first["repository"]
    node = repository["pullRequest"]
    pull = _pull(ref._replace(repo=repository["nameWithOwner"]), node)
    url = pull.ref.url
    threads = tuple(filter(None, (_thread(client, item, url, hunks) for item in lists["threads"])))
    reviews = [_review(item, url) for item in lists["reviews"]]
    requested = (request["requestedReviewer"] for request in node["reviewRequests"]["nodes"])
    return Snapshot(
        pull=pull,
        viewer=values.author(first["viewer"]),
        threads=threads,
        reviews=values.submitted(reviews, threads),
        comments=tuple(_comment(item, f"{url}#issuecomment-") for item in lists["comments"]),
        reactions=tuple(map(_reaction, lists["reactions"])),
        checks=values.latest(map(_check, lists["checks"])),
        files=tuple(item["path"] for item in lists["files"] if item["changeType"] != "DELETED"),
        requested=tuple(values.author(who) for who in requested if who and "login" in who),
        has_draft_review=any(review.state == "PENDING" and review.mine for review in reviews),
        team_settings=_team_settings(client, pull, repository),
        read_at=client.now(),
        gaps=(*gaps, *values.files_gap(len(lists["files"]), node["changedFiles"])),
    )


def _pages(client: Client, ref: PullRef, hunks: bool) -> tuple[Json, dict[str, list[Json]], list[str]]:
    """The first answer, and every item of each list."""
    fixed = {**queries.repository(ref.repo), "number": ref.number, "hunks": hunks, "settings": f"HEAD:{TEAM_FILE}"}
    lists: dict[str, list[Json]] = {name: [] for name in _LISTS}
    cursors: dict[str, str | None] = dict.fromkeys(_LISTS)
    first: Json = {}
    gaps: list[str] = []
    while cursors:
        wanted = {name: name in cursors for name in _LISTS} | {f"{name}After": at for name, at in cursors.items()}
        try:
            data = client.query(queries.SNAPSHOT, {**fixed, **wanted, "size": PAGE, "first": not first})
        except Refused as refusal:  # fine-grained tokens often may not read checks
            if isinstance(refusal, GraphQLRefused) or refusal.status != 403 or "checks" not in cursors:
                raise
            del cursors["checks"]
            gaps.append(values.CHECKS_GAP)
            continue
        first = first or data
        node = data["repository"]["pullRequest"]
        if node["headRefOid"] != first["repository"]["pullRequest"]["headRefOid"]:
            raise _HeadMoved
        for name in list(cursors):
            page = _checks_page(node) if name == "checks" else node[name]
            lists[name] += page["nodes"]
            cursors[name] = page["pageInfo"]["endCursor"]
            if not page["pageInfo"]["hasNextPage"]:
                del cursors[name]
    return first, lists, gaps


def _checks_page(node: Json) -> Json:
    for entry in node["commits"]["nodes"]:
        if entry["commit"]["oid"] == node["headRefOid"] and entry["commit"]["statusCheckRollup"]:
            return dict(entry["commit"]["statusCheckRollup"]["contexts"])
    return {"nodes": [], "pageInfo": {"hasNextPage": False, "endCursor": None}}


def _team_settings(client: Client, pull: Pull, repository: Json) -> str | None:
    """The first page, which cannot know the base branch, brought the default branch's file."""
    if pull.base_branch != (repository["defaultBranchRef"] or {}).get("name"):
        variables = {**queries.repository(pull.ref.repo), "settings": f"refs/heads/{pull.base_branch}:{TEAM_FILE}"}
        repository = client.query(queries.TEAM_SETTINGS, variables)["repository"]
    return (repository["object"].get("text") or "") if repository["object"] else None


def _pull(ref: PullRef, node: Json) -> Pull:
    return Pull(
        ref=ref,
        head=node["headRefOid"],
        head_branch=node["headRefName"],
        head_repo=(node["headRepository"] or {}).get("nameWithOwner"),
        base=node["baseRefOid"],
        base_branch=node["baseRefName"],
        state=node["state"],
        title=node["title"],
        body=node["body"],
        author=values.author(node["author"]),
        draft=node["isDraft"],
        size=node["additions"] + node["deletions"],
        conflicts=node["mergeable"] == "CONFLICTING",
        branch_tip=((node["headRef"] or {}).get("target") or {}).get("oid"),
    )


def _thread(client: Client, node: Json, url: str, hunks: bool) -> Thread | None:
    page = node["comments"]
    posts = list(page["nodes"])
    while page["pageInfo"]["hasNextPage"]:
        variables = {"thread": node["id"], "size": PAGE, "after": page["pageInfo"]["endCursor"], "hunks": hunks}
        page = client.query(queries.REPLIES, variables)["node"]["comments"]
        posts += page["nodes"]
    posts = [post for post in posts if post["state"] != "PENDING"]
    if not posts:
        return None
    review = posts[0]["pullRequestReview"]
    thread = Thread(
        id=node["id"],
        path=node["path"],
        comments=tuple(_comment(post, f"{url}#discussion_r") for post in posts),
        line=node["line"],
        start_line=node["startLine"],
        original_line=node["originalLine"],
        original_start_line=node["originalStartLine"],
        commit=(posts[0]["originalCommit"] or {}).get("oid"),
        review_id=int(review["fullDatabaseId"]) if review else None,
        resolved=node["isResolved"],
        outdated=node["isOutdated"],
        on_deleted_lines=node["diffSide"] == "LEFT",
        can_resolve=node["viewerCanResolve"],
        hunk=posts[0].get("diffHunk", ""),
    )
    return values.anchored(thread, node["subjectType"], node["startDiffSide"])


def _post(node: Json, link: str, created: str) -> Json:
    return {
        "id": int(node["fullDatabaseId"]),
        "author": values.author(node["author"]),
        "body": node["body"],
        "created_at": values.moment(created),
        "updated_at": max(values.moment(created), values.moment(node["lastEditedAt"])),
        "url": f"{link}{node['fullDatabaseId']}",
        "mine": node["viewerDidAuthor"],
    }


def _comment(node: Json, link: str) -> Comment:
    return Comment(
        **_post(node, link, node["createdAt"]),
        reactions=tuple(map(_reaction, node["reactions"]["nodes"])) if "reactions" in node else (),
        can_push=(node.get("pullRequestReview") or {}).get("authorCanPushToRepository", False),
    )


def _review(node: Json, url: str) -> Review:
    post = _post(node, f"{url}#pullrequestreview-", node["submittedAt"] or node["createdAt"])
    return Review(**post, state=node["state"], commit=(node["commit"] or {}).get("oid"))


def _reaction(node: Json) -> Reaction:
    return Reaction(values.author(node["user"]), node["content"], values.moment(node["createdAt"]))


def _check(node: Json) -> Check:
    if node["__typename"] == "StatusContext":
        return values.commit_status(
            node["context"], node["creator"], node["state"], node["description"], node["createdAt"], node["targetUrl"]
        )
    run = node["checkSuite"]["workflowRun"]
    return Check(
        name=node["name"],
        app=(node["checkSuite"]["app"] or {}).get("slug", ""),
        conclusion=(node["conclusion"] or "neutral").lower() if node["status"] == "COMPLETED" else None,
        summary="\n".join(filter(None, [node["title"], node["summary"], node["text"]])),
        at=values.moment(node["completedAt"] or node["startedAt"]),
        url=node["detailsUrl"] or "",
        workflow=f"{run['workflow']['name']} {run['event']}" if run else "",
    )
