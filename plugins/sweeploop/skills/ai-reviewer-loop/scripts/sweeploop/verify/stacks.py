"""The checks of one project, by its language and the runner that it really uses. Nothing here runs anything."""

from __future__ import annotations

import posixpath
import re
import shutil
import sys
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from sweeploop import files
from sweeploop.verify import recipes

Commands = dict[str, str]  # by kind: tests, lint, types, format or build

# The names that targets and scripts go by, best first. `format` and `fmt` rewrite files, so they are not here.
_NAMES = {
    "tests": ("test", "tests", "test:ci", "test:run", "test:unit", "test-unit", "unit"),
    "lint": ("lint", "lint:check", "lint-check", "lint:ci", "vet", "clippy"),
    "types": ("typecheck", "type-check", "check-types", "check:types", "types", "mypy", "tsc"),
    "format": ("format:check", "format-check", "fmt:check", "fmt-check", "check-format", "prettier:check"),
}
_NO_CHECK = r"no test specified|--(?:fix|write|watch(?:All)?)(?![\w=-])|\bvitest (?:watch|dev)\b"
PYTHON_TEST = r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests)\.py$"
_PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini")
_PYTHON_NEEDS = ("setup.py", "Pipfile", "requirements.txt", "requirements-dev.txt", "requirements-test.txt")


class Folder(NamedTuple):
    root: Path
    path: str  # "." for the top
    known: Collection[str]  # every file of the checkout
    env: Mapping[str, str]

    def has(self, *names: str) -> bool:
        return any(self._join(name) in self.known for name in names)

    def text(self, *names: str) -> str:
        found = filter(None, (files.inside(self.root, self._join(name)) for name in names if self.has(name)))
        return "\n".join(file.read_text(encoding="utf-8-sig", errors="replace") for file in found)

    def matching(self, pattern: str) -> list[str]:
        prefix = "" if self.path == "." else f"{self.path}/"
        inside = (path[len(prefix) :] for path in self.known if path.startswith(prefix))
        return sorted(path for path in inside if re.search(pattern, path))

    def upwards(self) -> list[Folder]:
        """This folder and those above it, where a workspace keeps its lock file."""
        parent = [] if self.path == "." else self._replace(path=posixpath.dirname(self.path) or ".").upwards()
        return [self, *parent]

    def can_run(self, program: str) -> bool:
        local = self.root / self.path / program
        return bool(shutil.which(str(local) if re.search(r"[/\\]", program) else program, path=self.env.get("PATH")))

    def _join(self, name: str) -> str:
        return name if self.path == "." else f"{self.path}/{name}"


class Stack(NamedTuple):
    name: str
    manifests: tuple[str, ...]
    commands: Callable[[Folder], Commands]
    workspace: str = "(?!)"  # in a manifest, says that its commands cover the projects below it


class Target(NamedTuple):
    command: str
    body: str  # all that it runs


def targets(folder: Folder) -> dict[str, Target]:
    """A justfile's or Makefile's checks, by kind."""
    for program, names in (("just", recipes.JUSTFILES), ("make", recipes.MAKEFILES)):
        found = recipes.read(names[0], folder.text(*names))
        chosen = _choose(found)
        if "tests" not in chosen and "check" in found:
            chosen["tests" if re.search("test", _body(found, "check")) else "check"] = "check"
        if chosen:
            return {kind: Target(f"{program} {name}", _body(found, name)) for kind, name in chosen.items()}
    return {}


def _body(found: recipes.Recipes, name: str) -> str:
    return recipes.text_of(recipes.reached(found, name))


def _choose(found: recipes.Recipes) -> dict[str, str]:
    def usable(name: str) -> bool:
        return name in found and not found[name][0][1].startswith("=") and not re.search(_NO_CHECK, _body(found, name))

    return {kind: name for kind, names in _NAMES.items() if (name := next(filter(usable, names), None))}


def _python(folder: Folder) -> Commands:
    settings = folder.text(*_PYTHON_SETTINGS)
    test_files = _python_tests(folder, settings)
    wants_pytest = "pytest" in settings + folder.text(*_PYTHON_NEEDS) or folder.has("pytest.ini", "conftest.py")

    def configured(tool: str, *own_files: str) -> bool:
        return bool(re.search(rf"(?m)^\[(?:tool[.:])?{tool}[.\]]", settings)) or folder.has(*own_files)

    found = {}
    if test_files and not wants_pytest and folder.has("manage.py"):
        found["tests"] = "python manage.py test"
    elif test_files and not wants_pytest and all("TestCase" in folder.text(path) for path in test_files[:20]):
        top, nested, _ = test_files[0].partition("/")
        start = f" -s {top}" if nested and top in ("test", "tests") and not folder.has(f"{top}/__init__.py") else ""
        found["tests"] = f"python -m unittest discover{start}"
    elif test_files:
        found["tests"] = "pytest"
    if configured("ruff", "ruff.toml", ".ruff.toml"):
        found["lint"] = "ruff check ."
    elif configured("flake8", ".flake8"):
        found["lint"] = "flake8"
    if configured("mypy", "mypy.ini", ".mypy.ini"):
        scoped = re.search(r"(?m)^(?:files|packages) *=", settings + "\n" + folder.text("mypy.ini", ".mypy.ini"))
        found["types"] = "mypy" if scoped else "mypy ."
    elif configured("pyright", "pyrightconfig.json"):
        found["types"] = "pyright"
    if configured(r"ruff\.format") or "ruff-format" in folder.text(".pre-commit-config.yaml"):
        found["format"] = "ruff format --check ."
    elif configured("black"):
        found["format"] = "black --check ."
    return {kind: _in_environment(folder, command) for kind, command in found.items()}


