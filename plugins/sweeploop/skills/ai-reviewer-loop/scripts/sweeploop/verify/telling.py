"""What a run of the checks says to the agent."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from sweeploop import clock, words
from sweeploop.model import Json
from sweeploop.verify import keeping
from sweeploop.verify.baseline import Baseline
from sweeploop.verify.runner import Result
from sweeploop.verify.verification import ProfileOutcome
from sweeploop.verify.worktree import Worktree

_MOST_NAMES = 20


def as_json(outcome: ProfileOutcome, compared: Mapping[str, Baseline], work: Worktree) -> Json:
    warnings = [*_about_files(outcome), *_about_failures(outcome, compared), *_about_the_user(work)]
    checks = [_describe(each, outcome, compared.get(each.check.name)) for each in outcome.results]
    return {
        "status": outcome.status,
        "message": _headline(outcome),
        "tree": outcome.trial.tree,
        "checks": checks,
        "rewrote": outcome.rewrote[:_MOST_NAMES],
        "left_out": list(outcome.trial.left_out[:_MOST_NAMES]),
        "warnings": [{"message": message} for message in warnings],
    }


def _headline(outcome: ProfileOutcome) -> str:
    failed = [result for result in outcome.results if not result.passed]
    checks = words.count(len(outcome.results), "check")
    if outcome.blocking:
        names = [result.check.name for result in outcome.blocking]
        sentences = [f"Did not pass: {words.listing(names)}."]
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


def _about_files(outcome: ProfileOutcome) -> Iterator[str]:
    trial = outcome.trial
    if outcome.rewrote:
        yield (
            f"Changed while the checks ran: {words.listing(outcome.rewrote)}. After a formatter, "
            "look the changes over and run the checks again. A file that changes on every run "
            "belongs in .gitignore, and out of git."
        )
    if trial.left_behind:
        created = words.listing(list(trial.left_behind))
        yield f"The checks created {created}. Commit that only if it belongs in git."
    if trial.left_out and outcome.blocking:
        yield (
            "The checks ran on the commit alone, as CI would, without "
            f"{words.listing(list(trial.left_out))}. If they need such a file, add one that the "
            "fix wrote (git add -f), have a check generate it, or ask the user about one of "
            "theirs. They can list local settings in .git/info/exclude."
        )


def _about_failures(outcome: ProfileOutcome, compared: Mapping[str, Baseline]) -> Iterator[str]:
    for result in outcome.blocking:
        name = result.check.name
        if result.status == "timed_out":
            limit = clock.duration(result.check.timeout)
            yield f"{name} was stopped after {limit}. For longer: detect_profile.py --timeout SECONDS"
        if not result.could_start:
            yield (
                f"{name} could not start, so it checked nothing and cannot be waived. "
                "Install what it needs, or ask the user to change it with detect_profile.py."
            )
        elif name in outcome.waivers:
            yield f"The waiver of {name} covers only what the user saw. It has other failures now."
        elif name in compared and compared[name].verdict == "old":
            yield f"{name} failed before this run too. Fix it, or ask the user whether to --waive it."


def _about_the_user(work: Worktree) -> Iterator[str]:
    if work.entangled:
        yield (
            f"In {words.listing(work.entangled)}, the user's own edit was changed further, so "
            "the whole file is left out. If the fix is in it, ask whether their edit may go too."
        )
    if work.belongings:
        yield from keeping.losses(work.belongings)


def _describe(result: Result, outcome: ProfileOutcome, comparison: Baseline | None) -> Json:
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
