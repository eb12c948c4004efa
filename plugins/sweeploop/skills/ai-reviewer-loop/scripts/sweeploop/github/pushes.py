"""The pushes to a pull request's branch, which alone tell what its head was at some moment."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import quote

from sweeploop.github import values
from sweeploop.github.client import PAGE, Client, Refused
from sweeploop.model import Pull


class BranchUpdate(NamedTuple):
    at: float
    head: str


def recent(client: Client, pull: Pull) -> list[BranchUpdate]:
    """Newest first; none if GitHub will not say."""
    if pull.head_repo is None:
        return []
    ref = quote(f"refs/heads/{pull.head_branch}")
    try:
        listed = client.get(f"repos/{pull.head_repo}/activity?ref={ref}&per_page={PAGE}")
    except Refused:
        return []
    return [BranchUpdate(values.moment(push["timestamp"]), push["after"]) for push in listed]
