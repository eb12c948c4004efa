"""A reviewer's findings from every place, each once, with an id that is the same on every machine."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from sweeploop import markdown, words
from sweeploop.model import Finding, Snapshot, Thread
from sweeploop.reviewers import prose, roster
from sweeploop.reviewers.adapter import Item, unread
from sweeploop.reviewers.identity import Identities, short_id, topic
from sweeploop.reviewers.posts import ANSWERS, Post, posts_of, threads_of
from sweeploop.reviewers.reviewer import Reviewer

_PRAISE = (
    r"lgtm|sgtm|looks?|good|great|fine|nice|work|job|to|me|all|approved?|approving|ship|it|this|thanks?|you|ok(?:ay)?"
    r"|now|overall|very|much|perfect|awesome|excellent|well|done|shipit|thumbsup|tada|rocket"
)


def findings(reviewer: Reviewer, pr: Snapshot) -> list[Finding]:
    """Those in threads, resolved or not, then those that only a review's body, a comment or a check holds."""
    threads = _Threads(reviewer, pr)
    posts = posts_of(reviewer, pr)
    last = next((post for post in reversed(posts) if post.report.state in ANSWERS), None)
    identities = Identities(reviewer.name)
    loose: dict[str, Finding] = {}
    for post in posts:
        current = post is last or post.commit == pr.pull.head
        items = [rest for item in post.report.items if (rest := threads.absorb(item, post, current))]
        # Once a later review has come, a shortfall is more likely a deleted thread than one that we missed.
        items += [_shortfall(reviewer, post)] if (post.missing or post.unexplained) and current else []
        for finding_id, item in zip(identities.assign(items, post.source), items):
            if item.closed:
                loose.pop(finding_id, None)
            else:
                finding = _finding(finding_id, reviewer.name, item, post.created_at, post.url, post.commit)
                loose[finding_id] = _dated(finding, post, loose.get(finding_id), pr.pull.head)
    return [*threads.findings.values(), *loose.values()]


def _dated(finding: Finding, post: Post, earlier: Finding | None, head: str) -> Finding:
    """A repeat keeps its first time. A list that was rewritten for this head says each of its items anew."""
    said_at = post.at if finding.commit == head else post.created_at
    if earlier:
        return finding._replace(created_at=earlier.created_at, repeated_at=said_at)
    return finding._replace(created_at=said_at, repeated_at=said_at if said_at > post.created_at else 0.0)


def people(pr: Snapshot, bots: Sequence[Reviewer] = roster.KNOWN) -> list[Finding]:
    """People's threads, and the review bodies that say more than "looks good"."""
    found = []
    for thread in pr.threads:
        author = thread.comments[0].author
        if not author.is_bot and not any(reviewer.wrote(author) for reviewer in bots):
            found.append(_in_thread(author.login or "ghost", _as_written(thread.comments[0].body), thread))
    for review in pr.reviews:
        if review.mine or review.author.is_bot or any(reviewer.wrote(review.author) for reviewer in bots):
            continue
        said = re.findall(r"[^\W\d_]+", markdown.without(review.body, "comment").lower())
        if not all(re.fullmatch(_PRAISE, word) for word in said):
            login, item = review.author.login or "ghost", _as_written(review.body)
            found.append(
                _finding(short_id("review", review.id), login, item, review.created_at, review.url, review.commit)
            )
    return [finding._replace(from_person=True) for finding in found]


def _as_written(body: str) -> Item:
    """A person's words keep their pictures and markup. Only hidden text goes."""
    text, suggestion = prose.take_suggestion(markdown.without(markdown.normal(body), "comment"))
    title, rest = prose.first_sentence(text.strip())
    return Item(title or "Suggested change", rest, suggestion=suggestion, original=body)


