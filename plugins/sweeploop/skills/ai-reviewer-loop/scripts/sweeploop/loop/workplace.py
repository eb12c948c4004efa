"""For the commands about checks, which must also work without a pull request or a network."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop import config, offline
from sweeploop.context import Context
from sweeploop.errors import SweeploopError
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
            return steps.next_step(self.session.with_snapshot(self.session.pr)).as_json() if self.session else None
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
    repo = offline.required_repo(ctx, scope.repo)
    return Workplace(repo, offline.settings(ctx, repo), names, offline.open_run(ctx, repo), None)
