"""Ties the points of a bot's summaries to the threads that say the same, so that each counts once."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from sweeploop import markdown
from sweeploop.model import Snapshot, Thread
from sweeploop.reviewers import prose
from sweeploop.reviewers.adapter import Point
from sweeploop.reviewers.identity import topic
from sweeploop.reviewers.posts import Post, threads_of
from sweeploop.reviewers.reviewer import Reviewer


class _Clue(NamedTuple):
    """One way in which a summary can refer to a thread."""

    kind: Literal["link", "key", "title in file", "title", "line"]
    value: object


class Threads:
    """A reviewer's threads, each read as a point."""

    def __init__(self, reviewer: Reviewer, pr: Snapshot) -> None:
        self._threads = threads_of(reviewer, pr)
        self._points = {_id(thread): _read(reviewer, thread) for thread in self._threads}
        self._by_clue: dict[_Clue, list[Thread]] = defaultdict(list)  # newest first
        for thread in reversed(self._threads):
            for clue in _clues_in(thread, self._points[_id(thread)]):
                self._by_clue[clue].append(thread)
        self._by_review: dict[tuple[int | None, str | None], list[Thread]] = defaultdict(list)
        for thread in self._threads:
            self._by_review[thread.review_id, thread.path].append(thread)
            self._by_review[thread.review_id, None].append(thread)
        self._stems: dict[int, set[str]] = {}
        # Within one post, a thread stands for one point, so a second with its title is not lost.
        self._taken: set[int] = set()
        self._tried: Counter[_Clue] = Counter()  # how many of each clue's threads
        self._retold: set[int] = set()

    def read(self) -> list[tuple[Thread, Point]]:
        return [(thread, self._points[_id(thread)]) for thread in self._threads]

    def absorb(self, post: Post, *, is_current: bool) -> list[Point]:
        """The post's points that no thread stands for. A thread takes from its point what it lacks."""
        self._taken, self._tried = set(), Counter()
        left = []
        for point in post.report.points:
            thread = self._thread_for(point, post)
            if thread is None:
                if not point.thread_id:
                    left.append(point)
                continue
            self._points[_id(thread)] = _completed(self._points[_id(thread)], point)
            if point.closed or not _outlives(post, thread):
                continue
            if not point.thread_id:
                left.append(point)
            elif is_current:
                left.append(self._revived(thread, point))
        return left

    def _revived(self, thread: Thread, link: Point) -> Point:
        own = self._points[_id(thread)]
        body = f"Its thread is resolved, but a later review still lists it as open.\n\n{own.body}"
        revived = Point(own.title, body.strip(), own.severity, thread.path, _line(thread))
        return revived._replace(original=link.original, commit=thread.commit)

    def _thread_for(self, point: Point, post: Post) -> Thread | None:
        if point.unread:
            return None
        if point.retells == "words":
            return self._retold_by(point, post)
        for clue in _clues_from(point, post):
            threads = self._by_clue[clue]
            while self._tried[clue] < len(threads):
                thread = threads[self._tried[clue]]
                if clue.kind == "title in file" and _is_elsewhere(point, post, thread):
                    break
                if clue.kind == "line" and post.commit is None and thread.resolved:
                    break  # it may be a new point on the same line
                self._tried[clue] += 1
                if _id(thread) not in self._taken:
                    self._taken.add(_id(thread))
                    return thread
        return None

    def _retold_by(self, point: Point, post: Post) -> Thread | None:
        said = prose.stems(f"{point.title} {point.body}")
        for thread in self._by_review[post.review_id, point.path][: prose.MOST_RETOLD]:
            if _id(thread) not in self._stems:
                self._stems[_id(thread)] = prose.stems(thread.comments[0].body)
            if _id(thread) not in self._retold and prose.retells(said, self._stems[_id(thread)]):
                self._retold.add(_id(thread))
                return thread
        return None


def _id(thread: Thread) -> int:
    return thread.comments[0].id


def _line(thread: Thread) -> int | None:
    return thread.original_line or thread.line


def _read(reviewer: Reviewer, thread: Thread) -> Point:
    text = markdown.normal(thread.comments[0].body)
    point = reviewer.adapter.thread(text)
    for severity, pattern in reviewer.severity_patterns:
        if re.search(pattern, text):
            return point._replace(severity=severity)
    return point


def _clues_in(thread: Thread, point: Point) -> list[_Clue]:
    return [
        _Clue("link", _id(thread)),
        _Clue("key", point.key),
        _Clue("title in file", (thread.path, topic(point))),
        _Clue("title", topic(point)),
        _Clue("line", (thread.path, _line(thread), thread.commit)),
        _Clue("line", (thread.path, thread.line, None)),  # for a list that names no commit
    ]


def _clues_from(point: Point, post: Post) -> list[_Clue]:
    """The surest first."""
    if point.thread_id:
        return [_Clue("link", point.thread_id)]
    clues = []
    if point.key:
        clues.append(_Clue("key", point.key))
    if point.path:
        clues.append(_Clue("title in file", (point.path, topic(point))))
    if point.retells == "title" or not point.path:
        clues.append(_Clue("title", topic(point)))
    if point.retells == "line":
        clues.append(_Clue("line", (point.path, point.line, post.commit)))
    return clues


def _completed(own: Point, listed: Point) -> Point:
    """With the severity and the title that only the summary gives."""
    if own.severity == "unknown":
        own = own._replace(severity=listed.severity)
    has_new_title = listed.thread_id and listed.title and topic(listed) != prose.gist(own.title)
    if not has_new_title:
        return own
    if own.title.endswith("…"):  # then the body is the whole text
        return own._replace(title=listed.title)
    return own._replace(title=listed.title, body=f"{own.title}. {own.body}".strip())


def _is_elsewhere(point: Point, post: Post, thread: Thread) -> bool:
    """One review does not say a thing twice: the same title on other lines is another instance."""
    line = _line(thread)
    same_review = post.review_id is not None and post.review_id == thread.review_id
    if not (same_review and line and point.line):
        return False
    return not (point.start_line or point.line) <= line <= point.line


def _outlives(post: Post, thread: Thread) -> bool:
    """Whether the bot raised it again after the thread was closed, as far as times can tell."""
    opener, *replies = thread.comments
    closed = thread.resolved
    if closed is None:
        closed = any(reply.mine for reply in replies)
    answers = [reply for reply in replies if reply.author != opener.author]
    last_word = max(comment.created_at for comment in (opener, *answers))
    if not closed or post.at < last_word:
        return False
    if post.review_id is None:  # a summary is edited for many reasons
        return post.commit not in (None, thread.commit)
    is_a_later_look = post.commit != thread.commit or post.at > last_word
    return post.review_id != thread.review_id and is_a_later_look
