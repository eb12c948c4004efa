"""Qodo. One comment, edited in place, lists every finding; some of them are threads as well."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    SHA,
    Adapter,
    Item,
    Report,
    counted,
    first,
    grade,
    item,
    opening,
    refusal,
    unknown_folds,
    unread,
    verdict,
)
from sweeploop.reviewers.bots import qodo_classic
from sweeploop.reviewers.prose import Noise

NOISE = Noise(
    folds=r"Relevance|Context (?:sources|used)|Tip of the day|Code$", lines=r"<code>ⓘ|ⓘ |\[(?:Dismiss|View) ↗\]"
)
_TIERS = {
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
_MORE = r"View \w+"
_CLOSED = r"(?i)\W{0,3}(?:Resolved|Dismissed)\b"


def thread(text: str) -> Item:
    severity = grade(first(r"\A\s*" + _IMAGE, markdown.without(text, "comment")), _TIERS)
    heading, _, rest = prose.visible(text, NOISE).partition("\n")
    if not re.match(_NUMBER, heading):
        return item(re.sub(r"\A\s*\*\*Suggestion:\*\*", "", text), NOISE, severity=severity)
    return item(rest, NOISE, title=_heading(heading)[0], severity=severity)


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
    if re.match(r"(?:PR|Review) Summary by Qodo", said):
        return Report()
    if said.startswith("Code Review by Qodo"):
        return _review(markdown.unquote(text))
    if re.match(
        r"You(?:'ve| have) reached your Qodo|Qodo (?:could not|couldn't|was unable to) (?:review|complete)", said
    ):
        return refusal(text)
    return qodo_classic.read(text, said)


def _review(whole: str) -> Report:
    text = re.split(_HISTORY, whole, maxsplit=1)[0]
    commit = _commit(text) or _commit(whole)
    entries = folds.named(text, _NUMBER)
    items, severity, position = [], "unknown", 0
    for fold in entries:
        alts = [alt for alt in re.findall(_IMAGE, text[position : fold.start]) if "divider" not in alt.lower()]
        severity, position = grade(alts[-1], _TIERS) if alts else severity, fold.end
        items.append(_entry(fold, severity))
    frame = markdown.cut(text, ((fold.start, fold.end) for fold in entries))
    counters = re.findall(r"<code>([^<>]{1,60}) \((\d{1,4})\)</code>", folds.outline(frame))
    stated = sum(int(count) for label, count in counters if not re.match(_CLOSED, label))
    if not (items or counters or "no issues found" in frame):
        report = refusal(frame.partition("Qodo")[2], "unknown")
        warning = unread("A review in a layout that sweeploop does not know", frame, NOISE)
        return report._replace(commit=commit, items=(warning,) if report.state == "unknown" else ())
    still_open = counted([found for found in items if not found.closed], stated, "Code Review by Qodo", text, NOISE)
    closed = [found for found in items if found.closed]
    unknown = unknown_folds(frame, NOISE, _MORE)
    unknown += [found for fold in folds.named(frame, _MORE) for found in unknown_folds(fold.inner, NOISE, _MORE)]
    return verdict([*still_open, *closed, *unknown], clean=True, commit=commit)


def _commit(text: str) -> str | None:
    signed: list[str] = re.findall(rf"(?m)^https://\S*/commit/{SHA}", markdown.comments(text))
    return signed[-1] if signed else qodo_classic.commit_in(text)


def _entry(fold: folds.Fold, severity: str) -> Item:
    """In the leanest layout only the prompt for agents names a place, and it need not be the thread's."""
    title, closed = _heading(fold.summary)
    inner = fold.inner
    place = re.search(rf"(?m)(?:<code>|^)\[{_LINES}\]", inner) or re.search(rf"<code>↗ {_LINES}", inner)
    hint = re.search(rf"(?m)^- `?{_LINES}", inner.partition("Fix Focus Areas")[2])
    found = item(inner.replace("<summary>Description</summary>", "<summary></summary>"), NOISE, title=title)
    found = found.at(place or hint)._replace(body=found.body.lstrip(":\n"), original=fold.source[fold.start : fold.end])
    return found._replace(severity=severity, closed=closed, retells="" if place else "title")


ADAPTER = Adapter(thread, post, NOISE)
