"""How many tests ran, and how many were skipped, by the test runner's own summary."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

_LONGEST_LINE = 300
# Workspace tools put a package's name before each line, as in `web:test: ` and `[web] `.
_PREFIX = r"(?m)^(?:\S+(?: test)?: |\[\S+\] )?[ \t]*"
# Each matches one summary, which holds numbers beside labels.
_SUMMARIES = (
    r"=* ?(?:\d+ (?:x?passed|x?failed|skipped|deselected)\b.*|no tests ran) in [\d.]+ ?s",  # pytest
    r"Ran \d+ tests? in .*\s+(?:OK|FAILED|NO TESTS RAN).*",  # unittest
    r"Tests:? +\d+[ ,].*",  # Jest, Vitest, Pest, PHPUnit
    # Mocha, Bun, Playwright
    r"\d+ (?:passing|failing|pending|passed|failed|skipped|pass|fail|skip|todo)(?: \(.*\))?$",
    r"[#ℹ] (?:pass|fail|skip|skipped|todo) +\d+$",  # node:test, TAP
    r"(?:test result: \w+\.|ok \||FAILED \||Summary \[.*run:) \d+ passed.*",  # cargo, Deno, nextest
    # RSpec, minitest, ExUnit
    r"(?:\d+ \w+, )?\d+ (?:examples?|runs?|tests?), (?:\d+ assertions?, )?\d+ failures?.*",
    r"(?:OK \(|DONE |Executed )\d+ tests?\b.*",  # PHPUnit, gotestsum, XCTest
    r"Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$",  # Maven
    r"(?:(?:Passed|Failed|Skipped)! +- Failed|Test summary: total): .*",  # dotnet
    r"\d+% tests passed, \d+ tests? failed out of \d+",  # CTest
    r"--- (?:PASS|FAIL|SKIP):",  # go test -v, once for each test
)
_LABELS = {
    "passed": r"pass|passed|passing|xpassed|succeeded",
    "skipped": r"skips?|skipped|pending|todo|ignored|excluded|deselected|xfailed|expected failures",
    "failed": r"fail|failed|failing",
    "total": r"tests?|examples?|runs?|total|tests run|out of",
}


class Counts(NamedTuple):
    ran: int
    skipped: int  # or expected to fail


def read(output: str) -> Counts | None:
    """The sum of all summaries, since a check may start several runners. None if there is none."""
    text = "\n".join(line[:_LONGEST_LINE].rstrip() for line in output.splitlines())
    pattern = f"{_PREFIX}({'|'.join(_SUMMARIES)})"
    found = [_counts(summary) for summary in re.findall(pattern, text)]
    if not found:
        return None
    return Counts(sum(each.ran for each in found), sum(each.skipped for each in found))


def _counts(summary: str) -> Counts:
    numbers = _numbers(summary.lower())
    if "total" in numbers and "passed" not in numbers:
        ran = max(0, numbers["total"] - numbers["skipped"])
    else:
        ran = numbers["passed"] + numbers["failed"]
    return Counts(ran, numbers["skipped"])


def _numbers(summary: str) -> Counter[str]:
    """By kind of label. Runners write `3 skipped`, `Skipped: 3`, `skipped=3` or `# skipped 3`."""
    summary = re.sub(r"^--- (\w+):", r"1 \1", summary)
    summary = re.sub(r"(\d) tests? (?=skipped|failed)", r"\1 ", summary)
    numbers: Counter[str] = Counter()
    for kind, label in _LABELS.items():
        before = rf"\b(\d+) (?:{label})\b"
        after = rf"\b(?:{label})(?:[:=] *(\d+)\b(?! [a-z])| +(\d+)$)"
        for groups in re.findall(f"{before}|{after}", summary):
            numbers[kind] += int("".join(groups))
    return numbers
