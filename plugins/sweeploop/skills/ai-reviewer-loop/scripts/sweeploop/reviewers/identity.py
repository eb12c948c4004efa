"""Ids for findings that have no thread.

Answers on GitHub are filed under them, so two findings must never share one, and how one is made
must never change.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import islice
from typing import Optional

from sweeploop.reviewers import prose
from sweeploop.reviewers.adapter import Point

_Subject = tuple[Optional[str], str]  # a path and the letters of a title

_REVIEW_START = 2000  # characters
_RECENT = 8  # how many earlier findings of the same title a reworded one is compared with


def short_id(*parts: object) -> str:
    from hashlib import sha256

    return sha256(repr(parts).encode()).hexdigest()[:8]


def topic(point: Point) -> str:
    return prose.gist(point.title) or point.title


class Identities:
    """Names one reviewer's points, post by post from the oldest, so that a repeat gets the id it had before."""

    def __init__(self, reviewer: str) -> None:
        self._reviewer = reviewer
        self._by_key: dict[str, str] = {}
        self._by_subject: dict[_Subject, dict[str, Point]] = defaultdict(dict)

    def assign(self, points: list[Point], source: str) -> list[str]:
        """The ids of one post's points. Numbers play no part: lines move and lists are renumbered."""
        alike = Counter(map(_subject, points))
        seen: Counter[object] = Counter()
        ids: dict[str, None] = {}  # a set that keeps its order
        for point in points:
            content = _content(point, source)
            seen[content] += 1
            by_content = short_id(self._reviewer, *content, seen[content])
            if point.unread:
                ids[by_content] = None
                continue
            repeat, fresh = self._candidates(point, by_content, alike[_subject(point)] == 1)
            chosen = next(i for i in (repeat, fresh, short_id(fresh, len(ids))) if i and i not in ids)
            ids[chosen] = None
            self._by_subject[_subject(point)][chosen] = point
            if point.key:
                self._by_key[point.key] = chosen
        return list(ids)

    def _candidates(self, point: Point, by_content: str, is_alone: bool) -> tuple[str | None, str]:
        """The id of the finding that it repeats, if any, and the id that it gets otherwise."""
        keyed = self._by_key.get(point.key)
        earlier = self._by_subject[_subject(point)]
        if not is_alone:
            return keyed, by_content
        if earlier:
            return keyed or _repeated(point, earlier), by_content
        return keyed, short_id(self._reviewer, *_subject(point))  # reworded, it stays itself


def _subject(point: Point) -> _Subject:
    return point.path, topic(point)


def _content(point: Point, source: str) -> tuple[str | None, ...]:
    if not point.unread:
        return (*_subject(point), prose.gist(point.body))
    text = point.body
    if source.startswith("review"):  # unlike a comment, it is not edited in place
        text = text[:_REVIEW_START]
    return (*_subject(point), prose.gist(text), source)


def _repeated(point: Point, earlier: dict[str, Point]) -> str | None:
    """The earlier one of this title that says the same. "Remove the import" can mean another one."""
    recent = islice(reversed(earlier.items()), _RECENT)
    score, best = max((_likeness(point.body, other.body), key) for key, other in recent)
    if score < 0.3:
        return None
    return best


def _likeness(one: str, other: str) -> float:
    names, other_names = _names(one), _names(other)
    if names and other_names and not names & other_names:
        return 0.0
    ours, theirs = _words(one), _words(other)
    if not (ours and theirs):
        return 1.0
    return len(ours & theirs) / len(ours | theirs)


def _names(text: str) -> set[str]:
    return set(re.findall(r"`([^`\n\d][^`\n]*)`", text))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+", text.casefold()))
