"""Update the one receipt comment; with --finish, close the run too.

Example:
  sweeploop post-receipt --finish --note "Empty reports now total 0 rather than raising."
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop.commands import flags
from sweeploop.model import Json
from sweeploop.report.answers import receipt as text  # noqa: F401

if TYPE_CHECKING:
    from sweeploop.context import Context


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--finish", action="store_true", help="close the run, as DONE or STOPPED")
    parser.add_argument("--note", type=flags.reason, metavar="TEXT", help="a behaviour change that tests may not cover")
    flags.dry_run(parser)
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.actions import closing
    from sweeploop.loop.state.scope import Scope

    return closing.post_receipt(ctx, Scope.of(args), finish=args.finish, note=args.note, dry_run=args.dry_run)
