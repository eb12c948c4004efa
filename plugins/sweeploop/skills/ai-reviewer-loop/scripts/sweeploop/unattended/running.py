"""One pull request, from the first look to the result."""

from __future__ import annotations

from sweeploop import agents, words
from sweeploop.context import Context
from sweeploop.errors import ServiceError
from sweeploop.loop import listing, receipt, receipt_text, steps, tally
from sweeploop.loop import session as sessions
from sweeploop.loop.scope import Scope
from sweeploop.loop.session import Session
from sweeploop.model import Json
from sweeploop.step import Step
from sweeploop.unattended import briefs, driver, fixer, place
from sweeploop.unattended.desk import Desk
from sweeploop.unattended.plan import Halt, Plan


def run(ctx: Context, scope: Scope, plan: Plan) -> Json:
    ref = sessions.find(ctx, scope)
    # Pinned by URL, so that every later step is about this pull request whatever happens to the checkout.
    session = sessions.load(ctx, scope._replace(pr=ref.url, repo=None), ref)
    here = not plan.worktree and place.is_here(session, named=bool(scope.pr))
    try:
        if plan.dry_run:
            return _rehearse(session, plan, here)
        with ctx.ledger.lock(f"unattended-{session.url}", wait=False) as free:
            if not free:
                raise Halt("refused", "Another unattended run on this machine is working on this pull request.")
            if _check(session, here).action == "finish" and (done := _done_before(session)):
                return done
            return _drive(session, plan, shared=True)[0] if here else _in_worktree(session, plan)
    except Halt as halt:
        step = {key: value for key, value in halt.step.items() if key != "reason"}
        return {"status": halt.status, "message": halt.reason, "pr": listing.overview(session)["pr"], "next": step}


def _check(session: Session, here: bool) -> Step:
    """What can be refused is refused before a run is opened. Returns the first step."""
    if not here:
        place.check_allowed(session)
        session = session.without_checkout()  # the state of the user's checkout is beside the point
    step = steps.next_step(session)
    driver.check_ready(session, Desk(session, shared=True) if here else None, step.action)
    return step


def _done_before(session: Session) -> Json | None:
    """Another run would put its own empty story in the receipt. In CI, each push of ours starts one."""
    facts = receipt.summary(session, finished=False) | {"state": "DONE"}
    told = (receipt_text.render(facts).partition("\n")[0], dict(receipt_text.rows(facts))["Findings"])
    posted = tally.receipts(session.pr)
    if session.run or len(posted) != 1 or not all(part in posted[0].body for part in told):
        return None
    about = {"state": "DONE", "url": posted[0].url, "findings": facts["findings"], **listing.overview(session)}
    return listing.result(session, "ok", f"Already done: {listing.headline(session)}", **about, next=None)


def _rehearse(session: Session, plan: Plan, here: bool) -> Json:
    step = _check(session, here)._replace(command="")
    where = session.ctx.checkout.root if here else place.worktree_of(session)
    fixing = here and step.action in ("fix", "fix_ci") and session.require_local().relation == "same"
    brief = briefs.write(session, briefs.FIX, fixer.work_list(session, dry_run=True)) if fixing else None
    left = words.count(max(0, session.cap - session.tally.used), "round")
    message = f"{listing.headline(session)} Would work with {plan.agent.name} in {where}, for at most {left}."
    return listing.result(session, "dry_run", message, **listing.overview(session), brief=brief, next=step)


def _in_worktree(session: Session, plan: Plan) -> Json:
    home, path = session.ctx, place.open_worktree(session, plan.setup)
    ctx = home.at(path)
    try:
        result, last = _drive(Session(ctx, session.given, session.pr), plan, shared=False)
        gone = result["status"] != "error" and place.close_worktree(home, last)
        return result if gone else {**result, "worktree": str(path)}
    finally:
        ctx.ledger.close()


def _drive(session: Session, plan: Plan, *, shared: bool) -> tuple[Json, Session]:
    log = place.folder(session.ctx, session.pull.ref) / "agent.log"
    session.ctx.say(listing.headline(session))
    running = driver.Driver(session, plan, Desk(session, shared=shared), log)
    try:
        result = running.run()
    except ServiceError as error:
        if error.code.startswith("agent_"):
            error.fix += f" Its log is {log}. A rerun carries on from here."
        raise
    if spent := running.fixer.spent:
        tokens = agents.Usage(*map(sum, zip(*spent)))
        result["agent"] = {"name": plan.agent.name, "calls": len(spent), "tokens": tokens._asdict(), "log": str(log)}
    if result["status"] == "stopped" and "next" in result:
        figures = result["message"].rpartition(". ")[2]
        result["message"] = f"{result['next'].pop('reason')} {figures}"
    return {key: value for key, value in result.items() if value}, running.session
