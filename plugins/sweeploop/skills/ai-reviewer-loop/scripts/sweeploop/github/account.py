"""Whom we act as, and what that account may do. Only reads."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.github import values
from sweeploop.github.client import Client, GraphQLRefused
from sweeploop.github.transport import Request
from sweeploop.model import Author


class Account(NamedTuple):
    who: Author
    has_graphql: bool


class Access(NamedTuple):
    can_push: bool
    private: bool
    scopes: list[str] | None  # only classic and OAuth tokens tell theirs


def signed_in(client: Client) -> Account:
    """GraphQL is asked first, because REST refuses to name an app."""
    try:
        return Account(values.author(client.query("query { viewer { login } }", {})["viewer"]), True)
    except GraphQLRefused:
        return Account(values.author(client.get("user")), False)


def access(client: Client, repo: str) -> Access:
    about = client.get(f"repos/{repo}")
    scopes = client.transport.send(Request("GET", f"repos/{repo}")).headers.get("x-oauth-scopes")
    listed = None if scopes is None else scopes.replace(",", " ").split()
    return Access(bool((about.get("permissions") or {}).get("push")), bool(about.get("private")), listed)
