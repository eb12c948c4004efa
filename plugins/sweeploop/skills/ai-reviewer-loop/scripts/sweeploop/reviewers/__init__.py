"""What each AI reviewer said about a pull request.

A snapshot goes in and values come out, with no network and no clock.
"""

from sweeploop.reviewers.collect import findings
from sweeploop.reviewers.humans import people
from sweeploop.reviewers.presence import owns_check, present
from sweeploop.reviewers.reviewer import Reviewer
from sweeploop.reviewers.roster import NAMES, named
from sweeploop.reviewers.state import Progress, progress
from sweeploop.reviewers.triggers import defuse, mute, trigger_in

__all__ = [
    "NAMES",
    "Progress",
    "Reviewer",
    "defuse",
    "findings",
    "mute",
    "named",
    "owns_check",
    "people",
    "present",
    "progress",
    "trigger_in",
]
