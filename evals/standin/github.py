"""The stand-in itself: its repositories, its one entrance for requests, and its log."""

from __future__ import annotations

import json
import math
import shutil
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import formatdate
from functools import cached_property
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from standin import environment, faults, graphql, mutations, rest, schema
from standin.clock import VirtualClock
from standin.pulls import PullRequest
from standin.repository import Files, Repository
from standin.server import Server
from standin.store import Store, copy_of
from standin.wire import Dropped, Refusal, Request, Response, Unexpected

AUTHOR = "author"
TOKEN_PREFIX = "ghp_standin_"


@dataclass
class Rule:
    fault: faults.Fault
    applies: Callable[[Request], bool]
    times: float
    skip: int


class GitHub(Store):
    """Use it in a `with` block, whose end raises if any request was malformed or unknown."""

    def __init__(self, root: Path, host: str = "github.com", clock: VirtualClock | None = None) -> None:
        super().__init__(root, host, clock or VirtualClock())
        self.log: list[Request] = []
        self.surprises: list[str] = []
        self.latency = 0.0  # real seconds that each request takes
        self._rules: list[Rule] = []
        self.clock.before_moving.append(self._follow_branches)

    def __enter__(self) -> GitHub:
        return self

    def __exit__(self, *failure: object) -> None:
        if "server" in vars(self):
            self.server.stop()
        if self.surprises:
            raise AssertionError(f"The stand-in did not expect this: {self.surprises[0]}")

    @cached_property
    def server(self) -> Server:
        return Server(self)

    # Setting the scene

    def create_repo(self, name: str, files: Files, branches: Mapping[str, Files] | None = None) -> Repository:
        """With `files` on main, and each of `branches` one commit ahead of it."""
        repo = self._add_repo(name)

        def build(path: Path) -> None:
            original = Repository(self.host, name, path, self.git_env)
            original.create()
            start = original.commit("main", files, "Start the project")
            for branch, changes in (branches or {}).items():
                original.commit(branch, changes, f"Work on {branch}", start)

        copy_of(json.dumps([files, branches]), build, repo.path)
        repo.permissions |= {AUTHOR: "write", "maintainer": "admin", "teammate": "write"}
        return repo

    def fork(self, parent: Repository, owner: str = AUTHOR) -> Repository:
        repo = self._add_repo(f"{owner}/{parent.name.partition('/')[2]}")
        shutil.copytree(parent.path, repo.path)
        repo.parent, repo.permissions[owner] = parent, "admin"
        return repo

    def open_pr(
        self, repo: Repository, branch: str, title: str = "A change", author: str = AUTHOR, **details: object
    ) -> PullRequest:
        """From a fork, it goes to the fork's parent. Numbers start at 7."""
        base = repo.parent or repo
        number = 7 + sum(pr.repo is base for pr in self.pulls)
        self.pulls.append(PullRequest(self, base, repo, number, branch, author, title, **details))
        return self.pulls[-1]

    def fail(
        self,
        fault: int | faults.Fault,
        on: str | Callable[[Request], bool] = "",
        *,
        times: float = math.inf,
        skip: int = 0,
    ) -> None:
        """Meet some requests with a status or a fault.

        `on` is "read", "write", a test, or text to look for in `METHOD path graphql-query`.
        """

        def applies(request: Request) -> bool:
            if callable(on):
                return on(request)
            if on in ("read", "write"):
                return request.is_write == (on == "write")
            return on in f"{request.method} {request.path} {request.query}"

        self._rules.append(Rule(faults.status(fault) if isinstance(fault, int) else fault, applies, times, skip))

    def recover(self) -> None:
        self._rules.clear()

    @property
    def writes(self) -> list[Request]:
        """Every attempt, whether it succeeded or not."""
        return [request for request in self.log if request.is_write]

    # Serving

    def handle(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Response:
        """Raises Dropped where the connection would end."""
        time.sleep(self.latency)
        self.clock.sleep(0)
        try:
            request = self._read(method, url, headers, body)
            self.log.append(request)
            response = self._fault_for(request)(request, lambda: self._serve(request))
            request.status, request.size = response.status, len(response.body)
        except Dropped:
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, Unexpected) else traceback.format_exc()
            self.surprises.append(f"{method} {url}: {cause}")
            response = Response.of({"message": f"stand-in: {cause}"}, 400)
        response.headers["Date"] = formatdate(self.clock.now(), usegmt=True)
        return response

    def _read(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Request:
        parts = urlsplit(url)
        prefix, graphql_path = environment.api_paths(self.host)
        if parts.hostname not in ("127.0.0.1", self.host, f"api.{self.host}"):
            raise Unexpected(f"this is {self.host}")
        if parts.path != graphql_path and not parts.path.startswith(f"{prefix}/"):
            raise Unexpected(f"the API of {self.host} is under {prefix}")
        path = "graphql" if parts.path == graphql_path else unquote(parts.path[len(prefix) + 1 :])
        named = {name.lower(): value for name, value in headers.items()}
        root, params = f"{parts.scheme}://{parts.netloc}{prefix}", dict(parse_qsl(parts.query))
        viewer = named.get("authorization", "").partition(TOKEN_PREFIX)[2]
        return Request(method, root, path, params, named, json.loads(body or "{}"), self.clock.now(), viewer)

    def _fault_for(self, request: Request) -> faults.Fault:
        with self.clock.lock:
            for rule in self._rules:
                if rule.times > 0 and rule.applies(request):
                    rule.skip -= 1
                    if rule.skip < 0:
                        rule.times -= 1
                        return rule.fault
        return lambda request, serve: serve()

    def _serve(self, request: Request) -> Response:
        with self.clock.lock:
            self._follow_branches()
            try:
                if not request.viewer:
                    raise Refusal(401, "Bad credentials")
                if request.path != "graphql":
                    return rest.serve(self, request)
                document = graphql.parse(request.query)
                root = mutations.Mutations if document.kind == "mutation" else schema.Schema
                execution = graphql.Execution(document, request.json.get("variables") or {})
                return Response.of(execution.run(root(self, request.viewer).root()))
            except Refusal as refusal:
                return refusal.response

    def _follow_branches(self) -> None:
        for pr in self.pulls:
            pr.follow_branch()

    def _add_repo(self, name: str) -> Repository:
        self.repos[name.lower()] = Repository(self.host, name, self.root / "remotes" / f"{name}.git", self.git_env)
        return self.repos[name.lower()]


def token(login: str) -> str:
    return TOKEN_PREFIX + login
