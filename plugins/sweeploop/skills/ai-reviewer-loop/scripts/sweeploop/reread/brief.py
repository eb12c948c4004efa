"""The brief: all that a reader who has not seen the conversation needs in order to judge a fix."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from sweeploop import words
from sweeploop.model import Json
from sweeploop.reread import excerpts, scratch
from sweeploop.reread.fix import Fix, FixedFile

DIFF_BYTES = 32_000
FINDINGS_BYTES = 8_000
LEAST_WORTH_SHOWING = 600  # bytes of one file

_GENERATED = re.compile(r"(\.lock|-lock\.(json|yaml)|\.lockb|go\.sum|\.min\.\w+|\.map|\.snap|\.svg)$")
_PROSE = re.compile(r"\.(md|mdx|rst|txt|adoc)$")


class Brief(NamedTuple):
    text: str
    cut: list[str]  # the files that it does not show whole


def write(fix: Fix, findings: Sequence[Json], root: Path, *, only_named: Collection[str] = ()) -> Brief:
    flagged = {finding.get("path") for finding in findings}
    readable = [file for file in fix.files if _is_worth_reading(file) and file.path not in only_named]
    readable.sort(key=lambda file: (bool(_PROSE.search(file.path)), file.path not in flagged))
    drawings, cut = _fit(readable)
    questions = Path(__file__).with_name("questions.md").read_text(encoding="utf-8")
    parts = [questions.format(root=root).strip(), *_findings(findings, fix), "## The fix"]
    parts.append("`+` marks a new line and `-` a removed one. The numbers are those of the files as they are now.")
    parts += [f"### {_label(file)}\n\n{_fenced(drawings[file.path])}" for file in readable if drawings[file.path]]
    others = [_label(file) for file in fix.files if file.path not in drawings]
    if others:
        parts.append(f"Also in the fix, and not shown: {words.listing(others, 30)}.")
    if cut:
        parts.append(
            f"**This brief was cut to stay readable.** It lacks changes to {words.listing(cut, 30)}. "
            f"`git diff {fix.base[:12]} -- FILE` shows them, and a new file can simply be opened."
        )
    return Brief("\n\n".join(parts) + "\n", cut)


def _is_worth_reading(file: FixedFile) -> bool:
    has_changes = file.lines is not None and bool(file.patch.changes)
    return has_changes and not (_GENERATED.search(file.path) or scratch.is_output(file.path))


def _fit(files: list[FixedFile]) -> tuple[dict[str, list[str]], list[str]]:
    """Every change comes before any context. Of both, the files in front get theirs first."""
    drawings: dict[str, list[str]] = {}
    cut = []
    room = DIFF_BYTES
    for index, file in enumerate(files):
        whole = excerpts.draw(file, wide=False)
        is_last = index == len(files) - 1
        drawings[file.path] = _first(whole, room if is_last else room * 2 // 3)
        room -= _size(drawings[file.path])
        if drawings[file.path] != whole:
            cut.append(file.path)
    for file in files:
        wide = excerpts.draw(file, wide=True)
        growth = _size(wide) - _size(drawings[file.path])
        if growth <= room:
            drawings[file.path] = wide
            room -= growth
            cut = [path for path in cut if path != file.path]
    return drawings, cut


def _first(lines: list[str], room: int) -> list[str]:
    if _size(lines) <= room:
        return lines
    if room < LEAST_WORTH_SHOWING:
        return []
    kept = []
    for line in lines:
        room -= _size([line])
        if room < 0:
            break
        kept.append(line)
    return [*kept, "  ... cut here"]


def _size(lines: list[str]) -> int:
    return sum(len(line.encode(errors="replace")) + 1 for line in lines)


def _findings(findings: Sequence[Json], fix: Fix) -> list[str]:
    """Those in the files of the fix come first, and share the room for explanations."""
    if not findings:
        return []
    changed = {file.path for file in fix.files}
    near = [finding for finding in findings if finding.get("path") in changed]
    far = [finding for finding in findings if finding.get("path") not in changed]
    width = min(900, FINDINGS_BYTES // (len(near) + 1) - 120)
    entries = [_entry(finding, width) for finding in near]
    entries += [f"{_entry(finding, 0)} (The fix does not touch its file.)" for finding in far]
    shown = _first(entries, FINDINGS_BYTES)
    aside = "The author may be declining some of them. Their lines are those before the fix."
    return ["## The findings that it answers", aside, _fenced(shown)]


def _entry(finding: Json, width: int) -> str:
    place = words.place(finding.get("path"), finding.get("line")) or "(no file)"
    entry = f"{place}: {words.one_line(finding['title'], 120)}"
    if width < 100 or not finding.get("body"):
        return entry
    return f"{entry}\n    {words.one_line(finding['body'], width)}"


def _label(file: FixedFile) -> str:
    path = words.one_line(file.path)
    if file.is_new:
        return f"{path} (new)"
    if file.is_deleted:
        return f"{path} (deleted)"
    if file.patch.old_path != file.path:
        return f"{path} (was {words.one_line(file.patch.old_path or '')})"
    return path


def _fenced(lines: list[str]) -> str:
    text = "\n".join(lines)
    longest = max(map(len, re.findall(r"`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}\n{text}\n{fence}"
