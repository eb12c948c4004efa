"""The values that flow between floors. All are immutable; times are seconds since the epoch.

For the sake of start-up time they are named tuples, not dataclasses, and their annotations are not strings.
"""

from typing import Any, Literal, NamedTuple, Optional, get_args

Json = dict[str, Any]

Severity = Literal["critical", "high", "medium", "low", "unknown"]  # most severe first
Decision = Literal["fixed", "declined", "deferred", "needs_human"]
Verdict = Literal["findings", "clean", "filtered", "no_reviewer", "unconfirmed"]
ReviewerState = Literal[
    "reviewed",
    "clean",
    "in_progress",
    "stale",
    "none",
    "rate_limited",
    "paused",
    "quota",
    "skipped",
    "failed",
    "unknown",
]

# How GitHub judges a merge. `behind` and `blocked` come from the base branch's rules.
MergeState = Literal["clean", "unstable", "has_hooks", "behind", "blocked", "dirty", "draft", "unknown"]
PullState = Literal["OPEN", "CLOSED", "MERGED"]
ReviewState = Literal["COMMENTED", "APPROVED", "CHANGES_REQUESTED", "DISMISSED", "PENDING"]
Unreadable = Literal["checks", "reactions"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
DECISIONS: tuple[Decision, ...] = get_args(Decision)
TEAM_FILE = ".sweeploop.json"
MAX_BODY_BYTES = 60_000  # what GitHub is sure to accept in one comment


class PullRef(NamedTuple):
    host: str
    repo: str  # OWNER/NAME
    number: int

    @property
    def url(self) -> str:
        return f"https://{self.host}/{self.repo}/pull/{self.number}"


class Author(NamedTuple):
    login: str  # never with "[bot]"; empty for a deleted account
    is_bot: bool = False


class Reaction(NamedTuple):
    author: Author
    content: str  # as GraphQL spells it: THUMBS_UP, EYES, ...
    at: float


class Comment(NamedTuple):
    """A comment on the conversation, or in a thread."""

    id: int
    author: Author
    body: str
    created_at: float = 0.0
    updated_at: float = 0.0  # its last edit, else its creation
    url: str = ""
    mine: bool = False  # written by the account that we act as
    reactions: tuple[Reaction, ...] = ()  # only EYES, only on the conversation
    can_push: bool = False  # its author may push to the repository; known only in threads


class Review(NamedTuple):
    """A submitted review. The empty reviews that GitHub wraps around replies are not among them."""

    id: int
    author: Author
    body: str
    state: ReviewState = "COMMENTED"
    commit: Optional[str] = None  # can move forward: a commit named in the body is better evidence
    created_at: float = 0.0
    updated_at: float = 0.0
    url: str = ""
    mine: bool = False
    can_push: bool = False  # its author may push to the repository; not known through REST


class Thread(NamedTuple):
    id: str  # the GraphQL id; empty when read through REST
    path: str
    comments: tuple[Comment, ...]  # never empty
    line: Optional[int] = None  # in the head; None when outdated or about the whole file
    start_line: Optional[int] = None
    original_line: Optional[int] = None  # in `commit`
    original_start_line: Optional[int] = None
    commit: Optional[str] = None  # what the first comment's author saw
    review_id: Optional[int] = None
    resolved: Optional[bool] = False  # None: unknown, because GraphQL was refused
    outdated: bool = False
    on_deleted_lines: bool = False
    can_resolve: bool = True
    hunk: str = ""  # read only on request
    resolved_by: Optional[Author] = None


class Workflow(NamedTuple):
    """A GitHub Actions workflow, as one kind of event starts it."""

    id: int
    name: str
    event: str


class Check(NamedTuple):
    """A check run or commit status on the head, or a workflow that none of its jobs speaks for."""

    name: str
    app: str  # the app's slug, or the login that posted the status
    conclusion: Optional[str]  # lower case: success, failure, neutral, ...; None while it runs
    summary: str = ""  # title, summary and text, or a status's description
    at: float = 0.0
    url: str = ""
    workflow: Optional[Workflow] = None
    id: int = 0  # only of a check run; a later attempt has a greater one
    run_id: int = 0  # of the workflow's run


class Pull(NamedTuple):
    """What is known of a pull request without reading its conversation."""

    ref: PullRef
    head: str
    head_branch: str = ""
    head_repo: Optional[str] = None  # None once a fork is deleted
    base: str = ""
    base_branch: str = ""
    state: PullState = "OPEN"
    title: str = ""
    body: str = ""
    author: Author = Author("")
    draft: bool = False
    size: int = 0  # lines added and deleted
    branch_tip: Optional[str] = None  # after a push, `head` can lag behind this
    conflicts: Optional[bool] = False  # with the base branch; None while GitHub works that out
    opened_at: float = 0.0
    base_tip: Optional[str] = None  # where the base branch is now; `base` can be older
    merge_state: MergeState = "unknown"
    review_decision: Optional[Literal["APPROVED", "CHANGES_REQUESTED", "REVIEW_REQUIRED"]] = None
    auto_merge: bool = False
    queued: bool = False  # in the merge queue
    pushed_at: Optional[float] = None  # when `head` was pushed; known only in a list of pull requests
    earlier_pushed_at: Optional[float] = None  # and the head before it


class Snapshot(NamedTuple):
    """Everything on a pull request at one moment. It is complete, or it was not returned."""

    pull: Pull
    viewer: Author = Author("")
    threads: tuple[Thread, ...] = ()  # each list is oldest first
    reviews: tuple[Review, ...] = ()
    comments: tuple[Comment, ...] = ()
    reactions: tuple[Reaction, ...] = ()  # on the description
    checks: tuple[Check, ...] = ()
    files: tuple[str, ...] = ()  # changed and not deleted
    requested: tuple[Author, ...] = ()  # whose review is pending
    has_draft_review: bool = False  # the viewer's
    team_settings: Optional[str] = None  # .sweeploop.json on the base branch
    read_at: float = 0.0  # by GitHub's clock, which dates everything else here
    gaps: tuple[str, ...] = ()  # what GitHub would not tell, as sentences
    unreadable: tuple[Unreadable, ...] = ()  # the lists that this token may not read in full


class Finding(NamedTuple):
    id: str
    reviewer: str
    severity: Severity
    title: str
    body: str
    path: Optional[str] = None
    line: Optional[int] = None  # a thread's current line, else its original one; without a thread, a line of `commit`
    start_line: Optional[int] = None  # only for a range
    suggestion: Optional[str] = None  # "" proposes deleting the lines
    commit: Optional[str] = None  # what the reviewer saw, if known
    created_at: float = 0.0
    url: str = ""
    original: str = ""  # the text as it was posted
    thread: Optional[Thread] = None
    from_person: bool = False
    repeated_at: float = 0.0  # without a thread: when a later review last raised it again
    unread: bool = False  # not a finding that we parsed, but a part of a review that we could not
