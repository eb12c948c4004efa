"""What a file's name says about it: installed, cached, reported or built."""

from __future__ import annotations

import re
from pathlib import Path

_CACHE = (
    r"(?:^|/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis|\.[tn]ox|\.nyc_output"
    r"|\.turbo|\.gradle|\.cache)/"
    r"|(?:^|/)\.(?:coverage(?:\.[^/]*)?|eslintcache|phpunit\.result\.cache|DS_Store)$"
    r"|\.(?:pyc|tsbuildinfo|sw[op])$"
)
_REPORT = (
    r"(?i)(?:^|/)(?:htmlcov|lcov-report|test-results|playwright-report|[\w.-]+\.egg-info)/"
    r"|(?:^|/)(?:coverage|lcov|clover|junit|test-re)[\w.-]{0,80}\.(?:xml|json|info|out)$"
    r"|\.(?:log|lcov|trx)$|(?:^|/)cover\.out$"
)
_BUILT = r"(?:^|/)(?:dist|build|_build|out|target|obj|coverage|\.(?:next|nuxt|svelte-kit|build))/"
_INSTALLED = r"(?:^|/)(?:node_modules|\.?venv)(?:/|$)"
# A project may commit these, or keep its own code under such a name.
_INSTALLED_IF_IGNORED = ("vendor", "deps", "Pods", "bower_components", ".bundle", ".yarn", ".pixi")


def is_cache(path: str) -> bool:
    """No check's result depends on one."""
    return bool(re.search(_CACHE, path))


def is_output(path: str) -> bool:
    """A cache, or named like a check's report. One of the latter could still be a fixture."""
    return is_cache(path) or bool(re.search(_REPORT, path))


def is_built(path: str) -> bool:
    return bool(re.search(_BUILT, path))


def is_installed(path: str) -> bool:
    return bool(re.search(_INSTALLED, path))


def dependency_folder(root: Path, ignored: str) -> str | None:
    """The folder of installed dependencies that an ignored path is, or lies in."""
    parts = ignored.rstrip("/").split("/")
    for depth, name in enumerate(parts, 1):
        folder = "/".join(parts[:depth])
        is_environment = (root / folder / "pyvenv.cfg").exists()
        if is_environment or is_installed(name) or name in _INSTALLED_IF_IGNORED:
            return folder
    return None


def stamp(file: Path) -> str:
    """Changes whenever the file is written; empty if it is missing."""
    try:
        found = file.lstat()
    except OSError:
        return ""
    return f"{found.st_size} {found.st_mtime_ns}"


def written_at(file: Path) -> float:
    try:
        return file.lstat().st_mtime
    except OSError:
        return 0


def size(file: Path) -> int:
    try:
        return file.lstat().st_size
    except OSError:
        return 0
