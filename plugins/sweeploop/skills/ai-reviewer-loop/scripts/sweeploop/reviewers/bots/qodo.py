"""Qodo. One comment, edited in place, lists every finding; some of them are threads as well."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    SHA,
    Adapter,
    Point,
    Report,
    Scale,
    counted,
    first,
    grade,
    in_prose,
    opening,
    point,
    refusal,
    unknown_folds,
    verdict,
)
from sweeploop.reviewers.bots import qodo_classic
from sweeploop.reviewers.prose import Noise

NOISE = Noise(
    folds=r"Relevance|Context (?:sources|used)|Tip of the day|Code$", lines=r"<code>ⓘ|ⓘ |\[(?:Dismiss|View) ↗\]"
)
_TIERS: Scale = {
    "action required": "high",
    "remediation recommended": "medium",
    "review recommended": "medium",
    "advisory comments": "low",
    "informational": "low",
    "optional": "low",
    "other": "low",
}
_IMAGE = r'<img\b[^<>]*\balt="([^"<>]*)"'
_NUMBER = r"\d{1,4}\\?\.\s"
_LINES = r"(?P<path>[^\n<>]{1,300}?) ?\[[RL]?(?P<first>\d{1,9})(?:-[RL]?(?P<last>\d{1,9}))?\]"
_HISTORY = r"(?m)^<!-- (?:FOLDED_SECTION_START|qodo-previous-reviews:start) -->"
_NO_REVIEW = (
    r"(?:PR|Review) Summary by Qodo|CI (?:Failure )?Feedback|Preparing \w"
    r"|(?:Persistent \w+|Code review by qodo|PR Description) (?:was )?updated"
)
_REFUSED = r"You(?:'ve| have) reached your Qodo|Qodo (?:could not|couldn't|was unable to) (?:review|complete)"
_MORE = r"View \w+"
_CLOSED = r"(?i)\W{0,3}(?:Resolved|Dismissed)\b"


def thread(text: str) -> Point:
    severity = grade(first(r"\A\s*" + _IMAGE, markdown.without(text, "comment")), _TIERS)
    heading, _, rest = prose.visible(text, NOISE).partition("\n")
    if not re.match(_NUMBER, heading):
        return point(re.sub(r"\A\s*\*\*Suggestion:\*\*", "", text), NOISE, severity=severity)
    return point(rest, NOISE, title=_heading(heading)[0], severity=severity)


def _heading(line: str) -> tuple[str, bool]:
    """The title without its number and trailing labels, and whether it is struck out."""
    title, *labels = re.sub(rf"\A\s*{_NUMBER}", "", line).strip().split("<code>")
    closed = title.startswith("<s>")
    while labels and labels[-1].rstrip().endswith("</code>"):
        closed = bool(re.match(_CLOSED, labels.pop())) or closed
    return "<code>".join([title, *labels]).strip(), closed


def post(text: str) -> Report | None:
    said = opening(text)
    if re.match(r"(?:Code Review by Qodo\W+)?(?:Qodo is busy working|Looking for bugs\?)", said):
        return Report("in_progress")
    if said.startswith("Qodo reviews are paused"):
        return refusal(text)._replace(state="paused", wait=None)
    if re.match(_NO_REVIEW, said):
        return Report()
    if said.startswith("Code Review by Qodo"):
        return _review(markdown.unquote(text))
    if re.match(_REFUSED, said):
        return refusal(text)
    return qodo_classic.read(text, said)


def _review(whole: str) -> Report:
    text = re.split(_HISTORY, whole, maxsplit=1)[0]
    commit = _commit(text) or _commit(whole)
    entries = folds.named(text, _NUMBER)
    points = _entries(text, entries)
    frame = markdown.cut(text, ((fold.start, fold.end) for fold in entries))
    counters = re.findall(r"<code>([^<>]{1,60}) \((\d{1,4})\)</code>", folds.outline(frame))
    stated = sum(int(count) for label, count in counters if not re.match(_CLOSED, label))
    if not (points or counters or "no issues found" in frame):
        return _without_findings(frame)._replace(commit=commit)
    still_open = [found for found in points if not found.closed]
    still_open = counted(still_open, stated, "Code Review by Qodo", text, NOISE)
    closed = [found for found in points if found.closed]
    unknown = unknown_folds(frame, NOISE, _MORE)
    for fold in folds.named(frame, _MORE):
        unknown += unknown_folds(fold.inner, NOISE, _MORE)
    return verdict([*still_open, *closed, *unknown], clean=True, commit=commit)


def _without_findings(frame: str) -> Report:
    notice = refusal(frame.partition("Qodo")[2], None)
    if notice.state:
        return notice
    return in_prose("A review in a layout that sweeploop does not know", frame, NOISE)


def _commit(text: str) -> str | None:
    signed: list[str] = re.findall(rf"(?m)^https://\S*/commit/{SHA}", markdown.comments(text))
    if signed:
        return signed[-1]
    return qodo_classic.commit_in(text)


def _entries(text: str, entries: list[folds.Fold]) -> list[Point]:
    """A picture above a group of them names their tier."""
    points, tier, position = [], None, 0
    for fold in entries:
        for alt in re.findall(_IMAGE, text[position : fold.start]):
            if "divider" not in alt.lower():
                tier = alt
        points.append(_entry(fold)._replace(severity=grade(tier, _TIERS)))
        position = fold.end
    return points


def _entry(fold: folds.Fold) -> Point:
    """In the leanest layout only the prompt for agents names a place, and it need not be the thread's."""
    title, closed = _heading(fold.summary)
    inner = fold.inner
    place = re.search(rf"(?m)(?:<code>|^)\[{_LINES}\]", inner)
    place = place or re.search(rf"<code>↗ {_LINES}", inner)
    hint = re.search(rf"(?m)^- `?{_LINES}", inner.partition("Fix Focus Areas")[2])
    inner = inner.replace("<summary>Description</summary>", "<summary></summary>")
    found = point(inner, NOISE, title=title).at(place or hint)
    if not place:
        found = found._replace(retells="title")
    original = fold.source[fold.start : fold.end]
    return found._replace(body=found.body.lstrip(":\n"), original=original, closed=closed)


ADAPTER = Adapter(thread, post, NOISE)
