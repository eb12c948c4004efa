"""Group the findings that are one defect.

Reads the output of fetch_threads. Needs no network.

Example:
  sweeploop fetch-threads | sweeploop cluster-findings
"""

from __future__ import annotations

import argparse

from sweeploop import words
from sweeploop.context import Context
from sweeploop.model import Json
from sweeploop.report import sweeps
from sweeploop.report.text import Style


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--input", metavar="FILE", help="the findings (default: stdin)")
    parser.add_argument("--root", metavar="DIR", help="where their paths start (default: the top of the checkout)")


def run(args: argparse.Namespace, ctx: Context) -> Json:
    from sweeploop.sweep import cluster, inputs

    given = ctx.read_json(args.input)
    findings = inputs.findings(given)
    clusters = cluster(findings, inputs.root(args.root, ctx.cwd, ctx.git))
    return {
        "status": "ok",
        "message": f"{words.count(len(findings), 'finding')} in {words.count(len(clusters), 'cluster')}.",
        **inputs.passed_along(given),
        "clusters": clusters,
        "changed_files": inputs.changed_files(given),
    }


def text(result: Json, style: Style) -> str:
    return sweeps.page(result, result["clusters"], style)
