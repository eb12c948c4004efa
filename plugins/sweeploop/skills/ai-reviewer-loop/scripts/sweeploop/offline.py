"""Which repository is meant, and its settings, from the checkout and the ledger alone."""

from __future__ import annotations

from sweeploop import config, locate
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.ledger import runs


def names(ctx: Context) -> list[str]:
    """The checkout's repositories, likeliest first. Only its runs can tell a fork's clone of its parent."""
    if ctx.git is None:
        return []
    remotes = [remote.repo for remote in ctx.git.remotes()]
    worked_on = [run.repo for run in runs.history(ctx.ledger) if run.checkout == str(ctx.git.root)]
    return [*worked_on[:1], *remotes] or [f"local/{ctx.git.root.name}"]


def repo(ctx: Context, given: str | None) -> str | None:
    return locate.named_repo(given, ctx.git, ctx.env).repo if given else next(iter(names(ctx)), None)


def required_repo(ctx: Context, given: str | None) -> str:
    if found := repo(ctx, given):
        return found
    raise UsageError(
        "no_repository", f"{ctx.cwd} is not in a git checkout.", "Change to one, or pass --repo OWNER/NAME."
    )


def other_names(ctx: Context, name: str) -> list[str]:
    """The checkout's names if `name` is one of them, else none."""
    own = names(ctx)
    return own if name.lower() in map(str.lower, own) else []


def open_run(ctx: Context, name: str) -> runs.Run | None:
    run = runs.open_in(ctx.ledger, ctx.git.root, ctx.git.branch(), ctx.clock.now()) if ctx.git else None
    return run if run and run.repo.lower() == name.lower() else None


def settings(ctx: Context, name: str) -> config.Settings:
    return config.Settings(ctx.preferences(), config.parse_team(_team_file(ctx, name)), name)


def _team_file(ctx: Context, name: str) -> str | None:
    """As the open run last read it, else as the default branch had it when git last fetched."""
    if ctx.git is None or not other_names(ctx, name):
        return None
    if run := open_run(ctx, name):
        return run.team_settings
    branches = (f"refs/remotes/{r.name}/{branch}" for r in ctx.git.remotes() for branch in ("HEAD", "main", "master"))
    default = next(filter(ctx.git.resolve, branches), None)
    return ctx.git.show(default, config.TEAM_FILE) if default else None
