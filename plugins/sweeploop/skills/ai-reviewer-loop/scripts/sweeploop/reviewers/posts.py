"""Finds all that a reviewer wrote outside its threads, and has its adapter read it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sweeploop import markdown
from sweeploop.model import Author, Check, Comment, Reaction, Review, Snapshot, Thread
from sweeploop.reviewers import strays
from sweeploop.reviewers.adapter import Report
from sweeploop.reviewers.reviewer import Reviewer
from sweeploop.reviewers.strays import Prompt

ANSWERS = ("reviewed", "clean")


class Post(NamedTuple):
    """A review, a comment or a check, with what it says."""

    report: Report
    source: str  # "review 12": the same through either API
    commit: str | None  # the commit that it is about, if that can be told without a clock
    created_at: float
    at: float  # when it came to say this
    url: str
    text: str = ""
    review_id: int | None = None
    missing: int = 0  # how many of the threads that it announces are not there
    unexplained: bool = False  # it is doubtful, and no finding says why
    movable: bool = False  # `commit` is only GitHub's word for the review, which can move forward
    is_check: bool = False


def threads_of(reviewer: Reviewer, pr: Snapshot) -> list[Thread]:
    return [thread for thread in pr.threads if reviewer.wrote(thread.comments[0].author)]


def posts_of(reviewer: Reviewer, pr: Snapshot) -> list[Post]:
    """Oldest first."""
    threads = threads_of(reviewer, pr)
    found = [*_reviews(reviewer, pr, threads), *comments_of(reviewer, pr), *checks_of(reviewer, pr)]
    found += _description(reviewer, pr, max((post.at for post in found), default=0.0))
    commits = [*(review.commit for review in pr.reviews), pr.pull.head]
    by_start = {commit[:7]: commit for commit in commits if commit}
    found = [_with_full_commit(post, by_start) for post in found]
    return _with_shortfalls(sorted(found, key=lambda post: post.at), threads)


def reactions_of(reviewer: Reviewer, pr: Snapshot) -> list[Reaction]:
    """On the description and on requests for a review. Eyes elsewhere are a coding agent's."""
    found = list(pr.reactions)
    for comment in pr.comments:
        if comment.reactions and reviewer.is_trigger(comment.body):
            found += comment.reactions
    return [reaction for reaction in found if reviewer.wrote(reaction.author)]


def is_by_sweeploop(comment: Comment) -> bool:
    """On anyone's behalf. In CI it shares its account with every other workflow."""
    if "sweeploop:" not in comment.body:
        return False
    return "\nsweeploop:" in "\n" + markdown.comments(markdown.normal(comment.body))


def _read(reviewer: Reviewer, text: str) -> Report | None:
    report = reviewer.adapter.post(text)
    if report is None and reviewer.clean_pattern and re.search(reviewer.clean_pattern, text):
        return Report("clean")
    return report


def _reviews(reviewer: Reviewer, pr: Snapshot, threads: list[Thread]) -> Iterator[Post]:
    opened = {thread.review_id: thread for thread in threads}
    for review in pr.reviews:
        if not reviewer.wrote(review.author):
            continue
        text, thread = markdown.normal(review.body), opened.get(review.id)
        report = None
        if text.strip():
            report = _read(reviewer, text)
        report = report or strays.review(reviewer, review, has_threads=thread is not None)
        if report:
            yield _from_review(review, text, report, thread)


def _from_review(review: Review, text: str, report: Report, thread: Thread | None) -> Post:
    commit = report.commit
    if thread:
        commit = commit or thread.commit  # GitHub can move a review's commit, but not a thread's
        if report.state == "clean":
            report = report._replace(state="reviewed")
    source, at = f"review {review.id}", review.created_at
    post = Post(report, source, commit or review.commit, at, at, review.url, text, review.id)
    return post._replace(movable=not (report.commit or thread))


def comments_of(reviewer: Reviewer, pr: Snapshot) -> Iterator[Post]:
    prompt: Prompt | None = None  # what its next comment would be the reply to
    for comment in pr.comments:
        if not reviewer.wrote(comment.author) or is_by_sweeploop(comment):
            prompt = _prompt(reviewer, comment) or prompt
            continue
        text = markdown.normal(comment.body)
        report = _read(reviewer, text)
        is_a_status = report is not None and report.state is not None
        if report is None and prompt == "request":
            report = reviewer.adapter.answer(text)
        if report is None:
            report = strays.comment(reviewer, text, pr, prompt)
        elif report.chat and prompt not in ("answer", "our question"):
            report = strays.chat(reviewer, text, pr) or report
        if prompt not in ("question", "our question") or not is_a_status:
            prompt = None
        if report:
            source, at = f"comment {comment.id}", max(comment.created_at, comment.updated_at)
            yield Post(report, source, report.commit, comment.created_at, at, comment.url, text)


