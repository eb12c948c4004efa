"""The receipt: one comment, edited in place, that tells the story of the loop and holds its count of rounds."""

from __future__ import annotations

from collections import Counter
from typing import Any

from sweeploop import redaction, reviewers, words
from sweeploop.github import snapshot, writes
from sweeploop.github.client import Refused
from sweeploop.ledger import notes, runs
from sweeploop.loop import steps
from sweeploop.loop.actions import receipt_text
from sweeploop.loop.state import brake, items, merging, swept, tally
from sweeploop.loop.state.items import Item
from sweeploop.loop.state.session import Session
from sweeploop.loop.state.tally import Tally
from sweeploop.model import DECISIONS, Comment, Json, Snapshot
from sweeploop.verify import gate

_WHY_UNRESOLVED = {
    "for_review": "Auto-merge is on, so it stays unresolved until this head is reviewed and its findings are answered.",
    "cannot_resolve": "The token may not resolve threads: please resolve it.",
}
_UNFINISHED = {
    "findings": "Stopped with findings open.",
    "no_reviewer": "Stopped with no reviewer.",
    "unconfirmed": "Stopped before every reviewer had confirmed this head.",
}


def summary(session: Session, *, finished: bool, commit: str | None = None, failure: str = "") -> Json:
    """`commit` is the one whose checks are reported, if it is not the head yet."""
    ledger, run, head = session.ctx.ledger, last_run(session), commit or session.pull.head
    parsed = [item for item in session.in_view if not item.finding.unread]
    ours = [item for item in parsed if item.is_open or item.answer]
    decided = Counter(map(_decision, ours))
    state, outcome = _ending(session, finished, failure)
    is_clean = finished and session.is_clean
    free_text = {
        "outcome": outcome,
        "verification": _verification(session, head),
        "notes": [note._asdict() for note in _notes(session, run)],
        "caught": list(notes.of_kind(ledger, session.url, "caught").values()),
    }
    return {
        "state": state,
        "head": head,
        "findings": {"fetched": len(ours), **{name: decided[name] for name in DECISIONS}},
        "siblings_swept": swept.count(session, commit),
        "rounds": {"used": session.tally.used, "cap": session.cap},
        "rounds_to_clean": session.tally.used if is_clean else None,
        "later_findings": dict(Counter(notes.of_kind(ledger, session.url, "origin").values())),
        "elapsed_seconds": _elapsed(session, run),
        "trend": [row._asdict() for row in brake.trend(session) if session.tally.rounds],
        "merge": merging.as_json(session) if finished else {},
        **_lists(session, ours, finished),
        **_without_secrets(session, free_text),
    }


def last_run(session: Session) -> runs.Run | None:
    return session.run or next(iter(runs.history(session.ctx.ledger, pr=session.url)), None)


def publish(session: Session, facts: Json) -> Session:
    """Write the receipt, and return the session as it is afterwards."""
    text = reviewers.mute(receipt_text.render(facts), session.settings.bots())
    pr = session.pr
    try:
        saved = _write(session, pr, session.tally, text)
    except Refused:  # someone may have deleted it this moment, or another machine made a new one
        pr = snapshot.read(session.client, pr.pull.ref)
        if _ids(tally.receipts(pr)) == _ids(tally.receipts(session.pr)):
            raise
        saved = _write(session, pr, session.tally.plus(tally.posted(pr)), text)
    replaced = _ids([*tally.receipts(pr), *tally.receipts(session.pr)])
    others = [comment for comment in session.pr.comments if comment.id not in replaced]
    return session.with_snapshot(session.pr._replace(comments=tuple(sorted([*others, saved]))))


def record(session: Session, new: Tally, commit: str | None = None) -> Session:
    """Put a new count on the pull request. Whatever it counts must wait until this has returned."""
    view = session.with_tally(new)
    return publish(view, summary(view, finished=False, commit=commit))


def _write(session: Session, pr: Snapshot, counted: Tally, text: str) -> Comment:
    body = f"{counted.marker()}\n{text}"
    existing = tally.receipts(pr)
    if not existing:
        return writes.comment(session.client, pr, body)
    kept, *twins = existing
    if kept.body.split() != body.split():
        writes.edit_comment(session.client, pr.pull.ref, kept.id, body)
    for twin in twins:
        writes.delete_comment(session.client, pr.pull.ref, twin.id)
    return kept._replace(body=body)


def _ids(comments: list[Comment]) -> set[int]:
    return {comment.id for comment in comments}


