"""Two ways to send one request, `gh api` and urllib. Both return status, headers and body, and never retry."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from sweeploop import __version__, process, words
from sweeploop.errors import ServiceError, UsageError
from sweeploop.model import Json

OLDEST_GH = (2, 23)
OLDEST_GH_FOR_GHE_COM = (2, 45)
GH_REFUSES_ESCAPES = (2, 97)
# gh fills in `:repo`, `{branch}` and the like wherever they stand, as in `head=acme:repo-cleanup`.
_PLACEHOLDER_MARKS = str.maketrans({":": "%3A", "{": "%7B", "}": "%7D"})
_TRUST_FOR_GH = (
    "Add your company's or proxy's root certificate to the system's store. "
    "In a sandbox, which can hide that store, run the command with escalated permissions."
)
_TRUST_FOR_PYTHON = (
    "Set SSL_CERT_FILE to a bundle that has your company's or proxy's root certificate, or install gh. "
    "With python.org's Python on macOS, run its `Install Certificates.command`."
)


class HttpRequest(NamedTuple):
    method: str
    path: str  # "graphql", or a REST path with its query and no leading slash
    body: Json | None = None
    etag: str | None = None
    timeout: float = 11.0  # GitHub itself gives up at 10
    wants_text: bool = False  # such as a log, rather than JSON

    @property
    def is_graphql(self) -> bool:
        return self.path == "graphql"


class Response(NamedTuple):
    status: int  # 0 if there was no answer; `body` then says why
    headers: Mapping[str, str]  # names in lower case
    body: bytes


class Transport(Protocol):
    def send(self, request: HttpRequest) -> Response: ...


def choose(host: str, env: Mapping[str, str], cwd: Path) -> Transport:
    wanted = env.get("SWEEPLOOP_TRANSPORT", "").strip().lower()
    if wanted not in ("", "gh", "http"):
        raise UsageError("bad_config", f"SWEEPLOOP_TRANSPORT is {wanted!r}.", "Set it to gh or http, or unset it.")
    oldest = OLDEST_GH_FOR_GHE_COM if host.endswith(".ghe.com") else OLDEST_GH
    if wanted == "gh" or (not wanted and gh_version(env, cwd) >= oldest):
        return Gh(host, env, cwd)
    return Http(host, env)


def gh_version(env: Mapping[str, str], cwd: Path) -> tuple[int, ...]:
    """Empty, and so older than any, if there is none."""
    if not process.which("gh", env):
        return ()
    said = process.run(["gh", "--version"], cwd=cwd, env=env, timeout=10).text
    versions = re.findall(r"(\d+)\.(\d+)", said)
    return tuple(map(int, next(iter(versions), ())))


def signed_out(host: str, problem: str) -> ServiceError:
    variable = "GH_TOKEN" if is_cloud(host) else "GH_ENTERPRISE_TOKEN"
    return ServiceError("signed_out", problem, f"Run `gh auth login --hostname {host}`, or set {variable}.")


def is_cloud(host: str) -> bool:
    return host == "github.com" or host.endswith(".ghe.com")


def _headers(request: HttpRequest) -> dict[str, str]:
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    if request.body is not None:
        headers["Content-Type"] = "application/json"
    if request.etag:
        headers["If-None-Match"] = request.etag
    return headers


def _payload(request: HttpRequest) -> bytes:
    return b"" if request.body is None else json.dumps(request.body).encode()


def _no_answer(cause: object, env: Mapping[str, str]) -> Response:
    if env.get("CODEX_SANDBOX_NETWORK_DISABLED") == "1":
        raise ServiceError(
            "sandboxed",
            "GitHub cannot be reached, because Codex's sandbox blocks the network. Your sign-in is not at fault.",
            "Run the command again with escalated permissions.",
        )
    return Response(0, {}, words.one_line(str(cause)).encode())


def _untrusted(host: str, cause: str, fix: str) -> ServiceError:
    problem = f"{host} was reached, but its certificate is not trusted here: {words.one_line(cause)}."
    return ServiceError("untrusted_certificate", problem, fix)


class Gh:
    def __init__(self, host: str, env: Mapping[str, str], cwd: Path) -> None:
        self.host, self.cwd = host, cwd
        noisy = ("CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG")  # they would colour or pad the JSON
        self.env = {name: value for name, value in env.items() if name not in noisy}

    def send(self, request: HttpRequest) -> Response:
        path = request.path.translate(_PLACEHOLDER_MARKS)
        command = ["gh", "api", "--include", "--hostname", self.host, "--method", request.method, path]
        command += [f"--header={name}: {value}" for name, value in _headers(request).items()]
        if request.body is not None:
            command += ["--input", "-"]
        if request.wants_text and gh_version(self.env, self.cwd) >= GH_REFUSES_ESCAPES:
            command.append("--allow-escape-sequences")
        done = process.run(command, cwd=self.cwd, env=self.env, stdin=_payload(request), timeout=request.timeout)
        head, _, body = done.out.partition(b"\r\n\r\n")
        first, *lines = head.decode("latin-1").split("\n")
        status = re.match(r"HTTP/\S+ (\d{3})", first)  # gh's own exit code is 1 even for a 304
        if status and not done.timed_out:
            fields = (line.partition(":") for line in lines)
            return Response(int(status[1]), {name.lower(): value.strip() for name, _, value in fields}, body)
        if done.code == 4:
            raise signed_out(self.host, f"gh is not signed in to {self.host}.")
        if done.timed_out:
            return _no_answer("it timed out", self.env)
        if "x509: " in done.err:
            raise _untrusted(self.host, done.err.partition("x509: ")[2], _TRUST_FOR_GH)
        return _no_answer(done.err, self.env)


def _token(host: str, env: Mapping[str, str]) -> str:
    variables = []
    if not is_cloud(host):
        variables += ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]
    # Never a github.com token to a host that only a URL names.
    is_chosen = env.get("GITHUB_API_URL") or env.get("GH_HOST") == host
    if is_cloud(host) or is_chosen:
        variables += ["GH_TOKEN", "GITHUB_TOKEN"]
    tokens = (env.get(name, "").strip() for name in variables)
    return next(filter(None, tokens), "")


class Http:
    def __init__(self, host: str, env: Mapping[str, str]) -> None:
        self.env = env
        named = env.get("GITHUB_API_URL", "").rstrip("/")
        self.rest = named or (f"https://api.{host}" if is_cloud(host) else f"https://{host}/api/v3")
        self.graphql = env.get("GITHUB_GRAPHQL_URL") or f"{self.rest.removesuffix('/v3')}/graphql"
        if not all(
            re.fullmatch(r"(?i)https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?(?:/[!-~]*)?", url)
            for url in (self.rest, self.graphql)
        ):
            problem = "GITHUB_API_URL or GITHUB_GRAPHQL_URL is not a URL."
            raise UsageError("bad_config", problem, "Write it as https://HOST/PATH, or unset it.")
        self.token = _token(host, env)
        if not re.fullmatch(r"[!-~]+", self.token):
            raise signed_out(host, f"There is no usable token for {host}, and no gh 2.23 or newer is in use.")

    def send(self, request: HttpRequest) -> Response:
        import http.client
        import ssl
        import urllib.error
        import urllib.request

        class SameHost(urllib.request.HTTPRedirectHandler):
            """A renamed repository redirects within GitHub, which needs the token. A log's storage must not get it."""

            def redirect_request(self, *args: Any) -> urllib.request.Request | None:
                following = super().redirect_request(*args)
                if following and (following.type, following.host) == origin:
                    following.add_unredirected_header("Authorization", bearer)
                return following

        url = self.graphql if request.is_graphql else f"{self.rest}/{request.path}"
        headers = {**_headers(request), "User-Agent": f"sweeploop/{__version__}"}
        outgoing = urllib.request.Request(url, _payload(request) or None, headers, method=request.method)
        origin, bearer = (outgoing.type, outgoing.host), f"Bearer {self.token}"
        outgoing.add_unredirected_header("Authorization", bearer)
        try:
            try:
                answer = urllib.request.build_opener(SameHost).open(outgoing, timeout=request.timeout)
            except urllib.error.HTTPError as refusal:
                answer = refusal
            with answer:
                return Response(answer.status, {k.lower(): v for k, v in answer.headers.items()}, answer.read())
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise _untrusted(outgoing.host, cause.verify_message, _TRUST_FOR_PYTHON) from error
            return _no_answer(cause, self.env)
