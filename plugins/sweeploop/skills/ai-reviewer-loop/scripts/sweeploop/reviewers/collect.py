"""A reviewer's findings from every place, each once, with an id that is the same on every machine."""

from __future__ import annotations

from sweeploop import words
from sweeploop.model import Finding, Snapshot, Thread
from sweeploop.reviewers import titles
from sweeploop.reviewers.adapter import Point, unread
from sweeploop.reviewers.identity import Identities, short_id
from sweeploop.reviewers.matching import Threads
from sweeploop.reviewers.posts import ANSWERS, Post, posts_of
from sweeploop.reviewers.reviewer import Reviewer

_WARNING_WIDTH = 6000
_ONCE_ANSWERED = "Once answered, it counts as the bot's review; if it is none, answer needs_human"


def findings(reviewer: Reviewer, pr: Snapshot) -> list[Finding]:
    """Those in threads, resolved or not, then those that only a review, comment or check holds."""
    threads = Threads(reviewer, pr)
    posts = posts_of(reviewer, pr)
    last_answer = next((post for post in reversed(posts) if post.report.state in ANSWERS), None)
    identities = Identities(reviewer.name)
    loose: dict[str, Finding] = {}
    for post in posts:
        is_current = post is last_answer or post.commit == pr.pull.head
        points = threads.absorb(post, is_current=is_current)
        # Once a later review has come, a shortfall is more likely a deleted thread than a missed one.
        if is_current and (post.missing or post.unexplained):
            points.append(_shortfall(reviewer, post))
        for finding_id, point in zip(identities.assign(points, post.source), points):
            if point.closed:
                loose.pop(finding_id, None)
            else:
                finding = _in_post(finding_id, reviewer.name, point, post)
                loose[finding_id] = _dated(finding, post, loose.get(finding_id), pr.pull.head)
    in_threads = [in_thread(reviewer.name, point, thread) for thread, point in threads.read()]
    return [*in_threads, *loose.values()]


def _shortfall(reviewer: Reviewer, post: Post) -> Point:
    title = "The review has reservations, but lists no finding"
    if post.missing:
        announced = words.count(post.missing, "inline comment")
        title = f"The review announces {announced} that the pull request does not have"
    return unread(title, post.text, reviewer.adapter.noise)


def _dated(finding: Finding, post: Post, earlier: Finding | None, head: str) -> Finding:
    """A repeat keeps its first time. A list that was rewritten for this head says it all anew."""
    said_at = post.created_at
    if finding.commit == head:
        said_at = post.at
    if earlier:
        return finding._replace(created_at=earlier.created_at, repeated_at=said_at)
    if said_at > post.created_at:
        return finding._replace(created_at=said_at, repeated_at=said_at)
    return finding._replace(created_at=said_at)


def _in_post(finding_id: str, name: str, point: Point, post: Post) -> Finding:
    if post.report.in_prose:
        point = point._replace(title=f"{point.title}. {_ONCE_ANSWERED}")
    return made(finding_id, name, point)._replace(url=post.url, commit=point.commit or post.commit)


def in_thread(name: str, point: Point, thread: Thread) -> Finding:
    comment = thread.comments[0]
    point = point._replace(path=thread.path, original=comment.body)
    if thread.line:
        point = point.on_lines(thread.start_line, thread.line)
    else:
        point = point.on_lines(thread.original_start_line, thread.original_line)
    finding = made(short_id("thread", comment.id), name, point)
    return finding._replace(
        commit=thread.commit,
        created_at=comment.created_at,
        url=comment.url,
        thread=thread,
    )


def made(finding_id: str, name: str, point: Point) -> Finding:
    title, body = point.title, point.body
    if not point.unread:
        title, body = titles.shown(title, body)
    elif len(body) > _WARNING_WIDTH:
        body = body[:_WARNING_WIDTH].rstrip()
        body += f"…\n\nRead the rest with fetch_threads --detail {finding_id}"
    return Finding(
        finding_id,
        name,
        point.severity,
        title,
        body,
        path=point.path,
        line=point.line,
        start_line=point.start_line,
        suggestion=point.suggestion,
        original=point.original,
        unread=point.unread,
    )
