"""Lets a clone use a checkout's installed dependencies, but never that checkout's own code."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sweeploop import clones, process
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.verify import kinds
from sweeploop.verify.profiles import LocalCheck

_LARGEST_COPY = 1_000_000  # of a file among dependencies; a larger one is linked
_MOST_BYTES, _MOST_FILES = 200_000_000, 20_000  # of any other ignored folder
_MOST_NEIGHBOURS = 1000
_OPENED = r"@.*|\.bin"  # like Composer's folders, they may lead to the project's own code
_PYTHON_STARTUP = Path(__file__).with_name("python_startup")
# These keep an environment elsewhere, under a name that depends on the project's folder.
_ENVIRONMENT_OF = {"poetry": ("env", "info", "--path"), "pipenv": ("--venv",)}
# The files of a Python environment in which an installer writes where the project is.
_POINTERS = ("*.pth", "*.egg-link", "*editable*.py", "*.dist-info/direct_url.json", "*.dist-info/RECORD")
_PACKAGE_FOLDERS = ("lib/*/site-packages", "Lib/site-packages")
# pnpm installs before it runs a script in a new folder, and would do so through the link to the user's packages.
_PNPM = {"verify_deps_before_run": "false", "virtual_store_dir": "node_modules/.own", "confirm_modules_purge": "false"}


class Redirection(NamedTuple):
    """From other checkouts of the project to the one in which the checks run."""

    origins: Sequence[Path]
    target: Path
    lender: Path | None  # whose dependencies the target borrows

    @classmethod
    def to(cls, git: Git, target: Path) -> Redirection:
        """From this checkout, its other worktrees, and the checkout that it is a clone of."""
        listed = git.text("worktree", "list", "--porcelain").splitlines()
        found = [Path(line[len("worktree ") :]) for line in listed if line.startswith("worktree ")]
        installed_in = clones.source_of(git) or git.root
        origins = sorted({git.root, installed_in, *found} - {target}, key=lambda path: -len(path.parts))
        return cls(origins, target, None if installed_in == target else installed_in)

    def path(self, path: Path) -> Path:
        """The same place in the target, unless it is among the dependencies."""
        for origin in self.origins:
            if path.is_relative_to(self.target) and not origin.is_relative_to(self.target):
                continue
            if path.is_relative_to(origin):
                inner = path.relative_to(origin)
                is_borrowed = kinds.dependency_folder(origin, inner.as_posix())
                return path if is_borrowed else self.target / inner
        return path

    def text(self, text: str) -> str:
        """A command, or a list of folders."""
        if not self.origins:
            return text
        starts = "|".join(re.escape(str(origin)) for origin in self.origins)
        paths = rf"""(?<![\w./-])(?:{starts})(?![\w.-])[^\s"':;&|)]*"""
        return re.sub(paths, lambda found: str(self.path(Path(found[0]))), text)

    def env(self, env: Mapping[str, str]) -> dict[str, str]:
        """Under which search paths and Python's editable installs lead to the target."""
        if not self.origins:
            return dict(env)
        found = dict(env)
        for name in env:
            if re.search(r"(?:PATH|LIB|^PWD)$", name):
                found[name] = self.text(env[name])
        python_path = [str(_PYTHON_STARTUP), found.get("PYTHONPATH", "")]
        found["PYTHONPATH"] = os.pathsep.join(filter(None, python_path))
        found["SWEEPLOOP_CHECKOUTS"] = os.pathsep.join(map(str, [self.target, *self.origins]))
        return found


def borrow(source: Git, target: Path, paths: Iterable[str] | None = None) -> None:
    """Give a clone these ignored paths of `source`, or all of them.

    Dependencies are linked. The rest is copied, so that checks cannot spoil the user's builds.
    """
    redirection = Redirection.to(source, target)
    for path in source.survey().ignored if paths is None else paths:
        folder = kinds.dependency_folder(source.root, path)
        try:
            if folder and not (target / folder).exists():
                _mirror(source.root / folder, target / folder, redirection)
            elif folder:
                _mirror(source.root / path, target / path, redirection)
            elif not kinds.is_cache(path) and _is_worth_copying(source.root / path):
                _copy(source.root / path, target / path, redirection)
        except OSError as error:
            if folder:
                raise UsageError(
                    "cannot_isolate",
                    f"The checks must run on the commit alone, but {path} cannot be lent to it: {error}.",
                    "Commit, stash or ignore what the folder holds beyond the commit, and run them again.",
                ) from error


def link_neighbours(source: Path, target: Path) -> None:
    """For dependencies such as `../library`. The target must be alone in its parent folder."""
    with contextlib.suppress(OSError):
        for neighbour in itertools.islice(source.parent.iterdir(), _MOST_NEIGHBOURS):
            if neighbour != source and not neighbour.name.startswith(".") and neighbour.is_dir():
                _link(target.parent / neighbour.name, neighbour, is_folder=True)


def tool_settings(into: Redirection, check: LocalCheck, env: Mapping[str, str]) -> dict[str, str]:
    """Variables with which a check's tools use what the lender has installed, and leave it
    alone.
    """
    if into.lender is None:
        return {}
    source, folder, settings = into.lender / check.folder, into.target / check.folder, {}
    if _is_borrowed(folder / ".venv") or _is_borrowed(into.target / ".venv"):
        settings["UV_NO_SYNC"] = "1"  # or uv would install the clone into the user's environment
    if any((place / "node_modules" / ".pnpm").is_symlink() for place in (folder, *folder.parents)):
        settings |= {f"{reader}_config_{name}": _PNPM[name] for reader in ("npm", "pnpm") for name in _PNPM}
    if (source / "target" / "CACHEDIR.TAG").exists() and "CARGO_TARGET_DIR" not in env:
        settings["CARGO_TARGET_DIR"] = str(source / "target" / "sweeploop")
    if "VIRTUAL_ENV" not in env:
        found = _environment(check.command, folder, env) or _environment(check.command, source, env)
        if found:
            settings["VIRTUAL_ENV"] = found
    return settings


def give_back(into: Redirection, check: LocalCheck, env: Mapping[str, str]) -> None:
    """A check that installs the project, as `uv sync` does, leaves the lender's environment leading to the clone."""
    if into.lender is None:
        return
    environments = [place / name for place in {into.target, into.target / check.folder} for name in (".venv", "venv")]
    environments += [Path(env[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if env.get(name)]
    patterns = ["bin/*", *(f"{folder}/{name}" for folder in _PACKAGE_FOLDERS for name in _POINTERS)]
    for environment, pattern in itertools.product(environments, patterns):
        for file in environment.glob(pattern):
            with contextlib.suppress(OSError):
                _repoint(file, into.target, into.lender)


def _repoint(file: Path, clone: Path, lender: Path) -> None:
    is_the_clones = file.parent.resolve().is_relative_to(clone)
    if is_the_clones or file.is_symlink() or kinds.size(file) > _LARGEST_COPY:
        return
    content, mode = file.read_bytes(), file.stat().st_mode
    if bytes(clone) in content:
        file.unlink()  # it may be a hard link into the installer's cache
        file.write_bytes(content.replace(bytes(clone), bytes(lender)))
        file.chmod(mode)


def _is_borrowed(environment: Path) -> bool:
    return not (environment / "lib").resolve().is_relative_to(environment.parent.resolve())


def _environment(command: str, folder: Path, env: Mapping[str, str]) -> str | None:
    """The one that the command's tool has for a project's folder."""
    for tool, question in _ENVIRONMENT_OF.items():
        if tool in command.split() and process.which(tool, env) and folder.is_dir():
            done = process.run([tool, *question], cwd=folder, env=env, timeout=60)
            if not done.code:
                return done.text.strip()
    return None


def _mirror(folder: Path, copy: Path, redirection: Redirection) -> None:
    """A real folder of links, so that emptying it, as `npm ci` does, removes only the links."""
    if os.path.lexists(copy):
        return
    if not folder.is_dir():
        _copy(folder, copy, redirection)
        return
    copy.mkdir(parents=True)
    for entry in folder.iterdir():
        real = Path(os.path.realpath(entry))
        is_link = real != Path(os.path.realpath(folder)) / entry.name
        is_composers = folder.name == "vendor" and (folder / "composer").is_dir()
        if entry.is_dir() and not is_link and (is_composers or re.fullmatch(_OPENED, entry.name)):
            _mirror(entry, copy / entry.name, redirection)
        elif is_link:
            _link(copy / entry.name, redirection.path(real), entry.is_dir())
        elif entry.is_file() and kinds.size(entry) <= _LARGEST_COPY:
            shutil.copy2(entry, copy / entry.name)
        else:
            _link(copy / entry.name, entry, entry.is_dir())


def _link(link: Path, to: Path, is_folder: bool) -> None:
    """Windows allows symbolic links only in developer mode."""
    if sys.platform != "win32":
        link.symlink_to(to)
    elif is_folder:
        import _winapi

        _winapi.CreateJunction(str(to), str(link))
    else:
        shutil.copy2(to, link)


def _copy(original: Path, copy: Path, redirection: Redirection) -> None:
    if os.path.lexists(copy):
        return
    copy.parent.mkdir(parents=True, exist_ok=True)
    if original.is_symlink():
        _link(copy, redirection.path(Path(os.path.realpath(original))), original.is_dir())
    elif original.is_dir():
        shutil.copytree(original, copy, symlinks=True)
    else:
        shutil.copy2(original, copy)


def _is_worth_copying(original: Path) -> bool:
    """Not another checkout, anything huge, or a build that is tied to its folder or keeps stale files."""
    size, count = kinds.size(original), 0
    for folder, folders, names in os.walk(original):
        if {".git", "CMakeCache.txt", "CACHEDIR.TAG", "maven-status"} & {*folders, *names}:
            return False
        count += len(names)
        size += sum(kinds.size(Path(folder, name)) for name in names)
        if count > _MOST_FILES or size > _MOST_BYTES:
            return False
    return size <= _MOST_BYTES
