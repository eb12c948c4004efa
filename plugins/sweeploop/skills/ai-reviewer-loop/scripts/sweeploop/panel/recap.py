"""What the panel did today, this week or in the last 30 days."""

from __future__ import annotations

import bisect
import re
import statistics
from datetime import datetime, timedelta

from sweeploop import words
from sweeploop.clock import duration, iso
from sweeploop.context import Context
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import PanelRound, Tracked
from sweeploop.model import Json
from sweeploop.panel import preview
from sweeploop.shapes import StoredReview

PERIODS = {"today": ("today", 1), "week": ("this week", 7), "30d": ("the last 30 days", 30)}  # name, days
VERDICTS = {"approve": "approved", "comment": "commented", "request_changes": "changes requested"}


def recap(ctx: Context, period: str) -> Json:
    """Days are local, and weeks start on Monday. The period before is counted only up to the same point."""
    label, days = PERIODS[period]
    now = datetime.fromtimestamp(ctx.clock.now())
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    first = midnight - timedelta(now.weekday() if period == "week" else days - 1)
    when = f"in {label}" if period == "30d" else label
    start = first.timestamp()
    earlier_start = (first - timedelta(days)).timestamp()
    earlier_end = (now - timedelta(days)).timestamp()
    both = [entry for entry in store.ended_rounds(ctx.ledger, earlier_start) if entry.state == "posted"]
    posted = [entry for entry in both if (entry.ended_at or 0) >= start]
    before = sum((entry.ended_at or 0) <= earlier_end for entry in both)
    pulls = {pull.pr.lower(): pull for pull in store.pulls(ctx.ledger)}
    verdicts = [_review(entry)["verdict"] for entry in posted]
    waits = [max(0.0, (entry.ended_at or 0) - entry.requested_at) for entry in posted]
    turns = store.turns_since(ctx.ledger, start)
    tokens = {kind: sum(getattr(turn, kind) for turn in turns) for kind in ("input", "cached", "output")}
    result = {
        "status": "ok",
        "message": f"{words.count(len(posted), 'review')} posted {when}.",
        "period": period,
        "label": label,
        "since": iso(start),
        "posted": len(posted),
        "previous": before,
        "series": _series(posted, first, days),
        "approved": verdicts.count("approve"),
        "changes_requested": verdicts.count("request_changes"),
        "merged": sum(_merged_since(ctx, pull, start) for pull in pulls.values()),
        "median_seconds": round(statistics.median(waits)) if waits else None,
        "tokens": {**tokens, "total": sum(tokens.values())},
        "pulls": _pulls(posted, pulls),
        "reviewers": _reviewers(ctx, posted),
    }
    return {**result, "figures": figures(result), "markdown": markdown(result)}


def _review(posted: PanelRound) -> StoredReview:
    assert posted.review, "only a round with a review is posted"
    return posted.review


def _merged_since(ctx: Context, pull: Tracked, start: float) -> bool:
    merged = pull.state == "MERGED" and (pull.closed_at or 0) >= start
    return merged and any(entry.state == "posted" for entry in store.rounds(ctx.ledger, pull.pr))


def _series(posted: list[PanelRound], first: datetime, days: int) -> list[Json]:
    step, count = timedelta(days=1), days
    if days == 1:
        step, count = timedelta(hours=1), 24
    edges = [(first + step * i).timestamp() for i in range(count)]
    counts = [0] * count
    for entry in posted:
        counts[bisect.bisect_right(edges, entry.ended_at or 0) - 1] += 1
    return [{"at": iso(edge), "posted": number} for edge, number in zip(edges, counts)]


def _pulls(posted: list[PanelRound], pulls: dict[str, Tracked]) -> list[Json]:
    found: dict[str, Json] = {}
    for entry in sorted(posted, key=lambda entry: entry.ended_at or 0):
        pull, review = pulls[entry.pr.lower()], _review(entry)
        verdicts = [*found.pop(pull.pr, {}).get("verdicts", ()), review["verdict"]]
        about = {"pr": pull.name, "url": pull.pr, "title": pull.title, "author": pull.author}
        found[pull.pr] = {
            **about,
            "state": pull.state.lower(),
            "verdicts": verdicts,
            "summary": preview.headline(review),
        }
    return list(found.values())[::-1]


def _reviewers(ctx: Context, posted: list[PanelRound]) -> list[Json]:
    """What each drafted, how many posted findings it had a part in, and how many of those were its alone."""
    rows: dict[str, Json] = {}
    for entry in posted:
        finders = [finding["found_by"] for finding in _review(entry)["findings"]]
        for turn in store.turns(ctx.ledger, entry.id):
            if turn.role == "reviewer" and turn.state == "done":
                row = rows.setdefault(turn.name, {"name": turn.name, "drafted": 0, "kept": 0, "alone": 0})
                row["drafted"] += len(turn.findings)
                row["kept"] += sum(turn.name in names for names in finders)
                row["alone"] += finders.count([turn.name])
    return list(rows.values())


def figures(result: Json) -> list[tuple[str, str]]:
    tokens, median = result["tokens"], result["median_seconds"]
    change = result["posted"] - result["previous"]
    compared = f"{change:+} on" if change else "the same as"
    return [
        ("Reviews posted", f"{result['posted']} ({compared} the period before)"),
        ("Approved", str(result["approved"])),
        ("Changes requested", str(result["changes_requested"])),
        ("Merged", str(result["merged"])),
        ("Median time to review", "none" if median is None else duration(median)),
        ("Tokens", f"{tokens['total']:,} ({tokens['cached']:,} cached)"),
    ]


def markdown(result: Json) -> str:
    lines = [f"## Reviews: {result['label']}", ""]
    lines += [f"- {name}: {value}" for name, value in figures(result)]
    if result["pulls"]:
        lines += ["", "| Pull request | Verdicts | Summary |", "|---|---|---|"]
    for pull in result["pulls"]:
        story = [VERDICTS[verdict] for verdict in pull["verdicts"]]
        if pull["state"] != "open":
            story.append(pull["state"])
        subject = f"[{pull['pr']}]({pull['url']}) {_cell(pull['title'])}"
        lines.append(f"| {subject} | {' → '.join(story)} | {_cell(pull['summary'])} |")
    if result["reviewers"]:
        lines += ["", "| Reviewer | Drafted | Kept | Found alone |", "|---|--:|--:|--:|"]
    for row in result["reviewers"]:
        lines.append(f"| {_cell(row['name'])} | {row['drafted']} | {row['kept']} | {row['alone']} |")
    return "\n".join(lines)


def _cell(text: str) -> str:
    """It will be pasted into chats and issues, where a title must stay words and mention nobody."""
    return re.sub(r"[\\`*_\[\]<>|~&]", r"\\\g<0>", words.one_line(text, 300)).replace("@", "@\u2060")
