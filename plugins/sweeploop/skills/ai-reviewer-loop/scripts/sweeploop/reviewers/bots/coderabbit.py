"""CodeRabbit's findings: in threads, and in the nested sections of a review's body."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    LEVELS,
    PLACE,
    Adapter,
    Item,
    Report,
    counted,
    first,
    grade,
    item,
    unknown_folds,
    unread,
    verdict,
)
from sweeploop.reviewers.bots import coderabbit_status as status
from sweeploop.reviewers.prose import Noise

NOISE = Noise(
    folds=r"Analysis chain|Supported by static analysis|Tools$|Learnings (?:used|added|learnt)|Autofix|Fix all\b"
    r"|(?:Recent )?Review (?:info|details)|Additional context used|Tips?$",
    lines=r"✅ (?:Addressed in|Confirmed as addressed)|Source: [\w /,]{1,60}_$|>.{0,400}\*\*IMPORTANT\*\*$"
    r"|(?:> )?(?:Carefully review|Review) the (?:code|replacement)\b.{0,60} committing|(?:‼️)? ?\*\*IMPORTANT\*\*$",
)
_GRADES = {
    "critical": "critical",
    "major": "high",
    "minor": "medium",
    "trivial": "low",
    "info": "low",
    "nitpick": "low",
}
_COUNT = r"(?: \((\d{1,5})\)|: (\d{1,5}))$"
_SECTIONS = r"(?:Outside diff|Nitpick|Duplicate|Comments failed|Critical|Major|Minor)\b"
_NO_FINDINGS = r"Additional comments|Files? |Commits|Run configuration|Context from checks|Review status"
_LINES = r"(?m)^(?:Line range hint\s{1,3})?`?(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?`?:(?=\s)"
_START = r"(?m)^(?:Line range hint\s{1,3})?(?:`[^`\n]{1,300}`:?|\d{1,9}(?:-\d{1,9})?:)(?=\s)"
_HEADLINES = r"(?m)^(?:#+ .{0,60}comments \(\d+\)|- \[[ x]\] <!-- \{.checkboxId.*)"
_FRAME = r"</?(?:blockquote|dl|dd|br ?/?)>|\s"


def thread(text: str, otherwise: str = "unknown") -> Item:
    shown = prose.visible(text, NOISE)
    header, _, rest = shown.partition("\n")
    severity = _severity(header)
    if severity is None:
        rest = shown
    bold = re.search(r"(?m)^\*\*", folds.outline(rest))  # an analysis may come before the title
    before = rest[: bold.start()] if bold else ""
    title, after = prose.leading_title(rest[len(before) :]) if not folds.without(before, ".").strip() else ("", "")
    found = item(f"{after}\n\n{before}" if title else rest, NOISE, title=title)
    key = first(r"(?m)^cr-comment:v1:(\w+)", markdown.comments(text)) or ""
    return found._replace(severity=severity if severity in LEVELS else otherwise, key=key, original=text.strip())


def _severity(line: str) -> str | None:
    """None if the line is not a header, which is a row of emphasised labels."""
    cells = [cell.strip() for cell in re.split(r"[|·]", line)]
    if not all(re.fullmatch(r"_[^_]{1,80}_|\*\*[^*]{1,80}\*\*", cell) for cell in cells):
        return None
    labels = [re.sub(r"[^A-Za-z ]", "", cell.partition("(")[0]).strip().lower() for cell in cells]
    levels = [_GRADES[label] for label in sorted(labels, key=lambda label: label == "nitpick") if label in _GRADES]
    return levels[0] if levels else "unknown" if len(cells) > 1 or cells[0][0] == "_" else None


def post(text: str) -> Report | None:
    if report := status.read(text):
        return _below_the_headline(text, report) if report.state == "clean" else report
    text = markdown.unquote(text)
    outline = folds.outline(text)
    posted = first(r"(?m)^\W{0,4}Actionable comments posted: (\d{1,5})", outline)
    signed = re.search(r"CodeRabbit for review status|coderabbit-collapsed-overflow", markdown.comments(text))
    if not (posted or signed or any(fold.named(_SECTIONS) for fold in folds.top(text)) or _headings(outline)):
        return None
    items, unposted = _body(text, outline)
    items += status.missed_files(text)
    if not (posted or items or folds.named(text, NOISE.folds)):
        return None
    rest = prose.readable(re.sub(_HEADLINES, "", folds.without(text, ".")), NOISE)
    if re.search(r"(?m)^(?:#+ |[-*] |\d+\. |\|)|`\S*\d`", rest):  # a list, a table or a place, outside every fold
        items.append(unread("Text in the review that is not in the layout of a finding", rest, NOISE))
    threads = 0 if "comments failed to post" in outline and items else max(0, int(posted or 0) - unposted)
    return verdict(items, clean=posted == "0", commit=status.commit_in(text), threads=threads)


def _below_the_headline(summary: str, report: Report) -> Report:
    """Its clean sentence does not count nitpicks, or files that were never read."""
    sections = folds.named(markdown.unquote(summary), rf"(?:Recent )?{_SECTIONS}[\w ]{{0,30}}(?:comments|post)\b")
    items = [found for fold in sections for found in _section(fold)] + status.missed_files(summary)
    return verdict(items, clean=True, commit=report.commit)


def _headings(outline: str) -> list[re.Match[str]]:
    return list(re.finditer(r"(?m)^(?:\*\*|#+ )(.{0,60}comments) \((\d{1,5})\)(?:\*\*)?[ \t]*$", outline))


def _body(text: str, outline: str) -> tuple[list[Item], int]:
    """The body's findings, and how many of them were meant to be threads."""
    items: list[Item] = []
    loose: list[Item] = []  # under a bold heading, where each finding is a fold of its own
    unposted = 0
    for fold in folds.top(text):
        if fold.named(f"{NOISE.folds}|{_NO_FINDINGS}"):
            inside = [inner for inner in folds.top(fold.inner) if inner.named(_SECTIONS)]
            items += [found for inner in inside for found in _section(inner)]
        elif re.search(_COUNT, fold.label) and " " in _without_count(fold.label):
            section = _section(fold)
            items += section
            unposted += len(section) if "failed to post" in fold.label else 0
        elif found := _items(fold.inner, _without_count(fold.label), "unknown"):
            loose += found
        else:
            items += unknown_folds(text[fold.start : fold.end], NOISE)
    headings = [heading for heading in _headings(outline) if "Additional" not in heading[1]]
    label = ", ".join(heading[1] for heading in headings)
    return counted(loose, sum(int(heading[2]) for heading in headings), label, text, NOISE) + items, unposted


