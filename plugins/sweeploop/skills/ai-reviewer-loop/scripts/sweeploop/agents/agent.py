"""What an agent is, what it answers, and how it fails."""

from __future__ import annotations

from typing import Literal, NamedTuple

from sweeploop import words
from sweeploop.errors import ServiceError, UsageError
from sweeploop.model import Json

Access = Literal["read", "run", "edit"]
KINDS = ("claude", "codex", "command")
DEFAULT_TIMEOUT = 1800.0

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
    timeout_seconds: float = DEFAULT_TIMEOUT

    def program(self) -> tuple[str, ...]:
        return self.command or (self.kind,)

    def arguments(self, *defaults: str) -> list[str]:
        return [*(defaults if self.args is None else self.args), *self.extra_args]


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
    if not isinstance(entry, dict):
        raise _invalid(where, 'must be an object, such as {"agent": "codex"}')
    kind = str(entry.get("agent")).strip().lower()
    if kind not in KINDS:
        raise _invalid(f"{where}.agent", "must be claude, codex or command")
    for key in ("name", "model"):
        if entry.get(key) is not None and not (isinstance(entry[key], str) and entry[key].strip()):
            raise _invalid(f"{where}.{key}", "must be text")
    timeout = DEFAULT_TIMEOUT if entry.get("timeout_seconds") is None else entry["timeout_seconds"]
    if type(timeout) not in (int, float) or not 0 < timeout <= 86_400:
        raise _invalid(f"{where}.timeout_seconds", "must be a number of seconds, above 0 and at most 86400")
    command, args, extra_args = (_words(entry, key, where) for key in ("command", "args", "extra_args"))
    if kind == "command" and not (command and command[0]):
        raise _invalid(f"{where}.command", 'must name the program to run, such as ["my-agent", "--json"]')
    for word in (*(args or ()), *(extra_args or ())):
        if word.partition("=")[0] in _RESERVED.get(kind, "").split():
            raise UsageError(
                "bad_config",
                f"{where} cannot pass {word} to {kind}: sweeploop sets that itself, to keep the agent isolated.",
                'Remove it. To run the program on terms of your own, use a "command" agent.',
            )
    return Agent(entry.get("name") or kind, kind, entry.get("model"), command or (), args, extra_args or (), timeout)


def _words(entry: Json, key: str, where: str) -> tuple[str, ...] | None:
    value = entry.get(key)
    if value is None:
        return None
    if not (isinstance(value, list) and all(isinstance(word, str) and "\0" not in word for word in value)):
        raise _invalid(f"{where}.{key}", 'must be a list with one string for each word, such as ["a", "--b"]')
    return tuple(value)


def _invalid(where: str, problem: str) -> UsageError:
    return UsageError("bad_config", f"{where} {problem}.", "Correct that setting, then try again.")
