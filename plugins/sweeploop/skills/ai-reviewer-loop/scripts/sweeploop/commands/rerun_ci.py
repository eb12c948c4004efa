"""Run the head's failed or cancelled Actions jobs again, once a head.

It is for a failure that the branch's code did not cause, such as a flaky test or an outage.

Example:
  sweeploop rerun-ci --dry-run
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
    parser.add_argument(
        "--timeout",
        type=flags.seconds,
        default=100,
        metavar="S",
        help="seconds to wait for the rest of a job's workflow to end (default: 100)",
    )
    flags.dry_run(parser)
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.actions import rerunning
    from sweeploop.loop.state import session as sessions
    from sweeploop.loop.state.scope import Scope

    scope = Scope.of(args)
    if not args.dry_run:
        rerunning.await_workflows(sessions.load(ctx, scope), args.timeout)
    with sessions.locked(ctx, scope, dry_run=args.dry_run) as session:
        return rerunning.rerun(session, dry_run=args.dry_run)
