"""Each kind of project: the files that mark it, its usual checks, and how its tools are started."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from sweeploop.verify.detection import python
from sweeploop.verify.detection.python import CanRun
from sweeploop.verify.profiles import DEFAULT_TIMEOUT
from sweeploop.verify.project.folder import Folder
from sweeploop.verify.project.following import Task

_COMPILING = 1200  # seconds
_NODE_LOCKS = {
    "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
}
_NODE_EXEC = {"pnpm": "pnpm exec", "yarn": "yarn", "bun": "bunx", "npm": "npx --no-install"}
_NODE_PACKAGES = {"tsc": "typescript", "_mocha": "mocha", "tsgo": "native-preview"}
_NODE_RUNTIMES = ("node", "bun", "deno")
_RUNS_ONCE = {"react-scripts test": "--watchAll=false", "ng test": "--watch=false"}
_HERE = ".\\" if sys.platform == "win32" else "./"


def _as_it_is(folder: Folder, command: str, can_run: CanRun) -> str | None:
    return command


class Stack(NamedTuple):
    name: str
    manifests: str  # a pattern for their names
    checks: Callable[[Folder, str], Iterable[str]]  # given the folder, and the text of what CI runs
    workspace: str = "(?!)"  # in a manifest, says that its checks cover the projects below it
    start: Callable[[Folder, str, CanRun], str | None] = _as_it_is  # None if it is not installed
    timeout: float = DEFAULT_TIMEOUT


def package_manager(folder: Folder) -> str:
    for place in folder.upwards():
        manifest = place.text("package.json")
        declared = re.findall(r'"packageManager": ?"(pnpm|yarn|bun|npm)\b', manifest)
        locked = [name for name, locks in _NODE_LOCKS.items() if place.has(*locks)]
        if declared or locked:
            return str([*declared, *locked][0])
    return "npm"


def node_script(task: Task) -> str:
    manager = package_manager(task.folder)
    words = [manager, "run", task.name]
    if task.name == "test" and manager != "bun":  # `bun test` is bun's own runner
        words.remove("run")
    text = " ".join(script.text for script in task.scripts)
    flags = [flag for watcher, flag in _RUNS_ONCE.items() if re.search(rf"\b{watcher}", text)]
    if flags and "--watch" not in text:
        if manager == "npm":
            words.append("--")
        words += flags
    return " ".join(words)


def node_installs(folder: Folder, command: str) -> bool:
    """Whether the lock file has the command's tool. Without a lock file to read, it may."""
    tool = command.split()[0]
    names = ("pnpm-lock.yaml", "yarn.lock", "bun.lock", "package-lock.json")
    lock = "".join(place.text(*names) for place in folder.upwards())
    return not lock.strip() or tool in _NODE_RUNTIMES or _NODE_PACKAGES.get(tool, tool) in lock


def _start_node(folder: Folder, command: str, can_run: CanRun) -> str | None:
    if command.split()[0] in _NODE_RUNTIMES:
        return command
    if node_installs(folder, command):
        return f"{_NODE_EXEC[package_manager(folder)]} {command}"
    return None


def _deno(folder: Folder, ci: str) -> Iterator[str]:
    if not folder.has("package.json"):
        yield from ("deno test --allow-all", "deno lint", "deno fmt --check")


def _rust(folder: Folder, ci: str) -> Iterator[str]:
    scope = " --workspace" if "[workspace]" in folder.text("Cargo.toml") else ""
    yield f"cargo test{scope}"
    yield f"cargo clippy{scope} --all-targets"
    if folder.has("rustfmt.toml", ".rustfmt.toml") or "cargo fmt" in ci:
        yield "cargo fmt --all --check"


def _go(folder: Folder, ci: str) -> Iterator[str]:
    if folder.path == "." or folder.matching(r"_test\.go$"):
        yield "go test ./..."
    if folder.has(*(f".golangci.{suffix}" for suffix in ("yml", "yaml", "toml", "json"))):
        yield "golangci-lint run"
    yield "go vet ./..."


def _ruby(folder: Folder, ci: str) -> Iterator[str]:
    if folder.matching(r"^spec/.*_spec\.rb$"):
        yield "rspec"
    elif folder.has("bin/rails"):
        yield "rails test"
    elif folder.has("Rakefile") and folder.matching(r"^test/.*\.rb$"):
        yield "rake test"
    if folder.has(".rubocop.yml"):
        yield "rubocop"


def _start_ruby(folder: Folder, command: str, can_run: CanRun) -> str | None:
    gems = folder.text("Gemfile", "Gemfile.lock", *folder.matching(r"^[^/]*\.gemspec$"))
    if command.startswith("rubocop") and "rubocop" not in gems:
        return None
    return f"bundle exec {command}"


