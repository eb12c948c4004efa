"""The page of one pull request."""

from __future__ import annotations

from collections import Counter

from sweeploop import words
from sweeploop.clock import duration
from sweeploop.model import Json
from sweeploop.report.page import chart, checks, findings, parts
from sweeploop.report.page.filters import Filters
from sweeploop.report.page.markup import Html, join, link, phrase, prose, tag
from sweeploop.report.page.parts import Look
from sweeploop.report.story import stats

ENDINGS = {
    "clean": Look("Ended clean", "good"),
    "filtered": Look("Ended with hidden findings", "info"),
    "stopped": Look("Stopped", "warn"),
    "open": Look("In progress", "info"),
    "expired": Look("Left unfinished", "warn"),
    "merged": Look("Merged during the run", "later"),
    "closed": Look("Closed during the run", "quiet"),
    "no_run": Look("No run", "quiet"),
}
_LAST_COLUMNS = {"clean": Look("clean", "good"), "filtered": None}
_PULL_STATES = {"open": Look("Open", "quiet"), "merged": Look("Merged", "later"), "closed": Look("Closed", "quiet")}
_NOTES = {"test_changes": "Test changes that the user accepted", "behaviour": "Behaviour that tests may not cover"}


def name(story: Json) -> str:
    return f"{story['repo']}#{story['number']}"


def body(story: Json) -> Html:
    filters = Filters(story["findings"])
    last = _LAST_COLUMNS.get(story["verdict"], Look("–", "quiet"))
    rounds = chart.rounds(story["findings"], story["rounds"]["used"], last)
    figures = tag(
        "div.figures",
        _merge(story.get("merge")),
        notes(story),
        _tiles(story),
        tag("div.pair", rounds, parts.panel("Checks", checks.of(story))),
        _later(story),
    )
    lists = [figures, filters.bar(), findings.settled(story, filters)]
    if parts.left(story["findings"]):
        lists = [filters.bar(), findings.left(story, filters), figures, findings.settled(story, filters)]
    return join(
        tag("header", _where(story), tag("h1", title(story))),
        _verdict(story) if story["live"] else _ending(story),
        [_warning(warning) for warning in story.get("warnings", ())],
        lists,
    )


def title(story: Json) -> str:
    return str(story.get("title") or f"Pull request {story['number']}")


def _where(story: Json) -> Html:
    facts = [link(story["url"], name(story))]
    if story["live"]:
        facts += [parts.chip(_PULL_STATES[story["state"]]), tag("code", story["head"][:7])]
    merge = story.get("merge")
    if merge:
        facts.append(tag("a", parts.chip(_readiness(merge)), href=not merge["ready"] and "#merge"))
    return tag("p.where", facts)


def _readiness(merge: Json) -> Look:
    if merge["ready"]:
        return Look("Ready to merge", "good")
    return Look("Not ready to merge", "warn")


def _merge(merge: Json | None) -> Html | None:
    """Nothing, if the header has said all that there is to say."""
    if not merge:
        return None
    said = [blocker["message"] for blocker in merge["blockers"]]
    if merge.get("auto_merge"):
        said.append("Auto-merge is on, so GitHub may merge it by itself.")
    if merge.get("queued"):
        said.append("It is in the merge queue.")
    if not said:
        return None
    items = (tag("li", phrase(sentence)) for sentence in said)
    look = _readiness(merge)
    return tag(f"section.panel.merge.{look.tone}", tag("h2", look.label), tag("ul.prose", items), id="merge")


