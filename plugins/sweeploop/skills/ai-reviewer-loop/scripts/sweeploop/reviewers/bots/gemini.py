"""Gemini Code Assist. Its findings are all threads; the review's body is free prose about them."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    LEVELS,
    Adapter,
    Item,
    Report,
    item,
    opening,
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


def thread(text: str) -> Item:
    """A security finding has two badges, and the graver one counts."""
    badges = re.match(r"\s*(?:!\[[\w -]{1,30}\]\([^()\s]*\)\s*)+", markdown.without(text, "comment"))
    levels = re.findall(r"!\[(?:security-)?(\w+)", badges[0].lower()) if badges else []
    return item(text, NOISE, severity=next((level for level in LEVELS if level in levels), "unknown"))


def post(text: str) -> Report | None:
    said = opening(text)
    if said.startswith("Summary of Changes"):  # it says "currently reviewing" for good
        return Report()
    if said.startswith("Code Review"):
        return _review(text)
    if re.match(r"[^.]{0,80}Gemini Code Assist[^.]{0,40} has been sunset", said):
        return refusal(text)._replace(lasting=True)
    if re.match(
        r"You have reached your \w+ quota|Review limit reached|Gemini (?:is unable to|encountered an error)", said
    ):
        return refusal(text)
    return None


def _review(text: str) -> Report:
    """It states no number, but prose that speaks of remarks promises at least one thread."""
    summary = markdown.mask(prose.readable(folds.without(text, "."), NOISE)).replace("’", "'")
    nothing = [match.end() for match in re.finditer(_CLEAN, summary)]
    remarks = re.search(_REMARKS, summary[nothing[-1] :] if nothing else summary)
    items = unknown_folds(text, NOISE)
    if listed := re.search(r"(?m)^#+ Summary of Findings\s+[*-] ", markdown.mask(text)):  # not all of them are posted
        items.append(unread('"Summary of Findings" may list more than the threads', text[listed.start() :], NOISE))
    return verdict(items, clean=bool(nothing), threads=1 if remarks else 0, doubtful=not nothing)


ADAPTER = Adapter(thread, post, NOISE)
