"""Works out what each of the agent's answers would do, and whether a guard forbids it. Writes nothing."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop import words
from sweeploop.loop.actions import replies
from sweeploop.loop.actions.batches import Ruling
from sweeploop.loop.state import assembly, evidence, items, markers
from sweeploop.loop.state.evidence import Evidence, NamedPlace
from sweeploop.loop.state.items import Hold, Item
from sweeploop.loop.state.session import Session
from sweeploop.model import Decision, Json

MOST_AGREED = 100  # replies that one marker lists
HOW_TO_POINT = 'If the fix is elsewhere, add "where": a path, or path:line (in a rule, where=PATH).'


class AnswerPlan(NamedTuple):
    item: Item
    decision: Decision
    text: str = ""
    posts: bool = False
    stands: bool = True  # afterwards; not so words that were said before and have been objected to
    held: Hold | None = None
    is_agreement: bool = False
    agreed: tuple[int, ...] = ()  # the replies that turn out to be no objection
    proof: Json | None = None
    refusal: str = ""

    @property
    def id(self) -> str:
        return self.item.finding.id

    @property
    def is_silent(self) -> bool:
        """It is left for a person without a word, so only the ledger will know."""
        return self.decision == "needs_human" and not self.posts and not self.item.answer

    @property
    def leaves_thread_open(self) -> bool:
        """Whether there is a thread that this answer closes, and that is still open."""
        finding = self.item.finding
        if finding.thread is None or finding.thread.resolved or self.held == "for_person":
            return False
        return self.stands and items.closes_thread(finding, self.decision)

    @property
    def closes_thread(self) -> bool:
        """Now, or once the head is reviewed."""
        thread = self.item.finding.thread
        return self.leaves_thread_open and thread is not None and thread.can_resolve

    @property
    def resolves(self) -> bool:
        return self.closes_thread and self.held is None

    @property
    def amendment(self) -> Json:
        """To the marker of the earlier answer, where that is the one that stands."""
        earlier = self.item.answer or self.item.contested
        changes: Json = {}
        if self.agreed:
            changes["agreed"] = list(self.agreed)
        if self.resolves and not self.posts and earlier and earlier.held == "for_review":
            changes["held"] = ""  # if the thread is open after this, a person has opened it
        return changes

    def said(self, head: str) -> replies.Said:
        said = replies.Said(self.item.finding, self.decision, self.text, head, self.proof, self.held)
        earlier = self.item.answer or self.item.contested
        if earlier and earlier.comment:
            return said._replace(replaces=earlier.comment.id)
        return said


def make(session: Session, item: Item, ruling: Ruling) -> AnswerPlan:
    was_left_silently = item.answer and item.decision == "needs_human" and not item.answer.comment
    if was_left_silently and ruling.decision != "needs_human":
        item = item._replace(answer=None)  # what counts is what the pull request shows
    if ruling.decision == "agreed":
        return _agreement(session, item)._replace(is_agreement=True)
    plan = AnswerPlan(item, ruling.decision, ruling.text)
    if _is_posted(plan, session.pull.head):
        return _without_a_word(session, plan)
    if plan.decision == "needs_human":
        return plan._replace(posts=bool(plan.text))
    plan = plan._replace(posts=True, held=_hold(session, plan))
    if plan.decision != "fixed":
        return plan
    where = NamedPlace.read(ruling.where, session.ctx.git)
    found = evidence.find(session, item, ruling.text, where)
    refusal = _not_pushed(session, item, found) or _not_touched(session, item, found, ruling.where)
    return plan._replace(proof=found and found.proof, refusal=refusal)


def finishing(session: Session, item: Item) -> AnswerPlan | None:
    """For a finding that is settled but for its thread."""
    is_settled = item.state == "declined" or item.half_answered or item.held == "cannot_resolve"
    if not (is_settled and item.decision):
        return None
    plan = _without_a_word(session, AnswerPlan(item, item.decision))
    return plan if plan.closes_thread else None


def _is_posted(plan: AnswerPlan, head: str) -> bool:
    """The same decision stands already; or it is in doubt, and this answer adds nothing to it."""
    item, earlier = plan.item, plan.item.contested
    if item.answer and item.decision == plan.decision:
        return bool(item.answer.reason) or not plan.text
    if item.answer or earlier is None or earlier.decision != plan.decision:
        return False
    if item.cause in ("raised_again", "fix_dropped"):
        return False
    if item.cause == "unresolved" and not item.unresolved_by_person:
        return True  # the machine that answered was cut off
    if plan.decision == "fixed" and earlier.commit != head:
        return False  # of another commit, the same words are news
    return replies.repeats(earlier, plan.text)


def _without_a_word(session: Session, plan: AnswerPlan) -> AnswerPlan:
    item = plan.item
    if item.answer is None and item.unresolved_by_person:
        return AnswerPlan(item, "needs_human")  # we would only undo what they did
    if item.has_new_reply and not plan.agreed:
        return plan._replace(stands=plan.decision == "needs_human")
    return plan._replace(held=_hold(session, plan))


def _agreement(session: Session, item: Item) -> AnswerPlan:
    if item.answer:  # a rerun
        return _without_a_word(session, AnswerPlan(item, item.answer.decision))
    earlier = item.contested
    if earlier is None or item.cause in ("raised_again", "fix_dropped"):
        if not item.is_open:
            return AnswerPlan(item, "needs_human", stands=False)
        why = item.reopened or "it has no earlier answer"
        return AnswerPlan(item, "needs_human", refusal=f"cannot be closed with agreed, because {why}.")
    since = [reply for reply in item.replies if reply.created_at >= earlier.at]
    agreed = tuple(reply.id for reply in since if not markers.kind_of(reply))[-MOST_AGREED:]
    return _without_a_word(session, AnswerPlan(item, earlier.decision, earlier.text, agreed=agreed))


def _hold(session: Session, plan: AnswerPlan) -> Hold | None:
    item = plan.item
    if plan.decision in items.TURNED_DOWN and item.state != "declined":
        was_held = item.held == "for_person" or item.unresolved_by_person
        if was_held or items.is_a_persons_call(item.finding, plan.decision):
            return "for_person"
    if plan.leaves_thread_open and not plan.closes_thread:
        return "cannot_resolve"
    if plan.closes_thread and assembly.would_merge_unreviewed(session.roster, session.items, session.scope):
        return "for_review"
    return None


def _not_pushed(session: Session, item: Item, found: Evidence | None) -> str:
    if session.lagging:
        return _not_fixed("GitHub does not show the pushed commit yet")
    if session.local and session.local.relation in ("ahead", "diverged"):
        return _not_fixed("the checkout has commits that are not pushed")
    pending = _may_be_the_fix(session, item, found)
    if pending:
        return _not_fixed(f"the changes to {words.listing(pending)} are not committed")
    return ""


def _may_be_the_fix(session: Session, item: Item, found: Evidence | None) -> list[str]:
    """Of the uncommitted files: those of the finding and its fix, and new ones, which it may need."""
    if found is None or not session.uncommitted:
        return session.uncommitted
    elsewhere = set(session.ctx.checkout.modified()) - {item.finding.path, found.path}
    return [path for path in session.uncommitted if path not in elsewhere]


def _not_touched(session: Session, item: Item, found: Evidence | None, where: str) -> str:
    finding = item.finding
    if found:
        return ""
    if finding.commit == session.pull.head:
        return _not_fixed("nothing has been pushed since it was raised")
    was_called_fixed = item.contested and item.contested.decision == "fixed"
    if was_called_fixed and item.cause == "replied":
        refusal = _not_fixed("a person replied to the same claim, and no new change has touched it")
        return f"{refusal} If their reply is no objection, answer agreed. {HOW_TO_POINT}"
    if was_called_fixed and item.cause:
        return f"{_not_fixed(f'{item.reopened}, and no new change has touched it')} {HOW_TO_POINT}"
    earlier = evidence.answer_that_did_not_hold(session, item)
    if earlier and earlier.decision == "fixed":
        refusal = _not_fixed("it was left for a person after the same claim, and no new change has touched it")
        return f"{refusal} They can close it themselves."
    if where:
        return _not_fixed(f"no change since it was raised has touched it, or {where}")
    place = words.place(finding.path, finding.line) or "a file that it names"
    return f"{_not_fixed(f'no change since it was raised has touched {place}')} {HOW_TO_POINT}"


def _not_fixed(reason: str) -> str:
    return f"cannot be called fixed, because {reason}."