def _verdict(story: Json) -> Html:
    head, hidden = story["head"][:7], story["hidden"]
    done = [reviewer["name"] for reviewer in story["reviewers"] if reviewer["state"] in ("reviewed", "clean")]
    awaited = [reviewer["name"] for reviewer in story["reviewers"] if not reviewer["done"]]
    failing = [check["name"] for check in story["ci"] if check["failing"]]
    left, for_a_person = len(parts.left(story["findings"])), len(parts.for_a_person(story["findings"]))
    sentences = {
        f"{words.count(for_a_person, 'needs', 'need')} a person.": 0 < for_a_person < left,
        "No bot has reviewed this pull request.": story["verdict"] == "no_reviewer",
        f"The head, {head}, was reviewed by {words.listing(done)}.": done,
        f"There is no review of {head} by {words.listing(awaited)}.": awaited,
        "No finding is open.": not (left or hidden),
        f"The filters hide {words.count(hidden, 'open finding')}.": hidden,
        f"CI fails: {words.listing(failing)}.": failing,
    }
    said = " ".join(sentence for sentence, holds in sentences.items() if holds)
    if left and left == for_a_person:
        return parts.verdict(Look(f"{words.count(left, 'finding needs', 'findings need')} a person", "warn"), said)
    if failing and story["verdict"] == "clean":
        return parts.verdict(Look("Reviews are clean, but CI fails", "warn"), said)
    looks = {
        "clean": Look("Clean", "good"),
        "findings": Look(f"{words.count(left, 'finding')} open", "bad"),
        "filtered": Look("Only hidden findings are open", "info"),
        "unconfirmed": Look("Not confirmed clean", "warn"),
        "no_reviewer": Look("No AI reviewer", "quiet"),
    }
    return parts.verdict(looks[story["verdict"]], said)


def _ending(story: Json) -> Html:
    when = parts.moment(story["as_of"])
    return parts.verdict(ending(story), "As the ledger had it at ", when, ". GitHub was not asked what came later.")


def ending(story: Json) -> Look:
    return ENDINGS.get(story["verdict"], ENDINGS["stopped"])


def _warning(warning: Json) -> Html:
    source = warning.get("url") and [" ", link(warning["url"], "View on GitHub")]
    return tag("p.remark.warn", warning["message"], source)


def _tiles(story: Json) -> Html:
    found = story["findings"]
    states = Counter(finding["state"] for finding in found)
    others = [f"{states[s]} {look.label.lower()}" for s, look in parts.STATES.items() if states[s] and s != "fixed"]
    return parts.tiles(
        ("Findings fixed", [states["fixed"], tag("small", f" of {len(found)}")], ", ".join(others)),
        ("Siblings swept", story["siblings_swept"], "changed by a push"),
        _rounds_tile(story),
        _time_tile(story["time"]),
    )


def _rounds_tile(story: Json) -> parts.Tile:
    used, cap = story["rounds"]["used"], story["rounds"]["cap"]
    value = [used, cap > 0 and tag("small", f" of {cap}")]
    if story["verdict"] == "clean":
        return "Rounds to clean", value, ""
    if used >= cap > 0:
        return "Rounds used", value, "the cap is reached"
    return "Rounds used", value, ""


def _time_tile(time: Json | None) -> parts.Tile:
    if time is None:
        return "Elapsed", "–", "no run on this machine"
    return "Elapsed", duration(time["elapsed"]), f"{duration(time['active'])} active"


def _later(story: Json) -> Html | None:
    """What was kept from a later review, and what was not."""
    caught = [tag("li", phrase(note["text"])) for note in story["notes"] if note["kind"] == "caught"]
    origins = stats.by_origin(finding["origin"] for finding in story["findings"])
    if not (caught or any(origins.values())):
        return None
    listed = tag("ul.prose.caught", caught) if caught else tag("p.aside", "Nothing is recorded.")
    return tag(
        "div.pair",
        parts.panel("Later findings, by origin", chart.origins(origins)),
        parts.panel("Caught by a reread before the push", listed),
    )


def notes(story: Json) -> Html:
    return join(
        tag("div.remark.warn", tag("b", _NOTES[note["kind"]]), tag("div.prose", prose(note["text"])))
        for note in story["notes"]
        if note["kind"] in _NOTES
    )
