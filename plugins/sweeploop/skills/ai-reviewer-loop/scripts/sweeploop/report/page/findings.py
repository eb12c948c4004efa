"""Each finding as a card: the claim, the code, its siblings and what was decided."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from sweeploop import words
from sweeploop.model import Json
from sweeploop.report.page import chart, parts
from sweeploop.report.page.filters import Filters
from sweeploop.report.page.markup import Html, join, link, phrase, prose, tag
from sweeploop.report.stats import ORIGINS

ALL_UNFOLDED = 12  # with more findings than this, they start folded
_LABEL = re.compile(r"\A\*\*(?:Fixed\*\* in \w+\.|[^*]+\.\*\*)")  # how our replies begin; the page has its own
_SIGNS = {"removed": "−", "added": "+", "flagged": "›", "context": ""}


def left(pull: Json, filters: Filters) -> Html:
    """What waits on someone: a person's part first, then by severity."""
    unsettled = parts.left(pull["findings"])
    others = [finding for finding in unsettled if finding["state"] != "needs_human"]
    return join(
        _group("Needs a person", parts.for_a_person(unsettled), pull, filters, unfolded=True),
        _group("Still open", others, pull, filters, unfolded=len(unsettled) <= ALL_UNFOLDED),
    )


def settled(pull: Json, filters: Filters) -> Html:
    """By round, as the story went."""
    done = [finding for finding in pull["findings"] if finding["state"] not in parts.UNSETTLED]
    is_the_story = len(done) == len(pull["findings"]) <= ALL_UNFOLDED
    return _group("Settled", sorted(done, key=lambda finding: finding["round"]), pull, filters, unfolded=is_the_story)


def _group(title: str, findings: Sequence[Json], pull: Json, filters: Filters, *, unfolded: bool) -> Html:
    if not findings:
        return join()
    cards = (_card(finding, pull, filters, unfolded) for finding in findings)
    return tag("section.list.group", tag("h2", title, " ", tag("small", len(findings))), cards)


def _card(finding: Json, pull: Json, filters: Filters, unfolded: bool) -> Html:
    title = tag("div", tag("h3", phrase(finding["title"])), _facts(finding, pull))
    head = tag("summary", title, parts.chip(parts.STATES[finding["state"]]))
    suggestion = finding.get("suggestion")
    body = tag(
        "div.inside",
        finding["body"].strip() != finding["title"] and tag("div.prose", prose(finding["body"])),
        _code(finding["code"]),
        suggestion and [tag("h4", "Suggested"), tag("pre", suggestion, tabindex=0)],
        _same_defect(finding, pull),
        _siblings(finding.get("siblings", [])),
        _remarks(finding, pull),
        tag("p.source", link(finding["url"], "View on GitHub")),
    )
    classes = ".".join(filters.classes(finding))
    card = tag("details.card", head, body, id=_anchor(pull, finding), open=unfolded)
    return tag(f"div.finding.{classes}", card)  # Tab would skip a reordered <details> that had no wrapper


def _facts(finding: Json, pull: Json) -> Html:
    severity, origin = finding["severity"], finding.get("origin")
    return tag(
        "p.facts",
        tag("span.of-pull", f"#{pull['number']}", title=pull.get("title")),
        severity != "unknown" and tag(f"span.severity.{severity}", severity),
        tag("span", finding["reviewer"]),
        tag("span", chart.round_name(finding["round"]).lower()),
        origin and tag("span", ORIGINS[origin]),
        bool(finding.get("recurred")) and tag("span.recurred", "came back after a sweep"),
        finding["place"] and tag("span.place", finding["place"]),
    )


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


def _same_defect(finding: Json, pull: Json) -> Html | None:
    first = finding.get("same_as")
    if not first:
        return None
    anchor = tag("a", first["place"] or "another finding", href=f"#{_anchor(pull, first)}")
    return tag("p.aside", "The same defect as ", anchor, ".")


def _siblings(siblings: list[Json]) -> Html | None:
    if not siblings:
        return None
    changed = sum("swept" in sibling for sibling in siblings)
    title = f"{words.count(len(siblings), 'other place')} with its pattern, {changed or 'none'} changed by a push"
    return join(tag("h4", title), tag("ul.siblings", map(_sibling, siblings)))


def _sibling(sibling: Json) -> Html:
    look = parts.Look("Unchanged", "quiet")
    if "swept" in sibling:
        look = parts.Look("Changed", "good")
    place = tag("span.place", words.place(sibling["path"], sibling.get("start_line") or sibling["line"]))
    return tag("li", place, tag("code", sibling["code"], title=sibling.get("why")), parts.chip(look))


def _remarks(finding: Json, pull: Json) -> Html:
    look, judge, commit = parts.STATES[finding["state"]], finding.get("judge"), finding.get("commit")
    remarks = []
    if judge:
        remarks.append(_remark("quiet", f"The judge: {judge['verdict'].replace('_', ' ')}", judge["reason"]))
    if finding.get("reopened"):
        remarks.append(_remark("bad", "Open again", f"It was answered, but {finding['reopened']}."))
    if commit or finding["reason"]:
        where = commit and [" in ", link(f"{pull['url']}/commits/{commit}", tag("code", commit[:7]))]
        label = {"open": "Answered, but not resolved"}.get(finding["state"], look.label)
        remarks.append(_remark(look.tone, [label, where], _LABEL.sub("", finding["reason"] or "")))
    return join(remarks)


def _remark(tone: str, label: object, text: str) -> Html:
    return tag(f"div.remark.{tone}", tag("b", label), tag("div.prose", prose(text)))
