"""Posts answers and resolves threads. A rerun finishes an interrupted batch, and repeats nothing."""

from __future__ import annotations

import contextlib

from sweeploop import redaction, reviewers, words
from sweeploop.errors import UsageError
from sweeploop.github import writes
from sweeploop.github.client import Refused
from sweeploop.ledger import findings as ledger_findings
from sweeploop.ledger import unposted
from sweeploop.ledger.unposted import Fact
from sweeploop.loop.actions import plans, replies, resolving, twins
from sweeploop.loop.actions.batches import Ruling
from sweeploop.loop.actions.plans import AnswerPlan
from sweeploop.loop.actions.replies import Said
from sweeploop.loop.state import markers, memory
from sweeploop.loop.state.items import Hold
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import listing
from sweeploop.model import Comment, Json
from sweeploop.step import Option, Step

_WOULD = {"resolved": "would resolve", "replied": "would reply"}
_WHY_HELD: dict[Hold, str] = {
    "for_person": "Left {} open for a person, who has the last word on turning it down.",
    "for_review": (
        "Left {} unresolved until this head is reviewed and its findings are answered, since auto-merge is on."
    ),
    "cannot_resolve": "This token may not resolve threads, so a person must resolve {}.",
}


def answer(session: Session, batch: list[Ruling], *, dry_run: bool = False, with_places: bool = False) -> Json:
    planned = _plan(session, batch)
    refusal = _refusal(session, planned)
    if refusal:
        return refusal
    if dry_run:
        message = f"Would post {words.count(sum(plan.posts for plan in planned), 'answer')}."
        return listing.result(session, "dry_run", message, answers=_digest(planned, dry_run=True))

    memory.note(session, [plan.item for plan in planned])
    resolving.intend(session, [plan.id for plan in planned if plan.resolves])
    try:
        planned = _post(session, planned)
    except Refused:
        refusal = _refusal(session.reread(), planned, "Not every answer was posted.")
        if refusal:
            return refusal
        raise
    _record(session, planned)
    planned = _resolve(session, planned)

    after = _look_again(session, planned)
    twins.remove(after)
    digest = _digest(planned, with_places=with_places)
    return listing.result(after, "ok", _summary(planned), answers=digest)


def tidy(session: Session, *, dry_run: bool = False) -> Json:
    """Resolves the threads that a maintainer declined, and those whose answer is posted already."""
    planned = list(filter(None, (plans.finishing(session, item) for item in session.in_view)))
    if not dry_run:
        resolving.intend(session, [plan.id for plan in planned if plan.resolves])
        planned = _resolve(session, planned)
    threads = words.count(sum(plan.resolves for plan in planned), "thread")
    digest = _digest(planned, dry_run=dry_run, with_places=True)
    if dry_run:
        return listing.result(session, "dry_run", f"Would resolve {threads}.", answers=digest)
    message = " ".join([f"Resolved {threads}.", *_holds(planned)])
    return listing.result(_look_again(session, planned), "ok", message, answers=digest)


def _plan(session: Session, batch: list[Ruling]) -> list[AnswerPlan]:
    by_id = {item.finding.id: item for item in session.items}
    unknown = [ruling.id for ruling in batch if ruling.id not in by_id]
    if unknown:
        raise UsageError(
            "unknown_id",
            f"No finding has the id {words.listing(unknown)}.",
            "Take the ids from work_list or fetch_threads, and send the whole batch again.",
            nothing_was="posted",
        )
    safe = [ruling._replace(text=_harmless(session, ruling.text)) for ruling in batch]
    return [plans.make(session, by_id[ruling.id], ruling) for ruling in safe]


def _harmless(session: Session, text: str) -> str:
    return reviewers.mute(redaction.redact(text, session.ctx.env), session.settings.bots())


def _refusal(session: Session, planned: list[AnswerPlan], outcome: str = "Nothing was posted.") -> Json | None:
    if session.pr.has_draft_review and any(plan.posts for plan in planned):
        reason = "The user has a draft review open, which would swallow the replies."
        step = Step("ask_user", reason, options=(Option("Submit or discard it, then answer again."),))
        return listing.result(session, "refused", f"{outcome} {reason}", next=step)
    refused = [{"id": plan.id, "reason": f"It {plan.refusal}"} for plan in planned if plan.refusal]
    if not refused:
        return None
    first = next(plan for plan in planned if plan.refusal)
    return listing.result(session, "refused", f"{outcome} {first.id} {first.refusal}", refused=refused)


def _post(session: Session, planned: list[AnswerPlan]) -> list[AnswerPlan]:
    """Returns the plans whose findings are still there."""
    pr = session.pr
    batch = [plan.said(session.pull.head) for plan in planned if plan.posts]
    deleted = set()
    for number, said in enumerate(batch, 1):
        if not _reply(session, said):
            deleted.add(said.finding.id)
        if number % 10 == 0:
            session.ctx.say(f"Answered {number} of {len(batch)}.")
    threadless = [said for said in batch if said.finding.thread is None]
    for body in _unposted(replies.for_conversation(threadless), pr.comments):
        writes.comment(session.client, pr, reviewers.mute(body, session.settings.bots()))
    return [plan for plan in planned if plan.id not in deleted]


