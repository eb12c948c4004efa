"""`run_loop` on a runner. The job checks out the default branch, and the pull request gets a clone."""

from __future__ import annotations

from collections.abc import Mapping

from sweeploop import cli
from sweeploop.commands.action import facts
from sweeploop.commands.action import job as jobs
from sweeploop.commands.action.job import Job
from sweeploop.context import Context
from sweeploop.errors import SweeploopError, UsageError
from sweeploop.github.statuses import Head
from sweeploop.loop.state.scope import Scope
from sweeploop.step import Option, Step

_CHECKOUT = "Run actions/checkout first, with `persist-credentials: false` and `fetch-depth: 0`."
# It names the token's variable and not the token, so it is of no use to the checks, which lack that variable.
_HELPER = '!f() { echo username=x-access-token; echo "password=$GH_TOKEN"; }; f'


def run(ctx: Context, job: Job, head: Head) -> cli.Outcome:
    if head.in_fork:
        message = "This pull request comes from a fork, whose code must not run beside this job's secrets."
        by_hand = Option("If you trust it, check it out and run the loop on your machine.")
        step = Step("ask_user", "", options=(by_hand,)).as_json()
        return cli.Outcome({"status": "refused", "message": message, "next": step}, 1)
    # The check's status and an earlier run of this job fail because of the findings. They are not CI to mend.
    ours = [f"--ignore-check={name}" for name in (job.status, ctx.env.get("GITHUB_JOB")) if name]
    argv = [*job.args, *ours, "--worktree", f"--pr={job.ref.url}"]
    scope = Scope.of(jobs.parse(cli.parser("run_loop"), argv))
    ctx = ctx.having(env=_with_git_signed_in(ctx.env, job.host))
    _check_checkout(ctx)
    result, code = cli.execute("run_loop", argv, ctx)
    assert not isinstance(result, str)
    if code == cli.INTERRUPTED:  # the runner is about to kill this process
        return cli.Outcome(result, code)
    try:
        return cli.Outcome(result | facts.of(facts.load(ctx, scope, job.ref)), code)
    except SweeploopError as error:
        ctx.say(f"The summary is incomplete. {error.message}")
        return cli.Outcome(result, code)


def _check_checkout(ctx: Context) -> None:
    if ctx.git is None:
        raise UsageError("no_repository", "The job has not checked out the repository.", _CHECKOUT)
    if ctx.git.config(r"^http\..*extraheader$"):
        problem = "The checkout has kept a token in git's settings, where the agent could read it."
        raise UsageError("token_in_checkout", problem, _CHECKOUT)


def _with_git_signed_in(env: Mapping[str, str], host: str) -> dict[str, str]:
    """Through the environment, so that nothing is left on disk. The empty entry drops any other helper."""
    first = int(env.get("GIT_CONFIG_COUNT") or 0)
    added = {"GIT_CONFIG_COUNT": str(first + 2), "GIT_TERMINAL_PROMPT": "0"}
    for index, helper in enumerate(("", _HELPER), first):
        added |= {f"GIT_CONFIG_KEY_{index}": f"credential.https://{host}.helper", f"GIT_CONFIG_VALUE_{index}": helper}
    return {**env, **added}
