"""Runs: one stretch of work on a pull request, from `--start` to `--finish`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

from sweeploop.ledger.database import Ledger
from sweeploop.model import Json, Snapshot

EXPIRES_AFTER = 24 * 3600


class Run(NamedTuple):
    id: int
    pr: str
    repo: str
    checkout: str
    branch: str
    head_branch: str
    start_head: str
    start_size: int
    untracked: frozenset[str]
    options: Json  # flags by their argparse names, such as max_rereview_requests
    team_settings: str | None
    started_at: float
    finished_at: float | None
    outcome: str | None
    waited: float
    base_branch: str

    def is_in(self, checkout: Path, branch: str | None) -> bool:
        return (self.checkout, self.branch) == (str(checkout), branch or "")


def _run(row: Any) -> Run:
    untracked, options = frozenset(json.loads(row["untracked"])), json.loads(row["options"])
    return Run(**{**row, "untracked": untracked, "options": options})


def all_open(ledger: Ledger, now: float) -> list[Run]:
    query = "SELECT * FROM runs WHERE finished_at IS NULL AND started_at > ? ORDER BY id DESC"
    return [_run(row) for row in ledger.rows(query, now - EXPIRES_AFTER)]


def open_for(ledger: Ledger, pr: str, now: float) -> Run | None:
    return next((run for run in all_open(ledger, now) if run.pr.lower() == pr.lower()), None)


def open_in(ledger: Ledger, checkout: Path, branch: str | None, now: float) -> Run | None:
    """The run on a branch of a checkout; `branch` is None for a detached HEAD."""
    return next((run for run in all_open(ledger, now) if run.is_in(checkout, branch)), None)


def history(ledger: Ledger, *, pr: str | None = None, repo: str | None = None) -> list[Run]:
    """Open and finished runs, newest first."""
    query = "SELECT * FROM runs WHERE pr = coalesce(?, pr) AND repo = coalesce(?, repo) ORDER BY id DESC"
    return [_run(row) for row in ledger.rows(query, pr, repo)]


def start(ledger: Ledger, pr: Snapshot, checkout: Path, branch: str | None, untracked: list[str], now: float) -> None:
    pull = pr.pull
    ledger.write(
        "INSERT INTO runs (pr, repo, checkout, branch, head_branch, start_head, start_size, untracked, options,"
        " team_settings, started_at, base_branch) VALUES (?, ?, ?, ?, ?, ?, ?, ?, '{}', ?, ?, ?)",
        *(pull.ref.url, pull.ref.repo, str(checkout), branch or "", pull.head_branch, pull.head, pull.size),
        *(json.dumps(untracked), pr.team_settings, now, pull.base_branch),
    )


def move(ledger: Ledger, run: Run, checkout: Path, branch: str | None, untracked: list[str]) -> None:
    """Carry the run on in another checkout or branch."""
    statement = "UPDATE runs SET checkout = ?, branch = ?, untracked = ? WHERE id = ?"
    ledger.write(statement, str(checkout), branch or "", json.dumps(untracked), run.id)


def configure(ledger: Ledger, run: Run, options: Json, team_settings: str | None) -> Run:
    statement = "UPDATE runs SET options = ?, team_settings = ? WHERE id = ?"
    ledger.write(statement, json.dumps(options), team_settings, run.id)
    return run._replace(options=options, team_settings=team_settings)


def add_wait(ledger: Ledger, run: Run, seconds: float) -> None:
    ledger.write("UPDATE runs SET waited = waited + ? WHERE id = ?", seconds, run.id)


def finish(ledger: Ledger, run: Run, outcome: str, now: float) -> None:
    ledger.write("UPDATE runs SET finished_at = ?, outcome = ? WHERE id = ?", now, outcome, run.id)
