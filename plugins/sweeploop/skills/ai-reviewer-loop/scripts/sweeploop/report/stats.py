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
ORIGINS = {"last_push": "on the last push", "unchanged": "on code reviewed before", "repeat": "repeated"}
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
    found, later = stats["findings"], stats["later_findings"]
    decided = _counts({name: found[key] for key, name in _DECISIONS.items()})
    origins = _counts({name: later[key] for key, name in ORIGINS.items()})
    phrases = [
        ("Runs", stats["runs"] and f"{stats['runs']} since {stats['since'][:10]}: {_counts(stats['outcomes'])}"),
        ("Rounds used", stats["runs"] and _rounds(stats["rounds"])),
        ("Rounds to clean", _rounds_to_clean(stats["rounds_to_clean"])),
        ("Elapsed time", _time(stats["elapsed_seconds"])),
        ("Active time", _time(stats["active_seconds"])),
        ("Findings", ": ".join(filter(None, [str(found["total"]), decided]))),
        ("Severity", _counts(stats["severities"])),
        ("Later findings", origins and f"{sum(later.values())}: {origins}"),
        ("Siblings swept", str(stats["siblings_swept"])),
        ("Caught by a reread", f"{stats['caught_before_push']} before a push"),
        ("False positives", _doubted(stats["judge"])),
    ]
    return [(name, value) for name, value in phrases if value]


def _counts(numbers: dict[str, int]) -> str:
    return ", ".join(f"{number} {name}" for name, number in numbers.items() if number)


def _rounds(spread: Json) -> str:
    if spread.get("mean", spread["total"]) == spread["total"]:
        return str(spread["total"])
    return f"{spread['total']} in all; {spread['mean']:g} per finished run, {spread['most']} at most"


def _rounds_to_clean(spread: Json) -> str:
    if not spread["pull_requests"]:
        return ""
    if spread["pull_requests"] == 1:
        return str(spread["total"])
    return f"{spread['mean']:g} on average over {spread['pull_requests']} pull requests, {spread['most']} at most"


def _doubted(judge: Json) -> str:
    if not judge["judged"]:
        return ""
    share = f"{judge['false_positives']} of {judge['judged']} judged"
    if not judge["false_positives"]:
        return share
    return f"{share}: {judge['then_declined']} then declined, {judge['fixed_anyway']} fixed anyway"


def _time(spread: Json) -> str:
    if "mean" not in spread:
        return ""
    if spread["mean"] == spread["total"]:
        return duration(spread["total"])
    return f"{duration(spread['total'])} in all; {duration(spread['mean'])} per finished run"


def _table(style: Style, head: tuple[str, ...], body: list[tuple[object, ...]]) -> str:
    if not body:
        return ""
    return text.table([[style.paint(name, "bold") for name in head], *body])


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
