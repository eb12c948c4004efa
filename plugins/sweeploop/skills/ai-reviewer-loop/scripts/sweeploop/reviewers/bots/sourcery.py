"""Sourcery. Older findings have a type instead of a grade. General remarks are only in the review's body."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import Severity
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    LEVELS,
    Adapter,
    Point,
    Report,
    counted,
    opening,
    point,
    refusal,
    unknown_folds,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(
    folds=r"Sourcery is free|Here's what I looked at|Tips and commands",
    lines=r"✅ Addressed in|Help me be more useful|Sourcery is free",
)
_LABEL = r"\W{0,4}\*\*\W{0,3}(\w+)(?: \(([\w -]{1,60})\))?:\*\* *"
_GREETING = r"Hey\b.{0,60}? I've (?:reviewed|found|left)"
_REFUSED = r"Sorry\b.{0,120}?(?:budget|limit|unable to review|too large|larger than)|.{0,60}too large to review"
_NO_REVIEW = r"Reviewer's Guide|(?:Sourcery assessment )?Approved\.?$"  # the second is its quick look at a push


def thread(text: str) -> Point:
    text = markdown.without(text, "comment").strip()
    graded = re.match(r"\*\*\W{0,4}(\w+) · ", text)
    if graded and graded[1].lower() in LEVELS:
        return point("**" + text[graded.end() :], NOISE, severity=LEVELS[graded[1].lower()])
    label = re.match(_LABEL, text)
    if not label:
        return point(text, NOISE)
    severity, rest = _severity(label[1].lower(), (label[2] or "").lower()), text[label.end() :]
    title, _, body = rest.partition("\n")
    if len(title) > prose.TITLE_WIDTH:
        return point(rest, NOISE, severity=severity)
    return point(body, NOISE, title=title, severity=severity)


def _severity(kind: str, area: str) -> Severity:
    if area == "typo" or kind in ("question", "nitpick", "praise"):
        return "low"
    if "security" in (kind, area) or (kind, area) == ("issue", "bug_risk"):
        return "high"
    if kind in ("issue", "suggestion"):
        return "medium"
    return "unknown"


def post(text: str) -> Report | None:
    said = opening(text)
    if "start review_guide" in markdown.comments(text) or re.match(_NO_REVIEW, said):
        return Report()
    if re.match(_REFUSED, said):
        return refusal(text)
    if re.match(r"New security issues found", said):
        return verdict([], clean=False, threads=1)
    if not re.match(_GREETING, said):
        return None
    greeting, _, rest = prose.visible(text, NOISE).partition("\n")
    threads = sum(map(int, re.findall(r"\b(\d{1,4}) (?:\w+ )?issues?\b", greeting)))
    remarks = _remarks(folds.without(rest, "."))
    clean = "look great" in greeting and "**Needs a human reviewer" not in rest
    promised = int("high level feedback" in greeting)
    points = counted(remarks, promised, "High level feedback", rest, NOISE) + unknown_folds(rest, NOISE)
    return verdict(points, clean=clean, threads=threads, doubtful=not clean)


def _remarks(text: str) -> list[Point]:
    """The bullets. Those under a heading about blocking issues only repeat threads, and link to them."""
    footer = re.search(r"(?m)^(?:#+ Sourcery assessment|\*{3}$)", markdown.mask(text))
    if footer:
        text = text[: footer.start()]
    starts = re.finditer(r"(?m)^(?:[-*] |\*\*(.{1,60}?):?\*\*:?$)", markdown.mask(text))
    points, repeats = [], False
    for start, rest in markdown.sections(text, starts):
        if start[1]:
            repeats = bool(re.match(r"(?i)(?:Blocking|Security) issues", start[1]))
        elif not repeats:
            points.append(point(rest, NOISE))
    return points


ADAPTER = Adapter(thread, post, NOISE, check_name="sourcery review")
