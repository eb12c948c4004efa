"""Runs the checks in order. One that rests on a failed one is skipped, so that each fault is reported once."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from sweeploop import words
from sweeploop.agents import isolation
from sweeploop.context import Context
from sweeploop.doctor import hooks, machine, setup
from sweeploop.doctor.access import Access
from sweeploop.doctor.result import Result, failed, skipped
from sweeploop.errors import SweeploopError
from sweeploop.ledger.readonly import ReadOnlyLedger
from sweeploop.loop.scope import Scope
from sweeploop.model import Json


def examine(ctx: Context, scope: Scope, *, probe: bool) -> Json:
    ctx.ledger = ledger = ReadOnlyLedger(ctx.ledger.folder)
    access = Access(ctx, scope)
    plan: list[tuple[str, Callable[[], Result], tuple[str, ...]]] = [
        ("python", partial(machine.python, ctx), ()),
        ("git", partial(machine.git, ctx), ()),
        ("gh", partial(machine.gh, ctx), ()),
        ("sandbox", partial(machine.sandbox, ctx), ()),
        ("ledger", partial(machine.ledger, ledger), ("python",)),
        ("settings", partial(setup.settings, ctx, scope), ("git", "ledger")),
        ("sign-in", access.sign_in, ("git",)),
        ("pull request", access.pull_request, ("sign-in", "settings")),
        ("permissions", access.permissions, ("sign-in",)),
        ("remote", access.remote, ("sign-in",)),
        ("profile", partial(setup.profile, access), ("settings",)),
        ("git hook", partial(hooks.git, ctx), ("git",)),
        ("claude hook", partial(hooks.claude, ctx), ("git",)),
        ("codex hook", partial(hooks.codex, ctx), ("git",)),
        ("judge", partial(setup.second_opinion, access, probe=probe), ("settings",)),
    ]
    results: dict[str, Result] = {}
    broken: dict[str, str] = {}  # by each check that cannot be relied on, the one at fault
    for name, check, needs in plan:
        cause = next((broken[need] for need in needs if need in broken), None)
        results[name] = skipped(f"Not checked until {cause} is mended.") if cause else _tried(check)
        if cause or results[name].state == "failed":
            broken[name] = cause or name
    return _summary(results, isolation.secrets(ctx.env))


def _tried(check: Callable[[], Result]) -> Result:
    try:
        return check()
    except SweeploopError as error:
        return failed(error.problem, error.fix)
    except OSError as error:
        return failed(f"{error}.", "Check its permissions.")


def _summary(results: dict[str, Result], secrets: dict[str, str]) -> Json:
    failures = [name for name, result in results.items() if result.state == "failed"]
    warnings = sum(result.state == "warning" for result in results.values())
    message = f"Nothing is broken{', with ' + words.count(warnings, 'warning') if warnings else ''}."
    if failures:
        message = f"{words.count(len(failures), 'check')} failed: {words.listing(failures)}."
    checks = [
        {"name": name, **{key: isolation.redact(text, secrets) for key, text in result._asdict().items() if text}}
        for name, result in results.items()
    ]
    return {"status": "failed" if failures else "ok", "message": message, "checks": checks}
