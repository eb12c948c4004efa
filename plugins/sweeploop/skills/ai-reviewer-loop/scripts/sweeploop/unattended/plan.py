"""What the user asked for, and the ways in which a run ends early."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop.agents import Agent
from sweeploop.model import Json
from sweeploop.step import Action, Option, Step


class Plan(NamedTuple):
    agent: Agent
    max_repairs: int
    max_wait: float
    worktree: bool
    setup: str | None
    dry_run: bool


class Halt(Exception):
    """Only a person can go on from here. `stopped` closes the run with its receipt; the others leave it to resume."""

    def __init__(self, status: str, reason: str, *options: str | Option, action: Action = "ask_user") -> None:
        super().__init__(reason)
        self.status, self.reason = status, reason
        choices = tuple(Option(option) if isinstance(option, str) else option for option in options)
        self.step: Json = Step(action, reason, options=choices).as_json("run_loop")
