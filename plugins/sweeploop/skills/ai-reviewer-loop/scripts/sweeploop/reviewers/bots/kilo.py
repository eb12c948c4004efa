"""Kilo. One comment, edited in place, lists every finding in tables; most are threads as well."""

from __future__ import annotations

import re

from sweeploop.model import Check
from sweeploop.reviewers import folds, marks
from sweeploop.reviewers.adapter import (
    STRAY_TEXT,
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
    unread,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(
    folds=r"Files Reviewed|Previous Review",
    lines=r"Reply with \0|Reviewed by |Review guidance|\[Fix (?:these issues|it) (?:in|with) Kilo",
)
_GRADES: Scale = {**marks.WORDS, "suggestion": "low"}
_ISSUES = "Issue Details"
_OUTSIDE = "Other Observations"
_FIXED = r"(?:Previously |Previous )?(?:Resolved|Fixed)"
_LINES = r"`?L?(?P<first>\d{1,9})(?:[-–]L?(?P<last>\d{1,9}))?"


def post(text: str) -> Report | None:
    said = opening(text)
    if said.startswith("Kilo Code Review could not run"):
        return refusal(text)
    if not said.startswith("Code Review Summary"):
        return None
    text = text.partition("<!-- kilo-review-history -->")[0]
    status = re.search(r"(?i)\bStatus: (No|\d{1,4}) (?:\w+ )?Issues? Found", said)
    if status is None:
        return _without_status(said)
    issues = [found for fold in folds.named(text, _ISSUES) for found in _rows(fold)]
    outside = [found for fold in folds.named(text, _OUTSIDE) for found in _rows(fold)]
    points = counted([*issues, *outside], number(r"(\d+)", status[1]), "Summary", text, NOISE)
    points += unknown_folds(text, NOISE, f"{_ISSUES}|{_OUTSIDE}|{_FIXED}")
    if re.search(r"(?m)^#{3,4} (?!Overview)|^\| *File *\|", folds.outline(text)):
        points.append(unread(STRAY_TEXT, folds.without(text, "."), NOISE))
    return verdict(points, clean=True)


def _without_status(said: str) -> Report | None:
    """A notice in place of the summary."""
    if re.search(r"\b(?:did not|could not) (?:run|complete)", said[:200]):
        return refusal(said.removeprefix("Code Review Summary"), "failed")
    return None


def _rows(fold: folds.Fold) -> list[Point]:
    """Tables of file, line and issue, each under the heading of its severity."""
    points, heading, has_rows = [], "", False
    for line in fold.inner.split("\n"):
        if line.startswith("#"):
            heading = line.strip("# ")
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip(), maxsplit=3)]
        if len(cells) < 4 or cells[0] or cells[1] == "File" or not cells[1].strip("-:"):
            continue
        has_rows = True
        path, lines, issue = cells[1].strip("`"), cells[2], cells[3].rstrip("| ").replace("\\|", "|")
        if issue.rstrip(".") not in ("None", "N/A", "-", ""):
            found = point(issue, NOISE, severity=grade(heading, _GRADES))
            found = found.at(re.match(_LINES, lines), path.removeprefix("N/A"))
            points.append(found._replace(retells="line", closed=issue.startswith("~~")))
    if not has_rows and not re.match(r"(?:None|No)\b[^.]{0,80}\.?\Z|\Z", opening(fold.inner)):
        return [unread(f'"{fold.label[:80]}" is not a table', fold.inner, NOISE)]
    return points


def check(run: Check) -> Report:
    """Its summary names no commit, so the check tells which one it has reviewed."""
    found_issues = re.search(r"(?i)\bfound (?:\d{1,5} )?issues?\b", run.summary.partition("\n")[0])
    report = plain_check(run)
    if run.conclusion and found_issues:
        return Report("reviewed")
    if run.conclusion == "success" and report.state is None:
        return Report("reviewed")
    return report


ADAPTER = Adapter(
    lambda text: marks.marked(text, NOISE, _GRADES),
    post,
    NOISE,
    check_name="kilo code review",
    check=check,
    restarts=True,
)
