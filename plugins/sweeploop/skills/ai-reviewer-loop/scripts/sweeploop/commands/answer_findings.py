"""Record decisions, reply to the findings, and resolve their threads.

Decisions are fixed (once a pushed change has touched the finding), declined and deferred (with a
reason), needs_human (stays open) and agreed (a reply to an earlier answer was no objection). For a
fix made elsewhere, give `where`: a path, or path:line. The whole batch is checked first, and
running it again posts nothing twice.

A rule, for --reply or a line of a replies file (- for stdin), is one of these:
  ID[,ID] DECISION[ where=PATH[:LINE]]|reply
  path:line|reply    path:line~fragment|reply    path:*|reply    *|reply

Example:
  sweeploop answer-findings --reply '3f9a1c2e fixed|Bound.' --reply '77b0d1aa agreed'
  echo '{"answers": [{"id": "3f9a1c2e", "decision": "fixed"}]}' | sweeploop answer-findings
  sweeploop answer-findings --replies replies.txt --set declined
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop import words
from sweeploop.commands import flags
from sweeploop.errors import UsageError
from sweeploop.model import DECISIONS, Json
from sweeploop.report.answers import answered as text  # noqa: F401

if TYPE_CHECKING:
    from sweeploop.context import Context


def arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--input", metavar="FILE", help="the answers as JSON (default: stdin)")
    source.add_argument("--reply", action="append", metavar="RULE", help="one answer; repeatable")
    source.add_argument("--replies", metavar="FILE", help="the answers as a replies file")
    source.add_argument("--tidy", action="store_true", help="resolve the threads that are settled")
    parser.add_argument(
        "--set",
        type=words.as_key,
        choices=(*DECISIONS, "agreed"),
        help="for the rules that name no decision (default: fixed)",
    )
    flags.dry_run(parser)
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.actions import answering, batches, replies_file
    from sweeploop.loop.state import session as sessions
    from sweeploop.loop.state.scope import Scope

    rules, batch = [], []
    if args.replies:
        rules = replies_file.read(ctx.read_input(args.replies), args.set or "fixed")
    elif args.reply:
        rules = replies_file.from_flags(args.reply, args.set or "fixed")
    elif args.set:
        fix = "In JSON, give each answer its own decision."
        raise UsageError("bad_usage", "--set goes with --reply or --replies.", fix)
    elif not args.tidy:
        batch = batches.from_json(ctx.read_json(args.input))
    with sessions.locked(ctx, Scope.of(args), dry_run=args.dry_run) as session:
        if args.tidy:
            return answering.tidy(session, dry_run=args.dry_run)
        if rules:
            batch = replies_file.apply(session, rules)
        by_place = any(not rule.selector.id for rule in rules)
        return answering.answer(session, batch, dry_run=args.dry_run, with_places=by_place)
