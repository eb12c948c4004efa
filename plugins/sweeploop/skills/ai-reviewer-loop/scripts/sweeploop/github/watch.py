"""Notices that a pull request has changed, with conditional requests that cost no quota until then."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

from sweeploop.clock import iso
from sweeploop.github import checks, rest_snapshot, values
from sweeploop.github.client import PAGE, Client, Refused, paged
from sweeploop.model import Check, Json, Snapshot

CheckFacts = Callable[[Iterable[Check]], Iterable[Hashable]]


class Watch:
    """Compares what REST shows with the snapshot, so nothing is missed before the first poll.

    Each surface is reduced to facts. A change is a fact not seen before; the rest of an answer,
    such as a repository's star count or an unrelated job's progress, causes no full read.
    """

    def __init__(
        self, client: Client, since: float, check_facts: CheckFacts | None = None, *, with_workflows: bool = False
    ) -> None:
        self.client, self.since, self.check_facts = client, since, check_facts
        self.with_workflows = with_workflows
        self._seen: set[Hashable] = set()
        self._answers: dict[str, tuple[str | None, Any]] = {}  # by path, the ETag and the value
        self._closed: set[str] = set()

    def changed(self, pr: Snapshot) -> bool:
        self._seen.update(self._known(pr))
        new = set(self._current(pr)) - self._seen
        self._seen |= new
        return bool(new)

    def _known(self, pr: Snapshot) -> Iterator[Hashable]:
        yield pr.pull.head, pr.pull.state, pr.pull.body
        yield "conflicts", pr.pull.head, bool(pr.pull.conflicts)
        for comment in pr.comments:
            shown = {reaction.content for reaction in comment.reactions}
            yield comment.id, comment.body, ("EYES" in shown, "THUMBS_UP" in shown)
        yield from ((review.id, review.body) for review in pr.reviews)
        yield from pr.reactions
        if self.check_facts:
            yield from self.check_facts(pr.checks) or ()

    def _current(self, pr: Snapshot) -> Iterator[Hashable]:
        ref = pr.pull.ref
        pull = f"repos/{ref.repo}/pulls/{ref.number}"
        issue = f"repos/{ref.repo}/issues/{ref.number}"
        node = self._get(pull)
        yield node["head"]["sha"], rest_snapshot.state(node), node["body"] or ""
        if node.get("mergeable") is False:
            yield "conflicts", node["head"]["sha"], True
        for node in self._list(f"{issue}/comments?since={iso(self.since)}"):
            yield node["id"], node["body"], rest_snapshot.signs(node)
        for node in self._list(f"{pull}/reviews"):
            is_recent = values.moment(node.get("submitted_at")) >= pr.read_at - 5
            if node["body"] or is_recent:  # an old, empty one is a reply's
                yield node["id"], node["body"]
        yield from map(rest_snapshot.reaction, self._optional(f"{issue}/reactions") or ())
        if self.check_facts:
            found = checks.through_rest(self._optional, ref.repo, pr.pull.head, with_workflows=self.with_workflows)
            yield from self.check_facts(found.checks) or ()

    def _get(self, path: str) -> Any:
        etag, value = self._answers.get(path, (None, None))
        answer = self.client.get_if_changed(path, etag)
        if answer.value is None:
            return value
        self._answers[path] = answer.etag, answer.value
        return answer.value

    def _list(self, path: str, key: str | None = None) -> list[Json]:
        """A full page stays the same while the next one grows, so that one is asked for too."""
        items: list[Json] = []
        number = 0
        while len(items) == number * PAGE:
            number += 1
            page = self._get(paged(path, number))
            items += page[key] if key else page
        return items

    def _optional(self, path: str, key: str | None = None) -> list[Json] | None:
        """A list that some tokens may not read."""
        if path in self._closed:
            return None
        try:
            return self._list(path, key)
        except Refused:
            self._closed.add(path)
            return None
