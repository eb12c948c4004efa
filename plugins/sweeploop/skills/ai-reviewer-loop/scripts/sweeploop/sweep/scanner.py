"""Runs stated expressions over texts, as a program of its own, since nothing can interrupt `re` from a thread.

It reads `texts` and `jobs` as JSON and prints one line for each job: for each of its texts that matches, a list
of [first line, last line, whether `unless` cleared it]. It imports nothing of ours, so that it starts at once.
"""

from __future__ import annotations

import faulthandler
import json
import re
import sys
from bisect import bisect_left, bisect_right
from itertools import accumulate, compress, count
from typing import Any

_SECONDS = 4.0  # for one pattern
_CHARACTERS_A_SECOND = 2_000_000  # what a large pull request adds to that
_LINE_BREAK = re.compile(r"\n|(?<!\\)(?:\\\\)*\\n")


def main() -> None:
    request = json.load(sys.stdin)
    texts = [text.split("\n") for text in request["texts"]]
    for job in request["jobs"]:
        size = sum(len(request["texts"][number]) for number in job["texts"])
        # This watchdog needs no lock of the interpreter's, and works on Windows too.
        faulthandler.dump_traceback_later(_SECONDS + size / _CHARACTERS_A_SECOND, exit=True)
        found = {number: _sites(job, texts[number]) for number in job["texts"]}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps({number: sites for number, sites in found.items() if sites}), flush=True)


def _sites(job: dict[str, Any], lines: list[str]) -> list[tuple[int, int, bool]]:
    spans = _spans(job["like"], lines)
    if not (spans and job["unless"]):
        return [(first, last, False) for first, last in spans]
    reach = len(lines) if job["within"] == "file" else job["within"]
    cures = _spans(job["unless"], lines)
    ends = [last for _, last in cures]
    sites = []
    for first, last in spans:
        nearest = bisect_left(ends, first - reach)
        cleared = nearest < len(cures) and cures[nearest][0] <= last + reach
        sites.append((first, last, cleared))
    return sites


def _spans(expression: str, lines: list[str]) -> list[tuple[int, int]]:
    """The first and last line of each match, in order. White space at its ends does not count."""
    compiled = re.compile(expression, re.MULTILINE)
    if not _LINE_BREAK.search(expression):
        return [(line, line) for line in compress(count(1), map(compiled.search, lines))]
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    spans: dict[int, int] = {}
    for match in compiled.finditer("\n".join(lines)):
        start = match.end() - len(match[0].lstrip() or match[0])
        end = start + max(len(match[0].strip()) - 1, 0)
        spans[bisect_right(starts, start)] = bisect_right(starts, end)
    return list(spans.items())


if __name__ == "__main__":
    main()
