"""Claude Code Review, and Claude's GitHub Action, whose login also writes code.

The Action reviews in the layout of its review plugin or, when it is asked by comment, in prose.
"""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import Check
from sweeploop.reviewers import folds, marks, strays
from sweeploop.reviewers.adapter import (
    BLOB,
    PLACE,
    Adapter,
    Point,
    Report,
    Scale,
    counted,
    first,
    grade,
    in_prose,
    number,
    opening,
    plain_check,
    point,
    refusal,
    unknown_folds,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(lines=r"🤖 Generated with|- If this code review was useful")
_MARKS: Scale = {
    "🔴": "high",
    "🟡": "low",
    "🟣": "low",
    "normal": "high",
    "nit": "low",
    "pre_existing": "low",
}
_GRADE_WORDS = r"\**(?:important|nit|pre-existing)(?: \(optional\))?(?:\*\*:?|:\**| [-—])"
_LABEL = rf"(?i)([🔴🟡🟣]) *(?:{_GRADE_WORDS}|\(optional\))? *"
_HEADING = r"(?im)^#+ .{0,40}\breview(?:ing)?\b.{0,40}"
_REASONING = r"Extended reasoning|Why this was flagged"
_NOTHING = (
    r"(?i)\bfound no (?:bugs|issues)|\bno (?:bugs|issues) (?:were )?found"
    r"|n't find any (?:bugs|issues)|\ALGTM"
)
_CONTENT = r"\A(?:Nothing blocking|No (?:new )?blocking issues)|\bLGTM\b"
_HOW_TO_ASK = r"(?:Claude Code Review )?This (?:repository is configured for manual|pull request is from a fork)"
_ROW = rf"(?m)^\| *([🔴🟡🟣])[^|\n]*\| {{0,80}}`?{PLACE}`? *\|(?P<text>.*)\|"


def thread(text: str) -> Point:
    text = markdown.without(text, "comment").strip()
    label = re.match(_LABEL, text)
    if label is None:
        return marks.marked(text, NOISE)
    return point(text[label.end() :], NOISE, severity=grade(label[1], _MARKS))


def post(text: str) -> Report | None:
    said, hidden = opening(text), markdown.comments(text)
    if re.search(r"(?m)^(?:bhrv:|bughunter)", hidden) or folds.named(text, "Extended reasoning"):
        points = _still_open(hidden) + _bullets(text)
        points += unknown_folds(text, NOISE, f"{_REASONING}|Additional findings")
        clean = bool(re.search(_NOTHING, said))
        return verdict(points, clean=clean, doubtful=not (clean or re.search(_CONTENT, said)))
    if re.match(r"(?i)Code review (?:skipped|failed|encountered an error|timed out)", said):
        return refusal(text)
    if re.match(_HOW_TO_ASK, said):
        return Report()
    if re.match(r"(?i)(?:Code review )?No issues found\. Checked for bugs", said):
        return Report("clean")
    stated = number(r"(?i)\ACode review Found (\d{1,4}) issue", said)
    if stated:
        return verdict(counted(_numbered(text), stated, "Code review", text, NOISE), clean=False)
    headings = re.findall(_HEADING, markdown.mask(text))
    is_a_review = any(not re.search(strays.WORK_TITLE, heading) for heading in headings)
    if is_a_review and not said.startswith("Claude Code is working"):
        return answer(text) or in_prose("A review in free prose", text, NOISE)
    return None


def answer(text: str) -> Report | None:
    """The Action's one comment: a checklist beside a spinner, until its outcome is put on top."""
    said = opening(text)
    if said.startswith("Claude encountered an error"):
        return Report("failed", reason=said.partition("—")[0].strip()[:80])
    if said.startswith("Claude finished"):
        return in_prose("A review in free prose", text, NOISE)
    has_a_spinner = "<img" in text and re.search(r"(?m)^- \[ \] ", text)
    if has_a_spinner or said.startswith("Claude Code is working"):
        return Report("in_progress")
    return None


def _still_open(hidden: str) -> list[Point]:
    rows = re.findall(r"(?m)^r(\d{1,18}) (\w+) ", hidden.partition("bughunter:open-items")[2])
    return [Point("", "", grade(level, _MARKS), thread_id=int(comment)) for comment, level in rows]


def _bullets(text: str) -> list[Point]:
    """Findings that GitHub would not take inline. The list of earlier threads has the same shape."""
    text = folds.without(text, _REASONING)
    bullet_or_heading = r"(?m)^(?:[-*] (?=[🔴🟡🟣])|(?:\*\*|#+ |<summary>)(.{1,60}))"
    points, earlier = [], False
    for start, rest in markdown.sections(text, re.finditer(bullet_or_heading, markdown.mask(text))):
        if start[1]:
            earlier = start[1].startswith("Still open")
        elif not earlier:
            place = re.match(rf".\s*\**`{PLACE}`\**[ :—-]*", rest)
            if place:
                rest = f"{rest[0]} {rest[place.end() :]}"
            points.append(thread(rest).at(place)._replace(retells="line"))
    return points


def _numbered(text: str) -> list[Point]:
    points = []
    for _, rest in markdown.sections(text, re.finditer(r"(?m)^\d{1,3}\. ", markdown.mask(text))):
        found = point(re.sub(rf"(?m)^ *{BLOB}", "", rest), NOISE)
        points.append(found.at(re.search(BLOB, rest)))
    return points


def check(run: Check) -> Report:
    """It is always `neutral`. Its table also has the findings that GitHub refused inline."""
    hidden, headline = markdown.comments(run.summary), run.summary.partition("\n")[0]
    tally = first(r"(?m)^bughunter-severity: (.*)", hidden)
    tally = tally or first(r"(?i)\bfound (no|\d{1,5}) (?:\w+ )?issue", headline)
    refused = plain_check(run._replace(summary=headline))
    if refused.state or (tally is None and "bughunter-clean" not in hidden):
        return refused
    points = []
    for row in re.finditer(_ROW, run.summary):
        found = point(row["text"], NOISE, severity=grade(row[1], _MARKS))
        points.append(found.at(row)._replace(retells="line"))
    return verdict(points, clean=True, threads=sum(map(int, re.findall(r"\d{1,5}", tally or ""))))


ADAPTER = Adapter(
    thread,
    post,
    NOISE,
    answer,
    check_name="claude code review",
    check=check,
    free_prose=True,
)
