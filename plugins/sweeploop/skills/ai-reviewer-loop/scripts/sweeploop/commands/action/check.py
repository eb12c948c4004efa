"""`fetch_threads --check` as a commit status.

A job's own result would not do: one that a comment starts belongs to the default branch, not to the pull request.
"""

from __future__ import annotations

import contextlib

from sweeploop import cli, words
from sweeploop.commands import fetch_threads, flags
from sweeploop.commands.action import facts
from sweeploop.commands.action import job as jobs
from sweeploop.commands.action.job import Job
from sweeploop.context import Context
from sweeploop.errors import SweeploopError
from sweeploop.github.statuses import Head, Status
from sweeploop.loop.actions import waiting
from sweeploop.loop.state import merging
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import listing


def run(ctx: Context, job: Job, head: Head) -> cli.Outcome:
    """Once the status has the verdict the job passes, since its failure would outlast the findings."""
    parser = cli.Parser()
    flags.loop(parser)
    parser.set_defaults(check=True)
    commit = head.commit
    _report(ctx, job, commit, "pending", "Reading the reviews.")  # so that no earlier pass outlives a killed job
    try:
        args = jobs.parse(parser, job.args)
        scope = Scope.of(args)
        scope = scope._replace(ignore_check=[*(scope.ignore_check or ()), job.status])
        session = facts.load(ctx, scope, job.ref)
        if job.wait and session.verdict == "unconfirmed" and _state(session) == "pending":
            commit = session.pull.head
            _report(ctx, job, commit, "pending", _description(session))
            waiting.wait(session, job.wait, any_reviewer=True)
            session = session.reread()
        result = {"status": "ok", "message": listing.headline(session), **facts.of(session)}
        _report(ctx, job, session.pull.head, _state(session), _description(session))
        if job.status and _state(session) == "success" and session.pull.merge_state == "blocked":
            result["merge"] = merging.as_json(session.reread())  # our pending status may have been why
    except SweeploopError as error:
        with contextlib.suppress(SweeploopError):
            _report(ctx, job, commit, "error", error.message)
        raise
    about_requests = listing.token_warnings(session)  # a check sends none
    result["warnings"] = [warning for warning in result["warnings"] if warning["message"] not in about_requests]
    if job.status:
        return cli.Outcome(result, 0)
    return cli.Outcome(result, fetch_threads.exit_code(result, args))


def pass_merge_group(ctx: Context, job: Job) -> cli.Outcome:
    """A merge queue asks for each required status again, on a commit that no reviewer will see."""
    message = "Each pull request is checked before it joins the merge queue."
    _report(ctx, job, job.event["merge_group"]["head_sha"], "success", message)
    return cli.Outcome({"status": "skipped", "message": message}, 0)


def _report(ctx: Context, job: Job, commit: str, state: str, description: str) -> None:
    if job.status:
        Status(ctx.github(job.host), job.repo, job.status, job.url).set(commit, state, description)


def _state(session: Session) -> str:
    if session.is_clean:
        return "success"
    if session.open_items or session.roster.moving("blocked"):
        return "failure"
    return "pending"


def _description(session: Session) -> str:
    if session.verdict == "findings":
        counts = session.open_by_severity
        parts = ", ".join(f"{number} {severity}" for severity, number in counts.items())
        return f"{words.count(sum(counts.values()), 'open finding')}: {parts}."
    if session.verdict == "no_reviewer":
        return "No AI reviewer has reviewed this pull request."
    if session.open_items:
        return "Part of a review could not be read, and needs an answer."
    if session.verdict == "unconfirmed":
        missing = [entry for entry in session.roster.standings if entry.move not in ("done", "ignore")]
        if not missing:
            return "A newer commit has been pushed."
        names = words.listing([f"{entry.name} ({entry.progress.state})" for entry in missing])
        return f"This commit has no review by {names}."
    names = words.listing([entry.name for entry in session.roster.moving("done")])
    if session.verdict == "filtered":
        return f"Reviewed by {names}. No finding in scope is open."
    return f"Reviewed by {names}. No finding is open."
