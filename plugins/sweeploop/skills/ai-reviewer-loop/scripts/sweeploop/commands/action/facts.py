"""Where a pull request stands, for the job's summary and outputs. It is the same in both modes."""

from __future__ import annotations

from sweeploop.context import Context
from sweeploop.loop.actions import receipt
from sweeploop.loop.state import merging
from sweeploop.loop.state import session as sessions
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.state.session import Session
from sweeploop.loop.views import listing
from sweeploop.model import SEVERITIES, Json, PullRef


def load(ctx: Context, scope: Scope, ref: PullRef) -> Session:
    """From GitHub alone, since whatever the job has checked out is not the head."""
    return sessions.load(ctx.having(use_checkout=False), scope._replace(pr=ref.url), ref)


def of(session: Session) -> Json:
    parsed = [item for item in session.open_items if not item.finding.unread]
    decisions = receipt.summary(session, finished=False)["findings"]
    del decisions["fetched"]
    return {
        **listing.overview(session),
        "open": listing.findings(session, parsed, detail=True),
        "counts": {**dict.fromkeys(SEVERITIES, 0), **session.open_by_severity, **decisions},
        "left_out": dict(+session.left_out),
        "rounds": {"used": session.tally.used, "cap": session.cap},
        "merge": merging.as_json(session),
    }
