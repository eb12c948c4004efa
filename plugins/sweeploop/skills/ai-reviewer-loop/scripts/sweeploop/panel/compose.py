"""A checked review as the text that GitHub gets."""

from __future__ import annotations

import hashlib
import json
from typing import NamedTuple

from sweeploop import words
from sweeploop.ledger.panel import Round
from sweeploop.model import MAX_BODY_BYTES, Json
from sweeploop.panel import earlier
from sweeploop.panel.briefing import fenced
from sweeploop.reviewers import defuse, mute

_AGENTS = {"claude": "Claude Code", "codex": "Codex"}


class Composed(NamedTuple):
    body: str
    comments: list[Json]


def revision(entry: Round) -> str:
    """Names what a person was shown, so that a button never posts a review that agents have changed since."""
    before_edits = (entry.review or {}).get("revision")
    return before_edits or hashlib.sha256(json.dumps([entry.head, entry.review]).encode()).hexdigest()[:12]


def placement(review: Json, finding: Json) -> str:
    """`inline`, `body` (GitHub takes comments only inside the diff's hunks) or `thread` (it already has one)."""
    if finding.get("thread"):
        return "thread"
    return "inline" if _in_one_hunk(review, finding["path"], finding.get("line"), finding.get("line")) else "body"


def compose(entry: Round, review: Json, bots: Json, *, inline: bool = True) -> Composed:
    """`bots` are those that the settings describe, whose triggers must not be set off either."""
    groups: dict[str, list[Json]] = {"inline": [], "body": [], "thread": []}
    for finding in review["findings"]:
        place = placement(review, finding)
        groups["body" if place == "inline" and not inline else place].append(finding)

    def body(detailed: int) -> str:
        """Every finding is named, but only so many have their detail."""
        paragraphs = [review["summary"]]
        if risk := review["merge_risk"]:
            paragraphs.append(f"**Merge risk: {risk['level']}.** {risk['reason']}")
        if groups["body"]:
            paragraphs.append("### Outside the diff" if inline else "### Findings")
        for i, finding in enumerate(groups["body"]):
            paragraphs += [f"{_heading(finding)} · {_place(finding)}", *(_detail(finding) if i < detailed else ())]
        if groups["thread"]:
            links = (f"- {_heading(finding)} · [thread]({finding['thread']})" for finding in groups["thread"])
            paragraphs += ["### Still open", "\n".join(links)]
        footer = f"<sub>{_safe([_footer(entry, review)], bots)}</sub>"
        return "\n\n".join([_safe(paragraphs, bots), "---", footer, earlier.round_marker(entry.number, entry.head)])

    fitting, too_many = 0, len(groups["body"]) + 1
    while too_many - fitting > 1:
        middle = (fitting + too_many) // 2
        if len(body(middle).encode()) <= MAX_BODY_BYTES:
            fitting = middle
        else:
            too_many = middle
    return Composed(body(fitting), [_comment(review, finding, bots) for finding in groups["inline"]])


def _in_one_hunk(review: Json, path: str, first: int | None, last: int | None) -> bool:
    return bool(first and last) and any(a <= first and last < b for a, b in review["hunks"].get(path, ()))


def _safe(paragraphs: list[str], bots: Json) -> str:
    """Each is defused alone, which closes its fences, and then all as one: what is code depends on what came before."""
    closed = (defuse(paragraph.strip()).strip() for paragraph in paragraphs)
    return mute(defuse("\n\n".join(filter(None, closed))), bots).strip()


def _heading(finding: Json) -> str:
    return f"**{finding['title']}** · {finding['severity']}"


def _place(finding: Json) -> str:
    path = words.one_line(finding["path"].replace("`", "'"), 120)
    lines = "-".join(str(finding[key]) for key in ("start_line", "line") if key in finding)
    return f"`{path}:{lines}`" if lines else f"`{path}`"


def _detail(finding: Json, language: str = "") -> list[str]:
    """The last paragraph is the proposed code, or empty."""
    evidence, code = finding.get("evidence", "").strip(), finding.get("suggestion", "").removesuffix("\n")
    label = "Evidence:\n" if evidence.startswith("```") else "Evidence: "  # a fence must start its line
    return [finding["body"], evidence and label + evidence, code and fenced(code, language)]


def _comment(review: Json, finding: Json, bots: Json) -> Json:
    """One click commits a suggestion, so it must cover exactly its lines and be untouched by defusing."""
    first, last = finding.get("start_line", finding["line"]), finding["line"]
    whole = _in_one_hunk(review, finding["path"], first, last)
    detail = _detail(finding, "suggestion")
    text = _safe([_heading(finding), *detail], bots)
    if not (whole and text.endswith(detail[-1])):
        text = _safe([_heading(finding), *_detail(finding)], bots)
    span = {"start_line": first, "start_side": "RIGHT"} if whole and first < last else {}
    body = f"{text}\n\n{earlier.finding_marker(finding)}"
    return {"path": finding["path"], "line": last, "side": "RIGHT", **span, "body": body}


def _credit(seat: Json) -> str:
    known = [name for name in (_AGENTS.get(seat["agent"]), seat["model"]) if name]
    if seat["agent"] in _AGENTS and seat["name"] in (seat["agent"], "checker"):
        return f"{known[0]} ({known[1]})" if known[1:] else known[0]
    return f"{seat['name']} ({', '.join(known)})" if known else str(seat["name"])


def _footer(entry: Round, review: Json) -> str:
    reviewers = words.listing([_credit(seat) for seat in review["reviewers"]])
    return (
        f"Reviewed by AI agents on behalf of {review['viewer']}: {reviewers}. Checked by {_credit(review['checker'])}. "
        f"Commit {entry.head[:7]}{', read without running it' if review['access'] == 'read' else ''}."
    )
