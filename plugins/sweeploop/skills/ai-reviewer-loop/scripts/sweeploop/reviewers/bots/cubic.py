"""cubic. Its findings are all threads; the review's body repeats them in a prompt for agents."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import Check
from sweeploop.reviewers import prose
from sweeploop.reviewers.adapter import (
    PRIORITIES,
    Adapter,
    Item,
    Report,
    first,
    grade,
    item,
    opening,
    plain_check,
    refusal,
    unknown_folds,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(
    folds=r"Architecture diagram|Since this is your first cubic review",
    lines=r"✅ Addressed in|Tip\*\*: |\[(?:Re-trigger|Fix all with) cubic|Reply with feedback|React with 👍",
)
_TALLY = r"(?i)\b(?:(\d{1,5}) existing issues? remains? and )?(no|\d{1,5}) (?:new )?issues? found"
_ADDRESSED = r"(?i)All reported issues (?:were )?addressed"  # it rewrites a review once its threads are fixed


def thread(text: str) -> Item:
    shown = prose.visible(text, NOISE)
    label = re.match(r"(P\d): *", shown)
    if not label:
        return item(shown, NOISE)
    rule = re.match(r"(?:Custom agent|Rule violated): \*\*(.*)\*\*\n", shown[label.end() :])  # shared by many findings
    found = item(shown[label.end() + (rule.end() if rule else 0) :], NOISE, severity=grade(label[1], PRIORITIES))
    return found._replace(body=f"{found.body}\n\nRule: {rule[1]}".strip()) if rule else found


def post(text: str) -> Report | None:
    said = opening(text)
    commit = first(r"(?m)^cubic:review-post:[^:\s]*:([0-9a-f]{40})", markdown.comments(text))
    if tally := re.match(_TALLY, said):
        return verdict(unknown_folds(text, NOISE), clean=not tally[1], commit=commit, threads=_count(tally[2]))
    if re.match(_ADDRESSED, said):
        return verdict(unknown_folds(text, NOISE), clean=False, commit=commit)
    if re.search(r"I(?:'ve| have) started the AI code review", said):
        return Report("in_progress")
    if re.match(r"(?i)You(?:'ve| have) reached your|cubic (?:couldn't|could not|can't|was unable to) review", said):
        return refusal(text)
    return None


def _count(word: str) -> int:
    return int(word) if word.isdigit() else 0


def check(run: Check) -> Report:
    if run.conclusion and (tally := re.search(_TALLY, run.summary)):
        return verdict([], clean=not tally[1], threads=_count(tally[2]))
    done = run.conclusion == "success" and re.search(_ADDRESSED, run.summary)
    return Report("reviewed") if done else plain_check(run)


ADAPTER = Adapter(thread, post, NOISE, check_name="cubic", check=check)
