"""A commit's check runs, statuses and workflows as one list, with only the latest attempt of each."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, Optional

from sweeploop.github import values
from sweeploop.model import Check, Json, Workflow

ACTIONS = "github-actions"
PASSED = ("success", "neutral", "skipped")

_BUILDS = ("push", "pull_request", "pull_request_target")  # the events that bring new code
# REST also lists the jobs of GitHub's own agents, and of runs started by hand. The pull request
# does not show those, and neither does GraphQL.
_UNRELATED_EVENTS = ("dynamic", "workflow_dispatch", "schedule")
_COPILOTS_JOB = "copilot-pull-request-reviewer"

# Given a REST path and the key that wraps its items, all of them; None if the token may not ask.
ReadList = Callable[[str, Optional[str]], Optional[list[Json]]]


class CheckList(NamedTuple):
    checks: tuple[Check, ...]
    complete: bool


def from_graphql(contexts: list[Json], suites: list[Json]) -> tuple[Check, ...]:
    runs = [_suite(suite) for suite in suites if suite["workflowRun"]]
    return _latest(map(_context, contexts), runs)


def through_rest(read: ReadList, repo: str, commit: str, *, with_workflows: bool = True) -> CheckList:
    """A fine-grained token may be refused the check runs, and still read statuses and workflows."""
    check_runs = read(f"repos/{repo}/commits/{commit}/check-runs", "check_runs")
    statuses = read(f"repos/{repo}/commits/{commit}/statuses", None)
    workflow_runs = None
    if with_workflows:
        workflow_runs = read(f"repos/{repo}/actions/runs?head_sha={commit}", "workflow_runs")
    runs = [_workflow_run(node) for node in workflow_runs or ()]
    workflows = {run.run_id: run.workflow for run in runs}
    jobs = [_check_run(node) for node in check_runs or ()]
    jobs = [job._replace(workflow=workflows.get(job.run_id)) for job in jobs]
    oldest_first = map(_rest_status, reversed(statuses or []))
    shown = _latest([*filter(_is_about_the_pull_request, jobs), *oldest_first], runs)
    return CheckList(shown, complete=check_runs is not None and statuses is not None)


def _latest(checks: Iterable[Check], runs: list[Check]) -> tuple[Check, ...]:
    """An attempt that has not started has no time, so attempts are ordered by id."""
    newest = {run.workflow: run for run in sorted(runs, key=lambda run: run.run_id)}
    kept: dict[object, Check] = {}
    for check in sorted(checks, key=lambda check: (check.id, check.at)):
        is_superseded = 0 < check.run_id < newest.get(check.workflow, check).run_id
        owner = check.app if check.id else ""  # any account's status replaces one of that name
        if not is_superseded:
            kept[owner, check.workflow or check.run_id, check.name] = check
    unpassed = {check.run_id for check in kept.values() if check.conclusion not in PASSED}
    # A workflow has no job to show while it waits for approval or a runner, or if its file is invalid.
    unseen = [run for run in newest.values() if _is_unpassed_build(run) and run.run_id not in unpassed]
    return (*kept.values(), *unseen)


def _is_unpassed_build(run: Check) -> bool:
    return run.workflow is not None and run.workflow.event in _BUILDS and run.conclusion not in PASSED


def _is_about_the_pull_request(job: Check) -> bool:
    if job.workflow is None:
        return job.name != _COPILOTS_JOB
    return job.workflow.event not in _UNRELATED_EVENTS


def _conclusion(node: Json) -> str | None:
    status = node["status"].lower()
    if status in ("waiting", "action_required"):  # for someone to approve a deployment
        return "action_required"
    if status != "completed":
        return None
    return str(node["conclusion"] or "neutral").lower()


def _run_id(app: str, url: str) -> int:
    found = re.search(r"/actions/runs/(\d+)", url)
    if found and app == ACTIONS:
        return int(found[1])
    return 0


def _texts(node: Json) -> str:
    return "\n".join(filter(None, map(node.get, ("title", "summary", "text"))))


def _status(name: str, node: Json, at: str, url: str | None) -> Check:
    conclusions = {"success": "success", "failure": "failure", "error": "failure"}
    return Check(
        name=name,
        app=values.author(node.get("creator")).login,
        conclusion=conclusions.get(node["state"].lower()),
        summary=node["description"] or "",
        at=values.moment(at),
        url=url or "",
    )


def _run(node: Json, workflow: Workflow, at: str, url: str) -> Check:
    return Check(
        name=workflow.name,
        app=ACTIONS,
        conclusion=_conclusion(node),
        at=values.moment(at),
        url=url,
        workflow=workflow,
        run_id=_run_id(ACTIONS, url),
    )


# GraphQL's shapes


def _context(node: Json) -> Check:
    if node["__typename"] == "StatusContext":
        return _status(node["context"], node, node["createdAt"], node["targetUrl"])
    suite = node["checkSuite"]
    app = (suite["app"] or {}).get("slug", "")
    url = node["detailsUrl"] or ""
    return Check(
        name=node["name"],
        app=app,
        conclusion=_conclusion(node),
        summary=_texts(node),
        at=values.moment(node["completedAt"] or node["startedAt"]),
        url=url,
        workflow=suite["workflowRun"] and _workflow(suite["workflowRun"]),
        id=node["databaseId"] or 0,
        run_id=_run_id(app, url),
    )


def _workflow(run: Json) -> Workflow:
    return Workflow(run["workflow"]["databaseId"], run["workflow"]["name"], run.get("event", ""))


def _suite(node: Json) -> Check:
    run = node["workflowRun"]
    return _run(node, _workflow(run), node["createdAt"], run["url"])


# REST's shapes


def _check_run(node: Json) -> Check:
    app = (node["app"] or {}).get("slug", "")
    url = node.get("details_url") or ""
    return Check(
        name=node["name"],
        app=app,
        conclusion=_conclusion(node),
        summary=_texts(node["output"]),
        at=values.moment(node["completed_at"] or node["started_at"]),
        url=url,
        id=node["id"],
        run_id=_run_id(app, url),
    )


def _rest_status(node: Json) -> Check:
    return _status(node["context"], node, node["created_at"], node.get("target_url"))


def _workflow_run(node: Json) -> Check:
    workflow = Workflow(node["workflow_id"], node["name"] or node["path"], node["event"])
    return _run(node, workflow, node["created_at"], node["html_url"])
