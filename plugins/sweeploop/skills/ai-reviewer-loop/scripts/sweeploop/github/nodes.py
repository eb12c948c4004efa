"""GraphQL's nodes as the model's values."""

from __future__ import annotations

from sweeploop.github import values
from sweeploop.model import Comment, Json, Pull, PullRef, Reaction, Review, Thread


def pull(ref: PullRef, node: Json) -> Pull:
    is_mergeable = {"MERGEABLE": True, "CONFLICTING": False}.get(node["mergeable"])
    return Pull(
        ref=ref,
        head=node["headRefOid"],
        head_branch=node["headRefName"],
        head_repo=within(node, "headRepository").get("nameWithOwner"),
        base=node["baseRefOid"],
        base_branch=node["baseRefName"],
        state=node["state"],
        title=node["title"],
        body=node["body"],
        author=values.author(node["author"]),
        draft=node["isDraft"],
        size=node["additions"] + node["deletions"],
        branch_tip=within(node, "headRef", "target").get("oid"),
        conflicts=values.conflicts(is_mergeable, node.get("mergeStateStatus")),
        opened_at=values.moment(node["createdAt"]),
        base_tip=within(node, "baseRef", "target").get("oid"),
        merge_state=values.merge_state(node.get("mergeStateStatus")),
        review_decision=node["reviewDecision"],
        auto_merge=bool(node["autoMergeRequest"]),
        queued=node.get("isInMergeQueue", False),
    )


def thread(node: Json, posts: list[Json], url: str) -> Thread:
    """`posts` are its published comments, from every page."""
    first = posts[0]
    review_id = within(first, "pullRequestReview").get("fullDatabaseId")
    made = Thread(
        id=node["id"],
        path=node["path"],
        comments=tuple(comment(post, f"{url}#discussion_r") for post in posts),
        line=node["line"],
        start_line=node["startLine"],
        original_line=node["originalLine"],
        original_start_line=node["originalStartLine"],
        commit=within(first, "originalCommit").get("oid"),
        review_id=review_id and int(review_id),
        resolved=node["isResolved"],
        outdated=node["isOutdated"],
        on_deleted_lines=node["diffSide"] == "LEFT",
        can_resolve=node["viewerCanResolve"],
        hunk=first.get("diffHunk", ""),
        resolved_by=node["resolvedBy"] and values.author(node["resolvedBy"]),
    )
    return values.anchored(made, node.get("subjectType"), node["startDiffSide"])


def comment(node: Json, link: str) -> Comment:
    return Comment(
        **_post(node, link, node["createdAt"]),
        reactions=tuple(map(reaction, within(node, "reactions").get("nodes", ()))),
        can_push=within(node, "pullRequestReview").get("authorCanPushToRepository", False),
    )


def review(node: Json, url: str) -> Review:
    return Review(
        **_post(node, f"{url}#pullrequestreview-", node["submittedAt"] or node["createdAt"]),
        state=node["state"],
        commit=within(node, "commit").get("oid"),
        can_push=node["authorCanPushToRepository"],
    )


def reaction(node: Json) -> Reaction:
    return Reaction(values.author(node["user"]), node["content"], values.moment(node["createdAt"]))


def head_commit(node: Json) -> Json:
    """With its checks. Empty while the list of commits lags behind the head."""
    for entry in within(node, "commits").get("nodes", ()):
        if entry["commit"]["oid"] == node["headRefOid"]:
            return dict(entry["commit"])
    return {}


def suites(node: Json) -> list[Json]:
    return list(within(head_commit(node), "checkSuites").get("nodes", ()))


def text(blob: Json) -> str | None:
    """None if there is no such file."""
    if not blob:
        return None
    return blob.get("text") or ""


def within(node: Json, *path: str) -> Json:
    """The object at this path; empty if any step is null."""
    for key in path:
        node = node.get(key) or {}
    return node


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
