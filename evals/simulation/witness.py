"""The invariants, judged from outside: by the stand-in, the remote and the reviewers, never by the ledger."""

from __future__ import annotations

import hashlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from simulation.scene import NITPICK, Scene
from standin import shop
from standin.conversation import Comment, Post, Thread, ThreadComment
from standin.pulls import PullRequest
from standin.reviewers import Reviewer

INVARIANTS = (
    "never past the cap",
    "no duplicate ping",
    "no duplicate reply",
    "no duplicate receipt",
    "no unverified push",
    "no false clean",
    "no lost decision",
    "the loop ends",
)
LABELS = {"fixed": "**Fixed**", "declined": "**Declined", "deferred": "**Deferred", "needs_human": "**Needs a person"}


class Violation(NamedTuple):
    invariant: str
    detail: str


class Witness:
    def __init__(self, pr: PullRequest, reviewers: list[Reviewer], scene: Scene) -> None:
        self.pr, self.reviewers, self.scene = pr, reviewers, scene
        self.violations: list[Violation] = []
        self.rounds: set[str] = set()
        self.decisions: list[tuple[str, str, str]] = []  # reviewer, title and decision, as the agent was told "ok"
        self.rewrites: list[float] = []  # when a force-push happened, after which a fix may be answered anew
        self._pings: Counter[tuple[str, str]] = Counter()
        self._passed: list[dict[str, str]] = []

    def violated(self, invariant: str, detail: str) -> None:
        assert invariant in INVARIANTS
        self.violations.append(Violation(invariant, detail))

    def saw_checks_pass(self, root: Path) -> None:
        files = (path for path in root.rglob("*") if ".git" not in path.parts and path.is_file())
        self._passed.append({path.relative_to(root).as_posix(): _blob_id(path.read_bytes()) for path in files})

    def saw_push(self, before: str, after: str) -> None:
        self._saw_round(after)
        entries = (line.split() for line in self.pr.repo.git("ls-tree", "-r", after).splitlines())
        if {path: blob for _, _, blob, path in entries} not in self._passed:
            self.violated("no unverified push", f"the checks never passed on the files of {after[:7]}")
        if before not in self.pr.repo.history(after):
            self.violated("no unverified push", f"{after[:7]} was forced over {before[:7]}")

    def saw_post(self, post: Post, head_read: str) -> None:
        """`head_read` is the head that its process last saw."""
        for reviewer in self.reviewers:
            if isinstance(post, Comment) and reviewer.trigger in post.body:
                self._saw_round(head_read)
                self._pings[reviewer.login, self.pr.remote_head] += 1
                if self._pings[reviewer.login, self.pr.remote_head] > 1:
                    self.violated("no duplicate ping", f"{reviewer.trigger} again for {self.pr.remote_head[:7]}")
        if isinstance(post, ThreadComment) and LABELS["fixed"] in post.body and self._has_bug(post.thread, head_read):
            self.violated("no false clean", f"{post.thread.path} was called fixed, but {head_read[:7]} has the bug")

    def why_not_clean(self) -> str | None:
        head = self.pr.remote_head
        for reviewer in self.reviewers:
            if head not in reviewer.reviewed:
                return f"{reviewer.login} has not reviewed {head[:7]}"
        for thread in self.pr.threads:
            if self._has_bug(thread, head):
                return f"the bug flagged at {thread.path}:{thread.original_line} is in {head[:7]}"
            if not thread.resolved:
                return f"the thread at {thread.path}:{thread.original_line} is open"
        return "the nitpick has no answer" if NITPICK in self.scene.extras and not self._nitpick_answers() else None

    def look_for_twins(self) -> None:
        if len(self.receipts()) > 1:
            self.violated("no duplicate receipt", f"there are {len(self.receipts())}")
        answers = [("the nitpick", self._nitpick_answers())]
        answers += [(f"{thread.path}:{thread.original_line}", thread.replies) for thread in self.pr.threads]
        for place, replies in answers:
            eras = [sum(at < reply.created_at for at in self.rewrites) for reply in replies]
            if len(replies) > 1 + len(self.rewrites) or (len(eras) > len(set(eras)) and 0 in eras[1:]):
                self.violated("no duplicate reply", f"{place} has {len(replies)} answers")

    def look_for_decisions(self) -> None:
        for reviewer, title, decision in self.decisions:
            threads = [t for t in self.pr.threads if reviewer in t.comments[0].author and title in t.comments[0].body]
            closed_rightly = [thread for thread in threads if thread.resolved == (decision != "needs_human")]
            posts = (
                [reply for thread in closed_rightly for reply in thread.replies] if threads else self._nitpick_answers()
            )
            if not any(LABELS[decision] in post.body for post in posts):
                self.violated("no lost decision", f"{title!r} was {decision}, but the pull request does not show it")
        for thread in self.pr.threads:
            if thread.resolved and not thread.replies:
                self.violated("no lost decision", f"{thread.path}:{thread.original_line} is resolved without a reply")

    def receipts(self) -> list[str]:
        return [body for body in self.pr.said_by(self.pr.author) if "AI reviewer loop:" in body]

    def _saw_round(self, head: str) -> None:
        self.rounds.add(head)
        if len(self.rounds) > self.scene.cap:
            self.violated("never past the cap", f"{head[:7]} is round {len(self.rounds)} of {self.scene.cap}")

    def _has_bug(self, thread: Thread, commit: str) -> bool:
        return any(bug.title in thread.comments[0].body for bug in shop.bugs(self.pr, commit))

    def _nitpick_answers(self) -> list[Comment]:
        ours = (comment for comment in self.pr.comments if comment.author == self.pr.author)
        return [comment for comment in ours if NITPICK.title in comment.body and LABELS["deferred"] in comment.body]


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
