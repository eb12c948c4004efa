"""Which story is wanted. Unlike the loop's commands, a report is often asked for once the pull request is merged."""

from __future__ import annotations

from sweeploop import locate, offline
from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.ledger import runs
from sweeploop.loop.state import session as sessions
from sweeploop.loop.state.scope import Scope
from sweeploop.model import Json, PullRef
from sweeploop.report.story import live, recorded, stats


def repository(ctx: Context, scope: Scope, last: int | None) -> Json:
    chosen = stats.select(ctx.ledger, offline.required_repo(ctx, scope.repo), last)
    if not chosen.pulls:
        fix = "Run the loop first, or report on one pull request with --pr."
        raise UsageError("no_runs", f"No run is recorded on this machine for {chosen.repo}.", fix)
    return recorded.repository(ctx, chosen)


def from_ledger(ctx: Context, scope: Scope) -> Json:
    ref = locate.from_url(scope.pr) if scope.pr else _last_on_branch(ctx, scope)
    if ref:
        repo, number = ref.repo, str(ref.number)
    else:
        repo, number = offline.required_repo(ctx, scope.repo), (scope.pr or "").strip().lstrip("#")
    for history in stats.select(ctx.ledger, repo).pulls:
        if history.url.endswith(f"/pull/{number}"):
            return recorded.pull(ctx, history, recorded.judged(ctx, history.url))
    raise UsageError("no_runs", "The ledger has nothing on that pull request.", "Leave out --offline, or check --pr.")


def from_github(ctx: Context, scope: Scope) -> Json:
    """Where there is no pull request to mean, as on the default branch, the story is the repository's."""
    try:
        ref = sessions.find(ctx, scope)
    except UsageError as error:
        if scope.pr or error.code not in ("pull_request_closed", "no_pull_request", "no_repository"):
            raise
        past = error.ref if isinstance(error, locate.Closed) else _last_on_branch(ctx, scope)
        if past:
            return live.pull(ctx, scope, past)
        repo = offline.repo(ctx, scope.repo)
        if repo and stats.select(ctx.ledger, repo).pulls:
            return repository(ctx, scope, None)
        raise
    return live.pull(ctx, scope, ref)


def _last_on_branch(ctx: Context, scope: Scope) -> PullRef | None:
    """GitHub forgets a branch's pull request once the branch is deleted; the ledger does not."""
    if ctx.git is None:
        return None
    here = str(ctx.git.root), ctx.git.branch() or ""
    history = runs.history(ctx.ledger, repo=scope.repo and offline.repo(ctx, scope.repo))
    return next((locate.from_url(run.pr) for run in history if (run.checkout, run.branch) == here), None)
