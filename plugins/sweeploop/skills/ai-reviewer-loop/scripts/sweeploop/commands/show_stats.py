"""Show what past runs did: rounds, time, findings, and each bot's record.

It reads only this machine's ledger, so it needs no network, and it names no person.

Example:
  sweeploop show-stats --last 10
  sweeploop show-stats --all
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop.commands import flags
from sweeploop.model import Json

if TYPE_CHECKING:
    from sweeploop.context import Context
    from sweeploop.report.text import Style


def arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--repo", metavar="OWNER/NAME", help="default: the checkout's repository")
    which.add_argument("--all", action="store_true", help="every repository; the default outside a checkout")
    add_last(parser)


def add_last(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--last", type=_runs, metavar="N", help="only the N most recent runs")


def _runs(argument: str) -> int:
    if argument.startswith("-") or not flags.whole_number(argument):
        raise argparse.ArgumentTypeError("give a number of runs, 1 or more")
    return int(argument)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop import offline
    from sweeploop.report.story import stats

    chosen = stats.select(ctx.ledger, None if args.all else offline.repo(ctx, args.repo), args.last)
    figures = stats.figures(ctx.ledger, chosen, ctx.clock.now())
    message = stats.headline(figures)
    if not chosen.pulls and stats.select(ctx.ledger, None, 1).runs:
        message += " Other repositories have some: see --all."
    return {"status": "ok", "message": message, **{key: value for key, value in figures.items() if value is not None}}


def text(result: Json, style: Style) -> str:
    from sweeploop.report import stats

    return stats.page(result, style)
