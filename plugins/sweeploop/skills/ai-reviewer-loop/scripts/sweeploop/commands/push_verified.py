"""Push HEAD, if that very tree passed the checks and a round is left.

It pushes to the pull request's own branch, never forces, and records the round first.

Example:
  sweeploop run-profile && git commit -am "Bind the key" && sweeploop push-verified
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop.commands import flags
from sweeploop.model import Json
from sweeploop.report.loop import pushed as text  # noqa: F401

if TYPE_CHECKING:
    from sweeploop.context import Context


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--accept-test-changes",
        type=flags.reason,
        metavar="REASON",
        help="on the user's word, push although tests were weakened; the reason goes in the receipt",
    )
    flags.dry_run(parser)
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop import pushing
    from sweeploop.loop import session as sessions
    from sweeploop.loop.scope import Scope

    with sessions.locked(ctx, Scope.of(args), dry_run=args.dry_run) as session:
        return pushing.push(session, accept_test_changes=args.accept_test_changes, dry_run=args.dry_run)
