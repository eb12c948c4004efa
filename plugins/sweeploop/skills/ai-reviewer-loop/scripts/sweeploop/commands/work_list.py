"""List the open findings with their code and evident siblings, in pages.

It is fetch_threads, cluster_findings and sweep_siblings in one call. It never writes to GitHub.

Example:
  sweeploop work-list
  sweeploop work-list --page 2
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop import words
from sweeploop.commands import fetch_threads, flags
from sweeploop.errors import UsageError
from sweeploop.model import Json

if TYPE_CHECKING:
    from sweeploop.context import Context
    from sweeploop.report.text import Style

PAGE_BYTES = 24_000
SMALLEST_PAGE = 2_000

exit_code = fetch_threads.exit_code


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--page", type=flags.whole_number, default=1, metavar="N", help="which page (default: 1)")
    parser.add_argument(
        "--max-bytes",
        type=flags.whole_number,
        default=PAGE_BYTES,
        metavar="N",
        help=f"the size of a page; 0 for no limit (default: {PAGE_BYTES})",
    )
    fetch_threads.arguments(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.state import memory
    from sweeploop.loop.state import session as sessions
    from sweeploop.loop.state.scope import Scope
    from sweeploop.loop.views import listing, pages, work_list

    if args.detail or args.list_reviewers:
        return fetch_threads.run(args, ctx)
    if 0 < args.max_bytes < SMALLEST_PAGE:
        raise UsageError("bad_usage", f"A page needs {SMALLEST_PAGE} bytes or more.", "Raise --max-bytes, or give 0.")
    # Outside a run the checkout may lack the code, and then the threads' hunks have it.
    session = sessions.load(ctx, Scope.of(args), hunks=sessions.run_here(ctx) is None)
    memory.keep_up(session)
    fetched = listing.fetch(session, include_resolved=args.include_resolved, limit=args.limit)
    return _page(pages.split(work_list.whole(session, fetched), args.max_bytes), args.page)


def text(result: Json, style: Style) -> str:
    from sweeploop.report import loop, work_list

    return work_list.page(result, style) if "sweeps" in result else loop.fetched(result, style)


def _page(pages: list[Json], number: int) -> Json:
    total = len(pages)
    if not 1 <= number <= total:
        problem = f"There is no page {number}: the work list has {words.count(total, 'page')}."
        raise UsageError("bad_usage", problem, f"Give --page 1 to {total}.")
    page = {**pages[number - 1], "page": number, "pages": total}
    if total > 1:
        page["message"] += f" This is page {number} of {total}."
    if number < total:
        page["message"] += f" Read the next before you edit: --page {number + 1}."
    return page
