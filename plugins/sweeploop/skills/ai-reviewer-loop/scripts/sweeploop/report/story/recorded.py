"""The story as the ledger tells it, with no network."""

from __future__ import annotations

from pathlib import Path

from sweeploop import locate, words
from sweeploop.clock import iso
from sweeploop.context import Context
from sweeploop.ledger import checks, findings, judgements, notes, rounds, runs, sweeps
from sweeploop.ledger.findings import Record
from sweeploop.ledger.rounds import Round
from sweeploop.ledger.runs import Run
from sweeploop.model import SEVERITIES, Json
from sweeploop.report.story import excerpts, stats


def repository(ctx: Context, chosen: stats.Selection) -> Json:
    now = ctx.clock.now()
    by_pr: dict[str, list[Record]] = {pr: [] for pr in chosen.prs}
    for record in chosen.findings:
        by_pr[record.pr].append(record)
    pulls = [pull(ctx, pr, records) for pr, records in by_pr.items()]
    return {"repo": chosen.repo, "stats": stats.figures(ctx.ledger, chosen, now), "pulls": pulls, "as_of": iso(now)}


def pull(ctx: Context, url: str, records: list[Record] | None = None) -> Json:
    """Its verdict is how the last run ended. What has happened on GitHub since then is not known."""
    records = findings.history(ctx.ledger, pr=url) if records is None else records
    history, used, ref = runs.history(ctx.ledger, pr=url), rounds.of(ctx.ledger, url), locate.from_url(url)
    entries = [_finding(record) for record in sorted(records, key=lambda record: SEVERITIES.index(record.severity))]
    attach(ctx, url, entries, recorded_sweeps(ctx, url))
    times = [moment for run in history for moment in (run.started_at, run.finished_at) if moment]
    return {
        "repo": ref.repo if ref else "",
        "number": ref.number if ref else 0,
        "url": url,
        "live": False,
        "verdict": stats.outcome(history[0], ctx.clock.now()) if history else "no_run",
        "as_of": iso(max([*times, *(record.decided_at or record.seen_at for record in records)], default=0)),
        "findings": entries,
        "rounds": {"used": len(used), "cap": max((entry.cap for entry in used), default=0)},
        **of_runs(ctx, url, used, used[-1].head if used else history[0].start_head if history else ""),
    }


def of_runs(ctx: Context, url: str, used: list[Round], head: str) -> Json:
    """What only this machine knows: the time, the checks, and what was noted on the way."""
    history, now = runs.history(ctx.ledger, pr=url), ctx.clock.now()
    timed = [run for run in history if stats.outcome(run, now) != "expired"]
    elapsed = sum((run.finished_at or now) - run.started_at for run in timed)
    waited = min(elapsed, sum(run.waited for run in timed))
    commits = {head: None} | {entry.head: number for number, entry in enumerate(used, 1)}
    return {
        "time": {"elapsed": elapsed, "active": elapsed - waited} if timed else None,
        "verifications": [
            {"commit": commit, "round": number, **record}
            for commit, number in sorted(commits.items(), key=lambda pair: pair[1] or len(commits))
            if (record := _verification(ctx, history, commit))
        ],
        "notes": [note._asdict() for run in (None, *history[::-1]) for note in notes.of(ctx.ledger, url, run)],
    }


def recorded_sweeps(ctx: Context, url: str) -> list[Json]:
    swept = sweeps.before(ctx.ledger, url, "")
    return [{"findings": s.findings, "siblings": s.siblings, "recurred": s.recurred} for s in swept]


def attach(ctx: Context, url: str, entries: list[Json], swept: list[Json]) -> None:
    """Adds the judge's word and the siblings. Those of one defect are listed once, under its first finding."""
    by_id = {entry["id"]: entry for entry in entries}
    order = {finding: index for index, finding in enumerate(by_id)}
    for judgement in judgements.of(ctx.ledger, url):
        if judgement.id in by_id:
            by_id[judgement.id]["judge"] = {"verdict": judgement.verdict, "reason": judgement.reason}
    listed: set[tuple[str, int, str, str]] = set()
    for sweep in swept:
        members = [by_id[name] for name in sorted(order.keys() & set(sweep["findings"]), key=order.__getitem__)]
        for sibling in sweep["siblings"] if members else ():
            if (key := (sibling["path"], sibling["line"], sibling["code"], sibling["confidence"])) not in listed:
                listed.add(key)
                members[0].setdefault("siblings", []).append(sibling)
        for member in members:
            member["recurred"] = member.get("recurred") or sweep["recurred"]
            if member is not members[0]:
                member.setdefault("same_as", {"id": members[0]["id"], "place": members[0]["place"]})


def _finding(record: Record) -> Json:
    return {
        **{name: getattr(record, name) for name in ("id", "reviewer", "severity", "title", "body", "url", "round")},
        "place": words.place(record.path, record.line),
        "state": record.decision or "undecided",
        "reason": record.reason,
        "code": excerpts.flagged(record.code),
    }


def _verification(ctx: Context, history: list[Run], commit: str) -> Json | None:
    """The latest result for the commit's tree, in any checkout that worked on it, whatever the profile is today."""
    tree = ctx.git.resolve(f"{commit}^{{tree}}") if ctx.git and commit else None
    if ctx.git is None or tree is None:
        return None
    folders = {ctx.git.root, *(Path(run.checkout) for run in history)}
    found = [result for folder in folders if (result := checks.latest(ctx.ledger, folder, tree))]
    return max(found, key=lambda result: result.at).record if found else None
