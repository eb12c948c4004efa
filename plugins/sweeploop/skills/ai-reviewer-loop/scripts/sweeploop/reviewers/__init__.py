"""What each AI reviewer said about a pull request: a snapshot goes in, values come out. No network, no clock."""

from sweeploop.reviewers.collect import findings, people
from sweeploop.reviewers.posts import owns_check, present
from sweeploop.reviewers.reviewer import Reviewer
from sweeploop.reviewers.roster import NAMES, named
from sweeploop.reviewers.state import progress
from sweeploop.reviewers.triggers import defuse, mute, trigger_in

__all__ = [
    "NAMES",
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
