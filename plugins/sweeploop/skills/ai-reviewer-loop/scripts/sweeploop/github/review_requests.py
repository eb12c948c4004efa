"""Asks GitHub for a bot's review, and reads when reviews were asked for and heads arrived."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import quote

from sweeploop.github import values
from sweeploop.github.client import Client, Refused
from sweeploop.model import Author, Pull, PullRef


class Pushes(NamedTuple):
    head: float | None = None  # when the head was last pushed
    earlier: float | None = None  # and the commit that it replaced


def pushes(client: Client, pull: Pull) -> Pushes:
    """As far as GitHub will say. A commit's own date says nothing about that."""
    if pull.pushed_at or pull.head_repo is None:
        return Pushes(pull.pushed_at, pull.earlier_pushed_at)
    branch = quote(f"refs/heads/{pull.head_branch}")
    try:
        newest_first = client.get(f"repos/{pull.head_repo}/activity?ref={branch}&per_page=10")
    except Refused:
        return Pushes()
    for index, push in enumerate(newest_first):
        if push["after"] == pull.head:
            times = (values.moment(each["timestamp"]) for each in newest_first[index : index + 2])
            return Pushes(*times)
    return Pushes()


def timeline(client: Client, ref: PullRef) -> list[tuple[Author, float]]:
    """Whose review was requested, and when."""
    return [
        (values.author(event.get("requested_reviewer")), values.moment(event["created_at"]))
        for event in client.get_all(f"repos/{ref.repo}/issues/{ref.number}/events")
        if event["event"] == "review_requested"
    ]


def ask_copilot(client: Client, ref: PullRef, login: str) -> bool:
    """Returns whether GitHub confirmed the request.

    Copilot's own route does so, and gives a cause when it refuses. Where it is missing, the route
    for people serves, which can answer "created" and register nothing.
    """
    try:
        client.write("POST", f"repos/{ref.repo}/pulls/{ref.number}/copilot-code-review", {})
    except Refused as refusal:
        if refusal.status != 404:
            raise
        client.write("POST", _requested(ref), {"reviewers": [login]})  # GraphQL's would replace others
        return False
    return True


def withdraw(client: Client, ref: PullRef, login: str) -> None:
    client.write("DELETE", _requested(ref), {"reviewers": [login]}, repeatable=True)


def _requested(ref: PullRef) -> str:
    return f"repos/{ref.repo}/pulls/{ref.number}/requested_reviewers"
