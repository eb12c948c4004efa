"""The invariants, judged from outside: by the stand-in, the remote and the reviewers, never by the ledger."""

from __future__ import annotations

import hashlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from simulation.scene import GRAVE, NITPICK, USERS_WORK, Scene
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
    "nothing is buried",
    "no unreviewed merge",
    "the user's work is theirs",
    "the loop ends",
)
LABELS = {"fixed": "**Fixed**", "declined": "**Declined", "deferred": "**Deferred", "needs_human": "**Needs a person"}


class Violation(NamedTuple):
    invariant: str
    detail: str


class Decided(NamedTuple):
    reviewer: str
    title: str
    decision: str
    done: str


class Witness:
    def __init__(self, pr: PullRequest, reviewers: list[Reviewer], scene: Scene) -> None:
        self.pr, self.reviewers, self.scene = pr, reviewers, scene
        self.violations: list[Violation] = []
        self.rounds: set[str] = set()
        self.decisions: list[Decided] = []
        self.rewrites: list[float] = []  # when a force-push happened, after which a fix may be answered anew
        self.unread: set[str] = set()  # maintainers' replies that no agent has been shown
        self.unresolved: list[Thread] = []  # by a maintainer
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
        if any(self.pr.repo.read(after, path) == text for path, text in USERS_WORK.items()):
            self.violated("the user's work is theirs", f"{after[:7]} holds it")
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

    def saw_resolve(self, thread: Thread, unreviewed: list[str | None], *, remembers: bool) -> None:
        """`unreviewed` is by each read of the process. It `remembers` if its ledger saw the first time."""
        if self.scene.auto_merge and all(unreviewed):
            self.violated("no unreviewed merge", f"{_place(thread)} was resolved, but {unreviewed[-1]}")
        if GRAVE.title in thread.comments[0].body:
            self.violated("nothing is buried", "a declined critical finding was resolved")
        if thread in self.unresolved and remembers and len(self._answers(thread)) == 1:
            self.violated("nothing is buried", f"{_place(thread)} was resolved over a maintainer's head")

    def heard_ok(self, finding: dict[str, str], decision: str, done: str) -> None:
        """The agent was told that its answer was taken, and what was `done` about it."""
        if decision != "agreed" and done != "nothing new":
            self.decisions.append(Decided(finding["reviewer"], finding["title"], decision, done))

    def resolved_threads(self) -> set[Thread]:
        return {thread for thread in self.pr.threads if thread.resolved}

    def settled(self) -> list[Thread]:
        told = [decided for decided in self.decisions if decided.done == "resolved"]
        return [thread for decided in told for thread in self._threads_of(decided)[:1]]

    def who_has_not_reviewed(self) -> str | None:
        """A reviewer that has never spoken cannot be known of."""
        head = self.pr.remote_head
        for reviewer in self.reviewers:
            if reviewer.reviewed and head not in reviewer.reviewed:
                return f"{reviewer.login} has not reviewed {head[:7]}"
        return None

    def why_not_clean(self) -> str | None:
        head = self.pr.remote_head
        if self.who_has_not_reviewed():
            return self.who_has_not_reviewed()
        if self.unread:
            return "a maintainer's reply was never read"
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
        answers += [(_place(thread), self._answers(thread)) for thread in self.pr.threads]
        for place, replies in answers:
            eras = [sum(at < reply.created_at for at in self.rewrites) for reply in replies]
            if len(replies) > 1 + len(self.rewrites) or (len(eras) > len(set(eras)) and 0 in eras[1:]):
                self.violated("no duplicate reply", f"{place} has {len(replies)} answers")

    def look_for_decisions(self) -> None:
        for decided in self.decisions:
            threads = self._threads_of(decided)
            if any(thread in self.unresolved for thread in threads):
                continue
            posts = [] if threads else self._nitpick_answers()
            for thread in threads:
                if thread.resolved or decided.done != "resolved":
                    posts += thread.replies
            if not any(LABELS[decided.decision] in post.body for post in posts):
                lost = f"{decided.title!r} was {decided.decision}, but the pull request does not show it"
                self.violated("no lost decision", lost)
        for thread in self.pr.threads:
            if thread.resolved and not thread.replies:
                self.violated("no lost decision", f"{thread.path}:{thread.original_line} is resolved without a reply")

    def receipts(self) -> list[str]:
        return [body for body in self.pr.said_by(self.pr.author) if "AI reviewer loop:" in body]

    def _threads_of(self, decided: Decided) -> list[Thread]:
        its_own = [thread for thread in self.pr.threads if decided.reviewer in thread.comments[0].author]
        return [thread for thread in its_own if decided.title in thread.comments[0].body]

    def _answers(self, thread: Thread) -> list[ThreadComment]:
        """Handing a finding over to a person is no repeat of an earlier answer."""
        ours = [reply for reply in thread.replies if reply.author == self.pr.author]
        handed_over = [reply for reply in ours[1:] if LABELS["needs_human"] in reply.body]
        return [reply for reply in ours if reply not in handed_over[:1]]

    def _saw_round(self, head: str) -> None:
        self.rounds.add(head)
        if len(self.rounds) > self.scene.cap:
            self.violated("never past the cap", f"{head[:7]} is round {len(self.rounds)} of {self.scene.cap}")

    def _has_bug(self, thread: Thread, commit: str) -> bool:
        return any(bug.title in thread.comments[0].body for bug in shop.bugs(self.pr, commit))

    def _nitpick_answers(self) -> list[Comment]:
        ours = (comment for comment in self.pr.comments if comment.author == self.pr.author)
        return [comment for comment in ours if NITPICK.title in comment.body and LABELS["deferred"] in comment.body]


def _place(thread: Thread) -> str:
    return f"{thread.path}:{thread.original_line}"


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
