"""Locks end at this machine. If another gave the same answer without having seen ours, one of the two goes."""

from __future__ import annotations

from sweeploop.github import writes
from sweeploop.loop.state import items, markers
from sweeploop.loop.state.session import Session
from sweeploop.model import Comment, Snapshot

RECENT = 600  # seconds; older twins are history, and are left alone


def remove(session: Session) -> None:
    pr = session.pr
    for thread in pr.threads:
        for twin in _twins(pr, thread.comments):
            writes.delete_comment(session.client, pr.pull.ref, twin.id, in_thread=True)
    for twin in _twins(pr, tuple(filter(_is_our_answer, pr.comments))):
        writes.delete_comment(session.client, pr.pull.ref, twin.id)


def _twins(pr: Snapshot, comments: tuple[Comment, ...]) -> list[Comment]:
    """The later of each two neighbours that give one answer."""
    return [later for first, later in zip(comments, comments[1:]) if _are_twins(pr, first, later)]


def _is_our_answer(comment: Comment) -> bool:
    return comment.mine and markers.kind_of(comment) == "answer"


def _are_twins(pr: Snapshot, first: Comment, second: Comment) -> bool:
    is_recent = second.created_at >= pr.read_at - RECENT
    if not (is_recent and _is_our_answer(first) and _is_our_answer(second)):
        return False
    if first.body == second.body:
        return True
    if _anyone_spoke(pr, first, second):
        return False
    return _decided(pr, second) <= _decided(pr, first)


def _anyone_spoke(pr: Snapshot, first: Comment, second: Comment) -> bool:
    """Between two answers in the conversation. Then the second may be a reply to that."""
    if first not in pr.comments:
        return False
    return any(first.id < other.id < second.id and not markers.kind_of(other) for other in pr.comments)


def _decided(pr: Snapshot, comment: Comment) -> set[tuple[object, ...]]:
    """Two agents word one decision differently. One that has seen the other's answer replaces it."""
    answers = items.answers_in(pr, comment).items()
    return {(name, answer.decision, answer.held == "for_person", answer.replaces) for name, answer in answers}
