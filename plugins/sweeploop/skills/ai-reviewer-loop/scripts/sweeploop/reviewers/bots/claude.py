"""Claude Code Review, and the review plugin of Claude's GitHub Action. The same login also writes code."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import Check
from sweeploop.reviewers import folds
from sweeploop.reviewers.adapter import (
    BLOB,
    PLACE,
    Adapter,
    Item,
    Report,
    counted,
    first,
    grade,
    item,
    number,
    opening,
    plain_check,
    refusal,
    unknown_folds,
    unread,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(lines=r"🤖 Generated with|- If this code review was useful")
_MARKS = {"🔴": "high", "🟡": "low", "🟣": "low", "normal": "high", "nit": "low", "pre_existing": "low"}
_LABEL = r"(?i)([🔴🟡🟣]) *(?:\**(?:important|nit|pre-existing)(?: \(optional\))?(?:\*\*:?|:\**| [-—])|\(optional\))? *"
_HEADING = r"(?im)^#+ .{0,40}\breview(?:ing)?\b"
_REASONING = r"Extended reasoning|Why this was flagged"
_NOTHING = r"(?i)\bfound no (?:bugs|issues)|\bno (?:bugs|issues) (?:were )?found|n't find any (?:bugs|issues)|\ALGTM"
_CONTENT = r"\A(?:Nothing blocking|No (?:new )?blocking issues)|\bLGTM\b"
_HOW_TO_ASK = r"(?:Claude Code Review )?This (?:repository is configured for manual|pull request is from a fork)"


def thread(text: str) -> Item:
    text = markdown.without(text, "comment").strip()
    label = re.match(_LABEL, text)
    return item(text[label.end() :], NOISE, severity=grade(label[1], _MARKS)) if label else item(text, NOISE)


def post(text: str) -> Report | None:
    said, hidden = opening(text), markdown.comments(text)
    if re.search(r"(?m)^(?:bhrv:|bughunter)", hidden) or folds.named(text, "Extended reasoning"):
        items = _still_open(hidden) + _bullets(text) + unknown_folds(text, NOISE, f"{_REASONING}|Additional findings")
        clean = bool(re.search(_NOTHING, said))
        return verdict(items, clean=clean, doubtful=not (clean or re.search(_CONTENT, said)))
    if re.match(r"(?i)Code review (?:skipped|failed|encountered an error|timed out)", said):
        return refusal(text)
    if re.match(_HOW_TO_ASK, said):
        return Report()
    if re.match(r"(?i)(?:Code review )?No issues found\. Checked for bugs", said):
        return Report("clean")
    if stated := number(r"(?i)\ACode review Found (\d{1,4}) issue", said):
        return verdict(counted(_numbered(text), stated, "Code review", text, NOISE), clean=False)
    if not said.startswith("Claude Code is working") and re.search(_HEADING, markdown.mask(text)):
        return _by_the_action(text, said)
    return None


def _by_the_action(text: str, said: str) -> Report:
    """One comment, which is a checklist beside a spinner until the run ends and puts its outcome on top."""
    if said.startswith("Claude encountered an error"):
        return Report("failed", reason=said.partition("—")[0].strip()[:80])
    if not said.startswith("Claude finished") and "<img" in text and re.search(r"(?m)^- \[ \] ", text):
        return Report("in_progress")
    warning = unread("A review in free prose", text, NOISE)
    return Report("unknown", items=(warning,), reason="Its review is free prose, which sweeploop cannot judge.")


def _still_open(hidden: str) -> list[Item]:
    rows = re.findall(r"(?m)^r(\d{1,18}) (\w+) ", hidden.partition("bughunter:open-items")[2])
    return [Item("", severity=grade(level, _MARKS), thread_id=int(comment)) for comment, level in rows]


def _bullets(text: str) -> list[Item]:
    """Findings that GitHub would not take inline. The list of earlier threads has the same shape."""
    text = folds.without(text, _REASONING)
    starts = re.finditer(r"(?m)^(?:[-*] (?=[🔴🟡🟣])|(?:\*\*|#+ |<summary>)(.{1,60}))", markdown.mask(text))
    items, earlier = [], False
    for start, rest in markdown.sections(text, starts):
        if start[1]:
            earlier = start[1].startswith("Still open")
        elif not earlier:
            place = re.match(rf".\s*\**`{PLACE}`\**[ :—-]*", rest)
            items.append(
                thread(f"{rest[0]} {rest[place.end() :]}" if place else rest).at(place)._replace(retells="line")
            )
    return items


def _numbered(text: str) -> list[Item]:
    entries = markdown.sections(text, re.finditer(r"(?m)^\d{1,3}\. ", markdown.mask(text)))
    return [item(re.sub(rf"(?m)^ *{BLOB}", "", rest), NOISE).at(re.search(BLOB, rest)) for _, rest in entries]


def check(run: Check) -> Report:
    """It is always `neutral`. Its table also has the findings that GitHub refused as inline comments."""
    hidden, headline = markdown.comments(run.summary), run.summary.partition("\n")[0]
    tally = first(r"(?m)^bughunter-severity: (.*)", hidden) or first(
        r"(?i)\bfound (no|\d{1,5}) (?:\w+ )?issue", headline
    )
    refused = plain_check(run._replace(summary=headline))
    if refused.state or (tally is None and "bughunter-clean" not in hidden):
        return refused
    rows = re.finditer(rf"(?m)^\| *([🔴🟡🟣])[^|\n]*\| *`?{PLACE}`? *\|(?P<text>.*)\|", run.summary)
    items = [item(row["text"], NOISE, severity=grade(row[1], _MARKS)).at(row)._replace(retells="line") for row in rows]
    return verdict(items, clean=True, threads=sum(map(int, re.findall(r"\d{1,5}", tally or ""))))


ADAPTER = Adapter(thread, post, NOISE, check_name="claude code review", check=check)
