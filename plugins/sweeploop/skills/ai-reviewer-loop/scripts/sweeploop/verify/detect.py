"""Proposes a profile from the files of a checkout, with checks for each project of a monorepo."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple, get_args

from sweeploop import files, process
from sweeploop.git import Git
from sweeploop.verify import python_checks
from sweeploop.verify.candidates import Candidate, Ci, Project
from sweeploop.verify.profiles import DEFAULT_TIMEOUT, Check
from sweeploop.verify.project import tools
from sweeploop.verify.project.folder import Folder
from sweeploop.verify.project.tools import Kind
from sweeploop.verify.stacks import PYTHON, STACKS, Stack

MAX_DEPTH = 3
_NO_PROJECTS = (
    r"(?i)(?:^|/)(?:\.[^/]*|node_modules|vendor[\w-]*|third[_-]party|examples?|samples?|templates?|demos?"
    r"|(?:__)?fixtures(?:__)?|testdata|(?:[\w-]+[-_])?tests?|docs?|website|tutorials?|playground|sandbox|bench\w*|fuzz|e2e|integration)/"
)


class PassedOver(NamedTuple):
    command: str
    working_directory: str
    why: str


class Proposal(NamedTuple):
    stacks: list[str]
    checks: list[Check]
    missing: list[str]  # programs that the checks need, and that are not on PATH
    passed_over: list[PassedOver]

    @property
    def tests(self) -> list[Check]:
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
    ci = Ci(top)
    selection = _Selection(ci)
    for path, stacks in _projects(top).items():
        selection.add(Project(top.at(path), stacks, ci, can_run))
    needed = {(check.folder, name) for check in selection.checks for name in _programs(check.command)}
    missing = {name for path, name in needed if not can_run(top.at(path), name)}
    used = [stack.name for project, _ in selection.chosen for stack in project.stacks]
    return Proposal(list(dict.fromkeys(used)), selection.checks, sorted(missing), selection.passed_over)


def _projects(top: Folder) -> dict[str, list[Stack]]:
    """By folder: the top, then each with a manifest. Parents come before their children."""
    manifests = "|".join(stack.manifests for stack in STACKS)
    names: dict[str, list[str]] = {".": []}
    for path in top.matching(rf"^(?:[^/]+/){{0,{MAX_DEPTH}}}(?:{manifests})$"):
        if not re.search(_NO_PROJECTS, path):
            names.setdefault(posixpath.dirname(path) or ".", []).append(posixpath.basename(path))
    found = {}
    for path in sorted(names, key=lambda path: (path != ".", path)):
        found[path] = [stack for stack in STACKS if any(re.fullmatch(stack.manifests, n) for n in names[path])]
    if not any(PYTHON in stacks for stacks in found.values()) and top.matching(python_checks.TEST_FILE):
        found["."].append(PYTHON)  # which needs no manifest
    return found


def _programs(command: str) -> list[str]:
    """A tool is started as a module only because it is not on PATH."""
    module = re.findall(r"^python3? -m (?!unittest)(\w+)", command)
    return [next(word for word in command.split() if "=" not in word), *module]


class _Selection:
    """Takes each candidate that is fit to be a check, and that adds something to those before it."""

    def __init__(self, ci: Ci) -> None:
        self.ci = ci
        self.chosen: list[tuple[Project, Candidate]] = []
        self.checks: list[Check] = []
        self.passed_over: list[PassedOver] = []

    def add(self, project: Project) -> None:
        if self._is_left_out_by_ci(project):
            return
        rivals = [candidate for owner, candidate in self.chosen if _reaches(owner, candidate, project)]
        fit, unfit = [], []
        for candidate in project.candidates():
            if candidate.flaw:
                unfit.append(candidate)
            elif not _is_covered(candidate, rivals):
                rivals.append(candidate)
                fit.append(candidate)
        for candidate in sorted(fit, key=lambda each: get_args(Kind).index(each.kind)):
            self.checks.append(self._check(project, candidate))
            self.chosen.append((project, candidate))
        flaws = {each.command: each.flaw or "" for each in unfit if not _is_covered(each, rivals)}
        self.passed_over += [PassedOver(command, project.folder.path, why) for command, why in flaws.items()]

    def _is_left_out_by_ci(self, project: Project) -> bool:
        """A project below one with tests, which CI never goes to, is a tool or a sample."""
        above = project.folder.upwards()[1:]
        is_side = any(owner.folder in above and each.kind == "tests" for owner, each in self.chosen)
        return is_side and not self.ci.may_check(project.folder.path)

    def _check(self, project: Project, candidate: Candidate) -> Check:
        folder = project.folder.path
        prefix = f"{folder}:".removeprefix(".:")
        stack = min(candidate.stacks, default="more")
        names = [candidate.kind, f"{stack}-{candidate.kind}"]
        names += [f"{stack}{number}-{candidate.kind}" for number in range(2, len(self.checks) + 3)]
        taken = {check.name for check in self.checks}
        name = next(prefix + name for name in names if prefix + name not in taken)
        limits = [each.timeout for each in STACKS if each.name in candidate.stacks]
        return Check(name, candidate.command, folder=folder, timeout=max(limits, default=DEFAULT_TIMEOUT))


def _reaches(owner: Project, candidate: Candidate, project: Project) -> bool:
    """Whether a check higher up covers a project: as its workspace, or as with `make -C web test`."""
    if owner.folder not in project.folder.upwards():
        return False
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
        types = [tool for rival in rivals for tool in tools.used_by(rival.runs) if tool.kind == "types"]
        return any(rival.kind in ("types", "build") for rival in rivals) or "node" in {t.stack for t in types}
    alike = [rival for rival in rivals if rival.kind == candidate.kind]
    # A task keeps its own check even if another calls it, so that its failure has its own name.
    sharing = alike if candidate.is_task else rivals
    own = set(tools.used_by(candidate.runs))
    if own and own <= {tool for rival in sharing for tool in tools.used_by(rival.runs)}:
        return True
    if own and candidate.in_ci and candidate.kind != "tests":
        return False
    return any(not rival.stacks or not candidate.stacks or rival.stacks & candidate.stacks for rival in alike)
