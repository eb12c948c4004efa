"""Finds what the conversation says about each finding that has no thread of its own."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence

from sweeploop import markdown, words
from sweeploop.loop.state import items, markers
from sweeploop.loop.state.items import Answer
from sweeploop.model import Comment, Finding, Snapshot
from sweeploop.reviewers import Reviewer
from sweeploop.reviewers.reviewer import WORKFLOWS

SHORTEST_QUOTE = 12  # characters; fewer could be from anywhere
MOST_QUOTES = 20  # of one comment, that are looked for


class TopLevelTalk:
    """Reads the comments once, oldest first. `about` then has each finding's share of them."""

    def __init__(
        self,
        pr: Snapshot,
        findings: list[Finding],
        bots: Sequence[Reviewer],
        can_push: Callable[[str], bool],
    ) -> None:
        self._pr, self._bots, self._can_push = pr, bots, can_push
        self._findings = {finding.id: finding for finding in findings}
        self._answered_in: dict[str, Comment] = {}
        self._awaits_its_bot: set[str] = set()  # findings whose answer is the last thing said to their bot
        self._prompted: set[str] = set()  # bots whose next comment is their reply to something else
        self.unaddressed: set[int] = set()  # comments that only follow an answer, and may be about anything
        self.about: dict[str, list[tuple[Comment, Answer | None]]] = {name: [] for name in self._findings}
        if findings:
            for comment in _timeline(pr):
                self._read(comment)

    def _read(self, comment: Comment) -> None:
        kind = markers.kind_of(comment)
        if kind == "answer":
            self._read_answers(comment)
            return
        if kind in ("receipt", "part"):
            return
        if kind or self._is_command(comment):
            self._awaits_its_bot.clear()
            self._prompted.update(bot.name for bot in self._bots)
            return
        bot = next((bot for bot in self._bots if bot.wrote(comment.author)), None)
        if bot:
            self._add(comment, self._meant_by_bot(comment, bot))
            self._prompted.discard(bot.name)
        elif not comment.author.is_bot:
            self._prompted.update(bot.name for bot in self._bots if bot.is_mentioned_in(comment.body))
            meant = self._meant_by_person(comment)
            if meant:
                self._add(self._with_permission(comment), meant)

    def _read_answers(self, comment: Comment) -> None:
        comment = self._with_permission(comment)
        for name, answer in items.answers_in(self._pr, comment).items():
            if name in self._findings:
                marker = markers.write("answer", {})
                its_share = comment._replace(body=f"{marker}\n{answer.decision}: {answer.reason}")
                self.about[name].append((its_share, answer))
                self._answered_in[name] = comment
                self._awaits_its_bot.add(name)

    def _with_permission(self, comment: Comment) -> Comment:
        """Outside threads, what an author may do is known only at the cost of a request."""
        if comment.mine or items.may_decide(self._pr, comment) or not comment.author.login:
            return comment
        return comment._replace(can_push=self._can_push(comment.author.login))

    def _add(self, comment: Comment, meant: list[str]) -> None:
        for name in meant:
            self.about[name].append((comment, None))

    def _is_command(self, comment: Comment) -> bool:
        text = comment.body.strip()
        if len(text.split()) > 4 or comment.author.is_bot:
            return False
        phrases = [phrase for bot in self._bots for phrase in (bot.trigger, bot.resume_trigger)]
        is_trigger = text in phrases or any(bot.is_trigger(text) for bot in self._bots)
        return is_trigger or text.startswith("/")

    def _meant_by_bot(self, comment: Comment, bot: Reviewer) -> list[str]:
        """Those that it names or quotes, else those whose answer it follows; or all, if it turns to us unasked."""
        own = [name for name in self._answered_in if self._findings[name].reviewer == bot.name]
        meant = [name for name in own if name in comment.body] or self._quoted(comment, own)
        if own and not meant and self._may_be_a_reply(comment, bot):
            meant = [name for name in own if name in self._awaits_its_bot]
            self._awaits_its_bot.difference_update(own)
            speaks_up = self._mentions_us(comment) and bot.name not in self._prompted
            if speaks_up and not (meant or _does_other_work(bot)):
                meant = own
        return self._named(comment, meant) or meant

    def _may_be_a_reply(self, comment: Comment, bot: Reviewer) -> bool:
        """Not a summary or a status. An account that does other work too must address us."""
        report = bot.adapter.post(markdown.normal(comment.body))
        if report is not None and not report.chat:
            return False
        return not _does_other_work(bot) or self._mentions_us(comment)

    def _mentions_us(self, comment: Comment) -> bool:
        return f"@{self._pr.viewer.login}".lower() in comment.body.lower()

    def _meant_by_person(self, comment: Comment) -> list[str]:
        """Those that it names, else those that it quotes, else all that are answered."""
        answered = list(self._answered_in)
        by_id = [name for name in self._findings if name in comment.body]
        meant = by_id or self._named(comment, answered) or self._quoted(comment, answered)
        if meant:
            return meant
        self.unaddressed.add(comment.id)
        return answered

    def _named(self, comment: Comment, among: list[str]) -> list[str]:
        text = _plain(comment.body)
        return [name for name in among if _is_named(self._findings[name], text)]

    def _quoted(self, comment: Comment, among: list[str]) -> list[str]:
        """Those whose answer it quotes or links to."""
        lines = map(_plain, re.findall(r"(?m)^ {0,3}>(.+)", comment.body))
        quotes = [line for line in lines if len(line) >= SHORTEST_QUOTE][:MOST_QUOTES]
        referred = set()
        for ours in {self._answered_in[name] for name in among}:
            text = _plain(ours.body)
            if f"issuecomment-{ours.id}" in comment.body or any(quote in text for quote in quotes):
                referred.add(ours.id)
        return [name for name in among if self._answered_in[name].id in referred]


def _does_other_work(bot: Reviewer) -> bool:
    return bot.shares_login or WORKFLOWS in bot.logins


def _timeline(pr: Snapshot) -> list[Comment]:
    """A person may as well reply in the body of a review."""
    reviews = [
        Comment(review.id, review.author, review.body, review.created_at, can_push=review.can_push)
        for review in pr.reviews
        if review.body.strip() and not review.author.is_bot
    ]
    return sorted([*pr.comments, *reviews], key=lambda comment: comment.created_at)


def _is_named(finding: Finding, text: str) -> bool:
    title = _plain(finding.title)
    if len(title) >= SHORTEST_QUOTE and title in text:
        return True
    return bool(finding.line) and f" {_plain(words.place(finding.path, finding.line))} " in f" {text} "


@functools.lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    """Only the words, since a quotation seldom keeps the markup."""
    return " ".join(re.findall(r"[^\W_]+", markdown.normal(text).casefold()))
