"""A base branch that has moved: merge it in, and resolve what conflicts.

The merge is local work like any other, so the gate checks it. Its push is no round, but the new
head needs a review. So it goes along with a push that is due anyway, or else as late as it can.
"""

from __future__ import annotations

from sweeploop import words
from sweeploop.loop.rules import builders, reviews
from sweeploop.loop.state.local import Local
from sweeploop.loop.state.session import Session
from sweeploop.step import Option, Step

MOST_MERGES = 3  # in one run: a busy base can move faster than CI


def stopped_merge(session: Session) -> Step | None:
    work = session.work
    if work is None or not work.conflicted or work.operation == "rebase":
        return None
    files = work.conflicted
    reason = (
        f"The merge has conflicts in {words.listing(files)}. Edit each so that what both sides "
        "meant still holds. If they cannot both hold, ask the user; git merge --abort undoes it."
    )
    return Step("fix", reason, cause="conflicts", details={"files": files})


def with_the_next_push(session: Session) -> Step | None:
    local = session.local
    if local is None or not _is_due(session):
        return None
    if local.relation != "ahead" or session.uncommitted:
        return None
    merged_already = _merges_since(local, session.pull.head) > 0
    if merged_already or not _can_go_on(session):
        return None
    return _merge(session)


def conflicting(session: Session) -> Step | None:
    """Before CI, which does not run under a conflict."""
    return _unless_under_review(session) if session.pull.conflicts else None


def before_a_request(session: Session) -> Step | None:
    """Or else one round would go to this head, and another to the merge."""
    costs_a_round = any(reviews.uses_a_round(session, entry) for entry in session.roster.moving("ask"))
    return _unless_under_review(session) if costs_a_round else None


def last(session: Session) -> Step | None:
    """Once the reviews are done."""
    if not _is_due(session):
        if session.pull.conflicts and not session.pull.queued:
            return _ask(session, "The checkout shows no sign of that, so GitHub may be out of date.")
        return None
    if _can_go_on(session):
        return _merge(session)
    if session.tally.used < session.cap:
        return _ask(session, f"It was merged in {MOST_MERGES} times in this run, and has moved again.")
    step = builders.capped(session, f"the branch {_trouble(session)}, so another review is needed")
    return step._replace(options=(*step.options, _by_hand(session)))


def merge_arguments(local: Local) -> list[str]:
    """For git: fetch the base branch, and merge it whatever the user's settings say of pulls."""
    ref = local.pull.ref
    remotes = [remote for remote in local.git.remotes() if remote.repo.lower() == ref.repo.lower()]
    remotes.sort(key=lambda remote: remote.host != ref.host)
    names = [remote.name for remote in remotes]
    if local.pull.head_repo == ref.repo:
        names.append(local.remote)
    names.append(f"https://{ref.host}/{ref.repo}.git")
    return ["pull", "--no-rebase", "--ff", "--no-edit", "--", names[0], local.pull.base_branch]


def _unless_under_review(session: Session) -> Step | None:
    """A review under way may bring more to push."""
    if session.roster.moving("wait") or not _is_due(session):
        return None
    return _merge(session) if _can_go_on(session) else None


def _is_due(session: Session) -> bool:
    """GitHub wants the base merged in, and the checkout has not done that."""
    pull, local = session.pull, session.local
    if pull.queued or not (pull.conflicts or pull.merge_state == "behind"):
        return False
    if local is None or pull.base_tip is None:
        return True
    return not local.git.is_ancestor(pull.base_tip, local.head)


def _can_go_on(session: Session) -> bool:
    """At the cap, a merge would turn a reviewed head into one that nobody can be asked about."""
    if session.tally.used >= session.cap:
        return False
    if session.local is None or session.run is None:
        return True
    return _merges_since(session.local, session.run.start_head) < MOST_MERGES


def _merges_since(local: Local, commit: str) -> int:
    counted = local.git.maybe("rev-list", "--count", "--merges", "--first-parent", f"{commit}..HEAD")
    return int(counted or 0)


def _trouble(session: Session) -> str:
    if session.pull.conflicts:
        return f"conflicts with {session.pull.base_branch}"
    return f"is behind {session.pull.base_branch}"


def _command(session: Session) -> str:
    if session.local is None:
        return ""
    return builders.git(merge_arguments(session.local))


def _merge(session: Session) -> Step:
    reason = (
        f"The branch {_trouble(session)}. Merge that in, which uses no round. "
        "If the user wants a rebase instead, its push needs --rewrite."
    )
    if session.work and session.work.theirs:
        reason += " If git refuses because of the user's uncommitted files, ask; do not stash them."
    return builders.editing(session, Step("fix", reason, _command(session), cause="merge_base"))


def _by_hand(session: Session) -> Option:
    how = _command(session) or "git merge"
    return Option(f"Merge {session.pull.base_branch} in all the same, then carry on: {how}")


def _ask(session: Session, why: str) -> Step:
    return builders.ask_user(session, f"The branch {_trouble(session)}. {why}", _by_hand(session))
