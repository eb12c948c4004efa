"""An OpenAI-compatible chat endpoint: a model without tools, which knows only what its brief says."""

from __future__ import annotations

import json
from typing import NamedTuple
from urllib.parse import urlsplit

from sweeploop import __version__, redaction
from sweeploop.agents import schemas
from sweeploop.agents.agent import BadOutput, failed
from sweeploop.clock import Clock
from sweeploop.errors import ServiceError
from sweeploop.model import Json

OPENAI = "https://api.openai.com/v1"
_MAX_ANSWER_BYTES = 1_000_000
_PAUSES = (1.0, 4.0)


class Endpoint(NamedTuple):
    base_url: str
    key: str  # empty for a server that needs none
    model: str
    timeout_seconds: float

    @property
    def name(self) -> str:
        return f"{self.model} at {urlsplit(self.base_url).hostname}"


def ask(endpoint: Endpoint, brief: str, schema: Json, clock: Clock) -> Json:
    """The model's answer, checked against `schema`. Raises as `agents.ask` does."""
    plain = {"model": endpoint.model, "messages": [{"role": "user", "content": brief}]}
    form = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schemas.strict(schema)}}
    status, text = _post_patiently(endpoint, {**plain, "response_format": form}, clock)
    if status in (400, 422):  # not every server knows response_format, and the brief describes the answer too
        status, text = _post_patiently(endpoint, plain, clock)
    answer = schemas.parse_object(text) or {}
    if status != 200:
        raise _refusal(endpoint, status, answer.get("error") or text)
    try:
        data = schemas.find_object(_redact(endpoint, answer["choices"][0]["message"]["content"] or ""))
    except (LookupError, TypeError, AttributeError) as error:
        raise failed(endpoint.name, "its answer is not a chat completion", "Check the base URL.") from error
    if data is None:
        raise BadOutput(endpoint.name, "it is prose, not JSON")
    data = schemas.without_nulls(data, schema)
    problem = schemas.problem(data, schema)
    if problem:
        raise BadOutput(endpoint.name, problem)
    return dict(data)


def _refusal(endpoint: Endpoint, status: int, error: object) -> ServiceError:
    said = _redact(endpoint, str(error.get("message") if isinstance(error, dict) else error))
    cause = f"HTTP {status}: {said}" if status else said
    if _refuses_model(status, error, said, endpoint.model):
        problem = failed(endpoint.name, cause).message
        return ServiceError("model_refused", problem, "Check the model's name and the base URL.")
    if status in (401, 403):
        return failed(endpoint.name, cause, "Check the key.")
    return failed(endpoint.name, cause, "Check the base URL and the model's name.")


def _refuses_model(status: int, error: object, said: str, model: str) -> bool:
    """Servers word it in many ways, but they say that nothing is there, or they point at the model."""
    if status not in (400, 403, 422):
        return status in (404, 410)
    fields = error if isinstance(error, dict) else {}
    return model in said or "model" in f"{fields.get('code')} {fields.get('param')}".lower()


def _redact(endpoint: Endpoint, text: str) -> str:
    """Servers quote a key that they refuse."""
    return redaction.redact(text, {"API_KEY": endpoint.key})


def _post_patiently(endpoint: Endpoint, body: Json, clock: Clock) -> tuple[int, str]:
    for pause in _PAUSES:
        status, text = _post(endpoint, body)
        if status != 429 and status < 500:
            return status, text
        clock.sleep(pause)
    return _post(endpoint, body)


def _post(endpoint: Endpoint, body: Json) -> tuple[int, str]:
    """The status and the body; with no answer, 0 and the cause."""
    import http.client
    import urllib.error
    import urllib.request

    base = urlsplit(endpoint.base_url)
    url = base._replace(path=f"{base.path.rstrip('/')}/chat/completions").geturl()
    headers = {"Content-Type": "application/json", "User-Agent": f"sweeploop/{__version__}"}
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    if endpoint.key:
        request.add_unredirected_header("Authorization", f"Bearer {endpoint.key}")
    try:
        try:
            response = urllib.request.urlopen(request, timeout=endpoint.timeout_seconds)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read(_MAX_ANSWER_BYTES).decode(errors="replace")
    except (OSError, http.client.HTTPException, UnicodeError) as error:
        return 0, str(getattr(error, "reason", error))
