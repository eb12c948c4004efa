"""OpenAI Codex. A clean run posts no review: only a comment, or only a thumbs-up on the description."""

from __future__ import annotations

import json
import re

from sweeploop import markdown
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    BLOB,
    FINISHED,
    PRIORITIES,
    SHA,
    Adapter,
    Item,
    Report,
    first,
    grade,
    item,
    opening,
    refusal,
    unknown_folds,
    unread,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(folds="About Codex", lines=r"Useful\? React with|Reviewed commit:")
_BADGE = r"(?:\*\*)?(?:<sub>){0,2}!?\[(?P<grade>P\d)(?: Badge)?\](?:\([^()\s]*\))?(?:</sub>){0,2}"
_COVER = r"(?m)^(?:#+ .{0,20}Codex.*|Here are some automated .{0,20}suggestions.*|Codex Review:.*)"
_STATUS = {"running": "in_progress", "queued": "in_progress", "completed": FINISHED, "failed": "failed"}


def thread(text: str) -> Item:
    text = re.sub(r"\A#+ .{0,20}Codex Security Review.*\s*", "", markdown.without(text, "comment").strip())
    badge = re.match(_BADGE, text)
    if not badge:
        return item(text, NOISE)
    title, _, rest = text[badge.end() :].partition("\n")
    return item(rest, NOISE, title=title.strip().removesuffix("**"), severity=grade(badge["grade"], PRIORITIES))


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
    outline = folds.outline(text)
    commit = first(rf"Reviewed commit:\W{{0,5}}{SHA}", outline)
    starts = list(re.finditer(rf"(?m)^(?:{BLOB}\S*[ \t]*\n\s{{0,20}})?(?={_BADGE})", outline))
    starts = [s for n, s in enumerate(starts) if not n or s.start() != starts[n - 1].end()]
    placed = bool(starts and starts[0]["path"])
    if not placed and not re.match(r"Codex (?:Security )?Review\b", said):
        return None
    items = [thread(rest).at(start) for start, rest in markdown.sections(text, starts)]
    cover = text[: starts[0].start()] if starts else text
    if not items and re.match(r"Codex Security Review\b.{0,80}\b(?:No security issues|Didn't find any)", said):
        return Report()  # that says nothing about the code review
    clean = bool(re.match(r"Codex Review:? Didn't find any major issues", said))
    if not (clean or items or "review suggestions" in said or commit):
        return None
    items += unknown_folds(cover, NOISE)
    if not clean and (extra := prose.readable(re.sub(_COVER, "", folds.without(cover, ".")), NOISE)):
        items.append(unread("Text in the review that is not in the layout of a finding", extra, NOISE))
    return verdict(items, clean=clean, commit=commit or next((i.commit for i in items if i.commit), None))


def _status(text: str) -> Report:
    """The table that it edits in place. "Completed" is written whether or not it found anything."""
    rows = [row.split("|") for row in text.split("\n") if re.match(r"\|[^|]*\*\*[\w ]*Review\*\*", row)]
    reports = [_row(cells[2], cells[3]) for cells in rows if len(cells) > 3]
    if not reports:
        return Report()
    code = reports[0]
    running = next((r for r in reports if r.state == "in_progress" and r.commit == code.commit), None)
    return running or (code._replace(state="clean") if code.state == FINISHED and _found_nothing(text, code) else code)


def _row(status: str, commit: str) -> Report:
    word = first(r"\*\*([\w ]+)\*\*", status) or "nothing"
    state = _STATUS.get(word.lower(), "unknown")
    reason = opening(status.partition("<br")[2].partition(">")[2]) or f"Its status is: {word}."
    return Report(state, first(SHA, commit), reason=reason if state in ("failed", "unknown") else "")


def _found_nothing(text: str, row: Report) -> bool:
    try:
        runs = json.loads(first(r"(?m)^codex-review-state:v1 (.*)", markdown.comments(text)) or "{}")
        code = runs["code_review"]
        same_run = code["status"] == "completed" and code["commit_sha"].startswith(row.commit)
        return bool(same_run and code["has_any_findings"] is False) and not any(
            run.get("has_any_findings") for run in runs.values()
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False


ADAPTER = Adapter(thread, post, NOISE, clean_reaction="THUMBS_UP")
