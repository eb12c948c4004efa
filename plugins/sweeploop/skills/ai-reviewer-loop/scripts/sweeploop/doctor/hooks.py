"""The hooks. They are a second line of defence behind `push_verified`, so a missing one is only a warning."""

from __future__ import annotations

from sweeploop.agents import plugin
from sweeploop.context import Context
from sweeploop.doctor.result import Diagnosis, ok, skipped, warning
from sweeploop.errors import UsageError
from sweeploop.verify import git_hook

_TRUST = "Start `codex`, and trust the hook at the prompt or under /hooks."
_CLAUDE = {
    "missing": ("The plugin is not installed", "Run `claude plugin install sweeploop@sweeploop`."),
    "disabled": ("The plugin is disabled", "Run `claude plugin enable sweeploop@sweeploop`."),
    "hooks_off": ("disableAllHooks is set", "Remove that from Claude Code's settings."),
}
_CODEX = {
    "missing": ("The plugin is not installed", "Run `codex plugin add sweeploop@sweeploop`."),
    "disabled": ("The plugin or its hook is turned off", "Start `codex`, and turn it on under /plugins and /hooks."),
    "untrusted": ("You have not trusted the hook yet", _TRUST),
    "modified": ("The plugin has changed since you trusted its hook", _TRUST),
}


def git(ctx: Context) -> Diagnosis:
    if ctx.git is None:
        return skipped("There is no checkout here.")
    if git_hook.installed(ctx.git):
        return ok("The pre-push hook has the gate.")
    detail = "The pre-push hook lacks the gate, so only the host's hook can stop a direct `git push` during a run."
    return warning(detail, ctx.command("configure", "--install-git-hook"))


def claude(ctx: Context) -> Diagnosis:
    if not plugin.claude_home(ctx.env).is_dir():
        return skipped("Claude Code is not set up here.")
    try:
        state = plugin.in_claude(ctx.env, ctx.git.root if ctx.git else ctx.cwd)
    except UsageError as error:
        return warning(error.problem, error.fix)
    if state in _CLAUDE:
        return _unguarded(ctx, "Claude Code", *_CLAUDE[state])
    return ok("The plugin is enabled.")


def codex(ctx: Context) -> Diagnosis:
    if not plugin.codex_home(ctx.env).is_dir():
        return skipped("Codex is not set up here.")
    state = plugin.in_codex(ctx.env)
    if state == "unknown":
        return warning("Codex did not say whether it trusts the hook.", "Start `codex`, and look under /hooks.")
    if state == "trusted":
        return ok("Codex trusts the hook, until the plugin next changes.")
    return _unguarded(ctx, "Codex", *_CODEX[state])


def _unguarded(ctx: Context, host: str, cause: str, fix: str) -> Diagnosis:
    detail = f"{cause}, so {host} does not run the gate."
    if ctx.git and git_hook.installed(ctx.git):
        detail += " The git hook still guards pushes here."
    return warning(detail, fix)
