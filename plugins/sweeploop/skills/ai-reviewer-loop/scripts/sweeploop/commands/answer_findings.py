"""Record decisions, reply to the findings, and resolve their threads.

Decisions are fixed (once the fix is pushed), declined and deferred (with a reason), and needs_human
(stays open). The whole batch is checked first, and running it again posts nothing twice.

A replies file (- for stdin) has one rule a line: ID DECISION|reply, path:line|reply,
path:line~fragment|reply, path:*|reply or *|reply.

Example:
  echo '{"answers": [{"id": "3f9a1c2e", "decision": "fixed", "reply": "Bound."}]}' | sweeploop answer-findings
  sweeploop answer-findings --replies replies.txt --set declined
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop import words
from sweeploop.commands import flags
from sweeploop.errors import UsageError
from sweeploop.model import DECISIONS, Json
from sweeploop.report.loop import answered as text  # noqa: F401

if TYPE_CHECKING:
    from sweeploop.context import Context


def arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--input", metavar="FILE", help="the answers as JSON (default: stdin)")
    source.add_argument("--replies", metavar="FILE", help="the answers as a replies file")
    source.add_argument("--tidy", action="store_true", help="resolve the threads that a maintainer declined")
    parser.add_argument("--set", type=words.as_key, choices=DECISIONS, help="for --replies (default: fixed)")
    flags.dry_run(parser)
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop import answering, batches, replies_file
    from sweeploop.loop import session as sessions
    from sweeploop.loop.scope import Scope

    if args.set and not args.replies:
        raise UsageError("bad_usage", "--set goes with --replies.", "In JSON, give each answer its own decision.")
    rules = replies_file.read(ctx.read_input(args.replies), args.set or "fixed") if args.replies else None
    batch = [] if rules or args.tidy else batches.from_json(ctx.read_json(args.input))
    with sessions.locked(ctx, Scope.of(args), dry_run=args.dry_run) as session:
        if args.tidy:
            return answering.tidy(session, dry_run=args.dry_run)
        if rules:
            batch = replies_file.apply(session, rules)
        return answering.answer(session, batch, dry_run=args.dry_run)
