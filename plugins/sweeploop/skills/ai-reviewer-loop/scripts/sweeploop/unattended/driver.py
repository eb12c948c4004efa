"""Follows `next` on one pull request, through the same functions as the scripts, so under the same guards."""

from __future__ import annotations

from collections import Counter
from typing import NoReturn

from sweeploop import locate
from sweeploop.clock import duration
from sweeploop.github.client import Throttled
from sweeploop.judge import opinions
from sweeploop.ledger import runs
from sweeploop.loop import steps
from sweeploop.loop.actions import answering, closing, lifecycle, requesting, rerunning, waiting
from sweeploop.loop.state import memory, merging
from sweeploop.loop.state import session as sessions
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import listing
from sweeploop.model import Json
from sweeploop.step import Action, Option, Step
from sweeploop.unattended import fixer
from sweeploop.unattended.local_steps import LocalSteps, Tries
from sweeploop.unattended.plan import Halt, Plan

_ASK_AGAIN_AFTER = 30.0  # seconds, while another process holds the turn to ask the reviewers
_UNSTATED_WAIT = 60.0  # what GitHub asks of a throttled client that it gives no time
_MOST_PAUSES = 2  # for throttling, with no progress between them


def check_ready(session: Session, action: Action) -> None:
    """Halts at the choices that are the user's alone."""
    if action == "choose_reviewer":
        how = Option("Name one", "--reviewer codex")
        raise Halt("no_reviewer", "No AI reviewer has reviewed this pull request.", how, action=action)
    lacks_checks = action in ("fix", "fix_ci") and session.profile is None
    if action == "choose_profile" or lacks_checks:
        options = (
            f"See what is detected: {session.ctx.command('detect_profile')}",
            f"Save it: {session.ctx.command('detect_profile', '--save', 'all')}",
            "For CI, commit a profile in .sweeploop.json on the base branch.",
        )
        reason = f"No checks are saved for {session.pull.ref.repo}."
        raise Halt("no_profile", reason, *options, action="choose_profile")


