"""What a repository's CI checks, as evidence of which tools and folders matter."""

from __future__ import annotations

import re

from sweeploop.verify.project import ci, following, tools
from sweeploop.verify.project.folder import Folder

# CI may leave the choice of tools to the programs that these files configure.
_DELEGATES = (".pre-commit-config.yaml", "tox.ini", "tox.toml", "noxfile.py", "lefthook.yml")


class Habits:
    def __init__(self, top: Folder) -> None:
        scripts = ci.scripts(top)
        self.steps = [step for script in scripts for step in following.commands(top, script)]
        self.tasks = [task for step in self.steps for task in following.tasks_called(top, step)]
        self.commands = following.follow(top, scripts)
        texts = [command.text for command in self.commands]
        texts.append(top.text(*_DELEGATES))
        texts += re.findall(r"(?m)^\[tool\.tox.*(?:\n(?!\[).*)*", top.text("pyproject.toml"))
        texts += re.findall(r"task\W+default\b.*", top.text("Rakefile"))
        self.text = "\n".join(texts)
        is_partly_elsewhere = any(step.text.startswith("uses ") for step in self.steps)
        # Only then does it mean something that CI leaves a tool or a folder out.
        self.is_understood = bool(tools.used_by(self.commands)) and not is_partly_elsewhere

    def has_tool_of(self, command: str) -> bool:
        """Hooks spell `ruff format` as `ruff-format`, and `cargo clippy` as `clippy`."""
        for tool in tools.in_command(command):
            name = tool.name_in(command).removeprefix("cargo ").removesuffix(" check")
            spellings = r"\W{1,4}".join(map(re.escape, name.split()))
            if re.search(rf"\b{spellings}\b", self.text):
                return True
        return False

    def may_check(self, path: str) -> bool:
        """A folder that is given by a variable could be any."""
        for step in self.commands:
            is_variable = re.search("matrix|inputs", step.folder) or re.match(r'cd "?\$', step.text)
            is_checked = tools.in_command(step.text) and step.mentions(path)
            if step.folder == path or is_variable or is_checked:
                return True
        return not self.is_understood
