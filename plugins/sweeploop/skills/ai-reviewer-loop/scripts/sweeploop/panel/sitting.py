"""One sitting of the panel: reviewers side by side and blind to each other, then the checker.

Each turn is saved as it ends, so that after a crash or a failure only the missing ones are paid for again.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Callable
from pathlib import Path

from sweeploop import sweep
from sweeploop.context import Context
from sweeploop.errors import ServiceError
from sweeploop.ledger import Ledger
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import Round, Turn
from sweeploop.model import Json
from sweeploop.panel import briefing, dossier, drafts
from sweeploop.panel.briefing import fenced
from sweeploop.panel.conversation import Conversation, Room
from sweeploop.panel.dossier import Case
from sweeploop.panel.settings import Repo, Seat
from sweeploop.panel.workspace import Workspace

_ACCESS = {
    "run": "You may build and run tests, and write throwaway ones, in this worktree: it is yours, and is deleted "
    "afterwards. There is no network, so do not try to install anything.",
    "read": "Do not run, build, import or install any of this code: its author is not trusted with this machine. "
    "Read it only.",
}


class Sitting:
    def __init__(self, ctx: Context, ledger: Ledger, repo: Repo, space: Workspace, case: Case, round_: Round) -> None:
        self.ctx, self.ledger, self.repo, self.space, self.case, self.round = ctx, ledger, repo, space, case, round_
        self.room = Room(ctx, ledger, space, case, round_)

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
            self.ctx.say(f"{seat.name} is checking the drafts.")
            talk = Conversation(self.room, seat, self._turn(seat))
            listed = (f"### Draft by {turn.name}\n\n{fenced(_dump(turn.draft), 'json')}" for turn in heard)
            values = self._values(seat, "check", "merge_risk") | {"drafts": "\n\n".join(listed)}
            values["siblings"] = self._siblings(heard, talk.worktree)
            brief = briefing.fill(briefing.template(self.ctx, "check"), values)
            talk.hold(brief, brief, None, self._objections)
        (checked,) = [turn for turn in store.turns(self.ledger, self.round.id) if _is(turn, seat)]
        return self._assemble(checked, heard)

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
        values = self._values(seat) | {"changes": dossier.changes(self.space, self.case, last.head if last else None)}
        fresh, resumed = (briefing.fill(briefing.template(self.ctx, name), values) for name in ("review", "resume"))
        talk = Conversation(self.room, seat, before)

        def job() -> None:
            self.ctx.say(f"{seat.name} is reviewing {self.case.head[:7]}.")
            found = talk.hold(fresh, resumed, session, None)["findings"]
            self.ctx.say(f"{seat.name} is done, with {len(found)} to check.")

        return job

    def _values(self, seat: Seat, *slots: str) -> dict[str, str]:
        case, notes = self.case, self.repo.notes.strip()
        guides = {slot: briefing.guide(self.ctx, self.repo, seat, slot) for slot in ("review", "style", *slots)}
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
        review = {**draft, "merge_risk": self._risk(draft)}
        return " ".join(objection["message"] for objection in drafts.objections(review))

    def _risk(self, draft: Json) -> Json | None:
        wanted = self.repo.checker.guides.get("merge_risk") is not False
        return drafts.risk(draft.get("merge_risk")) if wanted else None

    def _assemble(self, checked: Turn, heard: list[Turn]) -> Json:
        draft = checked.draft or {}
        findings = {drafts.identifier(finding): finding for finding in draft["findings"][::-1]}
        return {
            "summary": draft["summary"].strip(),
            "verdict": draft["verdict"],
            "merge_risk": self._risk(draft),
            "findings": [
                {**finding, "id": key, "found_by": _finders(finding, heard), "excerpt": self._excerpt(finding)}
                for key, finding in reversed(findings.items())
            ],
            "dropped": draft.get("dropped", []),
            "reviewers": [_credit(turn) for turn in heard],
            "checker": _credit(checked),
            "access": self.case.access,
            "hunks": {patch.path: [[h.start, h.stop] for h in patch.hunks] for patch in self.case.patches},
        }

    def _excerpt(self, finding: Json) -> list[tuple[int, str]]:
        """The flagged lines as committed, for the preview."""
        last: int = finding.get("line", 0)
        if not last or not (text := self.space.git.show(self.case.head, finding["path"])):
            return []
        first = max(1, finding.get("start_line", last) - 2, last - 12)
        return [(n, line.rstrip()[:200]) for n, line in enumerate(text.split("\n")[first - 1 : last + 1], first)]


def _is(turn: Turn, seat: Seat) -> bool:
    return (turn.role, turn.name) == (seat.role, seat.name)


def _dump(draft: Json | None) -> str:
    return json.dumps(draft, indent=1, ensure_ascii=False)


def _credit(turn: Turn) -> Json:
    return {"name": turn.name, "agent": turn.agent, "model": turn.model}


def _finders(finding: Json, heard: list[Turn]) -> list[str]:
    """The checker's word, for names that exist. Where it gives none, whoever flagged the same line or claim."""
    said = finding.get("found_by") or []
    named = {name.strip().lower() for name in (said.split(",") if isinstance(said, str) else said)}
    if known := [name for name in (*(turn.name for turn in heard), "sweep") if name.lower() in named]:
        return known

    def same(other: Json) -> bool:
        place = (other["path"], other.get("line")) == (finding["path"], finding.get("line"))
        return place or drafts.claim(other) == drafts.claim(finding)

    return [turn.name for turn in heard if any(map(same, (turn.draft or {})["findings"]))]
