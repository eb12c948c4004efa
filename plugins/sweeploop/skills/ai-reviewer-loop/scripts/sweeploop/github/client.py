"""One client over either transport. It pages, retries, paces writes, and never returns part of an answer."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from sweeploop import words
from sweeploop.clock import Clock, duration
from sweeploop.errors import ServiceError
from sweeploop.github.transport import Request, Response, Transport, signed_out
from sweeploop.model import Json

PAGE = 100
PAUSES = (0.5, 1.0, 2.0)  # between the tries of a failing request
GIVE_UP_AFTER = 13.0
LONGEST_WAIT = 90.0  # a longer one is the caller's to choose: a host's shell call would not outlast it
WRITE_GAP = 1.0  # GitHub's secondary limits ask for it


class Unavailable(ServiceError):
    """There was no usable answer. If this was a write, it may have been applied: read before repeating it."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            "github_unavailable",
            f"GitHub gave no complete answer ({cause}).",
            "Check the network (in a sandbox, escalate), then run the same command again: that is always safe.",
        )


class Throttled(ServiceError):
    def __init__(self, wait: float | None) -> None:
        self.wait = wait
        again = f"Run the same command again in {duration(60 if wait is None else wait)}."
        super().__init__("github_rate_limited", "GitHub is limiting this account's requests.", again)


class Refused(ServiceError):
    """GitHub understood and said no, so nothing was applied."""

    def __init__(self, status: int, said: str) -> None:
        self.status = status
        fix = {
            403: "Use a token that may write pull requests; to resolve threads, an app's needs `contents: write` too.",
            404: "Check the name, and that the token can see this repository.",
        }.get(status, "Deal with what GitHub says, then run the command again.")
        super().__init__("github_refused", f"GitHub refused the request ({status}): {said}", fix)


class GraphQLRefused(Refused):
    """The endpoint itself is closed to us, as behind some hosted agents' proxies. REST may still work."""


class Answer(NamedTuple):
    value: Any  # None for a 304
    etag: str | None
    has_next: bool
    created: bool


