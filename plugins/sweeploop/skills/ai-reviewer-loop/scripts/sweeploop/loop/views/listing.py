"""The session as JSON: the part that every loop script prints, and findings as a fixer needs them."""

from __future__ import annotations

from collections import Counter

from sweeploop import reviewers, words
from sweeploop.loop import steps
from sweeploop.loop.rules import fix
from sweeploop.loop.state import lines, markers, merging, origins
from sweeploop.loop.state.items import Item
from sweeploop.loop.state.memory import Memory
from sweeploop.loop.state.session import Session
from sweeploop.model import Comment, Json
from sweeploop.step import Step

MOST_REPLIES = 6  # the latest; `--detail` has them all
REPLY_WIDTH = 1500


def result(session: Session, status: str, message: str, **more: object) -> Json:
    """A script's answer. Empty values are left out."""
    fields = {"rounds": {"used": session.tally.used, "cap": session.cap}, **more}
    if "next" not in fields:
        fields["next"] = steps.next_step(session)
    if isinstance(fields["next"], Step):
        fields["next"] = fields["next"].as_json()
    return {"status": status, "message": message, **{key: value for key, value in fields.items() if value}}


def overview(session: Session) -> Json:
    pull = session.pull
    return {
        "verdict": session.verdict,
        "pr": {
            "repo": pull.ref.repo,
            "number": pull.ref.number,
            "url": session.url,
            "head": pull.head,
            "base": pull.base,
        },
        "reviewers": [entry.as_json() for entry in session.roster.standings],
        "warnings": warnings(session),
    }


def headline(session: Session) -> str:
    subject = f"{session.pull.ref.repo}#{session.pull.ref.number}"
    count = sum(not item.finding.unread for item in session.open_items)
    waiting = sum(item.needs_person and not item.finding.unread for item in session.open_items)
    aside = f", of which a person must decide {waiting}" if waiting else ""
    return {
        "findings": f"{subject} has {words.count(count, 'open finding')}{aside}.",
        "clean": f"{subject} is clean.",
        "filtered": f"{subject} has only findings that the filters hide.",
        "no_reviewer": f"{subject} has no AI reviewer.",
        "unconfirmed": f"{subject} has no open finding, but is not confirmed clean.",
    }[session.verdict]


def warnings(session: Session) -> list[Json]:
    found: list[Json] = [
        {"id": f.id, "reviewer": f.reviewer, "message": f.title, "text": f.body, "url": f.url}
        for f in (item.finding for item in session.open_items)
        if f.unread
    ]
    notes = [*session.pr.gaps, *token_warnings(session), *merging.notices(session)]
    present = {reviewer.name for reviewer in session.roster.present}
    notes += [
        f"No bot called {reviewer.name} has posted here. Known reviewers: {', '.join(reviewers.NAMES)}."
        for reviewer in session.roster.chosen
        if not (reviewer.known or reviewer.trigger or reviewer.name in present)
    ]
    if session.ctx.git and session.open_items and not _has_the_head(session):
        notes.append("This checkout does not have the pull request's head, so lines are the head's and not its own.")
    return [*found, *({"message": note} for note in notes)]


def _has_the_head(session: Session) -> bool:
    return session.local is not None and session.sources.is_local(session.pull.head)


def token_warnings(session: Session) -> list[str]:
    if not session.pr.viewer.is_bot:
        return []
    deaf = [entry.name for entry in session.roster.standings if entry.reviewer.ignores_bots and entry.move != "done"]
    warning = f"Requests sent with an Actions or app token are ignored by {words.listing(deaf)}. Use a user's token."
    return [warning] if deaf else []


def findings(session: Session, items: list[Item], *, detail: bool = False) -> list[Json]:
    mapper, memory, history = lines.Mapper(session), Memory(session), origins.of(session)
    listed = []
    for item in items:
        finding, place = item.finding, mapper.place(item.finding)
        is_outdated = item.state == "open" and place is not None and place.outdated
        shown: Json = {
            "id": finding.id,
            "reviewer": finding.reviewer,
            "severity": finding.severity,
            **lines.as_json(finding, place),
            "title": finding.title,
            "body": finding.body,
            "state": "outdated" if is_outdated else item.state,
        }
        if finding.suggestion is not None:
            shown["suggestion"] = finding.suggestion
        repeated = history.repeats(finding)
        optional: Json = {
            "origin": history.origin(finding),
            "repeats": repeated and repeated.id,
            "decision": item.decision,
            "needs_person": item.needs_person,
        }
        if item.is_open:
            optional["reopened"] = item.reopened
            optional["earlier"] = memory.earlier(finding, place and place.in_head)
        optional |= _in_full(session, item) if detail else _latest_replies(session, item)
        listed.append(shown | {key: value for key, value in optional.items() if value})
    return listed


def _in_full(session: Session, item: Item) -> Json:
    finding = item.finding
    return {
        "replies": [_reply(session, reply) for reply in item.replies],
        "url": finding.url,
        "hunk": finding.thread and finding.thread.hunk,
        "original": finding.original,
    }


def _latest_replies(session: Session, item: Item) -> Json:
    replies = [_reply(session, reply) for reply in item.replies[-MOST_REPLIES:]]
    for reply in replies:
        if len(reply["body"]) > REPLY_WIDTH:
            reply["body"] = f"{reply['body'][:REPLY_WIDTH]}…"
    return {"replies": replies, "older_replies": len(item.replies) - len(replies)}


def _reply(session: Session, reply: Comment) -> Json:
    author = reply.author.login or "ghost"
    if markers.kind_of(reply):
        return {"author": author, "body": markers.visible(reply)}
    return {"author": author, "body": reviewers.named(author, session.settings.bots()).tidy(reply.body)}


def fetch(session: Session, *, include_resolved: bool = False, limit: int | None = None) -> Json:
    """What `fetch_threads` prints, and the rest of the pipe reads."""
    wanted = [item for item in session.in_view if not item.finding.unread and (item.is_open or include_resolved)]
    left_out = session.left_out - Counter(item.state for item in wanted if not item.is_open)
    shown = wanted[:limit]
    left_out += Counter(over_limit=len(wanted) - len(shown))
    step = steps.next_step(session)
    if step.command == fix.work_list(session):  # its reader has just run it
        step = step._replace(command="")
    fetched = result(session, "ok", headline(session), **overview(session), left_out=dict(left_out), next=step)
    return {**fetched, "findings": findings(session, shown), "changed_files": list(session.pr.files)}
