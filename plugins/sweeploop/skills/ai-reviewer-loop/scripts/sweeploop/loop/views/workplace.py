"""For the commands about checks, which must also work without a pull request or a network."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sweeploop import config, offline, words
from sweeploop.context import Context
from sweeploop.errors import SweeploopError
from sweeploop.git import Git
from sweeploop.ledger.runs import Run
from sweeploop.loop import steps
from sweeploop.loop.rules import builders
from sweeploop.loop.state import session
from sweeploop.loop.state.scope import Scope
from sweeploop.loop.state.session import Session
from sweeploop.model import Json
from sweeploop.step import Option, Step
from sweeploop.verify import gate, profiles


class Workplace(NamedTuple):
    repo: str
    settings: config.Settings
    other_names: list[str]
    run: Run | None
    session: Session | None

    @property
    def profile(self) -> profiles.Profile | None:
        return profiles.load(self.settings, *self.other_names)

    def pushed(self, git: Git) -> str:
        """The newest commit here that the pull request has, or failing that the remote."""
        if self.session and git.has_commit(self.session.pull.head):
            return self.session.pull.head
        return git.resolve("@{upstream}") or git.head()

    def next_step(self, already_failing: Sequence[str] = ()) -> Json | None:
        """As things stand now, after what the command did here.

        `already_failing` are the checks that it saw fail before anything was edited.
        """
        if self.session is None:
            return None
        try:
            session = self.session.with_snapshot(self.session.pr)
            return _before_editing(session, steps.next_step(session), already_failing).as_json()
        except SweeploopError as error:
            if error.exit_code == 2:
                raise
            return None


def _before_editing(session: Session, step: Step, already_failing: Sequence[str]) -> Step:
    """New checks are tried first, so that those which fail already are one question to the user."""
    local, profile = session.local, session.profile
    if step.action != "fix" or step.cause or local is None or profile is None or profile.skipped:
        return step
    if already_failing:
        return builders.ask_user(
            session,
            f"Before any edit, {words.listing(list(already_failing))} did not pass. Ask once, for all.",
            Option("Mend the cause, such as a missing tool, and run the checks again."),
            Option("If the findings are the cause, go on to fix them: loop_status"),
            Option("Excuse the failures seen now, for this run: run_profile --waive CHECK REASON"),
            Option("Change the checks: detect_profile --optional CHECK, or --remove CHECK"),
        )
    if not gate.has_run(local.git, session.ctx.ledger, profile):
        reason = "Try the new checks once before editing, to see whether any fails already."
        return builders.up_to_date(session, Step("verify", reason, builders.command(session, "run_profile")))
    return step


def find(ctx: Context, args: object) -> Workplace:
    git, scope = ctx.checkout, Scope.of(args)
    names = [remote.repo for remote in git.remotes()]
    try:
        found = session.load(ctx, scope)
    except SweeploopError as error:
        no_pull_request = error.code in ("no_repository", "no_pull_request", "pull_request_closed")
        if error.exit_code == 2 and (scope.pr or not no_pull_request):
            raise
    else:
        return Workplace(found.pull.ref.repo, found.settings, names, found.run, found)
    return without_github(ctx, scope.repo)


def without_github(ctx: Context, given_repo: str | None) -> Workplace:
    names = [remote.repo for remote in ctx.checkout.remotes()]
    repo = offline.required_repo(ctx, given_repo)
    return Workplace(repo, offline.settings(ctx, repo), names, offline.open_run(ctx, repo), None)
