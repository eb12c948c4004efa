"""The flags that name an agent, which run_loop and check_fix share."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from sweeploop.commands import flags
from sweeploop.errors import UsageError

if TYPE_CHECKING:
    from sweeploop.agents import Agent
    from sweeploop.context import Context

LONGEST_TURN = 86_400


def add(parser: argparse.ArgumentParser, *, required: bool) -> None:
    group = parser.add_argument_group("the agent")
    group.add_argument("--agent", required=required, type=str.lower, choices=("claude", "codex", "command"))
    group.add_argument("--model", type=flags.reason, help="default: the agent's own")
    group.add_argument("--command", metavar="TEXT", help="the program: it reads a brief on stdin and prints JSON")
    group.add_argument("--agent-arg", action="append", metavar="WORD", help="pass on, as --agent-arg=--x; repeatable")
    group.add_argument(
        "--agent-timeout", type=flags.seconds, default=1800, metavar="N", help="seconds for one turn (default: 1800)"
    )


def agent(args: argparse.Namespace, ctx: Context) -> Agent:
    from sweeploop import agents

    command = _words(args.command or "")
    entry = {"agent": args.agent, "model": args.model, "command": command, "extra_args": args.agent_arg}
    if args.agent == "command":
        if not command:
            raise UsageError("bad_usage", "--agent command needs a program.", 'Add --command "my-agent --json".')
        entry["name"] = command[0].replace("\\", "/").rpartition("/")[2]
    if not 0 < args.agent_timeout <= LONGEST_TURN:
        problem = f"--agent-timeout must be above 0 and at most {LONGEST_TURN}."
        raise UsageError("bad_usage", problem, "Give it in seconds.")
    chosen = agents.from_settings({**entry, "timeout_seconds": args.agent_timeout}, "--agent-arg")
    found = agents.available(chosen, ctx.env)
    if not found.ok:
        raise UsageError("no_agent", found.detail, found.fix)
    if found.fix:
        ctx.say(f"{found.detail} {found.fix}")
    return chosen


def _words(command: str) -> list[str]:
    import shlex

    if sys.platform == "win32":
        command = command.replace("\\", "\\\\")
    try:
        return shlex.split(command)
    except ValueError as error:
        raise UsageError("bad_usage", f"--command cannot be read: {error}.", "Check its quotes.") from error
