"""Who reviews a pull request, and where each of them stands."""

from __future__ import annotations

from sweeploop import reviewers
from sweeploop.config import Settings
from sweeploop.github import history
from sweeploop.github.client import Client
from sweeploop.lazy import lazy
from sweeploop.loop import standing
from sweeploop.loop.scope import Scope
from sweeploop.loop.standing import Asked, Standing
from sweeploop.loop.tally import Tally
from sweeploop.model import Snapshot
from sweeploop.reviewers import Reviewer


class Roster:
    def __init__(
        self,
        pr: Snapshot,
        client: Client,
        settings: Settings,
        scope: Scope,
        tally: Tally,
        pings: list[tuple[str, float]],
    ) -> None:
        """`pings` are the ledger's, by reviewer and time."""
        self.pr, self.client, self.tally, self._pings = pr, client, tally, pings
        self._bots, self._mention = settings.bots(), scope.review_trigger_mention
        self.present = reviewers.present(pr, self._bots)
        names = scope.reviewer or settings.get("reviewers")
        if not names:
            names = [reviewer.name for reviewer in self.present] + [request.reviewer for request in tally.requests]
            if not any(reviewer.known for reviewer in self.present):
                names += settings.get("default_reviewers")
        self.chosen = self._named(names)

    @property
    def everyone(self) -> list[Reviewer]:
        """Those not chosen are read too, so that what a filter hides can be counted."""
        return list({reviewer.name: reviewer for reviewer in [*self.present, *self.chosen]}.values())

    @lazy
    def standings(self) -> list[Standing]:
        any_awaited = any(map(_is_awaited, self.chosen))
        return [
            self._standing(reviewer, only_read=any_awaited and not _is_awaited(reviewer)) for reviewer in self.chosen
        ]

    def moving(self, *moves: str) -> list[Standing]:
        return [entry for entry in self.standings if entry.move in moves]

    @property
    def all_done(self) -> bool:
        return all(entry.move in ("done", "ignore") for entry in self.standings)

    @lazy
    def pushed_at(self) -> float | None:
        return history.pushed_at(self.client, self.pr.pull)

    def head_since(self) -> float | None:
        """From when on a signal that names no commit is about this head."""
        requests = (request.at for request in self.tally.requests if request.head == self.pr.pull.head)
        return self.pushed_at or min(requests, default=None)

    def asked(self, reviewer: Reviewer, last_word: float) -> Asked:
        def unanswered() -> float | None:
            latest = max(standing.pings(reviewer, self.pr), default=0.0)
            if latest <= last_word:
                return None
            return latest if latest >= (self.head_since() or self.pr.read_at - standing.IGNORED_AFTER) else None

        recorded = [r for r in self.tally.requests if (r.head, r.reviewer) == (self.pr.pull.head, reviewer.name)]
        sent = [at for at in self.sent(reviewer) if at >= recorded[0].at] if recorded else []
        return Asked(recorded, sent, unanswered)

    def sent(self, reviewer: Reviewer) -> list[float]:
        """When our requests reached GitHub."""
        if reviewer.request_login:
            return [at for who, at in history.review_requests(self.client, self.pr.pull.ref) if reviewer.wrote(who)]
        shown = standing.pings(reviewer, self.pr, only_ours=True)
        return shown + [at for name, at in self._pings if name == reviewer.name and at not in shown]

    def _standing(self, reviewer: Reviewer, *, only_read: bool) -> Standing:
        progress = reviewers.progress(reviewer, self.pr, self.head_since)
        if reviewer.request_login and progress.state == "in_progress":  # a pending request carries no time
            progress = progress._replace(at=max([progress.at, *self.sent(reviewer)]))
        if only_read:
            return Standing(reviewer, progress, "ignore", "is read, but not waited for")
        return standing.decide(reviewer, progress, self.asked(reviewer, progress.at), self.pr.read_at)

    def _named(self, names: list[str]) -> list[Reviewer]:
        """The trigger mention goes to the unknown bot that it names, or to the only one."""
        found = {reviewer.name: reviewer for reviewer in (reviewers.named(name, self._bots) for name in names)}
        unknown = [name for name, reviewer in found.items() if not reviewer.known]
        for name in unknown if self._mention else ():
            if len(unknown) == 1 or name.lower() in (self._mention or "").lower():
                found[name] = reviewers.named(name, self._bots, self._mention)
        return list(found.values())


def _is_awaited(reviewer: Reviewer) -> bool:
    return reviewer.known or standing.can_be_asked(reviewer)
