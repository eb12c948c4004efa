"""What an agent is, what it answers, and how it fails."""

from __future__ import annotations

from typing import Literal, NamedTuple

from sweeploop import fields, sections, words
from sweeploop.errors import ServiceError, UsageError
from sweeploop.model import Json

Access = Literal["read", "run", "edit"]

# Flags that would undo an agent's isolation, or change the output that we read.
_RESERVED = {
    "claude": "--dangerously-skip-permissions --allow-dangerously-skip-permissions --permission-mode --tools "
    "--allowedTools --allowed-tools --settings --setting-sources --output-format --json-schema "
    "--resume -r --continue -c --",
    "codex": "--dangerously-bypass-approvals-and-sandbox --yolo --dangerously-bypass-hook-trust --approve-for-me "
    "--trust --sandbox -s --cd -C --json --output-schema --",
}


class Agent(NamedTuple):
    name: str
    kind: str
    model: str | None = None
    command: tuple[str, ...] = ()  # for claude and codex, where the program is if not on PATH
    args: tuple[str, ...] | None = None  # None: the adapter's defaults
    extra_args: tuple[str, ...] = ()
    timeout_seconds: float = sections.AGENT["timeout_seconds"].default

    def program(self) -> tuple[str, ...]:
        return self.command or (self.kind,)

    def arguments(self, *defaults: str) -> list[str]:
        if self.args is None:
            return [*defaults, *self.extra_args]
        return [*self.args, *self.extra_args]


class Usage(NamedTuple):
    """Tokens of one call. `input` leaves out `cached`, so the three add up."""

    input: int = 0
    cached: int = 0
    output: int = 0


class Reply(NamedTuple):
    data: Json
    session: str | None = None  # opaque: keep it whole and pass it as `resume`; None if there is no resuming
    model: str | None = None
    usage: Usage = Usage()


class BadOutput(ServiceError):
    """The agent finished, but its answer does not fit. Asking again with `problem`, in `session`, often mends it."""

    def __init__(self, name: str, problem: str, session: str | None = None, usage: Usage | None = None) -> None:
        message = f"The answer of {name} cannot be used: {problem}."
        super().__init__("agent_bad_output", message, "Try again. If it persists, try another model.")
        self._problem, self.session, self.usage = problem, session, usage or Usage()

    @property
    def problem(self) -> str:
        return self._problem


def failed(name: str, cause: str, fix: str = "") -> ServiceError:
    message = f"{name} failed: {words.one_line(cause, 500).rstrip('.')}."
    return ServiceError("agent_failed", message, fix or "Check that the agent runs and is signed in, then try again.")


def cannot_resume(name: str) -> ServiceError:
    return ServiceError("agent_cannot_resume", f"{name} cannot resume its earlier conversation.", "Start a new one.")


def from_settings(entry: Json, where: str) -> Agent:
    """`where` names the entry in errors. Keys that are not an agent's are left for the caller."""
    given = fields.read(entry, sections.AGENT, where)
    agent = Agent(
        name=given["name"] or given["agent"],
        kind=given["agent"],
        model=given["model"],
        command=given["command"] or (),
        args=given["args"],
        extra_args=given["extra_args"] or (),
        timeout_seconds=given["timeout_seconds"],
    )
    if agent.kind == "command" and not any(agent.command[:1]):
        raise fields.invalid(f"{where}.command", 'must name the program to run, such as ["my-agent", "--json"]')
    for word in agent.arguments():
        if word.partition("=")[0] in _RESERVED.get(agent.kind, "").split():
            raise UsageError(
                "bad_config",
                f"{where} cannot pass {word} to {agent.kind}: sweeploop sets that itself, to keep the agent isolated.",
                'Remove it. To run the program on terms of your own, use a "command" agent.',
            )
    return agent
