"""List the other places that evidently have a flagged defect.

Reads the output of cluster_findings, or an earlier sweep's, and searches the pull request's changed
files for copies, for the shape that two flagged sites share, for what a fix replaced and for the
places that a comment names. find_siblings finds more. Needs no network, and never edits a file.

Example:
  sweeploop fetch-threads | sweeploop cluster-findings | sweeploop sweep-siblings > work.json
  sweeploop sweep-siblings --after-fix --input work.json
"""

from __future__ import annotations

import argparse
import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

from sweeploop import files, patches
from sweeploop.commands import flags
from sweeploop.context import Context
from sweeploop.errors import SweeploopError, UsageError
from sweeploop.git import Git
from sweeploop.model import Json
from sweeploop.report import sweeps
from sweeploop.report.text import Style

if TYPE_CHECKING:
    from sweeploop.sweep.siblings import Swept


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
    fix.add_argument("--fix-diff", metavar="PATCH", help="look for what this fix replaced, applied or not")
    fix.add_argument("--after-fix", action="store_true", help="take the fix from the checkout, and list what is left")


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.sweep import checkout, inputs, sweep

    given = ctx.read_json(args.input)
    clusters, pr = inputs.clusters(given), inputs.pull_request(given)
    root = inputs.root(args.root, ctx.cwd, ctx.git)
    git = _checkout_at(root, ctx)
    paths = args.changed_file or inputs.changed_files(given) or _flagged_files(clusters)
    fix, added = _read_fix(args.fix_diff, ctx), None
    if args.after_fix:
        fix = checkout.edits_since(git, pr.get("head"))
    if args.after_fix and not args.changed_file:
        renamed = {patch.old_path: patch.path for patch in fix}
        paths = [renamed.get(path, path) for path in paths]
    if git and pr and clusters:
        added = checkout.added_lines(git, pr.get("base"))
    result = sweep(clusters, root, paths, fix=fix, after_fix=args.after_fix, added_lines=added, limit=args.limit)
    _remember(result, pr, git, ctx)
    listed = sweeps.brief(result.sweeps) if args.brief else result.sweeps
    answer = {
        "status": "ok",
        "message": sweeps.summary(listed, result.searched, result.skipped, after_fix=args.after_fix),
        **inputs.passed_along(given),
        "sweeps": listed,
        "changed_files": paths,
    }
    if result.skipped:
        answer["skipped_files"] = result.skipped
    if result.warnings:
        answer["warnings"] = [*inputs.warnings(given), *({"message": warning} for warning in result.warnings)]
    return answer


def _checkout_at(root: Path, ctx: Context) -> Git | None:
    """Only if `root` is its top, since that is where git's paths start."""
    git = ctx.git if root == ctx.cwd else Git.discover(root, ctx.env)
    if git and git.root.resolve() == root.resolve():
        return git
    return None


def text(result: Json, style: Style) -> str:
    return sweeps.page(result, result["sweeps"], style)


def _read_fix(path: str | None, ctx: Context) -> list[patches.FilePatch]:
    if not path:
        return []
    diff = files.read_text(ctx.cwd / path)
    fix = patches.parse(diff)
    if diff.strip() and not fix:
        raise UsageError("bad_input", f"{path} is not a unified diff.", "Make it with `git diff` or `diff -u`.")
    return fix


def _flagged_files(clusters: list[Json]) -> list[str]:
    return sorted({finding["path"] for cluster in clusters for finding in cluster["findings"] if finding.get("path")})


def _remember(result: Swept, pr: dict[str, str], git: Git | None, ctx: Context) -> None:
    from sweeploop.ledger import runs
    from sweeploop.sweep import checkout, recurrence
    from sweeploop.sweep.journal import Journal

    with contextlib.suppress(SweeploopError):  # the work list matters more than the record of it
        open_run = runs.open_for(ctx.ledger, pr.get("url", ""), ctx.clock.now())
        if open_run and git and "head" in pr:
            edits = checkout.edits_since(git, pr["head"])
            recurrence.mark(result.sweeps, ctx.ledger, open_run, pr["head"], git.root)
            Journal(ctx.ledger, open_run, pr["head"], edits, git).note_evident(result)
