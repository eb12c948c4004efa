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
from sweeploop.reviewers import defuse

_AGENTS = {"claude": "Claude Code", "codex": "Codex"}


class Composed(NamedTuple):
    body: str
    comments: list[Json]


def revision(entry: Round) -> str:
    """Names exactly what a person was shown, so that a button never posts a review that changed since."""
    return hashlib.sha256(json.dumps([entry.head, entry.review]).encode()).hexdigest()[:12]


def placement(review: Json, finding: Json) -> str:
    """`inline`, `body` (GitHub takes comments only inside the diff's hunks) or `thread` (it already has one)."""
    if finding.get("thread"):
        return "thread"
    return "inline" if _in_one_hunk(review, finding["path"], finding.get("line"), finding.get("line")) else "body"


def compose(entry: Round, review: Json, *, inline: bool = True) -> Composed:
    groups: dict[str, list[Json]] = {"inline": [], "body": [], "thread": []}
    for finding in review["findings"]:
        place = placement(review, finding)
        groups["body" if place == "inline" and not inline else place].append(finding)
    opening = [defuse(review["summary"])]
    if risk := review.get("merge_risk"):
        opening.append(f"**Merge risk: {risk['level']}.** {defuse(risk['reason'])}".rstrip())
    closing = ["---", _footer(entry, review), earlier.round_marker(entry.number, entry.head)]
    for detailed in range(len(groups["body"]), -1, -1):  # when it is too long, the least severe lose their detail
        listed = _listed(groups, detailed, "Outside the diff" if inline else "Findings")
        if len((body := "\n\n".join([*opening, *listed, *closing])).encode()) <= MAX_BODY_BYTES:
            break
    return Composed(body, [_comment(review, finding) for finding in groups["inline"]])


def _in_one_hunk(review: Json, path: str, first: int | None, last: int | None) -> bool:
    return bool(first and last) and any(a <= first and last < b for a, b in review["hunks"].get(path, ()))


def _place(finding: Json) -> str:
    lines = "-".join(str(finding[key]) for key in ("start_line", "line") if key in finding)
    path = words.one_line(finding["path"].replace("`", "'"), 120)
    return defuse(f"`{path}:{lines}`" if lines else f"`{path}`")


def _heading(finding: Json) -> str:
    return f"**{defuse(finding['title'])}** · {finding['severity']}"


def _detail(finding: Json, *, applicable: bool) -> list[str]:
    """A suggestion replaces exactly the lines under its comment, so anywhere else it is shown as plain code."""
    parts = [defuse(finding["body"].strip())]
    if finding.get("evidence", "").strip():
        parts.append(defuse(f"Evidence: {finding['evidence'].strip()}"))
    if code := finding.get("suggestion", "").removesuffix("\n"):
        exact = fenced(code, "suggestion")
        parts.append(exact if applicable and defuse(exact).strip() == exact else defuse(fenced(code)).strip())
    return parts


def _comment(review: Json, finding: Json) -> Json:
    first, last = finding.get("start_line", finding["line"]), finding["line"]
    whole = _in_one_hunk(review, finding["path"], first, last)
    body = "\n\n".join([_heading(finding), *_detail(finding, applicable=whole), earlier.finding_marker(finding)])
    span = {"start_line": first, "start_side": "RIGHT"} if whole and first < last else {}
    return {"path": finding["path"], "line": last, "side": "RIGHT", **span, "body": body}


def _listed(groups: dict[str, list[Json]], detailed: int, heading: str) -> list[str]:
    parts = [f"### {heading}"] if groups["body"] else []
    for i, finding in enumerate(groups["body"]):
        parts += [f"{_heading(finding)} · {_place(finding)}", *(_detail(finding, applicable=False) * (i < detailed))]
    if still_open := [f"- {_heading(finding)} · [thread]({finding['thread']})" for finding in groups["thread"]]:
        parts += ["### Still open", "\n".join(still_open)]
    return parts


def _credit(seat: Json) -> str:
    known = [name for name in (_AGENTS.get(seat["agent"]), seat["model"]) if name]
    if known and seat["name"] == seat["agent"]:
        return f"{known[0]} ({known[1]})" if known[1:] else known[0]
    return f"{seat['name']} ({', '.join(known)})" if known else str(seat["name"])


def _footer(entry: Round, review: Json) -> str:
    reviewers = words.listing([_credit(seat) for seat in review["reviewers"]])
    text = (
        f"Reviewed by AI agents on behalf of {review['viewer']}: {reviewers}. Checked by {_credit(review['checker'])}. "
        f"Commit {entry.head[:7]}{', read without running it' if review['access'] == 'read' else ''}."
    )
    return f"<sub>{defuse(text)}</sub>"
