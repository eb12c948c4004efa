"""The judge's opinions, as text."""

from __future__ import annotations

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report import text
from sweeploop.report.text import Style

_LOOKS = {"valid_actionable": "red", "needs_human": "yellow", "not judged": "dim"}


def page(result: Json, findings: list[Json], style: Style) -> str:
    if "briefs" in result:
        briefs = (f"{style.paint(name, 'bold')}\n{brief.rstrip()}" for name, brief in result["briefs"].items())
        return text.page(result, style, *briefs)
    return text.page(result, style, opinions(findings, style))


def opinions(findings: list[Json], style: Style) -> str:
    lines = []
    for heading, finding in zip(text.table([_row(f, style) for f in findings]).split("\n"), findings):
        lines.append(heading)
        if "judge" in finding:
            lines.append(style.paint(style.wrap(finding["judge"]["reason"], 6), "dim"))
    return "\n".join(lines)


def _row(finding: Json, style: Style) -> list[str]:
    opinion = finding.get("judge", {})
    verdict = opinion.get("verdict", "not judged")
    return [
        style.paint(verdict, _LOOKS.get(verdict, "green")),
        f"{opinion['confidence']:.0%}" if opinion else "",
        style.paint(words.one_line(finding["id"]), "dim"),
        words.one_line(words.place(finding.get("path"), finding.get("line"))),
        words.one_line(str(finding.get("title", "")), 60),
    ]