class Driver:
    def __init__(self, session: Session, plan: Plan, agent: fixer.Fixer) -> None:
        self.session, self.ctx, self.plan = session, session.ctx, plan
        self.fixer, self.desk = agent, agent.desk
        self._branch = self.ctx.checkout.branch()
        self._tries = Tries()
        self._throttles: Counter[tuple[str, int]] = Counter()
        self._local = LocalSteps(plan, agent, self._tries)

    def run(self) -> Json:
        """Returns the result of the receipt, with the options after a stop as `next`."""
        with sessions.locked(self.ctx, self.session.given) as session:
            self.session = lifecycle.start(session, self.desk.edits)
        for notice in (*merging.notices(self.session), *lifecycle.notices(self.session)):
            self.ctx.say(notice)
        try:
            while self._advance():
                pass
            return self._close()
        except Halt as halt:
            if halt.status != "stopped":
                raise
            return self._close(halt.reason) | {"next": halt.next_step()}
        except locate.Closed:
            self.session = self.session.reread(closed_too=True)
            return self._close()

    def _advance(self) -> bool:
        """Takes one step, unless the loop is finished. Any step can be repeated, so throttling only delays it."""
        clock = self.ctx.clock
        try:
            step = self._next()
            if step.action == "finish":
                return False
            self.session = self._take(step)
        except Throttled as throttled:
            pause = throttled.wait or _UNSTATED_WAIT
            progress = (self.session.pull.head, len(self.session.actionable))
            self._throttles[progress] += 1
            if pause > self.plan.max_wait or self._throttles[progress] > _MOST_PAUSES:
                raise
            self.ctx.say(f"{throttled.problem} Carrying on in {duration(pause)}.")
            clock.sleep(pause)
            self.session = waiting.patiently(self.session.reread, self.ctx, clock.now() + self.plan.max_wait)
        return True

    def _next(self) -> Step:
        self.ctx.clock.sleep(0)  # where a lane learns of Ctrl+C
        if self.ctx.checkout.branch() != self._branch:
            raise Halt("refused", "The checkout was switched to another branch.", "Switch back, and run it again.")
        self.desk.forget_undone(self.session)
        step = steps.next_step(self.session)
        check_ready(self.session, step.action)
        self._local.refuse_foreign_edits(self.session)
        if step.cause == "tests_weakened":  # the push's refusal goes back to the agent
            return Step("push", step.reason)
        was_cut_off = self.desk.unfinished and bool(self.session.uncommitted)
        if was_cut_off and step.action in ("verify", "commit"):
            return Step("fix", "The agent was cut off.")
        return step

    def _take(self, step: Step) -> Session:
        """Returns the session after the step."""
        session, action = self.session, step.action
        if action == "fix" or action == "fix_ci" or action == "answer":
            return self._edit_or_answer(step)
        if action == "verify":
            return self._local.verify(session)
        if action == "commit":
            return self._local.commit(session)
        if action == "push":
            return self._local.push(session)
        if action == "request":
            return self._request()
        if action == "wait":
            return self._wait()
        if action == "ask_user" or action == "choose_reviewer" or action == "choose_profile" or action == "finish":
            raise Halt("stopped", step.reason, *step.options)
        return _unhandled(action)

    def _edit_or_answer(self, step: Step) -> Session:
        session = self.session
        if session.require_local().relation == "behind":
            return self._local.update(session)
        if step.cause == "merge_base":
            return self._local.merge_base(session)
        if step.cause == "conflicts":
            return self._local.resolve_conflicts(session)
        if any(item.half_answered for item in session.actionable):
            return self._tidy()
        if step.action != "fix_ci" and self.desk.rulings(session):
            return self._answer()
        listed = fixer.work(session)
        for name in fixer.ids_of(listed) or ["CI"]:
            self._tries.count(f"to settle {name}", session.pull.head)
        self._local.begin_round()
        self.fixer.fix(session, step, listed)
        if step.action == "fix_ci" and not self.desk.edits:
            return self._rerun_ci()
        return session.reread()

    def _tidy(self) -> Session:
        """Resolves the threads whose answers are posted already."""
        self._tries.count("to resolve the answered threads", self.session.pull.head)
        with sessions.locked(self.ctx, self.session.given) as session:
            self.ctx.say(answering.tidy(session)["message"])
        return session.reread()

    def _answer(self) -> Session:
        with sessions.locked(self.ctx, self.session.given) as session:
            rulings = self.desk.rulings(session)
            self._tries.count("to answer", session.pull.head, *rulings)
            result = answering.answer(session, rulings)
        if "refused" in result:  # these go back to the agent, and the rest are posted next
            for entry in result["refused"]:
                self.desk.decisions.pop(entry["id"], None)
        elif result["status"] == "refused":
            raise Halt("stopped", result["next"]["reason"], *result["next"]["options"])
        else:
            self.desk.answered()
            counts = Counter(ruling.decision.replace("_", " ") for ruling in rulings)
            self.ctx.say(f"Answered: {', '.join(f'{number} {decision}' for decision, number in counts.items())}.")
        return session.reread()

    def _rerun_ci(self) -> Session:
        """The agent holds that the failure is not this branch's doing."""
        rerunning.await_workflows(self.session.reread(), self.plan.max_wait)
        with sessions.locked(self.ctx, self.session.given) as session:
            result = rerunning.rerun(session)
        if result["status"] != "ok":
            reason = f"CI fails, and {self.fixer.name} found nothing to change. {result['message']}"
            raise Halt("stopped", reason, Option("If the check is unrelated", "--ignore-check NAME"))
        self.ctx.say(result["message"])
        return session.reread()

    def _request(self) -> Session:
        with sessions.locked(self.ctx, self.session.given) as session:
            result = requesting.request(session)
        self.ctx.say(result["message"])
        if result["status"] == "waiting":
            self._tries.count("to wait for the turn to ask", session.pull.head, most=20)
            self.ctx.clock.sleep(_ASK_AGAIN_AFTER)
        else:
            self._tries.count("`request`", session.pull.head, *(entry.name for entry in session.roster.moving("ask")))
        return session.reread()

    def _wait(self) -> Session:
        """For a push to show; or else for every review under way, so that one round deals with all that they find."""
        was_lagging = bool(self.session.lagging)

        def is_over(now: Session) -> bool:
            if was_lagging and not now.lagging:
                return True
            return not now.roster.moving("wait") and steps.next_step(now).action != "wait"

        clock, limit = self.ctx.clock, self.plan.max_wait
        started = clock.now()
        session = waiting.until(self.session, is_over, limit)
        if session.run:
            runs.add_wait(self.ctx.ledger, session.run, clock.now() - started)
        if not is_over(session):
            reason = f"Still waiting after {duration(limit)}. {steps.next_step(session).reason}"
            raise Halt("waiting", reason, "Run the same command again to carry on.", action="wait")
        memory.keep_up(session)
        if not was_lagging:
            self.ctx.say(listing.headline(session))
        return session.with_snapshot(session.pr)  # the checkout may have changed meanwhile

    def _close(self, stopped_by: str = "") -> Json:
        session, judged = self.session, self._judged()
        closed = closing.post_receipt(self.ctx, session.given, finish=True, failure=stopped_by)
        if closed["status"] == "error":
            return closed
        status = "ok" if closed["state"] == "DONE" else "stopped"  # a review may have come in at the last moment
        overview = listing.overview(session)
        overview["warnings"] += closed.get("warnings", [])
        return {**closed, **overview, "judged": judged, "status": status}

    def _judged(self) -> list[Json]:
        session = self.session
        if not opinions.due(session.settings, session.tally.used, True):
            return []
        everything = listing.fetch(session, include_resolved=True)
        self.ctx.say(opinions.advise(self.ctx, session.settings, everything))
        keys = ("id", "path", "line", "title", "decision", "judge")
        return [{key: finding[key] for key in keys if key in finding} for finding in everything["findings"]]


def _unhandled(action: NoReturn) -> NoReturn:
    """mypy refuses the call to this unless every action is handled above it."""
    raise AssertionError(f"The driver has no step for {action}.")
