"""CodeRabbit's findings: in threads, and in the nested sections of a review's body."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import SEVERITIES, Severity
from sweeploop.reviewers import folds, prose
from sweeploop.reviewers.adapter import (
    PLACE,
    STRAY_TEXT,
    Adapter,
    Point,
    Report,
    Scale,
    counted,
    first,
    grade,
    point,
    unknown_folds,
    unread,
    verdict,
)
from sweeploop.reviewers.bots import coderabbit_status as status
from sweeploop.reviewers.prose import Noise

NOISE = Noise(
    folds=r"Analysis chain|Supported by static analysis|Tools$|Learnings (?:used|added|learnt)"
    r"|Autofix|Fix all\b|(?:Recent )?Review (?:info|details)|Additional context used|Tips?$",
    lines=r"✅ (?:Addressed in|Confirmed as addressed)|Source: [\w /,]{1,60}_$"
    r"|>.{0,400}\*\*IMPORTANT\*\*$|(?:‼️)? ?\*\*IMPORTANT\*\*$"
    r"|(?:> )?(?:Carefully review|Review) the (?:code|replacement)\b.{0,60} committing"
    r"|(?:> )?Committable suggestion (?:skipped|was skipped)",
)
_GRADES: Scale = {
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
_SIGNATURE = r"CodeRabbit for review status|coderabbit-collapsed-overflow"
_CONTINUED = r"\W{0,4}Review continued from previous batch"
_LIST_TABLE_OR_PLACE = r"(?m)^(?:#+ |[-*] |\d+\. |\|)|`[^\s`]*\d`"
_MOST_LABEL_ROWS = 3
_FRAME = r"</?(?:blockquote|dl|dd|br ?/?)>|\s"


def thread(text: str, otherwise: Severity = "unknown") -> Point:
    severity, rest = _without_labels(prose.visible(text, NOISE))
    title, after = _title(rest, is_labelled=severity is not None)
    found = point(after, NOISE, title=title)
    if severity is None or severity == "unknown":
        severity = otherwise
    also = re.findall(r"(?m)^Also applies to: .*", markdown.mask(text))  # even in a dropped fold
    body = "\n\n".join([found.body, *(line for line in also if line not in found.body)]).strip()
    key = first(r"(?m)^cr-comment:v1:(\w+)", markdown.comments(text)) or ""
    return found._replace(body=body, severity=severity, key=key, original=text.strip())


def _without_labels(text: str) -> tuple[Severity | None, str]:
    """The gravest grade in the rows of labels on top, or None if there is no such row."""
    severities = []
    for _ in range(_MOST_LABEL_ROWS):
        row, _, rest = text.partition("\n")
        severity = _severity(row)
        if severity is None:
            break
        severities.append(severity)
        text = rest.lstrip("\n")
    return min(severities, key=SEVERITIES.index, default=None), text


def _severity(line: str) -> Severity | None:
    """None if the line is not a row of emphasised labels."""
    cells = [cell.strip() for cell in re.split(r"[|·]", line)]
    if not all(re.fullmatch(r"_[^_]{1,80}_|\*\*[^*]{1,80}\*\*", cell) for cell in cells):
        return None
    labels = [re.sub(r"[^A-Za-z ]", "", cell.partition("(")[0]).strip().lower() for cell in cells]
    for label in sorted(labels, key=lambda label: label == "nitpick"):
        if label in _GRADES:
            return _GRADES[label]
    is_a_title = len(cells) == 1 and cells[0].startswith("*")
    if is_a_title:
        return None
    return "unknown"


def _title(text: str, *, is_labelled: bool) -> tuple[str, str]:
    """Its first bold line, and the rest. An analysis, or a stray sentence of one, may precede it."""
    bold = re.search(r"(?m)^\*\*", folds.outline(text))
    if bold is None:
        return "", text
    before, line = text[: bold.start()], text[bold.start() :].partition("\n")[0].strip()
    stray = folds.without(before, ".").strip()
    follows_an_aside = is_labelled and line.endswith("**") and "\n" not in stray
    title, after = prose.leading_title(text[bold.start() :])
    if title and (follows_an_aside or not stray):
        return title, f"{after}\n\n{before}"
    return "", text


def post(text: str) -> Report | None:
    report = status.read(text)
    if report is None:
        return _review(markdown.unquote(text))
    if report.state == "clean":
        report = _below_the_headline(text, report)
    failed = status.failed_checks(text)
    if failed and report.state == "clean":
        report = report._replace(state="reviewed")
    return report._replace(points=(*report.points, *failed))


def _review(text: str) -> Report | None:
    outline = folds.outline(text)
    posted = first(r"(?m)^\W{0,4}Actionable comments posted: (\d{1,5})", outline)
    continued = re.match(_CONTINUED, text.lstrip())
    signed = re.search(_SIGNATURE, markdown.comments(text))
    has_sections = any(fold.named(_SECTIONS) for fold in folds.top(text)) or _headings(outline)
    if not (posted or continued or signed or has_sections):
        return None
    points, unposted = _body(text, outline)
    points += status.missed_files(text)
    if not (posted or continued or points or folds.named(text, NOISE.folds)):
        return None
    rest = prose.readable(re.sub(_HEADLINES, "", folds.without(text, ".")), NOISE)
    if re.search(_LIST_TABLE_OR_PLACE, rest):
        points.append(unread(STRAY_TEXT, rest, NOISE))
    threads = max(0, int(posted or 0) - unposted)
    if points and "comments failed to post" in outline:
        threads = 0
    return verdict(points, clean=posted == "0", commit=status.commit_in(text), threads=threads)


def _below_the_headline(summary: str, report: Report) -> Report:
    """Its clean sentence does not count nitpicks, or files that were never read."""
    label = rf"(?:Recent )?{_SECTIONS}[\w ]{{0,30}}(?:comments|post)\b"
    points = _sections(folds.named(markdown.unquote(summary), label)) + status.missed_files(summary)
    return verdict(points, clean=True, commit=report.commit)


def _headings(outline: str) -> list[re.Match[str]]:
    heading = r"(?m)^(?:\*\*|#+ )(.{0,60}comments) \((\d{1,5})\)(?:\*\*)?[ \t]*$"
    return list(re.finditer(heading, outline))


def _body(text: str, outline: str) -> tuple[list[Point], int]:
    """The body's findings, and how many of them were meant to be threads."""
    points: list[Point] = []
    loose: list[Point] = []  # under a bold heading, where each finding is a fold of its own
    unposted = 0
    for fold in folds.top(text):
        name = _without_count(fold.label)
        if fold.named(f"{NOISE.folds}|{_NO_FINDINGS}"):
            points += _sections([inner for inner in folds.top(fold.inner) if inner.named(_SECTIONS)])
        elif re.search(_COUNT, fold.label) and " " in name:
            section = _section(fold)
            points += section
            if "failed to post" in name:
                unposted += len(section)
        else:
            found = _items(fold.inner, name, "unknown")
            loose += found
            if not found:
                points += unknown_folds(text[fold.start : fold.end], NOISE)
    headings = [heading for heading in _headings(outline) if "Additional" not in heading[1]]
    label = ", ".join(heading[1] for heading in headings)
    stated = sum(int(heading[2]) for heading in headings)
    return counted(loose, stated, label, text, NOISE) + points, unposted


