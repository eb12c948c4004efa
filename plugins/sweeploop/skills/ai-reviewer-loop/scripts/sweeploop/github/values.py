"""What GraphQL's and REST's answers have in common."""

from __future__ import annotations

from collections.abc import Iterable
from typing import get_args

from sweeploop.clock import from_iso
from sweeploop.model import Author, Json, MergeState, Review, Thread, Unreadable

GAPS: dict[Unreadable, str] = {
    "checks": "This token may not read all checks, so some CI results and bots' checks are unknown.",
    "reactions": "This token may not read reactions, so a bot's thumbs-up goes unseen. Let it read issues.",
}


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


def merge_state(text: str | None) -> MergeState:
    known: tuple[MergeState, ...] = get_args(MergeState)
    return next((state for state in known if state == (text or "").lower()), "unknown")


def conflicts(is_mergeable: bool | None, state: str | None) -> bool | None:
    """GitHub tells of a conflict in two fields, and either may know first."""
    if merge_state(state) == "dirty":
        return True
    return None if is_mergeable is None else not is_mergeable


def files_gap(listed: int, changed: int) -> list[str]:
    if listed >= changed:
        return []
    return [f"GitHub lists only {listed} of the {changed} changed files; the sweep will not read the others."]
