"""Greptile. Its summary is edited in place, and findings outside the diff get a comment of their own."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import Check
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    BLOB,
    PLACE,
    PRIORITIES,
    SHA,
    Adapter,
    Point,
    Report,
    counted,
    first,
    grade,
    number,
    opening,
    plain_check,
    point,
    refusal,
    unread,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(lines=r"Note: If this suggestion doesn't match|Reviews \(\d+\)|\[Edit Code Review Agent Settings")
_BADGE = r'<img\b[^<>]*\balt="(P\d)"'
_OUTSIDE = r"Additional Comments|Comments Outside Diff"
_KIND = r"\A(?:&nbsp;|\s)*(?:\*\*(?:logic|syntax|style):\*\*|(?:logic|syntax|style):)?"
_REFUSED = r"Too many files changed|Skipped: |Your (?:free )?trial has ended"
_TALLY = r"\d files? reviewed, (\d{1,5}|no) comments?"
_ENTRY = (
    r"(?m)^(?:\*\*(?=`[^`\n]+`\*\*$)|\d{1,3}\. (?=`))`(?P<path>[^`\n]{1,300})`(?:\*\*)?"
    r"(?:, line (?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?.*|[ \t]*$)"
)


def thread(text: str) -> Point:
    text = markdown.without(text, "comment").strip()
    badge = first(r"\A(?:<a [^<>]*>|<picture>|<source [^<>]*>)*" + _BADGE, text)
    shown = re.sub(_KIND, "", prose.visible(text, NOISE))
    return point(shown, NOISE, severity=grade(badge, PRIORITIES))._replace(original=text)


def post(text: str) -> Report | None:
    hidden, said = markdown.comments(text), opening(text)
    if "greptile-credit-pause" in hidden:
        return refusal(text)._replace(state="quota")
    if "greptile-status" in hidden or re.match(_REFUSED, said):
        return refusal(text, "unknown")
    points = [found for fold in folds.named(text, _OUTSIDE) for found in _folded(fold)]
    if "greptile_summary" in hidden:
        return _summary(text, points)
    if "greptile_trex_summary" in hidden:  # a run of the application
        if re.search(r"\bfound [1-9]\d* (?:\w+ )?issue", said):
            return Report(points=(unread("Its test run found issues", text, NOISE),))
        return Report()
    if "greptile_outside_diff" in hidden:
        owes_one = not points and not re.search(r"(?i)\bno findings\b", said)
        points += counted(_bullets(text), int(owes_one), "Comments Outside Diff", text, NOISE)
        return Report(points=tuple(points))
    if re.match(r"Greptile (?:Summary|Overview)|Confidence Score", said):
        return _summary(text, points)
    if re.search(_TALLY, markdown.mask(text)):
        stated = number(_TALLY, markdown.mask(text))
        return verdict(points, clean=not stated, threads=max(0, stated - len(points)))
    if points:
        return Report(points=tuple(points))
    if re.match(r"Tip: |Want your agent to", said):
        return Report()
    return None


def _summary(text: str, folded: list[Point]) -> Report:
    lines = re.findall(r"Last reviewed commit:(.*)", text) or [""]
    commit = first(rf"/commit/{SHA}", lines[-1]) or first(rf"\A\W*{SHA}", lines[-1])
    badges = len(re.findall(_BADGE, markdown.mask(text)))
    points = counted(folded + _listed(text), badges, "Summary", text, NOISE)
    low_score = re.search(r"Confidence [Ss]core: [0-3]/5", text) is not None
    return verdict(points, clean=False, commit=commit, doubtful=low_score)


def _folded(fold: folds.Fold) -> list[Point]:
    points = []
    for start, rest in markdown.sections(fold.inner, re.finditer(_ENTRY, folds.outline(fold.inner))):
        place: re.Match[str] | None = start
        if not start["first"]:  # in the oldest layout, only the prompt for agents tells the lines
            place = re.search(r"(?m)^ *Line: (?P<first>\d{1,9})(?:[:-](?P<last>\d{1,9}))?$", rest)
        if start[0][0].isdigit():
            rest = _dedent(rest)
        points.append(thread(rest).at(place, start["path"]))
    stated = number(r"\((\d{1,5})\)", fold.label)
    return counted(points or _bullets(fold.inner), stated, fold.label, fold.inner, NOISE)


def _dedent(text: str) -> str:
    return re.sub(r"(?m)^ {1,3}", "", text)


def _listed(summary: str) -> list[Point]:
    """The summary's own lists of findings, which mostly link to threads."""
    headings = re.finditer(r"(?m)^(?:<h\d>(.{0,80}?)</h\d>|#+ (.*)|<sub>)", folds.outline(summary))
    points = []
    for heading, rest in markdown.sections(summary, headings):
        if re.match(f"Findings|{_OUTSIDE}", heading[1] or heading[2] or ""):
            points += _bullets(rest)
    return points


def _bullets(text: str) -> list[Point]:
    bullets = re.finditer(r"(?m)^(?:-|\d{1,3}\.) ", folds.outline(text))
    return [_bullet(rest) for _, rest in markdown.sections(text, bullets)]


def _bullet(text: str) -> Point:
    line, _, detail = text.partition("\n")
    place, link = re.search(rf"`{PLACE}`", line), re.search(BLOB, line.replace('"', " "))
    heading = line
    if place:
        heading = markdown.cut(line, [place.span()])
    found = thread(f"{heading.replace('>▶<', '><')}\n{_dedent(detail)}").at(place or link)
    return found._replace(
        commit=link and link["commit"],
        thread_id=number(r"#discussion_r(\d{1,18})", line) or None,
        closed=bool(re.search(r"<s>|<del>|~~", markdown.mask(line))),
    )


def description(text: str) -> Report | None:
    summary = re.search(r"<!-- greptile_(?:comment|summary) -->", text)
    if summary is None:
        return None
    return post("<!-- greptile_summary -->" + text[summary.end() :])


def check(run: Check) -> Report:
    if run.conclusion is None or not re.search(_TALLY, run.summary):
        return plain_check(run)
    return verdict([], clean=True, threads=number(_TALLY, run.summary))


ADAPTER = Adapter(
    thread,
    post,
    NOISE,
    description=description,
    check_name="greptile review",
    check=check,
)
