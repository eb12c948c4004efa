"""The doctor's checks, for a terminal."""

from __future__ import annotations

from sweeploop.model import Json
from sweeploop.report import text
from sweeploop.report.text import Style

_MARGIN = 25  # two spaces, the widest state and the widest name, each with a gap


def page(result: Json, style: Style) -> str:
    return text.page(result, style, table(result["checks"], style))


def table(checks: list[Json], style: Style) -> str:
    rows = []
    for check in checks:
        first, *more = [line[_MARGIN:] for line in style.wrap(check["detail"], _MARGIN).split("\n")]
        look = "dim" if check["state"] == "skipped" else None
        rows.append((style.state(check["state"]), check["name"], style.paint(first, look) if look else first))
        rows += [("", "", line) for line in more]
        if "fix" in check:  # a command stays on one line, to be copied
            fix = style.wrap(check["fix"], _MARGIN) if check["fix"].endswith(".") else check["fix"]
            lines = [style.paint(line.strip(), "cyan") for line in fix.split("\n")]
            rows += [("", "" if number else style.paint("  fix", "dim"), line) for number, line in enumerate(lines)]
    return text.table(rows)
