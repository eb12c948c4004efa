"""CodeAnt. It reports each run in a status comment, and lists lesser findings in comments."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import folds, marks, prose
from sweeploop.reviewers.adapter import (
    SHA,
    Adapter,
    Point,
    Report,
    counted,
    first,
    grade,
    number,
    opening,
    point,
    refusal,
    unread,
)
from sweeploop.reviewers.bots import qodo_classic
from sweeploop.reviewers.prose import Noise

NOISE = Noise(
    folds=r"Rule source|Suggestion importance",
    lines=r"\[Fix in |\(Use Cmd/Ctrl|(?:Assessment|Severity Level):\*\*|.{0,8}Architect Review\b"
    r"|(?:<a [^<>]*>|\[)?👍",
)
_GRADE = r"(?:Assessment:|Severity Level:(?:</b>)?|Architect Review)\W{1,12}(\w+)"
_WORKING = r"CodeAnt AI is (?:reviewing|running)"
_FINISHED = r"CodeAnt AI (?:finished (?:reviewing|running)|Incremental review completed)"
_NO_REVIEW = r"Thanks for using CodeAnt|Sequence Diagram|.{0,20}Quality Gate Results"
_CHECKBOX = r"(?m)^- \[ \] (?:<a [^<>]*>)?<strong>(.{1,200}?)</strong>"


def thread(text: str) -> Point:
    severity = grade(first(_GRADE, markdown.mask(text, keep_spans=True)), marks.WORDS)
    text = re.sub(r"<summary><b>Severity Level:</b>[^<>]{0,40}", "<summary>Impact", text)
    shown = prose.visible(text, NOISE).removeprefix("**Suggestion:**")
    return point(shown, NOISE, severity=severity)


def post(text: str) -> Report | None:
    said = opening(text)
    if re.match(r"CodeAnt\b.{0,12}Review Status", said):
        return _status(text)
    if re.match(_WORKING, said):
        return Report("in_progress")
    if re.match(_FINISHED, said):
        return Report("reviewed")
    if said.startswith("Skipping CodeAnt"):
        return refusal(text)
    if re.match(r"(?:CodeAnt )?Nitpicks", said):
        return Report(points=tuple(_nitpicks(text)))
    if said.startswith("PR Code Suggestions"):
        return qodo_classic.read(text, said)
    if "Quality Gate" in said[:60] and re.search(r"\bFAILED\b|❌", text):
        return Report(points=(unread("Its quality gate failed", text, NOISE),))
    if re.match(_NO_REVIEW, said):
        return Report()
    return None


def _status(text: str) -> Report | None:
    """A table with a row for each run, the newest on top."""
    row = re.search(rf"(?m)^\|([^|\n]*)\| *\W{{0,2}}{SHA}", text)
    if row is None:
        return None
    status, commit = opening(row[1]), row[2]
    if re.search(r"(?i)\b(?:reviewed|completed)\b", status) and "not " not in status.lower():
        return Report("reviewed", commit)
    if re.search(r"(?i)\b(?:reviewing|running|in progress|queued)\b", status):
        return Report("in_progress", commit)
    return refusal(status, "failed")._replace(commit=commit)


def _nitpicks(text: str) -> list[Point]:
    """Checkboxes in the older layout, and numbered headings in the newer."""
    text = folds.without(text, "Prompt")
    starts = re.finditer(rf"{_CHECKBOX}|^#### \d{{1,3}}\. (.+)", markdown.mask(text))
    points = []
    for start, rest in markdown.sections(text, starts):
        title = text[slice(*start.span(start.lastindex or 0))]
        points.append(point(rest.partition("</td>")[0], NOISE, title=title, severity="low"))
    if not points and not re.search(r"(?<![A-Za-z])No [\w -]{0,40}(?:found|identified|detected)", text):
        return [unread("Nitpicks in a layout that sweeploop does not know", text, NOISE)]
    if re.search(r"<strong>Security concerns", text):
        points.append(unread("The nitpicks name security concerns", text, NOISE))
    stated = number(r"<summary>\D{0,20}(\d{1,4}) (?:\w+ )?suggestion", text)
    return counted(points, stated, "Nitpicks", text, NOISE)


ADAPTER = Adapter(thread, post, NOISE)
