"""The ways in which a request goes wrong. A fault is given the request, and a function that would serve it."""

from __future__ import annotations

from collections.abc import Callable

from standin.wire import Dropped, Request, Response

Serve = Callable[[], Response]
Fault = Callable[[Request, Serve], Response]


def status(code: int) -> Fault:
    """Server errors come from a proxy, as HTML."""

    def fault(request: Request, serve: Serve) -> Response:
        if code >= 500:
            return Response(code, b"<html><h1>Something went wrong</h1></html>", {"Content-Type": "text/html"})
        return Response.of({"message": {401: "Bad credentials", 404: "Not Found"}.get(code, "Forbidden")}, code)

    return fault


def throttle(seconds: int = 30, *, primary: bool = False) -> Fault:
    """The secondary limit names a wait. The primary one names a time, and on GraphQL its status is 200."""

    def fault(request: Request, serve: Serve) -> Response:
        if not primary:
            message = {"message": "You have exceeded a secondary rate limit."}
            return Response.of(message, 403, {"Retry-After": str(seconds)})
        headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(request.at) + seconds)}
        error = {"message": "API rate limit exceeded."}
        if request.path == "graphql":
            return Response.of({"errors": [{"type": "RATE_LIMITED", **error}]}, 200, headers)
        return Response.of(error, 403, headers)

    return fault


def drop(request: Request, serve: Serve) -> Response:
    raise Dropped


def lose_reply(code: int | None = None) -> Fault:
    """The request takes effect, but the client gets that status, or else nothing."""

    def fault(request: Request, serve: Serve) -> Response:
        serve()
        return (status(code) if code else drop)(request, serve)

    return fault


def answer(value: object, code: int = 200) -> Fault:
    """Any JSON in place of the real response, such as partial data beside `errors`."""
    return lambda request, serve: Response.of(value, code)


def preceded_by(action: Callable[[], object]) -> Fault:
    """Something else happens just before the request arrives."""

    def fault(request: Request, serve: Serve) -> Response:
        action()
        return serve()

    return fault
