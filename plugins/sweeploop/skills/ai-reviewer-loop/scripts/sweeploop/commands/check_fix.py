"""Prepare a fresh reading of the fix, before it is pushed.

The fix is what the checkout has beyond the pull request's head or, with no pull request, beyond the default
branch. This writes a brief for a reader who has not seen it, and notes what code can see. It edits nothing.

Example:
  sweeploop check-fix
  sweeploop check-fix --agent claude
  sweeploop check-fix --check
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop import words
from sweeploop.commands import agent_flags, flags
from sweeploop.errors import ServiceError
from sweeploop.model import Json

if TYPE_CHECKING:
    from sweeploop.agents import Agent
    from sweeploop.context import Context
    from sweeploop.loop.views.fix_check import Checked
    from sweeploop.loop.views.workplace import Workplace
    from sweeploop.report.text import Style


def arguments(parser: argparse.ArgumentParser) -> None:
    flags.pull_request(parser)
    parser.add_argument("--base", metavar="REF", help="what this branch grew from (default: its base branch)")
    parser.add_argument(
        "--check",
        action="store_true",
        help="exit 1 if a kept rule is broken; it needs no network, for CI or a pre-commit hook",
    )
    parser.add_argument(
        "--caught",
        action="append",
        type=flags.reason,
        metavar="TEXT",
        help="a defect that the reread found and that is now mended, for the receipt; repeatable",
    )
    flags.dry_run(parser)
    agent_flags.add(parser, required=False)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.views import fix_check

    agent = agent_flags.agent(args, ctx) if args.agent else None
    place = _place(args, ctx)
    checked = fix_check.look(ctx, place, args.base)
    result: Json = {"notes": checked.notes}
    if args.dry_run:
        return {"status": "dry_run", "message": _headline(checked, result), **result}
    if args.caught:
        _record_catches(place, checked, args.caught)
    elif checked.fix.files:
        result["brief"] = str(fix_check.save(ctx, place.session, checked))
    if agent and checked.fix.files:
        result |= _read(ctx, agent, checked)
    if checked.warnings:
        result["warnings"] = [{"message": warning} for warning in checked.warnings]
    return {"status": "ok", "message": _headline(checked, result), **result}


def exit_code(result: Json, args: argparse.Namespace) -> int:
    return int(args.check and any(note["kind"] == "pattern" for note in result["notes"]))


def text(result: Json, style: Style) -> str:
    from sweeploop.report import rereading

    return rereading.checked(result, style)


def _place(args: argparse.Namespace, ctx: Context) -> Workplace:
    from sweeploop.loop.views import workplace

    if args.check and not args.pr:
        return workplace.without_github(ctx, args.repo)
    place = workplace.find(ctx, args)
    is_only_stacked_on_it = place.session is not None and place.session.local is None
    return place._replace(session=None, run=None) if is_only_stacked_on_it and not args.pr else place


def _record_catches(place: Workplace, checked: Checked, caught: list[str]) -> None:
    from sweeploop.loop.views import fix_check

    checked.warnings.clear()  # they are about the brief, which was read already
    if not (place.session and fix_check.record_catches(place.session, checked.fix, caught)):
        checked.warnings.append(
            "Nothing was recorded: in a run, a catch counts once the fix has changed since its brief."
        )


def _read(ctx: Context, agent: Agent, checked: Checked) -> Json:
    from sweeploop.reread import reader

    ctx.say(f"{agent.name} is rereading the fix.")
    try:
        return {"findings": reader.read(agent, checked.brief.text, ctx.checkout.root, ctx.env).findings}
    except ServiceError as error:
        checked.warnings.append(f"The fix was not reread. {error.message}")
        return {}


def _headline(checked: Checked, result: Json) -> str:
    parts = [words.count(len(checked.notes), "note")]
    if "findings" in result:
        parts.append(f"{words.count(len(result['findings']), 'finding')} from the reader")
    if not checked.fix.files:
        return f"There is no change to reread; {parts[0]}."
    return f"The fix changes {words.count(len(checked.fix.files), 'file')}: {words.listing(parts)}."
