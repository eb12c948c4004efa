"""Posting a saved review, once, and only while it is true of the head."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from sweeploop import config, words
from sweeploop.agents import schemas
from sweeploop.context import Context
from sweeploop.errors import ServiceError, UsageError
from sweeploop.github import reviewing, snapshot
from sweeploop.github.client import Refused, Unavailable
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import Round
from sweeploop.model import Json, PullRef, Snapshot
from sweeploop.panel import compose, drafts, earlier, events, queue

POSTABLE = ("ready", "posting")


class Edits(NamedTuple):
    """The user's last word on a review."""

    draft: Json | None = None
    verdict: str | None = None
    drop: Sequence[str] = ()


def latest(ctx: Context, ref: PullRef) -> Round:
    if rounds := store.rounds(ctx.ledger, ref.url):
        return rounds[-1]
    pickup = ctx.command("review_panel", "pickup", f"{ref.repo}#{ref.number}")
    raise UsageError("no_review", f"The panel has no review of {ref.url}.", f"Start one: {pickup}")


def editable(review: Json) -> Json:
    """The review in the form of a draft, which `post --input` takes back."""
    findings = [drafts.plain(finding) for finding in review["findings"]]
    return {key: review[key] for key in ("summary", "verdict", "merge_risk")} | {"findings": findings}


def _edited(review: Json, edits: Edits) -> Json:
    """The same edits can be made again on the result, as they are when a failed post is repeated."""
    before = {finding["id"]: finding for finding in (*review.get("left_out", ()), *review["findings"])}
    if edits.draft is not None:
        review = review | _read_back(before, edits.draft)
    known = [finding["id"] for finding in review["findings"]]
    if strangers := [key for key in edits.drop if key not in known and key not in before]:
        fix = f"Its ids: {', '.join(known) or 'none'}."
        raise UsageError("bad_usage", f"The review has no finding {strangers[0]}.", fix)
    kept = set(known) - set(edits.drop)
    return review | {
        "findings": [finding for finding in review["findings"] if finding["id"] in kept],
        "verdict": edits.verdict or review["verdict"],
        "left_out": [finding for key, finding in before.items() if key not in kept],
    }


def _read_back(before: dict[str, Json], draft: Json) -> Json:
    schema = drafts.schema(checked=True, loose=True)
    draft = schemas.without_nulls(draft, schema)
    if problem := schemas.problem(draft, schema, "draft"):
        raise UsageError("bad_input", f"The edited {problem}. Nothing was posted.", "Correct it, then try again.")
    draft, findings = drafts.tidy(draft), []
    for finding in draft["findings"]:
        old = before.get(str(finding.get("id")), {"id": drafts.identifier(finding), "found_by": []})
        findings.append(finding | {key: old[key] for key in ("id", "found_by", "thread", "excerpt") if key in old})
    risk = drafts.risk(draft.get("merge_risk"))
    return {"summary": draft["summary"], "verdict": draft["verdict"], "merge_risk": risk, "findings": findings}


def post(
    ctx: Context,
    ref: PullRef,
    edits: Edits | None = None,
    *,
    revision: str | None = None,
    unattended: bool = False,
    dry_run: bool = False,
) -> Json:
    """`revision` is what the user previewed. An `unattended` post is made only while the review is still wanted."""
    with _lock(ctx, ref):
        entry = latest(ctx, ref)
        if entry.state == "posted":
            return _posted(entry, already=True)
        pull = store.pull(ctx.ledger, ref.url)
        if entry.state not in POSTABLE or entry.review is None:
            message = f"No review of {ref.url} is ready: round {entry.number} is {entry.state}."
            return queue.refusal("not_ready", message, f"Run the round: {queue.command(ctx, 'pickup', pull)}")
        if revision not in (None, compose.revision(entry)):
            return queue.refusal("review_changed", "The review changed after it was shown.", "Preview it again.")
        review = _edited(entry.review, edits or Edits()) | {"revision": compose.revision(entry)}
        pr = snapshot.read(ctx.github(ref.host), ref)
        if found := earlier.posted(pr).get((entry.number, entry.head)):
            shown = entry._replace(url=found.url) if dry_run else _record(ctx, entry, found.url)
            return _posted(shown, already=True)
        if refused := _guard(ctx, entry, review, pr, unattended):
            if not (dry_run or drafts.objections(review)):  # those may be the edits', and views work them out anyway
                trouble = {"code": refused["reason"], "message": refused["message"], "fix": refused["fix"]}
                store.change_round(ctx.ledger, entry.id, POSTABLE, state="ready", trouble=trouble)
            return refused
        review["viewer"] = pr.viewer.login  # the user may have switched accounts since the round
        if pr.viewer == pr.pull.author:
            review["verdict"] = "comment"  # all that an author may submit
        bots = config.Settings(ctx.preferences(), config.parse_team(pr.team_settings), ref.repo).bots()
        text = compose.compose(entry, review, bots)
        if dry_run:
            message = f"Would post {review['verdict']}, with {words.count(len(text.comments), 'inline comment')}."
            return {"status": "dry_run", "message": message, "verdict": review["verdict"], **text._asdict()}
        if not store.change_round(ctx.ledger, entry.id, POSTABLE, state="posting", review=review, trouble=None):
            return queue.refusal("not_ready", "The round moved on while it was being posted.", "See its status.")
        plainer = [compose.compose(entry, review, bots, inline=False)] if text.comments else []
        return _posted(_submit(ctx, ref, entry._replace(review=review), text, *plainer), already=False)


