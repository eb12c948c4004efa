"""What the user has configured: the settings, the profile and the judge."""

from __future__ import annotations

import os
import re
from pathlib import Path

from sweeploop import agents, offline, process, words
from sweeploop.configure import view
from sweeploop.context import Context
from sweeploop.doctor.access import Access
from sweeploop.doctor.result import Diagnosis, failed, ok, skipped, warning
from sweeploop.judge import asking, opinions
from sweeploop.loop.state.scope import Scope
from sweeploop.verify import profiles

_BUILTINS = (
    ". : call case cd command echo eval exec exit export false for if pushd set source test time true ulimit umask "
    "unset until while"
)


def settings(ctx: Context, scope: Scope) -> Diagnosis:
    found = offline.settings(ctx, offline.repo(ctx, scope.repo) or "")
    for section in view.SECTIONS:
        if section != "checks":  # they have a check of their own
            view.read(section, found)
    ignored = view.ignored(found)
    if ignored:
        fix = "Correct or remove each one in its file. `configure --help` lists the keys."
        return warning(" ".join(ignored), fix)
    if ctx.preferences_path.exists():
        return ok(str(ctx.preferences_path))
    return ok("None are saved, so the defaults hold.")


def profile(access: Access) -> Diagnosis:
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
    faults = {}
    if ctx.git and names:
        faults = {check: _cannot_run(ctx, ctx.git.root, check) for check in chosen.checks}
    stuck = [check for check, fault in faults.items() if fault]
    if not stuck:
        return ok(f"{words.listing([check.name for check in chosen.checks])}, for {found.repo}")
    fix = "Install what is missing, activate the project's environment, or `configure set checks.NAME COMMAND`."
    detail = " ".join(f"The check {check.name} {faults[check]}." for check in stuck)
    if any(check.required for check in stuck):
        return failed(detail, fix)
    return warning(detail, fix)


def _cannot_run(ctx: Context, root: Path, check: profiles.LocalCheck) -> str | None:
    """Only a command that starts with a plain word is judged; the rest is the shell's business."""
    folder = root / check.folder
    if not folder.is_dir():
        return f"runs in {check.folder}, which does not exist"
    first = re.match(r"([\w./+-]+)(?:\s|$)", check.command)
    if first is None or first[1] in _BUILTINS.split():
        return None
    program = first[1]
    if "/" in program and not os.access(folder / program, os.X_OK):
        return f"needs {program}, which cannot be run"
    if "/" not in program and not process.which(program, ctx.env):
        return f"needs {program}, which is not on PATH"
    return None


def second_opinion(access: Access, *, probe: bool) -> Diagnosis:
    """The judge only advises, so it can fail the doctor only when it was asked about."""
    ctx, chosen = access.ctx, asking.options(access.settings().get("judge"))
    if probe:
        return ok(opinions.probe(ctx, chosen))
    if chosen.mode == "off":
        return skipped("It is off. --probe tries it all the same.")
    if chosen.agent:
        found = agents.available(chosen.agent, ctx.env)
        if not found.ok:
            return warning(found.detail, found.fix)
    in_settings = chosen.key_command or chosen.base_url
    in_environment = ctx.env.get("OPENAI_API_KEY") or ctx.env.get("OPENAI_BASE_URL")
    if not (chosen.agent or in_settings or in_environment):
        fix = "Set OPENAI_API_KEY or judge.key_command, or set judge.agent to claude or codex, which need no key."
        return warning("The judge is on, but has no API key, so it will be skipped.", fix)
    return ok(f"{chosen.name}, {chosen.mode.replace('_', ' ')}. --probe sends it a made-up finding.")
