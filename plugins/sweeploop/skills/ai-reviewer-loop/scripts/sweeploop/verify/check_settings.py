"""Edits to what the checks do: their tools' settings, and the scripts and targets that they run."""

from __future__ import annotations

import itertools
import json
import posixpath
import re
from collections.abc import Callable, Iterator

from sweeploop import words
from sweeploop.model import Json
from sweeploop.verify import recipes
from sweeploop.verify.profiles import Profile

Lines = list[tuple[int, str]]

_RECIPE_FILES = (*recipes.MAKEFILES, *recipes.JUSTFILES, "package.json")
# Test runners' settings always count. Other tools' count when a check runs that tool.
_RUNNER_FILES = (
    r"\.?pytest\.(?:ini|toml)|\.coveragerc|(?:jest|vitest|playwright|cypress|ava)\.(?:config|workspace)\.\w+"
    r"|karma\.conf\.\w+|\.(?:mocharc|nycrc|c8rc)(?:\.\w+)?|\.rspec|phpunit\.xml(?:\.dist)?|nextest\.toml"
)
_TOOL_FILES = {
    "ruff": r"\.?ruff\.toml",
    "mypy": r"\.?mypy\.ini",
    "pyright": r"pyrightconfig\.json",
    "flake8": r"\.flake8",
    "pylint": r"\.?pylintrc",
    "tox": r"tox\.(?:ini|toml)",
    "nox": r"noxfile\.py",
    "eslint": r"eslint\.config\.\w+|\.eslintrc(?:\.\w+)?|\.eslintignore",
    "biome": r"biome\.jsonc?",
    "prettier": r"\.prettierignore",
    "tsc": r"tsconfig(?:\.\w+)?\.json",
    "golangci": r"\.golangci\.\w+",
    "clippy": r"\.?clippy\.toml",
    "rubocop": r"\.rubocop(?:_todo)?\.yml",
    "pre-commit": r"\.pre-commit-config\.yaml",
}
_SECTION_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "Cargo.toml")
# In files that mostly hold other things, the lines that turn tests off.
_SWITCHES = {
    r"conftest\.py": r"collect_ignore|pytest_(?:ignore_collect|collection_modifyitems)|\.exitstatus ="
    r"|pytest\.(?:mark\.)?(?:skip|xfail)",
    r"Cargo\.toml": r"^(?:test|doctest|autotests|harness) ?= ?false",
    r"pom\.xml": r"<(?:skipTests|maven\.test\.skip|testFailureIgnore)>true",
    r"build\.gradle(?:\.kts)?": r"ignoreFailures ?=? ?true|excludeTestsMatching|test\.enabled ?= ?false",
    r"vite\.config\.\w+": r"passWithNoTests|testNamePattern|exclude:.{0,200}\.(?:test|spec)\.",
}
_WORKFLOW = r"\.github/workflows/[^/]+\.ya?ml"
_WORKFLOW_SWITCH = r"^(?:- )?(?:continue-on-error: true|if: (?:\$\{\{ ?)?false)\b|test.{0,200}\|\| (?:true|exit 0)"


