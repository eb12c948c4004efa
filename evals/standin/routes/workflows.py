"""Workflow runs, and running their failed jobs again."""

from standin.clock import iso
from standin.rest import one, route
from standin.routes import user
from standin.wire import Refusal, Response


def _runs(call, repo):
    """Each with its pull request."""
    return {run: pr for pr in call.pulls(repo) for run in pr.workflow_runs}


def _view(run, pr):
    outcome = pr.outcome(run)
    return {
        "id": run.id,
        "name": run.workflow,
        "workflow_id": run.workflow_id,
        "event": run.event,
        "status": "completed" if outcome else "in_progress",
        "conclusion": outcome,
        "created_at": iso(run.at),
        "html_url": run.url,
        "run_attempt": run.attempt,
        "triggering_actor": user(run.started_by),
    }


@route("GET repos/{repo}/actions/runs")
def list_runs(call, repo):
    runs = _runs(call, repo)
    chosen = [run for run in runs if run.commit == call.request.params["head_sha"]]
    return call.page(chosen[::-1], lambda run: _view(run, runs[run]), "workflow_runs")


@route("GET repos/{repo}/actions/runs/{id}")
def get_run(call, repo, id):
    runs = _runs(call, repo)
    run = one(list(runs), id=id)
    return _view(run, runs[run])


@route("POST repos/{repo}/actions/runs/{id}/rerun-failed-jobs")
def rerun_failed_jobs(call, repo, id):
    runs = _runs(call, repo)
    run = one(list(runs), id=id)
    pr = runs[run]
    if not repo.can_push(call.viewer):
        raise Refusal(403, "Must have admin rights to Repository.")
    if pr.outcome(run) is None:
        raise Refusal(403, "This workflow is already running")
    run.attempt, run.started_by = run.attempt + 1, call.viewer
    for job in pr.jobs(run):
        if job.conclusion in ("failure", "cancelled", "timed_out"):
            pr.check(job.name, None, run=run)
    return Response.of({}, 201)
