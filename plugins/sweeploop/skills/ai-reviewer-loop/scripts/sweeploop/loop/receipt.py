"""The receipt: one comment, edited in place, that tells the story of the loop and holds its count of rounds."""

from __future__ import annotations

import re

from sweeploop import reviewers, words
from sweeploop.github import writes
from sweeploop.ledger import notes, runs, sweeps
from sweeploop.loop import brake, receipt_text, steps, tally
from sweeploop.loop.items import Item
from sweeploop.loop.session import Session
from sweeploop.loop.tally import Tally
from sweeploop.model import DECISIONS, Json
from sweeploop.verify import gate


def summary(session: Session, *, finished: bool, commit: str | None = None) -> Json:
    """`commit` is the one whose checks are reported, if it is not the head yet."""
    run = session.run or next(iter(runs.history(session.ctx.ledger, pr=session.url)), None)
    ours = [item for item in session.in_view if not item.finding.unread and (item.is_open or item.answer)]
    state, outcome = _ending(session) if finished else ("RUNNING", "In progress.")
    left = [item for item in session.open_items if not item.needs_person] if finished else []
    at_cap = session.tally.used >= session.cap
    return {
        "state": state,
        "outcome": outcome,
        "head": commit or session.pull.head,
        "findings": {"fetched": len(ours), **{name: sum(_decision(i) == name for i in ours) for name in DECISIONS}},
        "siblings_swept": _siblings_swept(session),
        "rounds": {"used": session.tally.used, "cap": session.cap},
        "verification": _verification(session, commit or session.pull.head),
        "elapsed_seconds": run and round((run.finished_at or session.ctx.clock.now()) - run.started_at),
        "needs_person": [_entry(item) for item in session.open_items if item.needs_person],
        "left_by_cap": [_entry(item) for item in left if at_cap],
        "left_open": [_entry(item) for item in left if not at_cap],
        "unconfirmed_fixes": [_entry(item) for item in ours if finished and _unconfirmed(session, item)],
        "not_changed": [_left_as_it_is(i) for i in ours if finished and _decision(i) in ("declined", "deferred")],
        "trend": [row._asdict() for row in brake.trend(session)] if session.tally.rounds else [],
        "notes": [note._asdict() for note in _notes(session, run)],
    }


def publish(session: Session, facts: Json) -> Session:
    """Write the receipt, and return the session as it is afterwards."""
    body = f"{session.tally.marker()}\n{reviewers.mute(receipt_text.render(facts), session.settings.bots())}"
    existing = tally.receipts(session.pr)
    saved = existing[0]._replace(body=body) if existing else writes.comment(session.client, session.pr, body)
    if existing and existing[0].body.split() != body.split():
        writes.edit_comment(session.client, session.pull.ref, saved.id, body)
    for twin in existing[1:]:
        writes.delete_comment(session.client, session.pull.ref, twin.id)
    others = [comment for comment in session.pr.comments if comment not in existing]
    return session.with_snapshot(session.pr._replace(comments=tuple(sorted([*others, saved]))))


def record(session: Session, new: Tally, commit: str | None = None) -> Session:
    """Put a new count on the pull request. Whatever it counts must wait until this has returned."""
    view = session.with_snapshot(session.pr)
    view.tally = new
    return publish(view, summary(view, finished=False, commit=commit))


def _ending(session: Session) -> tuple[str, str]:
    if session.pull.state != "OPEN":
        return "STOPPED", f"The pull request was {session.pull.state.lower()}."
    step = steps.next_step(session)
    if step.action == "finish":
        return "DONE", step.reason
    if step.action == "ask_user":
        return "STOPPED", step.reason
    if step.action in ("verify", "commit", "push"):
        return "STOPPED", "Stopped with local work that is not pushed."
    unfinished = {"findings": "with findings open", "no_reviewer": "with no reviewer"}
    unfinished |= {"clean": "with CI failing", "filtered": "with CI failing"}
    return "STOPPED", f"Stopped {unfinished.get(session.verdict, 'before every reviewer had confirmed this head')}."


def _siblings_swept(session: Session) -> int:
    """Not those of findings that were turned down."""
    unfixed = {item.finding.id for item in session.items if _decision(item) not in (None, "fixed")}
    swept = sweeps.before(session.ctx.ledger, session.url, "")
    return sweeps.sure_siblings(sweep for sweep in swept if not unfixed.issuperset(sweep.findings))


def _reason(item: Item) -> str:
    """Our reply, less the label that it starts with."""
    return re.sub(r"^\*\*[^*]+\*\*\s*", "", item.answer.reason) if item.answer else ""


def _decision(item: Item) -> str | None:
    return "needs_human" if item.needs_person else item.decision


def _unconfirmed(session: Session, item: Item) -> bool:
    reviewed = {entry.name for entry in session.roster.moving("done")}
    return item.decision == "fixed" and not item.finding.from_person and item.finding.reviewer not in reviewed


def _entry(item: Item) -> Json:
    finding = item.finding
    why = "The reviewer disputed the answer twice: fix it, or overrule it." if item.disputes > 1 else ""
    options = _reason(item) if item.answer and item.needs_person else why
    return {
        "id": finding.id,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "title": finding.title,
        "url": finding.url,
        "options": options,
    }


def _left_as_it_is(item: Item) -> Json:
    return {**_entry(item), "decision": item.decision, "reason": words.one_line(_reason(item), 300)}


def _verification(session: Session, commit: str) -> Json:
    if session.profile and session.profile.skipped:
        return {"status": "skipped"}
    git = session.ctx.git
    return (git and gate.record_of(git, session.ctx.ledger, session.profile, commit)) or {"status": "not_run"}


def _notes(session: Session, run: runs.Run | None) -> list[notes.Note]:
    outside = notes.of(session.ctx.ledger, session.url, None)
    return [*outside, *(notes.of(session.ctx.ledger, session.url, run) if run else ())]
