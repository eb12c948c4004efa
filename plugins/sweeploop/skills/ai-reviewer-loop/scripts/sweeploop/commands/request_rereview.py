"""Ask the reviewers to look at this head, if a round is left.

Each is asked once a head. Asking them all is one round, and a reviewer's first review is free.

Example:
  sweeploop request-rereview
  sweeploop request-rereview --reviewer lintling --review-trigger-mention "@lintling review"
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop.commands import flags
from sweeploop.model import Json
from sweeploop.report.loop import status as text  # noqa: F401

if TYPE_CHECKING:
    from sweeploop.context import Context


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--retry", action="store_true", help="on the user's word, ask a blocked reviewer again")
    flags.dry_run(parser)
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.actions import requesting
    from sweeploop.loop.state import session as sessions
    from sweeploop.loop.state.scope import Scope

    with sessions.locked(ctx, Scope.of(args), dry_run=args.dry_run) as session:
        return requesting.request(session, retry=args.retry, dry_run=args.dry_run)
