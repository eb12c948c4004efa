"""List, remove or share the rules that guard this repository's branches.

`find_siblings --keep` makes a rule of a pattern, and `check_fix` runs the rules. This needs no network.

Example:
  sweeploop kept-rules
  sweeploop kept-rules --remove 4be1a7
  sweeploop kept-rules --share 4be1a7
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop import words
from sweeploop.commands import flags
from sweeploop.errors import UsageError
from sweeploop.model import TEAM_FILE, Json

if TYPE_CHECKING:
    from sweeploop.context import Context
    from sweeploop.report.text import Style
    from sweeploop.reread.rules import Rule


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", metavar="OWNER/NAME", help="default: the checkout's repository")
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--remove", nargs="+", metavar="ID", help="take these out of your settings")
    change.add_argument("--share", nargs="+", metavar="ID", help=f"add these to {TEAM_FILE}, for you to commit")
    flags.dry_run(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop import offline
    from sweeploop.reread import rules

    repo = offline.required_repo(ctx, args.repo)
    listed = rules.in_force(offline.settings(ctx, repo))
    if not (args.remove or args.share):
        return _result("ok", f"{repo} keeps {words.count(len(listed), 'rule')}.", listed)
    chosen = rules.named(listed, args.remove or args.share)
    count = words.count(len(chosen), "rule")
    teams = [rule.id for rule in chosen if rule.source == "team"]
    if args.remove and teams:
        problem = f"The team keeps {words.listing(teams)}. Nothing was changed."
        raise UsageError("bad_usage", problem, f"Take it out of {TEAM_FILE}, on the base branch.")
    if args.dry_run:
        return _result("dry_run", f"Would {'remove' if args.remove else 'share'} {count}.", chosen)
    if args.remove:
        rules.remove(ctx.preferences_path, repo, chosen)
        return _result("ok", f"Removed {count}.", chosen)
    rules.share(ctx.checkout.root, chosen)
    return _result("ok", f"Added {count} to {TEAM_FILE}. It holds for the team once it is on the base branch.", chosen)


def text(result: Json, style: Style) -> str:
    from sweeploop.report import rereading

    return rereading.rules(result, style)


def _result(status: str, message: str, rules: list[Rule]) -> Json:
    shown = [{"id": rule.id, **rule.as_saved(), "source": rule.source} for rule in rules]
    return {"status": status, "message": message, "rules": shown}
