"""Where each finding stands, read from the pull request itself so that every machine agrees."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sweeploop.errors import UsageError
from sweeploop.loop import markers
from sweeploop.model import DECISIONS, Comment, Finding, Json, Snapshot, Thread
from sweeploop.reviewers import declines


class Answer(NamedTuple):
    decision: str
    reason: str
    at: float
    commit: str = ""  # the head when it was given
    proof: Json | None = None  # of a fix: see `fixes`


class Item(NamedTuple):
    """A finding and what became of it."""

    finding: Finding
    state: str  # open or disputed; else why it is closed: resolved, answered or declined (by a maintainer)
    raised_at: float  # or raised again
    answer: Answer | None = None  # the latest, unless someone has objected to it since
    disputes: int = 0
    reopened: str = ""  # why an answer no longer holds
    contested: Answer | None = None  # an answer that closed it, and no longer does

    @property
    def is_open(self) -> bool:
        return self.state in ("open", "disputed")

    @property
    def decision(self) -> str | None:
        return self.answer.decision if self.answer else None

    @property
    def needs_person(self) -> bool:
        return self.is_open and (self.decision == "needs_human" or (self.state == "disputed" and self.disputes > 1))

    @property
    def half_answered(self) -> bool:
        """Our reply is there, but its thread was not resolved."""
        return self.is_open and self.decision not in (None, "needs_human")


FIX_DROPPED = "its fix is no longer in the pull request"
OVERRULED = "a maintainer objected to the answer"


def should_resolve(finding: Finding, decision: str | None) -> bool:
    """People close their own threads, unless the point was fixed."""
    wanted = decision == "fixed" or (decision in ("declined", "deferred") and not finding.from_person)
    return wanted and finding.thread is not None and finding.thread.can_resolve and not finding.thread.resolved


def collective_answers(pr: Snapshot, can_push: Callable[[str], bool]) -> dict[str, Answer]:
    """The latest answer to each finding that has no thread, by id."""
    marked = [comment for comment in pr.comments if markers.kind_of(comment) == "answer"]
    marked = [c if c.mine or _may_decide(pr, c) else c._replace(can_push=can_push(c.author.login)) for c in marked]
    return {
        str(entry.get("id")): _answer(entry, comment, str(entry.get("reason", "")))
        for comment in marked
        for entry in answers_in(pr, comment)
    }


def without_thread(finding: Finding, answer: Answer | None) -> Item:
    if answer is None or answer.decision == "needs_human":
        return Item(finding, "open", finding.created_at, answer)
    if answer.decision == "fixed" and finding.repeated_at > answer.at:
        return Item(finding, "open", finding.repeated_at, reopened="a later review raised it again")
    return Item(finding, "answered", finding.created_at, answer)


def in_thread(finding: Finding, thread: Thread, pr: Snapshot, accepts: Callable[[str], bool]) -> Item:
    """Replays the thread. `accepts` tells a bot's agreement from its pushback."""
    item = Item(finding, "open", finding.created_at)
    for reply in thread.comments[1:]:
        item = _after(item, reply, thread, pr, accepts)
    # That a thread is resolved says nothing if it was we who resolved it, and our answer has not stood.
    if thread.resolved and not (item.is_open and item.contested):
        return item._replace(state="resolved")
    return item._replace(state="open") if item.state == "answered" and should_resolve(finding, item.decision) else item


def _after(item: Item, reply: Comment, thread: Thread, pr: Snapshot, accepts: Callable[[str], bool]) -> Item:
    contested = item.contested if item.is_open else item.answer
    if entry := next(answers_in(pr, reply), None):
        answer = _answer(entry, reply, markers.visible(reply))
        state = "open" if answer.decision == "needs_human" else "answered"
        return item._replace(state=state, answer=answer, reopened="", contested=contested)
    if markers.kind_of(reply):
        return item
    objection = item._replace(state="open", answer=None, raised_at=reply.created_at, contested=contested)
    if reply.author.is_bot:
        if reply.author != thread.comments[0].author or item.state != "answered" or accepts(reply.body):
            return item
        return objection._replace(state="disputed", disputes=item.disputes + 1)
    if item.finding.from_person:  # they speak again, in a thread that they have left or made open
        replies = item.state == "answered" and reply.author == thread.comments[0].author and not thread.resolved
        return objection._replace(contested=None) if replies else item
    if not _may_decide(pr, reply):
        return item
    if declines.declines(reply.body):
        return item._replace(state="declined", answer=Answer("declined", reply.body.strip(), reply.created_at))
    objects = declines.denies_fix if item.decision == "fixed" else declines.asks_for_fix
    if item.answer and objects(reply.body):
        return objection._replace(contested=contested if item.state != "declined" else None, reopened=OVERRULED)
    return objection if item.state == "answered" and should_resolve(item.finding, item.decision) else item


def _may_decide(pr: Snapshot, comment: Comment) -> bool:
    return comment.can_push or (comment.author == pr.pull.author and comment.author.login != "")


def answers_in(pr: Snapshot, comment: Comment) -> Iterator[Json]:
    """Anyone can paste a marker, so only those who may decline a finding are believed."""
    if not (comment.mine or _may_decide(pr, comment)):
        return
    try:
        entries = (markers.read(comment, "answer") or {}).get("answers")
    except UsageError:
        return  # the finding stays open, which is the safe side
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and entry.get("decision") in DECISIONS:
            yield entry


def _answer(entry: Json, comment: Comment, reason: str) -> Answer:
    proof = entry["proof"] if isinstance(entry.get("proof"), dict) else None
    return Answer(entry["decision"], reason, comment.created_at, str(entry.get("commit", "")), proof)
