"""What GraphQL's and REST's answers have in common."""

from __future__ import annotations

from collections.abc import Iterable

from sweeploop.clock import from_iso
from sweeploop.model import Author, Check, Json, Review, Thread

CHECKS_GAP = "This token may not read checks, so CI results and bots' checks are unknown."


def author(account: Json | None) -> Author:
    """Logins lose their `[bot]`, which REST has and GraphQL has only in some fields. No person's can hold it."""
    if not account:
        return Author("")
    login = account["login"]
    is_bot = "Bot" in (account.get("__typename"), account.get("type")) or login.endswith("[bot]")
    return Author(login.removesuffix("[bot]"), is_bot)


def moment(text: str | None) -> float:
    return from_iso(text) if text else 0.0


def anchored(thread: Thread, subject: str | None, start_side: str | None) -> Thread:
    """Without the numbers that are no lines of it: any on a whole file, and a start on the diff's other side."""
    if (subject or "").lower() == "file":
        return thread._replace(line=None, start_line=None, original_line=None, original_start_line=None)
    if start_side and (start_side == "LEFT") != thread.on_deleted_lines:
        return thread._replace(start_line=None, original_start_line=None)
    return thread


def submitted(reviews: Iterable[Review], threads: Iterable[Thread]) -> tuple[Review, ...]:
    """Leaves out drafts, and the empty review that GitHub makes, on the newest head, for each reply in a thread."""
    with_threads = {thread.review_id for thread in threads}
    return tuple(
        review
        for review in reviews
        if review.state != "PENDING"
        and (review.body.strip() or review.state != "COMMENTED" or review.id in with_threads)
    )


def commit_status(name: str, creator: Json | None, state: str, said: str | None, at: str, url: str | None) -> Check:
    conclusion = {"success": "success", "failure": "failure", "error": "failure"}.get(state.lower())
    return Check(name, author(creator).login, conclusion, said or "", moment(at), url or "")


def latest(checks: Iterable[Check]) -> tuple[Check, ...]:
    """A check that was run again stands once."""
    return tuple(
        {
            (check.app, check.workflow, check.name): check for check in sorted(checks, key=lambda check: check.at)
        }.values()
    )


def files_gap(listed: int, changed: int) -> list[str]:
    if listed >= changed:
        return []
    return [f"GitHub lists only {listed} of the {changed} changed files; the sweep will not read the others."]
