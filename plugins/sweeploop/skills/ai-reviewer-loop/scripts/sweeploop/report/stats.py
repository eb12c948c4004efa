"""The stats, for a terminal."""

from __future__ import annotations

from sweeploop.clock import duration
from sweeploop.model import Json
from sweeploop.report import text
from sweeploop.report.text import Style

_DECISIONS = {
    "fixed": "fixed",
    "declined": "declined",
    "deferred": "deferred",
    "needs_human": "needing a person",
    "undecided": "undecided",
}
_BAR = 12


def page(result: Json, style: Style) -> str:
    if not result["pull_requests"]:
        return text.page(result, style)
    return text.page(
        result,
        style,
        text.table([(style.paint(name, "dim"), value) for name, value in rows(result)]),
        _table(style, ("Reviewer", "Findings", "Fixed", "Declined", "Led to a fix"), _reviewers(result, style)),
        _table(style, ("Most flagged folders", "Findings"), _places(result["areas"], style)),
        _table(style, ("Most flagged files", "Findings"), _places(result["files"], style)),
        _table(style, ("Repository", "Runs", "Findings", "Fixed", "Declined"), _repositories(result)),
    )


def rows(stats: Json) -> list[tuple[str, str]]:
    """The figures as phrases. Those that there is nothing to say about are left out."""
    found, rounds, judge = stats["findings"], stats["rounds"], stats["judge"]
    outcomes = ", ".join(f"{number} {name}" for name, number in stats["outcomes"].items())
    decided = ", ".join(f"{found[key]} {name}" for key, name in _DECISIONS.items() if found[key])
    per_run = (
        f" in all; {rounds['mean']:g} per finished run, {rounds['most']} at most"
        if rounds.get("mean", rounds["total"]) != rounds["total"]
        else ""
    )
    doubted = f"{judge['false_positives']} of {judge['judged']} judged"
    if judge["false_positives"]:
        doubted += f": {judge['then_declined']} then declined, {judge['fixed_anyway']} fixed anyway"
    phrases = [
        ("Runs", stats["runs"] and f"{stats['runs']} since {stats['since'][:10]}: {outcomes}"),
        ("Rounds used", stats["runs"] and f"{rounds['total']}{per_run}"),
        ("Elapsed time", _time(stats["elapsed_seconds"])),
        ("Active time", _time(stats["active_seconds"])),
        ("Findings", f"{found['total']}: {decided}" if decided else "0"),
        ("Severity", ", ".join(f"{number} {name}" for name, number in stats["severities"].items())),
        ("Siblings swept", str(stats["siblings_swept"])),
        ("False positives", judge["judged"] and doubted),
    ]
    return [(name, value) for name, value in phrases if value]


def _time(spread: Json) -> str:
    if "mean" not in spread:
        return ""
    per_run = f" in all; {duration(spread['mean'])} per finished run" if spread["mean"] != spread["total"] else ""
    return f"{duration(spread['total'])}{per_run}"


def _table(style: Style, head: tuple[str, ...], body: list[tuple[object, ...]]) -> str:
    return text.table([[style.paint(name, "bold") for name in head], *body]) if body else ""


def _reviewers(result: Json, style: Style) -> list[tuple[object, ...]]:
    def share(rate: float) -> str:
        full = round(rate * _BAR)
        return f"{style.paint('█' * full, 'green')}{style.paint('░' * (_BAR - full), 'dim')} {rate:4.0%}"

    return [(r["name"], r["total"], r["fixed"], r["declined"], share(r["fix_rate"])) for r in result["reviewers"]]


def _places(places: list[Json], style: Style) -> list[tuple[object, ...]]:
    most = max((place["findings"] for place in places), default=1)
    bars = (style.paint("█" * max(1, round(_BAR * place["findings"] / most)), "cyan") for place in places)
    return [(place["path"], f"{bar} {place['findings']}") for place, bar in zip(places, bars)]


def _repositories(result: Json) -> list[tuple[object, ...]]:
    return [(r["repo"], r["runs"], r["total"], r["fixed"], r["declined"]) for r in result["repositories"]]