def _without_count(label: str) -> str:
    """Also without the lines that an overflow section appends to a path."""
    return re.sub(r"-\d{1,9}-\d{1,9}$", "", re.sub(_COUNT, "", label))


def _section(fold: folds.Fold) -> list[Item]:
    name, count = _without_count(fold.label), re.search(_COUNT, fold.label)
    severity = grade(first(r"(?i)\b(critical|major|minor|trivial|nitpick) comments", name), _GRADES)
    stated = int(count[1] or count[2]) if count else 1
    items = counted(_items(fold.inner, None, severity), stated, name, fold.inner, NOISE)
    if fold.inner_end == len(fold.source) and not any(found.unread for found in items):
        items.append(unread(f'"{name[:80]}" never ends, and may hide later sections', fold.inner[-1500:], NOISE))
    return items


def _items(text: str, path: str | None, severity: str, depth: int = 0) -> list[Item]:
    """The findings at this level, each opening with its lines, or else those in the folds below."""
    outline = folds.outline(text)
    starts, position = [], 0
    for place in re.finditer(_START, outline):
        before = re.sub(_FRAME, "", outline[position : place.start()])
        headed = place[0].endswith(":") and re.match(r" (?:_|\*\*)", outline[place.end() : place.end() + 3])
        if (headed or before.endswith("---") or not (before or position)) and _place(place[0]):
            starts.append(place)
        position = place.end()
    if starts:
        return [thread(rest, severity).at(_place(start[0]), path) for start, rest in markdown.sections(text, starts)]
    below = folds.top(text) if depth < 3 else []
    return [found for f in below for found in _items(f.inner, _without_count(f.label), severity, depth + 1)]


def _place(start: str) -> re.Match[str] | None:
    return re.match(_LINES, start + " ") or re.match(f"`{PLACE}`", start)


ADAPTER = Adapter(
    thread,
    post,
    NOISE,
    check_name="coderabbit",
    acceptance=r"(?m)^<review_comment_(?:addressed|withdrawn)>|^✅ Review thread resolved",
)
