"""Finds all that a reviewer wrote outside its threads, and has its adapter read it."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from sweeploop import markdown
from sweeploop.model import Author, Check, Json, Reaction, Review, Snapshot, Thread
from sweeploop.reviewers import prose, roster
from sweeploop.reviewers.adapter import Report, unread
from sweeploop.reviewers.reviewer import Reviewer, plain_login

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
    movable: bool = False  # `commit` is only what GitHub says of the review, which it can move forward


def threads_of(reviewer: Reviewer, pr: Snapshot) -> list[Thread]:
    return [thread for thread in pr.threads if reviewer.wrote(thread.comments[0].author)]


def posts_of(reviewer: Reviewer, pr: Snapshot) -> list[Post]:
    """Oldest first."""
    threads = threads_of(reviewer, pr)
    opened = {thread.review_id: thread for thread in threads}
    reviews = [_review(reviewer, r, opened.get(r.id)) for r in pr.reviews if reviewer.wrote(r.author)]
    found = [*filter(None, reviews), *_comments(reviewer, pr), *_checks(reviewer, pr)]
    found += _description(reviewer, pr, max((post.at for post in found), default=0.0))
    commits = {commit[:7]: commit for commit in (*(r.commit for r in pr.reviews), pr.pull.head) if commit}
    found = [post._replace(commit=post.commit and _in_full(post.commit, commits)) for post in found]
    return _with_missing(sorted(found, key=lambda post: post.at), threads)


def reactions_of(reviewer: Reviewer, pr: Snapshot) -> list[Reaction]:
    """On the description and on requests for a review. Eyes on any other comment are a coding agent's."""
    found = [reaction for reaction in pr.reactions if reviewer.wrote(reaction.author)]
    for comment in pr.comments:
        own = [reaction for reaction in comment.reactions if reviewer.wrote(reaction.author)]
        found += own if own and reviewer.is_trigger(comment.body) else []
    return found


def present(pr: Snapshot, bots: Json) -> list[Reviewer]:
    """The bots that have reviewed this pull request, and the known ones that show signs of meaning to."""
    reviewed = {thread.comments[0].author for thread in pr.threads}
    reviewed |= {review.author for review in pr.reviews if review.body.strip()}
    others = {comment.author for comment in pr.comments} | {Author(check.app, True) for check in pr.checks}
    others |= {r.author for reactions in (pr.reactions, *(c.reactions for c in pr.comments)) for r in reactions}
    known = roster.everyone(bots)
    found = [
        reviewer
        for reviewer in known
        if any(map(reviewer.wrote, [*reviewed, *pr.requested]))
        or (any(map(reviewer.wrote, others)) and _gave_a_sign(reviewer, pr))
    ]
    # A workflow that approves every pull request has reviewed nothing.
    critics = {t.comments[0].author for t in pr.threads} | {r.author for r in pr.reviews if r.state != "APPROVED"}
    strangers = {a.login for a in reviewed & critics if a.is_bot and not any(reviewer.wrote(a) for reviewer in known)}
    return found + [roster.stranger(login) for login in sorted(set(map(plain_login, strangers)))]


def owns_check(check: Check, bots: Json) -> bool:
    """Whether a check is a reviewer's, and so tells nothing about the build."""
    app = Author(check.app, is_bot=True)
    owners = (reviewer for reviewer in roster.everyone(bots) if reviewer.wrote(app))
    return any(reviewer.module == roster.FALLBACK or _is_review_check(reviewer, check) for reviewer in owners)


def _gave_a_sign(reviewer: Reviewer, pr: Snapshot) -> bool:
    """Vendors' coding agents use the same logins, so only a post that the adapter knows is a sign."""
    posts = [*_comments(reviewer, pr), *_checks(reviewer, pr)]
    if reviewer.shares_login:
        posts = [post for post in posts if post.report.state or not any(item.unread for item in post.report.items)]
    return any(post.report.state != "unknown" for post in posts) or bool(reactions_of(reviewer, pr))


def _read(reviewer: Reviewer, text: str) -> Report | None:
    report = reviewer.adapter.post(text)
    if report is None and reviewer.clean_pattern and re.search(reviewer.clean_pattern, text):
        return Report("clean")
    return report


def _review(reviewer: Reviewer, review: Review, thread: Thread | None) -> Post | None:
    text = markdown.normal(review.body)
    report = _read(reviewer, text) if text.strip() else None
    report = report or _unrecognised(reviewer, review, text, has_threads=thread is not None)
    if report is None:
        return None
    if thread and report.state == "clean":
        report = report._replace(state="reviewed")
    # GitHub can move a review's commit forward, but not that of its threads.
    commit = report.commit or (thread.commit if thread else None) or review.commit
    at = review.created_at
    return Post(
        report,
        f"review {review.id}",
        commit,
        at,
        at,
        review.url,
        text,
        review.id,
        movable=not (report.commit or thread),
    )


