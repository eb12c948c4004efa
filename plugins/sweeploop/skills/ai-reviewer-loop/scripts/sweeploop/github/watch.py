"""Notices that a pull request has changed, with conditional requests that cost no quota while it has not."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

from sweeploop.clock import iso
from sweeploop.github import rest_snapshot, values
from sweeploop.github.client import PAGE, Client, Refused, paged
from sweeploop.model import Check, Json, Snapshot


class Watch:
    """Compares what REST shows with the snapshot, so nothing is missed between that read and the first poll.

    Each surface is reduced to facts. A change is a fact not seen before; the rest of an answer, such as a
    repository's star count or an unrelated job's progress, causes no full read.
    """

    def __init__(self, client: Client, since: float, matters: Callable[[Check], bool]) -> None:
        self.client, self.since, self.matters = client, since, matters
        self._seen: set[Hashable] = set()
        self._pages: dict[str, tuple[str | None, bool]] = {}  # the ETag, and whether the page was full
        self._closed: set[str] = set()

    def changed(self, pr: Snapshot) -> bool:
        self._seen.update(self._known(pr))
        before = len(self._seen)
        try:
            self._seen.update(self._current(pr))
        except BaseException:
            self._pages.clear()  # a change found before the failure must be found again
            self._seen.clear()
            raise
        return len(self._seen) > before

    def _known(self, pr: Snapshot) -> Iterator[Hashable]:
        yield pr.pull.head, pr.pull.state, pr.pull.body
        for comment in pr.comments:
            shown = {reaction.content for reaction in comment.reactions}
            yield comment.id, comment.body, ("EYES" in shown, "THUMBS_UP" in shown)
        yield from ((review.id, review.body) for review in pr.reviews)
        yield from pr.reactions
        yield from self._check_facts(pr.checks)

    def _current(self, pr: Snapshot) -> Iterator[Hashable]:
        ref = pr.pull.ref
        pull, issue = f"repos/{ref.repo}/pulls/{ref.number}", f"repos/{ref.repo}/issues/{ref.number}"
        commit = f"repos/{ref.repo}/commits/{pr.pull.head}"
        if node := self._get(pull):
            yield node["head"]["sha"], rest_snapshot.state(node), node["body"] or ""
        for node in self._list(f"{issue}/comments?since={iso(self.since)}"):
            yield node["id"], node["body"], rest_snapshot.signs(node)
        for node in self._list(f"{pull}/reviews"):
            if node["body"] or values.moment(node.get("submitted_at")) >= pr.read_at - 5:  # else an old reply's
                yield node["id"], node["body"]
        yield from map(rest_snapshot.reaction, self._list(f"{issue}/reactions"))
        yield from self._check_facts(map(rest_snapshot.check_run, self._optional(f"{commit}/check-runs", "check_runs")))
        statuses = self._optional(f"{commit}/statuses")[::-1]
        yield from self._check_facts(values.latest(map(rest_snapshot.commit_status, statuses)))

    def _check_facts(self, checks: Iterable[Check]) -> Iterator[Hashable]:
        return ((check.name, check.conclusion, check.summary, check.at) for check in checks if self.matters(check))

    def _get(self, path: str) -> Any:
        etag, full = self._pages.get(path, (None, False))
        answer = self.client.get_if_changed(path, etag)
        if answer.value is not None:
            self._pages[path] = answer.etag, full
        return answer.value

    def _list(self, path: str, key: str | None = None) -> list[Json]:
        """The items of the pages that changed. A full page stays the same while the next one grows."""
        items: list[Json] = []
        number, full = 1, True
        while full:
            page = paged(path, number)
            if (value := self._get(page)) is not None:
                fresh = value[key] if key else value
                self._pages[page] = self._pages[page][0], len(fresh) == PAGE
                items += fresh
            number, full = number + 1, self._pages[page][1]
        return items

    def _optional(self, path: str, key: str | None = None) -> list[Json]:
        """A list that some tokens may not read."""
        try:
            return [] if path in self._closed else self._list(path, key)
        except Refused:
            self._closed.add(path)
            return []
