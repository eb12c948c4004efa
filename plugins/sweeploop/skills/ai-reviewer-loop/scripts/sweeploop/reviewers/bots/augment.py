"""Augment. Its findings are all threads, and its review counts them."""

from __future__ import annotations

import re

from sweeploop import markdown
from sweeploop.reviewers import marks
from sweeploop.reviewers.adapter import Adapter, Report, number, opening, unknown_folds, verdict
from sweeploop.reviewers.prose import Noise

NOISE = Noise(lines=r"\W{0,3}Was this useful\?|Comment \0+ to trigger")
_TALLY = r"Review completed\. (No|\d{1,5}) suggestions?"


def post(text: str) -> Report | None:
    said = opening(text)
    if re.match(_TALLY, said):
        return verdict(unknown_folds(text, NOISE), clean=True, threads=number(_TALLY, said))
    if "augment-pr-summary" in markdown.comments(text):
        return Report()
    return None


ADAPTER = Adapter(lambda text: marks.marked(text, NOISE), post, NOISE)
