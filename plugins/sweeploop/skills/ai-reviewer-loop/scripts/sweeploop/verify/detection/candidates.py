"""The commands that could be one project's checks, best first: its own tasks, then its tools."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from sweeploop.verify.detection import python, stacks
from sweeploop.verify.detection.habits import Habits
from sweeploop.verify.detection.python import CanRun
from sweeploop.verify.detection.stacks import Stack
from sweeploop.verify.project import following, recipes, tools
from sweeploop.verify.project.folder import Folder
from sweeploop.verify.project.following import Task
from sweeploop.verify.project.recipes import Script
from sweeploop.verify.project.tools import Kind

# The names that tasks go by, best first. A task of another name counts only if CI runs it.
_NAMES: dict[Kind, str] = {
    "tests": "test tests test:ci test:run test:unit test-unit unit",
    "lint": "lint lint:check lint-check lint:ci check:lint test:lint vet clippy",
    "types": "typecheck type-check check-types check:types test:types type-tests mypy",
    "format": "format:check format-check fmt:check fmt-check check-format prettier:check",
}
_VAGUE_NAMES = "check format fmt types tsc phpstan analyse"  # judged by what they run
_SIDE_JOB = (
    r"e2e|integration|doc|bench|perf|example|release|deploy|publish"
    r"|install|setup|build|update|generate"
)
_NOT_PORTABLE = r"[$`|<>{}]|--(?:output-format|format|reporter|junit|target)\b"
# What may stand before a tool that is run, as in `A=1 uv run --frozen .venv/bin/`.
_LAUNCHER = r"(?:\w+=\S* )*(?:.*(?:\brun|exec|-m|npx|bunx|uvx|yarn|pnpm) (?:-.* )?)?\S*"
_STACK_OF_RUNNER = {"npm run": "node", "deno task": "node", "composer": "php"}
_FINDS_ITS_ENVIRONMENT = r"\b(?:(?:uv|poetry|pdm|pipenv|hatch) run|uvx|venv|tox|nox)\b"


class Candidate(NamedTuple):
    kind: Kind
    command: str
    runs: list[Script]  # all that it leads to
    stacks: frozenset[str]  # empty if it runs nothing that we know
    in_ci: bool
    flaw: str | None
    is_task: bool = True


class Project(NamedTuple):
    folder: Folder
    stacks: list[Stack]
    ci: Habits
    can_run: CanRun

    def candidates(self) -> Iterator[Candidate]:
        named = [task for kind, names in _NAMES.items() for task in self._named(names, kind)]
        yield from (task for task in named if task.in_ci)
        yield from (task for task in named if task.kind == "tests")
        yield from self._called_by_ci()
        yield from named
        yield from (task for task in self._named(_VAGUE_NAMES) if not task.flaw)
        for stack in self.stacks:
            yield from self._tools(stack)
        build = Task(self.folder, "npm run", "build")
        if build.scripts and (build in self.ci.tasks or not self.ci.is_understood):
            yield from self._task(build, "build")

    def _named(self, names: str, kind: Kind | None = None) -> Iterator[Candidate]:
        for runner in recipes.RUNNERS:
            known = recipes.tasks(self.folder, runner)
            for name in filter(known.__contains__, names.split()):
                yield from self._task(Task(self.folder, runner, name), kind)

    def _called_by_ci(self) -> Iterator[Candidate]:
        for task in dict.fromkeys(self.ci.tasks):
            is_own = task.folder == self.folder and re.fullmatch(r"[\w:./-]+", task.name)
            if is_own and not re.search(_SIDE_JOB, task.name):
                yield from self._task(task)
        for step in self.ci.steps:
            is_unfit = re.search(f"{_NOT_PORTABLE}|{_SIDE_JOB}", step.text)
            is_script = following.script_called(self.folder.top(), step)
            if step.folder == self.folder.path and is_script and not is_unfit:
                yield from map(self._in_environment, self._judge(step.text, [step], True))

    def _task(self, task: Task, kind: Kind | None = None) -> Iterator[Candidate]:
        command = f"{task.runner} {task.name}"
        if task.runner == "npm run":
            command = stacks.node_script(task)
        for found in self._judge(command, task.scripts, task in self.ci.tasks, kind):
            if task.runner in _STACK_OF_RUNNER:
                yield found._replace(stacks=found.stacks | {_STACK_OF_RUNNER[task.runner]})
            else:
                yield self._in_environment(found)

    def _in_environment(self, found: Candidate) -> Candidate:
        """A target that calls plain `pytest` expects the project's environment to be active."""
        manager = python.manager(self.folder)
        text = "\n".join([found.command, *(step.text for step in found.runs)])
        if manager and "python" in found.stacks and not re.search(_FINDS_ITS_ENVIRONMENT, text):
            return found._replace(command=f"{manager} run {found.command}")
        return found

    def _tools(self, stack: Stack) -> Iterator[Candidate]:
        """CI's arguments come first, except for tests, where they tend to need CI's own set-up."""
        usual = stack.checks(self.folder, self.ci.text)
        others = [command for kind, command in self._as_in_ci(stack) if kind != "tests"]
        tests = [command for kind, command in self._as_in_ci(stack) if kind == "tests"]
        for command in [*others, *usual, *tests]:
            started = stack.start(self.folder, command, self.can_run)
            if started is None:
                continue
            script = Script("", 1, self.folder.path, command)
            for found in self._judge(started, [script], self.ci.has_tool_of(command)):
                is_used = found.kind == "tests" or found.in_ci or not self.ci.is_understood
                if is_used and not found.flaw:
                    yield found._replace(is_task=False)

    def _as_in_ci(self, stack: Stack) -> Iterator[tuple[Kind, str]]:
        for step in self.ci.commands:
            for tool in tools.in_command(step.text):
                before, name, arguments = step.text.partition(tool.name_in(step.text))
                is_own = tool.stack == stack.name and step.folder == self.folder.path
                is_portable = not re.search(_NOT_PORTABLE, arguments)
                if is_own and is_portable and re.fullmatch(_LAUNCHER, before):
                    yield tool.kind, name + arguments

    def _judge(
        self,
        command: str,
        scripts: list[Script],
        in_ci: bool,
        kind: Kind | None = None,
    ) -> Iterator[Candidate]:
        """Nothing, if neither its name nor what it runs says what kind of check it is."""
        runs = following.follow(self.folder.top(), scripts)
        used = frozenset(tool.stack for tool in tools.used_by(runs))
        kind = kind or _kind_of(command, runs)
        if kind:
            flaw = tools.flaw(runs) or self._missing_package(runs)
            yield Candidate(kind, command, runs, used, in_ci, flaw)

    def _missing_package(self, runs: list[Script]) -> str | None:
        for step in runs:
            program = step.text.split()[0]
            is_node_tool = any(tool.stack == "node" for tool in tools.in_command(program))
            folder = self.folder.top().at(step.folder)
            if is_node_tool and not stacks.node_installs(folder, program):
                return f"runs {program}, which the lock file does not install"
        return None


def _kind_of(command: str, runs: list[Script]) -> Kind | None:
    """By its tools. With none that we know, `make check` is the GNU name for the tests."""
    kinds = {tool.kind for tool in tools.used_by(runs)}
    if not kinds and command.endswith(" check") and any("test" in step.text for step in runs):
        return "tests"
    return next((kind for kind in _NAMES if kind in kinds), None)
