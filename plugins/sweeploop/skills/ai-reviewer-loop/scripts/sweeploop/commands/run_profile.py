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
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sweeploop import clock, git, words
from sweeploop.commands import flags
from sweeploop.model import Json
from sweeploop.step import Step

if TYPE_CHECKING:
    from sweeploop.context import Context
    from sweeploop.loop.workplace import Workplace
    from sweeploop.report.text import Style
    from sweeploop.verify.baseline import Comparison
    from sweeploop.verify.bench import Reuse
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
    parser.add_argument(
        "--commit",
        type=flags.reason,
        metavar="MESSAGE",
        help="if they pass, commit the run's work, leaving out the user's own",
    )
    parser.add_argument("--fresh", action="store_true", help="also run checks that have passed on this tree")
    flags.dry_run(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop import workplace

    place = workplace.find(ctx, args)
    profile = place.profile
    if profile is None:
        reason = "Show the user what is detected, and save their choice."
        step = Step("choose_profile", reason, ctx.command("detect_profile"))
        message = f"No checks are saved for {place.repo}."
        return {"status": "no_profile", "message": message, "next": step.as_json()}
    if profile.skipped:
        result: Json = {"status": "skipped", "message": f"The user chose to run no checks for {place.repo}."}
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
    from sweeploop.verify import baseline, verification
    from sweeploop.verify.bench import Bench
    from sweeploop.verify.runner import Runner

    checkout, ledger = ctx.checkout, ctx.ledger
    waive = {profile.named(name).name: reason for name, reason in args.waive}
    if args.dry_run:
        message = f"Would run {words.count(len(profile.checks), 'check')}."
        return {"status": "dry_run", "message": message, "checks": profile.as_json()["checks"]}
    runner = Runner(checkout.root, ctx.env, verification.log_folder(ledger, checkout), ctx.clock, ctx.say)
    pushed, reuse = place.pushed(checkout), _reuse(args, place)
    outcome = verification.perform(checkout, ledger, runner, profile, place.run, waive, pushed=pushed, reuse=reuse)
    failed = [result for result in outcome.results if not result.passed]
    compared = {}
    if args.baseline and failed:
        start = place.run.start_head if place.run else pushed
        compared = baseline.compare(Bench(checkout, ledger, runner, profile), start, failed)
    is_unedited = outcome.trial.tree == checkout.resolve(f"{pushed}^{{tree}}")
    warnings = [*_about_files(outcome), *_about_failures(outcome, compared), *_about_the_user(ctx, place)]
    return {
        "status": outcome.status,
        "message": _headline(outcome),
        "tree": outcome.trial.tree,
        "checks": [_describe(each, outcome, compared.get(each.check.name)) for each in outcome.results],
        "rewrote": outcome.rewrote[:_MOST_NAMES],
        "left_out": list(outcome.trial.left_out[:_MOST_NAMES]),
        "already_failing": [result.check.name for result in outcome.blocking if is_unedited],
        "warnings": [{"message": message} for message in warnings],
    }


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


def _headline(outcome: Outcome) -> str:
    failed = [result for result in outcome.results if not result.passed]
    checks = words.count(len(outcome.results), "check")
    if outcome.blocking:
        sentences = [f"Did not pass: {words.listing([result.check.name for result in outcome.blocking])}."]
    elif outcome.rewrote:
        sentences = ["The checks passed, but the files are no longer the ones that they saw."]
    elif failed:
        sentences = [f"{len(outcome.results) - len(failed)} of {checks} passed."]
    else:
        sentences = [f"{checks} passed."]
    for result in failed:
        if not result.check.required:
            sentences.append(f"{result.check.name} failed, but is optional.")
        elif result not in outcome.blocking:
            sentences.append(f"{result.check.name} failed, but is waived.")
    return " ".join(sentences)


def _about_files(outcome: Outcome) -> Iterator[str]:
    trial = outcome.trial
    if outcome.rewrote:
        yield (
            f"Changed while the checks ran: {words.listing(outcome.rewrote)}. After a formatter, "
            "look the changes over and run the checks again. A file that changes on every run "
            "belongs in .gitignore, and out of git."
        )
    if trial.left_behind:
        created = words.listing(list(trial.left_behind))
        yield f"The checks created {created}. The gate ignores that; commit it only if it belongs in git."
    if trial.left_out and outcome.blocking:
        yield (
            f"The checks ran on the commit alone, as CI would, without {words.listing(list(trial.left_out))}. "
            "If they need such a file: add one that the fix wrote (git add -f), have a check generate it, "
            "or ask the user about one of theirs. They can list local settings in .git/info/exclude."
        )


def _about_failures(outcome: Outcome, compared: dict[str, Comparison]) -> Iterator[str]:
    for result in outcome.blocking:
        name = result.check.name
        if result.status == "timed_out":
            limit = clock.duration(result.check.timeout)
            yield f"{name} was stopped after {limit}. If it needs longer: detect_profile.py --timeout SECONDS"
        if not result.could_start:
            yield (
                f"{name} could not start, so it checked nothing and cannot be waived. "
                "Install what it needs, or ask the user to change it with detect_profile.py."
            )
        elif name in outcome.waivers:
            yield f"The waiver of {name} covers only the failures that the user saw. It has others now."
        elif name in compared and compared[name].verdict == "old":
            yield f"{name} failed before this run too. Fix it, or ask the user whether to --waive it."


def _about_the_user(ctx: Context, place: Workplace) -> Iterator[str]:
    from sweeploop.verify import keeping
    from sweeploop.verify.worktree import Worktree

    work = Worktree(ctx.checkout, ctx.ledger, place.run)
    if work.entangled:
        yield (
            f"In {words.listing(work.entangled)}, the user's own edit was changed further, so the whole "
            "file is left out. If the fix is in it, ask the user whether their edit may go with it."
        )
    if work.belongings:
        yield from keeping.losses(work.belongings)


def _describe(result: Result, outcome: Outcome, comparison: Comparison | None) -> Json:
    check, status = result.check, outcome.status_of(result)
    found: Json = {"name": check.name, "command": check.command, "required": check.required}
    found |= {"status": status, "seconds": round(result.seconds, 1)}
    if result.counts:
        found |= result.counts._asdict()
    if result.is_reused:
        found["reused"] = True
    if result.passed:
        return found
    if result.status == "failed":
        found["exit_code"] = result.exit_code
    if status == "waived":
        found["waived"] = outcome.waivers[check.name].reason
    else:
        found["tail"] = result.tail
    if comparison:
        names = {"old": comparison.old[:_MOST_NAMES], "new": comparison.new[:_MOST_NAMES]}
        found["baseline"] = {"verdict": comparison.verdict, **names, "log": str(comparison.log)}
    return found | {"log": str(result.log)}
