"""Follows `next` on one pull request, through the same functions as the scripts, so under the same guards."""

from __future__ import annotations

import shlex
from collections import Counter
from pathlib import Path

from sweeploop import locate, words
from sweeploop.clock import duration
from sweeploop.judge import opinions
from sweeploop.loop import answering, lifecycle, listing, pushing, requesting, steps, waiting
from sweeploop.loop import session as sessions
from sweeploop.loop.batches import Reply
from sweeploop.loop.session import Session
from sweeploop.model import Json
from sweeploop.step import Action
from sweeploop.unattended import commits, fixer
from sweeploop.unattended.desk import Desk
from sweeploop.unattended.plan import Halt, Plan
from sweeploop.verify import verification
from sweeploop.verify.runner import Runner

MOST_TRIES = 3  # at one finding, or at one step on one tree
_WAIT_AT_A_TIME = 540.0


def check_ready(session: Session, desk: Desk | None, action: Action) -> None:
    """Halts at the choices that are the user's alone."""
    ctx, repo = session.ctx, session.pull.ref.repo
    if action == "choose_reviewer":
        how = "Name one, as in: --reviewer codex"
        raise Halt("no_reviewer", "No AI reviewer has reviewed this pull request.", how, action="choose_reviewer")
    if action == "choose_profile" or (action in ("fix", "fix_ci") and session.profile is None):
        options = (
            f"See what is detected: {ctx.command('detect_profile')}",
            f"Save it: {ctx.command('detect_profile', '--save', 'all')}",
            "For CI, commit a profile in .sweeploop.json on the base branch.",
        )
        raise Halt("no_profile", f"No checks are saved for {repo}.", *options, action="choose_profile")
    if desk and (foreign := desk.foreign(session)):
        reason = f"The checkout has changes that are not the agent's: {words.listing(foreign)}. Nothing was committed."
        raise Halt("refused", reason, "Commit or stash them, and run it again.", "Or leave them, and add --worktree.")


