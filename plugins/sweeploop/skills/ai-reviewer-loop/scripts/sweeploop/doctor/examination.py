"""What the doctor checks for the loop, in order."""

from __future__ import annotations

from functools import partial

from sweeploop.context import Context
from sweeploop.doctor import hooks, machine, result, setup
from sweeploop.doctor.access import Access
from sweeploop.doctor.result import Probe
from sweeploop.ledger.readonly import ReadOnlyLedger
from sweeploop.loop.state.scope import Scope
from sweeploop.model import Json


def examine(ctx: Context, scope: Scope, *, probe: bool) -> Json:
    ledger = ReadOnlyLedger(ctx.ledger.folder)
    ctx = ctx.having(ledger=ledger)
    access = Access(ctx, scope)
    plan = [
        Probe("python", partial(machine.python, ctx)),
        Probe("git", partial(machine.git, ctx)),
        Probe("gh", partial(machine.gh, ctx)),
        Probe("sandbox", partial(machine.sandbox, ctx)),
        Probe("ledger", partial(machine.ledger, ledger), ("python",)),
        Probe("settings", partial(setup.settings, ctx, scope), ("git", "ledger")),
        Probe("sign-in", access.sign_in, ("git",)),
        Probe("pull request", access.pull_request, ("sign-in", "settings")),
        Probe("permissions", access.permissions, ("sign-in",)),
        Probe("remote", access.remote, ("sign-in",)),
        Probe("profile", partial(setup.profile, access), ("settings",)),
        Probe("git hook", partial(hooks.git, ctx), ("git",)),
        Probe("claude hook", partial(hooks.claude, ctx), ("git",)),
        Probe("codex hook", partial(hooks.codex, ctx), ("git",)),
        Probe("judge", partial(setup.second_opinion, access, probe=probe), ("settings",)),
    ]
    try:
        return result.run(plan, ctx.env, "Nothing is broken")
    finally:
        ledger.close()
