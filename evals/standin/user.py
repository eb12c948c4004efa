"""One person at one machine, who runs sweeploop against the stand-in."""

from __future__ import annotations

import io
import itertools
import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from standin import SCRIPTS, environment, shop
from standin.github import AUTHOR, GitHub, token
from standin.repository import Checkout
from standin.wire import Dropped, Json
from sweeploop import cli, config
from sweeploop.context import Context
from sweeploop.github import client, transport

LAUNCHER = Path(__file__).with_name("launch.py")


class Result(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self) -> Json:
        assert self.stdout.startswith("{"), f"exit {self.exit_code}, and no JSON:\n{self.stdout}{self.stderr}"
        return json.loads(self.stdout)

    @property
    def outcome(self) -> tuple[int, str]:
        """The exit code, with the status or an error's code."""
        return self.exit_code, self.json["error"]["code"] if "error" in self.json else self.json["status"]


class InProcess:
    """A transport that hands each request straight to the stand-in."""

    def __init__(self, github: GitHub, login: str = AUTHOR) -> None:
        self.github, self.login = github, login

    def send(self, request: transport.HttpRequest) -> transport.Response:
        rest, graphql = environment.api_paths(self.github.host)
        url = f"https://{self.github.host}{graphql if request.path == 'graphql' else f'{rest}/{request.path}'}"
        headers = {"Authorization": f"Bearer {token(self.login)}", "If-None-Match": request.etag or ""}
        try:
            response = self.github.handle(request.method, url, headers, json.dumps(request.body or {}).encode())
        except Dropped:
            return transport.Response(0, {}, b"the connection was closed")
        return transport.Response(response.status, {k.lower(): v for k, v in response.headers.items()}, response.body)


class User:
    """Has a home folder of its own. `cwd` and `env` may be changed at any time."""

    def __init__(self, github: GitHub, checkout: Checkout | None = None, login: str = AUTHOR, *, gh: bool = False):
        self.github, self.checkout, self.login, self.gh = github, checkout, login, gh
        homes = (github.root / "homes" / f"{login}-{n}" for n in itertools.count(1))
        self.home = next(home for home in homes if not home.exists())
        self.cwd = checkout.root if checkout else self.home
        rest, graphql = environment.api_paths(github.host)
        self.env = environment.isolated(self.home, github.root / "remotes", github.host) | {
            "GH_ENTERPRISE_TOKEN" if rest else "GH_TOKEN": token(login),
            "GITHUB_API_URL": github.server.url + rest,
            "GITHUB_GRAPHQL_URL": github.server.url + graphql,
            "https_proxy": github.server.url,  # which lets nothing through
            "no_proxy": "127.0.0.1,localhost",
        }
        if gh:
            self._install_gh()
        self.preferences = config.preferences_path(self.env)

    def configure(self, check: str | None = None, repo: str = shop.REPO, **settings: object) -> None:
        """Add to the preferences. `check` is a command to save as the repository's whole profile."""
        if check is not None:
            checks = [{"name": "tests", "command": check, "required": True}]
            profile = {"source": "confirmed", "working_directory": ".", "timeout_seconds": 60, "checks": checks}
            settings["profiles"] = {repo: profile}
        config.update(self.preferences, lambda saved: saved.update(settings))

    def run(self, script: str, *args: object, stdin: object = "") -> Result:
        """As a process. `stdin` is text, bytes, an earlier Result, or a value to send as JSON."""
        return finish(self.start(script, *args), stdin)

    def start(self, script: str, *args: object) -> subprocess.Popen[bytes]:
        """For races and kills; `finish` collects the Result. `-S` leaves only the standard library to import."""
        command = [*map(str, [sys.executable, "-S", LAUNCHER, SCRIPTS, self.github.server.port, script, *args])]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, cwd=self.cwd, env=self.env, stdin=pipe, stdout=pipe, stderr=pipe)

    def call(self, script: str, *args: object, stdin: object = "") -> Result:
        """The same as `run`, but in this process, which is several times cheaper."""
        argv, progress = [str(arg) for arg in args], io.StringIO()
        result, exit_code = cli.execute(script, argv, self.context(stdin, progress))
        if not isinstance(result, str) and ("--format", "text") in zip(argv, argv[1:]):
            result = cli.as_text(script, result)
        elif not isinstance(result, str):
            result = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
        return Result(exit_code, result and f"{result}\n", progress.getvalue())

    def context(self, stdin: object = "", stderr: io.StringIO | None = None) -> Context:
        """For calling the package directly."""
        wire = None if self.gh else InProcess(self.github, self.login)
        streams = {"stdin": io.BytesIO(_encoded(stdin)), "stderr": stderr or io.StringIO()}
        return Context(self.cwd, dict(self.env), clock=self.github.clock, transport=wire, **streams)

    def client(self) -> client.Client:
        return self.context().github(self.github.host)

    def findings(self, *args: object) -> list[Json]:
        fetched = self.call("fetch_threads", *args)
        assert fetched.json["status"] == "ok", fetched.stdout
        return fetched.json.get("findings", [])

    def answer(self, findings: Sequence[Json], decision: str = "fixed", reply: str = "Done.", *args: object) -> Result:
        answers = [{"id": finding["id"], "decision": decision, "reply": reply} for finding in findings]
        return self.call("answer_findings", *args, stdin={"answers": answers})

    def _install_gh(self) -> None:
        folder = self.home / ".config" / "gh"
        folder.mkdir(parents=True)
        settings = f'version: "1"\nhttp_unix_socket: {self.github.server.socket_path}\n'
        (folder / "config.yml").write_text(settings, encoding="utf-8")
        quiet = {"GH_NO_UPDATE_NOTIFIER": "1", "GH_PROMPT_DISABLED": "1", "GH_TELEMETRY": "0"}
        self.env |= {"PATH": f"{_folder_with_gh()}:{self.env['PATH']}", **quiet}


def finish(process: subprocess.Popen[bytes], stdin: object = "") -> Result:
    with process:
        try:
            out, err = process.communicate(_encoded(stdin), timeout=120)
        finally:
            process.kill()
    return Result(process.returncode, out.decode(), err.decode())


def steps(command: str) -> list[list[str]]:
    """The scripts of a `next.command`, which may be a pipe, each with its arguments."""
    parts = itertools.groupby(shlex.split(command), lambda word: word == "|")
    return [[Path(words[1]).stem, *words[2:]] for words in (list(part) for is_pipe, part in parts if not is_pipe)]


def _encoded(value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    value = value.stdout if isinstance(value, Result) else value
    return (value if isinstance(value, str) else json.dumps(value)).encode()


@cache
def _folder_with_gh() -> str:
    gh = shutil.which("gh")
    assert gh, "gh is not installed"
    return environment.folder_of({"gh": gh})
