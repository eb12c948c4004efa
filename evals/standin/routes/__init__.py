"""REST routes. Every module here is loaded, so a new one needs only `@route`."""

from __future__ import annotations

from standin.clock import iso
from standin.conversation import Post
from standin.wire import Json

COPILOT = "copilot-pull-request-reviewer[bot]"


def user(login: str | None) -> Json | None:
    return None if login is None else {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def short_user(login: str | None) -> Json | None:
    """On inline comments and review requests, Copilot goes by another name."""
    return {"login": "Copilot", "type": "Bot"} if login == COPILOT else user(login)


def post(item: Post) -> Json:
    return {
        "id": item.id,
        "node_id": item.node_id,
        "user": user(item.author),
        "author_association": item.pr.association(item.author),
        "body": item.body,
        "html_url": item.url,
    }


def dated_post(item: Post) -> Json:
    contents = [reaction.content for reaction in item.reactions]
    counts = {"total_count": len(contents), **{name: contents.count(name) for name in ("+1", "-1", "eyes")}}
    return post(item) | {"created_at": iso(item.created_at), "updated_at": iso(item.updated_at), "reactions": counts}
