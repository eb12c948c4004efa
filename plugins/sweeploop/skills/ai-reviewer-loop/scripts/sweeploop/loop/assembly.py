"""Puts together every finding of a pull request with what became of it.

Nearly all of that is read from the pull request itself, so that every machine agrees.
"""

from __future__ import annotations

import functools

from sweeploop import reviewers
from sweeploop.github import history
from sweeploop.ledger import Ledger, unposted
from sweeploop.ledger.unposted import Fact
from sweeploop.loop import fixes, items, tally, threadless
from sweeploop.loop.dialogue import Dialogue
from sweeploop.loop.items import Answer, Item
from sweeploop.loop.roster import Roster
from sweeploop.loop.sources import Sources
from sweeploop.model import SEVERITIES, Comment, Finding, Snapshot, Thread
from sweeploop.reviewers import Reviewer

RESOLVED_WITHIN = 600  # seconds from a reply to its thread's resolving, at most


def assemble(pr: Snapshot, roster: Roster, sources: Sources, ledger: Ledger) -> list[Item]:
    """Every finding of every bot and person, open or not, most severe first."""
    found: list[tuple[Finding, Reviewer | None]] = []
    for bot in roster.everyone:
        found += [(finding, bot) for finding in reviewers.findings(bot, pr)]
    found += [(finding, None) for finding in reviewers.people(pr, roster.everyone)]

    can_push = functools.cache(functools.partial(history.can_push, sources.client, sources.repo))
    loose = [finding for finding, _ in found if finding.thread is None]
    conversation = threadless.Conversation(pr, loose, roster.everyone, can_push)
    known = unposted.of(ledger, pr.pull.ref.url)

    made = []
    for finding, reviewer in found:
        facts = known.get(finding.id, [])
        agreed = [fact.comment for fact in facts if fact.kind == "agreed"]
        dialogue = Dialogue(pr, finding, reviewer, agreed)
        if finding.thread:
            item = dialogue.replay([_with_answer(pr, reply) for reply in finding.thread.comments[1:]])
            item = _by_thread(item, finding.thread, dialogue.closer, facts, roster)
        else:
            item = _unless_raised_again(dialogue.replay(conversation.about[finding.id]))
        if fixes.dropped(sources, pr, finding, item.answer):
            item = item.reopen("fix_dropped", pr.read_at)
        made.append(_with_silent_answer(item, facts))
    return sorted(made, key=lambda item: SEVERITIES.index(item.finding.severity))


def would_merge_unreviewed(roster: Roster) -> bool:
    """Whether an unresolved thread may be all that keeps GitHub from merging a head unseen."""
    pull = roster.pr.pull
    if not pull.auto_merge:
        return False
    head_is_shown = pull.branch_tip in (None, pull.head)
    return not (head_is_shown and roster.all_done)


def _with_answer(pr: Snapshot, reply: Comment) -> tuple[Comment, Answer | None]:
    return reply, next(iter(items.answers_in(pr, reply).values()), None)


def _unless_raised_again(item: Item) -> Item:
    repeated_at = item.finding.repeated_at
    if item.answer and item.decision == "fixed" and repeated_at > item.answer.at:
        return item.reopen("raised_again", repeated_at)
    return item


def _by_thread(item: Item, thread: Thread, closer: Answer | None, facts: list[Fact], roster: Roster) -> Item:
    """Adds what the thread's being resolved, or not, says. `closer` is our answer that resolves it."""
    if thread.resolved:
        if item.is_open and closer:
            return item  # it was we who resolved it, and our answer has not stood
        if item.held == "for_person" and _resolved_by_a_bot(thread):
            return item  # a bot's consent is not a person's
        return item._replace(state="resolved")
    settled = item.answer if item.state == "declined" else closer
    if settled is None or thread.resolved is None:
        return item

    fact = unposted.latest(facts, *unposted.ABOUT_THE_THREAD)
    if fact and fact.kind == "resolved" and settled.at <= fact.at <= roster.pr.read_at:
        return _unresolved(item, by_person=True)
    if item.state == "declined":
        return item
    if not thread.can_resolve or (fact and fact.kind == "cannot_resolve"):
        return item if item.is_open else item._replace(held="cannot_resolve")
    is_still_to_do = settled.held == "for_review" or (fact and fact.kind == "resolving")
    if not is_still_to_do:
        return _unresolved(item, by_person=_loop_went_on_after(settled, roster.pr))
    if item.is_open:
        return item
    if would_merge_unreviewed(roster):
        return item._replace(held="for_review")
    return item._replace(state="open")


def _resolved_by_a_bot(thread: Thread) -> bool:
    """GitHub may leave a bot unnamed here. Then the last word in the thread tells."""
    who = thread.resolved_by or thread.comments[-1].author
    return who.is_bot or who.login == thread.comments[0].author.login


def _loop_went_on_after(answer: Answer, pr: Snapshot) -> bool:
    """Then the machine that answered had resolved the thread, rather than been cut off."""
    if pr.read_at - answer.at > RESOLVED_WITHIN:
        return True
    return any(receipt.updated_at > answer.at for receipt in tally.receipts(pr))


def _unresolved(item: Item, *, by_person: bool) -> Item:
    if not item.is_open:
        item = item.reopen("unresolved", item.answer.at if item.answer else item.raised_at)
    return item._replace(unresolved_by_person=by_person)


def _with_silent_answer(item: Item, facts: list[Fact]) -> Item:
    """`needs_human` without a reply is known only to the ledger. It holds until someone speaks."""
    fact = unposted.latest(facts, "needs_human")
    if fact is None or not item.is_open:
        return item
    last = item.replies[-1] if item.replies else None
    if last and last.id != fact.comment and last.created_at >= fact.at:
        return item
    return item._replace(answer=Answer("needs_human", "", fact.at))
