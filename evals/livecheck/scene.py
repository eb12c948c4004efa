"""The branch, clone and pull request that the live check makes, and takes away again."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from sweeploop import cli, config, files
from sweeploop.context import Context
from sweeploop.errors import SweeploopError
from sweeploop.git import Git
from sweeploop.github import snapshot, transport
from sweeploop.github.client import Refused
from sweeploop.model import Json, PullRef, Snapshot, Thread
from sweeploop.remotes import Remote

T = TypeVar("T")
PATIENCE = 90  # seconds for GitHub to show what it works out in the background
CODE = '''\
"""A file of sweeploop's live check. It is never merged."""


def read(path):
    with open(path) as file:
        return file.read()


def mean(numbers):
    total = sum(numbers)
    return total / len(numbers)
'''
_TOKEN_HELPER = '!f() { echo username=x-access-token; echo "password=$SWEEPLOOP_LIVE_TOKEN"; }; f'


class Contradicted(Exception):
    """GitHub did something else than the stand-in does."""


class NotChecked(Exception):
    pass


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise Contradicted(f"{what}: expected {expected!r}, found {found!r}")


class Scene:
    """sweeploop runs here with settings and a ledger of its own, so the user's are neither read nor changed."""

    def __init__(self, outer: Context, place: Remote, login: str, folder: Path, reviewer: str | None = None) -> None:
        self.outer, self.place, self.login, self.folder = outer, place, login, folder
        self.client, self.clock = outer.github(place.host), outer.clock
        self.repo = f"repos/{place.repo}"
        self.branch = f"sweeploop-live-{os.urandom(4).hex()}"
        self.file = f"{self.branch.replace('-', '_')}.py"
        self.env = self._environment()
        self.git = Git(folder / "clone", self.env)
        self.ref: PullRef | None = None
        self.reviewer = reviewer
        self._may_have_pushed = False

    def open(self, base: str) -> None:
        self.clone()
        self.git.text("checkout", "-q", "-b", self.branch)
        self.commit(CODE, "Add a file for the live check")
        self._may_have_pushed = True
        self.git.text("push", "-q", "--set-upstream", "origin", self.branch)
        about = "Opened by `evals/live.py` of sweeploop, which closes it again. Do not merge it."
        request = {"title": "sweeploop's live check", "body": about, "head": self.branch, "base": base}
        number = self.client.write("POST", f"{self.repo}/pulls", request)["number"]
        self.ref = PullRef(self.place.host, self.place.repo, number)

    def clone(self) -> None:
        """git signs in as the API does, and its token stays in the environment."""
        uses_gh = isinstance(self.client.transport, transport.Gh)
        helper = "!gh auth git-credential" if uses_gh else _TOKEN_HELPER
        settings = [
            "credential.helper=",
            f"credential.https://{self.place.host}.helper={helper}",
            "user.name=sweeploop live check",
            "user.email=live-check@example.invalid",
            "commit.gpgsign=false",
            "core.hooksPath=.git/hooks",
        ]
        url = f"https://{self.place.host}/{self.place.repo}.git"
        options = [f"--config={setting}" for setting in settings]
        Git(self.folder, self.env).text("clone", "-q", "--template=", *options, url, "clone")

    def clean_up(self) -> list[str]:
        """Returns what is left for a person to remove. Each step is tried whatever became of the other."""
        left = []
        if self.ref:
            try:
                self.client.write("PATCH", self.pull, {"state": "closed"}, repeatable=True)
            except SweeploopError as error:
                left.append(f"Close {self.ref.url}: {error.message}")
        if self._may_have_pushed:
            try:
                if self.git.text("ls-remote", "origin", f"refs/heads/{self.branch}"):
                    self.git.text("push", "-q", "origin", "--delete", self.branch)
            except SweeploopError as error:
                left.append(f"Delete the branch {self.branch}: {error.message}")
        return left

    @property
    def pr(self) -> PullRef:
        assert self.ref, "the pull request is not open yet"
        return self.ref

    @property
    def pull(self) -> str:
        return f"{self.repo}/pulls/{self.pr.number}"

    @property
    def issue(self) -> str:
        return f"{self.repo}/issues/{self.pr.number}"

    def read(self) -> Snapshot:
        return snapshot.read(self.client, self.pr)

    def commit(self, code: str, message: str) -> str:
        files.write_text(self.git.root / self.file, code)
        self.git.text("add", "--", self.file)
        self.git.text("commit", "-q", "-m", message)
        return self.git.head()

    def code(self) -> str:
        return files.read_text(self.git.root / self.file)

    def push(self, code: str) -> str:
        """Returns the commit, once GitHub shows it."""
        head = self.commit(code, "Change the file")
        self.git.text("push", "-q", "origin", self.branch)
        self.eventually("the head", lambda: self.read().pull.head, head)
        return head

    def comment(self, body: str) -> Json:
        return self.client.write("POST", f"{self.issue}/comments", {"body": body})

    def review(self, text: str, holding: str, lines: int = 1, **fields: object) -> Json:
        """With one comment, which ends on the line that is `holding` some code."""
        last = self.line_of(holding)
        place = {"start_line": last - lines + 1} if lines > 1 else {}
        comment = {"path": self.file, "line": last, "side": "RIGHT", "body": text, **place}
        request = {"commit_id": self.git.head(), "comments": [comment], **fields}
        return self.client.write("POST", f"{self.pull}/reviews", request)

    def own_reviews(self) -> list[Json]:
        """As REST lists them. A bot may add its own at any time."""
        listed = self.client.get_all(f"{self.pull}/reviews")
        return [review for review in listed if (review["user"] or {}).get("login") == self.login]

    def line_of(self, holding: str) -> int:
        return next(n for n, line in enumerate(self.code().split("\n"), 1) if holding in line)

    def thread(self, text: str) -> Thread:
        for thread in self.read().threads:
            if thread.comments[0].body == text:
                return thread
        raise Contradicted(f"no thread starts with {text!r}")

    def refusal(self, write: Callable[[], object]) -> int | str:
        """The status with which GitHub refuses a write."""
        try:
            write()
        except Refused as refused:
            return refused.status
        return "accepted"

    def eventually(self, what: str, look: Callable[[], T], expected: T) -> None:
        deadline = self.clock.now() + PATIENCE
        while look() != expected:
            if self.clock.now() >= deadline:
                expect(f"{what}, after {PATIENCE} seconds", look(), expected)
            self.clock.sleep(3)

    def configure(self, **settings: object) -> None:
        check = {"name": "compiles", "command": f'"{sys.executable}" -B {self.file}'}
        profiles = {self.place.repo: {"source": "confirmed", "checks": [check]}}
        text = json.dumps({"profiles": profiles, **settings})
        files.write_text(config.preferences_path(self.env), text)

    def run(self, script: str, *args: str, given: Json | None = None) -> Json:
        """One of sweeploop's own commands, in the clone."""
        ctx = Context(
            self.git.root,
            self.env,
            clock=self.clock,
            stdin=io.BytesIO(json.dumps(given).encode()),
            stderr=self.outer.stderr,
            transport=self.client.transport,
        )
        result = cli.execute(script, args, ctx).result
        assert isinstance(result, dict)
        if result["status"] == "error":
            raise Contradicted(f"{script} failed: {result['message']}")
        return result

    def _environment(self) -> dict[str, str]:
        env = Git(self.folder, self.outer.env).plain_env
        env.pop("GH_REPO", None)
        if env.get("XDG_CONFIG_HOME"):  # which we move, and gh goes by too
            env.setdefault("GH_CONFIG_DIR", os.path.join(env["XDG_CONFIG_HOME"], "gh"))
        elif env.get("AppData") or env.get("APPDATA"):
            env.setdefault("GH_CONFIG_DIR", os.path.join(env.get("AppData") or env["APPDATA"], "GitHub CLI"))
        else:
            env.setdefault("GH_CONFIG_DIR", os.path.join(env.get("HOME") or Path.home(), ".config", "gh"))
        return env | {
            "XDG_CONFIG_HOME": str(self.folder / "config"),
            "XDG_STATE_HOME": str(self.folder / "state"),
            "GIT_TERMINAL_PROMPT": "0",
            "SWEEPLOOP_LIVE_TOKEN": getattr(self.client.transport, "token", ""),
        }
