"""A checked review as the text that GitHub gets."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from sweeploop import redaction, words
from sweeploop.ledger.panel import PanelRound
from sweeploop.model import MAX_BODY_BYTES, Json
from sweeploop.panel import earlier, edits
from sweeploop.panel.briefing import fenced
from sweeploop.reviewers import defuse, mute
from sweeploop.shapes import Credit, ReviewFinding, StoredReview

Placement = Literal["inline", "body", "thread"]

MOST_INLINE = 25  # from about 30 comments on, GitHub answers a review with a 502, or throttles it
_AGENTS = {"claude": "Claude Code", "codex": "Codex"}


class Composed(NamedTuple):
    body: str
    comments: list[Json]


class Audience(NamedTuple):
    """What the text must not set off, or give away."""

    bots: Json  # those that the settings describe
    env: Mapping[str, str]

    def safe(self, paragraphs: list[str]) -> str:
        """Each is defused alone, which closes its fences, then all as one: what is code depends on what came before."""
        redacted = (redaction.redact(paragraph, self.env) for paragraph in paragraphs)
        closed = (defuse(paragraph.strip()).strip() for paragraph in redacted)
        return mute(defuse("\n\n".join(filter(None, closed))), self.bots).strip()


def placements(review: StoredReview) -> dict[str, Placement]:
    """By id. GitHub takes comments only inside the diff's hunks, and the worst findings get them first."""
    room = review.get("most_inline", MOST_INLINE)
    placed: dict[str, Placement] = {}
    for finding in review["findings"]:
        if finding.get("thread"):
            placed[finding["id"]] = "thread"
        elif room and is_in_diff(review, finding):
            placed[finding["id"]] = "inline"
            room -= 1
        else:
            placed[finding["id"]] = "body"
    return placed


def is_in_diff(review: StoredReview, finding: ReviewFinding) -> bool:
    line = finding.get("line", 0)
    return line > 0 and _in_one_hunk(review, finding["path"], line, line)


def _in_one_hunk(review: StoredReview, path: str, first: int, last: int) -> bool:
    return any(start <= first and last < stop for start, stop in review["hunks"].get(path, ()))


def compose(entry: PanelRound, review: StoredReview, audience: Audience) -> Composed:
    placed = placements(review)
    groups: dict[Placement, list[ReviewFinding]] = {"inline": [], "body": [], "thread": []}
    for finding in review["findings"]:
        groups[placed[finding["id"]]].append(finding)
    footer = f"<sub>{audience.safe([_footer(entry, review)])}</sub>"
    marker = earlier.round_marker(entry.number, entry.head)

    def body(detailed: int) -> str:
        text = audience.safe(_paragraphs(review, groups, detailed))
        return "\n\n".join([text, "---", footer, marker])

    fitting, too_many = 0, len(groups["body"]) + 1
    while too_many - fitting > 1:
        middle = (fitting + too_many) // 2
        if len(body(middle).encode()) <= MAX_BODY_BYTES:
            fitting = middle
        else:
            too_many = middle
    comments = [_comment(review, finding, audience) for finding in groups["inline"]]
    return Composed(body(fitting), comments)


def _paragraphs(review: StoredReview, groups: dict[Placement, list[ReviewFinding]], detailed: int) -> list[str]:
    """Every finding is named, but only so many have their detail."""
    paragraphs = [review["summary"]]
    risk = review["merge_risk"]
    if risk:
        paragraphs.append(f"**Merge risk: {risk['level']}.** {risk['reason']}")
    if any(is_in_diff(review, finding) for finding in groups["body"]):
        paragraphs.append("### More findings" if groups["inline"] else "### Findings")
    elif groups["body"]:
        paragraphs.append("### Outside the diff")
    for i, finding in enumerate(groups["body"]):
        paragraphs.append(f"{_heading(finding)} · {_place(finding)}")
        if i < detailed:
            paragraphs += _detail(finding)
    if groups["thread"]:
        paragraphs += ["### Still open", "\n".join(map(_link, groups["thread"]))]
    return paragraphs


def _heading(finding: ReviewFinding) -> str:
    return f"**{finding['title']}** · {finding['severity']}"


def _link(finding: ReviewFinding) -> str:
    return f"- {_heading(finding)} · [thread]({finding['thread']})"


def _place(finding: ReviewFinding) -> str:
    path = words.one_line(finding["path"].replace("`", "'"), 120)
    if "start_line" in finding:
        return f"`{path}:{finding['start_line']}-{finding['line']}`"
    return f"`{words.place(path, finding.get('line'))}`"


def _detail(finding: ReviewFinding, language: str = "") -> list[str]:
    """The last paragraph is the proposed code, or empty."""
    evidence = finding.get("evidence", "").strip()
    if evidence.startswith(("```", "~~~")):
        evidence = f"Evidence:\n{evidence}"  # a fence must start its line
    elif evidence:
        evidence = f"Evidence: {evidence}"
    code = finding.get("suggestion", "").removesuffix("\n")
    return [finding["body"], evidence, code and fenced(code, language)]


def _comment(review: StoredReview, finding: ReviewFinding, audience: Audience) -> Json:
    """One click commits a suggestion, so it must cover exactly its lines and reach GitHub untouched."""
    last = finding["line"]
    first = finding.get("start_line", last)
    whole = _in_one_hunk(review, finding["path"], first, last)
    detail = _detail(finding, "suggestion")
    text = audience.safe([_heading(finding), *detail])
    if not (whole and text.endswith(detail[-1])):
        text = audience.safe([_heading(finding), *_detail(finding)])
    comment: Json = {"path": finding["path"], "line": last, "side": "RIGHT"}
    if whole and first < last:
        comment.update(start_line=first, start_side="RIGHT")
    comment["body"] = f"{text}\n\n{earlier.finding_marker(finding['id'])}"
    return comment


def _credit(seat: Credit) -> str:
    program = _AGENTS.get(seat["agent"])
    name, about = seat["name"], [program, seat["model"]]
    if program and name in (seat["agent"], "checker"):  # a name that says nothing of its own
        name, about = program, [seat["model"]]
    known = ", ".join(filter(None, about))
    return f"{name} ({known})" if known else name


def _footer(entry: PanelRound, review: StoredReview) -> str:
    reviewers = words.listing([_credit(seat) for seat in review["reviewers"]])
    sentences = [
        f"Reviewed by AI agents on behalf of {review['viewer']}: {reviewers}.",
        f"Checked by {_credit(review['checker'])}.",
    ]
    if edits.has_own_words(review):
        sentences.append(f"Edited by {review['viewer']}.")
    if review["access"] == "read":
        sentences.append(f"Commit {entry.head[:7]}, read without running it.")
    else:
        sentences.append(f"Commit {entry.head[:7]}.")
    return " ".join(sentences)
