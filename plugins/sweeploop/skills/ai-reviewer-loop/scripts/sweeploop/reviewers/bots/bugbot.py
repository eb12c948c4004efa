"""Cursor Bugbot. A clean run often shows only in its check, whose `neutral` can mean bugs or no quota."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import Check
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    LEVELS,
    SHA,
    Adapter,
    Point,
    Report,
    first,
    grade,
    number,
    opening,
    plain_check,
    point,
    refusal,
    unknown_folds,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(
    folds=r"Additional Locations|Locations \(",
    lines=r"Reviewed by \[Cursor Bugbot|\W{0,3}Bugbot Autofix is|Bug[Bb]ot free trial"
    r"|Was this report helpful|Comment \0+ (?:or|to)|Triggered by (?:project|team|learned) rule"
    r"|\[Fix in (?:Cursor|Web)\]|(?:High|Medium|Low|Critical) Severity\*\*$",
)
_FOUND = r"(?i)\bfound (\d{1,5}) (?:potential |new )*(?:issue|bug)"
_PLAN_NOTE = r"This (?:PR is being reviewed by Cursor Bugbot|is the final PR Bugbot will review)"
_PLACE = r"(?P<path>[^\s`<>\[(:]{1,300})#L(?P<first>\d{1,9})(?:-L(?P<last>\d{1,9}))?"
_NOTHING = r"(?i)\bfound (?:no|0) (?:new |potential )*(?:issues|bugs)|\bno (?:new )?(?:issues|bugs) found"
_REFUSED = r"(?:Cursor )?Bugbot (?:couldn't|could not|failed|is paused|was unable)|Skipping Bugbot"
_UNCHANGED = r"(?i)skipped this commit because no files? changed since the last review"


def thread(text: str) -> Point:
    hidden = markdown.comments(text)
    level = first(r"(?m)^\*\*(\w+) Severity\*\*", f"{markdown.mask(text)}\n{hidden}")
    found = point(text, NOISE, severity=grade(level, LEVELS))
    places = re.findall(r"(?m)^(\S+)#L(\d+)(?:-L\d+)?$", hidden.partition("LOCATIONS START")[2])
    others = ", ".join(f"{path}:{line}" for path, line in places[1:])
    if others:
        found = found._replace(body=f"{found.body}\n\nAlso at: {others}")
    return found._replace(title=found.title.removeprefix("Bug: "))


def post(text: str) -> Report | None:
    said, hidden = opening(text), markdown.comments(text)
    if "BUGBOT_TOO_LARGE_TO_REVIEW" in hidden:
        return refusal(text)._replace(state="skipped", remedy=None)
    if re.match(_REFUSED, said):
        return refusal(text)
    known = "Bug: "
    if re.search(_PLAN_NOTE, text):
        known += "|Details$"
    bugs = [_folded(fold) for fold in folds.named(text, "Bug: ")]
    points = bugs + unknown_folds(text, NOISE, known)
    if re.match(r"(?i)(?:Cursor )?Bugbot (?:has )?reviewed your changes", said):
        found, clean = number(_FOUND, said), bool(re.search(_NOTHING, said))
        if not found and not clean:
            return None
        commit = first(rf"for commit {SHA}", text)
        return verdict(points, clean=clean, commit=commit, threads=max(0, found - len(bugs)))
    if bugs:
        return verdict(points, clean=False)
    if re.match(_PLAN_NOTE, said):
        return Report(points=tuple(points))
    if _was_replaced(text, hidden):
        return Report()
    return None


def _folded(fold: folds.Fold) -> Point:
    """Its first layout had no threads: each finding was a fold, which ends with its place."""
    place = re.search(f"(?:`|<code>){_PLACE}", fold.inner)
    body = re.sub(r"(?m)^(?:<p><code>.*#L\d.*|https://\S*/blob/\S*)$", "", fold.inner)
    return point(body, NOISE, title=fold.label.removeprefix("Bug: ")).at(place)


def _was_replaced(text: str, hidden: str) -> bool:
    """It empties or shortens the body of a review that a newer one has replaced."""
    said = prose.readable(text, NOISE)
    return said.startswith("Stale ") or ("BUGBOT_REVIEW" in hidden and not said)


def check(run: Check) -> Report:
    if run.conclusion is None:
        return plain_check(run)
    found = number(_FOUND, run.summary)
    if found or re.search(_UNCHANGED, run.summary):  # with nothing changed, its last review holds
        return Report("reviewed", threads=found)
    if run.conclusion in ("success", "neutral") and re.search(_NOTHING, run.summary):
        return verdict([], clean=run.conclusion == "success")
    return plain_check(run)


ADAPTER = Adapter(thread, post, NOISE, check_name=r"bugbot(?!.*autofix)", check=check)
