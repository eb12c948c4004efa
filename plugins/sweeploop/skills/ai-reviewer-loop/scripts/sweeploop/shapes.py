"""The shapes of an agent's draft and of the panel's review. Both are stored as JSON, so keys never change."""

from __future__ import annotations

from typing import Literal, TypedDict, get_args

from sweeploop.model import Json, Severity

ReviewVerdict = Literal["approve", "comment", "request_changes"]
RiskLevel = Literal["low", "medium", "high"]
Trust = Literal["read", "run"]  # whether agents may run the code that they review

VERDICTS: tuple[ReviewVerdict, ...] = get_args(ReviewVerdict)
RISKS: tuple[RiskLevel, ...] = get_args(RiskLevel)


class _Claim(TypedDict):
    path: str
    severity: Severity
    title: str
    body: str


class _Located(_Claim, total=False):
    line: int  # the last of a range; absent from a finding about a whole file
    start_line: int
    suggestion: str
    evidence: str
    repeats: str  # the id of an earlier finding


class DraftFinding(_Located, total=False):
    found_by: list[str]
    pattern: Json  # how to search for the same defect elsewhere


class Risk(TypedDict):
    level: RiskLevel
    reason: str


class DroppedFinding(TypedDict):
    title: str
    reason: str


class _Drafted(TypedDict):
    summary: str
    verdict: ReviewVerdict
    findings: list[DraftFinding]


class AgentDraft(_Drafted, total=False):
    merge_risk: Risk | None
    dropped: list[DroppedFinding]


class _Identified(_Located):
    id: str
    found_by: list[str]


class ReviewFinding(_Identified, total=False):
    excerpt: list[tuple[int, str]]  # the lines around it, each with its number
    thread: str  # the URL of the thread that an earlier round opened for it


class _Said(TypedDict):
    summary: str
    verdict: ReviewVerdict
    merge_risk: Risk | None
    findings: list[ReviewFinding]


class Wording(_Said, total=False):
    """The part of a review that the user may edit."""

    left_out: list[ReviewFinding]


class Credit(TypedDict):
    name: str
    agent: str
    model: str | None


class _Checked(Wording):
    dropped: list[DroppedFinding]
    reviewers: list[Credit]
    checker: Credit
    access: Trust
    hunks: dict[str, list[list[int]]]  # by path: each hunk's first line, and the line after its last
    viewer: str


class StoredReview(_Checked, total=False):
    """Its own wording is always what would be posted, with the user's edits."""

    original: Wording  # the agents', kept once the user takes the review in hand
    revision: str  # its name, once it has changed since the agents wrote it
    sent: Wording  # what went to GitHub in a post whose outcome is not known
    most_inline: int  # a lower limit, after GitHub failed on a review with many comments
