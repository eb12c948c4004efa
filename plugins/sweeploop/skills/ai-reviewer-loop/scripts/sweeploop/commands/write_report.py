"""Write one self-contained HTML page about a pull request, or about a repository.

The page has the verdict, what is left, what blocks the merge, every finding with its code, siblings and decision,
and the checks. It makes no outside request. It quotes your code, so share it as you would the repository.

Example:
  sweeploop write-report --output ~/review.html
  sweeploop write-report --all --last 20 --output ~/history.html
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sweeploop import words
from sweeploop.commands import flags, show_stats
from sweeploop.errors import UsageError
from sweeploop.model import Json

if TYPE_CHECKING:
    from sweeploop.context import Context


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="default: a file beside the ledger; - is stdout")
    parser.add_argument("--all", action="store_true", help="all of the repository's pull requests, from the ledger")
    show_stats.add_last(parser)
    parser.add_argument("--offline", action="store_true", help="a pull request from the ledger alone")
    flags.dry_run(parser)
    flags.loop(parser)


def run(args: argparse.Namespace, ctx: Context) -> Json | str:
    from sweeploop import files
    from sweeploop.report.page import document

    story = _story(args, ctx)
    html = document.render(story)
    if args.output == "-":
        return html
    name = story["repo"]
    if "number" in story:
        name += f"#{story['number']}"
    path = _destination(ctx, args.output, name)
    status, verb = "dry_run", "Would write"
    if not args.dry_run:
        files.write_text(path, html)
        status, verb = "ok", "Wrote"
    found = sum(len(pull["findings"]) for pull in story.get("pulls", [story]))
    result = {
        "status": status,
        "message": f"{verb} the report on {name}, with {words.count(found, 'finding')}, to {path}",
        "output": str(path),
        "url": path.as_uri(),
        "findings": found,
    }
    if story.get("live"):
        result["verdict"] = story["verdict"]
    if _would_be_committed(ctx, path):
        advice = "The file is in the checkout, where the open run will take it for work to commit. Move or ignore it."
        result["warnings"] = [{"message": advice}]
    return result


def _story(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.loop.state.scope import Scope
    from sweeploop.report.story import subject

    scope = Scope.of(args)
    whole = args.all or args.last
    if whole and scope.pr:
        raise UsageError(
            "bad_usage", "--all and --last are about a repository, so they take no --pr.", "Drop one flag."
        )
    if (whole or args.offline) and scope.options():
        problem = "The ledger's story is told whole, so the scope flags cannot go with --all, --last or --offline."
        raise UsageError("bad_usage", problem, "Drop them.")
    if whole:
        return subject.repository(ctx, scope, args.last)
    if args.offline:
        return subject.from_ledger(ctx, scope)
    return subject.from_github(ctx, scope)


def _destination(ctx: Context, given: str | None, name: str) -> Path:
    if given is None:
        return ctx.ledger.folder.absolute() / "reports" / f"{name.replace('/', '-').replace('#', '-')}.html"
    path = ctx.cwd / given
    if given.endswith(("/", "\\")) or (path.exists() and not path.is_file()):
        raise UsageError("bad_usage", f"{path} is not a file.", "Name the file to write, such as report.html.")
    return path


def _would_be_committed(ctx: Context, path: Path) -> bool:
    from sweeploop.loop.state import session

    inside = ctx.git and path.resolve().is_relative_to(ctx.git.root.resolve())
    return bool(inside and session.run_here(ctx) and ctx.checkout.run("check-ignore", "-q", str(path)).code)
