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
    unread,
    verdict,
)
from sweeploop.reviewers.prose import Noise

NOISE = Noise(lines=r"Note: If this suggestion doesn't match|Reviews \(\d+\)|\[Edit Code Review Agent Settings")
_BADGE = r'<img\b[^<>]*\balt="(P\d)"'
_OUTSIDE = r"Additional Comments|Comments Outside Diff"
_TALLY = r"\d+ files? reviewed, (\d{1,5}|no) comments?"
_ENTRY = (
    r"(?m)^(?:\*\*(?=`[^`\n]+`\*\*$)|\d{1,3}\. (?=`))`(?P<path>[^`\n]{1,300})`(?:\*\*)?"
    r"(?:, line (?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?.*|[ \t]*$)"
)


def thread(text: str) -> Item:
    text = markdown.without(text, "comment").strip()
    severity = grade(first(r"\A(?:<a [^<>]*>|<picture>|<source [^<>]*>)*" + _BADGE, text), PRIORITIES)
    shown = re.sub(
        r"\A(?:&nbsp;|\s)*(?:\*\*(?:logic|syntax|style):\*\*|(?:logic|syntax|style):)?", "", prose.visible(text, NOISE)
    )
    return item(shown, NOISE, severity=severity)._replace(original=text)


def post(text: str) -> Report | None:
    hidden, said = markdown.comments(text), opening(text)
    if "greptile-credit-pause" in hidden:
        return refusal(text)._replace(state="quota")
    if "greptile-status" in hidden or re.match(
        r"Too many files changed|Skipped: |Your (?:free )?trial has ended", said
    ):
        return refusal(text, "unknown")
    if "greptile_trex_summary" in hidden and "greptile_summary" not in hidden:  # a run of the application
        failed = re.search(r"\bfound [1-9]\d* (?:\w+ )?issue", said)
        return Report(items=(unread("Its test run found issues", text, NOISE),) if failed else ())
    items = [found for fold in folds.named(text, _OUTSIDE) for found in _folded(fold)]
    if "greptile_outside_diff" in hidden and "greptile_summary" not in hidden:
        bullets = _bullets(text)
        emptied = re.search(r"(?i)\bno findings\b", said)
        return Report(
            items=tuple(items + counted(bullets, int(not (emptied or items)), "Comments Outside Diff", text, NOISE))
        )
    tally = first(_TALLY, markdown.mask(text))
    if "greptile_summary" in hidden or re.match(r"Greptile (?:Summary|Overview)|Confidence Score", said):
        line = text.rpartition("Last reviewed commit:")[2].partition("\n")[0] if "Last reviewed commit:" in text else ""
        commit = first(rf"/commit/{SHA}", line) or first(rf"\A\W*{SHA}", line)
        items += _listed(text)
        badges = len(re.findall(_BADGE, markdown.mask(text)))
        low_score = re.search(r"Confidence [Ss]core: [0-3]/5", text) is not None
        return verdict(counted(items, badges, "Summary", text, NOISE), clean=False, commit=commit, doubtful=low_score)
    if tally:
        stated = 0 if tally == "no" else int(tally)
        return verdict(items, clean=not stated, threads=max(0, stated - len(items)))
    return Report(items=tuple(items)) if items else None


def _folded(fold: folds.Fold) -> list[Item]:
    """In the oldest layout, only the prompt for agents tells the lines."""
    items = []
    for start, rest in markdown.sections(fold.inner, re.finditer(_ENTRY, folds.outline(fold.inner))):
        lines = re.search(r"(?m)^ *Line: (?P<first>\d{1,9})(?:[:-](?P<last>\d{1,9}))?$", rest)
        found = thread(_dedent(rest) if start[0][0].isdigit() else rest)
        items.append(found.at(start if start["first"] else lines, start["path"]))
    return counted(items or _bullets(fold.inner), number(r"\((\d{1,5})\)", fold.label), fold.label, fold.inner, NOISE)


def _dedent(text: str) -> str:
    return re.sub(r"(?m)^ {1,3}", "", text)


def _listed(summary: str) -> list[Item]:
    """The summary's own lists of findings, which mostly link to threads."""
    headings = re.finditer(r"(?m)^(?:<h\d>(.{0,80}?)</h\d>|#+ (.*)|<sub>)", folds.outline(summary))
    lists = [
        rest for h, rest in markdown.sections(summary, headings) if re.match(f"Findings|{_OUTSIDE}", h[1] or h[2] or "")
    ]
    return [found for text in lists for found in _bullets(text)]


def _bullets(text: str) -> list[Item]:
    items = []
    for _, rest in markdown.sections(text, re.finditer(r"(?m)^(?:-|\d{1,3}\.) ", folds.outline(text))):
        line, _, detail = rest.partition("\n")
        place, link = re.search(rf"`{PLACE}`", line), re.search(BLOB, line.replace('"', " "))
        heading = markdown.cut(line, [place.span()] if place else []).replace(">▶<", "><")
        found = thread(f"{heading}\n{_dedent(detail)}").at(place or link)
        thread_id = number(r"#discussion_r(\d{1,18})", line) or None
        struck = bool(re.search(r"<s>|<del>|~~", markdown.mask(line)))
        items.append(found._replace(commit=link["commit"] if link else None, thread_id=thread_id, closed=struck))
    return items


def description(text: str) -> Report | None:
    summary = re.search(r"<!-- greptile_(?:comment|summary) -->", text)
    return post("<!-- greptile_summary -->" + text[summary.end() :]) if summary else None


def check(run: Check) -> Report:
    tally = first(_TALLY, run.summary)
    if run.conclusion is None or tally is None:
        return plain_check(run)
    return verdict([], clean=True, threads=0 if tally == "no" else int(tally))


ADAPTER = Adapter(thread, post, NOISE, check_name="greptile review", check=check, description=description)