def _unrecognised(reviewer: Reviewer, review: Review, text: str, *, has_threads: bool) -> Report | None:
    noise = reviewer.adapter.noise
    said = prose.readable(text, noise)
    is_cover_note = (has_threads or review.state == "APPROVED") and not _cites_code(said)
    if reviewer.module == roster.FALLBACK and is_cover_note:  # we know none of its layouts, so that must not warn
        return Report("reviewed")
    if not said:
        return None
    warning = unread("A review in a layout that sweeploop does not know", text, noise)
    if has_threads:
        return Report("reviewed", items=(warning,))
    return Report("unknown", items=(warning,), reason="Its review is in a layout that sweeploop does not know.")


def _comments(reviewer: Reviewer, pr: Snapshot) -> list[Post]:
    """One that cannot be read is taken for a review if it cites code, unless it answers someone."""
    found, addressed = [], False
    for comment in pr.comments:
        if not reviewer.wrote(comment.author):
            mentions = any(handle in comment.body.lower() for handle in reviewer.handles)
            addressed = not reviewer.is_trigger(comment.body) if mentions and not comment.author.is_bot else addressed
            continue
        text, noise = markdown.normal(comment.body), reviewer.adapter.noise
        report = _read(reviewer, text)
        if not report and addressed:
            addressed = False  # one question, one answer
        elif not report and reviewer.module != roster.FALLBACK and _cites_code(prose.readable(text, noise)):
            report = Report(items=(unread("A comment in a layout that sweeploop does not know", text, noise),))
        if report:
            at = max(comment.created_at, comment.updated_at)
            found.append(
                Post(report, f"comment {comment.id}", report.commit, comment.created_at, at, comment.url, text)
            )
    return found


def _cites_code(text: str) -> bool:
    return re.search(r"\w\.[A-Za-z]\w{0,9}(?::|#L)\d", text) is not None


def _is_review_check(reviewer: Reviewer, check: Check) -> bool:
    """Any workflow can borrow a check's name, so the app counts too."""
    name = reviewer.adapter.check_name if reviewer.wrote(Author(check.app, is_bot=True)) else ""
    return bool(name and re.search(name, check.name, re.IGNORECASE))


def _checks(reviewer: Reviewer, pr: Snapshot) -> list[Post]:
    found, head = [], pr.pull.head
    for check in pr.checks:
        if _is_review_check(reviewer, check):
            text = markdown.normal(check.summary)
            report = reviewer.adapter.check(check._replace(summary=text))
            found.append(Post(report, f"check {head}", head, check.at, check.at, check.url or pr.pull.ref.url, text))
    return found


def _description(reviewer: Reviewer, pr: Snapshot, at: float) -> list[Post]:
    """An edit of the description has no time of its own, so it counts only if it names its commit."""
    read = reviewer.adapter.description
    report = read(markdown.normal(pr.pull.body)) if read else None
    return [Post(report, "description", report.commit, at, at, pr.pull.ref.url)] if report and report.commit else []


def _in_full(commit: str, commits: dict[str, str]) -> str:
    """Bots abbreviate. The head and the reviews tell the rest, which mapping a line needs."""
    full = commits.get(commit[:7], commit)
    return full if full.startswith(commit) else commit


def _with_missing(posts: list[Post], threads: list[Thread]) -> list[Post]:
    """Compare the numbers that the bot states with the threads that exist."""
    ids = {thread.comments[0].id for thread in threads}
    counting = {post.review_id for post in posts if post.review_id and post.report.threads}
    counted_commits = {post.commit for post in posts if post.review_id in counting}
    by_review = Counter(thread.review_id for thread in threads)
    loose = Counter(thread.commit for thread in threads if thread.review_id not in counting)
    listed = Counter(i.commit or post.commit for post in posts for i in post.report.items if not i.thread_id)
    explained = {thread.commit for thread in threads}
    explained |= {i.commit or post.commit for post in posts for i in post.report.items if not i.closed}
    checked = []
    for post in posts:
        if post.review_id:
            short = post.report.threads - by_review[post.review_id] - loose[post.commit]
        else:  # a check or a summary counts findings of every kind, and a review's own number is the better one
            short = (
                0 if post.commit in counted_commits else post.report.threads - loose[post.commit] - listed[post.commit]
            )
        dangling = sum(1 for i in post.report.items if i.thread_id and not i.closed and i.thread_id not in ids)
        missing = max(short, dangling)
        has_findings = post.commit in explained if post.commit else bool(explained)
        has_findings = has_findings or by_review[post.review_id] > 0 or not all(i.closed for i in post.report.items)
        unexplained = post.report.doubtful and not (missing or has_findings)
        checked.append(post._replace(missing=missing, unexplained=unexplained))
    return checked
