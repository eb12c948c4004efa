"""A folder's named tasks, such as the targets of a Makefile or the scripts of a package.json."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sweeploop.verify.project import formats
from sweeploop.verify.project.folder import Folder

Lines = Iterator[tuple[str, int, str]]  # a task's name, a line number, and shell text

_TARGET = r"""@?((?:[^:#='"]|'[^']*'|"[^"]*"|=(?=['"]))+)::?(?![:=])([^#=]*)(?:#|$)"""


class Script(NamedTuple):
    """Shell text, where it is written, and where it runs."""

    file: str
    line: int
    folder: str
    text: str

    def mentions(self, path: str) -> bool:
        return bool(re.search(rf"""[\s="'](?:\./)?{re.escape(path)}(?![\w-])""", self.text))


@functools.lru_cache(maxsize=1024)
def tasks(folder: Folder, runner: str) -> dict[str, list[Script]]:
    """By name. A task's prerequisites appear as a call of its own runner."""
    read, names = RUNNERS[runner]
    found: dict[str, list[Script]] = {}
    for file in filter(folder.has, names):
        for name, line, text in read(folder.text(file)):
            found.setdefault(name, []).append(Script(folder.join(file), line, folder.path, text))
    return found


def _targets(text: str, runner: str) -> Lines:
    variables = {"MAKE": "make"}
    names: list[str] = []

    def expand(line: str) -> str:
        pattern = r"\$[({]([\w-]+)[)}]|\{\{ ?([\w-]+) ?\}\}"
        return re.sub(pattern, lambda found: variables.get(found[1] or found[2], found[0]), line)

    lines = _joined(text)
    for _, line in lines:
        variable = re.match(r"(?:export )?([\w-]+) *[:?+]{0,2}= *(.*)", line)
        if variable:
            variables[variable[1]] = expand(variable[2]).strip("\"' ")[:500]
    for number, line in lines:
        target = re.match(_TARGET, line)
        if line[0] in " \t":
            yield from ((name, number, expand(line.strip())) for name in names)
        elif target:
            names = target[1].split()
            if runner == "just":  # the rest are its parameters
                del names[1:]
            needs = expand(target[2]).replace("(", " ")
            yield from ((name, number, f"{runner} {needs}") for name in names)


def _joined(text: str) -> list[tuple[int, str]]:
    """Without comments and blank lines, and with each continued line as one."""
    found = []
    number = 1
    for line in re.findall(r"(?:\\\n|.)*\n?", text):
        if line.strip() and not line.lstrip().startswith("#"):
            found.append((number, line.replace("\\\n", " ").rstrip()))
        number += line.count("\n")
    return found


def _taskfile(text: str) -> Lines:
    for line, keys, value in formats.yaml(text):
        if keys[0] != "tasks" or len(keys) < 2:
            continue
        if "deps" in keys[2:] or keys[-1] == "task":
            yield keys[1], line, "task " + re.sub(r"[][,]", " ", value)
        elif len(keys) == 2 or keys[2] in ("cmd", "cmds"):
            yield keys[1], line, value


def _json_scripts(text: str) -> Lines:
    for line, keys, value in formats.json_object(text):
        if len(keys) > 1 and keys[0] in ("scripts", "tasks"):
            yield keys[1], line, re.sub(r"^@(?!php |composer )", "composer ", value)


def _toml_scripts(text: str, table: str, runner: str) -> Lines:
    """A script may start with the name of another. Hatch calls one of an environment `ENV:NAME`."""
    for line, keys, value in formats.toml(text):
        found = re.match(rf"{table}\.(?P<name>[^.]+)", ".".join(keys))
        if found and keys[-1] != "help":
            environment = found.groupdict().get("environment", "default")
            prefix = f"{environment}:".removeprefix("default:")
            for command in formats.strings(re.sub(r'\bhelp ?= ?"[^"]*"', "", value)):
                yield prefix + found["name"], line, command
                yield prefix + found["name"], line, f"{runner} {prefix}{command.partition(' ')[0]}"


def _scripts_in(table: str, runner: str) -> Callable[[str], Lines]:
    return functools.partial(_toml_scripts, table=table, runner=runner)


_HATCH_SCRIPTS = r"(?:tool\.hatch\.)?envs\.(?P<environment>[\w-]+)\.scripts"
# By the words that start a task, best first: how to read its files, and their names.
RUNNERS: dict[str, tuple[Callable[[str], Lines], list[str]]] = {
    "just": (functools.partial(_targets, runner="just"), ["justfile", "Justfile", ".justfile"]),
    "make": (functools.partial(_targets, runner="make"), ["GNUmakefile", "makefile", "Makefile"]),
    "task": (_taskfile, ["Taskfile.yml", "Taskfile.yaml"]),
    "pdm run": (_scripts_in(r"tool\.pdm\.scripts", "pdm run"), ["pyproject.toml"]),
    "poe": (_scripts_in(r"tool\.poe\.tasks", "poe"), ["pyproject.toml"]),
    "hatch run": (_scripts_in(_HATCH_SCRIPTS, "hatch run"), ["pyproject.toml", "hatch.toml"]),
    "npm run": (_json_scripts, ["package.json"]),
    "deno task": (_json_scripts, ["deno.json"]),
    "composer": (_json_scripts, ["composer.json"]),
}
