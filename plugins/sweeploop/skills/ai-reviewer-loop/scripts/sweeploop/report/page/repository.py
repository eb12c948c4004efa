"""The page of a repository: the stats, then each pull request that the ledger knows."""

from __future__ import annotations

from sweeploop import words
from sweeploop.clock import duration
from sweeploop.model import Json
from sweeploop.report.page import chart, findings, parts, pull
from sweeploop.report.page.markup import Html, join, link, tag


def body(story: Json) -> Html:
    stats, pulls = story["stats"], story["pulls"]
    everything = [finding for entry in pulls for finding in entry["findings"]]
    rounds = chart.rounds(everything, max(entry["rounds"]["used"] for entry in pulls))
    since = stats["since"] and f" since {stats['since'][:10]}"
    return join(
        tag("header", tag("p.where", words.count(stats["runs"], "run"), since), tag("h1", story["repo"])),
        _verdict(stats, pulls),
        _tiles(stats),
        tag("div.pair", rounds, _panel(stats)),
        tag("section.list", tag("h2", "Pull requests"), (_pull(entry, unfolded=len(pulls) == 1) for entry in pulls)),
    )


def _verdict(stats: Json, pulls: list[Json]) -> Html:
    clean, found, judge = sum(entry["verdict"] == "clean" for entry in pulls), stats["findings"], stats["judge"]
    headline = f"{clean} of {words.count(len(pulls), 'pull request')} ended clean"
    said = ["Each is shown as its last run on this machine left it."]
    if found["needs_human"]:
        said.append(f"{words.count(found['needs_human'], 'finding was', 'findings were')} left for a person.")
    if judge["judged"]:
        said.append(f"The judge called {judge['false_positives']} of {judge['judged']} findings false positives.")
    return parts.verdict(parts.Look(headline, "good" if clean == len(pulls) else "info"), " ".join(said))


def _tiles(stats: Json) -> Html:
    found, rounds, elapsed = stats["findings"], stats["rounds"], stats["elapsed_seconds"]
    finished = "mean" in elapsed
    active = f"{duration(stats['active_seconds']['mean'])} active" if finished else "no finished run"
    return parts.tiles(
        ("Findings fixed", [found["fixed"], tag("small", f" of {found['total']}")], f"{found['declined']} declined"),
        ("Siblings found", stats["siblings_swept"], "that nobody flagged"),
        ("Rounds per run", f"{rounds['mean']:g}" if finished else "–", f"{rounds['total']} in all"),
        ("Time per run", duration(elapsed["mean"]) if finished else "–", active),
    )


def _panel(stats: Json) -> Html:
    shares = [(r["name"], r["fix_rate"], f"{r['fixed']} of {r['total']}") for r in stats["reviewers"]]
    most = max((place["findings"] for place in stats["files"]), default=1)
    places = [(place["path"], place["findings"] / most, str(place["findings"])) for place in stats["files"]]
    return parts.panel(
        "Reviewers and files",
        tag("h3", "Findings that led to a fix"),
        chart.bars(shares, "good") if shares else tag("p.aside", "There were no findings."),
        [tag("h3", "Flagged most"), chart.bars(places, "quiet")] if places else None,
    )


def _pull(story: Json, *, unfolded: bool) -> Html:
    found = story["findings"]
    fixed = sum(finding["state"] == "fixed" for finding in found)
    facts = [
        story["as_of"][:10],
        f"{fixed} of {words.count(len(found), 'finding')} fixed",
        words.count(story["rounds"]["used"], "round"),
        story["time"] and duration(story["time"]["elapsed"]),
    ]
    head = tag("div", tag("h3", pull.name(story)), tag("p.facts", (tag("span", fact) for fact in facts if fact)))
    inside = [findings.cards(found, story), pull.notes(story), tag("div.panel", pull.checks(story))]
    source = tag("p.source", link(story["url"], "View the pull request"))
    summary = tag("summary", head, parts.chip(pull.ending(story)))
    return tag("details.card", summary, tag("div.inside", inside, source), open=unfolded)
