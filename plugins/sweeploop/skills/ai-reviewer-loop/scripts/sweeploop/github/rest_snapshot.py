"""Reads a pull request through REST, where GraphQL is refused. REST cannot tell which threads are resolved."""

from __future__ import annotations

import functools
from collections.abc import Callable

from sweeploop.github import account, checks, history, values
from sweeploop.github.client import Client, Refused
from sweeploop.model import (
    TEAM_FILE,
    Author,
    Comment,
    Json,
    Pull,
    PullRef,
    PullState,
    Reaction,
    Review,
    Snapshot,
    Thread,
    Unreadable,
)

RESOLVED_GAP = "GraphQL is refused here, so resolved state is unknown: threads may be resolved already."
NAME_GAP = "This token's account is unknown, so earlier answers and rounds may be missing, and nothing can be written."


def read(client: Client, ref: PullRef) -> Snapshot:
    repo = f"repos/{ref.repo}"
    pulls, issues = f"{repo}/pulls/{ref.number}", f"{repo}/issues/{ref.number}"
    node = client.get(pulls)
    pull = _pull(ref, node)
    viewer = account.through_rest(client)
    reviews = [_review(item, viewer) for item in client.get_all(f"{pulls}/reviews")]
    drafts = {review.id for review in reviews if review.state == "PENDING"}
    inline = client.get_all(f"{pulls}/comments")
    inline = [item for item in inline if item["pull_request_review_id"] not in drafts]
    can_push = functools.cache(functools.partial(history.can_push, client, ref.repo))
    threads = _threads(inline, viewer, can_push)
    files = client.get_all(f"{pulls}/files")
    found = read_checks(client, ref.repo, pull.head)
    reactions = _if_allowed(client, f"{issues}/reactions")
    comments = client.get_all(f"{issues}/comments")
    unreadable: list[Unreadable] = []
    if not found.complete:
        unreadable.append("checks")
    if reactions is None:
        unreadable.append("reactions")
    gaps = [RESOLVED_GAP, *values.files_gap(len(files), node["changed_files"])]
    if viewer == account.UNNAMED:
        gaps.append(NAME_GAP)
    return Snapshot(
        pull=pull,
        viewer=viewer,
        threads=threads,
        reviews=values.submitted(reviews, threads),
        comments=tuple(_conversation(client, repo, item, viewer) for item in comments),
        reactions=tuple(map(reaction, reactions or ())),
        checks=found.checks,
        files=tuple(file["filename"] for file in files if file["status"] != "removed"),
        requested=tuple(map(values.author, node["requested_reviewers"])),
        has_draft_review=bool(drafts),
        team_settings=history.file_at(client, ref.repo, pull.base_branch, TEAM_FILE),
        read_at=client.now(),
        gaps=(*gaps, *(values.GAPS[name] for name in unreadable)),
        unreadable=tuple(unreadable),
    )


def read_checks(client: Client, repo: str, commit: str) -> checks.CheckList:
    return checks.through_rest(functools.partial(_if_allowed, client), repo, commit)


def _if_allowed(client: Client, path: str, key: str | None = None) -> list[Json] | None:
    try:
        return client.get_all(path, key)
    except Refused:
        return None


def state(node: Json) -> PullState:
    if node.get("merged_at"):
        return "MERGED"
    if node["state"] == "open":
        return "OPEN"
    return "CLOSED"


def reaction(node: Json) -> Reaction:
    content = {"+1": "THUMBS_UP", "-1": "THUMBS_DOWN"}.get(node["content"], node["content"].upper())
    return Reaction(values.author(node["user"]), content, values.moment(node["created_at"]))


def _pull(ref: PullRef, node: Json) -> Pull:
    return Pull(
        ref=ref._replace(repo=node["base"]["repo"]["full_name"]),
        head=node["head"]["sha"],
        head_branch=node["head"]["ref"],
        head_repo=(node["head"]["repo"] or {}).get("full_name"),
        base=node["base"]["sha"],
        base_branch=node["base"]["ref"],
        state=state(node),
        title=node["title"],
        body=node["body"] or "",
        author=values.author(node["user"]),
        draft=node["draft"],
        conflicts=values.conflicts(node.get("mergeable"), node.get("mergeable_state")),
        opened_at=values.moment(node["created_at"]),
        merge_state=values.merge_state(node.get("mergeable_state")),
        auto_merge=bool(node.get("auto_merge")),
        size=node.get("additions", 0) + node.get("deletions", 0),
    )


def _post(node: Json, viewer: Author) -> Json:
    author = values.author(node["user"])
    created = node.get("submitted_at") or node.get("created_at")
    return {
        "id": node["id"],
        "author": author,
        "body": node["body"] or "",
        "created_at": values.moment(created),
        "updated_at": values.moment(node.get("updated_at") or created),
        "url": node["html_url"],
        "mine": author == viewer,
    }


def _review(node: Json, viewer: Author) -> Review:
    return Review(**_post(node, viewer), state=node["state"], commit=node["commit_id"])


def _conversation(client: Client, repo: str, node: Json, viewer: Author) -> Comment:
    found = None
    if any(signs(node)):
        found = _if_allowed(client, f"{repo}/issues/comments/{node['id']}/reactions")
    return Comment(**_post(node, viewer), reactions=tuple(map(reaction, found or ())))


def signs(comment: Json) -> tuple[bool, bool]:
    """Whether it has eyes and a thumbs-up, the two reactions by which bots answer a request."""
    counts = comment.get("reactions") or {}
    return bool(counts.get("eyes")), bool(counts.get("+1"))


def _threads(inline: list[Json], viewer: Author, can_push: Callable[[str], bool]) -> tuple[Thread, ...]:
    def comment(node: Json) -> Comment:
        made = Comment(**_post(node, viewer))
        is_persons_reply = "in_reply_to_id" in node and made.author.login and not made.author.is_bot
        if is_persons_reply:
            return made._replace(can_push=can_push(made.author.login))
        return made

    groups: dict[int, list[Json]] = {}
    for node in sorted(inline, key=lambda node: node["id"]):
        groups.setdefault(node.get("in_reply_to_id") or node["id"], []).append(node)
    return tuple(_thread(posts[0], tuple(map(comment, posts))) for posts in groups.values())


def _thread(first: Json, comments: tuple[Comment, ...]) -> Thread:
    thread = Thread(
        id="",
        path=first["path"],
        comments=comments,
        line=first.get("line"),
        start_line=first.get("start_line"),
        original_line=first.get("original_line"),
        original_start_line=first.get("original_start_line"),
        commit=first["original_commit_id"],
        review_id=first["pull_request_review_id"],
        resolved=None,
        outdated=first.get("line") is None and first.get("original_line") is not None,
        on_deleted_lines=first.get("side") == "LEFT",
        can_resolve=False,
        hunk=first["diff_hunk"],
    )
    return values.anchored(thread, first.get("subject_type"), first.get("start_side"))