def _prompt(reviewer: Reviewer, comment: Comment) -> Prompt | None:
    if reviewer.is_asked_by(comment):
        return "request"
    if "<!-- sweeploop:question" in comment.body and reviewer.is_mentioned_in(comment.body):
        return "our question"
    if not comment.author.is_bot and reviewer.is_mentioned_in(comment.body):
        return "question"
    if "<!-- sweeploop:answer" in comment.body:
        return "answer"
    return None


def is_review_check(reviewer: Reviewer, check: Check) -> bool:
    """Any workflow can borrow a check's name, so the app counts too."""
    if not reviewer.wrote(Author(check.app, is_bot=True)):
        return False
    name = reviewer.adapter.check_name
    return bool(name and re.search(name, check.name, re.IGNORECASE))


def checks_of(reviewer: Reviewer, pr: Snapshot) -> Iterator[Post]:
    head = pr.pull.head
    for check in pr.checks:
        if is_review_check(reviewer, check):
            text, url = markdown.normal(check.summary), check.url or pr.pull.ref.url
            report = reviewer.adapter.check(check._replace(summary=text))
            yield Post(report, f"check {head}", head, check.at, check.at, url, text, is_check=True)


def _description(reviewer: Reviewer, pr: Snapshot, at: float) -> list[Post]:
    """An edit of the description has no time of its own, so it counts only if it names its commit."""
    report = reviewer.adapter.description(markdown.normal(pr.pull.body))
    if report is None or report.commit is None:
        return []
    return [Post(report, "description", report.commit, at, at, pr.pull.ref.url)]


def _with_full_commit(post: Post, by_start: dict[str, str]) -> Post:
    """Bots abbreviate. The head and the reviews tell the rest, which mapping a line needs."""
    if post.commit and by_start.get(post.commit[:7], "").startswith(post.commit):
        return post._replace(commit=by_start[post.commit[:7]])
    return post


def _with_shortfalls(posts: list[Post], threads: list[Thread]) -> list[Post]:
    census = _Census(posts, threads)
    checked = []
    for post in posts:
        missing = census.missing(post)
        unexplained = post.report.doubtful and not missing and not census.has_findings(post)
        checked.append(post._replace(missing=missing, unexplained=unexplained))
    return checked


class _Census:
    """The findings that exist, to compare with the numbers that the bot states."""

    def __init__(self, posts: list[Post], threads: list[Thread]) -> None:
        counting = {post.review_id: post for post in posts if post.review_id and post.report.threads}
        self._counted_commits = {post.commit for post in counting.values()}
        self._thread_ids = {thread.comments[0].id for thread in threads}
        self._in_review = Counter(thread.review_id for thread in threads)
        self._uncounted = Counter(t.commit for t in threads if t.review_id not in counting)
        self._listed: Counter[str | None] = Counter()
        self._faulted_commits = {thread.commit for thread in threads}
        for post in posts:
            for point in post.report.points:
                commit = point.commit or post.commit
                if not point.thread_id:
                    self._listed[commit] += 1
                if not point.closed:
                    self._faulted_commits.add(commit)

    def missing(self, post: Post) -> int:
        linked = [p.thread_id for p in post.report.points if p.thread_id and not p.closed]
        dangling = sum(thread_id not in self._thread_ids for thread_id in linked)
        if post.review_id:
            found = self._in_review[post.review_id] + self._uncounted[post.commit]
        elif post.commit in self._counted_commits:  # a review's own number is the better one
            return dangling
        else:  # a check or a summary counts findings of every kind
            found = self._uncounted[post.commit] + self._listed[post.commit]
        return max(post.report.threads - found, dangling)

    def has_findings(self, post: Post) -> bool:
        if self._in_review[post.review_id] or not all(point.closed for point in post.report.points):
            return True
        if post.commit:
            return post.commit in self._faulted_commits
        return bool(self._faulted_commits)
