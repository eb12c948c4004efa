"""Reads how a check failed, so that two runs of it can be compared whatever its format."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Iterator

from sweeploop.verify import counts

_LONGEST_LINE = 400
# Line numbers and times are left out of each name, since they differ between runs.
_NAMES = (
    r"(?:FAILED|ERROR) (\S+\.py\S*)",  # pytest
    r"(?:FAIL|ERROR): (\w+ \([\w.]+\))",  # unittest
    r"--- FAIL: (\S+)",  # go
    r"FAIL\s(\S+ \[(?:build|setup) failed\])",
    r"test (\S+) \.\.\. FAILED",  # cargo
    r"● (?!Console$)(.+)",  # jest
    r"FAIL\s+(\S+\.[cm]?[jt]sx?(?: > .+)?)",  # vitest, and jest's files
    r"not ok \d+ (?:- )?(?!.*# TODO)([^#]+)",  # TAP
    r"✖ (.+) \([\d.]+m?s\)",  # node --test
    r"rspec (\S+?)(?::\d+|\[[\d:]+\]) (# .+)",
    r"(\w+ > .+) FAILED$",  # gradle
    r"Failed (\S+) \[",  # dotnet
    r"\d+\) (\S+::\S+)",  # PHPUnit
    r"([\w./\\-]+\.\w+)(?::\d+:\d+:|:\d+: error:|\(\d+,\d+\): error) (.+)",  # linters and compilers
)
_NAMES_OVER_LINES = (
    r"(?m)^(?!warning|note|help)(\S.*)\n *--> (\S+?):\d+:\d+$",  # Ruff, rustc
    r"(?m)^  \d+\) (.+)\n((?: {7,}.*\n){0,8}? {7,}.*):$",  # Mocha
)
_VARYING = (
    r"\d{4}-\d\d-\d\d[T _][\d:.,_]+Z?|\b\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?\b",  # dates and times
    r"\b\d+(?:\.\d+)? ?(?:[mµn]?s|sec|secs|seconds?|min|[KMG]i?B|%)(?!\w)",
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}|\b\d{5,}\b",  # ids, ports and seconds since 1970
    r"\b0x[0-9a-f]+|\b[0-9a-f]{12,}\b|(?i:\b(?:seed|pid|port)\W{1,3}\d+)",
    r"(?:/tmp|/var/folders|\\Temp)[/\\][\w.-]+(?:/pytest-\d+)?",
    r"(?<=[\w\]]):\d+(?::\d+)?\b|^\d+:\d+\b|\(\d+, ?\d+\)|\b[Ll]ines? \d+|^>? ?\d+ *[|│]",  # places
    r"^\d+\)|(?<=^not ok )\d+",  # a failure's place in the list
    r"\b\d+ (?:passed|passing|tests?|examples?|assertions?|(?:source )?files?|items?|modules?)\b",
    r"^[.sS]+(?=[FE]|$)|(?<=[FE])\.+|([=_-])\1{3,}",  # progress and rules
)
_ALARM = r"(?i)\b(?:\w*error|fail(?:ed|ure|ing)?|fatal|panic(?:ked)?|exception|would reformat)\b|[✖✗✘]"
_SUCCESS = r"^(?:ok\b|\?\s|PASS\b|--- PASS|[✓✔√])|(?:\.\.\. ok|\bPASSED\b.*)$"
_TALLY = r"(?i)\b\d+ (?:\w+ )?(?:fail|error|problem|warning|fix)|\b(?:failures|errors|failed)[=:] ?\d"
_QUOTED_CODE = r"\s|\d+ +[|│+-]|[|│>]"
_NOT_STARTED = (
    r"(?m)command not found|: not found$|is not recognized as an internal or external command"
    r"|^\S*python[\w.]*: (?:No module named|can't open file)|Failed to spawn|Missing script"
    r"|No rule to make target|does not contain recipe|no such (?:sub)?command|Command \S+ not found"
    r"|could not determine executable|^Error: Cannot find module|^The check's working_directory"
)
_NOTHING_LOADED = r"(?m)^!+ Interrupted: \d+ errors? during collection|^ImportError while loading conftest"
_WORKSPACE_TASK = r"(?m)^(\S+ [\w:-]+(?=\$ )|\S+:\S+(?=: cache (?:miss|hit|bypass)))"  # of pnpm, or Turborepo
_SHELL_CODES = (126, 127, 9009)


def named_in(output: str) -> list[str]:
    """Empty when the output is in no form that we know."""
    return sorted(_names(_without_task_names(output)))


def signs_in(output: str) -> list[str]:
    """What a waiver remembers: each failure's name, and a digest of each line that may tell of one.

    A sign is listed as often as it occurs.
    """
    output = _without_task_names(output)
    names = _names(output)
    signs = list(names.elements())
    for line in _telling_lines(output, has_names=bool(names)):
        steady = " ".join(re.sub("|".join(_VARYING), "", line).split())
        if steady:
            signs.append(f"line {zlib.crc32(steady.encode(errors='replace')):08x}")
    return signs


def _telling_lines(output: str, *, has_names: bool) -> Iterator[str]:
    """Beside named failures, quoted code changes with every fix, and so does a list of tests."""
    lists_tests = has_names and counts.read(output) is not None
    for raw, line in zip(output.splitlines(), _lines(output)):
        if re.search(_SUCCESS, line) or (has_names and re.search(_TALLY, line)):
            continue
        is_context = lists_tests or re.match(_QUOTED_CODE, raw)
        if not (has_names and is_context) or re.search(_ALARM, line):
            yield line


def could_start(exit_code: int, output: str) -> bool:
    """False if the shell or a launcher did not find what it was to run, or no test was loaded."""
    if re.search(_NOTHING_LOADED, output):
        return False
    if named_in(output):
        return True
    ending = "\n".join(_lines(output)[-12:])
    return exit_code not in _SHELL_CODES and not re.search(_NOT_STARTED, ending)


def _without_task_names(output: str) -> str:
    """A workspace tool announces each task, and then puts its name before each of its lines."""
    tasks = "|".join(map(re.escape, set(re.findall(_WORKSPACE_TASK, output))))
    return re.sub(f"(?m)^(?:{tasks}): ?", "", output) if tasks else output


def _lines(output: str) -> list[str]:
    return [line[:_LONGEST_LINE].strip() for line in output.splitlines()]


def _names(output: str) -> Counter[str]:
    found: Counter[str] = Counter()
    any_name = re.compile("|".join(_NAMES))
    for line in _lines(output):
        match = any_name.match(line)
        if match:
            found[" ".join(filter(None, match.groups())).strip()] += 1
    indented = "\n".join(line[:_LONGEST_LINE].rstrip() for line in output.splitlines())
    for pattern in _NAMES_OVER_LINES:
        found.update(" ".join(" ".join(parts).split()) for parts in re.findall(pattern, indented))
    return found
