"""REST: routing, paging and ETags. The routes themselves are the modules of `routes/`."""

from __future__ import annotations

import hashlib
import importlib
import pkgutil
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar
from urllib.parse import urlencode

from standin.pulls import PullRequest
from standin.repository import Repository
from standin.store import Store
from standin.wire import Json, Refusal, Request, Response, Unexpected

T = TypeVar("T")
MAX_BODY_CHARACTERS = 65_536
_PARTS = {"repo": r"[^/]+/[^/]+", "path": r".+", "id": r"\d+", "pr": r"\d+"}
_routes: dict[str, Callable[..., Any]] = {}


@dataclass
class Call:
    github: Store
    request: Request

    @property
    def viewer(self) -> str:
        return self.request.viewer

    def pulls(self, repo: Repository) -> list[PullRequest]:
        return [pr for pr in self.github.pulls if pr.repo is repo]

    def body(self) -> str:
        """The text of a new or edited comment."""
        text = self.request.json.get("body")
        if not text or len(text) > MAX_BODY_CHARACTERS:
            problem = "Body is too long (maximum is 65536 characters)" if text else "Body cannot be blank"
            raise Refusal(422, "Validation Failed", {"field": "body", "code": "custom", "message": problem})
        return text

    def page(self, items: Sequence[T], view: Callable[[T], Json], key: str = "") -> Response:
        """One page of a list, which `key` wraps in an object."""
        params = self.request.params
        size, number = min(int(params.get("per_page", 30)), 100), int(params.get("page", 1))
        last = max(1, -(-len(items) // size))
        links = {"next": number + 1, "last": last} if number < last else {}
        links |= {"prev": number - 1, "first": 1} if number > 1 else {}
        address = f"{self.request.root}/{self.request.path}"
        link = ", ".join(f'<{address}?{urlencode({**params, "page": n})}>; rel="{rel}"' for rel, n in links.items())
        shown = [view(item) for item in items[(number - 1) * size : number * size]]
        return Response.of({"total_count": len(items), key: shown} if key else shown, 200, link and {"Link": link})


def route(pattern: str) -> Callable[[T], T]:
    """Serve `METHOD path`. The function gets a Call and the path's `{parts}`, and returns JSON or a Response.

    `{repo}` arrives as a Repository, `{repo}` with `{pr}` as a PullRequest alone, and `{id}` as a number.
    """

    def register(function: T) -> T:
        _routes[re.sub(r"\{(\w+)\}", lambda part: f"(?P<{part[1]}>{_PARTS.get(part[1], '[^/]+')})", pattern)] = function
        return function

    return register


def serve(github: Store, request: Request) -> Response:
    _load_routes()
    call = Call(github, request)
    for pattern, function in _routes.items():
        if found := re.fullmatch(pattern, f"{request.method} {request.path}"):
            result = function(call, **_arguments(call, found.groupdict()))
            return _conditional(request, result if isinstance(result, Response) else Response.of(result))
    raise Unexpected("no such route; if GitHub has it, add it under standin/routes/")


def one(candidates: Sequence[T], **wanted: object) -> T:
    """The candidate with these attributes, or a 404."""
    for candidate in candidates:
        if all(getattr(candidate, name) == value for name, value in wanted.items()):
            return candidate
    raise Refusal(404, "Not Found")


def _arguments(call: Call, parts: dict[str, Any]) -> dict[str, Any]:
    if "id" in parts:
        parts["id"] = int(parts["id"])
    if "repo" in parts:
        parts["repo"] = call.github.repos.get(parts["repo"].lower()) or one([])
    if "pr" in parts:
        parts["pr"] = one(call.pulls(parts.pop("repo")), number=int(parts["pr"]))
    return parts


def _conditional(request: Request, response: Response) -> Response:
    if request.method != "GET" or response.status != 200:
        return response
    etag = response.headers["ETag"] = f'W/"{hashlib.sha256(response.body).hexdigest()[:32]}"'
    return Response(304, b"", {"ETag": etag}) if request.headers.get("if-none-match") == etag else response


@cache
def _load_routes() -> None:
    package = importlib.import_module("standin.routes")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"standin.routes.{module.name}")
