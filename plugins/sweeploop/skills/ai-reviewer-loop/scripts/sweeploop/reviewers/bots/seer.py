"""Sentry Seer. Its findings are all threads, and a run that finds nothing posts no text."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.model import Check
from sweeploop.reviewers import prose
from sweeploop.reviewers.adapter import LEVELS, Adapter, Point, Report, first, grade, plain_check, point
from sweeploop.reviewers.prose import Noise

NOISE = Noise(lines=r"Severity: \w+(?:</sub>| \|)|Did we get this right\?|Resolved in\b|Reference ID")


def thread(text: str) -> Point:
    severity = grade(first(r"<sub>Severity: (\w+)", markdown.mask(text)), LEVELS)
    shown = re.sub(r"\A\*\*(?:Potential )?[Bb]ug:?\*\*:?", "", prose.visible(text, NOISE))
    return point(shown, NOISE, severity=severity)


def check(run: Check) -> Report:
    """It ends as `neutral` when it found something, and as `success` when it did not."""
    report = plain_check(run)
    if report.state is None and run.conclusion == "success":
        return Report("clean")
    return report


ADAPTER = Adapter(thread, noise=NOISE, check_name="seer", check=check, clean_reaction="HOORAY")
