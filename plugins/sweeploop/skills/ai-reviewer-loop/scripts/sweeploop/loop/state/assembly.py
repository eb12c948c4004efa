"""Puts together every finding of a pull request with what became of it.

Nearly all of that is read from the pull request itself, so that every machine agrees.
"""

from __future__ import annotations

import functools

from sweeploop import reviewers
from sweeploop.github import history
from sweeploop.ledger import Ledger, unposted
from sweeploop.ledger.unposted import Fact
from sweeploop.loop.state import fixes, items, tally, threadless
from sweeploop.loop.state.dialogue import Dialogue
from sweeploop.loop.state.items import Answer, Item
from sweeploop.loop.state.roster import Roster
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.state.sources import Sources
from sweeploop.model import SEVERITIES, Comment, Finding, Snapshot, Thread
from sweeploop.reviewers import Reviewer

RESOLVED_WITHIN = 600  # seconds from a reply to its thread's resolving, at most


def assemble(pr: Snapshot, roster: Roster, sources: Sources, ledger: Ledger, scope: Scope) -> list[Item]:
    """Every finding of every bot and person, open or not, most severe first."""
    found: list[tuple[Finding, Reviewer | None]] = []
    for bot in roster.everyone:
        found += [(finding, bot) for finding in reviewers.findings(bot, pr)]
    found += [(finding, None) for finding in reviewers.people(pr, roster.everyone)]

    can_push = functools.cache(functools.partial(history.can_push, sources.client, sources.repo))
    loose = [finding for finding, _ in found if finding.thread is None]
    conversation = threadless.TopLevelTalk(pr, loose, roster.everyone, can_push)
    known = unposted.of(ledger, pr.pull.ref.url)

    made = []
    for finding, reviewer in found:
        facts = known.get(finding.id, [])
        agreed = [fact.comment for fact in facts if fact.kind == "agreed"]
        dialogue = Dialogue(pr, finding, reviewer, agreed)
        thread = finding.thread
        if thread is None:
            item = _unless_raised_again(dialogue.replay(conversation.about[finding.id], conversation.unaddressed))
        else:
            item = dialogue.replay([_with_answer(pr, reply) for reply in thread.comments[1:]])
        if thread and thread.resolved:
            item = _in_resolved_thread(item, thread, dialogue.closer)
        elif thread and thread.resolved is False:
            item = _in_open_thread(item, dialogue.closer, facts, pr)
        if fixes.dropped(sources, pr, finding, item.answer):
            item = item.reopen("fix_dropped", pr.read_at)
        made.append(_with_silent_answer(item, facts))
    if not would_merge_unreviewed(roster, made, scope):
        made = [_released(item) for item in made]
    return sorted(made, key=lambda item: SEVERITIES.index(item.finding.severity))


def would_merge_unreviewed(roster: Roster, found: list[Item], scope: Scope) -> bool:
    """Whether an unresolved thread may be all that keeps GitHub from merging too early.

    That is so until the head is reviewed, and while a finding is open that has no thread to block it.
    """
    pull = roster.pr.pull
    if not pull.auto_merge:
        return False
    head_is_shown = pull.branch_tip in (None, pull.head)
    if not (head_is_shown and roster.all_done):
        return True
    chosen = {reviewer.name for reviewer in roster.chosen}
    loose = [item.finding for item in found if item.is_open and not _has_open_thread(item)]
    return any(
        finding.reviewer in chosen and (finding.unread or not scope.hides(finding.severity)) for finding in loose
    )


def _has_open_thread(item: Item) -> bool:
    return item.finding.thread is not None and not item.finding.thread.resolved


def _released(item: Item) -> Item:
    """Its thread is now due to be resolved."""
    if item.held != "for_review":
        return item
    return item._replace(state="open", held=None)


def _with_answer(pr: Snapshot, reply: Comment) -> tuple[Comment, Answer | None]:
    return reply, next(iter(items.answers_in(pr, reply).values()), None)


def _unless_raised_again(item: Item) -> Item:
    repeated_at = item.finding.repeated_at
    if item.answer and item.decision == "fixed" and repeated_at > item.answer.at:
        return item.reopen("raised_again", repeated_at)
    return item


def _in_resolved_thread(item: Item, thread: Thread, closer: Answer | None) -> Item:
    """`closer` is our last answer after which the thread was to be resolved."""
    was_left_open = item.answer and item.answer.left_open and not _resolved_by_a_bot(thread)
    if item.is_open and closer and not was_left_open:
        return item  # it was we who resolved it, and our answer has not stood
    if item.held == "for_person" and _resolved_by_a_bot(thread):
        return item  # a bot's consent is not a person's
    return item._replace(state="resolved")


def _in_open_thread(item: Item, closer: Answer | None, facts: list[Fact], pr: Snapshot) -> Item:
    """GitHub does not tell a thread that was never resolved from one that a person opened again."""
    last = unposted.latest(facts, *unposted.ABOUT_THE_THREAD)
    if item.state == "declined":
        if item.answer and _was_resolved_after(item.answer, last, pr):
            return _unresolved(item, by_person=True)
        return item
    if closer is None:
        return item
    if _was_resolved_after(closer, last, pr):
        return _unresolved(item, by_person=True)

    kind, thread = last and last.kind, item.finding.thread
    is_beyond_the_token = "cannot_resolve" in (kind, closer.held) or (thread and not thread.can_resolve)
    is_still_to_do = kind == "resolving" or closer.held == "for_review"
    if not (is_beyond_the_token or is_still_to_do):
        return _unresolved(item, by_person=_loop_went_on_after(closer, pr))
    if item.is_open:
        return item
    if is_beyond_the_token:
        return item._replace(held="cannot_resolve")
    return item._replace(held="for_review")  # until `assemble` finds no reason to wait


def _was_resolved_after(answer: Answer, fact: Fact | None, pr: Snapshot) -> bool:
    return fact is not None and fact.kind == "resolved" and answer.at <= fact.at <= pr.read_at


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
    if item.answer and not item.is_open:
        item = item.reopen("unresolved", item.answer.at)
    return item._replace(unresolved_by_person=by_person)


def _with_silent_answer(item: Item, facts: list[Fact]) -> Item:
    """`needs_human` without a reply is known only to the ledger. It holds until someone speaks."""
    fact = unposted.latest(facts, "needs_human")
    if fact is None or not item.is_open:
        return item
    if any(last.id != fact.comment and last.created_at >= fact.at for last in item.replies[-1:]):
        return item
    return item._replace(answer=Answer("needs_human", "", fact.at))
