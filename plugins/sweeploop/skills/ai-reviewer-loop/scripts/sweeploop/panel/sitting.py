"""One sitting of the panel: reviewers side by side and blind to each other, then the checker.

Each turn is saved as it ends, so that after a crash or a failure only the missing ones are paid for again.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Callable
from pathlib import Path

from sweeploop import sweep, words
from sweeploop.errors import ServiceError
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import Turn
from sweeploop.model import Json
from sweeploop.panel import assembly, briefing, dossier, drafts
from sweeploop.panel.briefing import fenced
from sweeploop.panel.conversation import Conversation, Room
from sweeploop.panel.settings import Repo, Seat

_ACCESS = {
    "run": "You may build and run tests, and write throwaway ones, in this worktree: it is yours, and is deleted "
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

    def check(self) -> Json:
        """The checked review. The checker starts afresh each time, so that it has no opinion of its own to defend."""
        seat, heard = self.repo.checker, self._heard()
        if not self._finished(seat) or self._drafted_after(seat, heard):
            self.ctx.say(f"{seat.name} is checking the drafts for {self.case.subject}.")
            talk = Conversation(self.room, seat, self._turn(seat))
            listed = (f"### Draft by {turn.name}\n\n{fenced(_dump(turn.draft), 'json')}" for turn in heard)
            values = self._values(seat, "check", "merge_risk") | {"drafts": "\n\n".join(listed)}
            values["siblings"] = self._siblings(heard, talk.worktree)
            # Everyone's, or it would drop as taste what a reviewer was told to enforce.
            values["review_guide"] = briefing.guide(self.ctx, self.repo, "review", seat, *self.repo.reviewers)
            brief = briefing.fill(briefing.template(self.ctx, "check"), values)
            talk.run(brief, object_to=self._objections)
        (checked,) = [turn for turn in store.turns(self.ledger, self.round.id) if _is(turn, seat)]
        return assembly.review(self._rated(checked.draft or {}), checked, heard, self.case, self.space.git)

    def _turn(self, seat: Seat) -> Turn | None:
        return next((turn for turn in store.turns(self.ledger, self.round.id) if _is(turn, seat)), None)

    def _finished(self, seat: Seat) -> bool:
        turn = self._turn(seat)
        return turn is not None and (turn.state == "skipped" or (turn.state, turn.head) == ("done", self.case.head))

    def _heard(self) -> list[Turn]:
        heard = [turn for turn in map(self._turn, self.repo.reviewers) if turn and turn.state == "done"]
        if not heard:
            raise ServiceError(
                "agent_failed", "No reviewer has read this commit.", "Dismiss the round and start again."
            )
        return heard

    def _drafted_after(self, seat: Seat, heard: list[Turn]) -> bool:
        checked = self._turn(seat)
        return checked is not None and any(turn.started_at > checked.started_at for turn in heard)

    def _prepare(self, seat: Seat) -> Callable[[], None]:
        """All that touches git or can fail for want of a setting happens here, before any agent starts."""
        past = [turn for turn in store.turns_on(self.ledger, self.round.pr) if _is(turn, seat) and turn.head]
        last = past[-1] if past else None
        before = self._turn(seat)
        troubled = before and before.state == "failed"  # the conversation itself may be the cause, as when it is full
        session = last.session if last and last.agent == seat.agent.kind and not troubled else None
        values = self._values(seat, "review") | {
            "changes": dossier.changes(self.space, self.case, last.head if last else None)
        }
        fresh = briefing.fill(briefing.template(self.ctx, "review"), values)
        if last and store.round_by_id(self.ledger, last.round).state != "posted":
            values["changes"] += f"\n\n{_UNPOSTED}"
        resumed = briefing.fill(briefing.template(self.ctx, "resume"), values)
        talk = Conversation(self.room, seat, before)

        def job() -> None:
            self.ctx.say(f"{seat.name} is reviewing {self.case.subject}, at {self.case.head[:7]}.")
            found = talk.run(fresh, resumed, session)["findings"]
            self.ctx.say(f"{seat.name} drafted {words.count(len(found), 'finding')} for {self.case.subject}.")

        return job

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

    def _siblings(self, heard: list[Turn], root: Path) -> str:
        drafted = [(turn.name, finding) for turn in heard for finding in (turn.draft or {})["findings"]]
        found = [{**finding, "id": f"f{i}", "reviewer": name} for i, (name, finding) in enumerate(drafted)]
        sweeps = sweep.sweep(sweep.cluster(found, root), root, self.case.changed_files).sweeps
        parts = [
            f'Like "{entry["title"]}":\n\n'
            + fenced("\n".join(f"{s['path']}:{s['line']} ({s['confidence']}) {s['code']}" for s in entry["siblings"]))
            for entry in sweeps
            if entry.get("siblings")
        ]
        return "\n\n".join(parts) or "It found none."

    def _objections(self, draft: Json) -> str:
        return " ".join(objection["message"] for objection in drafts.objections(self._rated(draft)))

    def _rated(self, draft: Json) -> Json:
        """With its merge risk in the one form, or None."""
        wanted = self.repo.checker.guides.get("merge_risk") is not False
        return draft | {"merge_risk": drafts.risk(draft.get("merge_risk")) if wanted else None}


def _is(turn: Turn, seat: Seat) -> bool:
    return (turn.role, turn.name) == (seat.role, seat.name)


def _dump(draft: Json | None) -> str:
    return json.dumps(draft, indent=1, ensure_ascii=False)
