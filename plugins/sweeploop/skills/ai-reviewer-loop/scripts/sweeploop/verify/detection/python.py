"""A Python project's checks, and how to start a tool in its environment."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Callable, Iterator

from sweeploop.verify.project import formats
from sweeploop.verify.project.folder import Folder

CanRun = Callable[[Folder, str], bool]

TEST_FILE = r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests)\.py$"
MANIFESTS = (
    r"pyproject\.toml|setup\.(?:cfg|py)|(?:tox|pytest)\.ini|Pipfile|manage\.py"
    r"|requirements[\w-]*\.txt"
)
WORKSPACE = r"uv\.workspace\]"
_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini")
_LOCKS = {"uv": "uv.lock", "poetry": "poetry.lock", "pdm": "pdm.lock", "pipenv": "Pipfile"}
_MANAGER_TABLE = r"(?m)^\[tool\.(uv|poetry|pdm)(?!\.build|\.version)[.\]]"
_REQUIREMENTS = r"^(?:requirements/[^/]*|[^/]*requirements[^/]*)\.(?:txt|in)$"
_PYTHON, _VENV_PROGRAM = "python3", "{}/bin/{}"
if sys.platform == "win32":
    _PYTHON, _VENV_PROGRAM = "python", "{}\\Scripts\\{}.exe"


def checks(folder: Folder, ci: str) -> Iterator[str]:
    """`ci` is all that CI runs, and the settings of the programs that it leaves that to."""
    settings = folder.text(*_SETTINGS)

    def has_settings(tool: str, *own_files: str) -> bool:
        table = re.search(rf"(?m)^\[(?:tool[.:])?{tool}[.\]]", settings)
        return bool(table) or folder.has(*own_files)

    hatch = folder.text("pyproject.toml", "hatch.toml")
    files = _test_files(folder, settings)
    if files and ("envs.hatch-test" in hatch or "hatch test" in ci):
        yield "hatch test"
    elif files or "testpaths" in settings + folder.text("pytest.ini"):
        yield _tests(folder, settings, files)
    if "envs.hatch-static-analysis" in hatch:
        yield "hatch fmt --check"
    if has_settings("ruff", "ruff.toml", ".ruff.toml") or "ruff" in ci:
        yield "ruff check ."
    if has_settings("flake8", ".flake8"):
        yield "flake8"
    if has_settings("mypy", "mypy.ini", ".mypy.ini"):
        yield f"mypy {_what_mypy_reads(folder)}".strip()
    if has_settings("pyright", "pyrightconfig.json"):
        yield "pyright"
    if has_settings(r"ruff\.format") or re.search(r"\bruff[ -]format\b", ci):
        yield "ruff format --check ."
    if has_settings("black") or "psf/black" in ci:
        yield "black --check ."


def start(folder: Folder, command: str, can_run: CanRun) -> str | None:
    """The command in the project's environment. None if the project does not install its tool."""
    tool = command.split()[0]
    if tool == "hatch":
        return command
    ruff = folder.text("pyproject.toml", "ruff.toml", ".ruff.toml")
    if re.search(r"(?m)^fix *= *true", ruff) and "--no-fix" not in command:
        command = re.sub(r"^ruff check\b", "ruff check --no-fix", command)
    is_needed = tool in ("python", "pytest")  # the tests are worth a try in any case
    runner = manager(folder)
    if runner == "uv":
        flag = _uv_flag(folder, tool)
        if flag is not None:
            return f"uv run {flag}{command}"
        lock = "".join(place.text("uv.lock") for place in folder.upwards())
        if tool == "pytest" and lock and '"pytest"' not in lock:
            return f"uv run --with pytest {command}"
        return f"uv run {command}" if is_needed else None
    is_installed = is_needed or _is_declared(folder, tool)
    if runner:
        return f"{runner} run {command}" if is_installed else None
    arguments = f"-m {command}".removeprefix("-m python ")
    for name in (".venv", "venv"):
        if can_run(folder, _VENV_PROGRAM.format(name, tool)):
            return f"{_VENV_PROGRAM.format(name, 'python')} {arguments}"
    if tool != "python" and can_run(folder, tool):
        return command
    return f"{_PYTHON} {arguments}" if is_installed else None


