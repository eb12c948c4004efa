"""What makes two of the panel's findings the same one. Ids are posted in markers, so they never change."""

from __future__ import annotations

import hashlib
import re

from sweeploop.model import Json
from sweeploop.shapes import DraftFinding, ReviewFinding

_INTERNAL = ("repeats", "excerpt", "thread")


def claim(path: str, title: str) -> tuple[str, str]:
    """What stays the same when a finding is made again and its lines have moved."""
    return path, " ".join(re.findall(r"\w+", title.lower()))


def claim_of(finding: DraftFinding | ReviewFinding) -> tuple[str, str]:
    return claim(finding["path"], finding["title"])


def identifier(finding: DraftFinding) -> str:
    identity = (*claim_of(finding), finding.get("line"))
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:8]


def plain(finding: ReviewFinding) -> Json:
    """Without what only the panel needs."""
    shown = {key: value for key, value in finding.items() if key not in _INTERNAL}
    return {"id": finding["id"], **shown}
