"""Work in the checkout that the pull request lacks: verify it, commit it, push it."""

from __future__ import annotations

from sweeploop import words
from sweeploop.loop.rules import builders
from sweeploop.loop.state.local import Local
from sweeploop.loop.state.session import Session
from sweeploop.model import Json
from sweeploop.step import Option, Step
from sweeploop.verify import gate, outgoing
from sweeploop.verify.outgoing import Objection, Outgoing
from sweeploop.verify.profiles import Profile
from sweeploop.verify.worktree import Worktree

MOST_LISTED = 50


def unpushed(session: Session) -> Step | None:
    local = session.local
    if local is None:
        return None
    work = Worktree(local.git, session.ctx.ledger, session.run)
    if work.operation == "rebase":
        return _stopped_rebase(work)
    if work.uncommitted or work.operation:
        return _towards_a_commit(session, work)
    if local.relation in ("ahead", "diverged"):
        return _towards_a_push(session, local, work)
    return None


def is_within_cap(session: Session, push: Outgoing) -> bool:
    return session.tally.allows(push.commit, session.cap) or push.only_moves_base


def overtaken(session: Session, local: Local, push: Outgoing) -> Step | None:
    """Others' work on the branch, which no push may replace."""
    if not push.rewrites:
        return None
    theirs, remedy = push.lacking, _merge_theirs(local)
    if local.lacks_the_base_of(push.tip):
        theirs = theirs or [f"a newer {session.pull.base_branch}"]
        remedy = Option(f"Rebase onto it, then carry on: {builders.git(local.pull_arguments('--rebase'))}")
    if not theirs:
        return None
    reason = (
        f"The pull request's branch has {words.listing(theirs)}, which the checkout lacks, "
        "and the checkout has commits of its own. Nothing is forced."
    )
    return builders.ask_user(session, reason, remedy)


def rewritten(session: Session, local: Local) -> Step:
    reason = "The checkout has rewritten the branch's history, and kept all of its work."
    rewrite = Option("On the user's word only: push_verified --rewrite REASON")
    return builders.ask_user(session, reason, rewrite, _merge_theirs(local))


def _merge_theirs(local: Local) -> Option:
    return Option(f"Merge, then carry on: {builders.git(local.pull_arguments('--no-rebase', '--no-edit'))}")


def unfit(session: Session, objections: list[Objection]) -> Step:
    redo = Option(
        "Undo those commits with `git reset --soft`, which keeps every file. "
        "Then commit only the fix: run_profile --commit MESSAGE"
    )
    options = [redo]
    if all(objection.can_be_included for objection in objections):
        options.append(Option("On the user's word only: push_verified --include PATH"))
    return builders.ask_user(session, outgoing.explain(objections), *options)


def tests_weakened(changes: list[Json]) -> Step:
    reason = "The unpushed commits weaken the tests. Restore them, or ask the user."
    accept = Option("On the user's word only: push_verified --accept-test-changes REASON")
    details = {"weakened": changes[:MOST_LISTED]}
    return Step("ask_user", reason, options=(accept,), cause="tests_weakened", details=details)


def _stopped_rebase(work: Worktree) -> Step:
    carry_on = "`git add` the files and run `git rebase --continue`; `git rebase --abort` undoes it."
    if not work.conflicted:
        return Step("commit", f"A rebase is under way. To finish it, {carry_on}")
    files = words.listing(work.conflicted)
    reason = f"The rebase has conflicts in {files}. Resolve them, then {carry_on}"
    return Step("fix", reason, cause="conflicts", details={"files": work.conflicted})


def _towards_a_commit(session: Session, work: Worktree) -> Step:
    if session.profile is None:
        return builders.choose_profile(session)
    may_be_free = work.operation == "merge"
    if session.tally.used >= session.cap and not may_be_free:
        return builders.capped(session, "work is unpushed")
    return _verify(session, session.profile, work) or _commit(work)


def _towards_a_push(session: Session, local: Local, work: Worktree) -> Step:
    push = local.outgoing(session.ctx.ledger, session.run)
    in_the_way = overtaken(session, local, push)
    if in_the_way:
        return in_the_way
    if session.profile is None:
        return builders.choose_profile(session)
    if not is_within_cap(session, push):
        return builders.capped(session, "work is unpushed")
    if not gate.has_passed(local.git, session.ctx.ledger, session.profile, local.head):
        return _verify(session, session.profile, work) or _commit(work)
    objections = push.objections()
    if objections:
        return unfit(session, objections)
    changes = push.weakened_tests(session.profile)
    if changes:
        return tests_weakened(changes)
    if local.relation == "diverged":
        return rewritten(session, local)
    command = builders.command(session, "push_verified")
    return Step("push", "HEAD passed the checks and is not pushed.", command)


def _verify(session: Session, profile: Profile, work: Worktree) -> Step | None:
    status = gate.status_of_work(work, session.ctx.ledger, profile)
    command = builders.command(session, "run_profile")
    if status == "failed":
        return Step("verify", "The checks failed. Fix that, then run them again.", command)
    if status is None:
        return Step("verify", "These changes have not passed the checks.", command)
    return None


def _commit(work: Worktree) -> Step:
    what = "the merge" if work.operation else words.listing(work.uncommitted)
    reason = f"The checks passed. Commit {what}."
    if work.belongings is None and work.new_files:
        reason += " Add the new files that belong to the fix; if you leave any out, check again."
    if work.theirs:
        reason += " The user's own work must stay out: run_profile --commit MESSAGE sees to that."
    return Step("commit", reason)
