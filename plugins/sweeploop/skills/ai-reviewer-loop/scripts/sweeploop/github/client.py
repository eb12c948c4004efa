"""One client over either transport. It pages, retries, paces writes, and never returns part of an answer."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sweeploop import words
from sweeploop.clock import Clock, duration
from sweeploop.errors import ServiceError
from sweeploop.github.transport import HttpRequest, Response, Transport, is_cloud, signed_out
from sweeploop.model import Json

PAGE = 100
PAUSES = (0.5, 1.0, 2.0)  # between the tries of a failing request
GIVE_UP_AFTER = 13.0
LONGEST_WAIT = 90.0  # a longer one is the caller's to choose: a host's shell call would not outlast it
SLOW = 8.0  # GitHub ends a query after 10 seconds, with a gateway's error
SMALLEST_PAGE = 10
WRITE_GAP = 1.0  # GitHub's secondary limits ask for it
_REFUSALS = {"NOT_FOUND": 404, "FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403, "UNPROCESSABLE": 422}
_SCHEMA_ERRORS = ("undefinedField", "undefinedType", "argumentNotAccepted")


class Unavailable(ServiceError):
    """There was no usable answer. If this was a write, it may have been applied: read before repeating it."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            "github_unavailable",
            f"GitHub gave no complete answer ({cause}).",
            "Check the network (in a sandbox, escalate), then run the same command again: that is always safe.",
        )


class TooSlow(Unavailable):
    """GitHub is up, but gave up on this query."""

    def __init__(self) -> None:
        super().__init__("it could not finish the query in its 10 seconds")
        self.fix = "The network is not at fault. GitHub is busy, so run the same command again soon."


class UnknownField(ServiceError):
    """The server's GraphQL schema lacks `names`, so nothing was read or applied."""

    def __init__(self, host: str, names: frozenset[str], said: str) -> None:
        self.names = names
        fix = "Ask its administrators to upgrade Enterprise Server, or report this with its version."
        if is_cloud(host):
            fix = "GitHub has changed its API. Upgrade sweeploop."
        super().__init__("github_unsupported", f"{host} lacks what sweeploop asks for: {said}.", fix)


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


class RestReply(NamedTuple):
    value: Any  # None for a 304
    etag: str | None
    has_next: bool
    created: bool


