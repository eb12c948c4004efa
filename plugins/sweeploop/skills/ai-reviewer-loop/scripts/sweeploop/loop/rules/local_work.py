"""Work in the checkout that the pull request lacks: verify it, commit it, push it."""

from __future__ import annotations

from sweeploop import words
from sweeploop.loop.local import Local
from sweeploop.loop.rules import builders
from sweeploop.loop.session import Session
from sweeploop.model import Json
from sweeploop.step import Option, Step


def unpushed(session: Session) -> Step | None:
    local, gate = session.local, session.gate
    if local is None or not (session.uncommitted or local.relation in ("ahead", "diverged")):
        return None
    if local.relation == "diverged" and not session.uncommitted:
        return diverged(session, local)
    if gate is None:
        return builders.choose_profile(session)
    if not session.tally.allows("" if session.uncommitted else local.head, session.cap):
        return builders.capped(session, "work is unpushed")
    run_checks = builders.command(session, "run_profile")
    if gate.tree_failed and not gate.tree_verified:
        return Step("verify", "The checks failed. Fix that, then run them again.", run_checks)
    is_verified = gate.tree_verified or (gate.head_verified and not session.uncommitted)
    if not is_verified:
        return Step("verify", "These changes have not passed the checks.", run_checks)
    if session.uncommitted or gate.refusal:
        reason = f"The checks passed. Commit {words.listing(gate.uncommitted)}."
        if not session.uncommitted:
            reason += " If that is old scratch, open a run (--start) and check again."
        return Step("commit", reason)
    changes = session.weakened_tests(session.pull.head)
    if changes:
        return tests_weakened(changes)
    push = builders.command(session, "push_verified")
    return Step("push", "HEAD passed the checks and is not pushed.", push)


def diverged(session: Session, local: Local) -> Step:
    reason = "The checkout and the pull request's branch each have commits that the other lacks; nothing is forced."
    merge = local.pull_command("--no-rebase", "--no-edit")
    return builders.ask_user(session, reason, Option(f"Merge, then carry on: {merge}"))


def tests_weakened(changes: list[Json]) -> Step:
    reason = "The unpushed commits weaken the tests. Restore them, or ask the user."
    accept = Option("On the user's word only: push_verified --accept-test-changes REASON")
    details = {"weakened": changes[:50]}
    return Step("ask_user", reason, options=(accept,), cause="tests_weakened", details=details)
