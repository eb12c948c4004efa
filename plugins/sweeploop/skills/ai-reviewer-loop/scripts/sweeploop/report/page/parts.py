"""The pieces that both kinds of page are made of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sweeploop.model import Json
from sweeploop.report.page.markup import Html, tag


class Look(NamedTuple):
    label: str
    tone: str  # a class of page.css: good, bad, warn, info, later or quiet


Tile = tuple[str, object, str]  # a label, a value and a remark

# In the order in which a reader should meet them.
STATES = {
    "needs_human": Look("Needs a person", "warn"),
    "disputed": Look("Disputed", "bad"),
    "open": Look("Open", "bad"),
    "outdated": Look("Outdated", "bad"),
    "undecided": Look("Undecided", "bad"),
    "fixed": Look("Fixed", "good"),
    "declined": Look("Declined", "info"),
    "deferred": Look("Deferred", "later"),
    "resolved": Look("Resolved", "quiet"),
}
UNSETTLED = ("needs_human", "disputed", "open", "outdated", "undecided")
_GLYPHS = {"good": "M6 12.5l4 4 8-9", "bad": "M12 6.5v7M12 17.4v.1", "warn": "M12 6.5v7M12 17.4v.1"}


def left(findings: Sequence[Json]) -> list[Json]:
    return [finding for finding in findings if finding["state"] in UNSETTLED]


def for_a_person(findings: Sequence[Json]) -> list[Json]:
    return [finding for finding in findings if finding["state"] == "needs_human"]


def chip(look: Look) -> Html:
    return tag(f"span.chip.{look.tone}", look.label)


def verdict(look: Look, *sentences: object) -> Html:
    icon = tag("svg", tag("path", d=_GLYPHS.get(look.tone, "M7 12h10")), viewBox="0 0 24 24", aria_hidden="true")
    return tag(f"section.verdict.{look.tone}", icon, tag("div", tag("h2", look.label), tag("p", *sentences)))


def tiles(*figures: Tile) -> Html:
    return tag(
        "dl.tiles",
        (tag("div", tag("dt", label), tag("dd.value", value), tag("dd", more)) for label, value, more in figures),
    )


def panel(title: str, *children: object) -> Html:
    return tag("section.panel", tag("h2", title), *children)


def rows(entries: Sequence[tuple[object, object]]) -> Html:
    return tag("ul.rows", (tag("li", tag("span", name), tag("span", value)) for name, value in entries))


def moment(iso: str) -> Html:
    return tag("time", f"{iso[:10]} {iso[11:16]} UTC", datetime=iso)
