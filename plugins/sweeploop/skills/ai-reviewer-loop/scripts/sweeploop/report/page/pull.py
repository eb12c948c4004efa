"""The page of one pull request."""

from __future__ import annotations

from collections import Counter

from sweeploop import words
from sweeploop.clock import duration
from sweeploop.model import Json
from sweeploop.report.page import chart, findings, parts
from sweeploop.report.page.markup import Html, join, link, prose, tag
from sweeploop.report.page.parts import Look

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
_RESULTS = {
    **dict.fromkeys(("passed", "success", "clean", "reviewed"), "good"),
    **dict.fromkeys(("failed", "failure", "timed_out", "startup_failure", "quota"), "bad"),
    **dict.fromkeys(("waived", "stale", "rate_limited", "paused", "unknown"), "warn"),
}
_PULL_STATES = {"open": Look("Open", "quiet"), "merged": Look("Merged", "later"), "closed": Look("Closed", "quiet")}
_NOTES = {"test_changes": "Test changes that the user accepted", "behaviour": "Behaviour that tests may not cover"}


def name(story: Json) -> str:
    return f"{story['repo']}#{story['number']}"


def body(story: Json) -> Html:
    live = story["live"]
    where = [
        link(story["url"], name(story)),
        live and [parts.chip(_PULL_STATES[story["state"]]), tag("code", story["head"][:7])],
    ]
    clean = story["verdict"] == "clean"
    last = Look("clean", "good") if clean else Look("–", "quiet") if story["verdict"] != "filtered" else None
    found = story["findings"]
    return join(
        tag("header", tag("p.where", where), tag("h1", story.get("title") or f"Pull request {story['number']}")),
        _verdict(story) if live else _ending(story),
        [_warning(warning) for warning in story.get("warnings", ())],
        _tiles(story),
        tag("div.pair", chart.rounds(found, story["rounds"]["used"], last), parts.panel("Checks", checks(story))),
        notes(story),
        bool(found) and tag("section.list", tag("h2", "Findings"), findings.cards(found, story)),
    )


def _verdict(story: Json) -> Html:
    states, head = Counter(finding["state"] for finding in story["findings"]), story["head"][:7]
    unsettled = sum(states[state] for state in parts.UNSETTLED)
    done = [reviewer["name"] for reviewer in story["reviewers"] if reviewer["state"] in ("reviewed", "clean")]
    awaited = [reviewer["name"] for reviewer in story["reviewers"] if not reviewer["done"]]
    failing = [check["name"] for check in story["ci"] if check["failing"]]
    look = {
        "clean": Look("Clean", "good"),
        "findings": Look(f"{words.count(unsettled, 'finding')} open", "bad"),
        "filtered": Look("Only hidden findings are open", "info"),
        "unconfirmed": Look("Not confirmed clean", "warn"),
        "no_reviewer": Look("No AI reviewer", "quiet"),
    }[story["verdict"]]
    if unsettled and unsettled == states["needs_human"]:
        look = Look(f"{words.count(unsettled, 'finding needs', 'findings need')} a person", "warn")
    if failing and story["verdict"] == "clean":
        look = Look("Reviews are clean, but CI fails", "warn")
    said = [
        "No bot has reviewed this pull request." if story["verdict"] == "no_reviewer" else "",
        f"The head, {head}, was reviewed by {words.listing(done)}." if done else "",
        f"There is no review of {head} by {words.listing(awaited)}." if awaited else "",
        "" if unsettled or story["hidden"] else "No finding is open.",
        f"The filters hide {words.count(story['hidden'], 'open finding')}." if story["hidden"] else "",
        f"CI fails: {words.listing(failing)}." if failing else "",
    ]
    return parts.verdict(look, " ".join(filter(None, said)))


def _ending(story: Json) -> Html:
    when = parts.moment(story["as_of"])
    return parts.verdict(ending(story), "As the ledger had it at ", when, ". GitHub was not asked what came later.")


def ending(story: Json) -> Look:
    return ENDINGS.get(story["verdict"], ENDINGS["stopped"])


def _warning(warning: Json) -> Html:
    source = warning.get("url") and [" ", link(warning["url"], "View on GitHub")]
    return tag("p.remark.warn", warning["message"], source)


def _tiles(story: Json) -> Html:
    found, rounds, time = story["findings"], story["rounds"], story["time"]
    states = Counter(finding["state"] for finding in found)
    others = [f"{states[s]} {look.label.lower()}" for s, look in parts.STATES.items() if states[s] and s != "fixed"]
    sure = Counter(sibling["confidence"] == "high" for finding in found for sibling in finding.get("siblings", ()))
    possible = f"and {sure[False]} possible" if sure[False] else "that nobody flagged"
    spent = "the cap is reached" if rounds["used"] >= rounds["cap"] > 0 else ""
    active = f"{duration(time['active'])} active" if time else "no run on this machine"
    return parts.tiles(
        ("Findings fixed", [states["fixed"], tag("small", f" of {len(found)}")], ", ".join(others)),
        ("Siblings found", sure[True], possible),
        ("Rounds used", [rounds["used"], tag("small", f" of {rounds['cap']}") if rounds["cap"] else None], spent),
        ("Elapsed", duration(time["elapsed"]) if time else "–", active),
    )


def checks(story: Json) -> Html:
    local = [
        ([check["name"], _about(run, check)], _result(check["status"]))
        for run in story["verifications"]
        for check in run["checks"]
    ]
    waived = {f"{w['name']} was waived: {w['reason']}": None for run in story["verifications"] for w in run["waived"]}
    none = "None: by the user's choice, pushes are not gated." if story.get("ungated") else "None are recorded here."
    ci = [(link(check["url"], check["name"]), _result(check["status"])) for check in story.get("ci", ())]
    reviewers = [([r["name"], tag("small", r.get("note"))], _result(r["state"])) for r in story.get("reviewers", ())]
    return join(
        tag("h3", "Before each push"),
        parts.rows(local) if local else tag("p.aside", none),
        (tag("p.aside", waiver) for waiver in waived),
        [tag("h3", "CI on the head"), parts.rows(ci)] if ci else None,
        [tag("h3", "Reviewers on the head"), parts.rows(reviewers)] if reviewers else None,
    )


def _about(run: Json, check: Json) -> Html:
    facts = [run["round"] and f"round {run['round']}", run["commit"][:7], "" if check["required"] else "optional"]
    return tag("small", " · ".join(filter(None, facts)))


def _result(status: str) -> Html:
    return tag(f"span.result.{_RESULTS.get(status, 'quiet')}", status.replace("_", " "))


def notes(story: Json) -> Html:
    return join(
        tag("div.remark.warn", tag("b", _NOTES[note["kind"]]), tag("div.prose", prose(note["text"])))
        for note in story["notes"]
        if note["kind"] in _NOTES
    )
