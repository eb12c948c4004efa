"""Run the repository's checks, and record which tree passed.

They run on the working tree, so there is no need to commit first. Only a commit with that very tree can be pushed.

Example:
  run_profile.py
  run_profile.py --baseline
  run_profile.py --waive tests "test_upload fails on main too"
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop import clock, words
from sweeploop.commands import flags
from sweeploop.model import Json
from sweeploop.step import Step

if TYPE_CHECKING:
    from sweeploop.context import Context
    from sweeploop.loop.workplace import Workplace
    from sweeploop.report.text import Style
    from sweeploop.verify.baseline import Comparison
    from sweeploop.verify.profiles import Profile
    from sweeploop.verify.runner import Result
    from sweeploop.verify.verification import Outcome

_MOST_NAMES = 20


def arguments(parser: argparse.ArgumentParser) -> None:
    flags.pull_request(parser)
    parser.add_argument(
        "--baseline", action="store_true", help="run failed checks on the code from before the run too, and compare"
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
    flags.dry_run(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop import workplace

    place = workplace.find(ctx, args)
    profile = place.profile
    result: Json
    if profile is None:
        step = Step(
            "choose_profile", "Show the user what is detected, and save their choice.", ctx.command("detect_profile")
        )
        return {"status": "no_profile", "message": f"No checks are saved for {place.repo}.", "next": step.as_json()}
    if profile.skipped:
        result = {"status": "skipped", "message": f"The user chose to run no checks for {place.repo}."}
    else:
        result = _verify(args, ctx, place, profile)
    following = place.next_step()
    return result | ({"next": following} if following else {})


def text(result: Json, style: Style) -> str:
    from sweeploop.report import checks

    return checks.results(result, style)


def _verify(args: argparse.Namespace, ctx: Context, place: Workplace, profile: Profile) -> Json:
    from sweeploop.verify import baseline, verification
    from sweeploop.verify.runner import Runner

    git = ctx.checkout
    waive = {profile.named(name).name: reason for name, reason in args.waive}
    if args.dry_run:
        message = f"Would run {words.count(len(profile.checks), 'check')}."
        return {"status": "dry_run", "message": message, "checks": profile.as_json()["checks"]}
    runner = Runner(git.root, ctx.env, verification.log_folder(ctx.ledger, git), ctx.clock, ctx.say)
    outcome = verification.perform(git, ctx.ledger, runner, profile, place.run, waive)
    failed = [result for result in outcome.results if result.status != "passed"]
    compared = baseline.compare(git, runner, _start(ctx, place), failed) if args.baseline and failed else {}
    warnings = [{"message": message} for message in _warnings(outcome, compared)]
    extras = {"rewrote": outcome.rewrote[:_MOST_NAMES], "warnings": warnings}
    return {
        "status": outcome.status,
        "message": _headline(outcome),
        "tree": outcome.tree,
        "checks": [_describe(result, outcome, compared.get(result.check.name)) for result in outcome.results],
    } | {key: value for key, value in extras.items() if value}


def _start(ctx: Context, place: Workplace) -> str:
    """The code as it was before this work."""
    if place.run:
        return place.run.start_head
    return place.pull.head if place.pull else ctx.checkout.resolve("@{upstream}") or ctx.checkout.head()


def _headline(outcome: Outcome) -> str:
    if outcome.blocking:
        sentence = f"Did not pass: {words.listing([result.check.name for result in outcome.blocking])}."
    elif outcome.rewrote:
        sentence = "The checks passed, but the files are no longer the ones that they saw."
    else:
        passed = sum(result.status == "passed" for result in outcome.results)
        share = "" if passed == len(outcome.results) else f"{passed} of "
        sentence = f"{share}{words.count(len(outcome.results), 'check')} passed."
    excused = [
        f" {result.check.name} failed, but is {'waived' if result.check.required else 'optional'}."
        for result in outcome.results
        if result.status != "passed" and result not in outcome.blocking
    ]
    return sentence + "".join(excused)


def _warnings(outcome: Outcome, compared: dict[str, Comparison]) -> list[str]:
    found = []
    if outcome.rewrote:
        found.append(
            f"Changed while the checks ran: {words.listing(outcome.rewrote)}. After a formatter, look the changes over "
            "and run the checks again. A file that changes on every run belongs in .gitignore, and out of git."
        )
    if outcome.left_behind:
        created = words.listing(outcome.left_behind)
        found.append(f"The checks created {created}. The gate ignores that; commit it only if it belongs in git.")
    for result in outcome.blocking:
        name = result.check.name
        if result.status == "timed_out":
            limit = clock.duration(result.check.timeout)
            found.append(f"{name} was stopped after {limit}. If it needs longer: detect_profile.py --timeout SECONDS")
        if name in outcome.waivers:
            found.append(f"The waiver of {name} covers only the failures that the user saw. It has others now.")
        elif name in compared and compared[name].verdict == "old":
            found.append(f"{name} failed before this run too. Fix it, or ask the user whether to --waive it.")
    return found


def _describe(result: Result, outcome: Outcome, comparison: Comparison | None) -> Json:
    check, status = result.check, outcome.status_of(result)
    found: Json = {"name": check.name, "command": check.command, "required": check.required, "status": status}
    found["seconds"] = round(result.seconds, 1)
    if status == "passed":
        return found
    if result.status == "failed":
        found["exit_code"] = result.exit_code
    found |= {"waived": outcome.waivers[check.name].reason} if status == "waived" else {"tail": result.tail}
    if comparison:
        names = {"old": comparison.old[:_MOST_NAMES], "new": comparison.new[:_MOST_NAMES]}
        found["baseline"] = {"verdict": comparison.verdict, **names, "log": str(comparison.log)}
    return found | {"log": str(result.log)}
