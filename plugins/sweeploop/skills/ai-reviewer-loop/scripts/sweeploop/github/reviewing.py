"""The reviewer's side: which pull requests ask for the user, their history, and submitting a review."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.errors import UsageError
from sweeploop.github import values
from sweeploop.github.client import Client, Refused, Unavailable, paged
from sweeploop.model import Json, Pull, PullRef

_SEARCH_PAGES = 10  # GitHub serves the first 1,000 results


class PullState(NamedTuple):
    pull: Pull
    requested: tuple[str, ...]  # people whose review is pending, by name and in lower case
    closed_at: float | None


class Happening(NamedTuple):
    """One entry of the timeline."""

    id: int
    kind: str  # review_requested, review_request_removed, reviewed, committed, merged, ...
    at: float
    who: str  # in lower case: the person asked, or the one who reviewed
    commit: str


def viewer(client: Client) -> str:
    return values.author(client.get("user")).login


def requesting(client: Client, repo: str) -> list[int]:
    """Open pull requests that ask for the user by name; `review-requested` would add those asked of a team."""
    from urllib.parse import quote

    query = quote(f"is:pr is:open user-review-requested:@me repo:{repo}", safe="")
    search = f"search/issues?q={query}"
    numbers: list[int] = []
    for page in range(1, _SEARCH_PAGES + 1):
        answer = client.get_if_changed(paged(search, page), None)
        if answer.value.get("incomplete_results"):
            raise Unavailable("the search timed out")
        numbers += [item["number"] for item in answer.value["items"]]
        if not answer.has_next:
            break
    return numbers


def pull_state(client: Client, ref: PullRef) -> PullState:
    """One request, where a snapshot takes several and reads the whole conversation."""
    try:
        node = client.get(f"repos/{ref.repo}/pulls/{ref.number}")
    except Refused as refusal:
        if refusal.status != 404:
            raise
        missing = f"{ref.url} does not exist, or this token cannot see it."
        fix = "Check the number, and which account is signed in."
        raise UsageError("no_pull_request", missing, fix) from refusal
    pull = Pull(
        ref=ref,
        head=node["head"]["sha"],
        head_repo=(node["head"]["repo"] or {}).get("full_name"),
        state="MERGED" if node.get("merged_at") else node["state"].upper(),
        title=node["title"],
        author=values.author(node["user"]),
    )
    requested = tuple(values.author(person).login.lower() for person in node["requested_reviewers"])
    closed_at = values.moment(node.get("merged_at") or node.get("closed_at"))
    return PullState(pull, requested, closed_at or None)


def timeline(client: Client, ref: PullRef) -> list[Happening]:
    """Oldest first."""
    nodes = client.get_all(f"repos/{ref.repo}/issues/{ref.number}/timeline")
    return [_happening(node) for node in nodes]


def _happening(node: Json) -> Happening:
    at = node.get("created_at") or node.get("submitted_at") or (node.get("committer") or {}).get("date")
    who = values.author(node.get("requested_reviewer") or node.get("user")).login.lower()
    commit = node.get("sha") or node.get("commit_id") or ""
    return Happening(node.get("id") or 0, node.get("event") or "", values.moment(at), who, commit)


def latest_request(client: Client, ref: PullRef, login: str) -> Happening | None:
    asked = (item for item in timeline(client, ref)[::-1] if item.kind == "review_requested")
    return next((item for item in asked if item.who == login.lower()), None)


def create_review(client: Client, ref: PullRef, commit: str, event: str, body: str, comments: list[Json]) -> str:
    """Submit a review in one write, and return its URL. After any failure, look for it before trying again."""
    review = {"commit_id": commit, "event": event, "body": body, "comments": comments}
    created = client.write("POST", f"repos/{ref.repo}/pulls/{ref.number}/reviews", review)
    return str(created["html_url"])
