"""Filtering and grouping by state, severity and file. The page has no script, so style rules do both.

While a menu is in use, page.css lays every card out in one column, where `order` puts it under its heading.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from sweeploop.model import SEVERITIES, Json
from sweeploop.report.page import parts
from sweeploop.report.page.markup import Html, join, tag

_NO_FILE = "No file"
_LEFT = "state-left"


class Filters:
    """Classes are made of our own words and of numbers, so no text of a pull request reaches the style sheet."""

    def __init__(self, findings: Sequence[Json]) -> None:
        paths = sorted({finding["path"] or _NO_FILE for finding in findings})
        self._files = {path: f"file-{number}" for number, path in enumerate(paths)}
        self._kinds = [self.classes(finding) for finding in findings]
        self._counts = Counter(name for kind in self._kinds for name in kind)
        menus = {
            "state": {f"state-{state}": look.label for state, look in parts.STATES.items()},
            "severity": {f"severity-{severity}": severity.capitalize() for severity in SEVERITIES},
            "file": {name: path for path, name in self._files.items()},
        }
        self._menus = {menu: self._present(options) for menu, options in menus.items()}

    def classes(self, finding: Json) -> tuple[str, ...]:
        names = f"state-{finding['state']}", f"severity-{finding['severity']}", self._files[finding["path"] or _NO_FILE]
        if finding["state"] in parts.UNSETTLED:
            return (*names, _LEFT)
        return names

    def bar(self) -> Html:
        """The menus, and the headings of every grouping. It comes before all findings."""
        if len(self._kinds) < 2:
            return join()
        filters = {**self._menus, "state": self._present({_LEFT: "All that is left"}) | self._menus["state"]}
        selects = [_select(menu.capitalize(), "All", self._options(options)) for menu, options in filters.items()]
        groupings = (tag(f"option.by-{menu}", menu.capitalize()) for menu in self._menus)
        selects.append(_select("Group by", "None", groupings))
        return join(
            tag("form.filters", selects, tag("button", "Clear", type="reset"), aria_label="Filters"),
            self._headings(),
            tag("style", Html("\n".join(self._rules()))),
        )

    def _present(self, options: dict[str, str]) -> dict[str, str]:
        return {name: text for name, text in options.items() if self._counts[name]}

    def _options(self, options: dict[str, str]) -> Iterator[Html]:
        for name, text in options.items():
            yield tag(f"option.filter.{name}", f"{text} ({self._counts[name]})")

    def _headings(self) -> Iterator[Html]:
        for menu, options in self._menus.items():
            for name, text in options.items():
                count = tag("small", self._counts[name])
                yield tag(f"h2.heading.by-{menu}.{name}", tag("span", text), " ", count, id=name)

    def _rules(self) -> Iterator[str]:
        for menu, options in self._menus.items():
            for rank, name in enumerate(options, 1):
                yield f".{name} {{ --{menu}: {rank}; }}"
        for name in self._counts:
            yield f"main:has(> .filters .{name}:checked) .finding:not(.{name}) {{ display: none; }}"
        for kind in dict.fromkeys(self._kinds):  # a heading is shown if some finding under it passes every filter
            classes = ", ".join(f".{name}" for name in kind)
            passes = f"main:not(:has(> .filters .filter:checked:not({classes})))"
            headings = ", ".join(f"& > #{name}" for name in kind)
            yield f"{passes} {{ {headings} {{ display: var(--if-grouped, none); }} }}"


def _select(label: str, neutral: str, options: Iterator[Html]) -> Html:
    return tag("label", tag("span", label), tag("select", tag("option", neutral), options, aria_label=label))
