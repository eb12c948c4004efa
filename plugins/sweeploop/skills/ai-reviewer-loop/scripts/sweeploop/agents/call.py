"""One question to one agent, and running the program that answers it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from sweeploop import clock, process, redaction, words
from sweeploop.agents import isolation, schemas
from sweeploop.agents.agent import Access, Agent, failed
from sweeploop.errors import ServiceError
from sweeploop.model import Json


class Stream(NamedTuple):
    """What a CLI that prints JSON lines left behind."""

    code: int
    events: list[Json]
    prose: str  # every other line, from stdout or stderr

    def last(self, kind: str) -> Json:
        return next((event for event in reversed(self.events) if event.get("type") == kind), {})

    def cause(self) -> str:
        return self.prose.strip()[-400:] or f"it ended with status {self.code} and no answer"


class Call(NamedTuple):
    agent: Agent
    brief: str
    schema: Json
    cwd: Path
    env: Mapping[str, str]  # the user's own, which the agent never gets whole
    sign_in: Json  # the settings by which the user is signed in to the agent
    access: Access
    resume: str | None
    readable: Sequence[Path]
    scratch: Path
    barriers: Mapping[str, str]
    log: IO[str] | None

    def redact(self, text: str) -> str:
        return redaction.redact(text, self.env)

    def note(self, text: str) -> None:
        if self.log and not self.log.closed and text.strip():
            print(self.redact(text).rstrip(), file=self.log, flush=True)

    def failure(self, cause: str, fix: str = "") -> ServiceError:
        return failed(self.agent.name, self.redact(cause), fix)

    def run(self, arguments: Sequence[str], env: Mapping[str, str], output: IO[bytes] | None = None) -> process.Done:
        name, *leading = self.agent.program()
        program = locate(self.agent, self.env)
        if not program:
            raise self.failure(f"{name} was not found", f"Install {name}, or give its full path as the command.")
        try:
            done = process.run(
                [program, *leading, *arguments],
                cwd=self.cwd,
                env={**isolation.without_credentials(self.env), **self.barriers, **env},
                stdin=self.brief.encode(errors="replace"),
                timeout=self.agent.timeout_seconds,
                log=output,
            )
        except ServiceError as error:
            raise self.failure(error.message, error.fix) from error
        self.note(done.err)
        if done.timed_out:
            limit = clock.duration(self.agent.timeout_seconds)
            raise self.failure(f"it gave no answer within {limit}", "Give it more time, or check its connection.")
        return done

    def stream(self, arguments: Sequence[str], env: Mapping[str, str], tell: Callable[[Json], Iterable[str]]) -> Stream:
        """Run a CLI that prints events, and log what `tell` makes of each as it comes."""
        events: list[Json] = []
        prose: list[str] = []

        def follow(descriptor: int) -> None:
            with open(descriptor, encoding="utf-8", errors="replace") as lines:
                for line in lines:
                    event = schemas.parse_object(line)
                    if event is None:
                        prose.append(line)
                        told: Iterable[str] = [line]
                    else:
                        events.append(event)
                        told = tell(event)
                    for said in told:
                        self.note(words.one_line(self.redact(said), 2000))

        reading, writing = os.pipe()
        reader = threading.Thread(target=follow, args=(reading,), daemon=True)
        reader.start()
        try:
            with open(writing, "wb") as output:
                done = self.run(arguments, env, output)
        finally:
            reader.join(10)  # a daemon that the agent started may hold the pipe open for ever
        return Stream(done.code, events, "".join(prose))


def locate(agent: Agent, env: Mapping[str, str]) -> str | None:
    """The agent's program. It is never looked for in the checkout, whose content the pull request chooses."""
    name = agent.program()[0]
    if name.startswith("~/"):
        name = str(isolation.home(env) / name[2:])
    return process.which(name, env)
