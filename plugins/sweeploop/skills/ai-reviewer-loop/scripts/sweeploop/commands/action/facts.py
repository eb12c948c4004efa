"""Where a pull request stands, for the job's summary and outputs. It is the same in both modes."""

from __future__ import annotations

from collections import Counter

from sweeploop.context import Context
from sweeploop.loop import listing, receipt
from sweeploop.loop import session as sessions
from sweeploop.loop.scope import Scope
from sweeploop.loop.session import Session
from sweeploop.model import SEVERITIES, Json, PullRef


def load(ctx: Context, scope: Scope, ref: PullRef) -> Session:
    """From GitHub alone, since whatever the job has checked out is not the head."""
    ctx.git = None
    return sessions.load(ctx, scope._replace(pr=ref.url), ref)


def severities(session: Session) -> Counter[str]:
    """Of the open findings, most severe first."""
    return Counter(item.finding.severity for item in session.open_items if not item.finding.unread)


def of(session: Session) -> Json:
    findings = listing.findings(session, [item for item in session.open_items if not item.finding.unread], detail=True)
    open_by = severities(session)
    decisions = receipt.summary(session, finished=False)["findings"]
    del decisions["fetched"]
    return {
        **listing.overview(session),
        "open": findings,
        "counts": {**{name: open_by[name] for name in SEVERITIES}, **decisions},
        "left_out": dict(+session.left_out),
        "rounds": {"used": session.tally.used, "cap": session.cap},
    }
