"""Names what failed in a check's output, so that two runs of it can be compared."""

from __future__ import annotations

import re

_LONGEST_LINE = 400
# Line numbers and times are left out of each name, since they differ between runs.
_NAMES = (
    r"(?:FAILED|ERROR) (\S+\.py\S*)",  # pytest
    r"(?:FAIL|ERROR): (\w+ \([\w.]+\))",  # unittest
    r"--- FAIL: (\S+)",  # go
    r"FAIL\s(\S+ \[(?:build|setup) failed\])",
    r"test (\S+) \.\.\. FAILED",  # cargo
    r"● (?!Console$)(.+)",  # jest
    r"FAIL\s+(\S+\.[cm]?[jt]sx?(?: > .+)?)",  # vitest, and jest's files
    r"not ok \d+ (?:- )?(?!.*# TODO)([^#]+)",  # TAP
    r"✖ (.+) \([\d.]+m?s\)",  # node --test
    r"rspec (\S+?)(?::\d+|\[[\d:]+\]) (# .+)",
    r"(\w+ > .+) FAILED$",  # gradle
    r"Failed (\S+) \[",  # dotnet
    r"([\w./\\-]+\.\w+)(?::\d+:\d+:|:\d+: error:|\(\d+,\d+\): error) (.+)",  # linters and compilers
)


def named_in(output: str) -> list[str]:
    """Empty when the output is in no form that we know."""
    found = set()
    for line in output.splitlines():
        start = line[:_LONGEST_LINE].strip()
        if match := next(filter(None, (re.match(pattern, start) for pattern in _NAMES)), None):
            found.add(" ".join(match.groups()).strip())
    return sorted(found)
