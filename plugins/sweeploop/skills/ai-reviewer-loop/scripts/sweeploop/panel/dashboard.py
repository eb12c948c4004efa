"""The dashboard's server. It can post under the user's name, so it answers only its own page.

It listens on loopback, wants the secret in every path, and checks Host (for rebinding) and Origin (for other sites).
"""

from __future__ import annotations

import contextlib
import hmac
import json
import secrets
import socketserver
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from sweeploop.context import Context
from sweeploop.errors import UsageError
from sweeploop.model import Json
from sweeploop.panel import daemon, page_api, steps

NAME = "dashboard"
_PAGE = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",  # or the secret would go to GitHub with each link
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_LARGEST_REQUEST = 10_000_000  # an edit carries the whole review
_IDLE_MINUTES = 12 * 60


def start(ctx: Context, port: int) -> Json:
    found = daemon.find(ctx, NAME)
    if not found:
        Server(ctx, port).server_close()  # so that a port in use is reported here, not in a log
        child = daemon.launch(ctx, NAME, "dashboard", "--foreground", "--port", str(port))
        found = daemon.await_start(ctx, NAME, child)
    return {"status": "ok", "message": f"The dashboard is at {found['url']}", "url": found["url"]}


def stop(ctx: Context) -> Json:
    if daemon.stop(ctx, NAME):
        return {"status": "ok", "message": "The dashboard is stopped."}
    return {"status": "ok", "message": "The dashboard was not running."}


def serve(ctx: Context, port: int) -> Json:
    """Until it is stopped, or no page has been open for half a day."""
    with Server(ctx, port) as server, daemon.claim(ctx, NAME, url=server.url) as ours:
        if not ours:
            return start(ctx, port)
        if ctx.stderr.isatty():  # otherwise it is a log, which must not hold the secret
            ctx.say(f"The dashboard is at {server.url}")
        with contextlib.suppress(KeyboardInterrupt):
            while server.idle_minutes < _IDLE_MINUTES:
                server.handle_request()
    return {"status": "ok", "message": "The dashboard is stopped."}


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = 32
    timeout = 60

    def __init__(self, ctx: Context, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            raise UsageError("bad_usage", f"Cannot listen on port {port}: {error}.", "Leave --port out.") from error
        self.ctx, self.secret, self.idle_minutes = ctx, secrets.token_urlsafe(24), 0
        self.hosts = [f"{name}:{self.server_address[1]}" for name in ("127.0.0.1", "localhost")]
        self.url = f"http://{self.hosts[0]}/{self.secret}/"

    def handle_timeout(self) -> None:
        self.idle_minutes += 1


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def do_GET(self) -> None:
        route = self._admit()
        if route is None:
            return
        page = {file.name: file for file in _PAGE.iterdir()}.get(route or "index.html")
        if route.startswith("api/"):
            query = dict(parse_qsl(urlsplit(self.path).query))
            self._answer(lambda ctx: page_api.read(ctx, route.removeprefix("api/"), query))
        elif page:
            self._send(200, _TYPES[page.suffix], page.read_bytes())
        else:
            self._send(404, "text/plain", b"There is no such page.")

    def do_POST(self) -> None:
        route = self._admit()
        if route is None:
            return
        length = self.headers.get("Content-Length", "")
        if length.isdecimal() and len(length) < 9 and int(length) <= _LARGEST_REQUEST:
            body = self.rfile.read(int(length)).decode(errors="replace")
            self._answer(lambda ctx: page_api.act(ctx, route.removeprefix("api/"), body))
        else:
            self._send(413, "text/plain", b"That request is too large.")

    def log_message(self, format: str, *args: object) -> None:
        """Every path holds the secret."""

    def _admit(self) -> str | None:
        """The path after the secret; None once the request has been turned away."""
        secret, slash, route = self.path.partition("?")[0][1:].partition("/")
        host, origin = self.headers.get("Host"), self.headers.get("Origin")
        own_page = origin == f"http://{host}" or (origin is None and self.command == "GET")
        knows = hmac.compare_digest(secret.encode(errors="replace"), self.server.secret.encode())
        if host in self.server.hosts and own_page and knows and slash:
            self.server.idle_minutes = 0
            return route
        self._send(403, "text/plain", b"Open the link that `sweeploop review-panel dashboard` prints.")
        return None

    def _answer(self, handle: Callable[[Context], Json]) -> None:
        ctx = self.server.ctx.at(self.server.ctx.cwd)
        with contextlib.closing(ctx.ledger):
            try:
                result = handle(ctx)
            except steps.Hold as hold:
                result = hold.as_refusal()
            except Exception as error:
                result = steps.explained(error).as_json()
        self._send(200, "application/json", json.dumps(result).encode())

    def _send(self, status: int, kind: str, body: bytes) -> None:
        with contextlib.suppress(ConnectionError):  # the tab was closed
            self.send_response(status)
            own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
            for name, value in (_HEADERS | own).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
