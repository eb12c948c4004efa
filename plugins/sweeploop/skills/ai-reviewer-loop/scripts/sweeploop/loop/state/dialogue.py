"""Whose turn it is: replays what was said about one finding.

Code does not judge a person's words, beyond a plain decline. Whatever a maintainer says after an
answer puts the finding before the agent again, which closes it with `agreed` if it was no objection.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from sweeploop.loop.state import items, markers
from sweeploop.loop.state.items import Answer, Item
from sweeploop.model import Comment, Finding, Snapshot
from sweeploop.reviewers import Reviewer, declines, replies


class Dialogue:
    def __init__(self, pr: Snapshot, finding: Finding, reviewer: Reviewer | None, agreed: list[int]) -> None:
        """A person's finding has no `reviewer`. `agreed` are comments known to be no objection."""
        self._pr, self._finding, self._reviewer = pr, finding, reviewer
        self._agreed: list[object] = list(agreed)
        self.closer: Answer | None = None  # our last answer after which the thread is resolved

    def replay(self, said: Sequence[tuple[Comment, Answer | None]], unaddressed: Collection[int] = ()) -> Item:
        """Each comment comes with the answer that it carries, if any. The `unaddressed` decline nothing."""
        finding = self._finding
        item = Item(finding, "open", finding.created_at, replies=tuple(pair[0] for pair in said))
        for comment, answer in said:
            if answer:
                item = self._after_answer(item, answer)
            elif markers.kind_of(comment):
                continue
            elif self._is_reviewer(comment):
                item = self._after_reviewer(item, comment)
            elif not comment.author.is_bot:
                item = self._after_person(item, comment, is_addressed=comment.id not in unaddressed)
        return item

    def _is_reviewer(self, comment: Comment) -> bool:
        return self._reviewer is not None and self._reviewer.wrote(comment.author)

    def _after_answer(self, item: Item, answer: Answer) -> Item:
        self._agreed += answer.agreed
        item = item._replace(state="open", answer=answer, cause=None, contested=None, held=None)
        if answer.decision == "needs_human":
            return item
        if answer.held == "for_person" or items.is_a_persons_call(item.finding, answer.decision):
            return item._replace(held="for_person")
        if items.closes_thread(item.finding, answer.decision):
            self.closer = answer
        return item._replace(state="answered")

    def _after_reviewer(self, item: Item, reply: Comment) -> Item:
        if item.state != "answered" or reply.id in self._agreed or replies.is_notice(reply.body):
            return item
        if self._reviewer and self._reviewer.accepts(reply.body):
            return item
        return item.reopen(None, reply.created_at)._replace(disputes=item.disputes + 1)

    def _after_person(self, item: Item, reply: Comment, *, is_addressed: bool) -> Item:
        finding = item.finding
        raised_it = finding.from_person and reply.author.login == finding.reviewer
        if not (raised_it or items.may_decide(self._pr, reply)):
            return item
        was_answered = item.answer or item.contested
        is_decline = declines.declines
        if was_answered and item.state != "declined":
            is_decline = declines.only_declines
        if is_addressed and not finding.from_person and is_decline(reply.body):
            answer = Answer("declined", reply.body.strip(), reply.created_at)
            return item._replace(state="declined", answer=answer, cause=None, held=None)
        if not was_answered or reply.id in self._agreed:
            return item
        return item.reopen("replied", reply.created_at)
