"""A new user's machine: an empty home, a reviewed pull request, and nothing to reach but loopback."""

from __future__ import annotations

import contextlib
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from hosts.origin import Origin
from standin import environment, shop
from standin.clock import VirtualClock
from standin.github import GitHub
from standin.model import ScriptedModel
from standin.reviewers import Codex
from standin.user import User

QUIET = {"DO_NOT_TRACK": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0", "npm_config_offline": "true"}


class Failed(Exception):
    """A trial did not show what it should."""


class Skipped(Exception):
    """A trial needs a program that is not installed."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Failed(problem)


class Machine:
    def __init__(self, github: GitHub, origin: Origin, model: ScriptedModel) -> None:
        self.github, self.origin, self.model = github, origin, model
        self.pr = shop.open_pr(github)
        self.reviewer = Codex(self.pr, shop.first_two_bugs, delay=1)
        self.reviewer.review()
        self.checkout = self.pr.checkout
        user = User(github, self.checkout)
        user.configure(check=shop.CHECK)
        self.home = user.home
        self.env = user.env | model.environment(self.home, user.env["PATH"]) | QUIET
        self.env |= {
            "GIT_ALLOW_PROTOCOL": "file:http",
            "SWEEPLOOP_TRANSPORT": "http",  # a login shell may put gh back on PATH
            "SHELL": shutil.which("bash") or "/bin/sh",
            "TMPDIR": tempfile.mkdtemp(dir=github.root),
            **dict.fromkeys(("https_proxy", "http_proxy", "HTTPS_PROXY", "HTTP_PROXY"), origin.address),
            "NO_PROXY": user.env["no_proxy"],
        }

    def needs(self, program: str) -> None:
        """Put a program of the real machine on this one's PATH."""
        if not (path := shutil.which(program)):
            raise Skipped(f"{program} is not installed")
        self.env["PATH"] = environment.folder_of({program: path}) + os.pathsep + self.env["PATH"]

    def run(self, *command: object, stdin: str = "") -> str:
        """The output of a command that must succeed."""
        words = [str(word) for word in command]
        done = subprocess.run(
            words, cwd=self.checkout.root, env=self.env, input=stdin, capture_output=True, encoding="utf-8", timeout=300
        )
        require(done.returncode == 0, f"{shlex.join(words)} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout


@contextlib.contextmanager
def new_machine(source: Path) -> Iterator[Machine]:
    """The hosts run the scripts as they are, so the stand-in's clock keeps pace with the real one."""
    with contextlib.ExitStack() as stack:
        folder = tempfile.mkdtemp()
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        github = stack.enter_context(GitHub(Path(folder).resolve(), clock=VirtualClock(flowing=True)))
        origin = stack.enter_context(Origin(source, github.root / "origin", github.git_env))
        yield Machine(github, origin, stack.enter_context(ScriptedModel()))
