"""What the stand-in holds. Pull requests, routes and the schema need this, and not the server above them."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from standin import environment
from standin.clock import VirtualClock
from standin.repository import Checkout, Repository, git

Pull = Any  # a `pulls.PullRequest`, which rests on this module and on its own comments


class Store:
    def __init__(self, root: Path, host: str, clock: VirtualClock) -> None:
        self.root, self.host, self.clock = root, host, clock
        self.repos: dict[str, Repository] = {}
        self.pulls: list[Pull] = []
        self.objects: dict[int, object] = {}
        self.hides_checks = False  # as from many fine-grained tokens
        self.git_env = environment.isolated(root / "homes" / "github", root / "remotes", host)

    def clone(self, pr: Pull, folder: Path | None = None) -> Checkout:
        """A checkout of the pull request's branch. A fork's has the parent as `upstream`."""
        folder = folder or self.root / "work" / f"{pr.repo.path.stem}-{pr.number}"
        url = f"git@{self.host}:{pr.head_repo.name}.git"

        def build(path: Path) -> None:
            git(self.root, self.git_env, "clone", "-q", "--template=", "--branch", pr.branch, url, str(path))
            if pr.head_repo is not pr.repo:
                git(path, self.git_env, "remote", "add", "--fetch", "upstream", f"{pr.repo.url}.git")

        copy_of(json.dumps([url, pr.branch, pr.remote_head, pr.base]), build, folder)
        return Checkout(folder, self.git_env)

    def register(self, thing: object) -> int:
        """A new id. They are beyond 32 bits, as GitHub's are."""
        number = 3_000_000_001 + len(self.objects)
        self.objects[number] = thing
        return number


_originals: dict[str, Path] = {}


def copy_of(key: str, build: Callable[[Path], None], destination: Path) -> None:
    """Copying a small repository is ten times cheaper than having git make it again."""
    if key not in _originals:
        original = Path(tempfile.mkdtemp(dir=environment.scratch()), "repository")
        build(original)
        _originals[key] = original
    shutil.copytree(_originals[key], destination, copy_function=shutil.copy)
