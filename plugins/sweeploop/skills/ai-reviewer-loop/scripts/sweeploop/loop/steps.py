"""The one next step: a function of the session alone, so that a run resumes after a crash.

To add a step, write a rule in `loop/rules/`, and give it its place in `RULES`.
"""

from __future__ import annotations

from collections.abc import Callable

from sweeploop import words
from sweeploop.loop import brake
from sweeploop.loop.items import Item
from sweeploop.loop.local import Local
from sweeploop.loop.rules import base, builders, checks, ending, fix, lag
from sweeploop.loop.session import Session
from sweeploop.loop.standing import Standing
from sweeploop.model import Json
from sweeploop.step import Option, Step

work_list = fix.work_list
FREE_RETRIED_HEADS = 2


# --- local_work
def unpushed(session: Session) -> Step | None:
    local, gate = session.local, session.gate
    if local is None or not (session.uncommitted or local.relation in ("ahead", "diverged")):
        return None
    if local.relation == "diverged" and not session.uncommitted:
        return diverged(session, local)
    if gate is None:
        return builders.choose_profile(session)
    if not session.tally.allows("" if session.uncommitted else local.head, session.cap):
        return builders.capped(session, "work is unpushed")
    run_checks = builders.command(session, "run_profile")
    if gate.tree_failed and not gate.tree_verified:
        return Step("verify", "The checks failed. Fix that, then run them again.", run_checks)
    is_verified = gate.tree_verified or (gate.head_verified and not session.uncommitted)
    if not is_verified:
        return Step("verify", "These changes have not passed the checks.", run_checks)
    if session.uncommitted or gate.refusal:
        reason = f"The checks passed. Commit {words.listing(gate.uncommitted)}."
        if not session.uncommitted:
            reason += " If that is old scratch, open a run (--start) and check again."
        return Step("commit", reason)
    changes = session.weakened_tests(session.pull.head)
    if changes:
        return tests_weakened(changes)
    push = builders.command(session, "push_verified")
    return Step("push", "HEAD passed the checks and is not pushed.", push)


def diverged(session: Session, local: Local) -> Step:
    reason = "The checkout and the pull request's branch each have commits that the other lacks; nothing is forced."
    merge = local.pull_command("--no-rebase", "--no-edit")
    return builders.ask_user(session, reason, Option(f"Merge, then carry on: {merge}"))


def tests_weakened(changes: list[Json]) -> Step:
    reason = "The unpushed commits weaken the tests. Restore them, or ask the user."
    accept = Option("On the user's word only: push_verified --accept-test-changes REASON")
    details = {"weakened": changes[:50]}
    return Step("ask_user", reason, options=(accept,), cause="tests_weakened", details=details)


# --- answer
def due(session: Session) -> Step | None:
    ids = [item.finding.id for item in session.actionable if _is_due(session, item)]
    if not ids:
        return None
    if session.pr.has_draft_review:
        reason = "The user has a draft review open, which would swallow the replies."
        submit = Option("Submit or discard the draft on GitHub, then carry on.")
        return builders.ask_user(session, reason, submit)
    reason = f"Answer {words.count(len(ids), 'finding')} from before the last push."
    command = builders.command(session, "answer_findings")
    return builders.up_to_date(session, Step("answer", reason, command, details={"findings": ids}))


def _is_due(session: Session, item: Item) -> bool:
    if item.half_answered:
        return True
    if item.reopened or item.finding.unread:
        return False
    finding, head = item.finding, session.pull.head
    landed = [entry for entry in session.tally.pushes if entry.before != head]
    if not landed:
        return False
    raised_before_the_push = item.raised_at <= landed[-1].at and finding.commit != head
    raised_once = item.raised_at == finding.created_at
    about_a_replaced_head = any(entry.before == finding.commit for entry in landed)
    return raised_before_the_push or (raised_once and about_a_replaced_head)


# --- reviews
def no_reviewer(session: Session) -> Step | None:
    if session.roster.chosen or session.open_items:
        return None
    reason = "No AI reviewer has reviewed this pull request. Ask the user which to use; Codex reviews on request."
    command = builders.command(session, "loop_status", "--start", "--reviewer", "codex")
    return Step("choose_reviewer", reason, command)


def to_request(session: Session) -> Step | None:
    due = [entry.name for entry in session.roster.moving("ask", "retry") if may_ask(session, entry)]
    if not due:
        return None
    command = builders.command(session, "request_rereview")
    return Step("request", f"Ask {words.listing(due)} to review this head.", command)


def awaited(session: Session) -> Step | None:
    pending = session.roster.moving("wait", "cool_down")
    if not pending:
        return None
    return builders.wait(session, _summaries(pending))


def out_of_reach(session: Session) -> Step | None:
    """Those that the cap keeps us from asking, that refuse, or that have no known trigger."""
    roster = session.roster
    unseen = [entry.name for entry in roster.moving("ask", "retry")]
    if unseen:
        return builders.capped(session, f"{words.listing(unseen)} did not review this head")
    stuck = roster.moving("blocked", "no_trigger")
    if not stuck:
        return None
    options = [Option("Carry on with other reviewers", "--reviewer NAME")]
    if roster.moving("blocked"):
        options.append(Option("Once the cause is gone, ask again: request_rereview --retry"))
    if roster.moving("no_trigger"):
        options.append(Option("Name the bot's trigger", "--review-trigger-mention TEXT"))
    return builders.ask_user(session, _summaries(stuck), *options)


def uses_a_round(session: Session, standing: Standing) -> bool:
    """A first review is free, once.

    So is asking again after a refusal, short of the cap and for two heads at most.
    """
    tally, head = session.tally, session.pull.head
    if tally.has(head):
        return False
    heads = {request.head for request in tally.requests if request.reviewer == standing.name}
    heads.discard(head)
    if standing.move == "ask":
        return standing.progress.state != "none" or bool(heads)
    free_before = sum(not tally.has(earlier) for earlier in heads)
    return free_before >= FREE_RETRIED_HEADS or tally.used >= session.cap


def may_ask(session: Session, standing: Standing) -> bool:
    return not uses_a_round(session, standing) or session.tally.used < session.cap


def _summaries(standings: list[Standing]) -> str:
    return "; ".join(entry.summary for entry in standings) + "."


# --- order
# In order of precedence: the first that has a step decides.
RULES: tuple[Callable[[Session], Step | None], ...] = (
    no_reviewer,
    lag.unseen_push,
    unpushed,
    due,
    fix.findings,
    checks.failing,
    to_request,
    awaited,
    fix.left_for_a_person,
    out_of_reach,
    base.conflicts,
)

_LEADS_TO_A_ROUND = ("push", "fix", "fix_ci", "request")


def next_step(session: Session) -> Step:
    for rule in RULES:
        step = rule(session)
        if step:
            return _braked(session, step)
    return ending.finish(session)


def _braked(session: Session, step: Step) -> Step:
    """A loop that is not converging goes to the user before it spends another round."""
    spends = step.action in _LEADS_TO_A_ROUND
    answers_a_review = step.action == "answer" and session.roster.all_done
    if not (spends or answers_a_review):
        return step
    stop = brake.check(session)
    # Answers cost nothing, so they wait only when the findings that they would close are back.
    if stop and (spends or stop.cause == "resolved_nothing"):
        return builders.hand_over(session, stop.reason)
    return step
