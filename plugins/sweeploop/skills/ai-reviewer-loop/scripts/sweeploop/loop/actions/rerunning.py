"""Runs the head's failed Actions jobs again: each workflow once, so a real failure stays red."""

from __future__ import annotations

import contextlib

from sweeploop.github import actions
from sweeploop.github.client import Refused, Throttled, Unavailable
from sweeploop.ledger import reruns
from sweeploop.loop.actions import waiting
from sweeploop.loop.rules import checks as rules
from sweeploop.loop.state import ci
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import listing
from sweeploop.model import Check, Json

LOOKS = (0, 2, 4, 8)  # seconds before each look for the new attempt


def await_workflows(session: Session, timeout: float) -> None:
    """GitHub runs a job again only once the rest of its workflow has ended."""
    waiting.until(session, lambda now: not _in_the_way(now), timeout)


def rerun(session: Session, *, dry_run: bool = False) -> Json:
    if session.lagging:
        return _refused(session, f"GitHub does not show the pushed commit {session.lagging[:7]} yet.")
    jobs = _not_rerun_here(session)
    run_ids = [run_id for run_id in dict.fromkeys(job.run_id for job in jobs) if not _was_rerun(session, run_id)]
    jobs = [job for job in jobs if job.run_id in run_ids]
    if not jobs:
        return _nothing_to_rerun(session)
    in_the_way = _in_the_way(session)
    if in_the_way:
        message = (
            f"Nothing was run again yet, since its workflow is still running {ci.names(in_the_way)}. "
            "Run this command again."
        )
        return listing.result(session, "waiting", message, next=None)
    if dry_run:
        return listing.result(session, "dry_run", f"Would run {ci.names(jobs)} again.")
    for run_id in run_ids:
        _start(session, run_id)
    _await_new_attempts(session, jobs)
    step = rules.wait(session, "CI is running again.")
    return listing.result(session, "ok", f"Running {ci.names(jobs)} again.", next=step)


def _unpassed(session: Session) -> list[Check]:
    state = ci.state(session)
    return [*state.failed, *state.cancelled]


def _not_rerun_here(session: Session) -> list[Check]:
    used = reruns.of(session.ctx.ledger, session.url, session.pull.head)
    return [job for job in _unpassed(session) if job.run_id and job.run_id not in used]


def _was_rerun(session: Session, run_id: int) -> bool:
    """From another machine, or by a request whose reply was lost."""
    repo, viewer = session.pull.ref.repo, session.pr.viewer
    return actions.was_rerun_by(session.client, repo, run_id, viewer)


def _in_the_way(session: Session) -> list[Check]:
    run_ids = {job.run_id for job in _not_rerun_here(session)}
    return [check for check in session.pr.checks if check.conclusion is None and check.run_id in run_ids]


def _start(session: Session, run_id: int) -> None:
    try:
        actions.rerun_failed_jobs(session.client, session.pull.ref.repo, run_id)
    except Refused as refusal:
        refusal.fix = (
            "This takes write access to the repository's Actions, and a run under 30 days old. "
            "Otherwise, ask a maintainer to run it again."
        )
        raise
    reruns.record(session.ctx.ledger, session.url, session.pull.head, run_id)


def _await_new_attempts(session: Session, jobs: list[Check]) -> None:
    """Until GitHub shows them, the next command would take the old failure for a second one."""
    with contextlib.suppress(Unavailable, Throttled):
        for pause in LOOKS:
            session.ctx.clock.sleep(pause)
            if set(jobs).isdisjoint(session.reread().pr.checks):
                return


def _nothing_to_rerun(session: Session) -> Json:
    unpassed = _unpassed(session)
    jobs = [check for check in unpassed if check.run_id]
    if jobs:
        return _refused(session, f"That was done once on this head, and still fails: {ci.names(jobs)}.")
    if unpassed:
        return _refused(session, f"Only Actions jobs can be, and this is none: {ci.names(unpassed)}.")
    used = reruns.of(session.ctx.ledger, session.url, session.pull.head)
    if used:
        return listing.result(session, "ok", "CI was run again already, and nothing has failed since.")
    return _refused(session, "No job has failed on this head.")


def _refused(session: Session, why: str) -> Json:
    return listing.result(session, "refused", f"Nothing was run again. {why}")
