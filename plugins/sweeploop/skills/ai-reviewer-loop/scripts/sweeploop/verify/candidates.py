"""The commands that could be one project's checks, best first: its own tasks, then its tools."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from sweeploop.verify import python_checks, stacks
from sweeploop.verify.project import ci, following, recipes, tools
from sweeploop.verify.project.folder import Folder
from sweeploop.verify.project.following import Task
from sweeploop.verify.project.recipes import Script
from sweeploop.verify.project.tools import Kind
from sweeploop.verify.python_checks import CanRun
from sweeploop.verify.stacks import Stack

# The names that tasks go by, best first. A task of another name counts only if CI runs it.
_NAMES: dict[Kind, tuple[str, ...]] = {
    "tests": ("test", "tests", "test:ci", "test:run", "test:unit", "test-unit", "unit"),
    "lint": ("lint", "lint:check", "lint-check", "lint:ci", "check:lint", "test:lint", "vet", "clippy"),
    "types": ("typecheck", "type-check", "check-types", "check:types", "test:types", "type-tests", "mypy"),
    "format": ("format:check", "format-check", "fmt:check", "fmt-check", "check-format", "prettier:check"),
}
_VAGUE_NAMES = ("check", "format", "fmt", "types", "tsc", "phpstan", "analyse")  # judged by what they run
_SIDE_JOB = r"e2e|integration|doc|bench|perf|example|release|deploy|publish|install|setup|build|update|generate"
_NOT_PORTABLE = r"[$`|<>{}]|--(?:output-format|format|reporter|junit|target)\b"
_RUNS_ONCE = {"react-scripts test": "--watchAll=false", "ng test": "--watch=false"}
_STACK_OF_RUNNER = {"npm run": "node", "deno task": "node", "composer": "php"}
_FINDS_ITS_ENVIRONMENT = r"\b(?:(?:uv|poetry|pdm|pipenv|hatch) run|uvx|venv|tox|nox)\b"
_DELEGATES = (".pre-commit-config.yaml", "tox.ini", "tox.toml", "noxfile.py", "lefthook.yml")


class Ci:
    def __init__(self, top: Folder) -> None:
        scripts = ci.scripts(top)
        self.steps = [command for script in scripts for command in following.commands(top, script)]
        self.tasks = [task for step in self.steps for task in following.tasks_called(top, step)]
        self.commands = following.follow(top, scripts)
        delegated = [entry for entry in top.text("pyproject.toml").split("\n[") if entry.startswith("tool.tox")]
        delegated += re.findall(r"task\W+default\b.*", top.text("Rakefile"))
        lines = [command.text for command in self.commands]
        self.text = "\n".join([*lines, top.text(*_DELEGATES), *delegated])
        is_partly_hidden = any(step.text.startswith("uses ") for step in self.steps)
        # Only then does it mean something that CI leaves a tool or a folder out.
        self.is_understood = bool(tools.used_by(self.commands)) and not is_partly_hidden

    def may_check(self, path: str) -> bool:
        """A folder that is given by a variable could be any."""
        if not self.is_understood:
            return True
        for step in self.commands:
            is_variable = re.search(r"matrix|inputs", step.folder) or re.match(r'cd "?\$', step.text)
            is_checked = tools.in_command(step.text) and step.mentions(path)
            if step.folder == path or is_variable or is_checked:
                return True
        return False


class Candidate(NamedTuple):
    kind: Kind
    command: str
    runs: list[Script]  # all that it leads to
    stacks: frozenset[str]  # empty if it runs nothing that we know
    is_task: bool
    in_ci: bool
    flaw: str | None


class Project(NamedTuple):
    folder: Folder
    stacks: list[Stack]
    ci: Ci
    can_run: CanRun

    def candidates(self) -> Iterator[Candidate]:
        named = list(self._named_tasks())
        yield from (task for task in named if task.in_ci)
        yield from (task for task in named if task.kind == "tests" and not task.in_ci)
        yield from self._called_by_ci()
        yield from (task for task in named if task.kind != "tests" and not task.in_ci)
        for runner in recipes.RUNNERS:
            known = recipes.tasks(self.folder, runner)
            vague = (self._task(Task(self.folder, runner, name)) for name in _VAGUE_NAMES if name in known)
            yield from (task for task in vague if task and not task.flaw)
        yield from self._tools()
        build = Task(self.folder, "npm run", "build")
        if build.scripts and (build in self.ci.tasks or not self.ci.is_understood):
            yield from filter(None, [self._task(build, "build")])

    def _named_tasks(self) -> Iterator[Candidate]:
        for kind, names in _NAMES.items():
            for runner in recipes.RUNNERS:
                known = recipes.tasks(self.folder, runner)
                tasks = [Task(self.folder, runner, name) for name in names if name in known]
                yield from filter(None, (self._task(task, kind) for task in tasks))

    def _called_by_ci(self) -> Iterator[Candidate]:
        for task in dict.fromkeys(self.ci.tasks):
            if task.folder == self.folder and not re.search(_SIDE_JOB, f"{self.folder.path} {task.name}"):
                yield from filter(None, [self._task(task)])
        top = self.folder.top()
        for step in self.ci.steps:
            is_own = step.folder == self.folder.path and not re.search(_NOT_PORTABLE, step.text)
            if is_own and following.script_called(top, step) and not re.search(_SIDE_JOB, step.text):
                found = self._candidate(step.text, [step], in_ci=True)
                if found:
                    yield self._in_environment(found)

    def _task(self, task: Task, kind: Kind | None = None) -> Candidate | None:
        command = f"{task.runner} {task.name}"
        if task.runner == "npm run":
            command = _node_command(task)
        found = self._candidate(command, task.scripts, kind, in_ci=task in self.ci.tasks)
        if found is None:
            return None
        if task.runner in _STACK_OF_RUNNER:
            return found._replace(stacks=found.stacks | {_STACK_OF_RUNNER[task.runner]})
        return self._in_environment(found)

    def _in_environment(self, found: Candidate) -> Candidate:
        """A target that calls plain `pytest` expects the project's environment to be active."""
        manager = python_checks.manager(self.folder)
        text = "\n".join([found.command, *(step.text for step in found.runs)])
        if manager and "python" in found.stacks and not re.search(_FINDS_ITS_ENVIRONMENT, text):
            return found._replace(command=f"{manager} run {found.command}")
        return found

    def _tools(self) -> Iterator[Candidate]:
        """With the arguments that CI gives them, or else the usual ones."""
        for stack in self.stacks:
            own = [tool for tool in tools.TOOLS if tool.stack == stack.name and tool.kind != "tests"]
            as_in_ci = [
                step.text[found.start() :]
                for step in self.ci.commands
                for found in filter(None, (tool.found_in(step.text) for tool in own))
                if step.folder == self.folder.path and tools.in_command(step.text)
            ]
            portable = [command for command in as_in_ci if not re.search(_NOT_PORTABLE, command)]
            for command in [*portable, *stack.checks(self.folder, self.ci.text)]:
                started = stack.start(self.folder, command, self.can_run)
                script = Script("", 1, self.folder.path, command)
                in_ci = any(_is_named(tool, command, self.ci.text) for tool in tools.in_command(command))
                found = started and self._candidate(started, [script], in_ci=in_ci)
                if found and not found.flaw and (found.kind == "tests" or in_ci or not self.ci.is_understood):
                    yield found._replace(is_task=False)

    def _candidate(
        self, command: str, scripts: list[Script], kind: Kind | None = None, *, in_ci: bool
    ) -> Candidate | None:
        """Without a kind, it takes that of its tools. None if it has none that we know."""
        runs = following.follow(self.folder.top(), scripts)
        used = tools.used_by(runs)
        kinds = {tool.kind for tool in used}
        kind = kind or next((each for each in _NAMES if each in kinds), None)
        if kind is None:
            return None
        flaw = tools.flaw(runs) or self._missing_package(runs)
        return Candidate(kind, command, runs, frozenset(tool.stack for tool in used), True, in_ci, flaw)

    def _missing_package(self, runs: list[Script]) -> str | None:
        for step in runs:
            program = step.text.split()[0]
            is_node_tool = any(tool.stack == "node" for tool in tools.in_command(program))
            if is_node_tool and not stacks.node_installs(self.folder.top().at(step.folder), program):
                return f"runs {program}, which the lock file does not install"
        return None


def _node_command(task: Task) -> str:
    manager = stacks.package_manager(task.folder)
    command = f"{manager} run {task.name}"
    if task.name == "test" and manager != "bun":  # `bun test` is bun's own runner, and not the script
        command = f"{manager} test"
    for watcher, flag in _RUNS_ONCE.items():
        if any(watcher in script.text and "--watch" not in script.text for script in task.scripts):
            command += f" -- {flag}" if manager == "npm" else f" {flag}"
    return command


def _is_named(tool: tools.Tool, command: str, text: str) -> bool:
    """Hooks and actions spell `ruff format` as `ruff-format`, and may name `cargo clippy` by its last word."""
    found = tool.found_in(command)
    words = found[0].removeprefix("cargo ").removesuffix(" check").split() if found else []
    return bool(re.search(r"\b" + r"\W{1,4}".join(map(re.escape, words)) + r"\b", text))
