"""Editing a saved review, and posting it: once, and only while it is true of the head."""

from __future__ import annotations

import contextlib
from typing import Literal

from sweeploop import config, words
from sweeploop.context import Context
from sweeploop.errors import ServiceError, SweeploopError
from sweeploop.github import reviewing, snapshot
from sweeploop.github.client import Refused, Throttled, Unavailable
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import POSTABLE, PanelRound
from sweeploop.model import Json, PullRef, Snapshot
from sweeploop.panel import compose, earlier, edits, events, objections, queue, settings, steps, watch_state
from sweeploop.panel.compose import Audience
from sweeploop.panel.edits import Edits
from sweeploop.panel.steps import Hold
from sweeploop.shapes import StoredReview

Wait = Literal["ask", "edited", "paused"]

_FEW_INLINE = 10
_WAITING: Json = {"status": "ready", "message": "The review is ready, and waits."}


def lock(ctx: Context, pr: str, *, wait: bool = True) -> contextlib.AbstractContextManager[bool]:
    """Held by whoever changes or posts that pull request's review."""
    return ctx.ledger.lock(f"panel-post-{pr}", wait=wait)


def is_in_flight(ctx: Context, entry: PanelRound) -> bool:
    if entry.state != "posting" or entry.trouble:
        return False
    with lock(ctx, entry.pr, wait=False) as free:
        return not free


def is_automatic(ctx: Context, repo: str) -> bool:
    try:
        return settings.for_repo(ctx, repo).post == "auto"
    except SweeploopError:  # a check reports that
        return False


def reason_to_wait(ctx: Context, entry: PanelRound) -> Wait | None:
    """Why the review may not post itself, as things are this moment."""
    if not is_automatic(ctx, store.pull_of(ctx.ledger, entry).repo):
        return "ask"
    if entry.review and edits.is_in_hand(entry.review):
        return "edited"
    if watch_state.is_paused(ctx):
        return "paused"
    return None


def edit(ctx: Context, ref: PullRef, wanted: Edits, revision: str) -> PanelRound:
    """It needs no GitHub, so that it holds an automatic post even in an outage.

    A round that has just restarted takes edits too, and carries them over to its next review.
    """
    with lock(ctx, ref.url):
        entry = queue.latest(ctx, ref)
        if entry.review is None or not entry.is_open:
            message = f"Round {entry.number} is {entry.state}, so its review cannot be edited."
            raise Hold("not_ready", message, "See its status.")
        review = _edited(entry, entry.review, wanted, revision)
        review = edits.in_hand(entry.head, review)
        store.change_round(ctx.ledger, entry.id, review=review)
        return entry._replace(review=review)


def _edited(entry: PanelRound, review: StoredReview, wanted: Edits, shown: str | None) -> StoredReview:
    current = edits.review_revision(entry.head, review)
    if not edits.was_shown(shown, current, wanted):
        raise Hold("review_changed", "The review changed after it was shown.", "Preview it again.")
    if wanted.are_none:
        return edits.named(entry.head, review)
    return edits.apply(entry.head, review, wanted)


def post(ctx: Context, ref: PullRef, wanted: Edits, *, revision: str | None = None, dry_run: bool = False) -> Json:
    """On the user's word. `revision` is what they were shown."""
    with lock(ctx, ref.url):
        entry = queue.latest(ctx, ref)
        if entry.state == "posted":
            return _posted(entry, "Already posted")
        review = _edited(entry, _ready_review(ctx, entry), wanted, revision)
        if dry_run:
            return _rehearse(ctx, ref, entry, review)
        if not objections.to_review(review):  # edits that are refused are not kept
            store.change_round(ctx.ledger, entry.id, POSTABLE, review=review)
        return _post(ctx, ref, entry, review, unattended=False)


