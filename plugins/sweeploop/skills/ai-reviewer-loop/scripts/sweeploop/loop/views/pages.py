"""Cuts the work list into pages that fit an agent's tool result, and loses no finding in doing so."""

from __future__ import annotations

import json
from collections.abc import Iterator

from sweeploop.model import Json

LISTS = ("people", "sweeps", "warnings")  # what is spread over the pages; all else is on each of them
_RESERVE = 400  # bytes, for the page's number and for what it says of the next


def split(whole: Json, max_bytes: int) -> list[Json]:
    """`max_bytes` of 0 sets no limit."""
    if not max_bytes or _size(whole) + _RESERVE <= max_bytes:
        return [whole]
    frame = {key: value for key, value in whole.items() if key not in LISTS}
    if _size(frame) > max_bytes // 3:
        frame["next"] = {key: value for key, value in frame["next"].items() if not isinstance(value, list)}
    room = max_bytes - _RESERVE - _size(frame)
    pages: list[Json] = [{}]
    left = room
    for key, entry in _entries(whole, room):
        size = _size(entry) + 1
        if size > left and pages[-1]:
            pages.append({})
            left = room
        pages[-1].setdefault(key, []).append(entry)
        left -= size
    return [{**frame, "sweeps": [], **page} for page in pages]


def _entries(whole: Json, room: int) -> Iterator[tuple[str, Json]]:
    """What bears on every fix leads the first page, but may not crowd the gravest findings out of it."""
    context = [("warnings", entry) for entry in whole.get("warnings", ()) if "id" not in entry]
    context += [("people", entry) for entry in whole.get("people", ())]
    leading = 0
    while leading < len(context) and _size(context[: leading + 1]) <= room // 4:
        leading += 1
    yield from context[:leading]
    for sweep in whole["sweeps"]:
        yield from (("sweeps", part) for part in _parts(sweep, room))
    unread = [("warnings", entry) for entry in whole.get("warnings", ()) if "id" in entry]
    yield from ((key, _shortened(entry, room)) for key, entry in [*unread, *context[leading:]])


def _parts(sweep: Json, room: int) -> Iterator[Json]:
    """A cluster too large for a page comes in several entries of the same name. The last has the siblings."""
    if _size(sweep) <= room:
        yield sweep
        return
    label = {"cluster": sweep["cluster"], "severity": sweep["severity"]}
    for finding in sweep["findings"]:
        yield {**label, "findings": [_shortened(finding, room - _size(label) - 20)]}
    if sweep.keys() & {"siblings", "named"}:
        yield _shortened({**sweep, "findings": []}, room)


def _shortened(entry: Json, room: int) -> Json:
    """Halves the longest part until the entry fits. `cut` tells the reader to ask for `--detail`."""
    while _size(entry) > room:
        key = max(entry, key=lambda key: _size(entry[key]))
        value = entry[key]
        if not isinstance(value, (str, list)) or _size(value) < 100:
            break
        entry = {**entry, key: value[: len(value) // 2], "cut": True}
    return entry


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace"))
