"""The one next step: a function of the session alone, so that a run resumes after a crash or a lost context."""

from __future__ import annotations

from sweeploop import words
from sweeploop.loop import brake, ci
from sweeploop.loop.items import Item
from sweeploop.loop.local import Local
from sweeploop.loop.scope import Scope
from sweeploop.loop.session import Session
from sweeploop.loop.standing import Standing
from sweeploop.model import Json
from sweeploop.step import Option, Step

FREE_RETRIED_HEADS = 2
LONGEST_LAG = 90 * 60
_SPENDING = ("push", "fix", "fix_ci", "request")  # each leads to a round


def next_step(session: Session) -> Step:
    if not session.roster.chosen and not session.open_items:
        reason = "No AI reviewer has reviewed this pull request. Ask the user which to use; Codex reviews on request."
        return Step("choose_reviewer", reason, command(session, "loop_status", "--start", "--reviewer", "codex"))
    if session.lagging:
        reason = f"GitHub does not show the pushed commit {session.lagging[:7]} yet."
        overdue = (e.head == session.lagging and session.pr.read_at - e.at > LONGEST_LAG for e in session.tally.pushes)
        nudge = Option("Close and reopen the pull request, which makes GitHub look again.")
        return _ask_user(session, reason, nudge) if any(overdue) else _wait(session, reason)
    step = _local_work(session) or _answer(session) or _fix(session) or _fix_ci(session) or _reviews(session)
    if step is None:
        return _close(session)
    stop = _brake_on(session, step)
    return _hand_over(session, stop.reason) if stop else step


def tests_weakened(changes: list[Json]) -> Step:
    reason = "The unpushed commits weaken the tests. Restore them, or ask the user."
    accept = Option("On the user's word only: push_verified --accept-test-changes REASON")
    return Step("ask_user", reason, options=(accept,), cause="tests_weakened", details={"weakened": changes[:50]})


def command(session: Session, script: str, *arguments: str) -> str:
    """With the flags that this command was given, unless the run keeps them."""
    given, kept = session.given, session.run.options if session.run else {}
    if script in ("run_profile", "detect_profile"):
        given = Scope(given.pr, given.repo)
    flags = {name: value for name, value in given.given().items() if kept.get(name) != value}
    return session.ctx.command(script, *Scope(**flags).flags(), *arguments)


def work_list(session: Session) -> str:
    judging = ["judge_findings"] if _judge_is_due(session, finishing=False) else []
    rest = map(session.ctx.command, [*judging, "cluster_findings", "sweep_siblings"])
    return " | ".join([command(session, "fetch_threads"), *rest])


def uses_a_round(session: Session, standing: Standing) -> bool:
    """A first review is free, once. So is asking again after a refusal, short of the cap and for two heads at most."""
    head = session.pull.head
    heads = {request.head for request in session.tally.requests if request.reviewer == standing.name} - {head}
    if session.tally.has(head):
        return False
    if standing.move == "ask":
        return standing.progress.state != "none" or bool(heads)
    free_before = sum(not session.tally.has(earlier) for earlier in heads)
    return free_before >= FREE_RETRIED_HEADS or session.tally.used >= session.cap


def may_ask(session: Session, standing: Standing) -> bool:
    return not uses_a_round(session, standing) or session.tally.used < session.cap


def diverged(session: Session, local: Local) -> Step:
    reason = "The checkout and the pull request's branch each have commits that the other lacks; nothing is forced."
    return _ask_user(session, reason, Option(f"Merge, then carry on: {local.pull_command('--no-rebase', '--no-edit')}"))


def _judge_is_due(session: Session, *, finishing: bool) -> bool:
    if not session.settings.get("judge"):
        return False
    from sweeploop.judge import opinions  # it brings the agents with it, which most runs never need

    return opinions.due(session.settings, session.tally.used, finishing)


def _brake_on(session: Session, step: Step) -> brake.Stop | None:
    if step.action in _SPENDING:
        return brake.check(session)
    if step.action != "answer" or not session.roster.all_done:
        return None
    # Answers cost nothing, so they are held back only when the findings that they would close are back.
    stop = brake.check(session)
    return stop if stop and stop.cause == "resolved_nothing" else None


def _wait(session: Session, reason: str) -> Step:
    return Step("wait", reason, command(session, "wait_review"))


def _ask_user(session: Session, reason: str, *options: Option) -> Step:
    """Its command ends the run, which is what happens when the user chooses none of the other options."""
    closing = command(session, "post_receipt", "--finish")
    return Step("ask_user", reason, closing, options=options)


def _hand_over(session: Session, reason: str) -> Step:
    more = max(session.cap, session.tally.used) + 1
    resume = Option("Carry on with a larger cap", f"--max-rereview-requests {more}")
    return _ask_user(session, reason, resume)


def _capped(session: Session, left: str) -> Step:
    return _hand_over(session, f"The cap of {words.count(session.cap, 'round')} is reached, and {left}.")


def _choose_profile(session: Session) -> Step:
    reason = "No checks are saved for this repository. Show the user what is detected, and save their choice."
    return Step("choose_profile", reason, command(session, "detect_profile"))


