"""Get a second opinion on each finding.

Reads what fetch_threads, cluster_findings or sweep_siblings prints, adds `judge` to each finding, and passes the
rest along. Each finding goes to a model with the code around it. The judge only advises, and if it fails the
findings come through unjudged, unless its model is refused: that is an error.
It runs when called, whatever `judge.mode` says.

Example:
  fetch_threads.py | judge_findings.py --agent claude
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop import words
from sweeploop.commands import flags
from sweeploop.model import Json
from sweeploop.report import judged
from sweeploop.report.text import Style

if TYPE_CHECKING:
    from sweeploop.context import Context


def arguments(parser: argparse.ArgumentParser) -> None:
    from sweeploop import sections
    from sweeploop.judge import opinions

    parser.add_argument("--input", metavar="FILE", help="default: stdin")
    parser.add_argument(
        "--agent", type=str.lower, choices=sections.JUDGE_AGENTS, help="default: judge.agent, else openai"
    )
    parser.add_argument("--model", help="default: judge.model")
    parser.add_argument(
        "--limit",
        type=flags.whole_number,
        default=opinions.DEFAULT_LIMIT,
        metavar="N",
        help="ask about at most N findings (default: %(default)s)",
    )
    parser.add_argument("--dry-run", action="store_true", help="show what would be sent, and send nothing")


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop import config
    from sweeploop.judge import asking, opinions

    work = ctx.read_json(args.input)
    findings = opinions.findings_of(work)
    saved = config.Settings(ctx.preferences(), {}, str(work.get("pr", {}).get("repo", ""))).get("judge")
    if args.agent and args.agent != str(saved.get("agent") or "openai").lower():
        saved = {"agent": args.agent}  # the saved model and arguments are another agent's
    chosen = asking.options({**saved, "model": args.model or saved.get("model")})
    if not args.dry_run:
        return opinions.judge(ctx, chosen, work, args.limit)
    briefs = {case.id: case.brief for case in opinions.cases(ctx, chosen, work)}
    message = f"Would ask {chosen.name} about {words.count(len(findings), 'finding')}, less those judged before."
    return {**work, "status": "dry_run", "message": message, "briefs": briefs}


def text(result: Json, style: Style) -> str:
    from sweeploop.judge import opinions

    return judged.page(result, opinions.findings_of(result), style)
