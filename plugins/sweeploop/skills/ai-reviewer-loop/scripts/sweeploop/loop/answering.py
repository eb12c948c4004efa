"""Posts answers and resolves threads. Each write is looked for first, so a rerun finishes an interrupted batch."""

from __future__ import annotations

import itertools

from sweeploop import reviewers, words
from sweeploop.errors import UsageError
from sweeploop.github import writes
from sweeploop.github.client import Refused
from sweeploop.ledger import findings as ledger_findings
from sweeploop.loop import fixes, items, listing, markers, memory, replies
from sweeploop.loop.batches import Reply
from sweeploop.loop.items import Item
from sweeploop.loop.replies import Said
from sweeploop.loop.session import Session
from sweeploop.model import Comment, Json, Snapshot
from sweeploop.step import Option, Step

AT_ONCE = 30  # seconds; sooner than a bot could raise a finding again


def answer(session: Session, batch: list[Reply], *, dry_run: bool = False) -> Json:
    by_id = {item.finding.id: item for item in session.items}
    if unknown := [reply.id for reply in batch if reply.id not in by_id]:
        raise UsageError(
            "unknown_id",
            f"No finding has the id {words.listing(unknown)}. Nothing was posted.",
            "Take the ids from fetch_threads, and send the whole batch again.",
        )
    bots = session.settings.bots()
    pairs = [(by_id[reply.id], reply._replace(text=reviewers.mute(reply.text, bots))) for reply in batch]
    new = [(item, reply) for item, reply in pairs if not _is_posted(item, reply, session.pull.head)]
    if refusal := _refusal(session, new):
        return refusal
    new_ids = {reply.id for _, reply in new}
    digest = [_digest(item, reply.decision, reply.id in new_ids, dry_run) for item, reply in pairs]
    if dry_run:
        return listing.result(session, "dry_run", f"Would post {words.count(len(new), 'answer')}.", answers=digest)
    memory.note(session, [item for item, _ in pairs])
    _post(session, new)
    for item, reply in pairs:
        if reply.id in new_ids or item.decision == reply.decision:
            now = session.ctx.clock.now()
            ledger_findings.decide(session.ctx.ledger, session.url, reply.id, reply.decision, reply.text, now)
    due = [item for item, reply in pairs if items.should_resolve(item.finding, reply.decision)]
    _resolve(session, due)
    already = f" {len(pairs) - len(new)} had been answered already." if len(new) < len(pairs) else ""
    message = f"Answered {words.count(len(new), 'finding')}.{already}"
    return listing.result(_without_twins(session.reread() if new or due else session), "ok", message, answers=digest)


def tidy(session: Session, *, dry_run: bool = False) -> Json:
    """Resolve the bots' threads that a maintainer declined, and those whose answer was posted but not resolved."""
    settled = [item for item in session.in_view if item.state == "declined" or item.half_answered]
    due = [item for item in settled if items.should_resolve(item.finding, item.decision)]
    digest = [_digest(item, item.decision or "", False, dry_run) for item in due]
    threads = words.count(len(due), "thread")
    if dry_run:
        return listing.result(session, "dry_run", f"Would resolve {threads}.", answers=digest)
    _resolve(session, due)
    return listing.result(session.reread() if due else session, "ok", f"Resolved {threads}.", answers=digest)


def _is_posted(item: Item, reply: Reply, head: str) -> bool:
    """The same decision stands already; or the very same words were said, and disputed."""
    if item.decision == reply.decision:
        return bool(item.answer and item.answer.reason) or not reply.text
    thread, text = item.finding.thread, reviewers.defuse(reply.text).split()
    ours = [markers.visible(c).split() for c in thread.comments if c.mine and markers.kind_of(c)] if thread else []
    if reply.decision == "fixed":  # of another commit, the same words are news
        ours = [said for said in ours if f"{head[:7]}." in said]
    repeatable = item.state == "disputed" and reply.decision != "needs_human"
    return repeatable and any(said[len(said) - len(text) :] == text for said in ours)


def _refusal(session: Session, new: list[tuple[Item, Reply]]) -> Json | None:
    if session.pr.has_draft_review and any(reply.text or reply.decision != "needs_human" for _, reply in new):
        reason = "The user has a draft review open, which would swallow the replies."
        step = Step("ask_user", reason, options=(Option("Submit or discard it, then answer again."),))
        return listing.result(session, "refused", f"Nothing was posted. {reason}", next=step)
    reasons = {reply.id: _not_fixed(session, item) for item, reply in new if reply.decision == "fixed"}
    refused = [{"id": finding, "reason": reason} for finding, reason in reasons.items() if reason]
    if not refused:
        return None
    message = f"Nothing was posted: {refused[0]['id']} cannot be called fixed, because {refused[0]['reason']}."
    return listing.result(session, "refused", message, refused=refused)


