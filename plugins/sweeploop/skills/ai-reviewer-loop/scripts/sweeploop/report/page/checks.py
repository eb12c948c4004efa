"""The checks of one pull request: the user's own before each push, CI on the head, and each reviewer's state."""

from __future__ import annotations

from sweeploop.model import Json
from sweeploop.report.page import parts
from sweeploop.report.page.markup import Html, join, link, tag

_RESULTS = {
    **dict.fromkeys(("passed", "success", "clean", "reviewed"), "good"),
    **dict.fromkeys(("failed", "failure", "timed_out", "startup_failure", "quota"), "bad"),
    **dict.fromkeys(("waived", "stale", "rate_limited", "paused", "unknown"), "warn"),
}


def of(story: Json) -> Html:
    ci = [(link(check["url"], check["name"]), _result(check["status"])) for check in story.get("ci", ())]
    reviewers = [([r["name"], tag("small", r.get("note"))], _result(r["state"])) for r in story.get("reviewers", ())]
    return join(
        tag("h3", "Before each push"),
        _own(story),
        bool(ci) and [tag("h3", "CI on the head"), parts.rows(ci)],
        bool(reviewers) and [tag("h3", "Reviewers on the head"), parts.rows(reviewers)],
    )


def _own(story: Json) -> Html:
    rows, waivers = [], []
    for run in story["verifications"]:
        rows += [([check["name"], _about(run, check)], _result(check["status"])) for check in run["checks"]]
        waivers += [f"{waiver['name']} was waived: {waiver['reason']}" for waiver in run["waived"]]
    if rows:
        return join(parts.rows(rows), (tag("p.aside", waiver) for waiver in dict.fromkeys(waivers)))
    if story.get("ungated"):
        return tag("p.aside", "None: by the user's choice, pushes are not gated.")
    return tag("p.aside", "None are recorded here.")


def _about(run: Json, check: Json) -> Html:
    facts = [run["round"] and f"round {run['round']}", run["commit"][:7]]
    if not check["required"]:
        facts.append("optional")
    return tag("small", " · ".join(filter(None, facts)))


def _result(status: str) -> Html:
    return tag(f"span.result.{_RESULTS.get(status, 'quiet')}", status.replace("_", " "))
