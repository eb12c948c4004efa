"""Propose the repository's checks, or save the user's choice of them.

With no flags it only looks. The flags that customize a profile save it too: they change what
--save chooses or, without --save, the profile that is already saved.

Example:
  detect_profile.py
  detect_profile.py --save all --optional lint --timeout 900
  detect_profile.py --check "tests=pytest -x" --check "web=npm test" --directory web=frontend
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sweeploop import words
from sweeploop.commands import flags
from sweeploop.errors import UsageError
from sweeploop.model import Json

if TYPE_CHECKING:
    from sweeploop.context import Context
    from sweeploop.loop.views.workplace import Workplace
    from sweeploop.report.text import Style
    from sweeploop.verify.detect import Proposal
    from sweeploop.verify.profiles import Profile

_EDITS = ("check", "directory", "optional", "required", "remove", "timeout")


def arguments(parser: argparse.ArgumentParser) -> None:
    flags.pull_request(parser)
    parser.add_argument(
        "--save",
        type=str.lower,
        choices=("all", "tests", "skip"),
        help="all detected checks, tests only, or no gate",
    )
    group = parser.add_argument_group("customize (each can be repeated)")
    for flag, kind, metavar, purpose in (
        ("--check", _pair, "NAME=COMMAND", "add a check, or change its command"),
        ("--directory", _pair, "NAME=FOLDER", "where a check runs, from the top of the checkout"),
        ("--optional", str, "NAME", "report this check's failure, but do not block the push"),
        ("--required", str, "NAME", "undo --optional"),
        ("--remove", str, "NAME", "drop a check"),
        ("--timeout", _limit, "[NAME=]SECONDS", "the time limit of one check, or of each (default: 300)"),
    ):
        group.add_argument(
            flag,
            type=kind,
            metavar=metavar,
            help=purpose,
            action="append",
            default=[],
        )
    group.add_argument(
        "--parallel",
        action=argparse.BooleanOptionalAction,
        help="run the checks side by side",
    )
    flags.dry_run(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.views import workplace
    from sweeploop.verify import detect
    from sweeploop.verify.profiles import Profile

    place = workplace.find(ctx, args)
    customized = args.parallel is not None or any(getattr(args, name) for name in _EDITS)
    if not (args.save or customized):
        return _offer(args, ctx, place, detect.propose(ctx.checkout, ctx.env))
    if args.save == "skip":
        if customized:
            problem = "--save skip means no checks, so none can be customized."
            raise UsageError("bad_usage", problem, "Drop one flag.")
        profile = Profile("skipped")
    elif args.save:
        proposal = detect.propose(ctx.checkout, ctx.env)
        chosen = {"all": proposal.checks, "tests": proposal.tests}[args.save]
        profile = Profile("confirmed", tuple(chosen))
    else:
        profile = place.profile or Profile("customized")
    if customized:
        profile = _customize(profile, args)
    return _save(args, ctx, place, profile)


def text(result: Json, style: Style) -> str:
    from sweeploop.report import checks

    return checks.proposal(result, style)


def _pair(argument: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in argument.partition("="))
    if not name or not value:
        raise argparse.ArgumentTypeError(f"{argument!r} needs a name, then =, then a value")
    return name, value


def _limit(argument: str) -> tuple[str, int]:
    name, _, seconds = argument.rpartition("=")
    return name, flags.whole_number(seconds.strip())


def _offer(args: argparse.Namespace, ctx: Context, place: Workplace, proposal: Proposal) -> Json:
    from sweeploop.verify.profiles import Profile

    named = []
    for flag in ("pr", "repo"):
        if getattr(args, flag):
            named += [f"--{flag}", getattr(args, flag)]
    choices = [
        ("All detected", ["--save", "all"], bool(proposal.checks)),
        ("Tests only", ["--save", "tests"], bool(proposal.tests)),
        ("Skip", ["--save", "skip"], True),
        ("Customize", ["--check", "NAME=COMMAND"], True),
    ]
    warnings = [f"{name} is not on PATH, so its checks may fail." for name in proposal.missing]
    saved = place.profile
    detected = words.count(len(proposal.checks), "check")
    result = {
        "status": "ok",
        "message": f"Detected {detected} for {place.repo}; {_state(saved)}.",
        "repo": place.repo,
        "stacks": proposal.stacks,
        "detected": Profile("confirmed", tuple(proposal.checks)).as_json()["checks"],
        "passed_over": [each._asdict() for each in proposal.passed_over],
        "profile": saved and saved.as_json(),
        "options": [
            {"label": label, "command": ctx.command("detect_profile", *named, *choice)}
            for label, choice, possible in choices
            if possible
        ],
        "warnings": [{"message": warning} for warning in warnings],
        "next": saved and place.next_step(),
    }
    return {key: value for key, value in result.items() if value}


def _state(saved: Profile | None) -> str:
    if saved is None:
        return "none are saved yet"
    if saved.skipped:
        return "the user chose none"
    return "a profile is saved"


def _customize(profile: Profile, args: argparse.Namespace) -> Profile:
    from sweeploop.verify.profiles import LocalCheck, Profile

    checks = {check.name.lower(): check for check in profile.checks}
    for name, command in args.check:
        known = checks.get(name.lower(), LocalCheck(name, command))
        checks[name.lower()] = known._replace(command=command)
    whole = profile._replace(checks=tuple(checks.values()))
    for_all = [seconds for name, seconds in args.timeout if not name]
    changes: list[tuple[str, Json]] = [
        *((key, {"timeout": seconds}) for seconds in for_all for key in checks),
        *((name, {"timeout": seconds}) for name, seconds in args.timeout if name),
        *((name, {"folder": folder}) for name, folder in args.directory),
        *((name, {"required": False}) for name in args.optional),
        *((name, {"required": True}) for name in args.required),
    ]
    for name, change in changes:
        key = whole.named(name).name.lower()
        checks[key] = checks[key]._replace(**change)
    removed = {whole.named(name).name for name in args.remove}
    kept = tuple(check for check in checks.values() if check.name not in removed)
    if args.parallel is None:
        return Profile("customized", kept, profile.parallel)
    return Profile("customized", kept, args.parallel)


def _save(args: argparse.Namespace, ctx: Context, place: Workplace, chosen: Profile) -> Json:
    from sweeploop.verify import profiles

    if not chosen.skipped and not chosen.checks:
        raise UsageError(
            "no_checks",
            "That leaves nothing to run. Nothing was saved.",
            "Name one with --check NAME=COMMAND, or choose to push unchecked with --save skip.",
        )
    profile = profiles.parse(chosen.as_json(), "The new profile")
    for check in profile.checks:
        if args.directory and not (ctx.checkout.root / check.folder).is_dir():
            problem = f"The checkout has no folder {check.folder}."
            raise UsageError("bad_usage", problem, "Give it from the top of the checkout.")
    what = words.count(len(profile.checks), "check")
    if profile.skipped:
        what = "the choice to push unchecked"
    result: Json = {
        "status": "ok",
        "message": f"Saved {what} for {place.repo}.",
        "repo": place.repo,
        "profile": profile.as_json(),
    }
    if not profile.skipped and not any(check.required for check in profile.checks):
        result["warnings"] = [{"message": "Every check is optional, so none will block a push."}]
    if args.dry_run:
        return result | {"status": "dry_run", "message": f"Would save {what} for {place.repo}."}
    profiles.save(ctx.preferences_path, place.repo, profile.as_json())
    following = place.next_step()
    if following:
        result["next"] = following
    return result
