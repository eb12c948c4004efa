"""For the commands about checks, which must also work without a pull request or a network."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop import config
from sweeploop.context import Context
from sweeploop.errors import SweeploopError
from sweeploop.github import locate
from sweeploop.ledger.runs import Run
from sweeploop.loop import session, steps
from sweeploop.loop.scope import Scope
from sweeploop.loop.session import Session
from sweeploop.model import Json, Pull
from sweeploop.verify import profiles


class Workplace(NamedTuple):
    repo: str
    settings: config.Settings
    other_names: list[str]
    run: Run | None
    session: Session | None

    @property
    def profile(self) -> profiles.Profile | None:
        return profiles.load(self.settings, *self.other_names)

    @property
    def pull(self) -> Pull | None:
        return self.session.pull if self.session else None

    def next_step(self) -> Json | None:
        """As things stand now, after what the command did here."""
        try:
            return steps.next_step(self.session.with_snapshot(self.session.pr)) if self.session else None
        except SweeploopError as error:
            if error.exit_code == 2:
                raise
            return None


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
    run = session.run_here(ctx)
    if run:
        repo, team = run.repo, run.team_settings
    else:
        repo = (
            locate.named_repo(scope.repo, git, ctx.env).repo
            if scope.repo
            else next(iter(names), f"local/{git.root.name}")
        )
        defaults = (f"refs/remotes/{remote.name}/HEAD" for remote in git.remotes())
        team = next(filter(None, (git.show(branch, config.TEAM_FILE) for branch in defaults)), None)
    return Workplace(repo, config.Settings(ctx.preferences(), config.parse_team(team), repo), names, run, None)
