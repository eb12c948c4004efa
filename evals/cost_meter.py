"""Meters: what a shell command takes of this machine, and what a request takes of GitHub's quota."""

from __future__ import annotations

import math
import resource
import subprocess
import sys
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from standin import graphql
from standin.wire import Json, Request

# A child starts out with its parent's peak memory, so the parent must be a small process and not this one.
_PARENT = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp("bash", ["bash", "-c", sys.argv[1]], os.environ), 0)
print(f"\\n{time.perf_counter() - started} {usage.ru_maxrss}", end="")
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Usage(NamedTuple):
    output: str  # stdout and stderr, as an agent sees them
    seconds: float
    memory: int  # bytes, of the largest process


def shell(command: str, cwd: Path, env: Mapping[str, str]) -> Usage:
    words = [sys.executable, "-S", "-c", _PARENT, command]
    done = subprocess.run(words, cwd=cwd, env=env, input=b"", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    output, _, figures = done.stdout.decode().rpartition("\n")
    if done.returncode:
        raise SystemExit(f"This exited {done.returncode}:\n{command}\n{output}")
    seconds, memory = figures.split()
    return Usage(output, float(seconds), int(memory) * (1 if sys.platform == "darwin" else 1024))


def fastest(
    commands: Mapping[str, Sequence[str]],
    env: Mapping[str, str],
    turns: int,
    stdin: bytes = b"",
    refusing: Container[str] = (),
) -> dict[str, float]:
    """Each command's least processor time. They take turns, so that a busy spell falls on all alike.

    Those that are `refusing` have nothing to work on, and may say so with exit code 2.
    """
    best = dict.fromkeys(commands, math.inf)
    for _ in range(turns):
        for name, command in commands.items():
            before = _processor_time()
            done = subprocess.run(command, cwd=env["HOME"], env=env, input=stdin, capture_output=True, check=False)
            if not (name in refusing and done.returncode == 2):
                done.check_returncode()
            best[name] = min(best[name], _processor_time() - before)
    return best


def _processor_time() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def points(requests: Iterable[Request]) -> int:
    """By GitHub's published rules, with the REST and GraphQL budgets added together.

    A REST call is one point, and a 304 none. A GraphQL call is one for each hundred lists that it could fetch.
    """
    return sum(_graphql_points(request) if request.query else request.status != 304 for request in requests)


def _graphql_points(request: Request) -> int:
    document = graphql.parse(request.query)
    return max(1, round(_lists(document, document.selections, request.json.get("variables") or {}) / 100))


def _lists(document: graphql.Document, selections: Sequence[graphql.Selection], variables: Json) -> int:
    def value(given: object) -> object:
        return variables.get(given.name) if isinstance(given, graphql.Variable) else given

    total = 0
    for field in selections:
        if value(field.directives.get("include", True)):
            named = field.name == "..." and field.key
            inside = _lists(document, (document.fragments[field.key] if named else field).children, variables)
            size = value(field.arguments.get("first") or field.arguments.get("last"))
            total += 1 + size * inside if size else inside
    return total
