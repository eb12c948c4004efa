"""GitHub Copilot. Its threads are bare prose, and its headline ignores the findings that it folds away."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import folds
from sweeploop.reviewers.adapter import (
    LEVELS,
    PLACE,
    Adapter,
    Point,
    Report,
    counted,
    first,
    grade,
    number,
    opening,
    point,
    refusal,
    unknown_folds,
    unread,
    verdict,
)
from sweeploop.reviewers.bots import copilot_votes
from sweeploop.reviewers.prose import Noise, as_title, visible

NOISE = Noise(lines=r"(?:- \*\*)(?:Files reviewed|Comments generated|Review effort)|Previously missed \(\d+\)\*\*")
_REFUSED = (
    r"Copilot (?:encountered an error|(?:was|is) unable to review|wasn't able to review|could(?:n't| not) review)"
)
_NOTHING_READ = r"(?m)^(Copilot (?:wasn['’]t able to review any files|reviewed 0 out of).*)"
_OVERVIEW = r"(?i)(?:Pull request|PR|Copilot review) overview|Copilot reviewed \d|Reviewed changes"
_VERDICT = r"(?m)^#+ \W{0,4}(Approv|Changes recommended|Needs a closer look|Ready to approve|Not ready|Human review)"
_HIDDEN = r"(?:\d+ )?(?:Comments? (?:suppressed|skipped)|Suppressed comments?|Previously missed)"
_OPEN = r"Open (?:\w+ )?\(|\d+ open \w"
_RESOLVED = r"(?:\d+ (?:\w+ )?)?resolved since"
_HARMLESS = (
    r"Show a summary per file|(?:\d+ )?Files? (?:not reviewed|summaries|reviewed)|Review details|Pull request overview"
    r"|What changed|Reviewed changes|Changes|Overview"
)
_GENERATED = r"(?:in this pull request and generated|Comments generated:\*\*) (\d{1,5})\b"
_STILL_OPEN = r"(?:\*\*Findings:\*\* |\*\*(?=\d+ open \w))(\d{1,5})"
_BADGE = r'alt="(\w+)(?: severity)?"'
_NOTHING = (
    r"generated (?:no|0) (?:new )?comments|\b(?:0|No) open (?:findings|issues)|Findings:\*\* None"
    r"|Comments generated:\*\* 0\b"
)


def thread(text: str) -> Point:
    if text.lstrip().startswith("[nitpick]"):
        return point(text.lstrip().removeprefix("[nitpick]"), NOISE, severity="low")
    return point(text, NOISE)


def post(text: str) -> Report | None:
    said, masked = opening(text), markdown.mask(text)
    if re.match(f"(?:(?:Pull request|Copilot review) overview )?{_REFUSED}", said):
        return refusal(text)
    is_an_overview = (
        re.match(_OVERVIEW, said)
        or re.search(rf"{_VERDICT}|^Copilot reviewed \d+ out of \d+", masked)
        or "ccr-overview" in markdown.comments(text)
    )
    if is_an_overview:
        return _overview(text, masked)
    if folds.named(text, _HIDDEN):
        return verdict(_folded(text), clean=False)
    return None


def _overview(text: str, masked: str) -> Report:
    points = _folded(text) + _under_headings(text)
    points += copilot_votes.read(text, points)
    for level in (text, *(fold.inner for fold in folds.named(text, "Review details"))):
        points += unknown_folds(level, NOISE, f"{_HIDDEN}|{_OPEN}|{_RESOLVED}|{_HARMLESS}")
    nothing_read = first(_NOTHING_READ, masked)
    if nothing_read and not points:
        return refusal(nothing_read)
    headline = first(_VERDICT, masked)
    threads = number(_GENERATED, masked)
    if not threads and all(found.closed for found in points):
        threads = number(_STILL_OPEN, masked) or int(headline == "Changes recommended")
    approves = not headline or headline.startswith(("Approv", "Ready"))
    clean = approves and bool(re.search(_NOTHING, masked))
    return verdict(points, clean=clean, threads=threads, doubtful=not approves)


def _folded(text: str) -> list[Point]:
    points: list[Point] = []
    for fold in folds.named(text, f"{_HIDDEN}|{_OPEN}|{_RESOLVED}"):
        if fold.named(_RESOLVED):
            points += [link._replace(closed=True) for link in _links(fold.inner)]
            continue
        found = _links(fold.inner) + _listed(fold.inner, fold.label)
        found += map(_nested, folds.top(fold.inner))
        points += counted(found, number(r"(\d{1,5})", fold.label), fold.label, fold.inner, NOISE)
    return points


def _under_headings(text: str) -> list[Point]:
    """The layout in which a section is a heading inside "Review details"."""
    text = folds.without(text, _HIDDEN)
    headings = re.finditer(r"(?m)^#{2,4} (.*)|^</details>", markdown.mask(text))
    points: list[Point] = []
    for heading, rest in markdown.sections(text, headings):
        label = heading[1] or ""
        stated = number(r"\((\d{1,5})\)$", label.strip())
        if not stated:
            continue
        listed = _listed(rest, label)
        if listed or re.match(f"(?i){_HIDDEN}", label):
            points += counted(listed, stated, label, rest, NOISE)
        elif not re.match(f"(?i){_HARMLESS}|{_RESOLVED}", label):
            points += _links(rest) or [unread(f'Unknown section "{label[:80]}"', rest, NOISE)]
    return points


def _listed(text: str, label: str) -> list[Point]:
    """`**path:line**`, a bullet, and perhaps a copy of the flagged code, which the checkout has."""
    points = []
    places = re.finditer(rf"(?m)^\*\*{PLACE}\*\*[ \t]*$", folds.outline(text))
    for place, rest in markdown.sections(text, places):
        parts = list(markdown.pieces(re.sub(r"\A[*-] ", "", visible(rest, NOISE))))
        if len(parts) > 1 and parts[-1].kind == "fence" and not markdown.block(parts[-1].text).language:
            parts.pop()
        found = point("".join(part.text for part in parts), NOISE)
        if "low confidence" in label or found.title.startswith("[nitpick]"):
            found = found._replace(severity="low")
        points.append(found.at(place)._replace(original=rest.strip()))
    return points


def _nested(fold: folds.Fold) -> Point:
    inner = fold.inner.strip()
    place = re.match(rf"`{PLACE}`", inner) or re.match(r"`(?P<path>[^`\s]+)`(?=\n)", inner)
    if place:
        inner = inner[place.end() :]
    title = re.sub(r"</?(?:picture|source|img)\b[^<>]*>", "", fold.summary).strip()
    severity = grade(first(_BADGE, fold.summary), LEVELS)
    return point(inner, NOISE, title=title, severity=severity).at(place)


def _links(text: str) -> list[Point]:
    """The overview's lists hold the title and the severity that the threads lack."""
    points = []
    for line in re.findall(r"(?m)^[-*] .*", folds.outline(text)):
        link = re.search(r"\]\([^()\s\]]*#discussion_r(\d{1,18})\)", line)
        if link:
            title = as_title(line[: link.start()].partition("[")[2])
            severity = grade(first(_BADGE, line), LEVELS)
            points.append(Point(title, "", severity, original=line, thread_id=int(link[1])))
    return points


ADAPTER = Adapter(thread, post, NOISE)
