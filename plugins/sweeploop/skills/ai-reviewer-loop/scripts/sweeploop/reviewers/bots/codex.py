"""OpenAI Codex. A clean run posts no review: only a comment, or only a thumbs-up on the description."""

from __future__ import annotations

import json
import re

from sweeploop import markdown
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    BLOB,
    PRIORITIES,
    SHA,
    STRAY_TEXT,
    Adapter,
    Point,
    Report,
    Said,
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

NOISE = Noise(folds="About Codex", lines=r"Useful\? React with|Reviewed commit:")
_BADGE = r"(?:\*\*)?(?:<sub>){0,2}!?\[(?P<grade>P\d)(?: Badge)?\](?:\([^()\s]*\))?(?:</sub>){0,2}"
_COVER = r"(?m)^(?:#+ .{0,20}Codex.*|Here are some automated .{0,20}suggestions.*|Codex Review:.*)"
_NO_SECURITY_ISSUES = r"Codex Security Review\b.{0,80}\b(?:No security issues|Didn't find any)"
_STATUS: dict[str, Said] = {
    "running": "in_progress",
    "queued": "in_progress",
    "completed": "finished",
    "failed": "failed",
}


def thread(text: str) -> Point:
    text = markdown.without(text, "comment").strip()
    text = re.sub(r"\A#+ .{0,20}Codex Security Review.*\s*", "", text)
    badge = re.match(_BADGE, text)
    if not badge:
        return point(text, NOISE)
    title, _, rest = text[badge.end() :].partition("\n")
    severity = grade(badge["grade"], PRIORITIES)
    return point(rest, NOISE, title=title.strip().removesuffix("**"), severity=severity)


def post(text: str) -> Report | None:
    if "codex-pull-request-review-summary" in markdown.comments(text):
        return _status(text)
    said = opening(text)
    if "usage limits for security reviews" in said[:80]:
        return Report()  # the code review goes ahead
    if re.match(r"You have reached your Codex|Codex usage limits|To use Codex here", said):
        return refusal(text)
    if re.match(r"Codex (?:Review: Something went wrong|couldn't complete)", said):
        return refusal(text, "failed")
    return _review(text, said)


def _review(text: str, said: str) -> Report | None:
    outline = folds.outline(text)
    starts = _starts(outline)
    opens_with_a_place = bool(starts and starts[0]["path"])
    if not opens_with_a_place and not re.match(r"Codex (?:Security )?Review\b", said):
        return None
    points = [thread(rest).at(start) for start, rest in markdown.sections(text, starts)]
    if not points and re.match(_NO_SECURITY_ISSUES, said):
        return Report()  # that says nothing about the code review
    commit = first(rf"Reviewed commit:\W{{0,5}}{SHA}", outline)
    clean = bool(re.match(r"Codex Review:? Didn't find any major issues", said))
    if not (clean or points or commit or "review suggestions" in said):
        return None
    commit = commit or next((found.commit for found in points if found.commit), None)
    cover = text[: min((start.start() for start in starts), default=len(text))]
    points += unknown_folds(cover, NOISE)
    extra = prose.readable(re.sub(_COVER, "", folds.without(cover, ".")), NOISE)
    if extra and not clean:
        points.append(unread(STRAY_TEXT, extra, NOISE))
    return verdict(points, clean=clean, commit=commit)


def _starts(outline: str) -> list[re.Match[str]]:
    """A finding opens with its badge, or with a link to its lines and then its badge."""
    starts: list[re.Match[str]] = []
    for start in re.finditer(rf"(?m)^(?:{BLOB}\S*[ \t]*\n\s{{0,20}})?(?={_BADGE})", outline):
        if not starts or start.start() != starts[-1].end():
            starts.append(start)
    return starts


def _status(text: str) -> Report:
    """The table that it edits in place. "Completed" is written whether or not it found anything."""
    rows = re.findall(r"(?m)^\|[^|\n]*\*\*[\w ]{0,40}Review\*\*[^|\n]*\|([^|\n]*)\|([^|\n]*)", text)
    reports = [_row(status, commit) for status, commit in rows]
    if not reports:
        return Report()
    code_review = reports[0]
    for report in reports:
        if report.state == "in_progress" and report.commit == code_review.commit:
            return report
    if code_review.state == "finished" and _found_nothing(text, code_review):
        return code_review._replace(state="clean")
    return code_review


def _row(status: str, commit: str) -> Report:
    word = first(r"\*\*([\w ]+)\*\*", status) or "nothing"
    report = Report(_STATUS.get(word.lower(), "unknown"), first(SHA, commit))
    if report.state not in ("failed", "unknown"):
        return report
    second_line = opening(status.partition("<br")[2].partition(">")[2])
    return report._replace(reason=second_line or f"Its status is: {word}.")


def _found_nothing(text: str, row: Report) -> bool:
    try:
        runs = json.loads(first(r"(?m)^codex-review-state:v1 (.*)", markdown.comments(text)) or "{}")
        code = runs["code_review"]
        same_run = code["status"] == "completed" and code["commit_sha"].startswith(row.commit)
        any_findings = any(run.get("has_any_findings") for run in runs.values())
        return bool(same_run and code["has_any_findings"] is False and not any_findings)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False


ADAPTER = Adapter(thread, post, NOISE, clean_reaction="THUMBS_UP")
