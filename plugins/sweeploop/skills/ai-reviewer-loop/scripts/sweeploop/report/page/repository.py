"""The page of a repository: the pull requests that have findings left, the stats, then the others."""

from __future__ import annotations

from sweeploop import words
from sweeploop.clock import duration
from sweeploop.model import Json
from sweeploop.report.page import chart, checks, findings, parts, pull
from sweeploop.report.page.filters import Filters
from sweeploop.report.page.markup import Html, join, link, tag
from sweeploop.report.page.parts import Look


def body(story: Json) -> Html:
    stats, pulls = story["stats"], story["pulls"]
    everything = [finding for entry in pulls for finding in entry["findings"]]
    filters = Filters(everything)
    unfinished = [entry for entry in pulls if parts.left(entry["findings"])]
    unfinished.sort(key=lambda entry: not parts.for_a_person(entry["findings"]))
    others = [entry for entry in pulls if not parts.left(entry["findings"])]
    rounds = chart.rounds(everything, max(entry["rounds"]["used"] for entry in pulls))
    figures = tag("div.figures", _tiles(stats), tag("div.pair", rounds, _panel(stats)), _later(stats))
    rest = _list("With no finding left", others, filters, unfolded=len(pulls) == 1)
    lists = [figures, filters.bar(), rest]
    if unfinished:
        lists = [
            filters.bar(),
            _list("With findings left", unfinished, filters, unfolded=len(pulls) == 1),
            figures,
            rest,
        ]
    since = stats["since"] and f" since {stats['since'][:10]}"
    return join(
        tag("header", tag("p.where", words.count(stats["runs"], "run"), since), tag("h1", story["repo"])),
        _verdict(stats, pulls, everything),
        lists,
    )


def _verdict(stats: Json, pulls: list[Json], everything: list[Json]) -> Html:
    clean, judge = sum(entry["verdict"] == "clean" for entry in pulls), stats["judge"]
    left, for_a_person = len(parts.left(everything)), len(parts.for_a_person(everything))
    ended = f"{clean} of {words.count(len(pulls), 'pull request')} ended clean"
    sentences = {
        f"{words.count(for_a_person, 'needs', 'need')} a person.": for_a_person,
        f"{ended}.": left,
        "Each is shown as its last run on this machine left it.": True,
        f"The judge called {judge['false_positives']} of {judge['judged']} findings false positives.": judge["judged"],
    }
    said = " ".join(sentence for sentence, holds in sentences.items() if holds)
    if left:
        return parts.verdict(Look(f"{words.count(left, 'finding')} left", "warn"), said)
    if clean < len(pulls):
        return parts.verdict(Look(ended, "info"), said)
    return parts.verdict(Look(ended, "good"), said)


def _tiles(stats: Json) -> Html:
    found, to_clean, elapsed = stats["findings"], stats["rounds_to_clean"], stats["elapsed_seconds"]
    rounds: parts.Tile = ("Rounds to clean", "–", "none ended clean")
    if to_clean["pull_requests"]:
        rounds = ("Rounds to clean", f"{to_clean['mean']:g}", f"on average; {to_clean['most']} at most")
    time: parts.Tile = ("Time per run", "–", "no finished run")
    if "mean" in elapsed:
        time = ("Time per run", duration(elapsed["mean"]), f"{duration(stats['active_seconds']['mean'])} active")
    return parts.tiles(
        ("Findings fixed", [found["fixed"], tag("small", f" of {found['total']}")], f"{found['declined']} declined"),
        ("Siblings swept", stats["siblings_swept"], "changed by a push"),
        rounds,
        time,
    )


def _panel(stats: Json) -> Html:
    shares = [(r["name"], r["fix_rate"], f"{r['fixed']} of {r['total']}") for r in stats["reviewers"]]
    most = max((place["findings"] for place in stats["files"]), default=1)
    places = [(place["path"], place["findings"] / most, str(place["findings"])) for place in stats["files"]]
    return parts.panel(
        "Reviewers and files",
        not shares and tag("p.aside", "There were no findings."),
        bool(shares) and [tag("h3", "Findings that led to a fix"), chart.bars(shares, "good")],
        bool(places) and [tag("h3", "Flagged most"), chart.bars(places, "quiet")],
    )


def _later(stats: Json) -> Html:
    caught = f"{words.count(stats['caught_before_push'], 'slip')} in the fixes."
    return tag(
        "div.pair",
        parts.panel("Later findings, by origin", chart.origins(stats["later_findings"])),
        parts.panel("Caught by a reread before the push", tag("p", caught)),
    )


def _list(title: str, pulls: list[Json], filters: Filters, *, unfolded: bool) -> Html:
    if not pulls:
        return join()
    heading = tag("h2", title, " ", tag("small", words.count(len(pulls), "pull request")))
    return tag("section.list.pulls", heading, (_pull(entry, filters, unfolded) for entry in pulls))


def _pull(story: Json, filters: Filters, unfolded: bool) -> Html:
    found = story["findings"]
    fixed, for_a_person = sum(finding["state"] == "fixed" for finding in found), len(parts.for_a_person(found))
    facts = [
        f"#{story['number']}",
        pull.ending(story).label,
        for_a_person and f"{words.count(for_a_person, 'needs', 'need')} a person",
        f"{fixed} of {words.count(len(found), 'finding')} fixed",
        words.count(story["rounds"]["used"], "round"),
        story["as_of"][:10],
    ]
    head = tag("div", tag("h3", pull.title(story)), tag("p.facts", (tag("span", fact) for fact in facts if fact)))
    inside = tag(
        "div.inside",
        findings.left(story, filters),
        findings.settled(story, filters),
        pull.notes(story),
        tag("div.panel", checks.of(story)),
        tag("p.source", link(story["url"], "View the pull request")),
    )
    return tag("details.card.pull", tag("summary", head, parts.chip(_open_count(story))), inside, open=unfolded)


def _open_count(story: Json) -> Look:
    left = len(parts.left(story["findings"]))
    if left:
        return Look(f"{left} open", "bad")
    return Look("0 open", pull.ending(story).tone)
