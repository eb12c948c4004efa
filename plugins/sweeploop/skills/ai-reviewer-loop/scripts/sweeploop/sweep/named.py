"""The other places that a comment itself points to: "Also applies to: 16-18", "lines 16 and 23", `jobs.py:16`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from sweeploop.sweep.remark import Remark

_SPAN = r"L?\d{1,6}(?: ?(?:[-–—]|to|through) ?L?\d{1,6})?\b(?![.:]\d|%)"
_SPANS = rf"{_SPAN}(?:(?:,? (?:and|or|&) |, ?){_SPAN}){{0,30}}"
_MENTION = re.compile(
    r"(?<![\w/.@-])(?P<file>[\w/.@\[\]-]{1,200}\.[A-Za-z]\w{0,9})\b(?![.(]\w|\()"
    rf"(?:[:#](?P<attached>{_SPANS}))?"
    rf"|(?:\b(?i:lines?|also applies to:?) ~?|\b(?=L\d))(?P<spans>{_SPANS})"
    r"(?: (?:of|in) (?P<of>[\w/.@\[\]-]{1,200}\.[A-Za-z]\w{0,9})\b)?"
    r"|(?P<stop>[.!?] |\n)"
)


def places(remark: Remark, own_path: str, paths: Collection[str]) -> Iterator[tuple[str, range]]:
    """Bare line numbers are of the file that their sentence has named, or else of the flagged one."""
    suffixes = {path.rpartition(".")[2] for path in paths}
    subject = own_path
    for found in _MENTION.finditer(re.sub(r"[`*]", "", remark.prose)):
        name = found["file"] or found["of"]
        if found["stop"]:
            subject = own_path
        elif name and (found["attached"] or "/" in name or name.rpartition(".")[2] in suffixes):
            subject = _resolve(name, own_path, paths)
        if subject:
            for span in re.findall(_SPAN, found["attached"] or found["spans"] or ""):
                ends = [int(number) for number in re.findall(r"\d+", span)]
                yield subject, range(min(ends), max(ends) + 1)


def _resolve(name: str, own_path: str, paths: Collection[str]) -> str:
    """The one changed file that ends so, or nothing."""
    tail = "/" + name.removeprefix("./")
    if f"/{own_path}".endswith(tail):
        return own_path
    fitting = [path for path in paths if f"/{path}".endswith(tail)]
    if len(fitting) != 1:
        return ""
    return fitting[0]
