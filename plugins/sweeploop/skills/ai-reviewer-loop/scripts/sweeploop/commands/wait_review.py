"""Wait until every reviewer has answered this head, or cannot; with --ci, for CI as well.

At the time limit it exits 4; run it again to carry on. Idle waiting uses no API quota.

Example:
  sweeploop wait-review --timeout 540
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
    parser.add_argument("--timeout", type=flags.seconds, default=100, metavar="S", help="seconds (default: 100)")
    parser.add_argument("--any", action="store_true", help="return at the first reviewer that has findings")
    parser.add_argument("--ci", action="store_true", help="also wait until CI has ended or failed")
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.actions import waiting
    from sweeploop.loop.state import session as sessions
    from sweeploop.loop.state.scope import Scope

    scope, deadline = Scope.of(args), ctx.clock.now() + args.timeout
    session = waiting.patiently(lambda: sessions.load(ctx, scope), ctx, deadline)
    return waiting.wait(session, deadline - ctx.clock.now(), any_reviewer=args.any, ci_too=args.ci)
