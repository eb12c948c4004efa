"""Filters by state, severity and file. The page has no script, so each option has a style rule that hides the rest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from sweeploop.model import SEVERITIES, Json
from sweeploop.report.page import parts
from sweeploop.report.page.markup import Html, join, tag

_NO_FILE = "No file"


class Filters:
    """Classes are made of our own words and of numbers, so no text of a pull request reaches the style sheet."""

    def __init__(self, findings: Sequence[Json]) -> None:
        paths = sorted({finding["path"] or _NO_FILE for finding in findings})
        self._files = {path: f"file-{number}" for number, path in enumerate(paths)}
        self._counts = Counter(name for finding in findings for name in self.classes(finding).split("."))
        self._is_needed = len(findings) > 1

    def classes(self, finding: Json) -> str:
        names = [f"state-{finding['state']}", f"severity-{finding['severity']}"]
        names.append(self._files[finding["path"] or _NO_FILE])
        if finding["state"] in parts.UNSETTLED:
            names.append("state-left")
        return ".".join(names)

    def bar(self) -> Html:
        if not self._is_needed:
            return join()
        states = {f"state-{state}": look.label for state, look in parts.STATES.items()}
        menus = {
            "State": {"state-left": "All that is left", **states},
            "Severity": {f"severity-{severity}": severity.capitalize() for severity in SEVERITIES},
            "File": {name: path for path, name in self._files.items()},
        }
        selects = (self._select(label, options) for label, options in menus.items())
        rules = tag("style", Html("\n".join(map(_rule, self._counts))))
        return tag("form.filters", selects, tag("button", "Clear", type="reset"), rules, aria_label="Filters")

    def _select(self, label: str, options: dict[str, str]) -> Html:
        present = {name: text for name, text in options.items() if self._counts[name]}
        choices = (tag(f"option.{name}", f"{text} ({self._counts[name]})") for name, text in present.items())
        return tag("label", tag("span", label), tag("select", tag("option", "All"), choices, aria_label=label))


def _rule(name: str) -> str:
    others = f".finding:not(.{name}), .group:not(:has(.{name})), :is(.pull, .pulls):not(:has(.{name}))"
    return f"main:has(option.{name}:checked) :is({others}) {{ display: none; }}"
