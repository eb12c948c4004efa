"""One turn of the agent: asking it, undoing what it may not do, and taking its answer onto the desk."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from sweeploop import agents, clones, words
from sweeploop.errors import ServiceError, UsageError
from sweeploop.ledger import notes
from sweeploop.loop.actions import answering, batches
from sweeploop.loop.actions.batches import Ruling
from sweeploop.loop.state.session import Session
from sweeploop.model import Json
from sweeploop.unattended import briefs, commits
from sweeploop.unattended.desk import Desk
from sweeploop.verify import borrowing, keeping
from sweeploop.verify.belongings import Belongings


class Conversation:
    def __init__(self, agent: agents.Agent, desk: Desk, log: Path) -> None:
        self.agent, self.desk, self.log = agent, desk, log
        self.spent: list[agents.Usage] = []
        self._thread: str | None = None

    def begin_again(self) -> None:
        self._thread = None

    def turn(self, session: Session, task: str, work: Json, due: Sequence[str] = ()) -> Json:
        """`due` are the findings that need a decision. An answer that cannot be used is asked for once more."""
        claimed = [] if due else list(self.desk.edits)
        self.desk.unfinished = True
        self.desk.save()
        try:
            return self._hear(session, briefs.write(session, task, work), due, claimed, last_try=False)
        except agents.BadOutput as bad:
            session.ctx.say(f"{bad.message} Asking once more.")
            again = briefs.write(session, briefs.again(task, bad.problem), work)
            return self._hear(session, again, due, claimed, last_try=True)

    def _hear(self, session: Session, brief: str, due: Sequence[str], claimed: list[str], *, last_try: bool) -> Json:
        head = session.ctx.checkout.head()
        try:
            answer = self._ask(session, brief)
        finally:  # even when it was cut off, so that a rerun knows these edits for the agent's
            _put_right(session, head)
            self.desk.adopt(session)
        if "changed_files" in answer:
            named = [_relative(path, session.ctx.checkout.root) for path in answer["changed_files"]]
            self._take_only(session, [*claimed, *named], last_try)
        rulings = self._proven(session, self._rulings(answer, due), last_try)
        self.desk.subject = self.desk.subject or answer.get("commit_subject", "")
        self.desk.decide(session, rulings)
        change = words.one_line(answer.get("behaviour_change", ""), 600)
        if change:
            notes.record(session.ctx.ledger, session.url, session.run, notes.Note("behaviour", change, change))
        return answer

    def _take_only(self, session: Session, named: list[str], last_try: bool) -> None:
        """In the user's checkout the other changes may be theirs, so the driver refuses. In our clone they go."""
        git, others = session.ctx.checkout, self.desk.adopt(session, named)
        if others and not last_try:
            problem = f"{words.listing(others, 20)} changed too. List what you changed; leave the rest as it is"
            raise agents.BadOutput(self.agent.name, problem)
        if others and clones.source_of(git):
            session.ctx.say(f"Leaving out {words.listing(others)}, which {self.agent.name} did not name.")
            git.text("stash", "push", "-q", "--include-untracked", "--", *(f":(literal){path}" for path in others))

    def _rulings(self, answer: Json, due: Sequence[str]) -> list[Ruling]:
        """The agent speaks only about the findings that it was given."""
        try:
            rulings = batches.from_json(answer)
        except UsageError as error:
            raise agents.BadOutput(self.agent.name, error.problem.removesuffix(".")) from error
        given = {ruling.id for ruling in rulings}
        missing = [name for name in due if name not in given]
        if missing:
            raise agents.BadOutput(self.agent.name, f"it has no decision on {words.listing(missing, 50)}")
        return [ruling for ruling in rulings if ruling.id in due or ruling.id in self.desk.decisions]

    def _proven(self, session: Session, rulings: list[Ruling], last_try: bool) -> list[Ruling]:
        """With nothing left to push, what would be refused now will be refused for good."""
        now = session.with_snapshot(session.pr)
        if now.uncommitted or now.require_local().relation != "same":
            return rulings
        refused = answering.answer(now, rulings, dry_run=True).get("refused", [])
        if refused and not last_try:
            first = refused[0]
            raise agents.BadOutput(self.agent.name, f"the answer to {first['id']} is refused. {first['reason']}")
        doubted = {entry["id"] for entry in refused}
        kept = [ruling for ruling in rulings if ruling.id not in doubted]
        doubt = "The agent called this settled, but no change bears that out."
        return [*kept, *(Ruling(name, "needs_human", doubt) for name in sorted(doubted))]

    def _ask(self, session: Session, brief: str) -> Json:
        ctx, git = session.ctx, session.ctx.checkout
        ctx.clock.sleep(0)  # where a lane learns of Ctrl+C
        env = borrowing.Redirection.to(git, git.root).env(ctx.env)
        env["GIT_COMMITTER_EMAIL"] = commits.AGENTS_ADDRESS
        try:
            reply = agents.ask(
                self.agent,
                brief,
                briefs.SCHEMA,
                cwd=git.root,
                env=env,
                access="edit",
                resume=self._thread,
                log=self.log,
            )
        except agents.BadOutput as bad:
            self._thread = bad.session
            self.spent.append(bad.usage)
            raise
        except ServiceError as error:
            if error.code != "agent_cannot_resume" or not self._thread:
                raise
            self._thread = None  # every brief stands on its own
            return self._ask(session, brief)
        self._thread = reply.session
        self.spent.append(reply.usage)
        return reply.data


def _put_right(session: Session, head: str) -> None:
    """Whatever the agent did, the user's work from before the run is neither committed nor gone."""
    ctx, git = session.ctx, session.ctx.checkout
    commits.undo_agents(git, head)
    if session.run:
        for restored in keeping.restore(Belongings(git, ctx.ledger, session.run)):
            ctx.say(restored)


def _relative(path: str, root: Path) -> str:
    whole = Path(os.path.normpath(root / path))
    return whole.relative_to(root).as_posix() if whole.is_relative_to(root) else path
