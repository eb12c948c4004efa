"""The driver's steps in the checkout: updating, merging, checking, committing and pushing.

Each takes a session, and returns the one after the step. What the gate refuses goes back to the agent.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from sweeploop import git as gits
from sweeploop import process, words
from sweeploop.loop.actions import pushing
from sweeploop.loop.rules import base
from sweeploop.loop.state import session as sessions
from sweeploop.loop.state.session import Session
from sweeploop.model import Json
from sweeploop.step import Option
from sweeploop.unattended import commits
from sweeploop.unattended.fixer import Fixer
from sweeploop.unattended.plan import Halt, Plan
from sweeploop.verify import verification
from sweeploop.verify.runner import Runner
from sweeploop.verify.worktree import Worktree


class Tries:
    """Ends a run that goes round in circles."""

    def __init__(self) -> None:
        self._counts: Counter[Hashable] = Counter()

    def count(self, what: str, *circumstances: Hashable, most: int = 3) -> None:
        attempt = (what, *circumstances)
        self._counts[attempt] += 1
        if self._counts[attempt] > most:
            raise Halt("stopped", f"Trying {what} {most} times led nowhere.")


class LocalSteps:
    def __init__(self, plan: Plan, fixer: Fixer, tries: Tries) -> None:
        self.plan, self.fixer, self.desk, self.tries = plan, fixer, fixer.desk, tries
        self._repairs = 0

    def begin_round(self) -> None:
        self._repairs = 0

    def refuse_foreign_edits(self, session: Session) -> None:
        foreign = self.desk.foreign(session)
        if foreign:
            reason = (
                f"The checkout has changes that are not the agent's: {words.listing(foreign)}. Nothing was committed."
            )
            raise Halt(
                "refused", reason, "Commit or stash them, and run it again.", "Or leave them, and add --worktree."
            )

    def update(self, session: Session) -> Session:
        self.tries.count("to update the checkout", session.pull.head)
        local = session.require_local()
        if not local.git.has_commit(session.pull.head):  # only that tells whether it was rewritten
            local.fetch()
            return session.reread()
        session.ctx.say("Updating the checkout, which is behind the pull request.")
        done = local.git.run(*local.update_arguments())
        if done.code:
            raise _why_git_refused(session, done, session.pull.head)
        return session.reread()

    def merge_base(self, session: Session) -> Session:
        local = session.require_local()
        self.tries.count("to merge the base branch", local.head)
        session.ctx.say(f"Merging {session.pull.base_branch} in.")
        self.begin_round()
        done = local.git.run(*commits.identity(session), *base.merge_arguments(local))
        if done.code and not _work(session).operation:
            raise _why_git_refused(session, done, "FETCH_HEAD")
        self.desk.adopt(session)
        return _looked_again(session)

    def resolve_conflicts(self, session: Session) -> Session:
        """A merge that the agent cannot finish is undone, so that the checkout is not left in the middle of one."""
        self.fixer.resolve(session, _work(session).conflicted)
        left = _work(session).conflicted
        if not left:
            return _looked_again(session)
        session.ctx.checkout.text("add", "--", *(f":(literal){path}" for path in self.desk.edits))
        session.ctx.checkout.text("merge", "--abort")
        self.desk.adopt(session)
        theirs = session.pull.base_branch
        reason = f"{self.fixer.name} could not resolve the conflicts with {theirs} in {words.listing(left)}."
        raise Halt("stopped", reason, f"Merge {theirs} in yourself, and run it again.")

    def verify(self, session: Session) -> Session:
        is_new_fix = self.desk.edits and self.desk.reread_on != session.pull.head
        if is_new_fix and not _work(session).operation:
            self.fixer.reread(session, with_reader=self.plan.reread)
            return _looked_again(session)
        self._count("`verify`", session)
        outcome = self._run_checks(session)
        if outcome.blocking:
            return self._after_failure(_looked_again(session), outcome)
        if outcome.rewrote:
            self.tries.count("the checks, which rewrite files each time,", session.pull.head)
        else:
            session.ctx.say("The checks passed.")
        return _looked_again(session)

    def commit(self, session: Session) -> Session:
        self._count("`commit`", session)
        before = self.desk.look(session)
        if not (before or _work(session).operation):
            raise Halt("stopped", "There is nothing to commit.")
        done = commits.make(session, self.desk.subject, self.fixer.name)
        if not done.code:
            self.desk.committed()
        self.desk.adopt(session, before)  # a hook may have rewritten them, and then they are checked again
        session = _looked_again(session)
        if done.code and self.desk.edits == before:
            said = f"{done.text}{done.err}".strip()[-3000:]
            return self._repair(session, f"git commit failed: {words.one_line(said, 200)}", {"git_commit_failed": said})
        if self.desk.edits:
            self.tries.count("to commit, with hooks that rewrite files each time,", session.pull.head)
        return session

    def push(self, session: Session) -> Session:
        self._count("`push`", session)
        with sessions.locked(session.ctx, session.given) as fresh:
            result = pushing.push(fresh)
        session = fresh.reread()
        if result["status"] == "tests_weakened":
            obstacle = {"tests_weakened": result["weakened"]}
            return self._repair(session, result["message"], obstacle, *result["next"]["options"])
        session.ctx.say(result["message"])
        return session

    def _count(self, what: str, session: Session) -> None:
        self.tries.count(what, session.pull.head, session.require_local().head, *self.desk.edits.items())

    def _run_checks(self, session: Session) -> verification.ProfileOutcome:
        ctx, git = session.ctx, session.ctx.checkout
        assert session.profile, "without one, the step is choose_profile"
        runner = Runner(git.root, ctx.env, verification.log_folder(ctx.ledger, git), ctx.clock, ctx.say)
        try:
            return verification.perform(
                git, ctx.ledger, runner, session.profile, session.run, {}, pushed=session.pull.head
            )
        finally:
            self.desk.adopt(session, self.desk.edits)  # a formatter may have rewritten them

    def _after_failure(self, session: Session, outcome: verification.ProfileOutcome) -> Session:
        failed = outcome.blocking
        names = words.listing([result.check.name for result in failed])
        logs = [f"See {result.log}" for result in failed]
        if not all(result.could_start for result in failed):
            raise Halt("stopped", f"The checks cannot start: {names}.", *logs)
        if not session.uncommitted and session.require_local().relation == "same":
            raise Halt("stopped", f"The checks fail before any change: {names}.", *logs)
        obstacle = {
            "failed_checks": [{"command": r.check.command, "status": r.status, "output": r.tail} for r in failed],
            "not_in_the_commit_so_not_seen_by_the_checks": list(outcome.trial.left_out)[:50],
        }
        return self._repair(session, f"The checks fail: {names}.", obstacle, *logs)

    def _repair(self, session: Session, problem: str, obstacle: Json, *options: str) -> Session:
        self.refuse_foreign_edits(session)
        if self._repairs < self.plan.max_repairs:
            self._repairs += 1
            session.ctx.say(f"{problem} Back to {self.fixer.name} (repair {self._repairs} of {self.plan.max_repairs}).")
            if self.fixer.repair(session, obstacle):
                return _looked_again(session)
        raise Halt("stopped", problem, f"The work is left in {session.ctx.checkout.root}.", *options)


def _why_git_refused(session: Session, done: process.Done, wanted: str) -> Exception:
    """To bring the commit `wanted` into the checkout."""
    git = session.ctx.checkout
    incoming = (git.maybe("diff", "--name-only", f"HEAD...{wanted}", "--") or "").splitlines()
    in_the_way = sorted(set(_work(session).theirs) & set(incoming))
    if not in_the_way:
        return gits.failure("pull", done)
    reason = f"Git cannot bring in new commits, which change {words.listing(in_the_way)}: you have work there."
    return Halt("refused", reason, Option("Leave it as it is, and work in a clone", "--worktree"))


def _looked_again(session: Session) -> Session:
    """At the checkout and the ledger; that costs no request."""
    return session.with_snapshot(session.pr)


def _work(session: Session) -> Worktree:
    return Worktree(session.ctx.checkout, session.ctx.ledger, session.run)
