"""Amazon Q Developer. Its findings are threads, and its review is free prose about them."""

from __future__ import annotations

import re

from sweeploop.reviewers import marks
from sweeploop.reviewers.adapter import Adapter, Point, Report, opening, point
from sweeploop.reviewers.prose import Noise

NOISE = Noise(lines=r"You can now have the agent implement changes")


def thread(text: str) -> Point:
    """The sign is its grade, and the bold words after it are only a category."""
    sign = re.match(r"\s*(?:(?P<stop>:stop_sign:|🛑)|:warning:|⚠️?) *(?:\*\*[^*\n]{1,60}\*\*:? *)?", text)
    if sign is None:
        return marks.marked(text, NOISE)
    if sign["stop"]:
        return point(text[sign.end() :], NOISE, severity="high")
    return point(text[sign.end() :], NOISE, severity="medium")


def post(text: str) -> Report | None:
    said = opening(text)
    if re.match(r"I'm reviewing this pull request|Code review in progress", said):
        return Report("in_progress")
    if said.startswith("I finished the code review, and didn't find any"):
        return Report("clean")
    if said.startswith("I finished the code review, and left comments"):
        return Report("reviewed")
    return None


ADAPTER = Adapter(thread, post, NOISE, free_prose=True)