class Driver:
    def __init__(self, session: Session, plan: Plan, desk: Desk, log: Path) -> None:
        self.session, self.ctx, self.plan, self.desk = session, session.ctx, plan, desk
        self.fixer = fixer.Fixer(plan.agent, desk, log)
        self._branch = self.ctx.checkout.branch()
        self._tries: Counter[object] = Counter()
        self._repairs = 0

    def run(self) -> Json:
        """Returns the result of the receipt, with the reason for a stop as `next`."""
        with sessions.locked(self.ctx, self.session.given) as session:
            self.session = lifecycle.start(session, self.desk.edits)
        try:
            while self._step():
                pass
        except Halt as halt:
            if halt.status != "stopped":
                raise
            return self._close("stopped") | {"next": halt.step}
        except locate.Closed:
            return self._close("stopped")
        return self._close("ok")

    def _step(self) -> bool:
        self.ctx.clock.sleep(0)  # where a lane learns of Ctrl+C
        if self.ctx.checkout.branch() != self._branch:
            raise Halt("refused", "The checkout was switched to another branch.", "Switch back, and run it again.")
        self.desk.forget_undone(self.session)
        step = steps.next_step(self.session)
        check_ready(self.session, self.desk, step.action)
        action = "push" if step.cause == "tests_weakened" else step.action  # its refusal goes back to the agent
        if action == "ask_user":
            raise Halt("stopped", step.reason, *step.options)
        if action == "finish":
            return False
        if action in ("fix", "fix_ci", "answer") or (self.desk.unfinished and self.session.uncommitted):
            self._fix_or_answer(action)
        elif action == "wait":
            self._wait()
        else:
            local = self.session.require_local()
            self._try((action, self.session.pull.head, local.head, *self.desk.edits.items()), f"`{action}`")
            {"verify": self._verify, "commit": self._commit, "push": self._push, "request": self._request}[action]()
        return True

    def _look_again(self, session: Session) -> None:
        """At the checkout and the ledger; that costs no request."""
        self.session = session.with_snapshot(session.pr)

    def _try(self, attempt: object, name: str) -> None:
        self._tries[attempt] += 1
        if self._tries[attempt] > MOST_TRIES:
            raise Halt("stopped", f"Trying {name} {MOST_TRIES} times led nowhere.")

    def _fix_or_answer(self, action: str) -> None:
        session, local = self.session, self.session.require_local()
        if local.relation == "behind":
            self._try(("pull", session.pull.head), "to update the checkout")
            self.ctx.say("Updating the checkout, which is behind the pull request.")
            local.git.text(*shlex.split(local.pull_command("-q", "--ff-only", "--no-rebase"))[1:])
            self.session = session.reread()
        elif action in ("fix", "answer") and self._replies(session):
            self._answer()
        else:
            work = fixer.work_list(session)
            for name in fixer.ids_of(work) or ["CI"]:
                self._try((name, session.pull.head), f"to settle {name}")
            self._repairs = 0
            self.fixer.fix(session, work)
            self.session = session.reread()
            if action == "fix_ci" and not self.desk.edits and self.session.require_local().head == local.head:
                reason = f"CI fails, and {self.plan.agent.name} found nothing to change."
                raise Halt("stopped", reason, "If the check is unrelated, add --ignore-check NAME.")

    def _replies(self, session: Session) -> list[Reply]:
        """With those that an interrupted run posted and did not resolve."""
        half_done = [(item.finding.id, item.answer) for item in session.open_items if item.half_answered]
        posted = {name: Reply(name, answer.decision, answer.reason) for name, answer in half_done if answer}
        return [*posted.values(), *(reply for reply in self.desk.replies(session) if reply.id not in posted)]

    def _answer(self) -> None:
        with sessions.locked(self.ctx, self.session.given) as session:
            replies = self._replies(session)
            self._try(("answer", session.pull.head, *replies), "to answer")
            result = answering.answer(session, replies)
        if result["status"] == "refused":
            if "refused" not in result:
                raise Halt("stopped", result["next"]["reason"], *result["next"]["options"])
            for entry in result["refused"]:  # these go back to the agent, and the rest are posted next
                self.desk.decisions.pop(entry["id"], None)
        else:
            self.desk.answered()
            counts = Counter(reply.decision.replace("_", " ") for reply in replies)
            self.ctx.say(f"Answered: {', '.join(f'{number} {decision}' for decision, number in counts.items())}.")
        self.session = session.reread()

    def _verify(self) -> None:
        ctx, session, git = self.ctx, self.session, self.ctx.checkout
        assert session.profile, "without one, the step is choose_profile"
        runner = Runner(git.root, ctx.env, verification.log_folder(ctx.ledger, git), ctx.clock, ctx.say)
        try:
            outcome = verification.perform(git, ctx.ledger, runner, session.profile, session.run, {})
        finally:
            self.desk.adopt(session, list(self.desk.edits))  # a formatter may have rewritten them
        self._look_again(session)
        if outcome.blocking:
            failed = [{"command": r.check.command, "status": r.status, "output": r.tail} for r in outcome.blocking]
            names = words.listing([result.check.name for result in outcome.blocking])
            logs = (f"See {result.log}" for result in outcome.blocking)
            self._repair(f"The checks fail: {names}.", {"failed_checks": failed}, *logs)
        elif outcome.rewrote:
            self._try(("rewrite", session.pull.head), "the checks, which rewrite files each time,")
        else:
            ctx.say("The checks passed.")

    def _commit(self) -> None:
        session, before = self.session, self.desk.look(self.session)
        done = commits.make(session, list(before), self.desk.subject, self.plan.agent.name) if before else None
        if done is None:
            raise Halt("stopped", (session.gate and session.gate.refusal) or "There is nothing to commit.")
        if not done.code:
            self.desk.committed()
        self.desk.adopt(session, list(before))  # a hook may have rewritten them, and then they are checked again
        self._look_again(session)
        if done.code and self.desk.edits == before:
            said = f"{done.text}{done.err}".strip()[-3000:]
            self._repair(f"git commit failed: {words.one_line(said, 200)}", {"git_commit_failed": said})
        elif self.desk.edits:
            self._try(("hook", session.pull.head), "to commit, with hooks that rewrite files each time,")

    def _push(self) -> None:
        with sessions.locked(self.ctx, self.session.given) as session:
            result = pushing.push(session)
        self.session = session.reread()
        if result["status"] == "tests_weakened":
            self._repair(result["message"], {"tests_weakened": result["weakened"]}, *result["next"]["options"])
        else:
            self.ctx.say(result["message"])

    def _repair(self, problem: str, obstacle: Json, *options: str) -> None:
        check_ready(self.session, self.desk, "verify")
        if self._repairs < self.plan.max_repairs:
            self._repairs += 1
            name = self.plan.agent.name
            self.ctx.say(f"{problem} Back to {name} (repair {self._repairs} of {self.plan.max_repairs}).")
            if self.fixer.repair(self.session, obstacle):
                self._look_again(self.session)
                return
        raise Halt("stopped", f"{problem} The work is left in {self.ctx.checkout.root}.", *options)

    def _request(self) -> None:
        with sessions.locked(self.ctx, self.session.given) as session:
            self.ctx.say(requesting.request(session)["message"])
        self.session = session.reread()

    def _wait(self) -> None:
        """For all of them, so that one round deals with everything that they find."""
        ctx, deadline = self.ctx, self.ctx.clock.now() + self.plan.max_wait
        while self.session.lagging or self.session.roster.moving("wait", "cool_down"):
            if (left := deadline - ctx.clock.now()) <= 0:
                reason = f"The reviewers have not answered within {duration(self.plan.max_wait)}."
                raise Halt("waiting", reason, "Run the same command again to carry on.", action="wait")
            result = waiting.wait(self.session, min(left, _WAIT_AT_A_TIME))
            self.session = waiting.patiently(self.session.reread, ctx, deadline)
            if result["status"] != "waiting":
                ctx.say(result["message"])
                return

    def _close(self, status: str) -> Json:
        session, judged = self.session, {}
        if opinions.due(session.settings, session.tally.used, True):
            everything = listing.fetch(session, include_resolved=True)
            self.ctx.say(
                opinions.judge(self.ctx, opinions.options(session.settings.get("judge")), everything)["message"]
            )
            keys = ("id", "path", "line", "title", "decision", "judge")
            judged = {"judged": [{key: f[key] for key in keys if key in f} for f in everything["findings"]]}
        closed = lifecycle.post_receipt(self.ctx, session.given, finish=True)
        if closed["status"] == "error":
            return closed
        done = status == "ok" and closed["state"] == "DONE"  # a review may have come in at the last moment
        return {**closed, **listing.overview(session), **judged, "status": "ok" if done else "stopped"}