def _ending(session: Session, finished: bool, failure: str) -> tuple[str, str]:
    if failure:
        return "STOPPED", failure
    if not finished:
        return "RUNNING", "In progress."
    if session.pull.state == "MERGED" and session.is_clean:
        return "DONE", "The pull request was merged, with its head reviewed and no finding open."
    if session.pull.state != "OPEN":
        return "STOPPED", f"The pull request was {session.pull.state.lower()}."
    step = steps.next_step(session)
    if step.action == "finish":
        return "DONE", step.reason
    if step.action == "ask_user":
        return "STOPPED", step.reason
    if step.action in ("verify", "commit", "push"):
        return "STOPPED", "Stopped with local work that is not pushed."
    if session.verdict in _UNFINISHED:
        return "STOPPED", _UNFINISHED[session.verdict]
    problems = [blocker.problem for blocker in merging.blockers(session)]
    return "STOPPED", " ".join(["Stopped with the reviews done.", *problems])


def _elapsed(session: Session, run: runs.Run | None) -> int | None:
    if run is None:
        return None
    return max(0, round((run.finished_at or session.client.now()) - run.started_at))


def _lists(session: Session, ours: list[Item], finished: bool) -> Json:
    """The findings that someone should still look at, under the keys of `receipt_text.SECTIONS`."""
    lists: dict[str, list[Item]] = {key: [] for key in receipt_text.SECTIONS}
    lists["needs_person"] = [item for item in session.open_items if item.needs_person]
    answered = [item for item in session.in_view if item.answer]
    lists["not_changed"] = [item for item in answered if item.decision in items.TURNED_DOWN]
    lists["left_unresolved"] = [item for item in ours if item.held in _WHY_UNRESOLVED]
    if finished:
        why_left = "left_open"
        if session.tally.used >= session.cap:
            why_left = "left_by_cap"
        lists[why_left] = [item for item in session.open_items if not item.needs_person]
        lists["unconfirmed_fixes"] = [item for item in ours if _unconfirmed(session, item)]
    return {key: [_entry(item, key) for item in listed] for key, listed in lists.items()}


def _without_secrets(session: Session, value: Any) -> Any:
    """Before the text is cut or escaped, after which a secret would not be recognised."""
    if isinstance(value, str):
        return redaction.redact(value, session.ctx.env)
    if isinstance(value, list):
        return [_without_secrets(session, part) for part in value]
    if isinstance(value, dict):
        return {key: _without_secrets(session, part) for key, part in value.items()}
    return value


def _decision(item: Item) -> str | None:
    return "needs_human" if item.needs_person else item.decision


def _unconfirmed(session: Session, item: Item) -> bool:
    reviewed = {entry.name for entry in session.roster.moving("done")}
    return item.decision == "fixed" and not item.finding.from_person and item.finding.reviewer not in reviewed


def _entry(item: Item, section: str) -> Json:
    finding = item.finding
    entry = {
        "id": finding.id,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "title": finding.title,
        "url": finding.url,
        "options": "",
    }
    if section == "not_changed" and item.answer:
        return entry | {"decision": item.decision, "reason": words.one_line(item.answer.text, 300)}
    if section == "left_unresolved":
        return entry | {"options": _WHY_UNRESOLVED[item.held or ""]}
    return entry | {"options": _options(item)}


def _options(item: Item) -> str:
    """What the person who must decide needs to know."""
    finding = item.finding
    if item.held == "for_person":
        how = f'reply "Won\'t fix {finding.id}"'
        if finding.thread and not finding.thread.resolved:
            how = "resolve its thread"
        return f"The agent {item.decision} it. To accept that, {how}; otherwise say what to do."
    if item.answer and item.answer.text and item.needs_person:
        return item.answer.text
    if item.unresolved_by_person:
        return "Its thread was unresolved after the answer: resolve it, or say what to do."
    if item.disputes > 1:
        return "The reviewer disputed the answer twice: fix it, or overrule it."
    return ""


def _verification(session: Session, commit: str) -> Json:
    if session.profile and session.profile.skipped:
        return {"status": "skipped"}
    git = session.ctx.git
    record = git and gate.record_of(git, session.ctx.ledger, session.profile, commit)
    return record or {"status": "not_run"}


def _notes(session: Session, run: runs.Run | None) -> list[notes.Note]:
    said = notes.of(session.ctx.ledger, session.url, None)
    if run:
        said += notes.of(session.ctx.ledger, session.url, run)
    return [note for note in said if note.kind in receipt_text.NOTES]
