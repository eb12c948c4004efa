"""Figures over past runs, from the ledger alone. They name no person, branch or folder of this machine."""

from __future__ import annotations

import posixpath
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sweeploop import words
from sweeploop.clock import iso
from sweeploop.ledger import Ledger, findings, judgements, notes, rounds, runs, sweeps
from sweeploop.ledger.findings import Record
from sweeploop.ledger.runs import Run
from sweeploop.model import DECISIONS, SEVERITIES, Json

MOST_AREAS = 5
CLOCK_SLACK = 5.0  # rounds are dated by GitHub's clock, and runs by this machine's
PERSON = "person"  # how the ledger names any reviewer who is not a bot
ORIGINS = ("last_push", "unchanged", "repeat")


class History(NamedTuple):
    """All that the ledger has of one pull request. Runs are newest first."""

    url: str
    runs: list[Run]
    findings: list[Record]


class Selection(NamedTuple):
    """Runs, newest first, the findings that belong to them, and their pull requests."""

    repo: str | None
    runs: list[Run]
    findings: list[Record]
    pulls: list[History]


def select(ledger: Ledger, repo: str | None, last: int | None = None) -> Selection:
    """Findings that were answered outside any run count too, unless only the `last` runs are wanted."""
    all_runs, all_findings = runs.history(ledger, repo=repo), findings.history(ledger, repo=repo)
    pulls: dict[str, History] = {}
    for run in all_runs:
        pulls.setdefault(run.pr.lower(), History(run.pr, [], [])).runs.append(run)
    for record in all_findings:
        pulls.setdefault(record.pr.lower(), History(record.pr, [], [])).findings.append(record)
    if last is None:
        return Selection(repo, all_runs, all_findings, list(pulls.values()))
    chosen = all_runs[:last]
    ids, urls = {run.id for run in chosen}, dict.fromkeys(run.pr.lower() for run in chosen)
    records = [record for record in all_findings if record.run in ids]
    return Selection(repo, chosen, records, [pulls[url] for url in urls])


def figures(ledger: Ledger, chosen: Selection, now: float) -> Json:
    finished = [run for run in chosen.runs if run.finished_at is not None]
    elapsed = [max(0.0, (run.finished_at or 0) - run.started_at) for run in finished]
    active = [max(0.0, seconds - run.waited) for seconds, run in zip(elapsed, finished)]
    used = _rounds_by_run(ledger, chosen, now)
    severities = Counter(record.severity for record in chosen.findings)
    said = [(run.pr, note) for run in reversed(chosen.runs) for note in notes.of(ledger, run.pr, run)]
    origins = {(pr, note.subject): note.text for pr, note in said if note.kind == "origin"}
    return {
        "repo": chosen.repo,
        "since": next((iso(run.started_at) for run in reversed(chosen.runs)), None),
        "runs": len(chosen.runs),
        "pull_requests": len(chosen.pulls),
        "outcomes": dict(Counter(outcome(run, now) for run in chosen.runs).most_common()),
        "rounds": {**_spread([used[run.id] for run in finished]), "total": sum(used[run.id] for run in chosen.runs)},
        "rounds_to_clean": _rounds_to_clean(ledger, chosen),
        "elapsed_seconds": _spread(list(map(round, elapsed))),
        "active_seconds": _spread(list(map(round, active))),
        "findings": _decisions(chosen.findings),
        "severities": {name: severities[name] for name in SEVERITIES if severities[name]},
        "later_findings": by_origin(origins.values()),
        "caught_before_push": len({(pr, note.subject) for pr, note in said if note.kind == "caught"}),
        "siblings_swept": _siblings(ledger, chosen),
        "judge": _judge(ledger, chosen.findings),
        "reviewers": _reviewers(chosen.findings),
        "areas": _most_flagged(chosen, folders=True),
        "files": _most_flagged(chosen, folders=False),
        "repositories": _repositories(chosen),
    }


def headline(stats: Json) -> str:
    repo, found = stats["repo"], stats["findings"]
    if stats["runs"] or found["total"]:
        work = f"{words.count(stats['runs'], 'run')} on {words.count(stats['pull_requests'], 'pull request')}"
        return (
            f"{repo or 'All repositories'}: {work}, {found['fixed']} of {words.count(found['total'], 'finding')} fixed."
        )
    if repo:
        return f"No run is recorded on this machine for {repo} yet."
    return "No run is recorded on this machine yet."


