"""Reviewers that have not seen the head: choose one, ask, wait, or say why that cannot be done."""

from __future__ import annotations

from sweeploop import words
from sweeploop.loop.rules import builders
from sweeploop.loop.state.session import Session
from sweeploop.loop.state.standing import Standing
from sweeploop.step import Option, Step


def no_reviewer(session: Session) -> Step | None:
    if session.roster.chosen or session.open_items:
        return None
    reason = "No AI reviewer has reviewed this pull request. Ask the user which to use; Codex reviews on request."
    command = builders.command(session, "loop_status", "--start", "--reviewer", "codex")
    return Step("choose_reviewer", reason, command)


def to_request(session: Session) -> Step | None:
    due = [entry.name for entry in session.roster.moving("ask", "retry") if may_ask(session, entry)]
    if not due:
        return None
    command = builders.command(session, "request_rereview")
    return Step("request", f"Ask {words.listing(due)} to review this head.", command)


def awaited(session: Session) -> Step | None:
    pending = session.roster.moving("wait", "cool_down")
    if not pending:
        return None
    return builders.wait(session, summaries(pending))


def out_of_reach(session: Session) -> Step | None:
    """Those that the cap keeps us from asking, that refuse, or that have no known trigger."""
    roster = session.roster
    unseen = [entry.name for entry in roster.moving("ask", "retry")]
    if unseen:
        return builders.capped(session, f"{words.listing(unseen)} did not review this head")
    stuck = roster.moving("blocked", "no_trigger")
    if not stuck:
        return None
    options = [Option("Carry on with other reviewers", "--reviewer NAME")]
    if roster.moving("blocked"):
        options.append(Option("Once the cause is gone, ask again: request_rereview --retry"))
    if roster.moving("no_trigger"):
        options.append(Option("Name the bot's trigger", "--review-trigger-mention TEXT"))
    return builders.ask_user(session, summaries(stuck), *options)


def uses_a_round(session: Session, standing: Standing) -> bool:
    """A first review is free, once. A head whose push was no round, such as a rebase, is not."""
    tally, head = session.tally, session.pull.head
    if tally.has(head):
        return False
    earlier = [r for r in tally.requests if r.reviewer == standing.name and r.head != head]
    return standing.progress.has_reviewed or bool(earlier)


def may_ask(session: Session, standing: Standing) -> bool:
    return not uses_a_round(session, standing) or session.tally.used < session.cap


def summaries(standings: list[Standing]) -> str:
    return "; ".join(entry.summary for entry in standings) + "."
