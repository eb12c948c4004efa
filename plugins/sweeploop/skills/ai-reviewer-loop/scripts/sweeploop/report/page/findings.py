"""Each finding as a card: the claim, the code, its siblings and what was decided."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report.page import parts
from sweeploop.report.page.markup import Html, join, link, phrase, prose, tag

ALL_UNFOLDED = 12  # with more findings than this, the settled ones start folded
_SIGNS = {"removed": "−", "added": "+", "flagged": "›", "context": ""}


def cards(findings: Sequence[Json], pull: Json) -> Html:
    """Those that wait on someone come first; then by round, as the story went."""
    ordered = sorted(findings, key=lambda f: (False, 0) if f["state"] in parts.UNSETTLED else (True, f["round"]))
    few = len(findings) <= ALL_UNFOLDED
    return join(_card(finding, pull, few or finding["state"] in parts.UNSETTLED) for finding in ordered)


def _card(finding: Json, pull: Json, unfolded: bool) -> Html:
    look = parts.STATES[finding["state"]]
    facts = [
        tag(f"span.severity.{finding['severity']}", finding["severity"]) if finding["severity"] != "unknown" else None,
        tag("span", finding["reviewer"]),
        tag("span", f"round {finding['round']}" if finding["round"] else "first review"),
        finding["place"] and tag("span.place", finding["place"]),
        tag("span.recurred", "came back after a sweep") if finding.get("recurred") else None,
    ]
    head = tag("summary", tag("div", tag("h3", phrase(finding["title"])), tag("p.facts", facts)), parts.chip(look))
    suggestion = finding.get("suggestion")
    body = tag(
        "div.inside",
        finding["body"].strip() != finding["title"] and tag("div.prose", prose(finding["body"])),
        _code(finding["code"]),
        suggestion and [tag("h4", "Suggested"), tag("pre", suggestion, tabindex=0)],
        _siblings(finding, pull),
        _remarks(finding, pull),
        tag("p.source", link(finding["url"], "View on GitHub")),
    )
    return tag("details.card", head, body, id=_anchor(pull, finding), open=unfolded)


def _anchor(pull: Json, finding: Json) -> str:
    return f"pr{pull['number']}-{finding['id']}"


def _code(lines: list[Json]) -> Html | None:
    if not lines:
        return None
    texts = textwrap.dedent("\n".join(line["text"] for line in lines)).split("\n")
    body = (
        tag(f"tr.{line['kind']}", tag("td.n", line["number"]), tag("td.sign", _SIGNS[line["kind"]]), tag("td", text))
        for line, text in zip(lines, texts)
    )
    return tag("div.code", tag("table", body, role="presentation"), tabindex=0)


def _siblings(finding: Json, pull: Json) -> Html | None:
    first, siblings = finding.get("same_as"), finding.get("siblings", [])
    anchor = first and tag("a", first["place"] or "another finding", href=f"#{_anchor(pull, first)}")
    same = first and tag("p.aside", "The same defect as ", anchor, ".")
    if not siblings:
        return join(same)
    possible = sum(sibling["confidence"] != "high" for sibling in siblings)
    title = f"{words.count(len(siblings) - possible, 'sibling')} that nobody flagged"
    if possible:
        title = (
            f"{title}, and {possible} possible"
            if possible < len(siblings)
            else words.count(possible, "possible sibling")
        )
    return join(same, tag("h4", title), tag("ul.siblings", map(_sibling, siblings)))


def _sibling(sibling: Json) -> Html:
    if sibling.get("changed"):
        mark = parts.chip(parts.Look("Changed", "good"))
    elif sibling["confidence"] != "high":
        mark = parts.chip(parts.Look("Possible", "quiet"))
    else:
        mark = join("changed" in sibling and parts.chip(parts.Look("Unchanged", "warn")))
    place = tag("span.place", words.place(sibling["path"], sibling["line"]))
    return tag("li", place, tag("code", textwrap.dedent(sibling["code"]), title=sibling.get("why")), mark)


def _remarks(finding: Json, pull: Json) -> Html:
    look, judge, commit = parts.STATES[finding["state"]], finding.get("judge"), finding.get("commit")
    remarks = []
    if judge:
        remarks.append(_remark("quiet", f"The judge: {judge['verdict'].replace('_', ' ')}", judge["reason"]))
    if finding.get("reopened"):
        remarks.append(_remark("bad", "Open again", f"It was answered, but {finding['reopened']}."))
    if commit or finding["reason"]:
        where = commit and [" in ", link(f"{pull['url']}/commits/{commit}", tag("code", commit[:7]))]
        label = "Answered, but not resolved" if finding["state"] == "open" else look.label
        remarks.append(_remark(look.tone, [label, where], finding["reason"] or ""))
    return join(remarks)


def _remark(tone: str, label: object, text: str) -> Html:
    return tag(f"div.remark.{tone}", tag("b", label), tag("div.prose", prose(text)))
