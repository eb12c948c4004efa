"""Asking any kind of agent, and finding out beforehand whether it can be asked."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from sweeploop import errors, files, process, words
from sweeploop.agents import claude, codex, command, drafts, isolation, schemas, sign_in
from sweeploop.agents.agent import Access, Agent, BadOutput, Reply
from sweeploop.agents.call import Call, locate
from sweeploop.model import Json

_ADAPTERS = {"claude": claude.ask, "codex": codex.ask, "command": command.ask}
_HELP = {"claude": (("--help",), claude.ISOLATION), "codex": (("exec", "--help"), codex.ISOLATION)}


class Availability(NamedTuple):
    ok: bool
    detail: str  # where the program is, or what is wrong
    fix: str = ""  # beside `ok`, it is advice


def ask(
    agent: Agent,
    brief: str,
    schema: Json,
    *,
    cwd: Path,
    env: Mapping[str, str],
    access: Access,
    resume: str | None = None,
    log: Path | None = None,
    readable: Sequence[Path] = (),
) -> Reply:
    """The agent's answer to `brief`, checked against `schema`.

    `read` may only look. `run` may also build and test, in a sandbox with no network that can write in `cwd`.
    `edit` is given tools to change it. None may write to git's own folder. `readable` names further folders to read,
    and `log` a file to which the agent's steps are added as they happen.

    Raises ServiceError: `agent_failed`, `agent_cannot_resume`, or `agent_bad_output` (a `BadOutput`).
    """
    signed = sign_in.of(agent, env)
    env = {**env, **signed.env}
    with files.scratch_folder() as folder, _open(log) as notes:
        barriers = isolation.barriers(cwd, env, folder)
        call = Call(agent, brief, schema, cwd, env, signed.settings, access, resume, readable, folder, barriers, notes)
        reply = _ADAPTERS[agent.kind](call)
    data = schemas.without_nulls(reply.data, schema)
    problem = schemas.problem(data, schema)
    if problem:
        raise BadOutput(agent.name, call.redact(problem), reply.session, reply.usage)
    # What an agent says may be posted, and it may have read a secret.
    return reply._replace(data=drafts.each_text(data, call.redact))


def _open(log: Path | None) -> contextlib.AbstractContextManager[IO[str] | None]:
    if log is None:
        return contextlib.nullcontext()
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        return log.open("a", encoding="utf-8", errors="replace")
    except OSError as error:
        raise errors.unwritable(log, error.strerror) from error


def available(agent: Agent, env: Mapping[str, str]) -> Availability:
    """Whether the program is there, and new enough to be isolated. It spends no tokens."""
    name, *leading = agent.program()
    program = locate(agent, env)
    if not program:
        return Availability(False, f"{name} was not found.", f"Install {name}, or give its full path as the command.")
    if agent.kind in _HELP:
        question, flags = _HELP[agent.kind]
        quiet = isolation.without_credentials(env)
        manual = process.run([program, *leading, *question], cwd=Path(program).parent, env=quiet, timeout=30).text
        missing = sorted({flag for flag in flags if flag.startswith("--") and flag not in manual})
        if missing:
            lacks = f"{program} lacks {words.listing(missing)}, by which it is kept from a checkout's own settings."
            return Availability(False, lacks, f"Update {agent.kind}.")
    if agent.kind == "claude" and not claude.can_sandbox(env):
        advice = "On Linux, install bubblewrap and socat."
        return Availability(True, f"{program} has no sandbox here, so it gets no shell to run tests in.", advice)
    return Availability(True, program)