class _Threads:
    """A reviewer's threads as findings, and the ways in which a summary can refer to one."""

    def __init__(self, reviewer: Reviewer, pr: Snapshot) -> None:
        self.findings: dict[int, Finding] = {}
        self._index: dict[object, list[Thread]] = {}
        self._passed: Counter[object] = Counter()  # how far each post has got in each list of the index
        self._taken: set[tuple[str, int]] = set()
        self._stems: dict[int, set[str]] = {}
        for thread in threads_of(reviewer, pr):
            comment = thread.comments[0]
            text = markdown.normal(comment.body)
            item = reviewer.adapter.thread(text)
            described = (level for level, pattern in reviewer.severity_patterns if re.search(pattern, text))
            item = item._replace(severity=next(described, item.severity))
            self.findings[comment.id] = _in_thread(reviewer.name, item, thread)
            place = (thread.path, thread.original_line or thread.line, thread.commit)
            in_review = [("review", thread.review_id, path) for path in (thread.path, None)]
            for key in (comment.id, item.key, (thread.path, topic(item)), (None, topic(item)), place, *in_review):
                self._index.setdefault(key, []).append(thread)

    def absorb(self, item: Item, post: Post, current: bool) -> Item | None:
        """What is left of a summary's item once its thread has taken what it lacks: nothing, as a rule."""
        thread = None if item.unread else self._thread_for(item, post)
        if thread is None:
            return None if item.thread_id else item
        finding = self.findings[thread.comments[0].id]
        if finding.severity == "unknown":
            finding = finding._replace(severity=item.severity)
        if item.thread_id and item.title and topic(item) != prose.gist(finding.title):
            finding = _retitled(finding, item.title)
        self.findings[thread.comments[0].id] = finding
        if item.closed or not _outlives(post, thread) or (item.thread_id and not current):
            return None
        if not item.thread_id:
            return item
        body = f"Its thread is resolved, but a later review still lists it as open.\n\n{finding.body}".strip()
        line = thread.original_line or thread.line
        return Item(
            finding.title, body, finding.severity, thread.path, line, original=item.original, commit=thread.commit
        )

    def _thread_for(self, item: Item, post: Post) -> Thread | None:
        """A thread stands for one item of a post, so a second item with the same title is not lost in it."""
        if item.retells == "words":
            return self._retold(item, post)
        keys: list[object] = [item.thread_id] if item.thread_id else [item.key, (item.path, topic(item))]
        keys.append({"title": (None, topic(item)), "line": (item.path, item.line, post.commit)}.get(item.retells))
        for key in filter(None, keys):
            threads = self._index.get(key, [])
            while (passed := self._passed[post.source, key]) < len(threads):
                thread = threads[-1 - passed]
                if key == (item.path, topic(item)) and _is_elsewhere(item, post, thread):
                    break
                self._passed[post.source, key] += 1
                if (post.source, thread.comments[0].id) not in self._taken:
                    self._taken.add((post.source, thread.comments[0].id))
                    return thread
        return None

    def _retold(self, item: Item, post: Post) -> Thread | None:
        said = prose.stems(f"{item.title} {item.body}")
        for thread in self._index.get(("review", post.review_id, item.path), [])[: prose.MOST_RETOLD]:
            opener = thread.comments[0]
            if opener.id not in self._stems:
                self._stems[opener.id] = prose.stems(opener.body)
            if ("words", opener.id) not in self._taken and prose.retells(said, self._stems[opener.id]):
                self._taken.add(("words", opener.id))
                return thread
        return None


def _is_elsewhere(item: Item, post: Post, thread: Thread) -> bool:
    """One review does not say a thing twice: the same title on other lines is another instance."""
    line = thread.original_line or thread.line
    if post.review_id is None or post.review_id != thread.review_id or not line or not item.line:
        return False
    return not (item.start_line or item.line) <= line <= item.line


def _outlives(post: Post, thread: Thread) -> bool:
    """Whether the bot raised it again after the thread was closed, as far as times can tell."""
    opener, *replies = thread.comments
    closed = thread.resolved or (thread.resolved is None and any(reply.mine for reply in replies))
    last_word = max(comment.created_at for comment in (opener, *(r for r in replies if r.author != opener.author)))
    if post.review_id:
        another_look = post.review_id != thread.review_id and (post.commit != thread.commit or post.at > last_word)
    else:  # a summary is edited for many reasons
        another_look = post.commit not in (None, thread.commit)
    return bool(closed) and another_look and post.at >= last_word


def _retitled(finding: Finding, title: str) -> Finding:
    """A title that was only the text's first sentence goes back into the body."""
    if finding.title.endswith("…"):
        return finding._replace(title=title)
    return finding._replace(title=title, body=f"{finding.title}. {finding.body}".strip())


def _shortfall(reviewer: Reviewer, post: Post) -> Item:
    title = f"The review announces {words.count(post.missing, 'inline comment')} that the pull request does not have"
    return unread(
        title if post.missing else "The review has reservations, but lists no finding",
        post.text,
        reviewer.adapter.noise,
    )


def _in_thread(name: str, item: Item, thread: Thread) -> Finding:
    comment = thread.comments[0]
    line, start = (
        (thread.line, thread.start_line) if thread.line else (thread.original_line, thread.original_start_line)
    )
    start = start if start and line and start < line else None
    item = item._replace(path=thread.path, line=line, start_line=start, original=comment.body, commit=None)
    finding = _finding(short_id("thread", comment.id), name, item, comment.created_at, comment.url, thread.commit)
    return finding._replace(thread=thread)


def _finding(finding_id: str, name: str, item: Item, created_at: float, url: str, commit: str | None) -> Finding:
    return Finding(
        finding_id, name, item.severity, item.title, item.body, item.path, item.line, item.start_line, item.suggestion,
        item.commit or commit, created_at, url, item.original, unread=item.unread,
    )  # fmt: skip
