"""One agent's turn: asking, asking once more, and saving the outcome with what it cost."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from sweeploop import agents
from sweeploop.agents import BadOutput, Reply, Usage, drafts
from sweeploop.context import Context
from sweeploop.errors import ServiceError
from sweeploop.ledger import Ledger
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import AgentTurn, PanelRound
from sweeploop.model import Json
from sweeploop.panel import briefing, workspace
from sweeploop.panel.dossier import Dossier
from sweeploop.panel.settings import Seat
from sweeploop.shapes import AgentDraft
from sweeploop.sweep import stated

Objector = Callable[[AgentDraft], str]  # says what is wrong with a well-formed draft


class Room(NamedTuple):
    """Where a round takes place."""

    ctx: Context
    ledger: Ledger
    space: workspace.Workspace
    case: Dossier
    round: PanelRound


class Hearing:
    def __init__(self, room: Room, seat: Seat, before: AgentTurn | None) -> None:
        self.room, self.seat = room, seat
        now = room.ctx.clock.now()
        turn = before or AgentTurn(room.round.id, seat.role, seat.name, seat.agent.kind, "running", now)
        self.turn = turn._replace(agent=seat.agent.kind, state="running", started_at=now, finished_at=None)
        self.folder = room.space.clone(seat.role, seat.name, room.case.head)
        if seat.agent.kind == "command":
            room.space.revert_agent_files(self.folder, room.case.base)
        self.retry = briefing.template(room.ctx, "retry")
        self.format = briefing.template(room.ctx, "format")

    def run(
        self, fresh: str, resumed: str = "", session: str | None = None, object_to: Objector | None = None
    ) -> AgentDraft:
        """The agent's draft. Its brief is `resumed` if `session` can be resumed, else `fresh`.

        This runs in a thread, so it opens its own ledger.
        """
        with contextlib.closing(Ledger(self.room.ledger.folder)) as ledger:
            store.save_turn(ledger, self.turn)
            outcome: Json = {"state": "failed"}
            try:
                reply = self._usable_reply(fresh, resumed, session, object_to)
                draft = drafts.read(reply.data, self.folder)
                outcome.update(state="done", head=self.room.case.head, draft=draft)
                outcome.update(model=reply.model, session=reply.session)
                return draft
            finally:
                now = self.room.ctx.clock.now()
                store.save_turn(ledger, self.turn._replace(finished_at=now, **outcome))

    def _usable_reply(self, fresh: str, resumed: str, session: str | None, object_to: Objector | None) -> Reply:
        """An answer that cannot be used is asked for once more."""
        first = None
        try:
            first = self._ask(fresh, resumed, session)
            problem = object_to and object_to(drafts.read(first.data, self.folder))
            if not problem:
                return first
            session = first.session
        except BadOutput as bad:
            problem = f"{bad.problem[0].upper()}{bad.problem[1:]}."
            session = bad.session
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
                self._schema(),
                cwd=self.folder,
                env=room.ctx.env,
                access=room.case.access,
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
        return reply

    def _schema(self) -> Json:
        if self.seat.role == "checker":
            return drafts.schema(checked=True, loose=self.seat.agent.kind == "command")
        return drafts.schema(pattern=stated.SEARCH_SCHEMA)

    def _count(self, usage: Usage) -> None:
        self.turn = self.turn._replace(
            input=self.turn.input + usage.input,
            cached=self.turn.cached + usage.cached,
            output=self.turn.output + usage.output,
        )
