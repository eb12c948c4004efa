"""Devin Review. The same login also writes code, so only posts with the review's wording count."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import Check
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    PLACE,
    Adapter,
    Point,
    Report,
    Scale,
    counted,
    grade,
    number,
    opening,
    plain_check,
    point,
    refusal,
    unknown_folds,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(lines=r"Was this helpful\? React with|View (?:in Devin Review|\d+ additional)")
_MARKS: Scale = {
    **dict.fromkeys("🔴🟥", "high"),
    **dict.fromkeys("🟡🟨", "medium"),
    **dict.fromkeys("🚩📝🔍", "low"),
}
_OUTSIDE = r"\d+ issues? in files not directly in the diff"


def thread(text: str) -> Point:
    shown = prose.visible(text, NOISE)
    if shown[:1] in _MARKS:
        return point(shown[1:], NOISE, severity=grade(shown[0], _MARKS))
    return point(shown, NOISE)


def post(text: str) -> Report | None:
    said = opening(markdown.without_quotes(text))  # a superseded review gains a quoted note on top
    if said.startswith("Starting Devin Review"):
        return Report("in_progress")
    if re.match(r"Devin Review (?:could not|couldn't|failed|was (?:skipped|unable)|skipped)", said):
        return refusal(text)
    stated = number(r"(?i)\ADevin Review:? found (\d{1,5}) (?:new )?potential", said)
    clean = bool(re.match(r"(?i)Devin Review:? (?:found )?(?:no|0) (?:new )?(?:potential )?issues", said))
    only_flags = re.match(r"Devin Review: \d+ flag", said)  # which the settings keep off GitHub
    if not (stated or clean or only_flags):
        return None
    outside = [found for fold in folds.named(text, _OUTSIDE) for found in _outside(fold)]
    points = outside + unknown_folds(text, NOISE, _OUTSIDE)
    return verdict(points, clean=clean, threads=max(0, stated - len(outside)))


def _outside(fold: folds.Fold) -> list[Point]:
    points = []
    headings = re.finditer(r"(?m)^#{2,4} (\W{1,2}) (.*)", folds.outline(fold.inner))
    for heading, rest in markdown.sections(fold.inner, headings):
        title, place = heading[2], re.search(rf"\(`{PLACE}`\)", heading[2])
        if place:
            title = title[: place.start()]
        points.append(point(rest, NOISE, title=title, severity=grade(heading[1], _MARKS)).at(place))
    return counted(points, number(r"(\d{1,5})", fold.label), fold.label, fold.inner, NOISE)


def check(run: Check) -> Report:
    """A later run that finds nothing new posts no review."""
    if run.conclusion == "success" and run.summary.startswith("Completed analysis"):
        return Report("reviewed")
    return plain_check(run)


ADAPTER = Adapter(
    thread,
    post,
    NOISE,
    check_name="devin review",
    check=check,
    acceptance=r"(?m)^✅ \*\*Resolved\*\*",
)
