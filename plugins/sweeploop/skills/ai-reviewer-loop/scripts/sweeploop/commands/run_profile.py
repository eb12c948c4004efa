"""Run the repository's checks, and record which tree passed.

They see the last commit and the run's uncommitted work, and nothing else that the folder holds.
Only a commit with that very tree can be pushed.

Example:
  run_profile.py
  run_profile.py --commit "Bind the key"
  run_profile.py --baseline
  run_profile.py --waive tests "test_upload fails on main too"
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop import git, words
from sweeploop.commands import flags
from sweeploop.model import Json
from sweeploop.step import Step

if TYPE_CHECKING:
    from sweeploop.context import Context
    from sweeploop.loop.views.workplace import Workplace
    from sweeploop.report.text import Style
    from sweeploop.verify.bench import Reuse
    from sweeploop.verify.profiles import Profile


def arguments(parser: argparse.ArgumentParser) -> None:
    flags.pull_request(parser)
    parser.add_argument(
        "--baseline",
        action="store_true",
        help="run failed checks on the code from before the run too, and compare",
    )
    parser.add_argument(
        "--waive",
        nargs=2,
        action="append",
        default=[],
        type=flags.reason,
        metavar=("CHECK", "REASON"),
        help="on the user's word, excuse this check's present failures for the run; it goes in the receipt",
    )
    parser.add_argument(
        "--commit",
        type=flags.reason,
        metavar="MESSAGE",
        help="if they pass, commit the run's work, leaving out the user's own",
    )
    parser.add_argument(
        "--fresh",
        action="store_true",
        help="also run checks that have passed on this tree",
    )
    flags.dry_run(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.views import workplace

    place = workplace.find(ctx, args)
    profile = place.profile
    if profile is None:
        reason = "Show the user what is detected, and save their choice."
        step = Step("choose_profile", reason, ctx.command("detect_profile"))
        message = f"No checks are saved for {place.repo}."
        return {"status": "no_profile", "message": message, "next": step.as_json()}
    if profile.skipped:
        message = f"The user chose to run no checks for {place.repo}."
        result: Json = {"status": "skipped", "message": message}
    else:
        result = _verify(args, ctx, place, profile)
    may_commit = result["status"] in ("passed", "skipped") and not args.dry_run
    if args.commit and may_commit:
        result["message"] += f" {_commit(ctx, place, args.commit)}"
    result["next"] = place.next_step(result.get("already_failing", ()))
    return {key: value for key, value in result.items() if value}


def text(result: Json, style: Style) -> str:
    from sweeploop.report import checks

    return checks.results(result, style)


def _verify(args: argparse.Namespace, ctx: Context, place: Workplace, profile: Profile) -> Json:
    from sweeploop.verify import baseline, telling, verification
    from sweeploop.verify.bench import Bench
    from sweeploop.verify.runner import Runner
    from sweeploop.verify.worktree import Worktree

    checkout, ledger = ctx.checkout, ctx.ledger
    waive = {profile.named(name).name: reason for name, reason in args.waive}
    if args.dry_run:
        message = f"Would run {words.count(len(profile.checks), 'check')}."
        return {"status": "dry_run", "message": message, "checks": profile.as_json()["checks"]}
    logs = verification.log_folder(ledger, checkout)
    runner = Runner(checkout.root, ctx.env, logs, ctx.clock, ctx.say)
    pushed, reuse = place.pushed(checkout), _reuse(args, place)
    outcome = verification.perform(checkout, ledger, runner, profile, place.run, waive, pushed=pushed, reuse=reuse)
    failed = [result for result in outcome.results if not result.passed]
    compared = {}
    if args.baseline and failed:
        start = place.run.start_head if place.run else pushed
        compared = baseline.compare(Bench(checkout, ledger, runner, profile), start, failed)
    is_unedited = outcome.trial.tree == checkout.resolve(f"{pushed}^{{tree}}")
    told = telling.as_json(outcome, compared, Worktree(checkout, ledger, place.run))
    if is_unedited:
        told["already_failing"] = [result.check.name for result in outcome.blocking]
    return told


def _reuse(args: argparse.Namespace, place: Workplace) -> Reuse:
    """A waiver or a comparison is about the failures that were just seen."""
    if args.fresh:
        return "nothing"
    if args.waive or args.baseline:
        return "everything"
    return "passes" if place.run else "nothing"


def _commit(ctx: Context, place: Workplace, message: str) -> str:
    from sweeploop.verify.worktree import Worktree

    work = Worktree(ctx.checkout, ctx.ledger, place.run)
    if not (work.uncommitted or work.operation == "merge"):
        return "There was nothing to commit."
    done = work.commit(message)
    if done.code:
        raise git.failure("commit", done)
    return f"Committed {ctx.checkout.head()[:7]}."