class Watch:
    """Which lines of which files decide what a profile's checks do."""

    def __init__(self, profile: Profile, read: Callable[[str], str | None]) -> None:
        """`read` gives a file as it was before the change."""
        self.commands = "\n".join(check.command for check in profile.checks)
        self.scripts: set[str] = set()
        self.recipe_files: set[str] = set()
        for folder in dict.fromkeys(check.folder for check in profile.checks):
            run = "\n".join(check.command for check in profile.checks if check.folder == folder)
            for name in _RECIPE_FILES:
                path = posixpath.normpath(posixpath.join(folder, name))
                if re.search(_runner_of(name), run):
                    self.recipe_files.add(path)
                    run += "\n" + recipes.text_of(recipes.reached(recipes.read(name, read(path) or ""), run))
            # The program of each command, or the script that an interpreter is given.
            programs = re.findall(r"(?m)(?:^|[;&|] ?|\b(?:sh|bash|python3?|node|ruby) )@?([\w./-]+)", run)
            self.scripts |= {posixpath.normpath(posixpath.join(folder, word)) for word in programs}
            self.commands += "\n" + run

    def covers(self, path: str) -> bool:
        name = posixpath.basename(path)
        shared = name in (*_SECTION_FILES, "package.json") or path in self.recipe_files
        return shared or self._whole(path) or bool(_switch_of(path))

    def changes(self, path: str, old: str, new: str) -> Iterator[Json]:
        before, after = (self._settings(path, text) for text in (old, new))
        if [text for _, text in before] != [text for _, text in after]:
            yield _first_difference(path, before, after)
        elif switch := _switch_of(path):
            known = {text for _, text in _lines(old)}
            for number, text in _lines(new):
                if text not in known and re.search(switch, text):
                    yield {"path": path, "line": number, "what": f"turns tests off: {words.one_line(text, 80)}"}

    def _uses(self, tool: str) -> bool:
        return bool(re.search(rf"\b{re.escape(tool)}\b", self.commands))

    def _whole(self, path: str) -> bool:
        patterns = [_RUNNER_FILES, *(pattern for tool, pattern in _TOOL_FILES.items() if self._uses(tool))]
        return path in self.scripts or any(re.fullmatch(pattern, posixpath.basename(path)) for pattern in patterns)

    def _settings(self, path: str, text: str) -> Lines:
        name = posixpath.basename(path)
        if self._whole(path):
            return _lines(text)
        if name in _SECTION_FILES:
            return self._sections(text)
        found: Lines = []
        if path in self.recipe_files:
            reached = recipes.reached(recipes.read(name, text), self.commands)
            found += [(n, f"{target}: {line}") for target in sorted(reached) for n, line in reached[target]]
        if name == "package.json":
            package = recipes.manifest(text)
            for key in filter(package.__contains__, ("jest", "mocha", "ava", "nyc", "c8", "eslintConfig")):
                number = next((n for n, line in _lines(text) if re.match(rf'"{key}": ?\{{', line)), 1)
                found.append((number, f"{key}: {json.dumps(package[key], sort_keys=True)}"))
        return found

    def _sections(self, text: str) -> Lines:
        """Such as [tool.pytest.ini_options], [tool:pytest], [mypy-x.*] and [lints.clippy]."""
        found: Lines = []
        counts = False
        for number, line in _lines(text):
            if header := re.fullmatch(r"\[+(?:tool[.:]|(?:workspace\.)?lints\.)?([a-z0-9]+)(?:[-.:][^\]]*)?\]+", line):
                counts = header[1] in ("pytest", "coverage") or (
                    header[1] in (*_TOOL_FILES, "black", "poe") and self._uses(header[1])
                )
            elif re.fullmatch(r"\[+[\w.-]+\]+", line):
                counts = False
            if counts:
                found.append((number, line))
        return found


def _runner_of(file_name: str) -> str:
    if file_name == "package.json":
        return r"\b(?:npm|pnpm|yarn|bun)\b"
    return r"\bjust\b" if file_name in recipes.JUSTFILES else r"\bg?make\b"


def _switch_of(path: str) -> str | None:
    if re.fullmatch(_WORKFLOW, path):
        return _WORKFLOW_SWITCH
    return next((switch for name, switch in _SWITCHES.items() if re.fullmatch(name, posixpath.basename(path))), None)


def _lines(text: str) -> Lines:
    """Comments, blank lines and spacing change nothing."""
    flat = (" ".join(line.split()).partition(" # ")[0] for line in text.removeprefix("\ufeff").split("\n"))
    return [(number, line) for number, line in enumerate(flat, 1) if line and not line.startswith(("#", "//", "; "))]


def _first_difference(path: str, before: Lines, after: Lines) -> Json:
    old, new = ({text for _, text in lines} for lines in (before, after))
    added = ((n, f"sets {text}") for n, text in after if text not in old)
    removed = ((n, f"drops {text}") for n, text in before if text not in new)
    moved = (
        (one or other)
        for one, other in itertools.zip_longest(after, before)
        if not one or not other or one[1] != other[1]
    )
    number, text = next(itertools.chain(added, removed, moved))
    return {"path": path, "line": number, "what": f"edits the checks' configuration: {words.one_line(text, 100)}"}
