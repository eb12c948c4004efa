"""Figures over past runs, from the ledger alone. They name no person, branch or folder of this machine."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sweeploop import words
from sweeploop.clock import iso
from sweeploop.ledger import Ledger, findings, judgements, rounds, runs, sweeps
from sweeploop.ledger.findings import Record
from sweeploop.ledger.runs import Run
from sweeploop.model import DECISIONS, SEVERITIES, Json

MOST_AREAS = 5
CLOCK_SLACK = 5.0  # rounds are dated by GitHub's clock, and runs by this machine's
PERSON = "person"  # how the ledger names any reviewer who is not a bot


class Selection(NamedTuple):
    """Runs, newest first, and the findings that belong to them."""

    repo: str | None
    runs: list[Run]
    findings: list[Record]

    @property
    def prs(self) -> list[str]:
        return list(dict.fromkeys([*(run.pr for run in self.runs), *(record.pr for record in self.findings[::-1])]))


def select(ledger: Ledger, repo: str | None, last: int | None = None) -> Selection:
    """Findings that were answered outside any run count too, unless only the `last` runs are wanted."""
    chosen = runs.history(ledger, repo=repo)[:last]
    ids: set[int | None] = {run.id for run in chosen}
    if last is None:
        ids.add(None)
    return Selection(repo, chosen, [record for record in findings.history(ledger, repo=repo) if record.run in ids])


def figures(ledger: Ledger, chosen: Selection, now: float) -> Json:
    finished = [run for run in chosen.runs if run.finished_at is not None]
    elapsed = [max(0.0, (run.finished_at or 0) - run.started_at) for run in finished]
    used = _rounds_by_run(ledger, chosen, now)
    return {
        "repo": chosen.repo,
        "since": iso(chosen.runs[-1].started_at) if chosen.runs else None,
        "runs": len(chosen.runs),
        "pull_requests": len(chosen.prs),
        "outcomes": dict(Counter(outcome(run, now) for run in chosen.runs).most_common()),
        "rounds": {**_spread([used[run.id] for run in finished]), "total": sum(used[run.id] for run in chosen.runs)},
        "elapsed_seconds": _spread([round(seconds) for seconds in elapsed]),
        "active_seconds": _spread([round(max(0.0, s - run.waited)) for s, run in zip(elapsed, finished)]),
        "findings": _decisions(chosen.findings),
        "severities": {name: n for name in SEVERITIES if (n := sum(r.severity == name for r in chosen.findings))},
        "siblings_swept": _siblings(ledger, chosen),
        "judge": _judge(ledger, chosen.findings),
        "reviewers": _reviewers(chosen.findings),
        "areas": _most_flagged(chosen, folders=True),
        "files": _most_flagged(chosen, folders=False),
        "repositories": [] if chosen.repo else _repositories(chosen),
    }


def headline(stats: Json) -> str:
    subject, found = stats["repo"] or "All repositories", stats["findings"]
    if not (stats["runs"] or found["total"]):
        return f"No run is recorded on this machine{' for ' + stats['repo'] if stats['repo'] else ''} yet."
    return (
        f"{subject}: {words.count(stats['runs'], 'run')} on {words.count(stats['pull_requests'], 'pull request')}, "
        f"{found['fixed']} of {words.count(found['total'], 'finding')} fixed."
    )


def outcome(run: Run, now: float) -> str:
    return run.outcome or ("open" if now - run.started_at < runs.EXPIRES_AFTER else "expired")


def _spread(values: Sequence[int]) -> Json:
    """Of finished runs."""
    import statistics

    if not values:
        return {"total": 0}
    mean, median = round(statistics.fmean(values), 1), statistics.median(values)
    return {"total": sum(values), "mean": mean, "median": median, "most": max(values)}


def _rounds_by_run(ledger: Ledger, chosen: Selection, now: float) -> Counter[int]:
    """A round is the pull request's. It counts for the run that was open then, if this machine had one."""
    used: Counter[int] = Counter()
    for pr in chosen.prs:
        candidates = runs.history(ledger, pr=pr)
        for entry in rounds.of(ledger, pr) if candidates else ():
            distance, run = min((_distance(run, entry.at, now), run.id) for run in candidates)
            used[run] += distance <= CLOCK_SLACK
    return used


def _distance(run: Run, moment: float, now: float) -> float:
    end = run.finished_at or min(now, run.started_at + runs.EXPIRES_AFTER)
    return max(run.started_at - moment, moment - end, 0.0)


def _decisions(records: Sequence[Record]) -> Json:
    counts = Counter(record.decision for record in records)
    return {"total": len(records), **{name: counts[name] for name in DECISIONS}, "undecided": counts[None]}


def _siblings(ledger: Ledger, chosen: Selection) -> int:
    """As on the receipt, not those of findings that were turned down."""
    wanted = {(record.pr, record.id) for record in chosen.findings if record.decision in (None, "fixed")}
    return sum(
        sweeps.sure_siblings(s for s in sweeps.before(ledger, pr, "") if any((pr, n) in wanted for n in s.findings))
        for pr in set(chosen.prs)
    )


def _judge(ledger: Ledger, records: Sequence[Record]) -> Json:
    """The judge only advises, so its false positives are set against what was then decided."""
    verdicts = {(judgement.pr.lower(), judgement.id): judgement.verdict for judgement in judgements.of(ledger)}
    judged = [(record, verdict) for record in records if (verdict := verdicts.get((record.pr.lower(), record.id)))]
    doubted = Counter(record.decision for record, verdict in judged if verdict == "false_positive")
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
    counted = ((name, _decisions(own)) for name, own in _grouped((record.reviewer, record) for record in records))
    return [
        {
            "name": "people" if name == PERSON else name,
            **counts,
            "fix_rate": round(counts["fixed"] / counts["total"], 2),
        }
        for name, counts in counted
    ]


def _most_flagged(chosen: Selection, *, folders: bool) -> list[Json]:
    def name(record: Record, path: str) -> str:
        place = f"{posixpath.dirname(path) or '.'}/" if folders else path
        return place if chosen.repo else f"{record.repo}: {place}"

    groups = _grouped((name(record, record.path), record) for record in chosen.findings if record.path)
    return [{"path": path, "findings": len(own)} for path, own in groups[:MOST_AREAS]]


def _repositories(chosen: Selection) -> list[Json]:
    counts = Counter(run.repo for run in chosen.runs)
    found = dict(_grouped((record.repo, record) for record in chosen.findings))
    return [{"repo": repo, "runs": counts[repo], **_decisions(found.get(repo, []))} for repo in {**found, **counts}]
