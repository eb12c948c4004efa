"""Run the whole loop with no chat, calling an agent only to fix and decide.

The agent edits the checkout and has no GitHub credentials. sweeploop runs the checks, commits, pushes, answers and
asks for the next review, under the same cap, gate and brake. Ctrl+C stops it, and the same command resumes.

Give --pr several times to work on several pull requests side by side, each in a clone of its own.

Example:
  sweeploop run-loop --agent claude
  sweeploop run-loop --agent codex --pr 12 --pr 15 --watch
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from sweeploop.commands import agent_flags, flags
from sweeploop.model import Json
from sweeploop.report.unattended import page as text  # noqa: F401

if TYPE_CHECKING:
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
    agent_flags.add(parser, required=True)
    for flag, kind, default, purpose in (
        ("--max-repairs", flags.whole_number, 2, "times a round that failed checks go back to the agent"),
        ("--timeout", flags.seconds, 10800, "seconds to wait for one review or for CI, and to --watch"),
        ("--jobs", flags.whole_number, 4, "pull requests at a time"),
    ):
        parser.add_argument(flag, type=kind, default=default, metavar="N", help=f"{purpose} (default: {default})")
    parser.add_argument(
        "--worktree", action="store_true", help="work in a clone, even if this checkout is the branch's"
    )
    parser.add_argument("--watch", action="store_true", help="stay once it is clean, and wake for a finding or red CI")
    parser.add_argument("--no-reread", action="store_true", help="do not have a fresh agent reread each fix")
    parser.add_argument(
        "--setup",
        metavar="COMMAND",
        help="install the checks' dependencies in a clone (default: borrow this checkout's)",
    )
    flags.dry_run(parser)
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.state.scope import Scope
    from sweeploop.unattended import lanes, running
    from sweeploop.unattended.plan import Plan

    plan = Plan(
        agent=agent_flags.agent(args, ctx),
        max_repairs=args.max_repairs,
        max_wait=args.timeout,
        apart=args.worktree,
        setup=args.setup,
        reread=not args.no_reread,
        watch=args.watch,
        dry_run=args.dry_run,
    )
    names = list(dict.fromkeys(args.prs))
    if len(names) > 1:
        return lanes.run(ctx, Scope.of(args), plan, names, max(1, args.jobs))
    return running.run(ctx, Scope.of(args), plan)


def exit_code(result: Json, args: argparse.Namespace) -> int:
    """Of several, the gravest: a failure, then bad usage, then a stop, then a wait."""
    if "runs" in result:
        return max((exit_code(one, args) for one in result["runs"]), key=(0, 4, 1, 2, 3).index)
    if result["status"] == "error":
        return int(result["error"]["exit_code"])
    return {"ok": 0, "dry_run": 0, "waiting": 4}.get(result["status"], 1)