def _python_tests(folder: Folder, settings: str) -> list[str]:
    """Those of a project further down are its own, unless this is its workspace."""
    below = [] if re.search(PYTHON.workspace, settings) else folder.matching(r"/(?:pyproject\.toml|setup\.py)$")
    others = tuple(f"{posixpath.dirname(path)}/" for path in below)
    return [path for path in folder.matching(PYTHON_TEST) if not path.startswith(others)]


def _in_environment(folder: Folder, command: str) -> str:
    tool = command.split()[0]
    for place in folder.upwards():
        project = place.text("pyproject.toml")
        for runner, lock in (("uv", "uv.lock"), ("poetry", "poetry.lock"), ("pdm", "pdm.lock"), ("pipenv", "Pipfile")):
            if place.has(lock) or re.search(rf"(?m)^\[tool\.{runner}[.\]]", project):
                extra = _uv_extra(folder.text("pyproject.toml"), tool) if runner == "uv" else ""
                return f"{runner} run {extra}{command}"
    as_module = command.removeprefix("python ") if tool == "python" else f"-m {command}"
    for name in (".venv", "venv"):
        python = f"{name}\\Scripts\\python.exe" if sys.platform == "win32" else f"{name}/bin/python"
        if folder.can_run(python) and (tool == "python" or folder.can_run(python.replace("python", tool))):
            return f"{python} {as_module}"
    if tool != "python" and folder.can_run(tool):
        return command
    return f"{'python' if sys.platform == 'win32' else 'python3'} {as_module}"


def _uv_extra(project: str, tool: str) -> str:
    """uv installs the `dev` group by itself, but not an extra or another group that holds the tool."""
    flags = {"[project.optional-dependencies]": "--extra", "[dependency-groups]": "--group"}
    flag, name, holders = None, "", []
    for line in project.splitlines():
        if line.startswith("["):
            flag = flags.get(line.strip())
        elif key := re.match(r"([\w-]+) *=", line):
            name = key[1]
        if flag and tool != "python" and re.search(rf"[\"']{tool}(?![\w-])", line):
            holders.append(f"{flag} {name} ")
    return "" if "--group dev " in holders else next(iter(holders), "")


def _node(folder: Folder) -> Commands:
    scripts = recipes.read("package.json", folder.text("package.json"))
    chosen = _choose(scripts)
    if "build" in scripts and "types" not in chosen:
        chosen["build"] = "build"
    manager = _package_manager(folder)
    # `bun test` is bun's own runner, and not the script.
    short = {"test": f"{manager} test"} if manager != "bun" else {}
    return {kind: short.get(name, f"{manager} run {name}") for kind, name in chosen.items()}


def _package_manager(folder: Folder) -> str:
    locks = {
        "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
        "yarn": ("yarn.lock",),
        "bun": ("bun.lock", "bun.lockb"),
        "npm": ("package-lock.json", "npm-shrinkwrap.json"),
    }
    for place in folder.upwards():
        declared = str(recipes.manifest(place.text("package.json")).get("packageManager")).partition("@")[0]
        if found := declared if declared in locks else next((name for name in locks if place.has(*locks[name])), None):
            return found
    return "npm"


def _rust(folder: Folder) -> Commands:
    scope = " --workspace" if "[workspace]" in folder.text("Cargo.toml") else ""
    found = {"tests": f"cargo test{scope}", "lint": f"cargo clippy{scope} --all-targets"}
    return found | ({"format": "cargo fmt --all --check"} if folder.has("rustfmt.toml", ".rustfmt.toml") else {})


def _go(folder: Folder) -> Commands:
    golangci = folder.has(*(f".golangci.{suffix}" for suffix in ("yml", "yaml", "toml", "json")))
    return {"tests": "go test ./...", "lint": "golangci-lint run" if golangci else "go vet ./..."}


def _ruby(folder: Folder) -> Commands:
    found = {"lint": "bundle exec rubocop"} if folder.has(".rubocop.yml") else {}
    if folder.matching(r"_spec\.rb$"):
        return {"tests": "bundle exec rspec"} | found
    return ({"tests": "bundle exec rake test"} if folder.matching(r"^test/.*\.rb$") else {}) | found


def _wrapped(program: str, wrapper: str) -> Callable[[Folder], Commands]:
    start = "" if sys.platform == "win32" else "./"
    return lambda folder: {"tests": f"{start + wrapper if folder.has(wrapper) else program} test"}


PYTHON = Stack("python", (*_PYTHON_SETTINGS, *_PYTHON_NEEDS, "pytest.ini", "manage.py"), _python, r"uv\.workspace\]")
STACKS = (
    PYTHON,
    Stack("node", ("package.json", "pnpm-workspace.yaml"), _node, r'"workspaces"|(?m:^packages:)'),
    Stack("rust", ("Cargo.toml",), _rust, r"\[workspace\]"),
    Stack("go", ("go.mod",), _go),
    Stack("ruby", ("Gemfile",), _ruby),
    Stack("maven", ("pom.xml",), _wrapped("mvn", "mvnw"), "<modules>"),
    Stack(
        "gradle",
        ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
        _wrapped("gradle", "gradlew"),
        r"\binclude\b",
    ),
)
