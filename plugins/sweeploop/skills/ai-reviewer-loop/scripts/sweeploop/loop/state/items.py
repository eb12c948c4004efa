"""A finding with what became of it, and the answers that our comments carry."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from sweeploop.errors import UsageError
from sweeploop.loop.state import markers
from sweeploop.model import DECISIONS, Comment, Decision, Finding, Json, Snapshot

# The last three are closed. `declined` means by a maintainer.
State = Literal["open", "disputed", "resolved", "answered", "declined"]
Cause = Literal["replied", "unresolved", "raised_again", "fix_dropped"]
Hold = Literal["for_person", "for_review", "cannot_resolve"]  # why a thread is left unresolved

CAUSES: dict[Cause, str] = {
    "replied": "a person replied to the answer; if that is no objection, answer `agreed`",
    "unresolved": "its thread is unresolved although it was answered, so a person may disagree",
    "raised_again": "a later review raised it again",
    "fix_dropped": "its fix is no longer in the pull request",
}
TURNED_DOWN = ("declined", "deferred")


class Answer(NamedTuple):
    decision: Decision
    reason: str
    at: float
    commit: str = ""  # the head when it was given
    proof: Json | None = None  # of a fix: see `fixes`
    held: str = ""  # the `Hold` that it was posted with
    agreed: tuple[object, ...] = ()  # the ids of later comments that are no objection to it
    comment: Comment | None = None  # ours, which carries it
    left_open: bool = False  # its thread was unresolved, and we left it so for a person
    replaces: str = ""  # the id of the comment with the answer before it

    @property
    def text(self) -> str:
        """The reason, less the label that our reply starts with."""
        if self.comment is None:
            return self.reason
        return re.sub(r"^\*\*[^*]+\*\*\s*", "", self.reason)


class Item(NamedTuple):
    finding: Finding
    state: State
    raised_at: float  # or raised again
    answer: Answer | None = None  # the latest, unless it is in doubt
    disputes: int = 0
    cause: Cause | None = None  # why it is open again, unless a bot disputes it
    contested: Answer | None = None  # the answer that is in doubt
    replies: tuple[Comment, ...] = ()  # all that was said about it, in a thread or not
    held: Hold | None = None
    unresolved_by_person: bool = False

    @property
    def is_open(self) -> bool:
        return self.state in ("open", "disputed")

    @property
    def decision(self) -> Decision | None:
        return self.answer.decision if self.answer else None

    @property
    def reopened(self) -> str:
        return CAUSES[self.cause] if self.cause else ""

    @property
    def needs_person(self) -> bool:
        disputed_twice = self.state == "disputed" and self.disputes > 1
        was_left = self.decision == "needs_human" or self.held == "for_person"
        return self.is_open and (disputed_twice or was_left)

    @property
    def half_answered(self) -> bool:
        """Our reply is there, and only its thread is still to be resolved."""
        return self.is_open and self.answer is not None and not self.needs_person

    @property
    def has_new_reply(self) -> bool:
        """Someone spoke after the answer. Only a reader can tell whether that is an objection."""
        return self.state == "disputed" or self.cause == "replied"

    def reopen(self, cause: Cause | None, at: float) -> Item:
        """Without a cause, it is the bot that disputes it."""
        return self._replace(
            state="open" if cause else "disputed",
            cause=cause,
            raised_at=at,
            answer=None,
            contested=self.answer or self.contested,
            held=None,
        )


def is_a_persons_call(finding: Finding, decision: Decision) -> bool:
    """An agent alone cannot turn down a critical finding."""
    return decision in TURNED_DOWN and finding.severity == "critical"


def closes_thread(finding: Finding, decision: Decision) -> bool:
    """People close their own threads, unless the point was fixed."""
    if finding.thread is None:
        return False
    return decision == "fixed" or (decision in TURNED_DOWN and not finding.from_person)


def may_decide(pr: Snapshot, comment: Comment) -> bool:
    is_author = comment.author == pr.pull.author and comment.author.login != ""
    return comment.can_push or is_author


def answers_in(pr: Snapshot, comment: Comment) -> dict[str, Answer]:
    """By id. Anyone can paste a marker, so only those who may decline a finding are believed."""
    if not (comment.mine or may_decide(pr, comment)):
        return {}
    try:
        marker = markers.read(comment, "answer") or {}
    except UsageError:
        return {}  # the finding stays open, which is the safe side
    entries = [entry for entry in _as_list(marker.get("answers")) if isinstance(entry, dict)]
    valid = [entry for entry in entries if entry.get("decision") in DECISIONS]
    said = markers.visible(comment)
    return {str(entry.get("id")): _answer(entry, comment, said) for entry in valid}


def _answer(entry: Json, comment: Comment, said: str) -> Answer:
    """A comment that answers several findings has each reason in its marker."""
    proof = entry.get("proof")
    return Answer(
        decision=entry["decision"],
        reason=str(entry.get("reason", said)),
        at=comment.created_at,
        commit=str(entry.get("commit", "")),
        proof=proof if isinstance(proof, dict) else None,
        held=str(entry.get("held", "")),
        agreed=tuple(_as_list(entry.get("agreed"))),
        comment=comment,
        left_open=entry.get("left_open") is True,
        replaces=str(entry.get("replaces", "")),
    )


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else []
