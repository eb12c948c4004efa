"""Whom we act as, and what that account may do. Only reads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from sweeploop.errors import ServiceError
from sweeploop.github import values
from sweeploop.github.client import Client, GraphQLRefused, Refused
from sweeploop.model import Author

UNNAMED = Author("", is_bot=True)  # unlike a deleted account, so nothing on a pull request is by it


class Account(NamedTuple):
    who: Author
    has_graphql: bool


class Rights(NamedTuple):
    can_push: bool
    may_comment: bool  # as far as the token's scopes tell
    scopes: list[str] | None  # only classic and OAuth tokens tell theirs


def signed_in(client: Client) -> Account:
    """GraphQL is asked first, because REST refuses to name an app."""
    try:
        return Account(values.author(client.query("query { viewer { login } }", {})["viewer"]), True)
    except GraphQLRefused:
        return Account(through_rest(client), False)


def through_rest(client: Client) -> Author:
    try:
        return values.author(client.get("user"))
    except Refused:
        return UNNAMED


def require_name(viewer: Author) -> None:
    """Before any write: without a name, our earlier rounds and answers look like anybody's."""
    if viewer == UNNAMED:
        raise ServiceError(
            "unknown_account",
            "GraphQL is refused here, and REST will not name this token's account, so sweeploop cannot recognise its "
            "own comments or count rounds. Nothing was written.",
            "Use a user's token, or allow GraphQL in the proxy.",
        )


def access(client: Client, repo: str) -> Rights:
    about = client.get(f"repos/{repo}")
    can_push = bool((about.get("permissions") or {}).get("push"))
    enough = {"repo"} if about.get("private") else {"repo", "public_repo"}
    may_comment = client.scopes is None or bool(enough & set(client.scopes))
    return Rights(can_push, may_comment, client.scopes)


def lacks_workflow_scope(client: Client, paths: Iterable[str]) -> bool:
    """Whether GitHub would refuse a push of these files that git makes with this token."""
    has_workflows = any(path.startswith(".github/workflows/") for path in paths)
    return has_workflows and client.scopes is not None and "workflow" not in client.scopes
