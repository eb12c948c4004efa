"""What the panel has already said on a pull request, and how it was answered. GitHub is the record that counts."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from sweeploop import words
from sweeploop.ledger.panel import PanelRound
from sweeploop.model import Comment, Review, Snapshot, Thread
from sweeploop.panel import edits, objections
from sweeploop.panel.briefing import fenced
from sweeploop.panel.findings import claim, claim_of
from sweeploop.reviewers.declines import asks_for_fix, declines
from sweeploop.shapes import ReviewFinding, StoredReview

Fate = Literal["open", "resolved", "declined"]

_ROUND = r"<!-- sweeploop-panel round (\d{1,6}) of ([0-9a-f]{40,64}) -->\s*\Z"
_FINDING = r"<!-- sweeploop-panel finding ([0-9a-f]{8}) -->\s*\Z"
_LEFT_OUT = "The person you work for left this out of the review, so the author never saw it."
_SETTLED = "It was declined or left out in an earlier round."


class Earlier(NamedTuple):
    id: str
    path: str
    title: str
    state: Fate
    line: int | None = None
    url: str = ""  # its thread, if it has one
    answers: tuple[str, ...] = ()
    agents_title: str = ""  # by which they know it, though the user may have reworded it


def round_marker(number: int, head: str) -> str:
    return f"<!-- sweeploop-panel round {number} of {head} -->"


def finding_marker(finding_id: str) -> str:
    return f"<!-- sweeploop-panel finding {finding_id} -->"


def posted(pr: Snapshot) -> dict[tuple[int, str], Review]:
    """Our reviews, by round and commit. Anyone can paste a marker, so only the user's own count."""
    ours = {}
    for review in pr.reviews:
        marker = re.search(_ROUND, review.body)
        if marker and review.mine:
            ours[int(marker[1]), marker[2]] = review
    return ours


def findings(pr: Snapshot, rounds: list[PanelRound]) -> list[Earlier]:
    """Those in a review's body, and those that the user left out of one, are known from the ledger alone."""
    known: dict[str, Earlier] = {}
    for entry in rounds:
        if entry.state == "posted" and entry.review:
            known.update(_saved(entry.review))
    for thread in pr.threads:
        first, *replies = thread.comments
        marker = re.search(_FINDING, first.body)
        if not (marker and first.mine):
            continue
        title = first.body.partition("**")[2].partition("**")[0]
        item = known.get(marker[1], Earlier(marker[1], thread.path, title, "open"))
        known[item.id] = item._replace(
            path=thread.path,
            state=_fate(pr, thread),
            line=thread.line or thread.original_line,
            url=first.url,
            answers=tuple(_attributed(pr, reply) for reply in replies),
        )
    return list(known.values())


def _saved(review: StoredReview) -> dict[str, Earlier]:
    titles = {finding["id"]: finding["title"] for finding in review.get("original", review)["findings"]}

    def item(finding: ReviewFinding, state: Fate, *answers: str) -> Earlier:
        key, line = finding["id"], finding.get("line")
        return Earlier(key, finding["path"], finding["title"], state, line, "", answers, titles.get(key, ""))

    aside = edits.set_aside(review)  # the user never rejected those
    items = [item(finding, "declined", _LEFT_OUT) for finding in review.get("left_out", ()) if finding not in aside]
    items += [item(finding, "open") for finding in review["findings"]]
    return {item.id: item for item in items}


def _attributed(pr: Snapshot, comment: Comment) -> str:
    """Agents are told that only some people can decline a finding, so they must know who is who."""
    who = comment.author.login
    if comment.author == pr.pull.author:
        who += " (the author)"
    elif comment.can_push:
        who += " (a maintainer)"
    return words.one_line(f"{who}: {comment.body}", 1500)


def _fate(pr: Snapshot, thread: Thread) -> Fate:
    """Only the author or a maintainer can decline, and the last of them to take a side decides."""
    for reply in reversed(thread.comments[1:]):
        is_entitled = reply.author == pr.pull.author or reply.can_push
        if is_entitled and declines(reply.body):
            return "declined"
        if is_entitled and asks_for_fix(reply.body):
            break
    return "resolved" if thread.resolved else "open"


def describe(pr: Snapshot, earlier: list[Earlier]) -> str:
    """For a brief. Empty in a first round."""
    reviews = posted(pr)
    if not (earlier or reviews):
        return ""
    parts = ["## What the panel posted before, and the answers"]
    for item in earlier:
        parts.append(f"- `{item.id}` ({item.state}) {words.place(item.path, item.line)}: {item.title}")
        parts += map(fenced, item.answers[-4:])
    first = min((review.created_at for review in reviews.values()), default=0.0)
    since = [comment for comment in pr.comments if comment.created_at >= first]
    remarks = [comment for comment in since if not comment.author.is_bot][-10:]
    if remarks:
        parts.append("Said since, on the conversation:")
        parts += [fenced(_attributed(pr, remark)) for remark in remarks]
    return "\n\n".join(parts)


def without_repeats(review: StoredReview, earlier: list[Earlier]) -> StoredReview:
    """Drop what was declined, and point what is still open at its thread, whatever the agents made of the brief."""
    repeated = _repeated(review["findings"], earlier)
    result = review.copy()
    result["findings"], result["dropped"] = [], list(review["dropped"])
    for finding in review["findings"]:
        same = repeated.get(finding["id"])
        if same and same.state == "declined":
            result["dropped"].append({"title": finding["title"], "reason": _SETTLED})
        elif same and same.state == "open":
            result["findings"].append(_continued(finding, same))
        else:
            result["findings"].append(finding)
    had_grounds = objections.serious(review["findings"])
    if had_grounds and not objections.serious(result["findings"]):
        result["verdict"] = "comment"  # never an approval that no agent gave
    return result


def _continued(finding: ReviewFinding, same: Earlier) -> ReviewFinding:
    finding = finding.copy()
    finding["id"] = same.id
    if same.url:
        finding["thread"] = same.url
    return finding


def _repeated(new: list[ReviewFinding], earlier: list[Earlier]) -> dict[str, Earlier]:
    """Pairs them off, nearest first: one title can stand for several instances, of which only some are old."""
    named: dict[object, list[Earlier]] = {}
    for item in earlier:
        for key in {item.id, claim(item.path, item.title), claim(item.path, item.agents_title or item.title)}:
            named.setdefault(key, []).append(item)
    pairs: list[tuple[int, str, Earlier]] = []
    for finding in new:
        for item in named.get(finding["id"], ()):  # first, or two findings could end with one id
            pairs.append((-2, finding["id"], item))
        for item in named.get(finding.get("repeats"), ()):
            pairs.append((-1, finding["id"], item))
        for item in named.get(claim_of(finding), ()):
            distance = abs((item.line or 0) - finding.get("line", 0))
            pairs.append((distance, finding["id"], item))
    paired: dict[str, Earlier] = {}
    for _, finding_id, item in sorted(pairs, key=lambda pair: pair[0]):
        if item not in paired.values():
            paired.setdefault(finding_id, item)
    return paired
