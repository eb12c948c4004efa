"""What the rules would have done over a pull request's history, had each review been posted at once."""

from __future__ import annotations

from collections.abc import Iterator

from sweeploop import words
from sweeploop.clock import iso
from sweeploop.context import Context
from sweeploop.github import reviewing
from sweeploop.github.reviewing import Happening
from sweeploop.ledger.panel import Round
from sweeploop.model import Json, PullRef
from sweeploop.panel import rules
from sweeploop.panel.settings import Repo

_PUSHES = ("committed", "head_ref_force_pushed")
_STATES = {"merged": "MERGED", "closed": "CLOSED", "reopened": "OPEN"}
_ABOUT_THE_USER = ("review_requested", "review_request_removed", "reviewed")


def replay(ctx: Context, repo: Repo, ref: PullRef, login: str | None) -> Json:
    client = ctx.github(ref.host)
    login = (login or reviewing.viewer(client)).removeprefix("@")
    title = reviewing.standing(client, ref).pull.title
    steps = list(_steps(reviewing.timeline(client, ref), login.lower(), repo.max_rounds))
    started = words.count(sum(step["action"] == "start" for step in steps), "round")
    message = f"On {repo.name}#{ref.number}, the panel would have run {started} for {login}."
    return {"status": "ok", "message": message, "title": title, "steps": steps}


def _steps(timeline: list[Happening], login: str, max_rounds: int) -> Iterator[Json]:
    relevant = [e for e in timeline if e.kind in (*_PUSHES, *_STATES) or (e.kind in _ABOUT_THE_USER and e.who == login)]
    facts = rules.Facts("OPEN", "", None)
    rounds: list[Round] = []
    for event, following in zip(relevant, [*relevant[1:], None]):
        pushed = event.kind in _PUSHES
        if (pushed and following and following.kind in _PUSHES) or facts.state == "MERGED":
            continue  # a run of commits stands as one push, and GitHub follows a merge with a close
        facts = facts._replace(state=_STATES.get(event.kind, facts.state), pushed=pushed)
        if pushed:
            facts = facts._replace(head=event.commit)
        elif event.kind in _ABOUT_THE_USER:
            facts = facts._replace(request=event.id if event.kind == "review_requested" else None)
        decision = rules.decide(facts, rounds, max_rounds)
        if decision.action in ("start", "capped"):
            state, started = ("posted", 1.0) if decision.action == "start" else ("dismissed", None)
            number = rules.used(rounds) + 1
            rounds.append(Round(0, "", number, state, facts.head, facts.request, started_at=started, ended_at=event.at))
        happened = "pushed" if pushed else event.kind
        yield {"at": iso(event.at), "event": happened, "head": facts.head, **decision._asdict()}
