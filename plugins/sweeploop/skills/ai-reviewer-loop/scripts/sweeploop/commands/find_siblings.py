r"""Search the pull request's files for the pattern of a defect.

Takes patterns from flags, where each --findings begins one, or reads one JSON object a line with the
same keys. Never edits a file. In a run the patterns are remembered, and check_fix tries them again.

Example:
  sweeploop find-siblings --like 'requests\.get\(' --unless 'timeout=' --within 3
  sweeploop find-siblings --findings 3f9a1c2e,77b0d1aa --like 'shell=True' --findings 0c1d22ab --like 'md5'
  echo '{"findings": ["3f9a1c2e"], "like": "shell=True", "files": ["*.py"]}' | sweeploop find-siblings
"""

from __future__ import annotations

import argparse
import functools
import re
from typing import TYPE_CHECKING, Any

from sweeploop import words
from sweeploop.commands import flags
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.model import Json
from sweeploop.report import sweeps
from sweeploop.report.text import Style

if TYPE_CHECKING:
    from sweeploop.sweep.stated import Pattern

_LISTS = ("findings", "files")
_BETWEEN_ITEMS = r",(?![^{}]*\})"  # not the comma of *.{ts,tsx}


class _InOrder(argparse.Action):
    """Gathers (key, value) in `typed`, since a flag belongs to the pattern that it follows."""

    def __call__(self, parser: object, namespace: argparse.Namespace, values: object, flag: str | None = None) -> None:
        value = self.const if self.nargs == 0 else values
        namespace.typed = [*namespace.typed, (self.dest, value)]


def arguments(parser: argparse.ArgumentParser) -> None:
    flags.pull_request(parser)
    parser.add_argument("--input", metavar="FILE", help="the patterns (default: stdin)")
    parser.add_argument(
        "--limit", type=flags.whole_number, default=20, metavar="N", help="siblings listed per pattern (default: 20)"
    )
    flags.dry_run(parser)
    parser.set_defaults(typed=[])
    add = functools.partial(parser.add_argument_group("patterns, instead of JSON").add_argument, action=_InOrder)
    add("--findings", metavar="ID[,ID]", help="the findings that are one defect; begins a pattern")
    add("--like", metavar="REGEX", help="a Python regular expression for a line with the defect")
    add("--unless", metavar="REGEX", help="a match of this clears a site")
    add("--within", metavar="N|file", help="how many lines away --unless may match (default: 0)")
    add("--files", metavar="GLOB[,GLOB]", help="only these of the changed files")
    add("--tests", nargs=0, const=True, help="search test files (default: only if a finding is in one)")
    add("--no-tests", dest="tests", nargs=0, const=False, help="do not search test files")
    add("--keep", nargs=0, const=True, help="remember it as a rule of this repository")


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.state import session
    from sweeploop.loop.state.scope import Scope
    from sweeploop.loop.views import fix_check, siblings

    patterns = _patterns(args, ctx)
    here = session.load(ctx, Scope(pr=args.pr, repo=args.repo))
    results = siblings.state(here, patterns, remember=not args.dry_run)
    to_keep = [found.pattern for found in results if found.pattern.keep]
    kept = [] if args.dry_run else fix_check.keep(here, to_keep)
    total = sum(len(found.hits) for found in results)
    answer: Json = {
        "status": "dry_run" if args.dry_run else "ok",
        "message": f"{words.count(len(results), 'pattern')}: {words.count(total, 'sibling')} found.",
        "sweeps": [found.as_json(args.limit) for found in results],
    }
    if kept:
        answer["kept"] = kept
    warnings = [{"message": warning} for found in results for warning in found.warnings]
    if warnings:
        answer["warnings"] = warnings
    return answer


def text(result: Json, style: Style) -> str:
    return sweeps.stated(result, style)


def _patterns(args: argparse.Namespace, ctx: Context) -> list[Pattern]:
    from sweeploop.sweep import stated

    if not args.typed:
        return stated.parse_all(ctx.read_input(args.input))
    if args.input:
        raise UsageError("bad_usage", "A pattern's flags do not go with --input.", "Give flags or JSON, not both.")
    return [stated.parse(group, f"pattern {number}") for number, group in enumerate(_grouped(args.typed), 1)]


def _grouped(typed: list[tuple[str, Any]]) -> list[Json]:
    """Whichever of --findings and --like was typed first begins each pattern."""
    opener = next((key for key, _ in typed if key in ("findings", "like")), None)
    groups: list[Json] = [{}]
    for key, value in typed:
        if key == opener and "like" in groups[-1]:
            groups.append({})
        group = groups[-1]
        if key in _LISTS:
            group.setdefault(key, []).extend(filter(None, map(str.strip, re.split(_BETWEEN_ITEMS, value))))
        elif key in group:
            problem = f"Pattern {len(groups)} has --{key} twice."
            raise UsageError("bad_usage", problem, "Join expressions with |, or begin another pattern with --findings.")
        else:
            group[key] = value
    return groups
