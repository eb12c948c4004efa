"""Follows a command through tasks, workspaces and shell scripts, to everything that it runs."""

from __future__ import annotations

import functools
import posixpath
import re
from collections import deque
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from sweeploop.verify.project import formats, recipes
from sweeploop.verify.project.folder import Folder
from sweeploop.verify.project.recipes import Script

_MOST_COMMANDS = 5000
_LONGEST_COMMAND = 2000
_ECHO = r"""\b(?:echo|printf) (?:"[^"]*"|'[^']*'|[^;&|"'])*"""
_SHELL_SCRIPT = r"(?:^|\b(?:ba|z)?sh (?:-\w+ )?|\brun )((?:[\w.-]*/)+[\w-]+(?:\.sh)?|[\w-]+\.sh)(?= |$)"
_NODE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_MONOREPO_TOOLS = ("turbo", "nx", "lerna")
_NODE_BATCHES = ("run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently", *_MONOREPO_TOOLS)
_RUNNER_OF = {runner.split()[0]: runner for runner in recipes.RUNNERS}
_RUNNER_OF |= dict.fromkeys((*_NODE_MANAGERS, *_NODE_BATCHES), "npm run")
_TAKE_SEVERAL = ("make", "just", "task", *_NODE_BATCHES)
_FOLDER_FLAGS = ("-C", "--directory", "--prefix", "--cwd", "--dir", "--working-dir")
_MEMBER_FLAGS = ("--workspace", "workspace", "--filter", "-F", "--scope")
_ALL_MEMBERS = {"-r", "--recursive", "--workspaces", "-ws", "foreach", *_MONOREPO_TOOLS}
_FILLERS = ("run", "run-script", "run-many", "task", "workspaces", "foreach")


class Task(NamedTuple):
    folder: Folder
    runner: str
    name: str

    @property
    def scripts(self) -> list[Script]:
        """With those that npm runs before and after it."""
        known = recipes.tasks(self.folder, self.runner)
        names = [self.name]
        if self.runner == "npm run":
            names = [f"pre{self.name}", self.name, f"post{self.name}"]
        return [script for name in names for script in known.get(name, [])]


def follow(top: Folder, scripts: Iterable[Script]) -> list[Script]:
    """Single commands: those of the scripts, and of all that they call."""
    found: list[Script] = []
    pending = deque(scripts)
    seen = set(pending)
    while pending and len(found) < _MOST_COMMANDS:
        for command in commands(top, pending.popleft()):
            found.append(command)
            called = [script for task in tasks_called(top, command) for script in task.scripts]
            called += script_called(top, command)
            new = [script for script in called if script not in seen]
            seen.update(new)
            pending += dict.fromkeys(new)
    return found


def commands(top: Folder, script: Script) -> Iterator[Script]:
    """Each with the folder that a `cd` before it leads to. What is only printed is left out."""
    folder = top.at(script.folder)
    number = script.line
    for line in re.findall(r"(?:\\\n|.)*\n?", script.text):
        flat = " ".join(line.replace("\\\n", " ").split())[:_LONGEST_COMMAND]
        code = re.sub(_ECHO, "echo ", re.sub(r"(?:^| )#.*", "", flat))
        for text in re.split(r"&&|;(?! ?(?:true|exit 0)\b)", code):
            text = re.sub(r"^(?:[@( ]|then |do )+", "", text).strip()
            if re.fullmatch(r"cd [\w./-]+", text):
                folder = folder.at(text[3:])
            elif text:
                yield Script(script.file, number, folder.path, text)
        number += line.count("\n")


def script_called(top: Folder, command: Script) -> list[Script]:
    """The shell script of the repository that a command starts, if any."""
    found = re.search(_SHELL_SCRIPT, command.text.lstrip("-"))
    folder = top.at(command.folder)
    if not found or not folder.has(found[1]):
        return []
    text = folder.text(found[1])
    is_wrapper = posixpath.basename(found[1]) in ("gradlew", "mvnw")
    if is_wrapper or re.match(r"#!(?!.*sh\b)", text):
        return []
    return [Script(folder.join(found[1]), 1, folder.path, text)]


def tasks_called(top: Folder, command: Script) -> Iterator[Task]:
    words = re.findall(r"""[^\s"'=()]+""", command.text.lstrip("-"))
    for start, program in enumerate(words):
        if program in _RUNNER_OF and words[start : start + 2] != ["bun", "test"]:
            runner = _RUNNER_OF[program]
            folders, names = _arguments(top.at(command.folder), words[start:])
            for folder in folders:
                known = recipes.tasks(folder, runner)
                yield from (Task(folder, runner, name) for name in known if _is_among(name, names))


def _arguments(folder: Folder, call: list[str]) -> tuple[list[Folder], list[str]]:
    """The folders that a runner is sent to, and the tasks that it is given."""
    program = call[0]
    names, members = [], []
    words = iter(call[1:])
    for word in words:
        if word in _FOLDER_FLAGS:
            folder = folder.at(next(words, "."))
        elif word in _MEMBER_FLAGS or (program, word) == ("npm", "-w"):
            members.append(next(words, "").removeprefix("./"))
        elif not word.startswith("-") and word not in _FILLERS:
            names.append(word.removeprefix("npm:"))
    if program not in _TAKE_SEVERAL:
        del names[1:]
    if members:
        return [place for name, place in _members(folder) if _is_among(name, members)], names
    if _RUNNER_OF[program] == "npm run" and _ALL_MEMBERS.intersection(call):
        return [place for _, place in _members(folder)], names
    return [folder], names


def _is_among(name: str, wanted: list[str]) -> bool:
    """Runners take `lint:*`, and pnpm takes `/^lint:.*/` too."""
    globs = (re.sub(r"^/\^?(.*?)(?:\.\*)?\$?/$", r"\1*", pattern) for pattern in wanted)
    return any(fnmatchcase(name, glob) for glob in globs)


@functools.lru_cache(maxsize=64)
def _members(folder: Folder) -> list[tuple[str, Folder]]:
    """The packages below a workspace, by their paths and by their names."""
    found = []
    for manifest in folder.matching(r"^(?!.*node_modules/)(?:[^/]+/){1,3}package\.json$"):
        path = posixpath.dirname(manifest)
        entries = formats.json_object(folder.text(manifest))
        names = [entry.text for entry in entries if entry.keys == ("name",)]
        found += [(name, folder.at(path)) for name in (path, *names)]
    return found
