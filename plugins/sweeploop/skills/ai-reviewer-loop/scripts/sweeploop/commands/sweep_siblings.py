"""Find the instances of each flagged defect that nobody flagged.

Reads the output of cluster_findings, or an earlier sweep's, and searches the pull request's changed
files. Needs no network, and never edits a file.

Example:
  sweeploop fetch-threads | sweeploop cluster-findings | sweeploop sweep-siblings > work.json
  sweeploop sweep-siblings --after-fix --input work.json
"""

from __future__ import annotations

import argparse
import contextlib
from typing import TYPE_CHECKING

from sweeploop import files, patches
from sweeploop.commands import flags
from sweeploop.context import Context
from sweeploop.errors import SweeploopError, UsageError
from sweeploop.git import Git
from sweeploop.model import Json
from sweeploop.report import worklist
from sweeploop.report.text import Style

if TYPE_CHECKING:
    from sweeploop.sweep.siblings import Result


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--input", metavar="FILE", help="the clusters (default: stdin)")
    parser.add_argument("--root", metavar="DIR", help="where their paths start (default: the top of the checkout)")
    parser.add_argument(
        "--changed-file",
        action="append",
        metavar="PATH",
        help="search this file instead of `changed_files`; repeatable",
    )
    parser.add_argument(
        "--limit", type=flags.whole_number, default=20, metavar="N", help="siblings listed per cluster (default: 20)"
    )
    parser.add_argument("--brief", action="store_true", help="only the clusters with work left, without comments' text")
    fix = parser.add_mutually_exclusive_group()
    fix.add_argument("--fix-diff", metavar="PATCH", help="learn from this fix of the flagged sites, applied or not")
    fix.add_argument(
        "--after-fix", action="store_true", help="learn from the edits since the reviewed commit, and list what is left"
    )


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.sweep import checkout, inputs, sweep

    given = ctx.read_json(args.input)
    clusters, pr = inputs.clusters(given), inputs.pull_request(given)
    root = inputs.root(args.root, ctx.cwd, ctx.git)
    git = Git.discover(root, ctx.env) if args.root else ctx.git
    git = git if git and git.root.resolve() == root.resolve() else None
    fix = checkout.edits_since(git, pr.get("head")) if args.after_fix else _read_fix(args.fix_diff, ctx)
    paths = args.changed_file or inputs.changed_files(given) or _flagged_files(clusters)
    if args.after_fix and not args.changed_file:
        renamed = {patch.old_path: patch.path for patch in fix}
        paths = [renamed.get(path, path) for path in paths]
    added = checkout.added_lines(git, pr.get("base")) if git and pr and clusters else None
    result = sweep(clusters, root, paths, fix=fix, after_fix=args.after_fix, added_lines=added, limit=args.limit)
    _remember(result, pr, git, ctx)
    listed = worklist.brief(result.sweeps) if args.brief else result.sweeps
    return {
        "status": "ok",
        "message": worklist.summary(listed, result.searched, result.skipped, after_fix=args.after_fix),
        **inputs.passed_along(given),
        "sweeps": listed,
        **({"skipped_files": result.skipped} if result.skipped else {}),
        "changed_files": paths,
    }


def text(result: Json, style: Style) -> str:
    return worklist.page(result, result["sweeps"], style)


def _read_fix(path: str | None, ctx: Context) -> list[patches.FilePatch]:
    diff = files.read_text(ctx.cwd / path) if path else ""
    if not (fix := patches.parse(diff)) and diff.strip():
        raise UsageError("bad_input", f"{path} is not a unified diff.", "Make it with `git diff` or `diff -u`.")
    return fix


def _flagged_files(clusters: list[Json]) -> list[str]:
    return sorted({finding["path"] for cluster in clusters for finding in cluster["findings"] if finding.get("path")})


def _remember(result: Result, pr: dict[str, str], git: Git | None, ctx: Context) -> None:
    from sweeploop.ledger import runs
    from sweeploop.sweep import checkout
    from sweeploop.sweep.journal import Journal

    with contextlib.suppress(SweeploopError):  # the work list matters more than the record of it
        open_run = runs.open_for(ctx.ledger, pr.get("url", ""), ctx.clock.now())
        if open_run and git and "head" in pr:
            edits = checkout.edits_since(git, pr["head"])
            Journal(ctx.ledger, open_run, pr["head"], edits, git).note_evident(result.sweeps)
