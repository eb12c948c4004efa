"""Push HEAD, if that very tree passed the checks and a round is left.

It pushes to the pull request's own branch, and records the round first. It refuses commits that hold
the user's work from before the run, a secret from the environment, or a huge new file.

Example:
  sweeploop run-profile && git commit -am "Bind the key" && sweeploop push-verified
"""

from __future__ import annotations

import argparse
import os
from pathlib import Path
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
    parser.add_argument(
        "--rewrite",
        type=flags.reason,
        metavar="REASON",
        help="on the user's word, push a rebased or amended history, unless that would lose a commit's work",
    )
    parser.add_argument(
        "--include",
        action="append",
        default=[],
        metavar="PATH",
        help="on the user's word, push this file or folder although it is their own work, or is huge",
    )
    parser.add_argument(
        "--despite-auto-merge",
        action="store_true",
        help="on the user's word, push although auto-merge could take the commit before it is reviewed",
    )
    flags.dry_run(parser)
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.actions import pushing
    from sweeploop.loop.state import session as sessions
    from sweeploop.loop.state.scope import Scope

    with sessions.locked(ctx, Scope.of(args), dry_run=args.dry_run) as session:
        included = [_from_the_top(ctx, path) for path in args.include]
        consent = pushing.Consent(args.accept_test_changes, args.rewrite, included, args.despite_auto_merge)
        return pushing.push(session, consent, dry_run=args.dry_run)


def _from_the_top(ctx: Context, path: str) -> str:
    """It may be given from the current folder, or as a refusal names it."""
    root = ctx.checkout.root
    here = ctx.cwd.resolve() / path.strip()
    whole = here if here.exists() else root / path.strip()
    return Path(os.path.relpath(whole, root)).as_posix()
