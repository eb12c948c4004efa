"""What the panel has already said on a pull request, and how it was answered. GitHub is the record that counts."""

from __future__ import annotations

import re
from typing import NamedTuple

from sweeploop import words
from sweeploop.ledger.panel import Round
from sweeploop.model import Comment, Json, Review, Snapshot, Thread
from sweeploop.panel import drafts
from sweeploop.panel.briefing import fenced
from sweeploop.reviewers.declines import asks_for_fix, declines

_ROUND = r"<!-- sweeploop-panel round (\d{1,6}) of ([0-9a-f]{40,64}) -->\s*\Z"
_FINDING = r"<!-- sweeploop-panel finding ([0-9a-f]{8}) -->\s*\Z"
_LEFT_OUT = "The person you work for left this out of the review, so the author never saw it."


class Earlier(NamedTuple):
    id: str
    path: str
    title: str
    state: str  # open, resolved or declined
    line: int | None = None
    url: str = ""  # its thread, if it has one
    answers: tuple[str, ...] = ()


def round_marker(number: int, head: str) -> str:
    return f"<!-- sweeploop-panel round {number} of {head} -->"


def finding_marker(finding: Json) -> str:
    return f"<!-- sweeploop-panel finding {finding['id']} -->"


def posted(pr: Snapshot) -> dict[tuple[int, str], Review]:
    """Our reviews, by round and commit. Anyone can paste a marker, so only the user's own count."""
    marked = ((re.search(_ROUND, review.body), review) for review in pr.reviews if review.mine)
    return {(int(found[1]), found[2]): review for found, review in marked if found}


def findings(pr: Snapshot, rounds: list[Round]) -> list[Earlier]:
    """Those in a review's body, and those that the user left out of one, are known from the ledger alone."""
    known: dict[str, Earlier] = {}
    for review in (entry.review for entry in rounds if entry.state == "posted" and entry.review):
        known |= {finding["id"]: _saved(finding, "declined", _LEFT_OUT) for finding in review.get("left_out", ())}
        known |= {finding["id"]: _saved(finding, "open") for finding in review["findings"]}
    for thread in pr.threads:
        first, *replies = thread.comments
        if first.mine and (found := re.search(_FINDING, first.body)):
            title = known[found[1]].title if found[1] in known else first.body.partition("**")[2].partition("**")[0]
            answers = tuple(_attributed(pr, reply) for reply in replies)
            line = thread.line or thread.original_line
            known[found[1]] = Earlier(found[1], thread.path, title, _state(pr, thread), line, first.url, answers)
    return list(known.values())


def _saved(finding: Json, state: str, *answers: str) -> Earlier:
    return Earlier(finding["id"], finding["path"], finding["title"], state, finding.get("line"), answers=answers)


def _attributed(pr: Snapshot, comment: Comment) -> str:
    """Agents are told that only some people can decline a finding, so they must know who is who."""
    role = " (the author)" if comment.author == pr.pull.author else " (a maintainer)" if comment.can_push else ""
    return words.one_line(f"{comment.author.login}{role}: {comment.body}", 1500)


def _state(pr: Snapshot, thread: Thread) -> str:
    """Only the author or a maintainer can decline, and the last of them to take a side decides."""
    entitled = (reply.body for reply in thread.comments[:0:-1] if reply.author == pr.pull.author or reply.can_push)
    last_word = next((text for text in entitled if declines(text) or asks_for_fix(text)), "")
    return "declined" if declines(last_word) else "resolved" if thread.resolved else "open"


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
    if remarks := [c for c in pr.comments if c.created_at >= first and not c.author.is_bot][-10:]:
        parts.append("Said since, on the conversation:")
        parts += [fenced(_attributed(pr, remark)) for remark in remarks]
    return "\n\n".join(parts)


def without_repeats(review: Json, earlier: list[Earlier]) -> Json:
    """Drop what was declined, and point what is still open at its thread, whatever the agents made of the brief."""
    repeated = _repeated(review["findings"], earlier)
    kept, dropped = [], list(review["dropped"])
    for finding in review["findings"]:
        same = repeated.get(finding["id"])
        if same and same.state == "declined":
            dropped.append({"title": finding["title"], "reason": "It was declined or left out in an earlier round."})
        elif same and same.state == "open":
            kept.append({**finding, "id": same.id, **({"thread": same.url} if same.url else {})})
        else:
            kept.append(finding)
    lost_its_grounds = drafts.serious(review) and not drafts.serious({"findings": kept})
    verdict = "comment" if lost_its_grounds else review["verdict"]  # never an approval that no agent gave
    return {**review, "verdict": verdict, "findings": kept, "dropped": dropped}


def _repeated(findings: list[Json], earlier: list[Earlier]) -> dict[str, Earlier]:
    """Pairs them off, nearest first: one title can stand for several instances, of which only some are old."""
    named: dict[object, list[Earlier]] = {}
    for item in earlier:
        for key in (item.id, drafts.claim(item._asdict())):
            named.setdefault(key, []).append(item)
    pairs = [(-1, f["id"], item) for f in findings for item in named.get(f.get("repeats"), ())]
    pairs += [
        (abs((i.line or 0) - f.get("line", 0)), f["id"], i) for f in findings for i in named.get(drafts.claim(f), ())
    ]
    paired: dict[str, Earlier] = {}
    for _, key, item in sorted(pairs, key=lambda pair: pair[0]):
        if item not in paired.values():
            paired.setdefault(key, item)
    return paired
