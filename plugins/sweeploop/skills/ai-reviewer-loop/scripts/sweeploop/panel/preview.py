"""A round's review as the user sees it before posting: as data, and as the text that GitHub would get."""

from __future__ import annotations

import json
import re

from sweeploop import config, files, words
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import POSTABLE, PanelRound, Tracked, Trouble
from sweeploop.model import Json, PullRef
from sweeploop.panel import compose, edits, objections, posting, queue, steps
from sweeploop.panel.steps import PanelStep
from sweeploop.shapes import StoredReview

_WHY_IT_WAITS = {
    "edited": " You have edited or restored it, so it does not post itself.",
    "paused": " The panel is paused, so it does not post itself.",
}


def preview(ctx: Context, ref: PullRef, output: str | None = None) -> Json:
    """Of the latest round. `output` is a file in which to save the review for editing."""
    entry = queue.latest(ctx, ref)
    pull = store.pull_of(ctx.ledger, entry)
    review = entry.finished_review
    if review is None:
        message = f"Round {entry.number} of {pull.name} has no review: it is {entry.state}."
        fix = f"Run the round: {queue.command(ctx, 'pickup', pull)}"
        raise UsageError("no_review", message, entry.trouble["fix"] if entry.trouble else fix)
    result = describe(ctx, entry, review)
    if output:
        saved = json.dumps(edits.as_draft(review), indent=2, ensure_ascii=False)
        files.write_text(ctx.cwd / output, f"{saved}\n")
        result["message"] += f" It is saved in {output}."
    if entry.state in POSTABLE:
        result["status"] = "ready"
        result["message"] += _WHY_IT_WAITS.get(result["waits_for"], "")
        result["next"] = _next_step(ctx, pull, entry, output).as_json()
    else:
        result["message"] += f" It was {entry.state}."
    return result


def describe(ctx: Context, entry: PanelRound, review: StoredReview) -> Json:
    pull = store.pull_of(ctx.ledger, entry)
    bots = config.Settings(ctx.preferences(), {}, queue.ref_of(pull).repo).bots()
    placed = compose.placements(review)
    count = words.count(len(review["findings"]), "finding")
    result: Json = {
        "status": "ok",
        "message": f"{pull.name}, round {entry.number}: {review['verdict']}, {count}.",
        "pr": pull.name,
        "url": pull.pr,
        "title": pull.title,
        "head": entry.head,
        "state": entry.state,
        "round": entry.number,
        "revision": edits.review_revision(entry.head, review),
        **edits.wording(review),
        "findings": [{**finding, "placement": placed[finding["id"]]} for finding in review["findings"]],
        "set_aside": [finding["id"] for finding in edits.set_aside(review)],
        "dropped": review["dropped"],
        "reviewers": review["reviewers"],
        "checker": review["checker"],
        "body": compose.compose(entry, review, compose.Audience(bots, ctx.env)).body,
        "waits_for": posting.reason_to_wait(ctx, entry),
        "warnings": troubles(ctx, pull, entry),
    }
    if edits.is_edited(review):
        result["original"] = review["original"]
    return result


def headline(review: StoredReview) -> str:
    """The summary's first sentence, which the briefs ask to stand alone."""
    first = re.split(r"(?<=[.!?])\s+(?=[A-Z`])|\n\n", review["summary"], maxsplit=1)[0]
    return words.one_line(first, 240)


def troubles(ctx: Context, pull: Tracked, entry: PanelRound) -> list[Trouble]:
    """What last stopped an open round, what would stop its review from being posted, and what that would lack."""
    found: list[Trouble] = []
    is_outdated = entry.state in POSTABLE and pull.head != entry.head
    if is_outdated and entry.trouble_code != "head_moved":
        found.append(steps.trouble(queue.head_moved(ctx, pull, entry, pull.head)))
    if entry.trouble and entry.is_open:
        found.append(entry.trouble)
    elif entry.state == "posting" and not posting.is_in_flight(ctx, entry):
        message = "The post was cut off before GitHub answered."
        found.append(Trouble(code="interrupted", message=message, fix="Post it again.", post_failed=True))
    if entry.state in POSTABLE and entry.review:
        found += objections.to_review(entry.review)
        found += _words_set_aside(entry.review)
    return found


def _words_set_aside(review: StoredReview) -> list[Trouble]:
    titles = [f'"{finding["title"]}"' for finding in edits.set_aside(review)]
    if not titles:
        return []
    message = f"Your words on {words.listing(titles)} fit no finding on this commit, so they are set aside."
    fix = "The preview has them, and `post --keep ID` posts them too."
    return [Trouble(code="words_set_aside", message=message, fix=fix)]


def _next_step(ctx: Context, pull: Tracked, entry: PanelRound, output: str | None) -> PanelStep:
    if any(trouble["code"] == "head_moved" for trouble in troubles(ctx, pull, entry)):
        return PanelStep("pickup", "Review the new commits:", queue.command(ctx, "pickup", pull))
    flags = ["--revision", edits.revision(entry)]
    reason = "Nothing is posted yet. To post it:"
    if output:
        flags += ["--input", output]
        reason = "Nothing is posted yet. To post it, with your edits:"
    return PanelStep("ask_user", reason, queue.command(ctx, "post", pull, *flags))
