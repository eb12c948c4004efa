"""One agent's turn: asking, asking once more, and saving the outcome with what it cost."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from sweeploop import agents
from sweeploop.agents import BadOutput, Reply, Usage
from sweeploop.context import Context
from sweeploop.errors import ServiceError
from sweeploop.ledger import Ledger
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import Round, Turn
from sweeploop.model import Json
from sweeploop.panel import briefing, drafts, workspace
from sweeploop.panel.dossier import Case
from sweeploop.panel.settings import Seat


class Room(NamedTuple):
    """Where a round takes place."""

    ctx: Context
    ledger: Ledger
    space: workspace.Workspace
    case: Case
    round: Round


class Conversation:
    def __init__(self, room: Room, seat: Seat, before: Turn | None) -> None:
        self.room, self.seat = room, seat
        now = room.ctx.clock.now()
        turn = before or Turn(room.round.id, seat.role, seat.name, seat.agent.kind, "running", now)
        self.turn = turn._replace(agent=seat.agent.kind, state="running", started_at=now, finished_at=None)
        self.worktree = room.space.worktree(seat.role, seat.name, room.case.head)
        if seat.agent.kind == "command":
            room.space.revert_agent_files(self.worktree, room.case.base)
        self.retry = briefing.template(room.ctx, "retry")
        self.format = briefing.template(room.ctx, "format")

    def run(
        self, fresh: str, resumed: str = "", session: str | None = None, object_to: Callable[[Json], str] | None = None
    ) -> Json:
        """The agent's draft. Its brief is `resumed` if `session` can be resumed, else `fresh`.

        `object_to` says what is wrong with a well-formed draft. This runs in a thread, so it opens its own ledger.
        """
        with contextlib.closing(Ledger(self.room.ledger.folder)) as ledger:
            store.save_turn(ledger, self.turn)
            try:
                reply = self._draft(fresh, resumed, session, object_to)
                self.turn = self.turn._replace(
                    state="done",
                    head=self.room.case.head,
                    model=reply.model,
                    session=reply.session,
                    draft=reply.data,
                )
                return reply.data
            finally:
                state = "done" if self.turn.state == "done" else "failed"
                store.save_turn(ledger, self.turn._replace(state=state, finished_at=self.room.ctx.clock.now()))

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
        room, agent = self.room, self.seat.agent
        try:
            reply = agents.ask(
                agent,
                resumed if session else fresh,
                drafts.schema(checked=self.seat.role == "checker", loose=agent.kind == "command"),
                cwd=self.worktree,
                env=room.ctx.env,
                access="run" if room.case.access == "run" else "read",
                resume=session,
                log=workspace.log_file(room.space.folder, room.round.id, self.seat.role, agent.name),
                readable=[room.space.context],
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
