"""What people ask for: in threads, in reviews and on the conversation."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sweeploop import markdown
from sweeploop.model import Author, Comment, Finding, Review, Snapshot
from sweeploop.reviewers import collect, posts, prose, roster
from sweeploop.reviewers.adapter import Point
from sweeploop.reviewers.identity import short_id
from sweeploop.reviewers.reviewer import Reviewer

_PRAISE = (
    r"lgtm|sgtm|looks?|good|great|fine|nice|work|job|to|me|all|approved?|approving|ship|it|this"
    r"|thanks?|you|ok(?:ay)?|now|overall|very|much|perfect|awesome|excellent|well|done|shipit"
    r"|thumbsup|tada|rocket|cc"
)
_LONGEST_TRIGGER = 5  # words
_COMMAND = r"/[a-z][\w-]*(?: .*)?"  # to a bot or a workflow, such as "/retest"


def people(pr: Snapshot, bots: Sequence[Reviewer] = roster.KNOWN) -> list[Finding]:
    """People's threads, and their reviews and comments that say more than "looks good"."""

    def is_person(author: Author) -> bool:
        return not author.is_bot and not any(reviewer.wrote(author) for reviewer in bots)

    found = []
    for thread in pr.threads:
        opener = thread.comments[0]
        if is_person(opener.author):
            found.append(collect.in_thread(_name(opener), _as_written(opener.body), thread))
    for review in pr.reviews:
        if is_person(review.author) and _says_something(review):
            found.append(_without_thread("review", review)._replace(commit=review.commit))
    for comment in pr.comments:
        if is_person(comment.author) and _says_something(comment) and _is_for_us(comment, pr, bots):
            found.append(_without_thread("comment", comment))
    return [finding._replace(from_person=True) for finding in found]


def _name(post: Comment | Review) -> str:
    return post.author.login or "ghost"


def _says_something(post: Comment | Review) -> bool:
    if post.mine:
        return False
    said = markdown.without(markdown.without_quotes(markdown.normal(post.body)), "comment")
    words = re.findall(r"[^\W\d_]+", re.sub(r"@[\w-]+", "", said.lower()))
    return not all(re.fullmatch(_PRAISE, word) for word in words)


def _is_for_us(comment: Comment, pr: Snapshot, bots: Sequence[Reviewer]) -> bool:
    """Not the author's own note, a teammate's receipt, or something said to a bot."""
    said = comment.body.strip()
    by_the_author = comment.author.login != "" and comment.author == pr.pull.author
    if by_the_author or posts.is_by_sweeploop(comment) or re.fullmatch(_COMMAND, said):
        return False
    for bot in (*roster.KNOWN, *bots):
        is_only_a_trigger = bot.is_trigger(said) and len(said.split()) <= _LONGEST_TRIGGER
        if is_only_a_trigger or bot.is_mentioned_in(said.partition(" ")[0]):
            return False
    return True


def _without_thread(kind: str, post: Comment | Review) -> Finding:
    finding = collect.made(short_id(kind, post.id), _name(post), _as_written(post.body))
    return finding._replace(created_at=post.created_at, url=post.url)


def _as_written(body: str) -> Point:
    """A person's words keep their pictures and markup. Only hidden text goes."""
    text, suggestion = prose.take_suggestion(markdown.without(markdown.normal(body), "comment"))
    title, rest = prose.first_sentence(text.strip())
    return Point(title or "Suggested change", rest, suggestion=suggestion, original=body)
