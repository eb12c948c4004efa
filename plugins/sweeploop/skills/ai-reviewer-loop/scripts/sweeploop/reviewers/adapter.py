"""What an adapter returns, and the helpers that adapters share.

An adapter knows one bot's layouts and nothing else. Authors, times, ids and merging are the callers' work.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from sweeploop import markdown, words
from sweeploop.model import Check
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.prose import Noise

PRIORITIES = {"p0": "critical", "p1": "high", "p2": "medium", "p3": "low"}
LEVELS = {level: level for level in ("critical", "high", "medium", "low")}
SHA = r"([0-9a-f]{7,40})\b"
PLACE = r"(?P<path>[^`*\n]{1,300}?):L?(?P<first>\d{1,9})(?:[-–]L?(?P<last>\d{1,9}))?"
BLOB = (
    r"https://[^/\s]+/[^/\s]+/[^/\s]+/blob/(?P<commit>[0-9a-f]{7,40})/(?P<path>[^\s#?]{1,300})"
    r"(?:\?plain=1)?(?:#L(?P<first>\d{1,9})(?:C\d+)?(?:-L(?P<last>\d{1,9}))?)?"
)
ACKNOWLEDGED = "acknowledged"  # it heard a request, which it says even when there is nothing left to review
FINISHED = "finished"  # it ended a run without saying what it found

_UNREAD_WIDTH = 2000
_REFUSALS = (
    ("skipped", r"too many files|too large|exceed\w* (?:the maximum|\d)|larger than the review limit"),
    ("quota", r"again tomorrow"),
    ("rate_limited", r"rate.limit|review limit reached|review budget"),
    (
        "quota",
        r"quota|(?:usage|spend(?:ing)?|monthly|line)(?: review)? (?:limit|cap)|credits"
        r"|trial (?:has )?(?:ended|expired)",
    ),
    (
        "failed",
        r"encountered an error|went wrong|timed out|review failed|run cancell?ed|failed to (?:run|review|complete)",
    ),
    ("skipped", r"\bskipped\b|not reviewed|unable to review"),
)


class Item(NamedTuple):
    """One finding, as its bot wrote it."""

    title: str
    body: str = ""
    severity: str = "unknown"
    path: str | None = None
    line: int | None = None
    start_line: int | None = None
    suggestion: str | None = None
    original: str = ""
    commit: str | None = None  # if the item names its own
    key: str = ""  # the bot's own id for it
    thread_id: int | None = None  # set if this only points to the thread that starts with that comment
    retells: str = ""  # "title", "line" or "words": what alone may tie it to a thread, when the rest is unreliable
    closed: bool = False  # the bot struck it out
    unread: bool = False

    def at(self, place: re.Match[str] | None, path: str | None = None) -> Item:
        """Placed by a match with groups named like those of PLACE or BLOB."""
        found = place.groupdict() if place else {}
        first = int(found.get("first") or 0)
        last = int(found.get("last") or first)
        path = (found.get("path") or path or "").strip()
        if found.get("commit"):
            from urllib.parse import unquote

            path = unquote(path)
        start = first if 0 < first < last else None
        return self._replace(path=path or None, line=last or None, start_line=start, commit=found.get("commit"))


class Report(NamedTuple):
    """What one review, comment or check says."""

    state: str | None = None  # a reviewer's state, ACKNOWLEDGED or FINISHED; None if it tells nothing
    commit: str | None = None  # only if the text names it
    items: tuple[Item, ...] = ()
    threads: int = 0  # how many it says that it opened
    reason: str = ""
    wait: float | None = None  # the cooldown, in seconds
    lasting: bool = False  # it holds for later commits too
    doubtful: bool = False  # its prose stops short of approval, so without findings it has to be read


def plain_check(check: Check) -> Report:
    """A check tells that a bot is working or gave up. Its colour alone never tells that a review took place."""
    if check.conclusion is None:
        return Report("in_progress")
    broke = check.conclusion in ("failure", "error", "timed_out", "cancelled", "startup_failure")
    otherwise = "failed" if broke else "skipped" if check.conclusion == "skipped" else None
    return refusal(check.summary or f"Its check ended as {check.conclusion}.", otherwise)


class Adapter(NamedTuple):
    """Every text comes through `markdown.normal`. A reader returns None for a text that it does not recognise."""

    thread: Callable[[str], Item]  # a thread's first comment
    post: Callable[[str], Report | None]  # a review's body or a comment on the conversation
    noise: Noise = Noise()
    check_name: str = ""  # a pattern that tells its review check from the app's other checks
    check: Callable[[Check], Report] = plain_check
    description: Callable[[str], Report | None] | None = None  # for a bot that writes into the description
    clean_reaction: str = ""  # on the description, it means that a run found nothing
    acceptance: str = ""  # a pattern for the markers with which its reply drops a finding


def item(text: str, noise: Noise, *, title: str = "", severity: str = "unknown") -> Item:
    """A finding from its text. Without a `title`, its opening heading, bold phrase or sentence becomes one."""
    rest, suggestion = prose.take_suggestion(prose.visible(text, noise))
    if not title:
        title, rest = prose.leading_title(rest)
    body = prose.flat(rest)
    if title:
        title = prose.as_title(title)
    else:
        title, body = prose.first_sentence(body)
        title = title.rstrip(".:。")
    title = title or ("Suggested change" if suggestion is not None else "Comment without text")
    return Item(title, body, severity, suggestion=suggestion, original=text.strip())


def grade(word: str | None, scale: Mapping[str, str]) -> str:
    return scale.get((word or "").strip().lower(), "unknown")


def first(pattern: str, text: str) -> str | None:
    """The first group of the first match."""
    match = re.search(pattern, text)
    return match[1] if match else None


def number(pattern: str, text: str) -> int:
    return int(first(pattern, text) or 0)


def opening(text: str) -> str:
    """How a post begins, as one line without markup. Notices are matched here, since findings can quote them."""
    start = prose.readable(markdown.unquote(markdown.without(text, "comment").lstrip()[:3000]), Noise())
    start = re.sub(r"\[!\w+\]|\*\*|(?m:^#+ )", "", re.sub(r"\[([^\[\]]*)\]\([^()\s]*\)", r"\1", start))
    return re.sub(r"^[^A-Za-z0-9]+", "", " ".join(start.replace("’", "'").split()))[:600]


def refusal(text: str, otherwise: str | None = "skipped") -> Report:
    """Why a bot did not review, from a text that is known to be its notice."""
    said = opening(text)
    state = next((state for state, pattern in _REFUSALS if re.search(pattern, said, re.IGNORECASE)), otherwise)
    wait = _wait(said) if state == "rate_limited" else None
    return Report(state, reason=words.one_line(said) if state else "", wait=wait)


def _wait(text: str) -> float | None:
    amount = r"(\d{1,6}) (day|hour|minute|second)s?"
    stated = first(rf"(?i)\b(?:wait|in|after):? ((?:{amount}(?:,? and |, | )?)+)", text)
    seconds = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
    return sum(int(n) * seconds[unit] for n, unit in re.findall(amount, stated.lower())) if stated else None


def unread(title: str, text: str, noise: Noise) -> Item:
    """A part of a review that we could not take apart, for the agent to read as it is."""
    body = prose.readable(text, noise)
    body = body if len(body) <= _UNREAD_WIDTH else body[:_UNREAD_WIDTH].rstrip() + "…"
    return Item(title, body, original=text.strip(), unread=True)


def counted(items: list[Item], stated: int, label: str, text: str, noise: Noise) -> list[Item]:
    """`items`, and a warning if the bot counted more than we found."""
    if len(items) >= stated:
        return items
    title = f'"{words.one_line(label, 80)}" lists {words.count(stated, "finding")}, but {len(items)} could be read'
    return [*items, unread(title, text, noise)]


def unknown_folds(text: str, noise: Noise, known: str = "") -> list[Item]:
    """A warning for each fold that is neither boilerplate nor `known`."""
    return [
        unread(f'Unknown section "{words.one_line(fold.label, 80)}"', fold.inner, noise)
        for fold in folds.top(prose.visible(text, noise))
        if not fold.named(known) and prose.flat(fold.inner)
    ]


def verdict(
    items: list[Item], *, clean: bool, commit: str | None = None, threads: int = 0, doubtful: bool = False
) -> Report:
    """A finished review. A headline that says "clean" counts only if nothing beneath it says otherwise."""
    nothing = clean and not threads and all(entry.closed for entry in items)
    return Report("clean" if nothing else "reviewed", commit, tuple(items), threads, doubtful=doubtful)
