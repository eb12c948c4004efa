"""When a step's command also asks the judge."""

from __future__ import annotations

from sweeploop.loop.state.session import Session


def is_due(session: Session, *, finishing: bool) -> bool:
    if not session.settings.get("judge"):
        return False
    from sweeploop.judge import opinions  # it brings the agents with it, which most runs never need

    return opinions.due(session.settings, session.tally.used, finishing)
