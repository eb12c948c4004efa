"""Where a later review's findings come from: the last push, code that was reviewed before, or an earlier finding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from sweeploop.ledger import notes
from sweeploop.loop.state import likeness
from sweeploop.loop.state.session import Session
from sweeploop.loop.state.sources import Sources
from sweeploop.model import Finding

Origin = Literal["last_push", "unchanged"]


class Origins:
    def __init__(self, findings: Iterable[Finding], reviewed: Iterable[tuple[float, str]], sources: Sources) -> None:
        """`reviewed` has the time and the commit of each review by a bot, which need not have found anything."""
        self._sources = sources
        self._by_path: dict[str | None, list[Finding]] = defaultdict(list)
        sightings = list(reviewed)
        for finding in findings:
            if finding.commit and _is_by_bot(finding):
                self._by_path[finding.path].append(finding)
                sightings.append((finding.created_at, finding.commit))
        self._commits = list(dict.fromkeys(commit for _, commit in sorted(sightings)))

    def origin(self, finding: Finding) -> Origin | None:
        """None in the first review, and where the checkout lacks a commit or the finding names no file."""
        earlier = self._reviewed_before(finding)
        is_new = likeness.is_written_since(earlier[-1], finding, self._sources) if earlier else None
        if is_new is None:
            return None
        return "last_push" if is_new else "unchanged"

    def repeats(self, finding: Finding) -> Finding | None:
        """The finding of an earlier review that this one is most like, if it may be the same."""
        earlier = set(self._reviewed_before(finding))
        candidates = [old for old in self._by_path[finding.path] if old.commit in earlier]
        alike = [old for old in candidates if likeness.may_repeat(old, finding, self._sources)]
        return max(reversed(alike), key=lambda old: likeness.shared_words(old, finding), default=None)

    def is_minor_and_old(self, finding: Finding) -> bool:
        if finding.severity not in ("medium", "low"):
            return False
        return self.origin(finding) == "unchanged" or self.repeats(finding) is not None

    def _reviewed_before(self, finding: Finding) -> list[str]:
        if not (_is_by_bot(finding) and finding.commit in self._commits):
            return []
        return self._commits[: self._commits.index(finding.commit)]


def of(session: Session) -> Origins:
    reviews = [review for review in session.pr.reviews if review.author.is_bot]
    reviewed = [(review.created_at, review.commit) for review in reviews if review.commit]
    return Origins((item.finding for item in session.items), reviewed, session.sources)


def remember(session: Session, findings: Iterable[Finding]) -> None:
    """For the receipt and the stats, which count later findings by where they came from."""
    origins, ledger = of(session), session.ctx.ledger
    for finding in findings:
        source = "repeat" if origins.repeats(finding) else origins.origin(finding)
        if source:
            notes.record(ledger, session.url, session.run, notes.Note("origin", finding.id, source))


def _is_by_bot(finding: Finding) -> bool:
    return not (finding.from_person or finding.unread)
