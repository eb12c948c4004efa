"""Who reviews a pull request, and where each of them stands."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

from sweeploop import reviewers
from sweeploop.config import Settings
from sweeploop.github import review_requests
from sweeploop.github.client import Client
from sweeploop.lazy import lazy
from sweeploop.ledger.refusals import RefusedRequest
from sweeploop.loop.state import standing
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.state.standing import Asked, Move, Standing
from sweeploop.loop.state.tally import Tally
from sweeploop.model import Snapshot
from sweeploop.reviewers import Progress, Reviewer


class Roster:
    def __init__(
        self,
        pr: Snapshot,
        client: Client,
        settings: Settings,
        scope: Scope,
        tally: Tally,
        pings: list[tuple[str, float]],
        refused: Mapping[str, RefusedRequest],
        unread: Callable[[], Collection[str]],
    ) -> None:
        """`pings` and `refused` are the ledger's. `unread` names the reviewers with an open warning."""
        self.pr, self.client, self.tally = pr, client, tally
        self._pings, self._refused, self._unread = pings, refused, unread
        self._bots, self._mention = settings.bots(), scope.review_trigger_mention
        self.present = reviewers.present(pr, self._bots)
        names = scope.reviewer or settings.get("reviewers")
        if not names:
            names = [reviewer.name for reviewer in self.present]
            names += [request.reviewer for request in tally.requests]
            if not any(reviewer.known for reviewer in self.present):
                names += settings.get("default_reviewers")
        self.chosen = self._named(names)

    @property
    def everyone(self) -> list[Reviewer]:
        """Those not chosen are read too, so that what a filter hides can be counted."""
        return list({reviewer.name: reviewer for reviewer in [*self.present, *self.chosen]}.values())

    @lazy
    def standings(self) -> list[Standing]:
        return [self._standing(reviewer) for reviewer in self.chosen]

    def moving(self, *moves: Move) -> list[Standing]:
        return [entry for entry in self.standings if entry.move in moves]

    @property
    def all_done(self) -> bool:
        return all(entry.move in ("done", "ignore") for entry in self.standings)

    @lazy
    def _pushes(self) -> review_requests.Pushes:
        return review_requests.pushes(self.client, self.pr.pull)

    def head_since(self) -> float | None:
        """From when on a signal that names no commit can be about this head."""
        requests = (request.at for request in self.tally.requests if request.head == self.pr.pull.head)
        return self._pushes.head or min(requests, default=None)

    def _earlier_since(self) -> float | None:
        """When the head before this one came up for review: by its push, or by the opening."""
        return max(self._pushes.earlier or 0.0, self.pr.pull.opened_at) or None

    def asked(self, reviewer: Reviewer, progress: Progress) -> Asked:
        def unanswered() -> float | None:
            pings = (c.created_at for c in self.pr.comments if reviewer.is_asked_by(c))
            latest = max(pings, default=0.0)
            has_replied = latest <= progress.at and progress.remedy != "ask"
            if not latest or has_replied:
                return None
            if latest < (self.head_since() or self.pr.read_at - standing.IGNORED_AFTER):
                return None
            return latest

        subject = (self.pr.pull.head, reviewer.name)
        recorded = [r for r in self.tally.requests if (r.head, r.reviewer) == subject]
        sent = []
        if recorded:
            sent = [at for at in self.sent(reviewer) if at >= recorded[0].at]
        return Asked(recorded, sent, unanswered, self.head_since, self._refused.get(reviewer.name))

    def sent(self, reviewer: Reviewer) -> list[float]:
        """When our requests reached GitHub. The ledger still knows those that were deleted."""
        if reviewer.request_login:
            events = review_requests.timeline(self.client, self.pr.pull.ref)
            shown = [at for who, at in events if reviewer.wrote(who)]
        else:
            shown = [c.created_at for c in self.pr.comments if c.mine and reviewer.is_asked_by(c)]
        return shown + [at for name, at in self._pings if name == reviewer.name and at not in shown]

    def _standing(self, reviewer: Reviewer) -> Standing:
        progress = reviewers.progress(reviewer, self.pr, self.head_since, self._earlier_since)
        if progress.in_prose and reviewer.name not in self._unread():
            progress = progress._replace(state="reviewed", in_prose=False)
        if reviewer.request_login and progress.state == "in_progress":  # pending, with no time
            progress = progress._replace(at=max([progress.at, *self.sent(reviewer)]))
        if not _is_awaited(reviewer) and any(map(_is_awaited, self.chosen)):
            return Standing(reviewer, progress, "ignore", "is read, but not waited for")
        found = standing.decide(reviewer, progress, self.asked(reviewer, progress), self.pr.read_at)
        if found.unacknowledged:
            return found._replace(note=self._unseen_answer(reviewer) or found.note)
        return found

    def _unseen_answer(self, reviewer: Reviewer) -> str:
        speaks_by = {"checks": reviewer.adapter.check_name, "reactions": reviewer.adapter.clean_reaction}
        hidden = [medium for medium in self.pr.unreadable if speaks_by[medium]]
        if not hidden:
            return ""
        return f"may have answered through {' or '.join(hidden)}, which this token may not read"

    def _named(self, names: list[str]) -> list[Reviewer]:
        """The trigger mention goes to the bot without a trigger that it names, or to the only one."""
        named = (reviewers.named(name, self._bots) for name in names)
        found = {reviewer.name: reviewer for reviewer in named}
        if not self._mention:
            return list(found.values())
        unknown = [name for name, reviewer in found.items() if not reviewer.known]
        unknown = unknown or [name for name, reviewer in found.items() if reviewer.unasked]
        for name in unknown:
            if len(unknown) == 1 or name.lower() in self._mention.lower():
                found[name] = reviewers.named(name, self._bots, self._mention)
        return list(found.values())


def _is_awaited(reviewer: Reviewer) -> bool:
    return reviewer.known or reviewer.can_be_asked
