"""The tables that Qodo posted as Qodo Merge, and that some installations still post."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import folds
from sweeploop.reviewers.adapter import LEVELS, SHA, Point, Report, first, grade, point, unread, verdict
from sweeploop.reviewers.prose import Noise

_NOISE = Noise(folds=r"Suggestion importance", lines=r"- \[[ x]\] \*\*Apply")
_LINES = r"(?m)^\[(?P<path>[^\n]{1,300}?) \[(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?\]\]\(\S*"
_COMMIT = rf"(?:updated until commit|Latest suggestions up to) (?:https://\S{{1,300}}/commit/)?{SHA}"
_AREA = r"(?m)^(?:<details><summary>)?(?:<a [^<>]*>)?<strong>(.{1,200}?)</strong>"


def read(text: str, said: str) -> Report | None:
    if said.startswith("PR Reviewer Guide"):
        points = _guide(text)
        return verdict(points, clean="No major issues detected" in text, commit=commit_in(text))
    if said.startswith("PR Code Suggestions"):
        return Report(points=tuple(_suggestions(text)), commit=commit_in(text))
    if said.startswith("PR Compliance Guide"):
        rows = re.split(r"(?=<td rowspan)", text)
        failed = (row for row in rows if re.match(r"<td rowspan[^<>]*>🔴", row))
        title = "A failed check in the compliance guide"
        return Report(points=tuple(unread(title, row, _NOISE) for row in failed))
    return None


def commit_in(text: str) -> str | None:
    return first(_COMMIT, text)


def _guide(text: str) -> list[Point]:
    """Its links hide the path behind a hash, so these findings have no place."""
    points = []
    for row in text.split("<tr><td>"):
        label, _, rest = row.partition("</strong>")
        if label.endswith(">Security concerns"):
            points.append(point(rest, _NOISE, title="Security concerns", severity="high"))
        elif label.endswith("Recommended focus areas for review"):
            for area, body in markdown.sections(rest, re.finditer(_AREA, markdown.mask(rest))):
                title = rest[area.start(1) : area.end(1)]
                points.append(point(body.replace("</summary>", ""), _NOISE, title=title))
    return points


def _suggestions(text: str) -> list[Point]:
    text = text.partition("Previous suggestions")[0]
    points = []
    for fold in folds.top(text):
        place = re.search(_LINES, fold.inner)
        if place is None:
            points.append(unread(f'Unknown section "{fold.label[:80]}"', fold.inner, _NOISE))
            continue
        impact = first(r"\A\s*</td><td[^<>]*>\s*(\w+)", text[fold.end : fold.end + 80])
        body = markdown.cut(fold.inner, [place.span()])
        found = point(body, _NOISE, title=fold.label.lstrip("✅ "), severity=grade(impact, LEVELS))
        points.append(found.at(place)._replace(closed="<s>" in fold.summary))
    return points
