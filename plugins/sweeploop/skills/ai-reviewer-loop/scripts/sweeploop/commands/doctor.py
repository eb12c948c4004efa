"""Check all that the loop needs, and say how to mend what is not there.

It looks at Python, git, gh, the sandbox, the ledger, the settings, the sign-in and its permissions, the profile,
the hooks and the judge. It changes nothing, and exits 1 if something that the loop needs is broken.

Example:
  sweeploop doctor --probe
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
    flags.pull_request(parser)
    parser.add_argument("--probe", action="store_true", help="also have the judge judge one made-up finding")


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.doctor import examination
    from sweeploop.loop.scope import Scope

    return examination.examine(ctx, Scope.of(args), probe=args.probe)


def text(result: Json, style: Style) -> str:
    from sweeploop.report import health

    return health.page(result, style)
