"""Which bots are a pull request's reviewers, and which checks are theirs."""

from __future__ import annotations

from sweeploop.model import Author, Check, Json, Snapshot
from sweeploop.reviewers import posts, roster
from sweeploop.reviewers.posts import Post
from sweeploop.reviewers.reviewer import WORKFLOWS, Reviewer, plain_login


def present(pr: Snapshot, bots: Json) -> list[Reviewer]:
    """The bots that have reviewed it, and the known ones that show signs of meaning to."""
    known = roster.everyone(bots)
    in_threads = {thread.comments[0].author for thread in pr.threads}
    written = [review for review in pr.reviews if review.body.strip()]
    reviewing = in_threads | {review.author for review in written} | set(pr.requested)
    others = _others(pr)
    found = []
    for reviewer in known:
        is_heard_from = any(map(reviewer.wrote, others))
        if any(map(reviewer.wrote, reviewing)) or (is_heard_from and _gave_a_sign(reviewer, pr)):
            found.append(reviewer)
    # A workflow that approves every pull request has reviewed nothing.
    critics = _strangers(in_threads | {r.author for r in written if r.state != "APPROVED"}, known)
    for login in sorted(critics | _strangers({c.author for c in pr.comments}, known)):
        stranger = roster.stranger(login)
        if login in critics or any(map(_is_a_review, posts.comments_of(stranger, pr))):
            found.append(stranger)
    return found


def owns_check(check: Check, bots: Json) -> bool:
    """Whether a check is a reviewer's, and so tells nothing about the build."""
    for reviewer in roster.everyone(bots):
        runs_only_reviews = reviewer.module == roster.FALLBACK and check.app != WORKFLOWS
        if runs_only_reviews and reviewer.wrote(Author(check.app, is_bot=True)):
            return True
        if posts.is_review_check(reviewer, check):
            return True
    return False


def _others(pr: Snapshot) -> set[Author]:
    """Whoever commented, reacted or ran a check."""
    authors = {Author(check.app, is_bot=True) for check in pr.checks}
    authors.update(reaction.author for reaction in pr.reactions)
    for comment in pr.comments:
        authors.add(comment.author)
        authors.update(reaction.author for reaction in comment.reactions)
    return authors


def _strangers(authors: set[Author], known: list[Reviewer]) -> set[str]:
    bots = (author for author in authors if author.is_bot)
    return {plain_login(bot.login) for bot in bots if not any(r.wrote(bot) for r in known)}


def _is_a_review(post: Post) -> bool:
    return post.report.state is not None and bool(post.report.points)


def _gave_a_sign(reviewer: Reviewer, pr: Snapshot) -> bool:
    """A coding agent on the same login cites code too, so there a mere warning is no sign."""
    for post in (*posts.comments_of(reviewer, pr), *posts.checks_of(reviewer, pr)):
        only_warns = post.report.state is None and any(point.unread for point in post.report.points)
        if not (only_warns and reviewer.shares_login):
            return True
    return bool(posts.reactions_of(reviewer, pr))