def _without_count(label: str) -> str:
    """Also without the lines that an overflow section appends to a path."""
    return re.sub(r"-\d{1,9}-\d{1,9}$", "", re.sub(_COUNT, "", label))


def _sections(sections: list[folds.Fold]) -> list[Point]:
    return [found for fold in sections for found in _section(fold)]


def _section(fold: folds.Fold) -> list[Point]:
    name, count = _without_count(fold.label), re.search(_COUNT, fold.label)
    severity = grade(first(r"(?i)\b(critical|major|minor|trivial|nitpick) comments", name), _GRADES)
    stated = 1
    if count:
        stated = int(count[1] or count[2])
    points = counted(_items(fold.inner, None, severity), stated, name, fold.inner, NOISE)
    never_ends = fold.inner_end == len(fold.source)
    if never_ends and not any(found.unread for found in points):
        title = f'"{name[:80]}" never ends, and may hide later sections'
        points.append(unread(title, fold.inner[-1500:], NOISE))
    return points


def _items(text: str, path: str | None, severity: Severity, depth: int = 0) -> list[Point]:
    """The findings at this level, each opening with its lines, or else those in the folds below."""
    points = []
    for start, rest in markdown.sections(text, _starts(folds.outline(text))):
        points.append(thread(rest, severity).at(_place(start[0]), path))
    if points or depth == 3:
        return points
    for fold in folds.top(text):
        points += _items(fold.inner, _without_count(fold.label), severity, depth + 1)
    return points


def _starts(outline: str) -> list[re.Match[str]]:
    """A place starts a finding if a label or title follows, or if it comes first or after a rule."""
    starts, position = [], 0
    for place in re.finditer(_START, outline):
        before = re.sub(_FRAME, "", outline[position : place.start()])
        is_headed = place[0].endswith(":") and outline.startswith((" _", " **"), place.end())
        is_first = not before and not position
        if (is_headed or is_first or before.endswith("---")) and _place(place[0]):
            starts.append(place)
        position = place.end()
    return starts


def _place(start: str) -> re.Match[str] | None:
    return re.match(_LINES, start + " ") or re.match(f"`{PLACE}`", start)


ADAPTER = Adapter(
    thread,
    post,
    NOISE,
    check_name="coderabbit",
    acceptance=r"(?m)^<review_comment_(?:addressed|withdrawn)>|^✅ Review thread resolved",
)
