"""Puts a question to a reviewer that can be talked to safely, and waits for its answer."""

from __future__ import annotations

import zlib

from sweeploop import markdown, reviewers, words
from sweeploop.errors import UsageError
from sweeploop.github import writes
from sweeploop.github.watch import Watch
from sweeploop.loop.actions.receipt_text import inline
from sweeploop.loop.state import markers
from sweeploop.loop.state.session import Session
from sweeploop.model import Comment, Json
from sweeploop.reviewers import Reviewer

MOST_QUESTIONS = 5  # on one pull request
LONGEST_QUESTION = 4000
POLL = 5.0
_MARK = "<!-- sweeploop:question:"  # at the end, since a command must open its comment


def recheck_question(session: Session, reviewer: Reviewer) -> str | None:
    """About the items that we have answered and that its summary still lists."""
    answered = (item for item in session.items if item.state == "answered")
    stale = [
        f"- {inline(item.finding.title)} ({item.decision})"
        for item in answered
        if item.finding.reviewer == reviewer.name and item.finding.thread is None
    ]
    if not stale:
        return None
    head = session.pull.head[:7]
    opening = f"Do these findings still apply at {head}? Mark those that do not as resolved."
    return "\n".join([opening, *stale[:20]])


def ask(session: Session, reviewer: Reviewer, question: str, *, dry_run: bool) -> Comment | Json:
    """The comment that holds the question, posted now or earlier; or the result that says why there is none."""
    if len(question) > LONGEST_QUESTION:
        problem = f"The question is over {LONGEST_QUESTION} characters."
        raise UsageError("bad_usage", problem, "Shorten it.")
    key = zlib.crc32(f"{reviewer.name} {session.pull.head} {question}".encode(errors="replace"))
    marker = markers.write("question", {"key": key})
    asked = [comment for comment in session.pr.comments if comment.mine and _MARK in comment.body]
    for comment in asked:
        if marker in comment.body:
            return comment
    if len(asked) >= MOST_QUESTIONS:
        limit = words.count(MOST_QUESTIONS, "question")
        message = f"Nothing was posted: this pull request has had its {limit}."
        return {"status": "refused", "message": message}
    safe = reviewers.mute(reviewers.defuse(question), session.settings.bots())
    # The opening words keep the first word of a question from being read as one of the bot's commands.
    text = f"{reviewer.chat} A question; please change no code:\n\n{safe}"
    if dry_run:
        return {"status": "dry_run", "message": f"Would ask {reviewer.name}.", "comment": text}
    return writes.comment(session.client, session.pr, f"{text}\n\n{markers.SIGNATURE}\n{marker}")


def await_answer(session: Session, reviewer: Reviewer, question: Comment, timeout: float) -> Json:
    clock = session.ctx.clock
    deadline = clock.now() + timeout
    watch = Watch(session.client, question.created_at - 1)
    while True:
        for comment in session.pr.comments:
            if comment.id > question.id and _is_an_answer(reviewer, comment):
                message, text = f"{reviewer.name} answered.", reviewer.tidy(comment.body)
                return {"status": "ok", "message": message, "answer": text, "url": comment.url}
        if clock.now() >= deadline:
            message = f"{reviewer.name} has not answered yet. Run the same command again: it will not ask twice."
            return {"status": "waiting", "message": message, "url": question.url}
        clock.sleep(min(POLL, deadline - clock.now()))
        if watch.changed(session.pr):
            session = session.reread()


def _is_an_answer(reviewer: Reviewer, comment: Comment) -> bool:
    """Something said to us, rather than a summary or a note that it is busy."""
    if not reviewer.wrote(comment.author) or not reviewer.tidy(comment.body):
        return False
    report = reviewer.adapter.post(markdown.normal(comment.body))
    return report is None or report.state in (None, "unknown")
