"""A pull request that follows a real branch. Its methods are what the people and bots around it can do."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

from standin.conversation import Check, Comment, Event, Reaction, Review, Thread, add_reaction
from standin.repository import Checkout, Files, Repository, hunks
from standin.store import Store


class ChangedFile(NamedTuple):
    path: str
    status: str  # added, removed or modified
    additions: int
    deletions: int
    patch: str


@dataclass(eq=False)
class WorkflowRun:
    id: int
    commit: str
    workflow: str
    event: str
    at: float
    url: str
    held: str | None = None  # "queued", "action_required" or "startup_failure", whatever its jobs say
    attempt: int = 1
    started_by: str = "author"

    @property
    def workflow_id(self) -> int:
        return zlib.crc32(self.workflow.encode())


@dataclass(eq=False)
class PullRequest:
    github: Store = field(repr=False)
    repo: Repository = field(repr=False)
    head_repo: Repository = field(repr=False)
    number: int
    branch: str
    author: str
    title: str
    body: str = ""
    base_branch: str = "main"
    state: str = "OPEN"
    is_draft: bool = False
    mergeable: str = "MERGEABLE"  # or CONFLICTING, UNKNOWN
    merge_state: str = "CLEAN"  # or BEHIND, BLOCKED, ...
    needs_approval: bool = False
    auto_merge: bool = False
    queued: bool = False
    lag: float = 0.0  # how many seconds GitHub takes to show a push

    def __post_init__(self) -> None:
        self.node_id = f"PullRequest_{self.github.register(self)}"
        self.created_at = self.github.clock.now()
        self.closed_at: float | None = None
        self.comments: list[Comment] = []
        self.reviews: list[Review] = []
        self.threads: list[Thread] = []
        self.reactions: list[Reaction] = []
        self.checks: list[Check] = []
        self.workflow_runs: list[WorkflowRun] = []
        self.events: list[Event] = []
        self.requested: list[str] = []
        self.listeners: list[Callable[[object], object]] = []  # told of each Comment, ThreadComment, Event and Push
        self.head_repo.notice_pushes(self.branch, self.created_at)
        self._show(self.remote_head)

    @property
    def url(self) -> str:
        return f"{self.repo.url}/pull/{self.number}"

    @cached_property
    def checkout(self) -> Checkout:
        """The author's clone, on this branch."""
        return self.github.clone(self)

    # The code

    @property
    def remote_head(self) -> str:
        return self.head_repo.tip(self.branch)

    @property
    def head(self) -> str:
        """As GitHub reports it, which under `lag` is behind `remote_head`."""
        self.github.clock.sleep(0)
        return self.shown_head

    @property
    def base(self) -> str:
        return self._merged_onto if self.state == "MERGED" else self.repo.tip(self.base_branch)

    def read(self, path: str) -> str | None:
        return self.repo.read(self.head, path)

    def commits(self) -> list[str]:
        """Oldest first."""
        return [oid for oid in self.repo.history(self.shown_head)[::-1] if oid not in self.repo.history(self.base)]

    def files(self, commit: str | None = None) -> list[ChangedFile]:
        commit = commit or self.shown_head
        changed = []
        for path, text in self.repo.patches(self.repo.merge_base(self.base, commit), commit).items():
            status = {"new": "added", "deleted": "removed"}.get(text.partition(" ")[0], "modified")
            patch = "".join(text.partition("\n@@")[1:]).strip("\n")
            changed.append(ChangedFile(path, status, patch.count("\n+"), patch.count("\n-"), patch))
        return changed

    def in_diff(self, commit: str, path: str, first: int, last: int, side: str = "RIGHT") -> bool:
        """Whether GitHub would take a comment on these lines: all must lie in one hunk."""
        found = [hunk for file in self.files(commit) if file.path == path for hunk in hunks(file.patch)]
        spans = [hunk[:2] if side == "LEFT" else hunk[2:] for hunk in found]
        return any(start <= first <= last < start + count for start, count in spans)

    def push(self, files: Files, message: str = "Another change", *, onto: str | None = None) -> str:
        """A teammate's push. `onto` an earlier commit, it is a force-push."""
        self.github.clock.stamp()
        commit = self.head_repo.commit(self.branch, files, message, onto)
        self.follow_branch()
        return commit

    def move_base(self, files: Files, *, conflicting: bool = False) -> str:
        """A commit on a base branch whose rules want pull requests up to date."""
        self.merge_state = "DIRTY" if conflicting else "BEHIND"
        self.mergeable = "CONFLICTING" if conflicting else "MERGEABLE"
        return self.repo.commit(self.base_branch, files, "Move the base")

    def follow_branch(self) -> None:
        for push in self.head_repo.notice_pushes(self.branch, self.github.clock.now()):
            if self.state != "OPEN":
                continue
            if self.lag:
                self.github.clock.after(self.lag, partial(self._show, push.after))
            else:
                self._show(push.after)
            self.announce(push)

    def _show(self, commit: str) -> None:
        order = [push.after for push in self.head_repo.pushes if push.branch == self.branch][::-1]
        if hasattr(self, "shown_head") and order.index(commit) > order.index(self.shown_head):
            return  # a later push was shown first
        self.shown_head: str = commit
        if self.merge_state in ("BEHIND", "DIRTY") and self.base in self.head_repo.history(commit):
            self.merge_state, self.mergeable = "CLEAN", "MERGEABLE"
        ref = f"refs/pull/{self.number}/head"
        if self.head_repo is self.repo:
            (self.repo.path / ref).parent.mkdir(parents=True, exist_ok=True)
            (self.repo.path / ref).write_bytes(f"{commit}\n".encode())
        else:
            self.head_repo.git("push", "-q", "--force", str(self.repo.path), f"{commit}:{ref}")

    def close(self) -> None:
        self.state, self.closed_at = "CLOSED", self._record("closed").at

    def merge(self) -> None:
        """By fast-forward."""
        self._merged_onto = self.base
        self.repo.git("update-ref", f"refs/heads/{self.base_branch}", self.head)
        self._record("merged")
        self.state, self.closed_at = "MERGED", self._record("closed").at

    # The conversation

    def comment(self, author: str | None, body: str) -> Comment:
        comment = Comment(self, author, body)
        self.comments.append(comment)
        self.announce(comment)
        return comment

    def draft(self, author: str | None, body: str = "", commit: str | None = None) -> Review:
        """A review that is not submitted yet."""
        self.follow_branch()
        self.reviews.append(Review(self, author, body, "PENDING", commit or self.shown_head))
        return self.reviews[-1]

    def draft_of(self, author: str) -> Review | None:
        return next((r for r in self.reviews if r.state == "PENDING" and r.author == author), None)

    def review(self, author: str | None, body: str = "", state: str = "COMMENTED", commit: str | None = None) -> Review:
        review = self.draft(author, body, commit)
        review.submit(state)
        return review

    def thread(self, author: str | None, path: str, line: int | None, body: str, **where: object) -> Thread:
        """A lone inline comment. `where` may give `start_line` and `side`."""
        return self.review(author).add_thread(path, line, body, **where)

    def react(self, author: str, content: str = "+1") -> Reaction:
        return add_reaction(self, self.reactions, author, content)

    def request_review(self, reviewer: str, by: str | None = None) -> None:
        if reviewer not in self.requested:
            self.requested.append(reviewer)
            self._record("review_requested", by, reviewer)

    def withdraw_request(self, reviewer: str, by: str | None = None) -> None:
        if reviewer in self.requested:
            self.requested.remove(reviewer)
            self._record("review_request_removed", by, reviewer)

    def check(
        self,
        name: str,
        conclusion: str | None,
        *,
        app: str = "github-actions",
        title: str = "",
        summary: str = "",
        log: str = "",
        annotations: tuple[tuple[str, int, str, str], ...] = (),
        run: WorkflowRun | None = None,
    ) -> Check:
        """A check run on the head. It replaces an earlier one of that name, in the same workflow run."""
        if app == "github-actions" and run is None:
            on_head = [run for run in self.workflow_runs if run.commit == self.shown_head]
            run = on_head[-1] if on_head else self.start_workflow()
        texts = (title, summary, log)
        return self._report("CheckRun", name, app, conclusion, *texts, run=run, annotations=annotations)

    def start_workflow(self, name: str = "CI", event: str = "pull_request", held: str | None = None) -> WorkflowRun:
        """Later jobs belong to this run, unless they name another."""
        id = self.github.register(None)
        url = f"{self.repo.url}/actions/runs/{id}"
        self.workflow_runs.append(WorkflowRun(id, self.shown_head, name, event, self.github.clock.now(), url, held))
        return self.workflow_runs[-1]

    def jobs(self, run: WorkflowRun) -> list[Check]:
        return [check for check in self.checks if check.run_id == run.id]

    def outcome(self, run: WorkflowRun) -> str | None:
        """None until it has ended."""
        conclusions = [job.conclusion for job in self.jobs(run)]
        if run.held == "queued" or None in conclusions:
            return None
        return run.held or next((c for c in ("failure", "cancelled") if c in conclusions), "success")

    @property
    def review_decision(self) -> str | None:
        opinions = {r.author: r.state for r in self.reviews if r.state not in ("COMMENTED", "PENDING")}
        decided = [state for state in ("CHANGES_REQUESTED", "APPROVED") if state in opinions.values()]
        if not self.needs_approval:
            return None
        return decided[0] if decided else "REVIEW_REQUIRED"

    def status(self, name: str, state: str, description: str = "", *, by: str = "ci[bot]") -> Check:
        return self._report("StatusContext", name, by, None if state == "pending" else state, "", description, "")

    def said_by(self, author: str) -> list[str]:
        """The text of that account's comments on the conversation."""
        return [comment.body for comment in self.comments if comment.author == author]

    def association(self, login: str | None) -> str:
        return "MEMBER" if self.repo.can_push(login) else "CONTRIBUTOR" if login == self.author else "NONE"

    def announce(self, news: object) -> None:
        for listener in self.listeners:
            listener(news)

    def _record(self, kind: str, actor: str | None = None, reviewer: str | None = None) -> Event:
        event = Event(self.github.register(None), kind, actor or self.author, reviewer, self.github.clock.stamp())
        self.events.append(event)
        self.announce(event)
        return event

    def _report(
        self, kind: str, name: str, app: str, conclusion: str | None, *texts: str, run=None, annotations=()
    ) -> Check:
        at, id = self.github.clock.stamp(), self.github.register(None)
        url = f"{run.url}/job/{id}" if run else f"{self.repo.url}/runs/{id}"
        check = Check(
            id, kind, self.shown_head, name, app, conclusion, *texts, at, url, run.id if run else 0, annotations
        )
        same = (kind, check.commit, name, check.run_id)
        self.checks = [old for old in self.checks if (old.kind, old.commit, old.name, old.run_id) != same]
        self.checks.append(check)
        return check
