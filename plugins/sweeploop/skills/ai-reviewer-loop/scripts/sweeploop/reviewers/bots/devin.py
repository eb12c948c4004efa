"""Devin Review. The same login also writes code, so only posts with the review's wording count."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import Check
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    PLACE,
    Adapter,
    Item,
    Report,
    counted,
    grade,
    item,
    number,
    opening,
    plain_check,
    refusal,
    unknown_folds,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(lines=r"Was this helpful\? React with|View (?:in Devin Review|\d+ additional)")
_MARKS = {"🔴": "high", "🟥": "high", "🟡": "medium", "🟨": "medium", "🚩": "low", "📝": "low", "🔍": "low"}
_OUTSIDE = r"\d+ issues? in files not directly in the diff"


def thread(text: str) -> Item:
    shown = prose.visible(text, NOISE)
    if shown[:1] in _MARKS:
        return item(shown[1:], NOISE, severity=grade(shown[0], _MARKS))
    return item(shown, NOISE)


def post(text: str) -> Report | None:
    said = opening(markdown.without_quotes(text))  # a superseded review gains a quoted note on top
    if said.startswith("Starting Devin Review"):
        return Report("in_progress")
    if re.match(r"Devin Review (?:could not|couldn't|failed|was (?:skipped|unable)|skipped)", said):
        return refusal(text)
    stated = number(r"(?i)\ADevin Review:? found (\d{1,5}) (?:new )?potential", said)
    clean = bool(re.match(r"(?i)Devin Review:? (?:found )?(?:no|0) (?:new )?(?:potential )?issues", said))
    if not (stated or clean or re.match(r"Devin Review: \d+ flag", said)):  # flags that the settings keep off GitHub
        return None
    items = [found for fold in folds.named(text, _OUTSIDE) for found in _outside(fold)]
    return verdict(items + unknown_folds(text, NOISE, _OUTSIDE), clean=clean, threads=max(0, stated - len(items)))


def _outside(fold: folds.Fold) -> list[Item]:
    items = []
    for heading, rest in markdown.sections(
        fold.inner, re.finditer(r"(?m)^#{2,4} (\W{1,2}) (.*)", folds.outline(fold.inner))
    ):
        place = re.search(rf"\(`{PLACE}`\)", heading[2])
        title = heading[2][: place.start()] if place else heading[2]
        items.append(item(rest, NOISE, title=title, severity=grade(heading[1], _MARKS)).at(place))
    return counted(items, number(r"(\d{1,5})", fold.label), fold.label, fold.inner, NOISE)


def check(run: Check) -> Report:
    """A later run that finds nothing new posts no review."""
    done = run.conclusion == "success" and re.match(r"Completed analysis", run.summary)
    return Report("reviewed") if done else plain_check(run)


ADAPTER = Adapter(thread, post, NOISE, check_name="devin review", check=check, acceptance=r"(?m)^✅ \*\*Resolved\*\*")
