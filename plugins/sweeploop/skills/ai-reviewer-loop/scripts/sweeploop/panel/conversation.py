"""One agent's turn: asking, asking once more, and saving the outcome with what it cost."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from sweeploop import agents
from sweeploop.agents import BadOutput, Reply, Usage
from sweeploop.errors import ServiceError
from sweeploop.ledger import Ledger
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import Turn
from sweeploop.model import Json
from sweeploop.panel import briefing, drafts, workspace
from sweeploop.panel.settings import Seat

if TYPE_CHECKING:
    from sweeploop.panel.sitting import Sitting


class Conversation:
    def __init__(self, sitting: Sitting, seat: Seat, before: Turn | None) -> None:
        self.sitting, self.seat = sitting, seat
        now = sitting.ctx.clock.now()
        turn = before or Turn(sitting.round.id, seat.role, seat.name, seat.agent.kind, "running", now)
        self.turn = turn._replace(agent=seat.agent.kind, state="running", started_at=now, finished_at=None)
        self.worktree = sitting.space.worktree(seat.role, seat.name, sitting.case.head)
        if seat.agent.kind == "command":
            sitting.space.revert_agent_files(self.worktree, sitting.case.base)
        self.retry = briefing.template(sitting.ctx, "retry")
        self.format = briefing.template(sitting.ctx, "format")

    def hold(self, fresh: str, resumed: str, session: str | None, object_to: Callable[[Json], str] | None) -> Json:
        """Runs in a thread, so it has a connection of its own."""
        with contextlib.closing(Ledger(self.sitting.ledger.folder)) as ledger:
            store.save_turn(ledger, self.turn)
            try:
                reply = self._draft(fresh, resumed, session, object_to)
                self.turn = self.turn._replace(
                    state="done",
                    head=self.sitting.case.head,
                    model=reply.model,
                    session=reply.session,
                    draft=reply.data,
                )
                return reply.data
            finally:
                state = "done" if self.turn.state == "done" else "failed"
                store.save_turn(ledger, self.turn._replace(state=state, finished_at=self.sitting.ctx.clock.now()))

    def _draft(self, fresh: str, resumed: str, session: str | None, object_to: Callable[[Json], str] | None) -> Reply:
        """An answer that cannot be used is asked for once more."""
        first = None
        try:
            first = self._ask(fresh, resumed, session)
            problem, session = object_to(first.data) if object_to else "", first.session
        except BadOutput as bad:
            problem, session = f"{bad.problem[0].upper()}{bad.problem[1:]}.", bad.session
        if first and not problem:
            return first
        again = briefing.fill(self.retry, {"problem": problem, "format": self.format})
        try:
            return self._ask(f"{fresh}\n{again}", again, session)
        except ServiceError:
            if first is None:
                raise
            return first  # it is well formed, so the user can still mend it by hand

    def _ask(self, fresh: str, resumed: str, session: str | None) -> Reply:
        sitting, agent = self.sitting, self.seat.agent
        try:
            reply = agents.ask(
                agent,
                resumed if session else fresh,
                drafts.schema(checked=self.seat.role == "checker", loose=agent.kind == "command"),
                cwd=self.worktree,
                env=sitting.ctx.env,
                access="run" if sitting.case.access == "run" else "read",
                resume=session,
                log=workspace.log_file(sitting.space.folder, sitting.round.id, self.seat.role, agent.name),
                readable=[sitting.space.context],
            )
        except BadOutput as bad:
            self._count(bad.usage)
            raise
        except ServiceError as error:
            if session and error.code == "agent_cannot_resume":
                return self._ask(fresh, resumed, None)
            raise
        self._count(reply.usage)
        return reply._replace(data=drafts.tidy(reply.data, self.worktree))

    def _count(self, usage: Usage) -> None:
        turn = self.turn
        self.turn = turn._replace(
            input=turn.input + usage.input, cached=turn.cached + usage.cached, output=turn.output + usage.output
        )