def outcome(run: Run, now: float) -> str:
    if run.outcome:
        return run.outcome
    if now - run.started_at < runs.EXPIRES_AFTER:
        return "open"
    return "expired"


def by_origin(origins: Iterable[str | None]) -> dict[str, int]:
    counts = Counter(origins)
    return {origin: counts[origin] for origin in ORIGINS}


def _spread(values: Sequence[int]) -> Json:
    import statistics

    if not values:
        return {"total": 0}
    mean, median = round(statistics.fmean(values), 1), statistics.median(values)
    return {"total": sum(values), "mean": mean, "median": median, "most": max(values)}


def _rounds_to_clean(ledger: Ledger, chosen: Selection) -> Json:
    """Of the pull requests whose last run ended clean, over all their runs."""
    clean = [pull for pull in chosen.pulls if pull.runs and pull.runs[0].outcome == "clean"]
    return {"pull_requests": len(clean), **_spread([len(rounds.of(ledger, pull.url)) for pull in clean])}


def _rounds_by_run(ledger: Ledger, chosen: Selection, now: float) -> Counter[int]:
    """A round is the pull request's. It counts for the run that was open then, if this machine had one."""
    used: Counter[int] = Counter()
    for pull in chosen.pulls:
        in_order = sorted(pull.runs, key=lambda run: run.started_at)
        starts = [run.started_at for run in in_order]
        for entry in rounds.of(ledger, pull.url):
            later = bisect_right(starts, entry.at)
            nearest = [(_distance(run, entry.at, now), run.id) for run in in_order[max(later - 1, 0) : later + 1]]
            if nearest and min(nearest)[0] <= CLOCK_SLACK:
                used[min(nearest)[1]] += 1
    return used


def _distance(run: Run, moment: float, now: float) -> float:
    end = run.finished_at or min(now, run.started_at + runs.EXPIRES_AFTER)
    return max(run.started_at - moment, moment - end, 0.0)


def _decisions(records: Sequence[Record]) -> Json:
    counts = Counter(record.decision for record in records)
    return {"total": len(records), **{name: counts[name] for name in DECISIONS}, "undecided": counts[None]}


def _siblings(ledger: Ledger, chosen: Selection) -> int:
    ids, total = {run.id for run in chosen.runs}, 0
    for pull in chosen.pulls:
        own = [sweep for sweep in sweeps.of(ledger, pull.url) if sweep.run in ids]
        total += sweeps.count_swept(own, {record.id: record.decision for record in pull.findings})
    return total


def _judge(ledger: Ledger, records: Sequence[Record]) -> Json:
    """The judge only advises, so its false positives are set against what was then decided."""
    verdicts = {(judgement.pr.lower(), judgement.id): judgement.verdict for judgement in judgements.of(ledger)}
    judged = [record for record in records if (record.pr.lower(), record.id) in verdicts]
    doubted = Counter(
        record.decision for record in judged if verdicts[record.pr.lower(), record.id] == "false_positive"
    )
    return {
        "judged": len(judged),
        "false_positives": sum(doubted.values()),
        "then_declined": doubted["declined"],
        "fixed_anyway": doubted["fixed"],
    }


def _grouped(pairs: Iterable[tuple[str, Record]]) -> list[tuple[str, list[Record]]]:
    """Largest first."""
    groups: dict[str, list[Record]] = {}
    for key, record in pairs:
        groups.setdefault(key, []).append(record)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))


def _reviewers(records: Sequence[Record]) -> list[Json]:
    rows = []
    for name, own in _grouped((record.reviewer, record) for record in records):
        counts = _decisions(own)
        shown = {PERSON: "people"}.get(name, name)
        rows.append({"name": shown, **counts, "fix_rate": round(counts["fixed"] / counts["total"], 2)})
    return rows


def _most_flagged(chosen: Selection, *, folders: bool) -> list[Json]:
    def name(record: Record, place: str) -> str:
        if folders:
            place = f"{posixpath.dirname(place) or '.'}/"
        if chosen.repo:
            return place
        return f"{record.repo}: {place}"

    groups = _grouped((name(record, record.path), record) for record in chosen.findings if record.path)
    return [{"path": path, "findings": len(own)} for path, own in groups[:MOST_AREAS]]


def _repositories(chosen: Selection) -> list[Json]:
    if chosen.repo:
        return []
    counts = Counter(run.repo for run in chosen.runs)
    found = dict(_grouped((record.repo, record) for record in chosen.findings))
    return [{"repo": repo, "runs": counts[repo], **_decisions(found.get(repo, []))} for repo in {**found, **counts}]
