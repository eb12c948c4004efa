"""Check all that the loop needs, and say how to mend what is not there.

It looks at Python, git, gh, the sandbox, the ledger, the settings, the sign-in and its permissions, the profile,
the hooks and the judge. It changes nothing, and exits 1 if something that the loop needs is broken.

Example:
  sweeploop doctor --probe
  sweeploop doctor --capture pr.json    # for a bug report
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
    add = parser.add_mutually_exclusive_group().add_argument
    add("--probe", action="store_true", help="also have the judge judge one made-up finding")
    add("--capture", metavar="FILE", help="instead, save what is read from the pull request")
    add("--replay", metavar="FILE", help="instead, read such a file offline, as fetch_threads would")


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.doctor import capture, examination
    from sweeploop.loop.state.scope import Scope

    if args.capture is not None:
        return capture.save(ctx, Scope.of(args), ctx.cwd / args.capture)
    if args.replay is not None:
        return capture.replay(ctx, ctx.cwd / args.replay)
    return examination.examine(ctx, Scope.of(args), probe=args.probe)


def exit_code(result: Json, args: argparse.Namespace) -> int | None:
    """A replayed failure ends as it did then."""
    code: int | None = result.get("error", {}).get("exit_code")
    return code


def text(result: Json, style: Style) -> str:
    from sweeploop.report import health, loop
    from sweeploop.report.text import page

    if "file" in result:
        return page(result, style)
    if "capture" not in result:
        return health.page(result, style)
    about = result["capture"]
    verdict = "It reads the same today."
    if about["differs"]:
        verdict = f"These read differently today: {', '.join(about['differs'])}."
    origin = f"Captured at {about['at']} by sweeploop {about['sweeploop']}. {verdict}"
    return f"{loop.fetched(result, style)}\n\n{style.wrap(origin)}"