def _php(folder: Folder, ci: str) -> Iterator[str]:
    if folder.has("tests/Pest.php"):
        yield "pest"
    elif folder.has("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"):
        yield "phpunit"
    if folder.has("phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"):
        yield "phpstan analyse"


def _start_php(folder: Folder, command: str, can_run: CanRun) -> str | None:
    package = command.split()[0].replace("phpcs", "php_codesniffer")
    if package == "phpunit" or f'/{package}"' in folder.text("composer.json", "composer.lock"):
        return f"composer exec -- {command}"
    return None


def _maven(folder: Folder, ci: str) -> Iterator[str]:
    if re.search(r"\bmvnw? .*\bverify\b", ci):
        yield "mvn verify"
    yield "mvn test"


def _gradle(folder: Folder, ci: str) -> Iterator[str]:
    if re.search(r"\bgradlew? .*(?<= )(?:check|build)\b", ci):
        yield "gradle check"
    yield "gradle test"


def _start_wrapper(folder: Folder, command: str, can_run: CanRun) -> str | None:
    program, _, arguments = command.partition(" ")
    wrapper = program.removesuffix("w") + "w"
    if folder.has(wrapper):
        return f"{_HERE}{wrapper} {arguments}"
    return command


def _dotnet(folder: Folder, ci: str) -> Iterator[str]:
    """The solution is named, since dotnet refuses to choose among several files."""
    own = folder.matching(r"^[^/]*\.slnx?$") or folder.matching(r"^[^/]*proj$")
    if folder.matching(r"(?i)(?:test|spec).*\.(?:cs|fs|vb)proj$"):
        yield f"dotnet test {shlex.quote(min(own, key=len))}".replace("'", '"')


def _cmake(folder: Folder, ci: str) -> Iterator[str]:
    lists = folder.text(*folder.matching(r"^(?:[^/]+/)?CMakeLists\.txt$"))
    has_tests = re.search(r"(?i)\benable_testing\b|\binclude ?\(CTest\)", lists)
    is_extension = folder.has("pyproject.toml", "setup.py", "package.json", "Cargo.toml")
    if has_tests and (not is_extension or "ctest" in ci):
        yield "ctest --output-on-failure"


def _start_cmake(folder: Folder, command: str, can_run: CanRun) -> str | None:
    build = "build/checks" if folder.matching("^build/") else "build"
    arguments = command.removeprefix("ctest")
    return f"cmake -B {build} && cmake --build {build} && ctest --test-dir {build}{arguments}"


def _dart(folder: Folder, ci: str) -> Iterator[str]:
    program = "flutter" if "sdk: flutter" in folder.text("pubspec.yaml") else "dart"
    if folder.matching(r"^test/.*_test\.dart$"):
        yield f"{program} test"
    yield f"{program} analyze"


def _always(*commands: str) -> Callable[[Folder, str], Iterable[str]]:
    return lambda folder, ci: commands


_NODE_WORKSPACE = r'"workspaces"|(?m:^packages:)'
_GRADLE_FILES = r"(?:build|settings)\.gradle(?:\.kts)?"
_DOTNET_FILES = r"[^/]+\.(?:slnx?|csproj|fsproj|vbproj)"
PYTHON = Stack("python", python.MANIFESTS, python.checks, python.WORKSPACE, python.start)
STACKS = (
    PYTHON,
    Stack("node", r"package\.json|pnpm-workspace\.yaml", _always(), _NODE_WORKSPACE, _start_node),
    Stack("deno", r"deno\.jsonc?", _deno, '"workspace"'),
    Stack("rust", r"Cargo\.toml", _rust, r"\[workspace\]", timeout=_COMPILING),
    Stack("go", r"go\.mod", _go),
    Stack("ruby", "Gemfile", _ruby, start=_start_ruby),
    Stack("php", r"composer\.json", _php, start=_start_php),
    Stack("maven", r"pom\.xml", _maven, "<modules>", _start_wrapper, _COMPILING),
    Stack("gradle", _GRADLE_FILES, _gradle, r"\binclude\b", _start_wrapper, _COMPILING),
    Stack("dotnet", _DOTNET_FILES, _dotnet, "^", timeout=_COMPILING),
    Stack("cmake", r"CMakeLists\.txt", _cmake, "^", _start_cmake, _COMPILING),
    Stack("elixir", r"mix\.exs", _always("mix test", "mix format --check-formatted"), "apps_path"),
    Stack("swift", r"Package\.swift", _always("swift test"), timeout=_COMPILING),
    Stack("dart", r"pubspec\.yaml", _dart),
)
