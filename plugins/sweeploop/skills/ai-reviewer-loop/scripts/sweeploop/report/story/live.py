"""The story of a pull request as GitHub shows it now, with what the ledger can add. It needs no run."""

from __future__ import annotations

import re

from sweeploop import sweep, words
from sweeploop.clock import iso
from sweeploop.context import Context
from sweeploop.ledger import runs
from sweeploop.loop import brake, listing, replies
from sweeploop.loop import session as sessions
from sweeploop.loop.items import Answer, Item
from sweeploop.loop.scope import Scope
from sweeploop.loop.session import Session
from sweeploop.model import Json, PullRef
from sweeploop.report.story import recorded
from sweeploop.report.story.excerpts import Excerpts
from sweeploop.sweep import checkout


def pull(ctx: Context, scope: Scope, ref: PullRef) -> Json:
    session = sessions.load(ctx, scope, ref, hunks=True, closed_too=True)
    if not session.run and (earlier := runs.history(ctx.ledger, pr=session.url)):  # the same story as its receipt's
        session = Session(ctx, scope.over(earlier[0].options), session.pr)
    pr, excerpts = session.pull, Excerpts(session)
    entries = [_finding(session, item, excerpts) for item in session.in_view if not item.finding.unread]
    swept = recorded.recorded_sweeps(ctx, session.url)
    _mark_changed(session, [sibling for entry in swept for sibling in entry["siblings"]])
    recorded.attach(ctx, session.url, entries, [*swept, *_sweep_now(session, swept)])
    failing = session.failing_checks
    return {
        "repo": pr.ref.repo,
        "number": pr.ref.number,
        "url": session.url,
        "title": pr.title,
        "state": pr.state.lower(),
        "head": pr.head,
        "live": True,
        "verdict": session.verdict,
        "as_of": iso(session.pr.read_at),
        "findings": entries,
        "hidden": sum(session.left_out[reason] for reason in sessions.FILTERS),
        "rounds": {"used": session.tally.used, "cap": session.cap},
        "reviewers": [
            {**entry.as_json(), "done": entry.move in ("done", "ignore")} for entry in session.roster.standings
        ],
        "ci": [
            {"name": check.name, "status": check.conclusion or "running", "url": check.url, "failing": check in failing}
            for check in session.pr.checks
            if not session.is_reviewers_check(check)
        ],
        "ungated": bool(session.profile and session.profile.skipped),
        "warnings": [
            *({"message": f"{i.finding.reviewer}: {i.finding.title}", "url": i.finding.url} for i in _unread(session)),
            *({"message": gap} for gap in session.pr.gaps),
        ],
        **recorded.of_runs(ctx, session.url, session.tally.rounds, pr.head),
    }


def _unread(session: Session) -> list[Item]:
    return [item for item in session.open_items if item.finding.unread]


def _finding(session: Session, item: Item, excerpts: Excerpts) -> Json:
    finding, answer = item.finding, item.answer
    return {
        **{name: getattr(finding, name) for name in ("id", "reviewer", "severity", "title", "body", "url")},
        "round": brake.round_of(session, item),
        "place": words.place(finding.path, finding.line),
        "state": "needs_human" if item.needs_person else item.state if item.is_open else item.decision or "resolved",
        "reason": answer and _without_label(answer),
        "commit": answer and item.decision == "fixed" and answer.commit,
        "reopened": item.is_open and item.reopened,
        "code": excerpts.of(item),
        "suggestion": finding.suggestion if item.is_open else None,
    }


def _without_label(answer: Answer) -> str:
    """Our replies begin with their decision, which the page shows in its own way."""
    return re.sub(rf"\A\*\*{replies.LABELS[answer.decision]}(?:\.\*\*|\*\* in \w+\.)", "", answer.reason).strip()


def _mark_changed(session: Session, siblings: list[Json]) -> None:
    """Whether each one's code is gone from the head. Nobody has said that it was fixed, so neither do we."""
    paths = {sibling["path"] for sibling in siblings}
    packed = {path: "".join("".join(session.sources.lines(session.pull.head, path)).split()) for path in paths}
    for sibling in siblings:
        sibling["changed"] = "".join(sibling["code"].split()).removesuffix("…") not in packed[sibling["path"]]


def _sweep_now(session: Session, recorded_sweeps: list[Json]) -> list[Json]:
    """For open findings that no run has swept, if the checkout is the pull request's."""
    done = {finding for entry in recorded_sweeps for finding in entry["findings"]}
    todo = [item for item in session.open_items if not item.finding.unread and item.finding.id not in done]
    if not (todo and session.local and session.sources.is_local(session.pull.head)):
        return []
    git = session.local.git
    clusters = sweep.cluster(listing.findings(session, todo), git.root)
    result = sweep.sweep(clusters, git.root, session.pr.files, added_lines=checkout.added_lines(git, session.pull.base))
    return [
        {"findings": [f["id"] for f in entry["findings"]], "siblings": entry.get("siblings", []), "recurred": False}
        for entry in result.sweeps
    ]
