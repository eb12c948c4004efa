"""What an adapter returns, and the helpers that adapters share.

An adapter knows one bot's layouts and nothing else. Authors, times, ids and merging are the
callers' work.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple, Union

from sweeploop import markdown, words
from sweeploop.model import Check, ReviewerState, Severity
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.prose import Noise

# Beside a reviewer's states, one post can say that the bot heard a request (which it does even
# with nothing left to review), or that it ended a run without saying what it found.
Said = Union[ReviewerState, Literal["acknowledged", "finished"]]
# What gets a review out of a bot that skipped: its usual trigger, or the one for a full review.
Remedy = Literal["ask", "insist"]
Scale = Mapping[str, Severity]

PRIORITIES: Scale = {"p0": "critical", "p1": "high", "p2": "medium", "p3": "low"}
LEVELS: Scale = {"critical": "critical", "high": "high", "medium": "medium", "low": "low"}
SHA = r"([0-9a-f]{7,40})\b"
PLACE = r"(?P<path>[^`*\n]{1,300}?):L?(?P<first>\d{1,9})(?:[-–]L?(?P<last>\d{1,9}))?"
BLOB = (
    r"https://[^/\s]+/[^/\s]+/[^/\s]+/blob/(?P<commit>[0-9a-f]{7,40})/(?P<path>[^\s#?]{1,300})"
    r"(?:\?plain=1)?(?:#L(?P<first>\d{1,9})(?:C\d+)?(?:-L(?P<last>\d{1,9}))?)?"
)
STRAY_TEXT = "Text in the review that is not in the layout of a finding"

_TOO_LARGE = r"too many files|too large|exceed\w* (?:the maximum|\d)|larger than the review limit"
# The first that matches a notice decides.
_REFUSALS: tuple[tuple[ReviewerState, str], ...] = (
    ("quota", r"\b(?:week|month)ly\b[\w -]{0,30}\b(?:limit|cap|budget|allowance)"),
    ("skipped", _TOO_LARGE),
    ("quota", r"(?:again|until) (?:tomorrow|next week|next month)"),
    ("quota", r"\b(?:limit|allowance|budget|reviews)\b[^$€£]{0,40}\b(?:for the|this|next|per) (?:week|month|billing)"),
    ("rate_limited", r"rate.limit|review limit reached|review budget"),
    ("quota", r"quota|(?:usage|spend(?:ing)?|line)(?: review)? (?:limit|cap)|credits"),
    ("quota", r"trial (?:has )?(?:ended|expired)"),
    ("failed", r"encountered an error|went wrong|timed out|review failed|run cancell?ed"),
    ("failed", r"failed to (?:run|review|complete)"),
    ("skipped", r"\bskipped\b|not reviewed|unable to review"),
)
_ONLY_ON_REQUEST = (
    r"\bauto(?:matic)?(?: \w+)? reviews? (?:are|is|was|were)\b|\bdraft\b"
    r"|\b(?:base|target) branch|\btrigger a (?:\w+ )?review|\A(?:review )?skipped\W*\Z"
)
_BROKEN = ("failure", "error", "timed_out", "cancelled", "startup_failure")
_SECONDS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}


class Point(NamedTuple):
    """One finding, as its bot wrote it. Without a thread, its id comes from `title` and `body`."""

    title: str
    body: str = ""
    severity: Severity = "unknown"
    path: str | None = None
    line: int | None = None
    start_line: int | None = None
    suggestion: str | None = None
    original: str = ""
    commit: str | None = None  # if it names its own
    key: str = ""  # the bot's own id for it
    thread_id: int | None = None  # if it only refers to the thread that starts with that comment
    retells: Literal["title", "line", "words"] | None = None  # what alone may tie it to a thread
    closed: bool = False  # the bot struck it out
    unread: bool = False

    def at(self, place: re.Match[str] | None, path: str | None = None) -> Point:
        """Placed by a match with groups named like those of PLACE or BLOB."""
        found = {}
        if place:
            found = place.groupdict()
        path = (found.get("path") or path or "").strip()
        if found.get("commit"):
            from urllib.parse import unquote

            path = unquote(path)
        first = int(found.get("first") or 0)
        last = int(found.get("last") or first)
        return self._replace(path=path or None, commit=found.get("commit")).on_lines(first, last)

    def on_lines(self, first: int | None, last: int | None) -> Point:
        if first and last and first < last:
            return self._replace(start_line=first, line=last)
        return self._replace(start_line=None, line=last or None)


class Report(NamedTuple):
    """What one review, comment or check says."""

    state: Said | None = None  # None if it tells nothing
    commit: str | None = None  # only if the text names it
    points: tuple[Point, ...] = ()
    threads: int = 0  # how many it says that it opened
    reason: str = ""
    wait: float | None = None  # the cooldown, in seconds
    remedy: Remedy | None = None
    lasting: bool = False  # it holds for later commits too
    doubtful: bool = False  # its prose stops short of approval, so without findings it is read
    chat: bool = False  # a reply in conversation, which is no review but may hold findings
    in_prose: bool = False  # a review that only the agent can judge, by reading its one point


def plain_check(check: Check) -> Report:
    """A check tells that a bot is working or gave up. Its colour never tells of a review."""
    if check.conclusion is None:
        return Report("in_progress")
    if check.conclusion == "skipped":
        return refusal(check.summary or "Review skipped.")
    if check.conclusion in _BROKEN:
        return refusal(check.summary or f"Its check ended as {check.conclusion}.", "failed")
    return refusal(check.summary, None)


def _nothing(text: str) -> Report | None:
    return None


class Adapter(NamedTuple):
    """Every text comes through `markdown.normal`. A reader returns None for what it does not know."""

    thread: Callable[[str], Point]  # a thread's first comment
    post: Callable[[str], Report | None] = _nothing  # a review's body, or a comment
    noise: Noise = Noise()
    answer: Callable[[str], Report | None] = _nothing  # tried next, on its reply to a request
    description: Callable[[str], Report | None] = _nothing  # the pull request's own
    check_name: str = ""  # a pattern that tells its review check from the app's other checks
    check: Callable[[Check], Report] = plain_check
    clean_reaction: str = ""  # on the description, it means that a run found nothing
    acceptance: str = ""  # a pattern for the markers with which its reply drops a finding
    restarts: bool = False  # a push cancels its run, so no answer is a late one
    free_prose: bool = False  # its reviews have no fixed layout, so an unknown one is no surprise


def point(text: str, noise: Noise, *, title: str = "", severity: Severity = "unknown") -> Point:
    """Without a `title`, the text's opening heading, bold phrase or sentence becomes one."""
    rest, suggestion = prose.take_suggestion(prose.visible(text, noise))
    if not title:
        title, rest = prose.leading_title(rest)
    body = prose.flat(rest)
    if title:
        title = prose.as_title(title)
    else:
        title, body = prose.first_sentence(body)
        title = title.rstrip(".:。")
    if not title and suggestion is not None:
        title = "Suggested change"
    title = title or "Comment without text"
    return Point(title, body, severity, suggestion=suggestion, original=text.strip())


