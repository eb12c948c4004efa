"""Scripted review bots. They keep to the layouts and markers of the real ones, and judge by a rule."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from standin.conversation import Comment, Review, Thread
from standin.pulls import PullRequest
from standin.repository import Push


class Issue(NamedTuple):
    path: str
    line: int
    title: str
    why: str = "This goes wrong for some inputs."
    severity: str = "high"
    start_line: int | None = None


Rule = Callable[[PullRequest, str], Sequence[Issue]]


class Reviewer:
    """Answers its trigger phrase, `delay` seconds later, with what `finds` reports on the commit of that moment.

    Set `asleep` and it ignores everything, so that a test can speak for it.
    """

    login: str
    trigger: str
    reviews_pushes = False

    def __init__(self, pr: PullRequest, finds: Rule = lambda pr, commit: (), delay: float = 90) -> None:
        self.pr, self.finds, self.delay = pr, finds, delay
        self.asleep = False
        self.reviewed: list[str] = []  # the commits that it has finished
        pr.listeners.append(self._hear)

    @property
    def pings(self) -> list[Comment]:
        return [comment for comment in self.pr.comments if self._is_ping(comment)]

    @property
    def threads(self) -> list[Thread]:
        return [thread for thread in self.pr.threads if thread.comments[0].author == self.login]

    def review(self, *issues: Issue, commit: str | None = None) -> list[Thread]:
        """Review now. Without `issues` it reports what its rule finds, or that it found nothing."""
        commit = commit or self.pr.head
        raised = {(thread.path, thread.line, thread.comments[0].body) for thread in self.threads}
        issues = issues or [i for i in self.finds(self.pr, commit) if (i.path, i.line, self.inline(i)) not in raised]
        self.reviewed.append(commit)
        if not issues:
            self.say_clean(commit)
            return []
        review = self.say_reviewed(commit, len(issues))
        return [review.add_thread(i.path, i.line, self.inline(i), i.start_line) for i in issues]

    def start(self, commit: str) -> None:
        """Take up a commit, and finish after the delay."""
        self.pr.github.clock.after(self.delay, partial(self.review, commit=commit))

    def inline(self, issue: Issue) -> str:
        raise NotImplementedError

    def say_reviewed(self, commit: str, count: int) -> Review:
        raise NotImplementedError

    def say_clean(self, commit: str) -> None:
        raise NotImplementedError

    def _is_ping(self, news: object) -> bool:
        """Bots do not obey bots."""
        return isinstance(news, Comment) and self.trigger in news.body and not (news.author or "").endswith("[bot]")

    def _hear(self, news: object) -> None:
        if not self.asleep and (self._is_ping(news) or (isinstance(news, Push) and self.reviews_pushes)):
            self.pr.github.clock.after(5, partial(self.start, self.pr.remote_head))


class Codex(Reviewer):
    login = "chatgpt-codex-connector[bot]"
    trigger = "@codex review"
    _ABOUT = '<details> <summary>ℹ️ About Codex in GitHub</summary>\n\nComment "@codex review" for another.\n</details>'

    def inline(self, issue: Issue) -> str:
        grade = f"P{('critical', 'high', 'medium', 'low').index(issue.severity)}"
        badge = f"<sub><sub>![{grade} Badge](https://img.shields.io/badge/{grade}-orange?style=flat)</sub></sub>"
        return f"**{badge}  {issue.title}**\n\n{issue.why}\n\nUseful? React with 👍\u00a0/ 👎."

    def say_reviewed(self, commit: str, count: int) -> Review:
        body = f"\n### 💡 Codex Review\n\n**Reviewed commit:** `{commit[:10]}`\n\n{self._ABOUT}"
        return self.pr.review(self.login, body, commit=commit)

    def say_clean(self, commit: str) -> None:
        verdict = "Codex Review: Didn't find any major issues."
        self.pr.comment(self.login, f"{verdict}\n\n**Reviewed commit:** `{commit[:10]}`\n\n{self._ABOUT}")

    def say_out_of_quota(self) -> None:
        self.pr.comment(self.login, "You have reached your Codex usage limits for code reviews.")


class Gemini(Reviewer):
    login = "gemini-code-assist[bot]"
    trigger = "/gemini review"

    def inline(self, issue: Issue) -> str:
        image = f"https://www.gstatic.com/codereviewagent/{issue.severity}-priority.svg"
        return f"![{issue.severity}]({image})\n\n{issue.title}. {issue.why}"

    def say_reviewed(self, commit: str, count: int) -> Review:
        return self.pr.review(self.login, "## Code Review\n\nThe change is sound, apart from my notes.", commit=commit)

    def say_clean(self, commit: str) -> None:
        self.pr.review(self.login, "## Code Review\n\nI have no feedback to provide.", commit=commit)

    def say_out_of_quota(self) -> None:
        self.pr.comment(self.login, "> [!WARNING]\n> You have reached your daily quota limit.")


class CodeRabbit(Reviewer):
    """Reviews each push unasked, and keeps its status in one comment that it edits."""

    login = "coderabbitai[bot]"
    trigger = "@coderabbitai review"
    reviews_pushes = True
    _summary: Comment | None = None

    def inline(self, issue: Issue) -> str:
        return f"{self._item(issue)}\n\n<!-- This is an auto-generated comment by CodeRabbit -->"

    def start(self, commit: str) -> None:
        self._notice("review in progress", f"> [!NOTE]\n> Currently processing new changes.\n> {self._range(commit)}")
        super().start(commit)

    def say_reviewed(self, commit: str, count: int, sections: str = "") -> Review:
        self._summarize("")
        body = f"**Actionable comments posted: {count}**\n\n{sections}{self._details(commit)}"
        return self.pr.review(self.login, body, commit=commit)

    def say_clean(self, commit: str) -> None:
        self._summarize(f"No actionable comments were generated in the recent review. 🎉\n\n{self._details(commit)}")

    def nitpick(self, *issues: Issue, commit: str | None = None) -> Review:
        """A review whose findings are only in its body."""
        commit = commit or self.pr.head
        by_file = {issue.path: [other for other in issues if other.path == issue.path] for issue in issues}
        folds = [
            _fold(f"{path} ({len(found)})", "\n\n---\n\n".join(f"`{_lines(i)}`: {self._item(i)}" for i in found))
            for path, found in by_file.items()
        ]
        self.reviewed.append(commit)
        return self.say_reviewed(commit, 0, _fold(f"🧹 Nitpick comments ({len(issues)})", "".join(folds)))

    def say_rate_limited(self, minutes: int = 12) -> None:
        wait = f"**Next included review available in {minutes} minutes.**"
        self._notice("rate limited", f"> [!WARNING]\n> ## Review limit reached\n>\n> {wait}")

    def say_skipped(self) -> None:
        why = "Auto reviews are disabled on base/target branches other than the default branch."
        self._notice("skip review", f"> [!IMPORTANT]\n> ## Review skipped\n>\n> {why}")

    def say_already_reviewed(self) -> None:
        refusal = _fold("⚠️ Action not completed", "Already reviewed the last commit.")
        self.pr.comment(self.login, f"<!-- This is an auto-generated reply by CodeRabbit -->\n{refusal}")

    def say_paused(self) -> None:
        self._notice("review paused", "> [!NOTE]\n> ## Reviews paused")

    def accept(self, thread: Thread) -> None:
        thread.reply(self.login, "Thanks, that settles it.\n\n<!-- <review_comment_addressed> -->")

    def _item(self, issue: Issue) -> str:
        grade = {"critical": "🔴 Critical", "high": "🟠 Major", "medium": "🟡 Minor", "low": "🔵 Trivial"}
        mark = f"<!-- cr-comment:v1:{hashlib.sha256(repr(issue).encode()).hexdigest()[:24]} -->"
        return f"_⚠️ Potential issue_ | _{grade[issue.severity]}_\n\n**{issue.title}**\n\n{issue.why}\n\n{mark}"

    def _range(self, commit: str) -> str:
        return f"Reviewing files that changed from the base of the PR and between {self.pr.base} and {commit}."

    def _details(self, commit: str) -> str:
        return _fold("📜 Review details", _fold("📥 Commits", self._range(commit)))

    def _notice(self, kind: str, text: str) -> None:
        mark = f"auto-generated comment: {kind} by coderabbit.ai -->"
        self._summarize(f"<!-- This is an {mark}\n\n{text}\n\n<!-- end of {mark}")

    def _summarize(self, status: str) -> None:
        walkthrough = f"<!-- walkthrough_start -->\n\n## Walkthrough\n\n{self.pr.title}.\n\n<!-- walkthrough_end -->"
        body = f"<!-- This is an auto-generated comment: summarize by coderabbit.ai -->\n{status}\n\n{walkthrough}"
        if self._summary:
            self._summary.edit(body)
        else:
            self._summary = self.pr.comment(self.login, body)


def _fold(summary: str, text: str) -> str:
    return f"<details>\n<summary>{summary}</summary><blockquote>\n\n{text}\n\n</blockquote></details>\n"


def _lines(issue: Issue) -> str:
    return f"{issue.start_line or issue.line}-{issue.line}"