def _local_work(session: Session) -> Step | None:
    local, gate = session.local, session.gate
    if local is None or not (session.uncommitted or local.relation in ("ahead", "diverged")):
        return None
    if local.relation == "diverged" and not session.uncommitted:
        return diverged(session, local)
    if gate is None:
        return _choose_profile(session)
    if not session.tally.allows("" if session.uncommitted else local.head, session.cap):
        return _capped(session, "work is unpushed")
    if gate.tree_failed and not gate.tree_verified:
        return Step("verify", "The checks failed. Fix that, then run them again.", command(session, "run_profile"))
    if not (gate.tree_verified if session.uncommitted else gate.head_verified or gate.tree_verified):
        return Step("verify", "These changes have not passed the checks.", command(session, "run_profile"))
    if session.uncommitted or gate.refusal:
        scratch = "" if session.uncommitted else " If that is old scratch, open a run (--start) and check again."
        return Step("commit", f"The checks passed. Commit {words.listing(gate.uncommitted)}.{scratch}")
    if changes := session.weakened_tests(session.pull.head):
        return tests_weakened(changes)
    return Step("push", "HEAD passed the checks and is not pushed.", command(session, "push_verified"))


def _actionable(session: Session) -> list[Item]:
    return [item for item in session.open_items if not item.needs_person]


def _answer(session: Session) -> Step | None:
    landed = [entry for entry in session.tally.pushes if entry.before != session.pull.head]

    def is_due(item: Item) -> bool:
        finding = item.finding
        older = bool(landed) and item.raised_at <= landed[-1].at and finding.commit != session.pull.head
        older |= item.raised_at == finding.created_at and any(entry.before == finding.commit for entry in landed)
        return item.half_answered or (older and not item.reopened and not item.finding.unread)

    due = [item.finding.id for item in _actionable(session) if is_due(item)]
    if not due:
        return None
    if session.pr.has_draft_review:
        reason = "The user has a draft review open, which would swallow the replies."
        return _ask_user(session, reason, Option("Submit or discard the draft on GitHub, then carry on."))
    reason = f"Answer {words.count(len(due), 'finding')} from before the last push."
    return _up_to_date(session, Step("answer", reason, command(session, "answer_findings"), details={"findings": due}))


def _fix(session: Session) -> Step | None:
    todo = _actionable(session)
    if not todo:
        return None
    unread = sum(item.finding.unread for item in todo)
    what = words.count(len(todo) - unread, "finding") if len(todo) > unread else words.count(unread, "warning")
    if session.tally.used >= session.cap:
        return _capped(session, f"{what} {'is' if what.startswith('1 ') else 'are'} still open")
    return _edit(session, Step("fix", f"Fix or answer {what}.", work_list(session)))


def _fix_ci(session: Session) -> Step | None:
    if not (failing := session.failing_checks):
        return None
    names = words.listing([check.name for check in failing])
    if session.tally.used >= session.cap:
        return None if session.roster.moving("ask", "retry", "wait") else _capped(session, f"CI fails: {names}")
    reason = f"CI fails: {names}. Fix it or, if the user says it is unrelated, --start again with --ignore-check NAME."
    return _edit(session, Step("fix_ci", reason, details={"checks": ci.failures(session)}))


def _edit(session: Session, step: Step) -> Step:
    """A step that edits code, which first needs checks and an up-to-date checkout."""
    if session.local and session.profile is None:
        return _choose_profile(session)
    return _up_to_date(session, step)


def _up_to_date(session: Session, step: Step) -> Step:
    if session.local and session.local.relation == "behind":
        update = " && ".join(filter(None, [session.local.pull_command("-q", "--ff-only"), step.command]))
        return step._replace(reason=f"The checkout is behind the pull request. {step.reason}", command=update)
    return step


def _reviews(session: Session) -> Step | None:
    roster = session.roster
    if due := [entry.name for entry in roster.moving("ask", "retry") if may_ask(session, entry)]:
        return Step("request", f"Ask {words.listing(due)} to review this head.", command(session, "request_rereview"))
    if pending := roster.moving("wait", "cool_down"):
        return _wait(session, f"{'; '.join(entry.summary for entry in pending)}.")
    return None


def _close(session: Session) -> Step:
    roster = session.roster
    if session.open_items:
        reason = f"A person must decide {words.count(len(session.open_items), 'finding')}."
        ids = [item.finding.id for item in session.open_items]
        step = _ask_user(session, reason, Option("Decide each; then fix or answer it, and carry on."))
        return step._replace(details={"findings": ids})
    if unseen := roster.moving("ask", "retry"):
        return _capped(session, f"{words.listing([entry.name for entry in unseen])} did not review this head")
    if stuck := roster.moving("blocked", "no_trigger"):
        options = [Option("Carry on with other reviewers", "--reviewer NAME")]
        if roster.moving("blocked"):
            options.append(Option("Once the cause is gone, ask again: request_rereview --retry"))
        if roster.moving("no_trigger"):
            options.append(Option("Name the bot's trigger", "--review-trigger-mention TEXT"))
        return _ask_user(session, f"{'; '.join(entry.summary for entry in stuck)}.", *options)
    if session.pull.conflicts:
        reason = f"The reviews are done, but the branch conflicts with {session.pull.base_branch}."
        return _ask_user(session, reason, Option("Merge the base branch in and resolve the conflicts, then carry on."))
    reason = "Every reviewer has seen this head, and no finding is open."
    if session.verdict == "filtered":
        reason = "Every reviewer has seen this head. Only findings that the filters hide are open."
    if running := [c.name for c in session.pr.checks if c.conclusion is None and not session.is_reviewers_check(c)]:
        reason += f" CI is still running: {words.listing(running)}."
    closing = command(session, "post_receipt", "--finish")
    if _judge_is_due(session, finishing=True):
        everything = command(session, "fetch_threads", "--include-resolved")
        closing = f"{everything} | {session.ctx.command('judge_findings', '--format', 'text')}; {closing}"
    return Step("finish", reason, closing)
