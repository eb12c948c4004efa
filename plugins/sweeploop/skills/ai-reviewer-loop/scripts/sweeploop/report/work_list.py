"""The work list, as text."""

from __future__ import annotations

import textwrap

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report import loop, text
from sweeploop.report.text import Style

_MARGIN = 10
_ORIGINS = {"last_push": "on lines of the last push", "unchanged": "on code that was reviewed before"}


def page(result: Json, style: Style) -> str:
    pr = result["pr"]
    purpose = [style.paint(pr.get("title", ""), "bold"), style.paint(style.wrap(pr.get("description", "")), "dim")]
    people = [_comment(comment, style) for comment in result.get("people", ())]
    sweeps = [_sweep(sweep, style) for sweep in result["sweeps"]]
    return text.page(result, style, "\n".join(filter(None, purpose)), "\n".join(people), *sweeps)


def _comment(comment: Json, style: Style) -> str:
    place = words.place(comment.get("path"), comment.get("line"))
    speaker = f"{comment['author']}, at {place}" if place else comment["author"]
    return style.paint(style.wrap(f"{speaker}: {comment['body']}", 2), "yellow")


def _sweep(sweep: Json, style: Style) -> str:
    parts = [_finding(finding, style) for finding in sweep["findings"]]
    sites = [("named", site) for site in sweep.get("named", ())]
    sites += [("sibling", site) for site in sweep.get("siblings", ())]
    rows = [
        [style.paint(kind, "green"), words.place(site["path"], site["line"]), words.one_line(site["code"], 60)]
        for kind, site in sites
    ]
    return "\n".join(filter(None, [*parts, text.table(rows, _MARGIN)]))


def _finding(finding: Json, style: Style) -> str:
    remarks = [_ORIGINS.get(finding.get("origin", ""))]
    if "repeats" in finding:
        remarks.append(f"may repeat {finding['repeats']}")
    history = style.wrap("; ".join(filter(None, remarks)), _MARGIN)
    code = textwrap.indent(finding.get("code", ""), f"{' ' * _MARGIN}| ", lambda _: True)
    return "\n".join(
        filter(None, [loop.finding(finding, style), style.paint(history, "dim"), style.paint(code, "dim")])
    )
