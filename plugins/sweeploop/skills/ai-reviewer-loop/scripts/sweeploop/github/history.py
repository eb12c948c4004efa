"""Times that a snapshot lacks. Each costs a request, so they are read only when something depends on them."""

from __future__ import annotations

from sweeploop.github import values
from sweeploop.github.client import Client, Refused
from sweeploop.model import Author, Pull, PullRef


def pushed_at(client: Client, pull: Pull) -> float | None:
    """When the head was last pushed, if GitHub will say. A commit's own date says nothing about that."""
    from urllib.parse import quote

    if pull.head_repo is None:
        return None
    try:
        pushes = client.get(
            f"repos/{pull.head_repo}/activity?ref={quote(f'refs/heads/{pull.head_branch}')}&per_page=10"
        )
    except Refused:
        return None
    return next((values.moment(push["timestamp"]) for push in pushes if push["after"] == pull.head), None)


def review_requests(client: Client, ref: PullRef) -> list[tuple[Author, float]]:
    """Whose review was requested, and when."""
    return [
        (values.author(event.get("requested_reviewer")), values.moment(event["created_at"]))
        for event in client.get_all(f"repos/{ref.repo}/issues/{ref.number}/events")
        if event["event"] == "review_requested"
    ]
