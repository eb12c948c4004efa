"""The head's CI: what each check that has not passed is waiting for, and why the failed ones fail."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from sweeploop import words
from sweeploop.github import actions
from sweeploop.github.checks import ACTIONS, PASSED
from sweeploop.loop.state.session import Session
from sweeploop.model import Check, Json

OUR_STATUS = "sweeploop"  # the action's, which only repeats the verdict
MOST_EXPLAINED = 3  # a matrix fails many times for one cause
MOST_LISTED = 20
MOST_ANNOTATIONS = 10
EXCERPT_LINES = 30
# After this long without a result, a check is no longer waited for. Another app's may be pending
# for ever, on a label or a signature; GitHub ends an Actions job after six hours.
LONGEST_JOB = 6 * 3600
LONGEST_CHECK = 3600

_FAILED = ("failure", "timed_out", "startup_failure")
_ABOUT_REVIEWS = r"(?i)\b(?:review(?:s|ed|ers?)?|unresolved)\b"

Kind = Literal["failed", "running", "cancelled", "overdue", "for_a_person", "for_the_review", "around_us", "ignored"]


class Unpassed(NamedTuple):
    """The checks that have not passed, less the reviewers' own."""

    failed: list[Check]
    running: list[Check]
    cancelled: list[Check]  # or stale
    overdue: list[Check]
    for_a_person: list[Check]
    for_the_review: list[Check]  # red only because the reviewers are not done, as far as can be told
    around_us: list[Check]  # the running jobs of the workflow that we are a step of
    ignored: list[Check]


def state(session: Session, checks: Iterable[Check] | None = None) -> Unpassed:
    """Of the session's checks, unless newer ones are given."""
    if checks is None:
        checks = session.pr.checks
    found: dict[str, list[Check]] = {kind: [] for kind in Unpassed._fields}
    for check in checks:
        if check.conclusion not in PASSED and not session.is_reviewers_check(check):
            found[_kind(session, check)].append(check)
    return Unpassed(**found)


def names(checks: Iterable[Check]) -> str:
    shown = (words.one_line(words.printable(check.name), 80) for check in checks)
    return words.listing(list(dict.fromkeys(shown)))


def due_by(check: Check) -> float:
    """When a running check becomes overdue."""
    if not check.at:
        return float("inf")
    if check.app == ACTIONS:
        return check.at + LONGEST_JOB
    return check.at + LONGEST_CHECK


def failures(session: Session) -> list[Json]:
    """For whoever is to fix them."""
    client, repo = session.client, session.pull.ref.repo
    listed = []
    for number, check in enumerate(state(session).failed[:MOST_LISTED]):
        entry: Json = {"name": check.name, "url": check.url, "summary": check.summary[:200]}
        if number < MOST_EXPLAINED:
            entry["summary"] = check.summary[:1500]
            entry["annotations"] = _annotations(actions.annotations_of(client, repo, check))
            entry["log"] = excerpt(actions.job_log(client, repo, check))
        listed.append(_filled(entry))
    return listed


def excerpt(log: str) -> str:
    """The lines up to the first error. What follows it is the job cleaning up."""
    lines = log.splitlines()
    end = next((number for number, line in enumerate(lines) if "##[error]" in line), len(lines))
    last = min(len(lines), end + EXCERPT_LINES // 2)
    while end < last and "##[error]" in lines[end]:
        end += 1
    time_or_colour = r"^\ufeff?\d{4}-\S+Z ?|\x1b\[[\d;]*m"
    bare = (re.sub(time_or_colour, "", line[:400]) for line in lines[:end][-EXCERPT_LINES:])
    return words.printable("\n".join(bare)).strip()


def _kind(session: Session, check: Check) -> Kind:
    ignored = [OUR_STATUS, *(session.scope.ignore_check or ())]
    if check.name.lower() in (name.strip().lower() for name in ignored):
        return "ignored"
    if check.conclusion is None:
        if _is_this_workflow(session, check):
            return "around_us"
        if session.pr.read_at >= due_by(check):
            return "overdue"
        return "running"
    if check.conclusion == "action_required":
        return "for_a_person"
    if check.conclusion not in _FAILED:
        return "cancelled"
    if _speaks_of_reviews(check) and not session.roster.all_done:
        return "for_the_review"
    return "failed"


def _is_this_workflow(session: Session, check: Check) -> bool:
    """Inside GitHub Actions, waiting for it would be waiting for ourselves."""
    env = session.ctx.env
    if check.run_id and str(check.run_id) == env.get("GITHUB_RUN_ID"):
        return True
    return check.workflow is not None and check.workflow.name == env.get("GITHUB_WORKFLOW")


def _speaks_of_reviews(check: Check) -> bool:
    """A wrong guess costs little: the check is work again once the reviewers are done."""
    headline = check.summary.splitlines()[:2]
    return re.search(_ABOUT_REVIEWS, " ".join([check.name.replace("_", " "), *headline])) is not None


def _annotations(nodes: list[Json]) -> list[Json]:
    """Failures if there are any, else warnings. The runner's own remarks have `.github` as path."""
    placed = [node for node in nodes if node["path"] != ".github"]
    chosen = [node for node in placed if node["annotation_level"] == "failure"]
    chosen = chosen or [node for node in placed if node["annotation_level"] == "warning"]
    return [_annotation(node) for node in chosen[:MOST_ANNOTATIONS]]


def _annotation(node: Json) -> Json:
    said = ": ".join(filter(None, [node["title"], node["message"]]))
    message = words.one_line(words.printable(said), 400)
    return _filled({"path": node["path"], "line": node["start_line"], "message": message})


def _filled(entry: Json) -> Json:
    return {key: value for key, value in entry.items() if value}
