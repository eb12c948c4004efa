"""Ids for findings that have no thread. Answers are filed under them, so two findings must never share one."""

from __future__ import annotations

import re
from collections import Counter

from sweeploop.reviewers import prose
from sweeploop.reviewers.adapter import Item

_RECENT = 8  # how many earlier findings of the same title a reworded one is compared with


def short_id(*parts: object) -> str:
    from hashlib import sha256

    return sha256(repr(parts).encode()).hexdigest()[:8]


def topic(item: Item) -> str:
    return prose.gist(item.title) or item.title


class Identities:
    """Names one reviewer's items, post by post from the oldest, so that a repeat gets the id it had before."""

    def __init__(self, reviewer: str) -> None:
        self._reviewer = reviewer
        self._by_key: dict[str, str] = {}
        self._by_topic: dict[tuple[str | None, str], dict[str, Item]] = {}

    def assign(self, items: list[Item], source: str) -> list[str]:
        """The ids of one post's items. Numbers play no part, since lines move and lists are renumbered."""
        alike = Counter((item.path, topic(item)) for item in items)
        seen: Counter[object] = Counter()
        ids: dict[str, None] = {}
        for item in items:
            subject = (item.path, topic(item))
            content = (*subject, prose.gist(item.body), *[source] * item.unread)
            seen[content] += 1
            fresh = short_id(self._reviewer, *content, seen[content])
            if item.unread:
                ids[fresh] = None
                continue
            earlier = self._by_topic.setdefault(subject, {})
            if not earlier and alike[subject] == 1:  # then it may be reworded in place and stay itself
                fresh = short_id(self._reviewer, *subject)
            repeat = self._by_key.get(item.key) or (_repeated(item, earlier) if alike[subject] == 1 else None)
            chosen = next(i for i in (repeat, fresh, short_id(fresh, len(ids))) if i and i not in ids)
            ids[chosen], earlier[chosen] = None, item
            if item.key:
                self._by_key[item.key] = chosen
        return list(ids)


def _repeated(item: Item, earlier: dict[str, Item]) -> str | None:
    """The earlier finding of this title that says the same. "Remove the unused import" can mean another one."""
    recent = [pair for pair, _ in zip(reversed(earlier.items()), range(_RECENT))]
    score, best = max(((_likeness(item.body, other.body), key) for key, other in recent), default=(0.0, None))
    return best if score >= 0.3 else None


def _likeness(one: str, other: str) -> float:
    names, other_names = (set(re.findall(r"`([^`\n\d][^`\n]*)`", text)) for text in (one, other))
    if names and other_names and not names & other_names:
        return 0.0
    ours, theirs = (set(re.findall(r"[^\W\d]+", text.casefold())) for text in (one, other))
    return len(ours & theirs) / len(ours | theirs) if ours and theirs else 1.0