class Client:
    def __init__(self, host: str, transport: Transport, clock: Clock, say: Callable[[str], None]) -> None:
        self.host, self.transport, self.clock, self.say = host, transport, clock, say
        self._wrote_at: float | None = None
        self._date: tuple[str, float] | None = None

    def now(self) -> float:
        """GitHub's time: this machine's clock cannot be compared with the dates of comments."""
        if self._date is None:
            return self.clock.now()
        import calendar

        header, received = self._date
        _, day, month, year, time, _ = header.split()
        number = "JanFebMarAprMayJunJulAugSepOctNovDec".index(month) // 3 + 1
        sent = calendar.timegm((int(year), number, int(day), *map(int, time.split(":"))))
        return float(sent + int(self.clock.now() - received))

    def get(self, path: str) -> Any:
        return self.get_if_changed(path, None).value

    def get_if_changed(self, path: str, etag: str | None) -> Answer:
        return self._call(Request("GET", path, etag=etag), repeatable=True)

    def get_text(self, path: str) -> str:
        return str(self._call(Request("GET", path, wants_text=True), repeatable=False).value)

    def get_all(self, path: str, key: str | None = None) -> list[Json]:
        """Every page of a list; `key` names it where the route wraps it in an object."""
        items: list[Json] = []
        number, more = 1, True
        while more:
            page = self.get_if_changed(paged(path, number), None)
            items += page.value[key] if key else page.value
            number, more = number + 1, page.has_next
        return items

    def write(self, method: str, path: str, body: Json | None = None, *, repeatable: bool = False) -> Any:
        """Only a `repeatable` write, one that does no harm twice, is tried again after a lost reply."""
        return self._call(Request(method, path, body), repeatable=repeatable, writes=True).value

    def create(self, path: str, body: Json) -> tuple[Json, bool]:
        """For a route that returns what exists already: the thing, and whether this call made it."""
        answer = self._call(Request("POST", path, body), repeatable=False, writes=True)
        return answer.value, answer.created

    def query(self, document: str, variables: Json, *, may_be_missing: bool = False) -> Json:
        """A variable named `size` is halved on each retry, since large pages are what GitHub times out on."""
        request = Request("POST", "graphql", {"query": document, "variables": variables})
        data: Json = self._call(request, repeatable=True, may_be_missing=may_be_missing).value["data"]
        return data

    def mutate(self, document: str, variables: Json, *, repeatable: bool = False) -> Json:
        body = {"query": document, "variables": variables}
        data: Json = self.write("POST", "graphql", body, repeatable=repeatable)["data"]
        return data

    def _call(
        self, request: Request, *, repeatable: bool, writes: bool = False, may_be_missing: bool = False
    ) -> Answer:
        pauses = list(PAUSES if repeatable else ())
        waits_left = 3
        deadline = self.clock.now() + GIVE_UP_AFTER
        while True:
            try:
                return self._interpret(request, self._send(request, writes), repeatable, may_be_missing)
            except Throttled as throttled:
                if throttled.wait is None or throttled.wait > LONGEST_WAIT or not waits_left:
                    raise
                self.say(f"GitHub asks us to wait {duration(throttled.wait)}.")
                self.clock.sleep(throttled.wait)
                waits_left, deadline = waits_left - 1, self.clock.now() + GIVE_UP_AFTER
            except Unavailable:
                if not pauses or self.clock.now() + pauses[0] + 1 > deadline:
                    raise
                self.clock.sleep(pauses.pop(0))
                request = _smaller(request)._replace(timeout=min(request.timeout, deadline - self.clock.now()))

    def _send(self, request: Request, writes: bool) -> Response:
        if writes:
            if self._wrote_at is not None and (rest := self._wrote_at + WRITE_GAP - self.clock.now()) > 0:
                self.clock.sleep(rest)
            self._wrote_at = self.clock.now()
        response = self.transport.send(request)
        if re.fullmatch(r"\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT", response.headers.get("date", "")):
            self._date = response.headers["date"], self.clock.now()
        return response

    def _interpret(self, request: Request, response: Response, repeatable: bool, may_be_missing: bool) -> Answer:
        status, headers, graphql = response.status, response.headers, request.path == "graphql"
        if status == 0:
            raise Unavailable(response.body.decode(errors="replace"))
        if request.wants_text and status == 200:
            return Answer(response.body.decode(errors="replace"), None, False, False)
        try:
            value = json.loads(response.body)
        except (ValueError, RecursionError):
            value = None
        errors = (value.get("errors") or []) if isinstance(value, dict) and (graphql or status >= 400) else []
        errors = [error for error in errors if not _is_about_a_dispensable_field(error)]
        said = _said(value, errors) if errors or status >= 400 else ""
        kinds = {error.get("type") if isinstance(error, dict) else None for error in errors}
        spent = status == 403 and headers.get("x-ratelimit-remaining") == "0"
        limited = kinds & {"RATE_LIMITED", "RATE_LIMIT"} or re.search(r"(?i)rate limit|submitted too quickly", said)
        told_to_wait = "retry-after" in headers and (status == 403 or (status == 503 and repeatable))
        if status == 429 or spent or limited or told_to_wait:
            raise Throttled(self._stated_wait(response))
        if status == 401:
            raise signed_out(self.host, f"{self.host} rejected the token: {said}")
        if status >= 500:
            raise Unavailable(f"HTTP {status}")
        if status >= 300 and status != 304:
            raise (GraphQLRefused if graphql and status in (403, 404, 405) else Refused)(status, said)
        if errors and not (may_be_missing and kinds == {"NOT_FOUND"}):
            refusals = {"NOT_FOUND": 404, "FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403, "UNPROCESSABLE": 422}
            code = next((code for kind, code in refusals.items() if kind in kinds), None)
            raise Refused(code, said) if code else Unavailable(said)
        if status not in (204, 304) and (value is None or (graphql and not value.get("data"))):
            raise Unavailable("the answer was cut short, or is not JSON")
        return Answer(value, headers.get("etag"), 'rel="next"' in headers.get("link", ""), status == 201)

    def _stated_wait(self, response: Response) -> float | None:
        headers = response.headers
        if headers.get("retry-after", "").isdecimal():
            return float(headers["retry-after"])
        if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
            return max(0.0, float(headers["x-ratelimit-reset"]) - self.now()) + 1
        return None


def paged(path: str, number: int) -> str:
    return f"{path}{'&' if '?' in path else '?'}per_page={PAGE}&page={number}"


def _is_about_a_dispensable_field(error: Any) -> bool:
    """Many tokens may not see a requested team or a workflow. The field is then null, and the rest is whole."""
    path = (error.get("path") or ()) if isinstance(error, dict) else ()
    return "requestedReviewer" in path or "workflowRun" in path


def _said(value: Any, errors: list[Any]) -> str:
    parts = [value.get("message") if isinstance(value, dict) else None]
    parts += [error.get("message") if isinstance(error, dict) else error for error in errors[:3]]
    return words.one_line("; ".join(str(part) for part in parts if part), 300) or "no reason given"


def _smaller(request: Request) -> Request:
    variables = (request.body or {}).get("variables", {})
    if request.body is None or "size" not in variables:
        return request
    return request._replace(body={**request.body, "variables": {**variables, "size": max(10, variables["size"] // 2)}})
