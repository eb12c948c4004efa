"""Each way to install sweeploop, with the commands that docs/hosts.md gives."""

from __future__ import annotations

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from hosts.machine import Machine, require
from standin import environment

PLUGIN = "sweeploop@sweeploop"
SKILL = "ai-reviewer-loop"
SKILL_IN_SOURCE = Path("plugins", "sweeploop", "skills", SKILL)


class Channel:
    program: str
    home_of_copy: str  # a pattern, below the home folder
    original = SKILL_IN_SOURCE  # what it should be a copy of

    def __init__(self, machine: Machine) -> None:
        machine.needs(self.program)
        self.machine, self.url = machine, machine.origin.url

    def run(self, *args: object) -> str:
        return self.machine.run(self.program, *args)

    def copy(self) -> Path:
        """The newest, since Claude Code keeps an old version for a while."""
        found = sorted(self.machine.home.glob(self.home_of_copy))
        require(found, f"nothing was installed at ~/{self.home_of_copy}")
        return found[-1]

    def script(self, name: str) -> list[object]:
        return ["python3", "-S", self.copy() / "scripts" / f"{name}.py"]

    def is_installed(self) -> bool:
        return any(self.machine.home.glob(self.home_of_copy))

    def install(self) -> None:
        raise NotImplementedError

    def update(self) -> None:
        raise NotImplementedError

    def remove(self) -> None:
        raise NotImplementedError


class ClaudeMarketplace(Channel):
    program = "claude"
    home_of_copy = f".claude/plugins/cache/sweeploop/sweeploop/*/skills/{SKILL}"

    def install(self) -> None:
        self.run("plugin", "marketplace", "add", self.url)
        self.run("plugin", "install", PLUGIN)

    def update(self) -> None:
        self.run("plugin", "marketplace", "update", "sweeploop")
        self.run("plugin", "update", PLUGIN)

    def remove(self) -> None:
        self.run("plugin", "uninstall", PLUGIN)

    def is_installed(self) -> bool:
        return PLUGIN in self.run("plugin", "list")


class CodexMarketplace(Channel):
    program = "codex"
    home_of_copy = f".codex/plugins/cache/sweeploop/sweeploop/*/skills/{SKILL}"

    def install(self) -> None:
        self.run("plugin", "marketplace", "add", self.url)
        self.run("plugin", "add", PLUGIN)

    def update(self) -> None:
        self.run("plugin", "marketplace", "upgrade", "sweeploop")

    def remove(self) -> None:
        self.run("plugin", "remove", PLUGIN)


class SkillsAdd(Channel):
    program = "skills"
    home_of_copy = f".agents/skills/{SKILL}"

    def install(self) -> None:
        self.run("add", self.url, "-g", "-y", "--copy", "-a", "claude-code", "-a", "codex", "-a", "pi")

    update = install

    def remove(self) -> None:
        self.run("remove", SKILL, "-g", "-y")


class PiPackage(Channel):
    program = "pi"
    home_of_copy = f".pi/agent/git/*/example/sweeploop/{SKILL_IN_SOURCE}"

    def install(self) -> None:
        self.run("install", self.url)

    def update(self) -> None:
        self.run("update", self.url)

    def remove(self) -> None:
        self.run("remove", self.url)


class PipFromGit(Channel):
    program = "python3"
    home_of_copy = "venv/lib/*/site-packages/sweeploop"
    original = SKILL_IN_SOURCE / "scripts" / "sweeploop"

    def install(self) -> None:
        self.machine.env |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": _build_tools()}
        self.machine.run(sys.executable, "-m", "venv", self.machine.home / "venv")
        self.update()

    def update(self) -> None:
        self.pip("install", "--upgrade", self.requirement())

    def remove(self) -> None:
        self.pip("uninstall", "-y", "sweeploop")

    def requirement(self) -> object:
        return f"git+{self.url}"

    def script(self, name: str) -> list[object]:
        return [self.machine.home / "venv" / "bin" / "sweeploop", name.replace("_", "-")]

    def pip(self, *args: object) -> None:
        self.machine.run(self.machine.home / "venv" / "bin" / "pip", *args)


class PipFromWheel(PipFromGit):
    def requirement(self) -> object:
        self.pip("wheel", "--wheel-dir", self.machine.home / "dist", self.machine.origin.checkout.root)
        return max((self.machine.home / "dist").glob("sweeploop-*.whl"))


@cache
def _build_tools() -> str:
    """The one download, made with the caller's own pip settings, so that the empty homes need no index."""
    folder = str(environment.scratch() / "build-tools")
    command = [sys.executable, "-m", "pip", "download", "-q", "--dest", folder, "hatchling"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    require(done.returncode == 0, f"pip could not fetch the build backend:\n{done.stderr}")
    return folder
