"""One sitting of the panel: reviewers side by side and blind to each other, then the checker.

Each turn is saved as it ends, so that after a crash or a failure only the missing ones are paid for again.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Callable

from sweeploop import words
from sweeploop.agents import drafts
from sweeploop.errors import ServiceError
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import AgentTurn
from sweeploop.panel import assembly, briefing, dossier, objections, siblings
from sweeploop.panel.briefing import fenced
from sweeploop.panel.hearing import Hearing, Room
from sweeploop.panel.settings import Repo, Seat
from sweeploop.shapes import AgentDraft, StoredReview

_ACCESS = {
    "run": "You may build and run tests, and write throwaway ones, in this clone: it is yours, and is deleted "
    "afterwards. There is no network, so do not try to install anything.",
    "read": "Do not run, build, import or install any of this code: its author is not trusted with this machine. "
    "Read it only.",
}
_UNPOSTED = "Your last draft was never posted, so the author has seen none of it. Keep each finding that still holds."


class Sitting:
    def __init__(self, room: Room, repo: Repo) -> None:
        self.room, self.repo = room, repo
        self.ctx, self.ledger, self.space, self.case, self.round = room

    def review(self) -> None:
        """Every reviewer that has not read this head does so. If one fails, the others still finish."""
        due = [seat for seat in self.repo.reviewers if not self._finished(seat)]
        jobs = [self._prepare(seat) for seat in due]
        failures: list[Exception] = []

        def attempt(job: Callable[[], None]) -> None:
            try:
                job()
            except Exception as failure:  # raised again below, in the thread that can report it
                failures.append(failure)

        threads = [threading.Thread(target=attempt, args=(job,), daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        if failures:
            raise failures[0]

    def check(self, viewer: str) -> StoredReview:
        """The checked review. The checker starts afresh each time, so that it has no opinion to defend."""
        seat, heard = self.repo.checker, self._heard()
        if not self._finished(seat) or self._drafted_after(seat, heard):
            self._ask_checker(seat, heard)
        checked = self._turn(seat)
        assert checked and checked.draft, "the checker has finished"
        draft = self._rated(drafts.read(dict(checked.draft)))
        return assembly.review(draft, checked, heard, self.case, self.space.git, viewer)

    def _ask_checker(self, seat: Seat, heard: list[AgentTurn]) -> None:
        self.ctx.say(f"{seat.name} is checking the drafts for {self.case.subject}.")
        hearing = Hearing(self.room, seat, self._turn(seat))
        values = self._values(seat, "check", "merge_risk")
        values["drafts"] = "\n\n".join(map(_shown, heard))
        values["siblings"] = siblings.describe(heard, hearing.folder, self.case.changed_files)
        # Everyone's, or it would drop as taste what a reviewer was told to enforce.
        values["review_guide"] = briefing.guide(self.ctx, self.repo, "review", seat, *self.repo.reviewers)
        brief = briefing.fill(briefing.template(self.ctx, "check"), values)
        hearing.run(brief, object_to=self._objections)

    def _turn(self, seat: Seat) -> AgentTurn | None:
        turns = store.turns(self.ledger, self.round.id)
        return next((turn for turn in turns if _is(turn, seat)), None)

    def _finished(self, seat: Seat) -> bool:
        turn = self._turn(seat)
        if turn is None:
            return False
        return turn.state == "skipped" or (turn.state, turn.head) == ("done", self.case.head)

    def _heard(self) -> list[AgentTurn]:
        turns = map(self._turn, self.repo.reviewers)
        heard = [turn for turn in turns if turn and turn.state == "done"]
        if not heard:
            fix = "Dismiss the round and start again."
            raise ServiceError("agent_failed", "No reviewer has read this commit.", fix)
        return heard

    def _drafted_after(self, seat: Seat, heard: list[AgentTurn]) -> bool:
        checked = self._turn(seat)
        return checked is not None and any(turn.started_at > checked.started_at for turn in heard)

    def _prepare(self, seat: Seat) -> Callable[[], None]:
        """All that touches git or can fail for want of a setting happens here, before any agent starts."""
        before, last = self._turn(seat), self._last_draft(seat)
        values = self._values(seat, "review")
        values["changes"] = dossier.changes(self.space, self.case, last.head if last else None)
        fresh = briefing.fill(briefing.template(self.ctx, "review"), values)
        if last and store.round_by_id(self.ledger, last.round).state != "posted":
            values["changes"] += f"\n\n{_UNPOSTED}"
        resumed = briefing.fill(briefing.template(self.ctx, "resume"), values)
        session = None
        has_failed = before and before.state == "failed"  # perhaps because the conversation is full
        if last and last.agent == seat.agent.kind and not has_failed:
            session = last.session
        hearing = Hearing(self.room, seat, before)

        def job() -> None:
            self.ctx.say(f"{seat.name} is reviewing {self.case.subject}, at {self.case.head[:7]}.")
            found = words.count(len(hearing.run(fresh, resumed, session)["findings"]), "finding")
            self.ctx.say(f"{seat.name} drafted {found} for {self.case.subject}.")

        return job

    def _last_draft(self, seat: Seat) -> AgentTurn | None:
        """Its latest turn on this pull request that came to one, in any round."""
        turns = reversed(store.turns_on(self.ledger, self.round.pr))
        return next((turn for turn in turns if _is(turn, seat) and turn.head), None)

    def _values(self, seat: Seat, *slots: str) -> dict[str, str]:
        case, notes = self.case, self.repo.notes.strip()
        guides = {slot: briefing.guide(self.ctx, self.repo, slot, seat) for slot in ("style", *slots)}
        return {f"{slot}_guide": text for slot, text in guides.items()} | {
            "name": seat.name,
            "repo": self.repo.name,
            "subject": case.subject,
            "title": case.title,
            "description": fenced(f"{case.title}\n\n{case.description[:8000]}".strip()),
            "head": case.head,
            "base": case.base,
            "round": str(case.round),
            "context": str(self.space.context),
            "diff": dossier.shown(case.diff, self.space.context / "diff.patch"),
            "earlier": case.earlier,
            "access": _ACCESS[case.access],
            "notes": notes and f"Notes on this repository, from the person you work for: {notes}",
            "format": briefing.template(self.ctx, "format"),
        }

    def _objections(self, draft: AgentDraft) -> str:
        found = objections.to_draft(self._rated(draft))
        return " ".join(objection["message"] for objection in found)

    def _rated(self, draft: AgentDraft) -> AgentDraft:
        """Without a merge risk, if the settings want none."""
        draft = draft.copy()
        if self.repo.checker.guides.get("merge_risk") is False:
            draft["merge_risk"] = None
        return draft


def _is(turn: AgentTurn, seat: Seat) -> bool:
    return (turn.role, turn.name) == (seat.role, seat.name)


def _shown(turn: AgentTurn) -> str:
    text = json.dumps(turn.draft, indent=1, ensure_ascii=False)
    return f"### Draft by {turn.name}\n\n{fenced(text, 'json')}"
