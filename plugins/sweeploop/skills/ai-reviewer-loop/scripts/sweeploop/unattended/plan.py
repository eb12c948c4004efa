"""What the user asked for, and the ways in which a run ends early."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Literal, NamedTuple

from sweeploop.agents import Agent
from sweeploop.model import Json
from sweeploop.step import Action, Option, Step

HaltStatus = Literal["stopped", "refused", "waiting", "no_profile", "no_reviewer"]


class Plan(NamedTuple):
    agent: Agent
    max_repairs: int
    max_wait: float
    apart: bool  # work in a clone of our own, even if the checkout is the branch's
    setup: str | None
    reread: bool
    watch: bool
    dry_run: bool
    while_idle: Callable[[], AbstractContextManager[None]] = nullcontext  # around a watch's wait


class Halt(Exception):
    """Only a person can go on from here. `stopped` closes the run with its receipt; the others leave it to resume."""

    def __init__(self, status: HaltStatus, reason: str, *options: str | Option, action: Action = "ask_user") -> None:
        super().__init__(reason)
        self.status, self.reason = status, reason
        self._action = action
        self._options = tuple(Option(option) if isinstance(option, str) else option for option in options)

    def next_step(self) -> Json:
        """Without the reason, which is the result's message."""
        return Step(self._action, "", options=self._options).as_json("run_loop")
