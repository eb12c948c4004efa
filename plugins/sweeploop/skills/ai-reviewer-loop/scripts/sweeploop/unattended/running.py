"""One pull request, from the first look to the result."""

from __future__ import annotations

import contextlib

from sweeploop import agents, locate, redaction, words
from sweeploop.clock import duration
from sweeploop.context import Context
from sweeploop.errors import ServiceError, SweeploopError
from sweeploop.loop import steps
from sweeploop.loop.actions import closing, receipt, receipt_text, waiting
from sweeploop.loop.state import ci, merging, tally
from sweeploop.loop.state import session as sessions
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import listing
from sweeploop.model import Json
from sweeploop.step import Step
from sweeploop.unattended import briefs, driver, fixer, place
from sweeploop.unattended.conversation import Conversation
from sweeploop.unattended.desk import Desk
from sweeploop.unattended.plan import Halt, Plan


def run(ctx: Context, scope: Scope, plan: Plan) -> Json:
    ref = sessions.find(ctx, scope)
    # Pinned by URL, so that every later step is about this pull request whatever happens to the checkout.
    session = sessions.load(ctx, scope._replace(pr=ref.url, repo=None), ref)
    here = not plan.apart and place.is_here(session, named=bool(scope.pr))
    try:
        if plan.dry_run:
            return _rehearse(session, plan, here)
        with ctx.ledger.lock(f"unattended-{session.url}", wait=False) as free:
            if not free:
                raise Halt("refused", "Another unattended run on this machine is working on this pull request.")
            result = _to_clean(session, plan, here)
            return _watch(session, plan, result) if plan.watch else result
    except Halt as halt:
        about = listing.overview(session)["pr"]
        return {"status": halt.status, "message": halt.reason, "pr": about, "next": halt.next_step()}


def _to_clean(session: Session, plan: Plan, here: bool) -> Json:
    if _first_step(session, here).action == "finish" and _receipt_says_done(session):
        return _done_before(session)
    try:
        return _drive(session, plan)[0] if here else _apart(session, plan)
    except SweeploopError as error:
        _leave_word(session, error.problem)
        raise
    except Halt:
        raise
    except Exception as error:
        _leave_word(session, f"There was an internal error, {type(error).__name__}.")
        raise


def _watch(session: Session, plan: Plan, result: Json) -> Json:
    """Later work is done in a clone, since by then the user may be at work in their checkout."""
    ctx = session.ctx
    deadline = ctx.clock.now() + plan.max_wait
    while result["status"] == "ok":
        left = max(0.0, deadline - ctx.clock.now())
        ctx.say(f"Watching for a new finding or red CI, for {duration(left)} at most.")
        try:
            with plan.while_idle():
                session = waiting.until(waiting.patiently(session.reread, ctx, deadline), _has_work, left)
        except locate.Closed as closed:
            return _as_it_stands(session.reread(closed_too=True), result, closed.problem)
        if not _has_work(session):
            return _as_it_stands(session, result, f"The watch ended after {duration(plan.max_wait)}.")
        result = _to_clean(session, plan, here=False)
    return result


def _has_work(session: Session) -> bool:
    """Someone else's push is no reason to wake: asking for its review would spend a round unasked."""
    if session.actionable or ci.state(session).failed:
        return True
    return steps.next_step(session.without_checkout()).cause == "merge_base"


def _as_it_stands(session: Session, result: Json, why: str) -> Json:
    now = {**listing.overview(session), "merge": merging.as_json(session)}
    result = {key: value for key, value in {**result, **now}.items() if value}
    result["message"] = f"{why} {listing.headline(session)}"
    if session.is_clean:
        return result
    return {**result, "status": "stopped", "state": "STOPPED"}


def _first_step(session: Session, here: bool) -> Step:
    """What can be refused is refused before a run is opened."""
    if not here:
        place.check_allowed(session)
    if not (here and _has_work_in_hand(session)):
        session = session.without_checkout()  # whatever else the checkout holds is the user's
    step = steps.next_step(session)
    driver.check_ready(session, step.action)
    return step


def _has_work_in_hand(session: Session) -> bool:
    has_commits = session.require_local().relation in ("ahead", "diverged")
    return has_commits or bool(session.run or Desk(session).edits)


def _receipt_says_done(session: Session) -> bool:
    """Of these findings, and as ready to merge as it now is."""
    posted = tally.receipts(session.pr)
    if session.run or len(posted) != 1:
        return False
    facts = receipt.summary(session, finished=False) | {"state": "DONE", "merge": merging.as_json(session)}
    heading = receipt_text.render(facts).partition("\n")[0]
    rows = dict(receipt_text.rows(facts))
    told = [heading, *(f"| {name} | {rows[name]} |" for name in ("Findings", "Ready to merge"))]
    return all(line in posted[0].body for line in told)


def _done_before(session: Session) -> Json:
    """Another run would put its own empty story in the receipt. In CI, each push of ours starts one."""
    about = {
        "state": "DONE",
        "url": tally.receipts(session.pr)[0].url,
        "findings": receipt.summary(session, finished=False)["findings"],
        "merge": merging.as_json(session),
        **listing.overview(session),
    }
    return listing.result(session, "ok", f"Already done: {listing.headline(session)}", **about, next=None)


def _leave_word(session: Session, problem: str) -> None:
    """In CI nobody reads the exit code, so the receipt says it. If that fails too, the first failure is reported."""
    said = words.one_line(redaction.redact(problem, session.ctx.env), 300)
    with contextlib.suppress(SweeploopError):
        closing.post_receipt(session.ctx, session.given, finish=True, failure=f"The unattended run failed. {said}")


def _rehearse(session: Session, plan: Plan, here: bool) -> Json:
    step = _first_step(session, here)._replace(command="")
    where = session.ctx.checkout.root if here else place.clone_of(session)
    is_fixing = step.action in ("fix", "fix_ci") and step.cause is None
    brief = None
    if here and is_fixing and session.require_local().relation == "same":
        brief = briefs.write(session, briefs.FIX, fixer.work(session, dry_run=True))
    left = words.count(max(0, session.cap - session.tally.used), "round")
    message = f"{listing.headline(session)} Would work with {plan.agent.name} in {where}, for at most {left}."
    return listing.result(session, "dry_run", message, **listing.overview(session), brief=brief, next=step)


def _apart(session: Session, plan: Plan) -> Json:
    path = place.open_clone(session, plan.setup)
    ctx = session.ctx.at(path)
    try:
        result, last = _drive(Session(ctx, session.given, session.pr), plan)
        is_gone = result["status"] != "error" and place.close_clone(last.with_snapshot(last.pr))
        return result if is_gone else {**result, "worktree": str(path)}
    finally:
        ctx.ledger.close()


def _drive(session: Session, plan: Plan) -> tuple[Json, Session]:
    log = place.folder(session.ctx, session.pull.ref) / "agent.log"
    session.ctx.say(listing.headline(session))
    conversation = Conversation(plan.agent, Desk(session), log)
    driving = driver.Driver(session, plan, fixer.Fixer(conversation))
    try:
        result = driving.run()
    except ServiceError as error:
        if error.code not in ("agent_failed", "agent_bad_output"):
            raise
        fix = f"{error.fix} Its log is {log}. A rerun carries on from here."
        raise ServiceError(error.code, error.problem, fix) from error
    spent = conversation.spent
    if spent:
        tokens = agents.Usage(*map(sum, zip(*spent)))
        result["agent"] = {"name": plan.agent.name, "calls": len(spent), "tokens": tokens._asdict(), "log": str(log)}
    return {key: value for key, value in result.items() if value}, driving.session
