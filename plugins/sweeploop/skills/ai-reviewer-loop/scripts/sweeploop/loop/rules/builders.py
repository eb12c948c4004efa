"""The commands and steps that several rules need."""

from __future__ import annotations

import shlex

from sweeploop import words
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.state.session import Session
from sweeploop.step import Option, Step


def command(session: Session, script: str, *arguments: str) -> str:
    """With the flags that this command was given, unless the run keeps them."""
    given = session.given
    if script in ("run_profile", "detect_profile"):
        given = Scope(given.pr, given.repo)
    kept = {}
    if session.run:
        kept = session.run.options
    flags = {name: value for name, value in given.given().items() if kept.get(name) != value}
    return session.ctx.command(script, *Scope(**flags).flags(), *arguments)


def git(arguments: list[str]) -> str:
    return shlex.join(["git", *arguments])


def wait(session: Session, reason: str) -> Step:
    return Step("wait", reason, command(session, "wait_review"))


def ask_user(session: Session, reason: str, *options: Option) -> Step:
    """Its command ends the run, which is what happens when the user chooses no other option."""
    closing = command(session, "post_receipt", "--finish")
    return Step("ask_user", reason, closing, options=options)


def hand_over(session: Session, reason: str) -> Step:
    """A stop that the user can lift by raising the cap."""
    more = max(session.cap, session.tally.used) + 1
    resume = Option("Carry on with a larger cap", f"--max-rereview-requests {more}")
    return ask_user(session, reason, resume)


def capped(session: Session, left: str) -> Step:
    cap = words.count(session.cap, "round")
    return hand_over(session, f"The cap of {cap} is reached, and {left}.")


def choose_profile(session: Session) -> Step:
    reason = "No checks are saved for this repository. Show the user what is detected, and save their choice."
    return Step("choose_profile", reason, command(session, "detect_profile"))


def editing(session: Session, step: Step) -> Step:
    """A step that edits code, which first needs checks and an up-to-date checkout."""
    if session.local and session.profile is None:
        return choose_profile(session)
    return up_to_date(session, step)


def up_to_date(session: Session, step: Step) -> Step:
    """The same step, after a pull if the checkout is behind."""
    local = session.local
    if local is None or local.relation != "behind":
        return step
    commands = [git(local.update_arguments()), step.command]
    reason = f"The checkout is behind the pull request (if git cannot update it, run loop_status). {step.reason}"
    return step._replace(reason=reason, command=" && ".join(filter(None, commands)))
