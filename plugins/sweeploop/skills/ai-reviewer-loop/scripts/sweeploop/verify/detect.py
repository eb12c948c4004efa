"""Proposes a profile from the files of a checkout, with checks for each project of a monorepo."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sweeploop.git import Git
from sweeploop.verify import stacks
from sweeploop.verify.profiles import Check
from sweeploop.verify.stacks import PYTHON, STACKS, Folder, Stack

MAX_DEPTH = 3
_NO_PROJECTS = (
    r"(?i)(?:^|/)(?:\.[^/]*|node_modules|vendor|third[_-]party|examples?|samples?|templates?|(?:__)?fixtures(?:__)?"
    r"|testdata|tests?|docs?|bench\w*|fuzz)/"
)


class Proposal(NamedTuple):
    stacks: list[str]
    checks: list[Check]
    missing: list[str]  # programs that the checks need, and that are not on PATH

    @property
    def tests(self) -> list[Check]:
        return [check for check in self.checks if check.name.rpartition(":")[2].endswith("tests")]


def propose(git: Git, env: Mapping[str, str]) -> Proposal:
    known = frozenset(git.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    top = Folder(git.root, ".", known, env)
    checks: list[Check] = []
    used: list[str] = []
    covered: dict[tuple[str, str], set[str]] = {}
    folders = _folders(top)
    for folder in folders:
        here = [stack for stack in STACKS if folder.has(*stack.manifests)]
        if folder is top and not any(f.has(*PYTHON.manifests) for f in folders) and top.matching(stacks.PYTHON_TEST):
            here.append(PYTHON)  # which needs no manifest
        found = dict(_commands(folder, here, covered))
        prefix = "" if folder is top else f"{folder.path}:"
        checks += [Check(prefix + name, command, folder=folder.path) for name, command in found.items()]
        used += [stack.name for stack in here]
    programs = {(check.folder, check.command.split()[0]) for check in checks}
    missing = {program for path, program in programs if not top._replace(path=path).can_run(program)}
    return Proposal(list(dict.fromkeys(used)), checks, sorted(missing))


def _folders(top: Folder) -> list[Folder]:
    """The top, then each folder with a manifest: parents come before their children."""
    manifests = {name for stack in STACKS for name in stack.manifests}
    paths = {
        posixpath.dirname(path)
        for path in top.known
        if 0 < path.count("/") <= MAX_DEPTH
        and posixpath.basename(path) in manifests
        and not re.search(_NO_PROJECTS, path)
    }
    return [top, *(top._replace(path=path) for path in sorted(paths))]


def _commands(folder: Folder, here: list[Stack], covered: dict[tuple[str, str], set[str]]) -> Iterator[tuple[str, str]]:
    """Targets are the project's own word, so they win over what its manifests suggest.

    `covered` collects, by workspace and stack, the kinds of check that already reach the projects below.
    """
    driven = _driven_from_above(folder)
    targets = {kind: target.command for kind, target in stacks.targets(folder).items() if kind not in driven}
    yield from targets.items()
    names = set(targets)
    for stack in here:
        inherited = {kind for place in folder.upwards()[1:] for kind in covered.get((place.path, stack.name), ())}
        commands = stack.commands(folder)
        if re.search(stack.workspace, folder.text(*stack.manifests)):
            covered[folder.path, stack.name] = {*commands, *targets}
        for kind, command in commands.items():
            if kind not in {*targets, *inherited, *driven}:
                yield (f"{stack.name}-{kind}" if kind in names else kind), command
                names.add(kind)


def _driven_from_above(folder: Folder) -> set[str]:
    """The kinds of check that a target higher up runs here, as with `cd web && npm test` or `make -C web test`."""
    kinds = set()
    for place in folder.upwards()[1:]:
        mention = rf"[\s=](?:\./)?{re.escape(posixpath.relpath(folder.path, place.path))}(?![\w-])"
        kinds |= {kind for kind, target in stacks.targets(place).items() if re.search(mention, target.body)}
    return kinds
