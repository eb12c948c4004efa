"""Proposes a profile from the files of a checkout, with checks for each project of a monorepo."""

from __future__ import annotations

import functools
import itertools
import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple, get_args

from sweeploop import files, process
from sweeploop.git import Git
from sweeploop.verify.detection import python
from sweeploop.verify.detection.candidates import Candidate, Project
from sweeploop.verify.detection.habits import Habits
from sweeploop.verify.detection.stacks import PYTHON, STACKS, Stack
from sweeploop.verify.profiles import DEFAULT_TIMEOUT, LocalCheck
from sweeploop.verify.project import tools
from sweeploop.verify.project.folder import Folder
from sweeploop.verify.project.tools import Kind

MAX_DEPTH = 3
_NO_PROJECTS = (
    r"(?i)(?:^|/)(?:\.[^/]*|node_modules|vendor[\w-]*|third[_-]party|_?examples?|samples?|templates?"
    r"|demos?|(?:__)?fixtures(?:__)?|testdata|(?:[\w-]+[-_])?tests?|docs?|website|tutorials?"
    r"|playground|sandbox|bench\w*|fuzz|e2e|integration)/"
)


class PassedOver(NamedTuple):
    command: str
    working_directory: str
    why: str


class Proposal(NamedTuple):
    stacks: list[str]
    checks: list[LocalCheck]
    missing: list[str]  # programs that the checks need, and that are not on PATH
    passed_over: list[PassedOver]

    @property
    def tests(self) -> list[LocalCheck]:
        return [check for check in self.checks if check.name.endswith("tests")]


def propose(git: Git, env: Mapping[str, str]) -> Proposal:
    @functools.cache
    def read(path: str) -> str:
        file = files.inside(git.root, path)
        return file.read_text(encoding="utf-8-sig", errors="replace") if file else ""

    def can_run(folder: Folder, program: str) -> bool:
        if re.search(r"[/\\]", program):
            program = str(git.root / folder.path / program)
        return bool(process.which(program, env))

    known = git.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    top = Folder(frozenset(known), read)
    ci = Habits(top)
    selection = _Selection()
    for path, stacks in _projects(top).items():
        selection.add(Project(top.at(path), stacks, ci, can_run))
    checks = selection.checks
    needed = {(check.folder, name) for check in checks for name in _programs(check.command)}
    missing = {name for path, name in needed if not can_run(top.at(path), name)}
    used = [stack.name for project, _ in selection.chosen for stack in project.stacks]
    return Proposal(list(dict.fromkeys(used)), checks, sorted(missing), selection.passed_over)


def _projects(top: Folder) -> dict[str, list[Stack]]:
    """By folder: the top, then each with a manifest. Parents come before their children."""
    found: dict[str, list[Stack]] = {"": []}
    for stack in STACKS:
        manifests = top.matching(rf"^(?:[^/]+/){{0,{MAX_DEPTH}}}(?:{stack.manifests})$")
        wanted = (path for path in manifests if not re.search(_NO_PROJECTS, path))
        for folder in set(map(posixpath.dirname, wanted)):
            found.setdefault(folder, []).append(stack)
    has_python = any(PYTHON in stacks for stacks in found.values())
    if not has_python and top.matching(python.TEST_FILE):
        found[""].append(PYTHON)  # which needs no manifest
    return dict(sorted(found.items()))


def _programs(command: str) -> list[str]:
    """A tool is started as a module only because it is not on PATH."""
    module = re.findall(r"^python3? -m (?!unittest)(\w+)", command)
    return [*re.findall(r"^(?:\w+=\S* )*(\S+)", command), *module]


class _Selection:
    """Takes each candidate that is fit to be a check, and adds something to those before it."""

    def __init__(self) -> None:
        self.chosen: list[tuple[Project, Candidate]] = []
        self.checks: list[LocalCheck] = []
        self.passed_over: list[PassedOver] = []

    def add(self, project: Project) -> None:
        path = project.folder.path
        parents = {folder.path for folder in project.folder.upwards()}
        above = [(owner, each) for owner, each in self.chosen if owner.folder.path in parents]
        # Below a project with tests, one that CI never enters is a tool or a sample.
        if any(each.kind == "tests" for _, each in above) and not project.ci.may_check(path):
            return
        inherited = [each for owner, each in above if _reaches(owner, each, project)]
        fit: list[Candidate] = []
        unfit = {}
        for candidate in project.candidates():
            if candidate.flaw:
                unfit[PassedOver(candidate.command, path, candidate.flaw)] = candidate
            elif not _is_covered(candidate, inherited + fit):
                fit.append(candidate)
        for candidate in sorted(fit, key=lambda each: get_args(Kind).index(each.kind)):
            self.checks.append(self._check(path, candidate))
            self.chosen.append((project, candidate))
        self.passed_over += [key for key in unfit if not _is_covered(unfit[key], inherited + fit)]

    def _check(self, path: str, candidate: Candidate) -> LocalCheck:
        prefix = f"{path}:".removeprefix(".:")
        stack = min(candidate.stacks, default="more")
        numbered = (f"{stack}{number}-" for number in itertools.count(2))
        qualifiers = itertools.chain(["", f"{stack}-"], numbered)
        names = (prefix + qualifier + candidate.kind for qualifier in qualifiers)
        taken = {check.name for check in self.checks}
        name = next(name for name in names if name not in taken)
        limits = [each.timeout for each in STACKS if each.name in candidate.stacks]
        timeout = max(limits, default=DEFAULT_TIMEOUT)
        return LocalCheck(name, candidate.command, folder=path, timeout=timeout)


def _reaches(owner: Project, candidate: Candidate, project: Project) -> bool:
    """Whether a check higher up covers a project: as its workspace, or as `make -C web` does."""
    for stack in owner.stacks:
        manifests = owner.folder.matching(f"^(?:{stack.manifests})$")
        if stack in project.stacks and re.search(stack.workspace, owner.folder.text(*manifests)):
            return True
    path = posixpath.relpath(project.folder.path, owner.folder.path)
    return any(step.folder == project.folder.path or step.mentions(path) for step in candidate.runs)


def _is_covered(candidate: Candidate, rivals: list[Candidate]) -> bool:
    if any(rival.runs == candidate.runs for rival in rivals):
        return True
    if candidate.kind == "build":  # which stands in for a check of types
        has_tsc = any(tool[:2] == ("node", "types") for tool in _tools_of(rivals))
        return has_tsc or any(rival.kind in ("types", "build") for rival in rivals)
    alike = [rival for rival in rivals if rival.kind == candidate.kind]
    own = _tools_of([candidate])
    # A task keeps its own check even if another calls it, so that its failure has its own name.
    if own and own <= _tools_of(alike if candidate.is_task else rivals):
        return True
    if own and candidate.in_ci and candidate.kind != "tests":
        return False
    return any(_may_overlap(rival.stacks, candidate.stacks) for rival in alike)


def _tools_of(candidates: list[Candidate]) -> set[tools.Tool]:
    return {tool for candidate in candidates for tool in tools.used_by(candidate.runs)}


def _may_overlap(stacks: frozenset[str], others: frozenset[str]) -> bool:
    return not stacks or not others or bool(stacks & others)
