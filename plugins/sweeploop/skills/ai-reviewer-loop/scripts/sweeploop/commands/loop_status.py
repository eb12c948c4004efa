"""Show where the pull request stands, and the one next step.

With --start it opens a run on this branch. While one is open, the hooks guard pushes.

`merge` says whether it is ready to merge, and what stands in the way.

Example:
  sweeploop loop-status --start --min-severity high
  sweeploop loop-status --mine
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop import words
from sweeploop.clock import duration, iso
from sweeploop.commands import flags
from sweeploop.model import Json
from sweeploop.report.loop import status as text  # noqa: F401

if TYPE_CHECKING:
    from sweeploop.context import Context
    from sweeploop.ledger import runs
    from sweeploop.loop.state.scope import Scope
    from sweeploop.loop.state.session import Session


def arguments(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--start", action="store_true", help="open a run, or change the open one's scope")
    mode.add_argument("--all", action="store_true", help="list the open runs on this machine, from the ledger alone")
    mode.add_argument("--mine", action="store_true", help="list your open pull requests, or those in --repo")
    flags.dry_run(parser)
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.ledger import runs
    from sweeploop.loop.state import memory
    from sweeploop.loop.state import session as sessions
    from sweeploop.loop.state.scope import Scope

    if args.all:
        listed = [_open_run(ctx, run) for run in runs.all_open(ctx.ledger, ctx.clock.now())]
        return {"status": "ok", "message": f"{words.count(len(listed), 'open run')} on this machine.", "runs": listed}
    if args.mine:
        from sweeploop.loop.views import mine

        return mine.listed(ctx, Scope.of(args))
    scope = Scope.of(args)
    if args.start and not args.dry_run:
        return _start(ctx, scope)
    session = sessions.load(ctx, scope)
    if args.start:
        session.require_local()
        return _describe(session, "dry_run")
    if not args.dry_run:
        memory.keep_up(session)
    return _describe(session, "ok")


def _start(ctx: Context, scope: Scope) -> Json:
    from sweeploop.loop.actions import lifecycle
    from sweeploop.loop.state import session as sessions

    with sessions.locked(ctx, scope) as before:
        started = lifecycle.start(before)
        result = _describe(started, "ok")
    for notice in lifecycle.notices(started):
        result.setdefault("warnings", []).append({"message": notice})
    return result


def _describe(session: Session, status: str) -> Json:
    from sweeploop.loop.state import brake, merging
    from sweeploop.loop.views import listing

    if merging.is_undetermined(merging.as_json(session)):
        session.ctx.clock.sleep(merging.SECOND_LOOK_AFTER)
        session = session.reread()
    return listing.result(
        session,
        status,
        listing.headline(session),
        **listing.overview(session),
        merge=merging.as_json(session),
        open=session.open_by_severity,
        left_out=dict(session.left_out),
        run=session.run and {"started_at": iso(session.run.started_at), **session.run.options},
        trend=[row._asdict() for row in brake.trend(session)],
    )


def _open_run(ctx: Context, run: runs.Run) -> Json:
    from sweeploop.ledger import findings, rounds

    seen = [record for record in findings.history(ctx.ledger, pr=run.pr) if record.run == run.id]
    return {
        "pr": run.pr,
        "checkout": run.checkout,
        "branch": run.branch,
        "started_at": iso(run.started_at),
        "elapsed": duration(ctx.clock.now() - run.started_at),
        "rounds_used": len(rounds.of(ctx.ledger, run.pr)),
        "undecided": sum(record.decision is None for record in seen),
    }
