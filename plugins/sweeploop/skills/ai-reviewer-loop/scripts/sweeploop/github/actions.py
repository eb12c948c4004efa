"""Why a check failed, and running its workflow again."""

from __future__ import annotations

from sweeploop.errors import ServiceError
from sweeploop.github import checks, values
from sweeploop.github.client import Client, Refused, paged
from sweeploop.model import Author, Check, Json


def job_log(client: Client, repo: str, check: Check) -> str:
    """Empty unless it is an Actions job, and when its log has expired or is closed to this token."""
    if check.app != checks.ACTIONS or not check.id:
        return ""
    try:
        return client.get_text(f"repos/{repo}/actions/jobs/{check.id}/logs")
    except ServiceError:
        return ""


def annotations_of(client: Client, repo: str, check: Check) -> list[Json]:
    """The first page of them, or none if they cannot be read."""
    if not check.id:
        return []
    try:
        return list(client.get(paged(f"repos/{repo}/check-runs/{check.id}/annotations", 1)))
    except ServiceError:
        return []


def was_rerun_by(client: Client, repo: str, run_id: int, account: Author) -> bool:
    """A maintainer's approval of a run makes a second attempt too, so its starter matters."""
    try:
        run = client.get(f"repos/{repo}/actions/runs/{run_id}")
    except Refused:
        return False
    return bool(run["run_attempt"] > 1 and values.author(run["triggering_actor"]) == account)


def rerun_failed_jobs(client: Client, repo: str, run_id: int) -> None:
    client.write("POST", f"repos/{repo}/actions/runs/{run_id}/rerun-failed-jobs", {})
