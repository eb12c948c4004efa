"""Requests and responses, whichever way they travel."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


class Unexpected(Exception):
    """A request that GitHub would find malformed, or that the stand-in does not know. It fails the test."""


class Dropped(ConnectionResetError):
    """The connection ends without a response."""


class Refusal(Exception):
    """An error status that GitHub would give too."""

    def __init__(self, status: int, message: str, *errors: object) -> None:
        super().__init__(message)
        self.response = Response.of({"message": message, **({"errors": errors} if errors else {})}, status)


@dataclass
class Response:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
        body = json.dumps(value, separators=(",", ":")).encode()
        return cls(status, body, {"Content-Type": "application/json; charset=utf-8", **(headers or {})})


@dataclass
class Request:
    method: str
    root: str  # the API's address, as the client knows it
    path: str  # below the root: `repos/acme/widgets/pulls/7`, or `graphql`
    params: dict[str, str]
    headers: dict[str, str]  # with names in lower case
    json: Json
    at: float
    viewer: str = ""
    status: int | None = None  # of the response; None if there was none
    size: int = 0  # of the response's body, in bytes

    @property
    def query(self) -> str:
        return self.json.get("query", "") if self.path == "graphql" else ""

    @property
    def is_write(self) -> bool:
        return self.query.lstrip().startswith("mutation") if self.path == "graphql" else self.method != "GET"

    def __repr__(self) -> str:
        about = " ".join(self.query.split())[:60] or str(self.json.get("body", ""))[:40].partition("\n")[0]
        return f"<{self.method} {self.path}{f' {about!r}' if about else ''}: {self.status}>"
