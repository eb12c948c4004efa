"""The step that is left when no rule asks for another."""

from __future__ import annotations

from sweeploop import words
from sweeploop.loop.rules import builders, judging
from sweeploop.loop.state import merging
from sweeploop.loop.state.session import Session
from sweeploop.step import Step


def finish(session: Session) -> Step:
    reason = "Every reviewer has seen this head, and no finding is open."
    if session.verdict == "filtered":
        reason = "Every reviewer has seen this head. Only findings that the filters hide are open."
    problems = [blocker.problem for blocker in merging.blockers(session)]
    if problems:
        reason = " ".join([reason, "But it is not ready to merge.", *problems])
    reason += _people_unheard(session)
    closing = builders.command(session, "post_receipt", "--finish")
    if judging.is_due(session, finishing=True):
        everything = builders.command(session, "fetch_threads", "--include-resolved")
        judge = session.ctx.command("judge_findings", "--format", "text")
        closing = f"{everything} | {judge}; {closing}"
    return Step("finish", reason, closing)


def _people_unheard(session: Session) -> str:
    """What they wrote outside threads blocks no merge, so nothing else would name it."""
    said = [item.finding for item in session.items if item.is_open and item.finding.from_person]
    authors = [finding.reviewer for finding in said if finding.thread is None]
    if not authors:
        return ""
    names = words.listing(list(dict.fromkeys(authors)))
    return f" The loop left out {words.count(len(authors), 'comment')} by {names}: see --humans."
