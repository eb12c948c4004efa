"""What the rules would have done over a pull request's history, had each review been posted at once."""

from __future__ import annotations

from collections.abc import Iterator

from sweeploop import words
from sweeploop.clock import iso
from sweeploop.context import Context
from sweeploop.github import reviewing
from sweeploop.github.reviewing import Happening
from sweeploop.ledger.panel import PanelRound
from sweeploop.model import Json, PullRef
from sweeploop.panel import rules
from sweeploop.panel.settings import Repo

_PUSHES = ("committed", "head_ref_force_pushed")
_STATES = {"merged": "MERGED", "closed": "CLOSED", "reopened": "OPEN"}
_ABOUT_THE_USER = ("review_requested", "review_request_removed", "reviewed")


def replay(ctx: Context, repo: Repo, ref: PullRef, login: str | None) -> Json:
    client = ctx.github(ref.host)
    login = (login or reviewing.viewer(client)).removeprefix("@")
    title = reviewing.pull_state(client, ref).pull.title
    steps = list(_steps(reviewing.timeline(client, ref), login.lower(), repo.max_rounds))
    started = words.count(sum(step["action"] == "start" for step in steps), "round")
    message = f"On {repo.name}#{ref.number}, the panel would have run {started} for {login}."
    return {"status": "ok", "message": message, "title": title, "steps": steps}


def _steps(timeline: list[Happening], login: str, max_rounds: int) -> Iterator[Json]:
    facts = rules.Facts("OPEN", "", None)
    rounds: list[PanelRound] = []
    for event in _news(timeline, login):
        facts = facts._replace(state=_STATES.get(event.kind, facts.state), pushed=event.kind == "pushed")
        if facts.pushed:
            facts = facts._replace(head=event.commit)
        elif event.kind == "review_requested":
            facts = facts._replace(request=event.id)
        elif event.kind in _ABOUT_THE_USER:
            facts = facts._replace(request=None)
        ruling = rules.decide(facts, rounds, max_rounds)
        number = rules.used(rounds) + 1
        ended = PanelRound(0, "", number, "dismissed", facts.head, facts.request, ended_at=event.at)
        if ruling.action == "start":
            rounds.append(ended._replace(state="posted", started_at=1.0))
        elif ruling.action == "capped":
            rounds.append(ended)
        yield {"at": iso(event.at), "event": event.kind, "head": facts.head, **ruling._asdict()}


def _news(timeline: list[Happening], login: str) -> list[Happening]:
    news: list[Happening] = []
    for event in timeline:
        is_about_the_user = event.kind in _ABOUT_THE_USER and event.who == login
        if event.kind in _PUSHES:
            if news and news[-1].kind == "pushed":
                news.pop()  # a run of commits stands as one push
            news.append(event._replace(kind="pushed"))
        elif event.kind in _STATES or is_about_the_user:
            news.append(event)
        if event.kind == "merged":
            break  # GitHub follows it with a close
    return news
