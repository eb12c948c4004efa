"""What the agent, the faults and the world share during one schedule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Protocol

from simulation.programs import Programs
from simulation.scene import Scene
from simulation.scheduler import Scheduler
from simulation.witness import Witness
from standin import shop
from standin.github import GitHub
from standin.user import User
from standin.wire import Json

START = 1_800_000_000.0


class RunScript(Protocol):
    def __call__(self, user: User, script: str, *args: str, stdin: object = "") -> Json:
        """The command's result; empty if it failed or was killed."""


@dataclass
class Process:
    user: User
    argv: Sequence[str]
    stdin: object
    killed: bool = False
    head_read: str = ""
    # At each of its full reads: why the pull request was not clean, and who had not seen its head.
    doubts: list[str | None] = field(default_factory=list)
    unreviewed: list[str | None] = field(default_factory=list)


class Stage:
    def __init__(self, github: GitHub, seed: int) -> None:
        self.github, self.seed, self.rng = github, seed, Random(seed)
        self.scheduler, self.programs = Scheduler(github.clock), Programs()
        self.scene, self.pr = Scene.drawn(self.rng), shop.open_pr(github)
        self.story = [f"Seed {seed}: {self.scene}."]
        self.witness = Witness(self.pr, self.scene.stage(self.pr, self.rng), self.scene)
        self.machines: list[User] = []
        self.lost_machines: list[User] = []

    def tell(self, line: str) -> None:
        line = line.replace(str(self.github.root), "")
        self.story.append(f"{self.scheduler.now() - START:7.1f}  {line}")
