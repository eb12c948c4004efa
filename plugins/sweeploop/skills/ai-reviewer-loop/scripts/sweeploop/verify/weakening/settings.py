"""Edits that loosen the settings of a test runner, or of a linter that a check runs.

Settings of every format are read as a set of values, each with its key. What matters is which
values came or went, and whether their key excuses things or demands them.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from sweeploop.verify.project import formats
from sweeploop.verify.project.formats import Entry
from sweeploop.verify.weakening.suites import Weakening

Values = dict[tuple[str, str], int]  # the line of each key and value

_RUNNERS = "pytest|coverage|tox|jest|vitest|playwright|cypress|ava|karma|mocha|nyc|c8|rspec|phpunit|nextest"
_LINTERS = "ruff|mypy|pyright|flake8|pylint|eslint|biome|prettier|tsc|golangci|clippy|rubocop"
# What follows a tool's name in that of its own file, as in .mocharc.json and jest.config.ts.
_ENDINGS = (
    r"(?:rc|ignore|config|_todo)?(?:\.(?:conf|config|workspace|build))?"
    r"(?:\.(?:[cm]?[jt]s|jsonc?|ya?ml|toml|ini|xml))?(?:\.dist)?"
)
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "Cargo.toml", "package.json")
# In files that mostly hold other things, the lines that turn tests off.
_SWITCHES = {
    r"Cargo\.toml": r"^(?:test|doctest|autotests|harness) ?= ?false",
    r"pom\.xml": r"<(?:skipTests|maven\.test\.skip|testFailureIgnore)>true",
    r"build\.gradle.*": r"ignoreFailures ?=? ?true|excludeTestsMatching|test\.enabled ?= ?false",
    r"vite\.config\.\w+": r"passWithNoTests|testNamePattern|exclude:.{0,200}\.(?:test|spec)\.",
}
NARROWING = (
    r"(?<!\S)(?:--(?:deselect|ignore|skip(?!-(?!test))|exclude|grep|testPathIgnore|testNamePattern|tag"
    r"|passWithNoTests|exit-zero|no-run|collect-only|last-failed|onlyChanged)[\w-]*"
    r"|-(?:k|t|-lf|run|skip|short|DskipTests)|-m(?= [\"']?not\b)|-x(?= test\b))(?![\w-])"
)
_EXCUSING = (
    r"(?i)ignore(?!_missing)|exclu|\bdisable(?![-_]all)|omit|norecurse"
    r"|passWithNoTests|testNamePattern|grep"
)
_DEMANDING = r"(?i)testpaths|python_files|include|testMatch|roots|projects|select|enable|strict"
_THRESHOLD = r"fail.under|threshold|^(?:lines|branches|functions|statements)$"
_NOT_SOURCE = r"(?:^|/)(?:node_modules|dist|build|coverage|\.?venv|\.git|false)(?:/|$)"


def is_settings_file(path: str) -> bool:
    name = posixpath.basename(path)
    is_shared = name in _SHARED_FILES or _switch_of(name)
    return bool(is_shared) or _is_own_file(name, f"{_RUNNERS}|{_LINTERS}")


def linters_in(text: str) -> set[str]:
    return set(re.findall(_LINTERS, text))


def loosened(path: str, old: str, new: str, linters: set[str]) -> Iterator[Weakening]:
    name = posixpath.basename(path)
    switch = _switch_of(name)
    for number, line in enumerate(new.splitlines(), 1):
        if switch and re.search(switch, line) and line not in old.splitlines():
            yield Weakening(path, number, "turns tests off", line)
    for tools in (_RUNNERS, *sorted(linters)):
        before, after = (_values(name, text, tools) for text in (old, new))
        old_keys, new_keys = ({key for key, _ in values} for values in (before, after))
        is_reorganised = tools in linters and old_keys - new_keys and new_keys - old_keys
        if not is_reorganised:
            for number, quote in _looser(before, after):
                yield Weakening(path, number, "loosens the checks' settings", quote)


def _switch_of(name: str) -> str | None:
    return next((_SWITCHES[file] for file in _SWITCHES if re.fullmatch(file, name)), None)


def _is_own_file(name: str, tools: str) -> bool:
    pattern = rf"\.?(?:{tools}){_ENDINGS}"
    return "." in name and bool(re.fullmatch(pattern, name.replace("tsconfig", "tsc")))


def _looser(before: Values, after: Values) -> Iterator[tuple[int, str]]:
    added = [pair for pair in after if pair not in before]
    removed = [pair for pair in before if pair not in after]
    for key, value in added:
        replaced = [old for old_key, old in removed if old_key == key]
        if _loosens(key, value, replaced):
            yield after[key, value], f"{key}: {value}"
    for key, value in removed:
        last = key.rpartition(".")[2]
        demanded = re.search(f"{_DEMANDING}|{_THRESHOLD}", last) and value != "false"
        if demanded and not any(key == new_key or value == new for new_key, new in added):
            yield before[key, value], f"drops {key}: {value}"


def _loosens(key: str, value: str, replaced: list[str]) -> bool:
    last = key.rpartition(".")[2]
    if re.search(_EXCUSING, key):
        return not re.search(_NOT_SOURCE, value)
    if value == "false":
        return bool(re.search(_DEMANDING, last))
    if value.isdigit() and re.search(_THRESHOLD, last):
        return any(old.isdigit() and int(old) > int(value) for old in replaced)
    narrows = last != "markers" and re.search(NARROWING, value)
    return value in ("off", "allow") or bool(narrows)


def _values(name: str, text: str, tools: str) -> Values:
    """Those that belong to one of the tools."""
    section = rf"(?:tool[.:]|(?:workspace\.)?lints\.)?(?:{tools})(?:Config)?\b"
    is_own = _is_own_file(name, tools)
    found = {}
    for line, keys, value in _entries(name, text):
        key = ".".join(keys)
        if is_own or (name in _SHARED_FILES and re.match(section, key)):
            code = re.sub(r"(?m)(?:^| )#.*", "", value)
            for word in re.findall(r"""-m ["']?not \w+|[^\s"',\[\]{}()<>]+""", code):
                found[key, word] = line
    return found


def _entries(name: str, text: str) -> list[Entry]:
    """In JavaScript, YAML, XML and plain lists, a value belongs to the last key before it."""
    if name.endswith((".toml", ".cfg", ".ini", ".flake8", ".coveragerc", "pylintrc")):
        return formats.toml(text)
    if name == "package.json":
        return formats.json_object(text)
    entries = []
    key = name
    for number, line in enumerate(text.splitlines(), 1):
        code = re.sub(r"(?:^| )(?:#|//).*|^ *- ", "", line)
        pieces = re.split(r"""([\w/@-]{1,80})["']?:(?= |$)|<(\w+)>""", code)
        entries.append(Entry(number, (key,), pieces[0]))
        for named, tagged, value in zip(pieces[1::3], pieces[2::3], pieces[3::3]):
            key = named or tagged
            entries.append(Entry(number, (key,), value))
    return entries
