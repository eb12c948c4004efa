"""Two transports: one keeps what GitHub answers, without secrets, and one answers from what was kept."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from sweeploop import redaction
from sweeploop.errors import UsageError
from sweeploop.github.transport import HttpRequest, Response, Transport
from sweeploop.model import Json

_HEADERS = (
    "date",
    "link",
    "retry-after",
    "x-github-enterprise-version",
    "x-oauth-scopes",
    "x-ratelimit-remaining",
    "x-ratelimit-reset",
)
# GitHub's answers about a private repository hold passes of their own: to clone it, and in links to its files.
_SECRET_FIELDS = ("temp_clone_token",)
_SIGNED_LINK = r"(?i)([?&](?:amp;)?(?:token|jwt|sig|x-amz-signature)=)[\w.%~-]+"


class Recorder:
    def __init__(self, inner: Transport) -> None:
        self.inner = inner
        self.exchanges: list[Json] = []

    def send(self, request: HttpRequest) -> Response:
        response = self.inner.send(request)
        headers = {name: response.headers[name] for name in _HEADERS if name in response.headers}
        exchange = {**_asked(request), "status": response.status, "headers": headers}
        text = response.body.decode(errors="replace")
        try:
            exchange["json"] = json.loads(text)
        except ValueError:
            exchange["text"] = text
        self.exchanges.append(exchange)
        return response


class Player:
    """Each request gets the next answer that was given to its path or query, so changed queries still replay."""

    def __init__(self, exchanges: list[Json]) -> None:
        self.waiting: dict[str, list[Response]] = {}
        for exchange in exchanges:
            text = exchange["text"] if "text" in exchange else json.dumps(exchange["json"])
            response = Response(int(exchange["status"]), dict(exchange["headers"]), text.encode())
            self.waiting.setdefault(exchange["request"], []).append(response)

    def send(self, request: HttpRequest) -> Response:
        name = _asked(request)["request"]
        answers = self.waiting.get(name)
        if not answers:
            fix = "Replay it with the version of sweeploop that it names, or capture again."
            raise UsageError("bad_input", f"The capture has no answer left to `{name}`.", fix)
        return answers.pop(0)


def without_secrets(value: Any, env: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        kept = {key: item for key, item in value.items() if key not in _SECRET_FIELDS}
        return {key: without_secrets(item, env) for key, item in kept.items()}
    if isinstance(value, (list, tuple)):
        return [without_secrets(item, env) for item in value]
    if isinstance(value, str):
        return re.sub(_SIGNED_LINK, rf"\1{redaction.MARK}", redaction.redact(value, env))
    return value


def _asked(request: HttpRequest) -> Json:
    if request.body is None or not request.is_graphql:
        return {"request": f"{request.method} {request.path}"}
    heading = re.split(r"[({]", request.body["query"], maxsplit=1)[0]
    return {"request": " ".join(heading.split()), "variables": request.body["variables"]}
