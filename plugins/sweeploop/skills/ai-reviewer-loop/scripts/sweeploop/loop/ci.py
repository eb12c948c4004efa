"""The head's CI, as work: which checks fail, and the part of each log that says why."""

from __future__ import annotations

import re

from sweeploop import words
from sweeploop.github import history
from sweeploop.loop.session import Session
from sweeploop.model import Json

MOST_LOGS = 3  # a matrix fails many times for one cause
EXCERPT_LINES = 30


def failures(session: Session) -> list[Json]:
    listed = []
    for number, check in enumerate(session.failing_checks):
        log = history.job_log(session.client, session.pull.ref.repo, check) if number < MOST_LOGS else ""
        entry = {"name": check.name, "url": check.url, "summary": check.summary[:1500], "log": excerpt(log)}
        listed.append({key: value for key, value in entry.items() if value})
    return listed


def excerpt(log: str) -> str:
    """The lines up to the first error. What follows it is the job cleaning up."""
    lines = log.splitlines()
    end = next((number + 1 for number, line in enumerate(lines) if "##[error]" in line), len(lines))
    while end < len(lines) and "##[error]" in lines[end]:
        end += 1
    bare = (re.sub(r"^\ufeff?\d{4}-\S+Z ?|\x1b\[[\d;]*m", "", line[:400]) for line in lines[:end][-EXCERPT_LINES:])
    return words.printable("\n".join(bare)).strip()
