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
    """Names exactly what a person was shown, so that a button never posts a review that changed since."""
    return hashlib.sha256(json.dumps([entry.head, entry.review]).encode()).hexdigest()[:12]


def placement(review: Json, finding: Json) -> str:
    """`inline`, `body` (GitHub takes comments only inside the diff's hunks) or `thread` (it already has one)."""
    if finding.get("thread"):
        return "thread"
    return "inline" if _in_one_hunk(review, finding["path"], finding.get("line"), finding.get("line")) else "body"


def compose(entry: Round, review: Json, bots: Json | None = None, *, inline: bool = True) -> Composed:
    """`bots` are those that the user has described, whose triggers must not be set off either."""
    groups: dict[str, list[Json]] = {"inline": [], "body": [], "thread": []}
    for finding in review["findings"]:
        place = placement(review, finding)
        groups["body" if place == "inline" and not inline else place].append(_defused(finding, bots))
    opening = [_safe(review["summary"], bots)]
    if risk := review.get("merge_risk"):
        opening.append(f"**Merge risk: {risk['level']}.** {_safe(risk['reason'], bots)}".rstrip())
    closing = ["---", _footer(entry, review), earlier.round_marker(entry.number, entry.head)]
    if groups["thread"]:
        links = (f"- {_heading(finding)} · [thread]({finding['thread']})" for finding in groups["thread"])
        closing = ["### Still open", "\n".join(links), *closing]
    if groups["body"]:
        opening.append("### Outside the diff" if inline else "### Findings")
    listed = _listed(groups["body"], MAX_BODY_BYTES - _size(*opening, *closing))
    comments = [_comment(review, finding) for finding in groups["inline"]]
    return Composed("\n\n".join([*opening, *listed, *closing]), comments)


def _size(*paragraphs: str) -> int:
    return sum(len(paragraph.encode()) + 2 for paragraph in paragraphs)


def _in_one_hunk(review: Json, path: str, first: int | None, last: int | None) -> bool:
    return bool(first and last) and any(a <= first and last < b for a, b in review["hunks"].get(path, ()))


def _safe(text: str, bots: Json | None) -> str:
    return mute(defuse(text), bots or {}).strip()


def _defused(finding: Json, bots: Json | None) -> Json:
    """The finding, with all that an agent wrote of it made safe to post."""
    lines = "-".join(str(finding[key]) for key in ("start_line", "line") if key in finding)
    path = words.one_line(finding["path"].replace("`", "'"), 120)
    evidence, code = finding.get("evidence", "").strip(), finding.get("suggestion", "").removesuffix("\n")
    texts = {
        "title": finding["title"],
        "place": f"`{path}:{lines}`" if lines else f"`{path}`",
        "body": finding["body"],
        "evidence": evidence and f"Evidence: {evidence}",
        "code": code and fenced(code),
    }
    safe = {key: _safe(text, bots) for key, text in texts.items()}
    intact = code and safe["code"] == texts["code"]  # one click would commit whatever defusing put into it
    return finding | safe | {"suggestion": fenced(code, "suggestion") if intact else safe["code"]}


def _heading(finding: Json) -> str:
    return f"**{finding['title']}** · {finding['severity']}"


def _detail(finding: Json, *, applicable: bool) -> list[str]:
    """A suggestion replaces exactly the lines under its comment, so anywhere else it is shown as plain code."""
    return [finding[key] for key in ("body", "evidence", "suggestion" if applicable else "code") if finding[key]]


def _comment(review: Json, finding: Json) -> Json:
    first, last = finding.get("start_line", finding["line"]), finding["line"]
    whole = _in_one_hunk(review, finding["path"], first, last)
    body = "\n\n".join([_heading(finding), *_detail(finding, applicable=whole), earlier.finding_marker(finding)])
    span = {"start_line": first, "start_side": "RIGHT"} if whole and first < last else {}
    return {"path": finding["path"], "line": last, "side": "RIGHT", **span, "body": body}


def _listed(findings: list[Json], room: int) -> list[str]:
    """Every finding is named. When there is not room for all, the least severe lose their detail."""
    headings = [f"{_heading(finding)} · {finding['place']}" for finding in findings]
    room -= _size(*headings)
    paragraphs = []
    for heading, finding in zip(headings, findings, strict=True):
        detail = _detail(finding, applicable=False)
        room -= _size(*detail)
        paragraphs += [heading, *detail] if room >= 0 else [heading]
    return paragraphs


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
