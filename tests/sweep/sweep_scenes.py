"""Files with marks in them. A line that ends in FLAG is flagged; one that ends in SIBLING should be found."""

import re
from textwrap import dedent

from sweeploop.sweep import sweep


def write(root, files):
    """Writes the files without their marks, and returns the places of each mark."""
    marks = {"FLAG": [], "SIBLING": []}
    for path, text in files.items():
        lines = dedent(text).lstrip("\n").split("\n")
        for number, line in enumerate(lines, 1):
            if mark := re.search(r" +(FLAG|SIBLING)$", line):
                marks[mark[1]].append((path, number))
                lines[number - 1] = line[: mark.start()]
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes("\n".join(lines).encode())
    return marks["FLAG"], set(marks["SIBLING"])


def swept(root, files, body, options=None, **extra):
    """The sweep of one cluster, and the places that it should have found."""
    flagged, expected = write(root, files)
    findings = [{"id": f"f{line}", "path": path, "line": line, "body": body, **extra} for path, line in flagged]
    return sweep([{"id": "c1", "findings": findings}], root, list(files), **(options or {})).sweeps[0], expected


def high(*sweeps):
    found = (sibling for entry in sweeps for sibling in entry.get("siblings", ()))
    return {(sibling["path"], sibling["start_line"]) for sibling in found if sibling["confidence"] == "high"}
