"""The story as the ledger tells it, with no network."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from sweeploop import locate, words
from sweeploop.clock import iso
from sweeploop.context import Context
from sweeploop.ledger import checks, judgements, last_looks, notes, rounds, sweeps
from sweeploop.ledger.findings import Record
from sweeploop.ledger.last_looks import LastLook
from sweeploop.ledger.rounds import Round
from sweeploop.ledger.runs import Run
from sweeploop.model import SEVERITIES, Json
from sweeploop.report.story import excerpts, stats


def repository(ctx: Context, chosen: stats.Selection) -> Json:
    now, verdicts = ctx.clock.now(), judged(ctx)
    pulls = [pull(ctx, history, verdicts) for history in chosen.pulls]
    return {"repo": chosen.repo, "stats": stats.figures(ctx.ledger, chosen, now), "pulls": pulls, "as_of": iso(now)}


def pull(ctx: Context, history: stats.History, verdicts: dict[tuple[str, str], Json]) -> Json:
    """Its verdict is how the last run ended. What has happened on GitHub since then is not known."""
    url, records = history.url, history.findings
    used, look = rounds.of(ctx.ledger, url), last_looks.of(ctx.ledger, url)
    entries = [_finding(record, look) for record in sorted(records, key=lambda r: SEVERITIES.index(r.severity))]
    swept = sweeps.of(ctx.ledger, url)
    heads = [*(entry.head for entry in reversed(used)), *(run.start_head for run in history.runs), ""]
    times = [moment for run in history.runs for moment in (run.started_at, run.finished_at) if moment]
    times += [record.decided_at or record.seen_at for record in records]
    story: Json = {
        "repo": "",
        "number": 0,
        "url": url,
        "live": False,
        "verdict": next((stats.outcome(run, ctx.clock.now()) for run in history.runs), "no_run"),
        "findings": entries,
        "siblings_swept": sweeps.count_swept(swept, {record.id: record.decision for record in records}),
        "rounds": {"used": len(used), "cap": max((entry.cap for entry in used), default=0)},
        **of_runs(ctx, url, history.runs, used, heads[0]),
    }
    ref = locate.from_url(url)
    if ref:
        story |= {"repo": ref.repo, "number": ref.number}
    if look:
        story["title"] = look.title
        times.append(look.at)
    annotate(story, verdicts, map(defect, swept))
    return {**story, "as_of": iso(max(times, default=0))}


def of_runs(ctx: Context, url: str, history: Sequence[Run], used: list[Round], head: str) -> Json:
    """What only this machine knows: the time, the checks, and what was noted on the way."""
    numbers = {entry.head: number for number, entry in enumerate(used, 1)}
    verifications = []
    for commit in dict.fromkeys([*numbers, head]):
        record = _verification(ctx, history, commit)
        if record:
            verifications.append({"commit": commit, "round": numbers.get(commit), **record})
    said = [note for run in (None, *reversed(history)) for note in notes.of(ctx.ledger, url, run)]
    return {
        "time": _time(history, ctx.clock.now()),
        "verifications": verifications,
        "notes": [note._asdict() for note in dict.fromkeys(said)],
    }


def judged(ctx: Context, url: str | None = None) -> dict[tuple[str, str], Json]:
    """The judge's word, by pull request and finding."""
    return {
        (judgement.pr.lower(), judgement.id): {"verdict": judgement.verdict, "reason": judgement.reason}
        for judgement in judgements.of(ctx.ledger, url)
    }


def defect(sweep: sweeps.Sweep) -> Json:
    return {"findings": sweep.findings, "siblings": sweep.siblings, "recurred": sweep.recurred}


def annotate(story: Json, verdicts: dict[tuple[str, str], Json], defects: Iterable[Json]) -> None:
    """Adds the judge's word, origins and siblings. Those of one defect are listed once, under its first finding."""
    by_id = {entry["id"]: entry for entry in story["findings"]}
    origins = {note["subject"]: note["text"] for note in story["notes"] if note["kind"] == "origin"}
    for name, entry in by_id.items():
        entry["judge"] = verdicts.get((story["url"].lower(), name))
        entry["origin"] = origins.get(name) or entry.get("origin")
    order = {name: index for index, name in enumerate(by_id)}
    listed: set[object] = set()
    for found in defects:
        members = [by_id[name] for name in sorted(order.keys() & set(found["findings"]), key=order.__getitem__)]
        if not members:
            continue
        first, *others = members
        for sibling in found["siblings"]:
            key = sibling.get("swept") or (sibling["path"], sibling["line"])
            if key not in listed and sibling.get("confidence") != "possible":
                listed.add(key)
                first.setdefault("siblings", []).append(sibling)
        for member in members:
            member["recurred"] = member.get("recurred") or found.get("recurred")
        for member in others:
            member.setdefault("same_as", {"id": first["id"], "place": first["place"]})


def _time(history: Sequence[Run], now: float) -> Json | None:
    timed = [run for run in history if stats.outcome(run, now) != "expired"]
    if not timed:
        return None
    elapsed = sum((run.finished_at or now) - run.started_at for run in timed)
    return {"elapsed": elapsed, "active": max(elapsed - sum(run.waited for run in timed), 0)}


def _finding(record: Record, look: LastLook | None) -> Json:
    return {
        **{name: getattr(record, name) for name in ("id", "reviewer", "severity", "title", "body", "url", "round")},
        "path": record.path,
        "place": words.place(record.path, record.line),
        "state": _state(record, look),
        "reason": record.reason,
        "code": excerpts.flagged(record.code),
    }


def _state(record: Record, look: LastLook | None) -> str:
    """An answered finding may be open again, and a person may have resolved one that nobody answered."""
    if look is None or max(record.seen_at, record.decided_at or 0) > look.at:
        return record.decision or "undecided"
    if record.id in look.unsettled:
        return look.unsettled[record.id]
    if record.decision in (None, "needs_human"):
        return "resolved"
    return str(record.decision)


def _verification(ctx: Context, history: Sequence[Run], commit: str) -> Json | None:
    """The latest result for the commit's tree, in any checkout that worked on it, whatever the profile is today."""
    tree = commit and ctx.git and ctx.git.resolve(f"{commit}^{{tree}}")
    if not (ctx.git and tree):
        return None
    folders = {ctx.git.root, *(Path(run.checkout) for run in history)}
    found = list(filter(None, (checks.latest(ctx.ledger, folder, tree) for folder in folders)))
    if not found:
        return None
    return max(found, key=lambda result: result.at).record