def settle(ctx: Context, ref: PullRef) -> None:
    """After a post whose outcome was lost, find out whether it arrived."""
    with _lock(ctx, ref):
        for entry in store.rounds(ctx.ledger, ref.url):
            if entry.state == "posting" and not _arrived(ctx, ref, entry):
                store.change_round(ctx.ledger, entry.id, ["posting"], state="ready")


def dismiss(ctx: Context, ref: PullRef, *, dry_run: bool = False) -> Json:
    """Set the round aside. Nothing is written to GitHub, where the request stays with the user."""
    if not dry_run:
        settle(ctx, ref)
    entry = latest(ctx, ref)
    if dry_run and entry.ended_at is None:
        return {"status": "dry_run", "message": f"Would dismiss round {entry.number} of {ref.url}."}
    if entry.state == "posted":
        return queue.refusal("already_posted", f"That review is already posted: {entry.url}", "Dismiss it on GitHub.")
    queue.end(ctx, entry, "dismissed", f"Round {entry.number} was dismissed.")
    message = f"Round {entry.number} of {ref.url} is dismissed. A new request or `pickup` starts another."
    return {"status": "ok", "message": message}


def _lock(ctx: Context, ref: PullRef) -> contextlib.AbstractContextManager[bool]:
    return ctx.ledger.lock(f"panel-post-{ref.url}")


def _guard(ctx: Context, entry: Round, review: Json, pr: Snapshot, unattended: bool) -> Json | None:
    pull = store.pull(ctx.ledger, entry.pr)
    dismiss_it = f"Dismiss the review: {queue.command(ctx, 'dismiss', pull)}"
    if pr.pull.state != "OPEN":
        return queue.refusal("closed", f"The pull request is {pr.pull.state.lower()}.", dismiss_it)
    if newer := next((head for head in (pr.pull.head, pr.pull.branch_tip) if head and head != entry.head), None):
        message = f"The review is of {entry.head[:7]}, but the head has moved to {newer[:7]}."
        return queue.refusal("head_moved", message, f"Review the new commits: {queue.command(ctx, 'pickup', pull)}")
    for objection in drafts.objections(review):
        save = queue.command(ctx, "preview", pull, "--output", "draft.json")
        fix = f"Post it with --verdict or --drop, or edit it ({save}) and post it with --input draft.json."
        return queue.refusal(objection["code"], objection["message"], fix)
    if pr.has_draft_review:
        message = "You have a draft review open on this pull request, and GitHub allows only one."
        return queue.refusal("draft_review", message, "Submit or discard it on GitHub, then post again.")
    if unattended and not entry.picked and pr.viewer not in pr.requested:
        return queue.refusal(
            "not_requested", "Your review is no longer requested.", f"Post it by hand. Or: {dismiss_it}"
        )
    return None


def _submit(ctx: Context, ref: PullRef, entry: Round, text: compose.Composed, *plainer: compose.Composed) -> Round:
    """GitHub does not say which anchor it rejects, so the `plainer` text has none."""
    event = (entry.review or {})["verdict"].upper()
    try:
        return _record(ctx, entry, reviewing.create_review(ctx.github(ref.host), ref, entry.head, event, *text))
    except ServiceError as error:
        rejected = isinstance(error, Refused) and error.status == 422
        if (rejected or isinstance(error, Unavailable)) and (arrived := _arrived(ctx, ref, entry)):
            return arrived
        if rejected and plainer:
            return _submit(ctx, ref, entry, *plainer)
        trouble = {"code": error.code, "message": error.message, "fix": "The review is saved. Post it again."}
        state = "posting" if isinstance(error, Unavailable) else "ready"  # it may yet appear
        store.change_round(ctx.ledger, entry.id, ["posting"], state=state, trouble=trouble)
        raise


def _arrived(ctx: Context, ref: PullRef, entry: Round) -> Round | None:
    found = earlier.posted(snapshot.read(ctx.github(ref.host), ref)).get((entry.number, entry.head))
    return _record(ctx, entry, found.url) if found else None


def _record(ctx: Context, entry: Round, url: str) -> Round:
    store.change_round(ctx.ledger, entry.id, POSTABLE, state="posted", url=url, ended_at=ctx.clock.now(), trouble=None)
    verdict = (entry.review or {})["verdict"]
    events.record(ctx, "posted", f"The review is posted: {verdict}.", entry, verdict=verdict, url=url)
    return store.round_by_id(ctx.ledger, entry.id)


def _posted(entry: Round, *, already: bool) -> Json:
    verdict = (entry.review or {})["verdict"]
    message = f"{'Already posted' if already else 'Posted'} ({verdict}): {entry.url}"
    return {"status": "posted", "message": message, "round": entry.number, "verdict": verdict, "url": entry.url}
