"""cubic. Its findings are all threads; the review's body repeats them in a prompt for agents."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import Check
from sweeploop.reviewers import prose
from sweeploop.reviewers.adapter import (
    PRIORITIES,
    Adapter,
    Point,
    Report,
    first,
    grade,
    opening,
    plain_check,
    point,
    refusal,
    unknown_folds,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(
    folds=r"Architecture diagram|Since this is your first cubic review",
    lines=r"✅ Addressed in|Tip\*\*: |\[(?:Re-trigger|Fix all with) cubic"
    r"|Reply with feedback|React with 👍",
)
_TALLY = (
    r"(?i)\b(?P<remaining>\d{1,5} existing issues? remains? and )?"
    r"(?:no|(?P<new>\d{1,5})) (?:new )?issues? found"
)
_ADDRESSED = r"(?i)All reported issues (?:were )?addressed"  # it rewrites a review once they are
_STARTED = r"(?i)I(?:'ve| have) started (?:the AI code |an? |the )(?:ultra)?review|\AUltrareview started"
_REFUSED = r"(?i)You(?:'ve| have) reached your|cubic (?:couldn't|could not|can't|was unable to) review"


def thread(text: str) -> Point:
    shown = prose.visible(text, NOISE)
    # A rule's name is shared by many findings, so it makes no title.
    label = re.match(r"(P\d): *(?:(?:Custom agent|Rule violated): \*\*(?P<rule>.*)\*\*\n)?", shown)
    if not label:
        return point(shown, NOISE)
    found = point(shown[label.end() :], NOISE, severity=grade(label[1], PRIORITIES))
    if label["rule"]:
        return found._replace(body=f"{found.body}\n\nRule: {label['rule']}".strip())
    return found


def post(text: str) -> Report | None:
    said = opening(text)
    commit = first(r"(?m)^cubic:review-post:[^:\s]*:([0-9a-f]{40})", markdown.comments(text))
    tally = re.match(_TALLY, said)
    if tally:
        return _tallied(tally, unknown_folds(text, NOISE))._replace(commit=commit)
    if re.match(_ADDRESSED, said):
        return verdict(unknown_folds(text, NOISE), clean=False, commit=commit)
    if re.search(_STARTED, said):
        return Report("in_progress")
    if re.match(_REFUSED, said):
        return refusal(text)
    return None


def _tallied(tally: re.Match[str], points: list[Point]) -> Report:
    return verdict(points, clean=not tally["remaining"], threads=int(tally["new"] or 0))


def check(run: Check) -> Report:
    tally = re.search(_TALLY, run.summary)
    if run.conclusion and tally:
        return _tallied(tally, [])
    if run.conclusion == "success" and re.search(_ADDRESSED, run.summary):
        return Report("reviewed")
    return plain_check(run)


ADAPTER = Adapter(thread, post, NOISE, check_name="cubic", check=check)
