"""Run the whole loop with no chat, calling an agent only to fix and decide.

The agent edits the checkout and has no GitHub credentials. sweeploop runs the checks, commits, pushes, answers and
asks for the next review, under the same cap, gate and brake. Ctrl+C stops it, and the same command resumes.

Give --pr several times to work on several pull requests side by side, each in a worktree of its own.

Example:
  sweeploop run-loop --agent claude
  sweeploop run-loop --agent codex --pr 12 --pr 15 --setup "npm ci"
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from sweeploop.commands import flags
from sweeploop.errors import UsageError
from sweeploop.model import Json
from sweeploop.report.unattended import page as text  # noqa: F401

if TYPE_CHECKING:
    from sweeploop.agents import Agent
    from sweeploop.context import Context


class _Store(argparse.Action):
    """Stores a flag's value, and keeps every --pr, which the other commands take once."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, value: Any, flag: str | None = None) -> None:
        setattr(namespace, self.dest, value)
        if self.dest == "pr":
            namespace.prs = [*namespace.prs, value]


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.register("action", None, _Store)
    parser.set_defaults(prs=[])
    agent = parser.add_argument_group("the agent")
    agent.add_argument("--agent", required=True, type=str.lower, choices=("claude", "codex", "command"))
    agent.add_argument("--model", type=flags.reason, help="default: the agent's own")
    agent.add_argument("--command", metavar="TEXT", help="the program: it reads a brief on stdin and prints JSON")
    agent.add_argument("--agent-arg", action="append", metavar="WORD", help="pass on, as --agent-arg=--x; repeatable")
    for group, flag, kind, default, purpose in (
        (agent, "--agent-timeout", flags.seconds, 1800, "seconds for one turn"),
        (agent, "--max-repairs", flags.whole_number, 2, "times a round that failed checks go back to it"),
        (parser, "--timeout", flags.seconds, 10800, "seconds to wait for one review"),
        (parser, "--jobs", flags.whole_number, 4, "pull requests at a time"),
    ):
        group.add_argument(flag, type=kind, default=default, metavar="N", help=f"{purpose} (default: {default})")
    parser.add_argument("--worktree", action="store_true", help="leave this checkout alone, even if it is the branch's")
    parser.add_argument("--setup", metavar="COMMAND", help="run in each new worktree, to install what the checks need")
    flags.dry_run(parser)
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.scope import Scope
    from sweeploop.unattended import lanes, running
    from sweeploop.unattended.plan import Plan

    plan = Plan(_agent(args, ctx), args.max_repairs, args.timeout, args.worktree, args.setup, args.dry_run)
    if len(names := list(dict.fromkeys(args.prs))) > 1:
        return lanes.run(ctx, Scope.of(args), plan, names, max(1, args.jobs))
    return running.run(ctx, Scope.of(args), plan)


def exit_code(result: Json, args: argparse.Namespace) -> int:
    """Of several, the gravest: a failure, then bad usage, then a stop, then a wait."""
    if "runs" in result:
        return max((exit_code(one, args) for one in result["runs"]), key=(0, 4, 1, 2, 3).index)
    if result["status"] == "error":
        return int(result["error"]["exit_code"])
    return {"ok": 0, "dry_run": 0, "waiting": 4}.get(result["status"], 1)


def _agent(args: argparse.Namespace, ctx: Context) -> Agent:
    from sweeploop import agents

    command = _words(args.command or "")
    if args.agent == "command" and not command:
        raise UsageError("bad_usage", "--agent command needs a program.", 'Add --command "my-agent --json".')
    if not 0 < args.agent_timeout <= 86_400:
        raise UsageError("bad_usage", "--agent-timeout must be above 0 and at most 86400.", "Give it in seconds.")
    entry = {"agent": args.agent, "model": args.model, "command": command, "extra_args": args.agent_arg}
    name = command[0].replace("\\", "/").rpartition("/")[2] if args.agent == "command" else None
    agent = agents.from_settings({**entry, "name": name, "timeout_seconds": args.agent_timeout}, "--agent-arg")
    found = agents.available(agent, ctx.env)
    if not found.ok:
        raise UsageError("no_agent", found.detail, found.fix)
    if found.fix:
        ctx.say(f"{found.detail} {found.fix}")
    return agent


def _words(command: str) -> list[str]:
    import shlex
    import sys

    try:
        return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
    except ValueError as error:
        raise UsageError("bad_usage", f"--command cannot be read: {error}.", "Check its quotes.") from error