class Client:
    def __init__(self, host: str, transport: Transport, clock: Clock, say: Callable[[str], None]) -> None:
        self.host, self.transport, self.clock, self.say = host, transport, clock, say
        self.scopes: list[str] | None = None  # classic and OAuth tokens tell theirs with each answer
        self._largest_page = PAGE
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

    def get_if_changed(self, path: str, etag: str | None) -> RestReply:
        return self._call(HttpRequest("GET", path, etag=etag), repeatable=True)

    def get_text(self, path: str) -> str:
        return str(self._call(HttpRequest("GET", path, wants_text=True), repeatable=False).value)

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
        return self._call(HttpRequest(method, path, body), repeatable=repeatable, writes=True).value

    def create(self, path: str, body: Json) -> tuple[Json, bool]:
        """For a route that returns what exists already: the thing, and whether this call made it."""
        answer = self._call(HttpRequest("POST", path, body), repeatable=False, writes=True)
        return answer.value, answer.created

    def query(self, document: str, variables: Json, *, may_be_missing: bool = False) -> Json:
        """A variable named `size` shrinks, for this query and later ones, until GitHub can answer in time."""
        while True:
            if "size" in variables:
                variables = {**variables, "size": min(variables["size"], self._largest_page)}
            request = HttpRequest("POST", "graphql", {"query": document, "variables": variables})
            try:
                answer = self._call(request, repeatable=True, may_be_missing=may_be_missing)
            except TooSlow:
                if not _can_shrink(request):
                    raise
                self._largest_page = max(SMALLEST_PAGE, variables["size"] // 4)
                self.say(f"GitHub is slow, so we read {self._largest_page} items at a time.")
            else:
                return dict(answer.value["data"])

    def mutate(self, document: str, variables: Json, *, repeatable: bool = False) -> Json:
        body = {"query": document, "variables": variables}
        data: Json = self.write("POST", "graphql", body, repeatable=repeatable)["data"]
        return data

    def _call(
        self, request: HttpRequest, *, repeatable: bool, writes: bool = False, may_be_missing: bool = False
    ) -> RestReply:
        pauses = list(PAUSES if repeatable else ())
        waits_left = 3
        deadline = self.clock.now() + GIVE_UP_AFTER
        while True:
            try:
                response = self._send(request, writes)
                return self._interpret(request, response, repeatable, may_be_missing)
            except Throttled as throttled:
                if throttled.wait is None or throttled.wait > LONGEST_WAIT or not waits_left:
                    raise
                self.say(f"GitHub asks us to wait {duration(throttled.wait)}.")
                self.clock.sleep(throttled.wait)
                waits_left, deadline = waits_left - 1, self.clock.now() + GIVE_UP_AFTER
            except Unavailable as failure:
                time_left = deadline - self.clock.now() - sum(pauses[:1])
                is_hopeless = isinstance(failure, TooSlow) and (_can_shrink(request) or time_left < SLOW)
                if not pauses or time_left < 1 or is_hopeless:
                    raise
                self.clock.sleep(pauses.pop(0))
                request = _halved(request)._replace(timeout=min(request.timeout, time_left))

    def _send(self, request: HttpRequest, writes: bool) -> Response:
        if writes:
            self._pace()
        sent_at = self.clock.now()
        response = self.transport.send(request)
        headers, now = response.headers, self.clock.now()
        if re.fullmatch(r"\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT", headers.get("date", "")):
            self._date = headers["date"], now
        if "x-oauth-scopes" in headers:
            self.scopes = headers["x-oauth-scopes"].replace(",", " ").split()
        if request.is_graphql and response.status in (502, 504) and now - sent_at >= SLOW:
            raise TooSlow
        return response

    def _pace(self) -> None:
        if self._wrote_at is not None:
            rest = self._wrote_at + WRITE_GAP - self.clock.now()
            if rest > 0:
                self.clock.sleep(rest)
        self._wrote_at = self.clock.now()

    def _interpret(self, request: HttpRequest, response: Response, repeatable: bool, may_be_missing: bool) -> RestReply:
        status, headers = response.status, response.headers
        if status == 0:
            raise Unavailable(response.body.decode(errors="replace"))
        if request.wants_text and status == 200:
            return RestReply(response.body.decode(errors="replace"), None, False, False)
        value = _parsed(response.body)
        complaint = _Complaint.of(value, request, status)
        if _is_throttled(status, headers, complaint, repeatable):
            raise Throttled(self._stated_wait(response))
        self._raise_for_status(request, status, complaint.said)
        expected = may_be_missing and complaint.kinds == {"NOT_FOUND"}
        if complaint.errors and not expected:
            raise self._graphql_failure(complaint)
        is_whole = value is not None
        if request.is_graphql:
            is_whole = isinstance(value, dict) and bool(value.get("data"))
        if not is_whole and status not in (204, 304):
            raise Unavailable("the answer was cut short, or is not JSON")
        has_next = 'rel="next"' in headers.get("link", "")
        return RestReply(value, headers.get("etag"), has_next, status == 201)

    def _raise_for_status(self, request: HttpRequest, status: int, said: str) -> None:
        if status == 401:
            raise signed_out(self.host, f"{self.host} rejected the token: {said}")
        if status >= 500:
            raise Unavailable(f"HTTP {status}")
        if request.is_graphql and status in (403, 404, 405):
            raise GraphQLRefused(status, said)
        if status >= 300 and status != 304:
            raise Refused(status, said)

    def _graphql_failure(self, complaint: _Complaint) -> ServiceError:
        if complaint.unknown_names:
            return UnknownField(self.host, complaint.unknown_names, complaint.said)
        for kind, status in _REFUSALS.items():
            if kind in complaint.kinds:
                return Refused(status, complaint.said)
        timed_out = re.search(r"(?i)time ?out|your request in time", complaint.said)
        if timed_out or "RESOURCE_LIMITS_EXCEEDED" in complaint.kinds:
            return TooSlow()
        return Unavailable(complaint.said)

    def _stated_wait(self, response: Response) -> float | None:
        headers = response.headers
        if headers.get("retry-after", "").isdecimal():
            return float(headers["retry-after"])
        if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
            return max(0.0, float(headers["x-ratelimit-reset"]) - self.now()) + 1
        return None


def paged(path: str, number: int) -> str:
    return f"{path}{'&' if '?' in path else '?'}per_page={PAGE}&page={number}"


class _Complaint(NamedTuple):
    """What an answer says is wrong, in REST's form or GraphQL's."""

    errors: list[Json]
    said: str

    @classmethod
    def of(cls, value: Any, request: HttpRequest, status: int) -> _Complaint:
        if not isinstance(value, dict) or not (request.is_graphql or status >= 400):
            return cls([], "no reason given")
        errors = []
        for error in value.get("errors") or ():
            if not isinstance(error, dict):
                errors.append({"message": error})
            elif not _is_about_a_dispensable_field(error):
                errors.append(error)
        parts = [value.get("message"), value.get("failure_reason")]
        parts += [error.get("message") or _coded(error) for error in errors[:3]]
        said = words.one_line("; ".join(str(part) for part in parts if part), 300)
        return cls(errors, said or "no reason given")

    @property
    def kinds(self) -> set[str]:
        return {str(error.get("type") or error.get("code")) for error in self.errors}

    @property
    def unknown_names(self) -> frozenset[str]:
        names = set()
        for error in self.errors:
            about = error.get("extensions") or {}
            if about.get("code") in _SCHEMA_ERRORS:
                name = about.get("fieldName") or about.get("argumentName") or about.get("typeName")
                names.add(str(name))
        return frozenset(names)


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _coded(error: Json) -> str:
    """A validation error of REST often has a field and a code, and no message."""
    return " ".join(str(error[key]) for key in ("field", "code") if key in error)


def _is_about_a_dispensable_field(error: Json) -> bool:
    """Many tokens may not see a requested team or a workflow. The field is then null, and the rest is whole."""
    path = error.get("path") or ()
    is_refusal = (error.get("extensions") or {}).get("code") not in _SCHEMA_ERRORS
    return is_refusal and ("requestedReviewer" in path or "workflowRun" in path)


def _is_throttled(status: int, headers: Mapping[str, str], complaint: _Complaint, repeatable: bool) -> bool:
    is_spent = status == 403 and headers.get("x-ratelimit-remaining") == "0"
    # A write that met a 503 may have been applied, so the wait that it names does not make a retry safe.
    may_wait = status == 403 or (status == 503 and repeatable)
    told_to_wait = "retry-after" in headers and may_wait
    is_coded = bool(complaint.kinds & {"RATE_LIMITED", "RATE_LIMIT", "abuse"})
    is_said = bool(re.search(r"(?i)rate limit|too quickly|abuse detection", complaint.said))
    return status == 429 or is_spent or told_to_wait or is_coded or is_said


def _halved(request: HttpRequest) -> HttpRequest:
    """Large pages are what GitHub most often fails on, even when it fails at once."""
    if request.body is None or not _can_shrink(request):
        return request
    variables = request.body["variables"]
    size = max(SMALLEST_PAGE, variables["size"] // 2)
    return request._replace(body={**request.body, "variables": {**variables, "size": size}})


def _can_shrink(request: HttpRequest) -> bool:
    variables = (request.body or {}).get("variables", {})
    return bool(variables.get("size", 0) > SMALLEST_PAGE)
