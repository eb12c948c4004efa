"""Read every reviewer's findings and state. Never writes to GitHub.

Example:
  sweeploop fetch-threads --min-severity high
  sweeploop fetch-threads --pr https://github.com/acme/widgets/pull/7 --check
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop import words
from sweeploop.commands import flags
from sweeploop.errors import UsageError
from sweeploop.model import Json
from sweeploop.report.loop import fetched as text  # noqa: F401

if TYPE_CHECKING:
    from sweeploop.context import Context
    from sweeploop.loop.state.session import Session


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--include-resolved", action="store_true", help="add resolved, answered and declined findings")
    parser.add_argument("--limit", type=flags.whole_number, metavar="N", help="show only the N most severe")
    parser.add_argument("--detail", metavar="ID", help="one finding, with its URL, hunk and original text")
    parser.add_argument("--list-reviewers", action="store_true", help="the bots here, and those that are known")
    parser.add_argument("--check", action="store_true", help="exit 1 unless the verdict is clean or filtered")
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.state import memory
    from sweeploop.loop.state import session as sessions
    from sweeploop.loop.state.scope import Scope
    from sweeploop.loop.views import listing

    session = sessions.load(ctx, Scope.of(args), hunks=bool(args.detail))
    if args.detail:
        return _detail(session, args.detail.strip().lower())
    if args.list_reviewers:
        return _reviewers(session)
    memory.keep_up(session)
    return listing.fetch(session, include_resolved=args.include_resolved, limit=args.limit)


def exit_code(result: Json, args: argparse.Namespace) -> int:
    return int(args.check and result.get("verdict") not in ("clean", "filtered"))


def _detail(session: Session, wanted: str) -> Json:
    from sweeploop.loop.views import listing

    found = [item for item in session.items if item.finding.id == wanted]
    if not found:
        raise UsageError("unknown_id", f"No finding has the id {wanted}.", "Take it from a fetch without --detail.")
    shown = listing.findings(session, found, detail=True)
    return listing.result(session, "ok", f"Finding {wanted}.", **listing.overview(session), findings=shown)


def _reviewers(session: Session) -> Json:
    from sweeploop import reviewers
    from sweeploop.loop.views import listing

    overview = listing.overview(session)
    for shown, entry in zip(overview["reviewers"], session.roster.standings):
        reviewer = entry.reviewer
        shown["open"] = sum(item.finding.reviewer == reviewer.name for item in session.open_items)
        shown["trigger"] = reviewer.trigger or ("a review request" if reviewer.request_login else None)
    message = f"{words.count(len(overview['reviewers']), 'reviewer')} on this pull request."
    return listing.result(session, "ok", message, **overview, known=[*reviewers.NAMES, *session.settings.bots()])
