"""A Windows user's machine: Windows Python under Wine, a checkout, and the stand-in GitHub."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from hosts.machine import require
from standin import SCRIPTS, shop
from standin.clock import VirtualClock
from standin.github import GitHub
from standin.reviewers import Codex
from standin.user import User
from standin.wire import Json
from windows import git_bridge
from windows.git_bridge import windows_path

CHECK = "python -m unittest -q"


class Desktop:
    def __init__(self, github: GitHub, python: Path, prefix: Path) -> None:
        self.github, self.python = github, python
        self.pr = shop.open_pr(github)
        self.reviewer = Codex(self.pr, shop.first_two_bugs, delay=1)
        self.reviewer.review()
        self.checkout = self.pr.checkout
        self.user = User(github, self.checkout)
        self.user.configure(check=CHECK)
        self.programs = github.root / "programs"
        git_bridge.write_git_exe(self.programs, python)
        self.env = self.user.env | {
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d",
            "WINEPATH": f"{windows_path(self.programs)};{windows_path(python)}",
            "XDG_CONFIG_HOME": windows_path(self.user.home / ".config"),
            "XDG_STATE_HOME": windows_path(self.user.home / ".local" / "state"),
            "PYTHONPYCACHEPREFIX": windows_path(prefix / "pycache"),
        }

    def start(self, *command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        streams = {"input": stdin, "capture_output": True, "encoding": "utf-8", "errors": "replace"}
        return subprocess.run(["wine", *command], cwd=self.checkout.root, env=self.env, timeout=900, **streams)

    def script(self, name: str, *arguments: str, status: str = "ok") -> Json:
        done = self.start("python", windows_path(SCRIPTS / f"{name}.py"), *arguments)
        said = f"{name} should say {status}:\n{done.stdout}{done.stderr}"
        require(done.stdout.startswith("{"), said)
        result = json.loads(done.stdout)
        require(result["status"] == status, said)
        return result


@contextlib.contextmanager
def wine_running(prefix: Path) -> Iterator[None]:
    """Started apart, since Wine's services would hold the first command's output open."""
    prefix.mkdir(exist_ok=True)
    env = {"PATH": os.environ["PATH"], "HOME": str(prefix), "LANG": "C.UTF-8", "WINEPREFIX": str(prefix)}
    # Temporary files go on drive Z too, the only one whose paths the bridge translates.
    temp = [["wine", "reg", "add", "HKCU\\Environment", "/f", "/v", name, "/d", "Z:\\tmp"] for name in ("TEMP", "TMP")]
    for command in (["wineserver", "--persistent"], ["wineboot", "--init"], *temp):
        subprocess.run(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        subprocess.run(["wineserver", "--kill"], env=env)  # only the server of this prefix


@contextlib.contextmanager
def new_desktop(python: Path, prefix: Path) -> Iterator[Desktop]:
    """Its folders have a space and a letter beyond ASCII in their names, as many homes do."""
    with contextlib.ExitStack() as stack:
        folder = tempfile.mkdtemp(prefix="Zoë K ")
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        github = stack.enter_context(GitHub(Path(os.path.realpath(folder)), clock=VirtualClock(flowing=True)))
        desktop = Desktop(github, python, prefix)
        desktop.env["GIT_BRIDGE"] = stack.enter_context(git_bridge.serving(desktop.user.env))
        yield desktop
