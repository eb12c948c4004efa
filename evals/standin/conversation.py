"""What people and bots leave on a pull request.

An account is its login as REST spells it: a bot's ends in `[bot]`, and a deleted one is None.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from standin.repository import hunks
from standin.store import Pull


class Reaction(NamedTuple):
    id: int
    author: str
    content: str  # as REST spells it: +1, eyes, ...
    at: float


class Event(NamedTuple):
    id: int
    kind: str  # review_requested, review_request_removed, closed or merged
    actor: str
    reviewer: str | None
    at: float


class Check(NamedTuple):
    id: int
    kind: str  # CheckRun or StatusContext
    commit: str
    name: str
    app: str
    conclusion: str | None  # None while it runs
    title: str
    summary: str
    log: str
    at: float
    url: str
    run_id: int = 0  # of an Actions job's workflow run
    annotations: tuple[tuple[str, int, str, str], ...] = ()  # path, line, level, message


@dataclass(eq=False)
class Post:
    pr: Pull = field(repr=False)
    author: str | None
    body: str

    def __post_init__(self) -> None:
        self.id = self.pr.github.register(self)
        self.created_at = self.pr.github.clock.stamp()
        self.edited_at: float | None = None
        self.editor: str | None = None
        self.reactions: list[Reaction] = []

    @property
    def node_id(self) -> str:
        return f"{type(self).__name__}_{self.id}"

    @property
    def updated_at(self) -> float:
        return self.edited_at or self.created_at

    def edit(self, body: str, by: str | None = None) -> None:
        self.body, self.editor, self.edited_at = body, by or self.author, self.pr.github.clock.stamp()

    def react(self, author: str, content: str = "+1") -> Reaction:
        return add_reaction(self.pr, self.reactions, author, content)


class Comment(Post):
    """A comment on the conversation."""

    @property
    def url(self) -> str:
        return f"{self.pr.url}#issuecomment-{self.id}"

    def delete(self) -> None:
        self.pr.comments.remove(self)


@dataclass(eq=False)
class Review(Post):
    state: str
    commit: str
    submitted_at: float | None = None

    @property
    def url(self) -> str:
        return f"{self.pr.url}#pullrequestreview-{self.id}"

    @property
    def comments(self) -> list[ThreadComment]:
        return [comment for thread in self.pr.threads for comment in thread.comments if comment.review is self]

    def visible_to(self, viewer: str) -> bool:
        return self.state != "PENDING" or self.author == viewer

    def add_thread(
        self, path: str, line: int | None, body: str, start_line: int | None = None, side: str = "RIGHT"
    ) -> Thread:
        thread = Thread(self.pr, path, self.commit, line, start_line, side)
        thread.comments.append(ThreadComment(self.pr, self.author, body, thread, self))
        self.pr.threads.append(thread)
        return thread

    def submit(self, state: str = "COMMENTED") -> None:
        self.state, self.submitted_at = state, self.pr.github.clock.stamp()
        if self.author in self.pr.requested:
            self.pr.requested.remove(self.author)

    def delete(self) -> None:
        for comment in self.comments:
            comment.delete()
        self.pr.reviews.remove(self)


@dataclass(eq=False)
class ThreadComment(Post):
    thread: Thread = field(repr=False)
    review: Review = field(repr=False)

    @property
    def url(self) -> str:
        return f"{self.pr.url}#discussion_r{self.id}"

    @property
    def reply_to(self) -> ThreadComment | None:
        return None if self is self.thread.comments[0] else self.thread.comments[0]

    def delete(self) -> None:
        self.thread.comments.remove(self)
        if not self.thread.comments:
            self.pr.threads.remove(self.thread)


@dataclass(eq=False)
class Thread:
    pr: Pull = field(repr=False)
    path: str
    commit: str
    original_line: int | None  # None: about the whole file
    original_start_line: int | None = None
    side: str = "RIGHT"
    comments: list[ThreadComment] = field(default_factory=list)
    resolved_by: str | None = None

    def __post_init__(self) -> None:
        self.start_side = self.side if self.original_start_line else None
        self.node_id = f"Thread_{self.pr.github.register(self)}"

    @property
    def resolved(self) -> bool:
        return self.resolved_by is not None

    @property
    def replies(self) -> list[ThreadComment]:
        return self.comments[1:]

    @property
    def outdated(self) -> bool:
        return self._shift() is None

    @property
    def line(self) -> int | None:
        return self._moved(self.original_line)

    @property
    def start_line(self) -> int | None:
        return self._moved(self.original_start_line)

    @property
    def hunk(self) -> str:
        """The lines that lead up to the comment."""
        last = self.original_line or 0
        lines = (self.pr.repo.read(self.commit, self.path) or "").splitlines()[max(0, last - 4) : last]
        return "\n".join([f"@@ -0,0 +{last - len(lines) + 1},{len(lines)} @@", *(f"+{line}" for line in lines)])

    def reply(self, author: str | None, body: str) -> ThreadComment:
        """GitHub wraps each reply in an empty review of the current head."""
        comment = ThreadComment(self.pr, author, body, self, self.pr.draft(author))
        comment.review.state, comment.review.submitted_at = "COMMENTED", comment.created_at
        self.comments.append(comment)
        self.pr.announce(comment)
        return comment

    def resolve(self, by: str | None = None) -> None:
        self.resolved_by = by or self.pr.author

    def _moved(self, line: int | None) -> int | None:
        shift = self._shift()
        return None if line is None or shift is None else line + shift

    def _shift(self) -> int | None:
        """How far later commits moved the lines; None if they changed them."""
        head, last = self.pr.shown_head, self.original_line
        if head == self.commit or last is None or self.side == "LEFT":
            return 0
        first, shift = self.original_start_line or last, 0
        for hunk in hunks(self.pr.repo.patches(self.commit, head, context=0).get(self.path, "")):
            end = hunk.old_start + max(hunk.old_count - 1, 0)  # an insertion comes after `old_start`
            if end < first:
                shift += hunk.new_count - hunk.old_count
            elif hunk.old_start + (hunk.old_count == 0) <= last:
                return None
        return shift


def add_reaction(pr: Pull, reactions: list[Reaction], author: str, content: str) -> Reaction:
    """The same reaction a second time changes nothing, not even its date."""
    for reaction in reactions:
        if (reaction.author, reaction.content) == (author, content):
            return reaction
    reactions.append(Reaction(pr.github.register(None), author, content, pr.github.clock.stamp()))
    return reactions[-1]