def post_by_itself(ctx: Context, ref: PullRef) -> Json:
    """What `post: auto` does. The status is `ready` if the review is to wait."""
    with lock(ctx, ref.url):
        entry = queue.latest(ctx, ref)
        if entry.state == "posted":
            return _posted(entry, "Already posted")
        if reason_to_wait(ctx, entry):
            return _WAITING
        review = edits.named(entry.head, _ready_review(ctx, entry))
        return _post(ctx, ref, entry, review, unattended=True)


def settle(ctx: Context, ref: PullRef) -> None:
    """After a post whose outcome was lost, find out whether it arrived."""
    with lock(ctx, ref.url):
        for entry in store.rounds(ctx.ledger, ref.url):
            if entry.state == "posting" and not _arrived(ctx, ref, entry):
                store.change_round(ctx.ledger, entry.id, ["posting"], state="ready")


def _ready_review(ctx: Context, entry: PanelRound) -> StoredReview:
    if entry.state in POSTABLE and entry.review:
        return entry.review
    pickup = queue.command(ctx, "pickup", store.pull_of(ctx.ledger, entry))
    message = f"No review of {entry.pr} is ready: round {entry.number} is {entry.state}."
    raise Hold("not_ready", message, f"Run the round: {pickup}")


def _rehearse(ctx: Context, ref: PullRef, entry: PanelRound, review: StoredReview) -> Json:
    pr = snapshot.read(ctx.github(ref.host), ref)
    url = _url_of(pr, entry)
    if url:
        return _posted(entry._replace(url=url), "Already posted")
    _guard(ctx, entry, review, pr)
    review = _from_viewer(review, pr)
    text = compose.compose(entry, review, _audience(ctx, pr))
    comments = words.count(len(text.comments), "inline comment")
    message = f"Would post {review['verdict']}, with {comments}."
    return {"status": "dry_run", "message": message, "verdict": review["verdict"], **text._asdict()}


def _post(ctx: Context, ref: PullRef, entry: PanelRound, review: StoredReview, *, unattended: bool) -> Json:
    """Whatever stops the post stays on the round, for every view to show."""
    try:
        pr = snapshot.read(ctx.github(ref.host), ref)
        watch_state.note_contact(ctx)
        url = _url_of(pr, entry)
        if url:
            return _posted(_record(ctx, entry, url), "An earlier try had arrived")
        _guard(ctx, entry, review, pr)
        if unattended and reason_to_wait(ctx, entry):  # reading GitHub can take a while
            return _WAITING
        if unattended and not (entry.picked or pr.viewer in pr.requested):
            dismiss = queue.command(ctx, "dismiss", store.pull_of(ctx.ledger, entry))
            raise Hold("not_requested", "Your review is no longer requested.", f"Post it by hand, or: {dismiss}")
        return _posted(_submit(ctx, pr, entry, _from_viewer(review, pr)), "Posted")
    except Hold as hold:
        if hold.code not in objections.CODES:  # those may be the edits', and views work them out anyway
            store.change_round(ctx.ledger, entry.id, POSTABLE, state="ready", trouble=steps.trouble(hold))
        raise
    except ServiceError as error:
        watch_state.note_contact(ctx, error)
        failure = steps.trouble(error)
        failure["post_failed"] = True
        store.change_round(ctx.ledger, entry.id, POSTABLE, trouble=failure)
        raise


def _guard(ctx: Context, entry: PanelRound, review: StoredReview, pr: Snapshot) -> None:
    pull = store.pull_of(ctx.ledger, entry)
    if pr.pull.state != "OPEN":
        fix = f"Dismiss the review: {queue.command(ctx, 'dismiss', pull)}"
        raise Hold("closed", f"The pull request is {pr.pull.state.lower()}.", fix)
    for head in (pr.pull.head, pr.pull.branch_tip):
        if head and head != entry.head:
            raise queue.head_moved(ctx, pull, entry, head)
    for objection in objections.to_review(review):
        save = queue.command(ctx, "preview", pull, "--output", "draft.json")
        fix = f"Post it with --verdict or --drop, or edit it ({save}) and post it with --input draft.json."
        raise Hold(objection["code"], objection["message"], fix)
    if pr.has_draft_review:
        message = "You have a draft review open on this pull request, and GitHub allows only one."
        raise Hold("draft_review", message, "Submit or discard it on GitHub, then post again.")


