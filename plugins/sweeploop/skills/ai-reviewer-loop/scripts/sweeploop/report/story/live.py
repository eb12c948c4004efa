"""The story of a pull request as GitHub shows it now, with what the ledger can add. It needs no run."""

from __future__ import annotations

from sweeploop import words
from sweeploop.clock import iso
from sweeploop.context import Context
from sweeploop.ledger import runs, sweeps
from sweeploop.loop.state import brake, ci, last_look, merging, origins, swept
from sweeploop.loop.state import session as sessions
from sweeploop.loop.state.items import Item
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import listing, siblings
from sweeploop.model import Finding, Json, PullRef
from sweeploop.report.story import recorded
from sweeploop.report.story.excerpts import Excerpts


def pull(ctx: Context, scope: Scope, ref: PullRef) -> Json:
    session = sessions.load(ctx, scope, ref, hunks=True, closed_too=True)
    history = runs.history(ctx.ledger, pr=session.url)
    if history and not session.run:  # the same story as its receipt's
        session = Session(ctx, scope.over(history[0].options), session.pr)
    pr, excerpts, sources = session.pull, Excerpts(session), origins.of(session)
    shown = [item for item in session.in_view if not item.finding.unread]
    story = {
        "repo": pr.ref.repo,
        "number": pr.ref.number,
        "url": session.url,
        "title": pr.title,
        "state": pr.state.lower(),
        "head": pr.head,
        "live": True,
        "verdict": session.verdict,
        "merge": merging.as_json(session),
        "as_of": iso(session.pr.read_at),
        "findings": [_finding(session, item, excerpts, sources) for item in shown],
        "siblings_swept": swept.count(session),
        "hidden": sum(session.left_out[reason] for reason in sessions.FILTERS),
        "rounds": {"used": session.tally.used, "cap": session.cap},
        "reviewers": [
            {**entry.as_json(), "done": entry.move in ("done", "ignore")} for entry in session.roster.standings
        ],
        "ci": _ci(session),
        "ungated": bool(session.profile and session.profile.skipped),
        "warnings": [
            *({"message": f"{i.finding.reviewer}: {i.finding.title}", "url": i.finding.url} for i in _unread(session)),
            *({"message": gap} for gap in session.pr.gaps),
        ],
        **recorded.of_runs(ctx, session.url, history, session.tally.rounds, pr.head),
    }
    recorded.annotate(story, recorded.judged(ctx, session.url), _defects(session))
    return story


def _ci(session: Session) -> list[Json]:
    failing = ci.state(session).failed
    return [
        {"name": check.name, "status": check.conclusion or "running", "url": check.url, "failing": check in failing}
        for check in session.pr.checks
        if not session.is_reviewers_check(check)
    ]


def _unread(session: Session) -> list[Item]:
    return [item for item in session.open_items if item.finding.unread]


def _finding(session: Session, item: Item, excerpts: Excerpts, sources: origins.Origins) -> Json:
    finding, answer = item.finding, item.answer
    return {
        **{name: getattr(finding, name) for name in ("id", "reviewer", "severity", "title", "body", "url", "path")},
        "round": brake.round_of(session, item),
        "place": words.place(finding.path, finding.line),
        "state": last_look.state_of(item),
        "origin": _origin(finding, sources),
        "reason": answer and answer.reason,
        "commit": answer and item.decision == "fixed" and answer.commit,
        "reopened": item.is_open and item.reopened,
        "code": excerpts.of(item),
        "suggestion": item.is_open and finding.suggestion,
    }


def _origin(finding: Finding, sources: origins.Origins) -> str | None:
    if sources.repeats(finding):
        return "repeat"
    return sources.origin(finding)


def _defects(session: Session) -> list[Json]:
    """Those that runs have swept, and for other open findings what is evident now."""
    head = session.pull.head
    known = [swept.judged(session, sweep, head) for sweep in sweeps.of(session.ctx.ledger, session.url)]
    defects = list(map(recorded.defect, known))
    done = {finding for sweep in known for finding in sweep.findings}
    todo = [item for item in session.open_items if not item.finding.unread and item.finding.id not in done]
    if session.local and session.sources.is_local(head):
        for entry in siblings.evident(session, listing.findings(session, todo), remember=False).sweeps:
            ids = [finding["id"] for finding in entry["findings"]]
            defects.append({**entry, "findings": ids, "siblings": entry.get("siblings", [])})
    return defects
