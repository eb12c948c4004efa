"""What the loop writes to a pull request."""

from __future__ import annotations

from collections.abc import Callable

from sweeploop.clock import iso
from sweeploop.github import account, values
from sweeploop.github.client import Client, Refused, Unavailable
from sweeploop.model import Comment, Json, PullRef, Snapshot, Thread

RESOLVES_A_CALL = 10  # a call with many more can run out of GitHub's resources partway


def comment(client: Client, pr: Snapshot, body: str) -> Comment:
    ref = pr.pull.ref
    path = f"repos/{ref.repo}/issues/{ref.number}/comments"
    known = {earlier.id for earlier in pr.comments}
    return _post_once(client, pr, path, path, body, lambda node: node["id"] not in known)


def reply(client: Client, pr: Snapshot, thread: Thread, body: str) -> Comment:
    """Through REST: a GraphQL reply would vanish into a draft review that was opened meanwhile."""
    ref, first = pr.pull.ref, thread.comments[0].id
    listing = f"repos/{ref.repo}/pulls/{ref.number}/comments"
    known = {earlier.id for earlier in thread.comments}

    def is_new(node: Json) -> bool:
        return node.get("in_reply_to_id") == first and node["id"] not in known

    return _post_once(client, pr, f"{listing}/{first}/replies", listing, body, is_new)


def edit_comment(client: Client, ref: PullRef, comment_id: int, body: str, *, in_thread: bool = False) -> None:
    client.write("PATCH", _path(ref, comment_id, in_thread), {"body": body}, repeatable=True)


def delete_comment(client: Client, ref: PullRef, comment_id: int, *, in_thread: bool = False) -> None:
    _delete(client, _path(ref, comment_id, in_thread))


def react(client: Client, ref: PullRef, comment_id: int) -> tuple[int, bool, float]:
    """The reaction's id, whether it is new, and when it was made."""
    path = f"repos/{ref.repo}/issues/comments/{comment_id}/reactions"
    node, is_new = client.create(path, {"content": "rocket"})
    return node["id"], is_new, values.moment(node["created_at"])


def unreact(client: Client, ref: PullRef, comment_id: int, reaction_id: int) -> None:
    _delete(client, f"repos/{ref.repo}/issues/comments/{comment_id}/reactions/{reaction_id}")


def resolve(client: Client, threads: list[Thread]) -> None:
    """In one call. If that fails, some may be resolved all the same; only a single one is retried."""
    variables = {f"t{number}": thread.id for number, thread in enumerate(threads)}
    declared = ", ".join(f"${name}: ID!" for name in variables)
    fields = " ".join(
        f"{name}: resolveReviewThread(input: {{threadId: ${name}}}) {{ thread {{ id }} }}" for name in variables
    )
    document = f"mutation Resolve({declared}) {{ {fields} }}"
    client.mutate(document, variables, repeatable=len(threads) == 1)


def _path(ref: PullRef, comment_id: int, in_thread: bool) -> str:
    kind = "pulls" if in_thread else "issues"
    return f"repos/{ref.repo}/{kind}/comments/{comment_id}"


def _delete(client: Client, path: str) -> None:
    try:
        client.write("DELETE", path, repeatable=True)
    except Refused as refusal:
        if refusal.status != 404:  # which means that it is gone already
            raise


def _post_once(
    client: Client, pr: Snapshot, path: str, listing: str, body: str, is_new: Callable[[Json], bool]
) -> Comment:
    """When the write fails, look for the comment. It is never sent again here: it may yet appear."""
    account.require_name(pr.viewer)
    try:
        node = client.write("POST", path, {"body": body})
    except (Unavailable, Refused):
        recent = client.get_all(f"{listing}?since={iso(pr.read_at - 60)}")
        ours = (n for n in recent if is_new(n) and values.author(n["user"]) == pr.viewer)
        node = next((n for n in ours if n["body"].split() == body.split()), None)
        if node is None:
            raise
    at = values.moment(node["created_at"])
    return Comment(node["id"], pr.viewer, body, at, at, node["html_url"], mine=True)