def _from_viewer(review: StoredReview, pr: Snapshot) -> StoredReview:
    review = review.copy()
    review["viewer"] = pr.viewer.login  # the user may have switched accounts since the round
    if pr.viewer == pr.pull.author:
        review["verdict"] = "comment"  # all that an author may submit
    return review


def _audience(ctx: Context, pr: Snapshot) -> Audience:
    team = config.parse_team(pr.team_settings)
    return Audience(config.Settings(ctx.preferences(), team, pr.pull.ref.repo).bots(), ctx.env)


def _submit(
    ctx: Context, pr: Snapshot, entry: PanelRound, review: StoredReview, *, anchored: bool = True
) -> PanelRound:
    ref = pr.pull.ref
    placed = review.copy()
    if not anchored:
        placed["most_inline"] = 0
    text = compose.compose(entry, placed, _audience(ctx, pr))
    review["sent"] = edits.wording(review)
    if not store.change_round(ctx.ledger, entry.id, POSTABLE, state="posting", review=review, trouble=None):
        raise Hold("not_ready", "The round moved on while it was being posted.", "See its status.")
    try:
        url = reviewing.create_review(ctx.github(ref.host), ref, entry.head, review["verdict"].upper(), *text)
    except ServiceError as error:
        is_unknown = isinstance(error, Unavailable)  # it may yet appear
        is_rejected = isinstance(error, Refused) and error.status == 422
        if isinstance(error, (Unavailable, Throttled)) and len(text.comments) > _FEW_INLINE:
            review["most_inline"] = _FEW_INLINE  # their number may be the cause
            store.change_round(ctx.ledger, entry.id, ["posting"], review=review)
        arrived = (is_unknown or is_rejected) and _arrived(ctx, ref, entry)
        if arrived:
            return arrived
        if is_rejected and text.comments:  # GitHub does not say which anchor it rejects
            return _submit(ctx, pr, entry, review, anchored=False)
        if not is_unknown:
            store.change_round(ctx.ledger, entry.id, ["posting"], state="ready")
        raise
    return _record(ctx, entry, url)


def _url_of(pr: Snapshot, entry: PanelRound) -> str | None:
    found = earlier.posted(pr).get((entry.number, entry.head))
    return found.url if found else None


def _arrived(ctx: Context, ref: PullRef, entry: PanelRound) -> PanelRound | None:
    url = _url_of(snapshot.read(ctx.github(ref.host), ref), entry)
    return _record(ctx, entry, url) if url else None


def _record(ctx: Context, entry: PanelRound, url: str) -> PanelRound:
    """The ledger keeps what GitHub got, even if the review was edited while that was unknown."""
    review = store.round_by_id(ctx.ledger, entry.id).review
    assert review, "only a round with a review is posted"
    if "sent" in review:
        sent = review.pop("sent")
        review = edits.reworded(review, sent)
    posted: Json = {"state": "posted", "url": url, "review": review, "trouble": None}
    store.change_round(ctx.ledger, entry.id, POSTABLE, ended_at=ctx.clock.now(), **posted)
    verdict = review["verdict"]
    events.record(ctx, "posted", f"The review is posted: {verdict}.", entry, verdict=verdict, url=url)
    return store.round_by_id(ctx.ledger, entry.id)


def _posted(entry: PanelRound, how: str) -> Json:
    assert entry.review, "only a round with a review is posted"
    verdict = entry.review["verdict"]
    message = f"{how} ({verdict}): {entry.url}"
    return {"status": "posted", "message": message, "round": entry.number, "verdict": verdict, "url": entry.url}
