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
    Item,
    Report,
    first,
    grade,
    item,
    number,
    opening,
    plain_check,
    refusal,
    unknown_folds,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(
    folds=r"Additional Locations|Locations \(",
    lines=r"Reviewed by \[Cursor Bugbot|\W{0,3}Bugbot Autofix is|Bug[Bb]ot free trial|Was this report helpful"
    r"|Comment \0+ (?:or|to)"
    r"|Triggered by (?:project|team|learned) rule|\[Fix in (?:Cursor|Web)\]|(?:High|Medium|Low|Critical) Severity\*\*$",
)
_FOUND = r"(?i)\bfound (\d{1,5}) (?:potential |new )*(?:issue|bug)"
_PLAN_NOTE = r"This (?:PR is being reviewed by Cursor Bugbot|is the final PR Bugbot will review)"
_PLACE = r"(?P<path>[^\s`<>\[(:]{1,300})#L(?P<first>\d{1,9})(?:-L(?P<last>\d{1,9}))?"
_NOTHING = r"(?i)\bfound (?:no|0) (?:new |potential )*(?:issues|bugs)|\bno (?:new )?(?:issues|bugs) found"


def thread(text: str) -> Item:
    hidden = markdown.comments(text)
    level = first(r"(?m)^\*\*(\w+) Severity\*\*", f"{markdown.mask(text)}\n{hidden}")
    found = item(text, NOISE, severity=grade(level, LEVELS))
    places = re.findall(r"(?m)^(\S+)#L(\d+)(?:-L\d+)?$", hidden.partition("LOCATIONS START")[2])
    also = "\n\nAlso at: " + ", ".join(f"{path}:{line}" for path, line in places[1:]) if places[1:] else ""
    return found._replace(title=found.title.removeprefix("Bug: "), body=found.body + also)


def post(text: str) -> Report | None:
    said, hidden = opening(text), markdown.comments(text)
    if "BUGBOT_TOO_LARGE_TO_REVIEW" in hidden:
        return refusal(text)._replace(state="skipped")
    if re.match(r"(?:Cursor )?Bugbot (?:couldn't|could not|failed|is paused|was unable)|Skipping Bugbot", said):
        return refusal(text)
    known = "Bug: |Details$" if re.search(_PLAN_NOTE, text) else "Bug: "
    items = [*map(_folded, folds.named(text, "Bug: ")), *unknown_folds(text, NOISE, known)]
    if not re.match(r"(?i)(?:Cursor )?Bugbot (?:has )?reviewed your changes", said):
        if folds.named(text, "Bug: "):
            return verdict(items, clean=False)
        return Report(items=tuple(items)) if re.match(_PLAN_NOTE, said) else _only_a_cover(text, hidden)
    found, clean = number(_FOUND, said), bool(re.search(_NOTHING, said))
    if not found and not clean:
        return None
    threads = max(0, found - sum(not entry.unread for entry in items))
    return verdict(items, clean=clean, commit=first(rf"for commit {SHA}", text), threads=threads)


def _folded(fold: folds.Fold) -> Item:
    """Its first layout had no threads: each finding was a fold, which ends with its place."""
    place = re.search(f"(?:`|<code>){_PLACE}", fold.inner)
    body = re.sub(r"(?m)^(?:<p><code>.*#L\d.*|https://\S*/blob/\S*)$", "", fold.inner)
    return item(body, NOISE, title=fold.label.removeprefix("Bug: ")).at(place)


def _only_a_cover(text: str, hidden: str) -> Report | None:
    """It empties or shortens the body of a review that a newer one has replaced."""
    said = prose.readable(text, NOISE)
    return Report() if said.startswith("Stale ") or ("BUGBOT_REVIEW" in hidden and not said) else None


def check(run: Check) -> Report:
    if run.conclusion and (found := number(_FOUND, run.summary)):
        return Report("reviewed", threads=found)
    if run.conclusion in ("success", "neutral") and re.search(_NOTHING, run.summary):
        return Report("clean" if run.conclusion == "success" else "reviewed")
    return plain_check(run)


ADAPTER = Adapter(thread, post, NOISE, check_name=r"bugbot(?!.*autofix)", check=check)