def grade(word: str | None, scale: Scale) -> Severity:
    return scale.get((word or "").strip().lower(), "unknown")


def first(pattern: str, text: str) -> str | None:
    """The first group of the first match."""
    match = re.search(pattern, text)
    return match and match[1]


def number(pattern: str, text: str) -> int:
    """The number in the first group; 0 for "no", and without a match."""
    found = first(pattern, text) or ""
    if found.isdecimal():
        return int(found)
    return 0


def opening(text: str) -> str:
    """How a post begins, as one plain line. Notices are matched here, as findings can quote them."""
    start = markdown.without(text, "comment").lstrip()[:3000]
    start = prose.link_words(prose.readable(markdown.unquote(start), Noise()))
    start = re.sub(r"\[!\w+\]|\*\*|(?m:^#+ )", "", start).replace("’", "'")
    return re.sub(r"^[^A-Za-z0-9]+", "", " ".join(start.split()))[:600]


def refusal(text: str, otherwise: ReviewerState | None = "skipped") -> Report:
    """Why a bot did not review, from a text that is known to be its notice."""
    shown = opening(text)
    said = shown.lower()
    state = next((state for state, sign in _REFUSALS if re.search(sign, said)), otherwise)
    if state is None:
        return Report()
    report = Report(state, reason=words.one_line(shown))
    if state == "rate_limited":
        return report._replace(wait=wait_in(said))
    if state == "skipped" and re.search(_ONLY_ON_REQUEST, said) and not re.search(_TOO_LARGE, said):
        return report._replace(remedy="ask")
    return report


def wait_in(text: str) -> float | None:
    amount = r"(\d{1,6}) (day|hour|minute|second)s?"
    stated = first(rf"\b(?:wait|in|after):? ((?:{amount}(?:,? and |, | )?)+)", text.lower())
    if not stated:
        return None
    return sum(int(count) * _SECONDS[unit] for count, unit in re.findall(amount, stated))


def unread(title: str, text: str, noise: Noise) -> Point:
    """A part of a review that we could not take apart, for the agent to read as it is."""
    return Point(title, prose.readable(text, noise), original=text.strip(), unread=True)


def in_prose(title: str, text: str, noise: Noise) -> Report:
    """A whole review for the agent to read. Once it is answered, it counts as the bot's review."""
    return Report("reviewed", points=(unread(title, text, noise),), in_prose=True)


def counted(points: list[Point], stated: int, label: str, text: str, noise: Noise) -> list[Point]:
    """`points`, and a warning if the bot counted more than we found."""
    if len(points) >= stated:
        return points
    listed = words.count(stated, "finding")
    title = f'"{words.one_line(label, 80)}" lists {listed}, but {len(points)} could be read'
    return [*points, unread(title, text, noise)]


def unknown_folds(text: str, noise: Noise, known: str = "") -> list[Point]:
    """A warning for each fold that is neither boilerplate nor `known`."""
    return [
        unread(f'Unknown section "{words.one_line(fold.label, 80)}"', fold.inner, noise)
        for fold in folds.top(prose.visible(text, noise))
        if not fold.named(known) and prose.flat(fold.inner)
    ]


def verdict(
    points: list[Point],
    *,
    clean: bool,
    commit: str | None = None,
    threads: int = 0,
    doubtful: bool = False,
) -> Report:
    """A finished review. A "clean" headline counts only if nothing beneath it says otherwise."""
    report = Report("reviewed", commit, tuple(points), threads, doubtful=doubtful)
    if clean and not threads and all(entry.closed for entry in points):
        return report._replace(state="clean")
    return report