def manager(folder: Folder) -> str | None:
    """What keeps the project's environment. A lock file says more than a table of settings."""
    for place in folder.upwards():
        locked = [name for name, lock in _LOCKS.items() if place.has(lock)]
        named = re.findall(_MANAGER_TABLE, place.text("pyproject.toml"))
        if locked or named:
            return str([*locked, *named][0])
    return None


def _tests(folder: Folder, settings: str, files: list[str]) -> str:
    has_settings = "pytest" in settings or folder.has("pytest.ini", "conftest.py")
    if has_settings or _is_declared(folder, "pytest") or not files:
        return "pytest"
    if folder.has("manage.py"):
        return "python manage.py test"
    if all("TestCase" in folder.text(path) for path in files[:20]):
        top = files[0].partition("/")[0]
        is_bare_folder = top in ("test", "tests") and not folder.has(f"{top}/__init__.py")
        if is_bare_folder:
            return f"python -m unittest discover -s {top}"
        return "python -m unittest discover"
    return "pytest"


def _test_files(folder: Folder, settings: str) -> list[str]:
    """Those of a project further down are its own, unless this workspace sets up pytest."""
    below = folder.matching(r"/(?:pyproject\.toml|setup\.py)$")
    others = tuple(f"{posixpath.dirname(path)}/" for path in below)
    files = folder.matching(TEST_FILE)
    if re.search(WORKSPACE, settings) and "pytest" in settings:
        return files
    return [path for path in files if not path.startswith(others)]


def _what_mypy_reads(folder: Folder) -> str:
    settings = folder.text(*_SETTINGS, "mypy.ini", ".mypy.ini")
    for entry in formats.toml(settings):
        if entry.keys[-2:] in (("mypy", "files"), ("mypy", "packages")):
            return ""
    if folder.matching(r"^src/.*\.py$"):
        return "src"
    packages = folder.matching(r"^(?!tests?/|docs?/|examples?/|scripts/)\w+/__init__\.py$")
    return " ".join(map(posixpath.dirname, packages)) or "."


def _is_declared(folder: Folder, tool: str) -> bool:
    """As a requirement, or in a lock file. A table of settings installs nothing."""
    names = ["pyproject.toml", "setup.cfg", "setup.py", *_LOCKS.values()]
    text = folder.text(*names, *folder.matching(_REQUIREMENTS))
    requirement = rf"""(?im)(?:^ *|[\[,=] ?)["']?{tool}(?: *(?:[=<>~;]+ ?["'{{\d*p]|\[)|["']|$)"""
    return any(not found.startswith(f"[{tool}") for found in re.findall(requirement, text))


def _uv_flag(folder: Folder, tool: str) -> str | None:
    """What makes `uv run` install a tool: nothing, a group or an extra. None if nothing does."""
    lists: dict[str, list[str]] = {}
    usual = ["--group dev ", ""]
    for _, keys, text in formats.toml(folder.text("pyproject.toml")):
        if keys[0] == "dependency-groups":
            lists[f"--group {keys[-1]} "] = formats.strings(text)
        elif keys[:2] == ("project", "optional-dependencies"):
            lists[f"--extra {keys[-1]} "] = formats.strings(text)
        elif keys in (("project", "dependencies"), ("tool", "uv", "dev-dependencies")):
            lists.setdefault("", []).extend(formats.strings(text))
        elif keys == ("tool", "uv", "default-groups"):
            usual = [*(f"--group {name} " for name in formats.strings(text)), ""]
    for flag in usual:  # which grows by the groups that those include
        included = {f"--group {name} " for name in lists.get(flag, [])}
        usual += included.intersection(lists).difference(usual)
    holders = [flag for flag, names in lists.items() if _installs(names, tool)]
    if set(holders) & set(usual):
        return ""
    return min(holders, key=lambda flag: not re.search("test|dev|lint|typ", flag), default=None)


def _installs(requirements: list[str], tool: str) -> bool:
    """A plugin of pytest brings pytest."""
    pattern = "pytest" if tool == "pytest" else rf"{tool}(?![\w-])"
    return any(re.match(pattern, requirement) for requirement in requirements)
