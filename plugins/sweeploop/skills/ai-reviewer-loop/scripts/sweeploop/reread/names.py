"""Names that the fix renamed or removed, and that other files still use."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sweeploop import words
from sweeploop.git import Git
from sweeploop.model import Json
from sweeploop.reread.fix import Fix, FixedFile

MOST_NOTES = 3
MOST_NAMES = 100

_DEFINITION = re.compile(
    r"\b(?:def|fn|func|fun|function|class|struct|interface|enum|trait|type)\s+(?:\([^()]*\)\s*)?([A-Za-z_]\w*)"
    r"|^(?:export\s+)?(?:const|let|var|val)\s+([A-Za-z_]\w*)"
    r"|\b([A-Z][A-Z0-9]*_[A-Z0-9_]+)\s*(?::[^=]{1,60})?=(?!=)"
)
_OF_SEVERAL_WORDS = re.compile(r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z][A-Z]")  # a single word may be anybody's
_PROSE = re.compile(r"\.(md|mdx|rst|txt|adoc|log|jsonl?|diff|patch)$")
_HISTORY = re.compile(r"(?i)change(s|log)|history|news|release|migrations?/|\.(txt|log|jsonl?|diff|patch)$")


def notes(fix: Fix, git: Git) -> list[Json]:
    found = []
    for name, file in list(_gone(fix).items())[:MOST_NAMES]:
        uses = _uses(name, git)
        is_defined_elsewhere = any(name in _defined([text]) for path, _, text in uses if not _PROSE.search(path))
        if not uses or is_defined_elsewhere:
            continue
        (path, line, _), *others = uses
        message = f"The fix renamed or removed {name} in {file.path}, but it is still named here."
        if others:
            message += f" Also at {words.listing([words.place(path, line) for path, line, _ in others])}."
        found.append({"kind": "renamed", "path": path, "line": line, "message": message})
    return found[:MOST_NOTES]


def _gone(fix: Fix) -> dict[str, FixedFile]:
    """What the fix no longer defines, and does not itself go on to use, as it would a name that it now imports."""
    code = [file for file in fix.files if not _PROSE.search(file.path)]
    added = (line for file in code for change in file.patch.changes for line in change.added)
    written = {word for line in added for word in re.findall(r"\w+", line)}
    return {
        name: file
        for file in code
        for change in file.patch.changes
        for name in _defined(change.removed)
        if name not in written and _OF_SEVERAL_WORDS.search(name)
    }


def _defined(lines: Iterable[str]) -> list[str]:
    return ["".join(groups) for line in lines for groups in _DEFINITION.findall(line[:300])]


def _uses(name: str, git: Git) -> list[tuple[str, int, str]]:
    listed = git.run("grep", "-nzwFI", "--no-color", "--no-column", "-e", name).text
    found = re.findall(r"(?m)^([^\0\n]+)\0(\d+)\0(.*)$", listed)
    return [(path, int(line), text) for path, line, text in found if not _HISTORY.search(path)]
