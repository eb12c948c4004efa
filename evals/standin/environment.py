"""An environment that reaches neither the real GitHub nor the settings of whoever runs it."""

from __future__ import annotations

import atexit
import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

from standin.repository import COMMIT_DATE

HIDDEN_PROGRAMS = ("gh", "claude", "codex", "pi", "sweeploop")
_GITCONFIG = """\
[user]
	name = Author
	email = author@example.invalid
[init]
	defaultBranch = main
[gc]
	auto = 0
[maintenance]
	auto = false
[receive]
	autogc = false
[core]
	fsync = none
[url "{remotes}/"]
	insteadOf = https://{host}/
	insteadOf = git@{host}:
	insteadOf = ssh://git@{host}/
"""


def isolated(home: Path, remotes: Path, host: str) -> dict[str, str]:
    """Makes a home folder in which git finds the host's repositories under `remotes`, and no others."""
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text(_GITCONFIG.format(remotes=remotes.as_posix(), host=host), encoding="utf-8")
    return {
        **{name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP") if name in os.environ},
        "HOME": str(home),
        "PATH": search_path(),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ALLOW_PROTOCOL": "file",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_AUTHOR_DATE": COMMIT_DATE,
        "GIT_COMMITTER_DATE": COMMIT_DATE,
    }


def api_paths(host: str) -> tuple[str, str]:
    """Where a host keeps REST and GraphQL."""
    return ("", "/graphql") if host == "github.com" or host.endswith(".ghe.com") else ("/api/v3", "/api/graphql")


@cache
def search_path() -> str:
    """A PATH with every program but the hidden ones, and with this Python as `python3`.

    They share their folders with git and the shell, so it is a folder of links.
    """
    if sys.platform == "win32":
        return os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    programs = {"python3": sys.executable}
    for folder in filter(os.path.isdir, os.get_exec_path()):
        programs = {entry.name: os.path.abspath(entry.path) for entry in os.scandir(folder)} | programs
    return folder_of({name: path for name, path in programs.items() if name not in HIDDEN_PROGRAMS})


def folder_of(programs: dict[str, str]) -> str:
    folder = tempfile.mkdtemp(dir=scratch())
    for name, path in programs.items():
        os.symlink(path, os.path.join(folder, name))
    return folder


@cache
def scratch() -> Path:
    """A folder that lasts as long as this process. Its path is short enough to hold a socket."""
    folder = tempfile.mkdtemp(prefix="standin-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
