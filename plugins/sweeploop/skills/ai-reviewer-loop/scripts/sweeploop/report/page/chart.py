"""Findings per round, as columns stacked by what became of them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report.page import parts
from sweeploop.report.page.markup import Html, tag
from sweeploop.report.stats import ORIGINS

# Across, the drawing is in percent and down it is in pixels, so it fits any width and its text keeps its size.
_TOP, _FLOOR, _HEIGHT = 34, 180, 208
_WIDEST_COLUMN = 15.0
_MOST_NAMES = 5


def rounds(findings: Sequence[Json], used: int, last: parts.Look | None = None) -> Html:
    """`last` is what to say above an empty last column, which may mean clean or only unreviewed."""
    columns = [Counter[str]() for _ in range(max([used, *(finding["round"] for finding in findings)]) + 1)]
    for finding in findings:
        columns[finding["round"]][finding["state"]] += 1
    unit = (_FLOOR - _TOP) / max(1, *(sum(column.values()) for column in columns))
    marks = [_column(number, columns, unit, last) for number in range(len(columns))]
    floor = tag("line", x1=0, x2="100%", y1=_FLOOR + 0.5, y2=_FLOOR + 0.5)
    told = "; ".join(
        f"{round_name(n)}: {words.count(sum(column.values()), 'finding')}" for n, column in enumerate(columns)
    )
    present = {finding["state"] for finding in findings}
    legend = (tag(f"li.{look.tone}", look.label) for state, look in parts.STATES.items() if state in present)
    drawing = tag("svg.chart", floor, marks, width="100%", height=_HEIGHT, role="img", aria_label=told)
    return parts.panel("Findings per round", drawing, tag("ul.legend", legend))


def round_name(number: int) -> str:
    if number == 0:
        return "First review"
    return f"Round {number}"


def _column(number: int, columns: list[Counter[str]], unit: float, last: parts.Look | None) -> Html:
    counts, slot = columns[number], 100 / len(columns)
    width, middle = min(_WIDEST_COLUMN, slot * 0.62), slot * (number + 0.5)
    marks, top = [], float(_FLOOR)
    for state, look in reversed(parts.STATES.items()):
        if counts[state]:
            height = counts[state] * unit
            top -= height
            box = {"x": f"{middle - width / 2:.2f}%", "y": f"{top:.1f}", "width": f"{width:.2f}%", "rx": 3}
            hint = tag("title", f"{round_name(number)}: {counts[state]} {look.label.lower()}")
            marks.append(tag(f"rect.{look.tone}", hint, height=f"{max(1, height - 2):.1f}", **box))
    total = parts.Look(str(sum(counts.values())), "")
    if last and not counts and number == len(columns) - 1:
        total = last
    at = f"{middle:.2f}%"
    marks.append(tag(f"text.total.{total.tone}", total.label, x=at, y=f"{top - 8:.1f}"))
    if len(columns) < _MOST_NAMES:
        marks.append(tag("text", round_name(number), x=at, y=_FLOOR + 20))
    elif number % math.ceil(len(columns) / (3 * _MOST_NAMES)) == 0:
        marks.append(tag("text", number, x=at, y=_FLOOR + 20))
    return tag("g", marks)


def origins(counts: dict[str, int]) -> Html:
    """Where the findings of later reviews came from."""
    total = sum(counts.values())
    if not total:
        return tag("p.aside", "None are recorded.")
    return bars([(ORIGINS[name].capitalize(), count / total, str(count)) for name, count in counts.items()], "info")


def bars(entries: Sequence[tuple[str, float, str]], tone: str) -> Html:
    """Each is a name, a share from 0 to 1, and its figure in words."""
    return tag(
        f"ul.bars.{tone}",
        (
            tag("li", tag("span", name), tag("span.figure", figure), tag("i", style=f"--share:{share:.0%}"))
            for name, share, figure in entries
        ),
    )