def _not_fixed(session: Session, item: Item) -> str | None:
    finding, local, head = item.finding, session.local, session.pull.head
    if session.lagging:
        return "GitHub does not show the pushed commit yet"
    if local and local.relation in ("ahead", "diverged"):
        return "the checkout has commits that are not pushed"
    if local and not session.sources.is_local(head) and not (finding.thread and finding.thread.outdated):
        return "someone has pushed since, and the checkout must be updated to see that the fix is still there"
    if session.uncommitted:
        tracked = set(session.ctx.checkout.modified())
        may_be_the_fix = finding.path in tracked or not tracked.issuperset(session.uncommitted)
        if may_be_the_fix or not finding.path or fixes.changed_path(session.sources, finding, head) != finding.path:
            return f"the changes to {words.listing(session.uncommitted)} are not committed"
    if item.reopened == items.FIX_DROPPED and head not in (entry.head for entry in session.tally.pushes):
        return items.FIX_DROPPED
    if finding.commit is None or (item.reopened and finding.repeated_at):
        is_newer = (session.roster.head_since() or 0) >= item.raised_at
    else:
        is_newer = finding.commit != head and not session.sources.is_ancestor(head, finding.commit)
    return None if is_newer else "nothing has been pushed since it was raised"


def _post(session: Session, new: list[tuple[Item, Reply]]) -> None:
    pr, head = session.pr, session.pull.head
    batch = [
        Said(item.finding, reply.decision, reply.text, head, _proof(session, item, reply))
        for item, reply in new
        if reply.text or reply.decision != "needs_human"
    ]
    for number, said in enumerate(batch, 1):
        if thread := said.finding.thread:
            for body in _unposted(replies.for_thread(said), thread.comments):
                writes.reply(session.client, pr, thread, body)
        if number % 10 == 0:
            session.ctx.say(f"Answered {number} of {len(batch)}.")
    for body in _unposted(replies.for_conversation([said for said in batch if not said.finding.thread]), pr.comments):
        writes.comment(session.client, pr, reviewers.mute(body, session.settings.bots()))  # it quotes bots' titles


def _proof(session: Session, item: Item, reply: Reply) -> Json | None:
    return fixes.prove(session.sources, item.finding, session.pull.head) if reply.decision == "fixed" else None


def _unposted(bodies: list[str], comments: tuple[Comment, ...]) -> list[str]:
    """Without the early parts of a long answer that an interrupted run posted."""
    posted = [comment.body.split() for comment in comments if comment.mine and markers.kind_of(comment) == "part"]
    return [body for body in bodies if body.split() not in posted]


def _resolve(session: Session, due: list[Item]) -> None:
    for thread in filter(None, (item.finding.thread for item in due)):
        try:
            writes.resolve(session.client, thread)
        except Refused as refusal:
            refusal.message = f"The replies are posted, but threads cannot be resolved. {refusal.message}"
            raise


def _without_twins(session: Session) -> Session:
    """Locks end at this machine. If another one gave the same answer at the same moment, one of the two goes."""
    lists = [(thread.comments, True) for thread in session.pr.threads] + [(session.pr.comments, False)]
    for comments, in_thread in lists:
        ours = [comment for comment in comments if comment.mine and markers.kind_of(comment) == "answer"]
        for first, second in zip(ours, ours[1:]):
            adjacent = not in_thread or comments.index(second) == comments.index(first) + 1
            if adjacent and second.created_at >= session.pr.read_at - 600 and _are_twins(session.pr, first, second):
                writes.delete_comment(session.client, session.pull.ref, second.id, in_thread=in_thread)
    return session


def _are_twins(pr: Snapshot, first: Comment, second: Comment) -> bool:
    """Two agents word one decision differently, and may have seen different heads."""

    def decisions(comment: Comment) -> set[tuple[object, ...]]:
        entries = items.answers_in(pr, comment)
        return {(str(e.get("id")), e["decision"], e["decision"] == "fixed" and str(e.get("commit"))) for e in entries}

    at_once = second.created_at - first.created_at <= AT_ONCE
    return first.body == second.body or (at_once and decisions(second) <= decisions(first))


def _digest(item: Item, decision: str, posts: bool, dry_run: bool) -> Json:
    finding = item.finding
    resolves = items.should_resolve(finding, decision)
    verbs = ("would reply", "would resolve") if dry_run else ("replied", "resolved")
    done = list(itertools.compress(verbs, (posts, resolves)))
    return {
        "id": finding.id,
        "decision": decision,
        "place": words.place(finding.path, finding.line),
        "title": words.one_line(finding.title, 70),
        "done": "left for a person" if decision == "needs_human" else " and ".join(done) or "already answered",
    }
