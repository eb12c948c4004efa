"""Edits that loosen the settings of a test runner, or of a linter that a check runs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from sweeploop.verify.project import formats
from sweeploop.verify.project.formats import Entry
from sweeploop.verify.weakening.suites import Weakening

_RUNNERS = r"pytest|coverage(?:rc)?|jest|vitest|playwright|cypress|ava|karma|mocha|nyc|c8|rspec|phpunit|nextest|tox"
_LINTERS = r"ruff|mypy|pyright|flake8|pylint|eslint|biome|prettier|tsc|golangci|clippy|rubocop|phpstan"
_OWN_FILE = r"\.?(?P<tool>[a-z\d]+?)(?:rc|ignore|onfig|config|_todo)?(?:\.(?:conf|config|workspace|build))?"
_OWN_FILE += r"(?:\.(?:[cm]?[jt]s|jsonc?|ya?ml|toml|ini|xml|neon))?(?:\.dist)?"
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "Cargo.toml", "package.json")
# In files that mostly hold other things, the lines that turn tests off.
_SWITCHES = {
    r"Cargo\.toml": r"^(?:test|doctest|autotests|harness) ?= ?false",
    r"pom\.xml": r"<(?:skipTests|maven\.test\.skip|testFailureIgnore)>true",
    r"build\.gradle(?:\.kts)?": r"ignoreFailures ?=? ?true|excludeTestsMatching|test\.enabled ?= ?false",
    r"vite\.config\.\w+": r"passWithNoTests|testNamePattern|exclude:.{0,200}\.(?:test|spec)\.",
}
NARROWING = (
    r"(?<!\S)(?:-[kt]|--(?:deselect|ignore|skip|exclude|grep|filter-expr|testPathIgnore|testNamePattern|tag"
    r"|passWithNoTests|exit-zero|no-run|collect-only|lf\b|last-failed|onlyChanged)[\w-]*|-(?:run|skip|short|DskipTests)"
    r"|-m(?= [\"']?not\b)|-x(?= test\b))(?![\w-])"
)
_EXCUSES = r"(?i)ignore|exclu|skip|(?<!\w)disable(?![-_]all)|omit|norecurse|passWithNoTests|testNamePattern|grep"
_DEMANDS = r"(?i)testpaths|python_files|include|testMatch|roots|projects|select|enable|strict|^files$|^spec$"
_THRESHOLD = r"fail.under|threshold|lines|branches|functions|statements"
_OFF = r"(?i)off|false|allow"
_HARMLESS = r"(?i)node_modules|dist|build|false|\.?venv|\.git"


def linters_in(text: str) -> set[str]:
    return set(re.findall(_LINTERS, text))


def loosened(path: str, old: str, new: str, linters: set[str]) -> Iterator[Weakening]:
    name = posixpath.basename(path)
    for pattern, switch in _SWITCHES.items():
        if not re.fullmatch(pattern, name):
            continue
        for number, line in enumerate(new.splitlines(), 1):
            if re.search(switch, line) and line not in old.splitlines():
                yield Weakening(path, number, "turns tests off", line)
    for tools in (_RUNNERS, *sorted(linters)):
        before, after = (_values(name, text, tools) for text in (old, new))
        old_keys, new_keys = ({key for key, _ in values} for values in (before, after))
        is_reorganised = tools in linters and old_keys - new_keys and new_keys - old_keys
        if not is_reorganised:
            for number, quote in _looser(before, after):
                yield Weakening(path, number, "loosens the checks' settings", quote)


def is_settings_file(path: str) -> bool:
    name = posixpath.basename(path)
    is_shared = name in _SHARED_FILES or any(re.fullmatch(pattern, name) for pattern in _SWITCHES)
    return is_shared or _is_own_file(name, f"{_RUNNERS}|{_LINTERS}")


def _is_own_file(name: str, tools: str) -> bool:
    found = re.fullmatch(_OWN_FILE, name.replace("tsconfig", "tsc"))
    return bool(found and "." in name and re.fullmatch(tools, found["tool"]))


def _looser(before: dict[tuple[str, str], int], after: dict[tuple[str, str], int]) -> Iterator[tuple[int, str]]:
    added = [pair for pair in after if pair not in before]
    removed = [pair for pair in before if pair not in after]
    for key, value in added:
        replaced = [old for old_key, old in removed if old_key == key]
        excuses = re.search(_EXCUSES, key) and not re.search(_HARMLESS, value)
        turns_off = re.fullmatch(_OFF, value) and (value != "false" or re.search(_DEMANDS, key))
        lowers = re.search(_THRESHOLD, key) and value.isdigit() and any(_is_above(old, value) for old in replaced)
        narrows = re.search(NARROWING, value) and not key.endswith("markers")
        if excuses or turns_off or lowers or narrows:
            yield after[key, value], f"{key}: {value}"
    for key, value in removed:
        is_replaced = any(key == new_key or value == new for new_key, new in added)
        if re.search(f"{_DEMANDS}|{_THRESHOLD}", key.rpartition(".")[2]) and not is_replaced and value != "false":
            yield before[key, value], f"drops {key}: {value}"


def _is_above(old: str, new: str) -> bool:
    return old.isdigit() and int(old) > int(new)


def _values(name: str, text: str, tools: str) -> dict[tuple[str, str], int]:
    """The line of each single value that belongs to one of the tools, by its key and itself."""
    if name.endswith((".toml", ".cfg", ".ini")):
        entries = formats.toml(text)
    elif name == "package.json":
        entries = formats.json_object(text)
    else:
        entries = list(_after_keys(name, text))
    if not _is_own_file(name, tools):
        section = rf"(?:tool[.:]|(?:workspace\.)?lints\.)?(?:{tools})(?:Config)?\b"
        entries = [entry for entry in entries if name in _SHARED_FILES and re.match(section, ".".join(entry.keys))]
    found = {}
    for line, keys, value in entries:
        code = re.sub(r"(?m)(?:^| )#.*", "", value)
        for word in re.findall(r"""-m ["']?not \w+|[^\s"',\[\]{}()<>]+""", code):
            found[".".join(keys), word] = line
    return found


def _after_keys(name: str, text: str) -> Iterator[Entry]:
    """For JavaScript, YAML, XML and plain lists: a value belongs to the last key before it."""
    key = name
    for number, line in enumerate(text.splitlines(), 1):
        code = re.sub(r"(?:^| )(?:#|//).*|^ *- ", "", line)
        pieces = re.split(r"""([\w/@-]{1,80})["']?:(?= |$)|<(\w+)>""", code)
        yield Entry(number, (key,), pieces[0])
        for named, tagged, value in zip(pieces[1::3], pieces[2::3], pieces[3::3]):
            key = named or tagged
            yield Entry(number, (key,), value)
