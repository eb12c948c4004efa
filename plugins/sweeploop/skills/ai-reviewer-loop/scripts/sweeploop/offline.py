"""Which repository is meant, and its settings, from the checkout and the ledger alone."""

from __future__ import annotations

from sweeploop import config, locate
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.ledger import runs


def names(ctx: Context) -> list[str]:
    """The checkout's repositories, likeliest first. Only its runs can tell a fork's clone of its parent."""
    if ctx.git is None:
        return []
    remotes = [remote.repo for remote in locate.remotes(ctx.git, ctx.env)]
    worked_on = [run.repo for run in runs.history(ctx.ledger) if run.checkout == str(ctx.git.root)]
    return [*worked_on[:1], *remotes] or [f"local/{ctx.git.root.name}"]


def repo(ctx: Context, given: str | None) -> str | None:
    chosen = locate.chosen_repo(given, ctx.git, ctx.env)
    if chosen:
        return chosen.repo
    return next(iter(names(ctx)), None)


def required_repo(ctx: Context, given: str | None) -> str:
    found = repo(ctx, given)
    if found is None:
        fix = "Change to one, or pass --repo OWNER/NAME."
        raise UsageError("no_repository", f"{ctx.cwd} is not in a git checkout.", fix)
    return found


def other_names(ctx: Context, name: str) -> list[str]:
    """The checkout's names if `name` is one of them, else none."""
    own = names(ctx)
    if name.lower() not in map(str.lower, own):
        return []
    return own


def open_run(ctx: Context, name: str) -> runs.Run | None:
    if ctx.git is None:
        return None
    run = runs.open_in(ctx.ledger, ctx.git.root, ctx.git.branch(), ctx.clock.now())
    if run and run.repo.lower() == name.lower():
        return run
    return None


def settings(ctx: Context, name: str) -> config.Settings:
    return config.Settings(ctx.preferences(), config.parse_team(_team_file(ctx, name)), name)


def _team_file(ctx: Context, name: str) -> str | None:
    """As the open run last read it, else as the default branch had it when git last fetched."""
    if ctx.git is None or not other_names(ctx, name):
        return None
    run = open_run(ctx, name)
    if run:
        return run.team_settings
    default = next(filter(ctx.git.resolve, default_branches(ctx.git)), None)
    return ctx.git.show(default, config.TEAM_FILE) if default else None


def default_branches(git: Git) -> list[str]:
    """The refs that may be the default branch as git last fetched it, likeliest first."""
    remotes = [remote.name for remote in git.remotes()] or ["origin"]
    return [f"refs/remotes/{remote}/{branch}" for remote in remotes for branch in ("HEAD", "main", "master")]
