"""The programs and folders of this machine."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from sweeploop import process, words
from sweeploop.context import Context
from sweeploop.doctor.result import Diagnosis, failed, ok, skipped, warning
from sweeploop.github import transport
from sweeploop.ledger import runs
from sweeploop.ledger.readonly import ReadOnlyLedger

OLDEST_PYTHON = (3, 9)
OLDEST_GIT = (2, 30)  # for `rev-parse --end-of-options`
_ESCALATE = (
    "Have the agent run sweeploop's scripts with escalated permissions. In Codex, a rule in ~/.codex/rules "
    "can allow them for good; in Claude Code, add them to sandbox.excludedCommands."
)


def python(ctx: Context) -> Diagnosis:
    """The hooks and each suggested command call the Python on PATH, which need not be this one."""
    here = _dotted(sys.version_info[:3])
    try:
        import sqlite3
    except ImportError:
        return failed(f"Python {here} was built without sqlite3.", "Install one that has it, as python.org's does.")
    name = "python" if sys.platform == "win32" else "python3"
    on_path = _version(ctx, name)
    if (on_path or ()) < OLDEST_PYTHON:
        found = f"is {_dotted(on_path)}" if on_path else "is missing"
        problem = f"This is Python {here}, but the {name} on PATH {found}, so the plugin cannot run."
        fix = f"Put Python {_dotted(OLDEST_PYTHON)} or newer first on PATH, as {name}."
        return warning(problem, fix)
    return ok(f"{here}, with SQLite {sqlite3.sqlite_version}")


def git(ctx: Context) -> Diagnosis:
    version = _version(ctx, "git")
    install = f"Install git {_dotted(OLDEST_GIT)} or newer."
    if version is None:
        return failed("git is not on PATH.", install)
    if version < OLDEST_GIT:
        return failed(f"git {_dotted(version)} is too old.", install)
    if ctx.git and ctx.git.maybe("var", "GIT_COMMITTER_IDENT") is None:
        fix = "Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`."
        return warning(f"git {_dotted(version)} does not know who you are, so fixes cannot be committed.", fix)
    return ok(_dotted(version))


def gh(ctx: Context) -> Diagnosis:
    """It is optional, so only `sign-in` can say whether doing without it works."""
    version, oldest = _version(ctx, "gh"), _dotted(transport.OLDEST_GH)
    wanted = ctx.env.get("SWEEPLOOP_TRANSPORT", "").strip().lower()
    install = f"Install gh {oldest} or newer, from https://cli.github.com."
    if wanted == "http":
        return skipped("Not used, because SWEEPLOOP_TRANSPORT is http.")
    if version and version >= transport.OLDEST_GH:
        return ok(_dotted(version))
    problem = f"gh {_dotted(version)} is too old" if version else "gh is not installed"
    if wanted == "gh":
        return failed(f"{problem}, and SWEEPLOOP_TRANSPORT asks for it.", f"{install} Or unset that variable.")
    without = f"{problem}, so a token from the environment is used."
    if version:
        return warning(without, install)
    return skipped(without)


def sandbox(ctx: Context) -> Diagnosis:
    folders = {"the ledger": ctx.ledger.folder, "the settings": ctx.preferences_path.parent}
    if process.which("git", ctx.env) and ctx.git:
        folders |= {"the checkout": ctx.git.root, "git's folder": ctx.git.common_folder}
    locked = {name: folder for name, folder in folders.items() if not _is_writable(folder)}
    is_offline = ctx.env.get("CODEX_SANDBOX_NETWORK_DISABLED") == "1"
    faults, fix = [], _ESCALATE
    if is_offline:
        faults.append("Codex's sandbox blocks the network.")
    if locked:
        places = [f"{name} ({folder})" for name, folder in locked.items()]
        faults.append(f"Cannot write {words.listing(places)}.")
        fix += " Outside a sandbox, check the folders' permissions."
    if not faults:
        return ok("Nothing is blocked.")
    if list(locked) == ["the settings"] and not is_offline:
        return warning(faults[0], fix)
    return failed(" ".join(faults), fix)


def ledger(book: ReadOnlyLedger) -> Diagnosis:
    if not book.path.exists():
        return ok(f"The first run will make {book.path}")
    damage = book.damage()
    if damage:
        fix = "Move it aside: rounds and answers are also kept on each pull request."
        return failed(f"{book.path} is damaged: {words.one_line(damage)}", fix)
    return ok(f"{words.count(len(runs.history(book)), 'run')} in {book.path}")


def _version(ctx: Context, name: str) -> tuple[int, ...] | None:
    if not process.which(name, ctx.env):
        return None
    done = process.run([name, "--version"], cwd=ctx.cwd, env=ctx.env, timeout=10)
    found = re.search(r"\d+(?:\.\d+){1,2}", done.text + done.err)
    if done.code or found is None:
        return None
    return tuple(map(int, found[0].split(".")))


def _dotted(version: tuple[object, ...]) -> str:
    return ".".join(map(str, version))


def _is_writable(folder: Path) -> bool:
    """Or can be made. The system is asked, since a trial write would be a change."""
    nearest = next(place for place in (folder, *folder.parents) if os.path.exists(place))
    return nearest.is_dir() and os.access(nearest, os.W_OK)