def _reply(session: Session, said: Said) -> bool:
    """False if its thread has been deleted meanwhile, as bots do with their own."""
    thread = said.finding.thread
    if thread is None:
        return True
    try:
        for body in _unposted(replies.for_thread(said), thread.comments):
            writes.reply(session.client, session.pr, thread, body)
    except Refused:
        openers = {other.comments[0].id for other in session.reread().pr.threads}
        if thread.comments[0].id in openers:
            raise
        return False
    return True


def _unposted(bodies: list[str], comments: tuple[Comment, ...]) -> list[str]:
    """Without the early parts of a long answer that an interrupted run posted."""
    parts = [comment for comment in comments if comment.mine and markers.kind_of(comment) == "part"]
    posted = [part.body.split() for part in parts]
    return [body for body in bodies if body.split() not in posted]


def _record(session: Session, planned: list[AnswerPlan]) -> None:
    ledger, now = session.ctx.ledger, session.client.now()
    facts = []
    for plan in planned:
        if plan.stands:
            ledger_findings.decide(ledger, session.url, plan.id, plan.decision, plan.text, now)
        facts += [Fact(plan.id, "agreed", now, reply) for reply in plan.agreed]
        if plan.stands and plan.is_silent:
            last_reply = next((reply.id for reply in reversed(plan.item.replies)), 0)
            facts.append(Fact(plan.id, "needs_human", session.pr.read_at, last_reply))
    unposted.record(ledger, session.url, facts)


def _amend_markers(session: Session, amendments: dict[str, Json]) -> None:
    """So that other machines know, with no new comment, what has become of an earlier answer."""
    additions: dict[Comment, dict[str, Json]] = {}
    for item in session.items:
        earlier, amendment = item.answer or item.contested, amendments.get(item.finding.id)
        if earlier and earlier.comment and earlier.comment.mine and amendment:
            additions.setdefault(earlier.comment, {})[item.finding.id] = amendment
    for ours, by_finding in additions.items():
        body, in_thread = replies.amended(ours, by_finding), ours not in session.pr.comments
        with contextlib.suppress(Refused):  # the ledger knows
            writes.edit_comment(session.client, session.pull.ref, ours.id, body, in_thread=in_thread)


def _resolve(session: Session, planned: list[AnswerPlan]) -> list[AnswerPlan]:
    """Returns the plans as they turned out."""
    _amend_markers(session, {plan.id: plan.amendment for plan in planned})
    threads = {plan.id: plan.item.finding.thread for plan in planned if plan.resolves}
    refused = resolving.resolve(session, {name: thread for name, thread in threads.items() if thread})
    return [plan._replace(held="cannot_resolve") if plan.id in refused else plan for plan in planned]


def _look_again(session: Session, planned: list[AnswerPlan]) -> Session:
    if not any(plan.posts or plan.resolves or plan.held == "cannot_resolve" for plan in planned):
        return session.with_snapshot(session.pr)
    after = session.reread()
    _amend_markers(after, _what_the_token_could_do(after))
    return after


def _what_the_token_could_do(session: Session) -> dict[str, Json]:
    """Where an answer's marker says otherwise. Another machine would think that a person reopened the thread."""
    amendments = {}
    for item in session.items:
        is_marked = item.answer is not None and item.answer.held == "cannot_resolve"
        if item.held == "cannot_resolve" and not is_marked:
            amendments[item.finding.id] = {"held": "cannot_resolve"}
        elif item.state == "resolved" and is_marked:
            amendments[item.finding.id] = {"held": ""}
    return amendments


def _summary(planned: list[AnswerPlan]) -> str:
    new = sum(plan.posts or plan.is_silent or bool(plan.agreed) for plan in planned if plan.stands)
    objected_to = sum(not plan.stands and plan.item.is_open for plan in planned)
    already = len(planned) - new - objected_to
    sentences = [f"Answered {words.count(new, 'finding')}."]
    if already:
        sentences.append(f"{already} had been answered already.")
    if objected_to:
        sentences.append(f"{objected_to} got these words before: reply to what was said since.")
    return " ".join([*sentences, *_holds(planned)])


def _holds(planned: list[AnswerPlan]) -> list[str]:
    counts = {hold: sum(plan.held == hold for plan in planned) for hold in _WHY_HELD}
    return [_WHY_HELD[hold].format(count) for hold, count in counts.items() if count]


def _digest(planned: list[AnswerPlan], *, dry_run: bool = False, with_places: bool = False) -> list[Json]:
    """Short, since its reader has just written the answers; unless rules chose the findings."""
    entries = []
    for plan in planned:
        entry = {"id": plan.id, "decision": plan.decision, "done": _done(plan)}
        if plan.is_agreement:
            entry["decision"] = "agreed"
        if dry_run:
            entry["done"] = _WOULD.get(entry["done"], entry["done"])
        if dry_run or with_places:
            finding = plan.item.finding
            entry["place"] = words.place(finding.path, finding.line)
            entry["title"] = words.one_line(finding.title, 70)
        entries.append(entry)
    return entries


def _done(plan: AnswerPlan) -> str:
    if not plan.stands:
        return "nothing new"
    if plan.decision == "needs_human" or plan.held == "for_person":
        return "left for a person"
    if plan.resolves:
        return "resolved"
    if plan.posts:
        return "replied"
    if plan.agreed:
        return "stands"
    return "already answered"
