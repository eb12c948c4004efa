"""GitHub's search, for pull requests."""

from __future__ import annotations

from standin.pulls import PullRequest
from standin.store import Store
from standin.wire import Unexpected


def pull_requests(github: Store, viewer: str, query: str) -> list[PullRequest]:
    terms = [term.partition(":")[::2] for term in query.replace("@me", viewer).split()]
    repos = [value.lower() for name, value in terms if name == "repo"]
    return [
        pr
        for pr in github.pulls
        if (not repos or pr.repo.name.lower() in repos)
        and all(_meets(pr, name.lstrip("-"), value) != name.startswith("-") for name, value in terms)
    ]


def _meets(pr: PullRequest, name: str, value: str) -> bool:
    if name in ("is", "type", "state"):
        return value in ("pr", pr.state.lower(), "draft" if pr.is_draft else "")
    if name == "draft":
        return pr.is_draft == (value == "true")
    if name in ("review-requested", "user-review-requested"):
        return value in pr.requested
    if name == "author":
        return value == pr.author
    if name in ("repo", "sort", "archived"):
        return True
    raise Unexpected(f"search: no qualifier {name}; if GitHub has it, add it to standin/search.py")
