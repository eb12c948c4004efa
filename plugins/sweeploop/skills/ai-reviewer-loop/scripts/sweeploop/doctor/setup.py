"""What the user has configured: the settings, the profile and the judge."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from sweeploop import agents, offline, words
from sweeploop.configure import view
from sweeploop.context import Context
from sweeploop.doctor.access import Access
from sweeploop.doctor.result import Result, failed, ok, skipped, warning
from sweeploop.judge import opinions
from sweeploop.loop.scope import Scope
from sweeploop.verify import profiles

_BUILTINS = (
    ". : call case cd command echo eval exec exit export false for if pushd set source test time true ulimit umask "
    "unset until while"
)


def settings(ctx: Context, scope: Scope) -> Result:
    found = offline.settings(ctx, offline.repo(ctx, scope.repo) or "")
    for section in ("bots", "reviewers", "default_reviewers", "judge"):
        view.read(section, found)
    if ignored := view.ignored(found):
        return warning(" ".join(ignored), "Correct or remove each one in its file. `configure --help` lists the keys.")
    return ok(str(ctx.preferences_path) if ctx.preferences_path.exists() else "None are saved, so the defaults hold.")


def profile(access: Access) -> Result:
    """The checks are not run: they take long, and may change files."""
    ctx, found = access.ctx, access.settings()
    if not found.repo:
        return skipped("There is no checkout here.")
    names = offline.other_names(ctx, found.repo)
    chosen, choose = profiles.load(found, *names), ctx.command("detect_profile")
    if chosen is None:
        return warning(f"No checks are chosen for {found.repo} yet. The loop asks before its first fix.", choose)
    if not any(check.required for check in chosen.checks):
        return warning(f"{found.repo} has no required check, so nothing gates its pushes.", choose)
    root = ctx.git.root if ctx.git and names else None
    faults = [(check, fault) for check in chosen.checks if root and (fault := _cannot_run(ctx, root, check))]
    if faults:
        fix = "Install what is missing, activate the project's environment, or `configure set checks.NAME COMMAND`."
        detail = " ".join(f"The check {check.name} {fault}." for check, fault in faults)
        return (failed if any(check.required for check, _ in faults) else warning)(detail, fix)
    return ok(f"{words.listing([check.name for check in chosen.checks])}, for {found.repo}")


def _cannot_run(ctx: Context, root: Path, check: profiles.Check) -> str | None:
    """Only a command that starts with a plain word is judged; the rest is the shell's business."""
    folder = root / check.folder
    if not folder.is_dir():
        return f"runs in {check.folder}, which does not exist"
    first = re.match(r"([\w./+-]+)(?:\s|$)", check.command)
    if first is None or first[1] in _BUILTINS.split():
        return None
    if "/" in first[1]:
        return None if os.access(folder / first[1], os.X_OK) else f"needs {first[1]}, which cannot be run"
    return None if shutil.which(first[1], path=ctx.env.get("PATH")) else f"needs {first[1]}, which is not on PATH"


def second_opinion(access: Access, *, probe: bool) -> Result:
    """The judge only advises, so it can fail the doctor only when it was asked about."""
    ctx, chosen = access.ctx, opinions.options(access.settings().get("judge"))
    if probe:
        return ok(opinions.probe(ctx, chosen))
    if chosen.mode == "off":
        return skipped("It is off. --probe tries it all the same.")
    if chosen.agent and not (found := agents.available(chosen.agent, ctx.env)).ok:
        return warning(found.detail, found.fix)
    keyed = chosen.key_command or chosen.base_url or ctx.env.get("OPENAI_API_KEY") or ctx.env.get("OPENAI_BASE_URL")
    if not (chosen.agent or keyed):
        fix = "Set OPENAI_API_KEY or opinions.key_command, or set opinions.agent to claude or codex, which need no key."
        return warning("The judge is on, but has no API key, so it will be skipped.", fix)
    return ok(f"{chosen.name}, {chosen.mode.replace('_', ' ')}. --probe sends it a made-up finding.")
