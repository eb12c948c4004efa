"""Gemini Code Assist. Its findings are all threads; the review's body is free prose about them."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    LEVELS,
    Adapter,
    Point,
    Report,
    first,
    grade,
    opening,
    point,
    refusal,
    unknown_folds,
    unread,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(folds="Using Gemini Code Assist", lines=r"\[\^1\]: Review the")
_CLEAN = (
    r"(?i)\bno (?:\w+ ){0,2}(?:feedback|comments|suggestions|concerns)\b|\b(?:found|see|are|were) no (?:\w+ )?issues"
    r"|\bno (?:\w+ )?issues (?:were )?(?:found|identified)"
    r"|(?:not|n't) (?:have|find) any (?:\w+ )?(?:feedback|comments|issues)"
)
_REMARKS = (
    r"(?i)\b(?:however|but|although|except|apart from|other than)\b|\bI(?:'ve| have)? (?:also )?"
    r"(?:left|added|found|identified|noted|included|provided|suggest|recommend)"
    r"(?! no\b)|\bI have (?:a|one|two|some|several)\b|\b(?:my|the) (?:review|feedback) (?:\w+ )?"
    r"(?:identif|highlight|suggest|focus|includ|point|recommend)|\bfeedback (?:was provided|includes|focuses|suggests)"
)
_REFUSED = r"You have reached your \w+ quota|Review limit reached|Gemini (?:is unable to|encountered an error)"


def thread(text: str) -> Point:
    """A security finding has two badges, and the graver one counts."""
    start = markdown.without(text, "comment")
    badges = first(r"\A\s*((?:!\[[\w -]{1,30}\]\([^()\s]*\)\s*)+)", start) or ""
    named = re.findall(r"!\[(?:security-)?(\w+)", badges.lower())
    gravest = next((level for level in LEVELS if level in named), None)
    return point(text, NOISE, severity=grade(gravest, LEVELS))


def post(text: str) -> Report | None:
    said = opening(text)
    if said.startswith("Summary of Changes"):  # it says "currently reviewing" for good
        return Report()
    if said.startswith("Code Review"):
        return _review(text)
    if re.match(r"[^.]{0,80}Gemini Code Assist[^.]{0,40} has been sunset", said):
        return refusal(text)._replace(lasting=True)
    if re.match(_REFUSED, said):
        return refusal(text)
    return None


def _review(text: str) -> Report:
    """It states no number, but prose that speaks of remarks promises at least one thread."""
    summary = markdown.mask(prose.readable(folds.without(text, "."), NOISE)).replace("’", "'")
    nothing_ends = max((match.end() for match in re.finditer(_CLEAN, summary)), default=0)
    promises_threads = re.search(_REMARKS, summary[nothing_ends:]) is not None
    points = unknown_folds(text, NOISE)
    listed = re.search(r"(?m)^#+ Summary of Findings\s+[*-] ", markdown.mask(text))
    if listed:  # not all of them are posted
        title = '"Summary of Findings" may list more than the threads'
        points.append(unread(title, text[listed.start() :], NOISE))
    clean = nothing_ends > 0
    return verdict(points, clean=clean, threads=int(promises_threads), doubtful=not clean)


ADAPTER = Adapter(thread, post, NOISE)
