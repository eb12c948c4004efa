"""The stand-in over HTTP: on a loopback port, and on a Unix socket for `gh`."""

from __future__ import annotations

import contextlib
import socket
import tempfile
import threading
from collections.abc import Mapping
from functools import cached_property
from http.server import BaseHTTPRequestHandler
from typing import Protocol

from standin import environment
from standin.clock import VirtualClock
from standin.wire import Dropped, Response


class Site(Protocol):
    """What answers the requests."""

    clock: VirtualClock
    surprises: list[str]

    def handle(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Response: ...


class Server:
    def __init__(self, github: Site) -> None:
        self.github = github
        self._listeners: list[tuple[socket.socket, threading.Thread]] = []
        self._stopping = False
        self.port: int = self._listen(socket.AF_INET, ("127.0.0.1", 0))[1]
        self.url = f"http://127.0.0.1:{self.port}"

    @cached_property
    def socket_path(self) -> str:
        """With this as its `http_unix_socket`, gh sends every request here, whatever the host."""
        return self._listen(socket.AF_UNIX, f"{tempfile.mkdtemp(dir=environment.scratch())}/gh")

    def stop(self) -> None:
        self._stopping = True
        for listener, thread in self._listeners:
            with listener, socket.socket(listener.family) as caller:
                caller.connect(listener.getsockname())  # wakes the thread
                thread.join()

    def _listen(self, family: int, address: object):
        listener = socket.socket(family)
        listener.bind(address)
        listener.listen(64)
        thread = threading.Thread(target=self._accept, args=[listener], daemon=True)
        thread.start()
        self._listeners.append((listener, thread))
        return listener.getsockname()

    def _accept(self, listener: socket.socket) -> None:
        while not self._stopping:
            threading.Thread(target=self._talk, args=[listener.accept()[0]], daemon=True).start()

    def _talk(self, connection: socket.socket) -> None:
        with connection, contextlib.suppress(ConnectionError):  # the client was killed, or a fault drops it
            _Handler(connection, ("", 0), self)


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def answer(self) -> None:
        github = self.server.github
        if self.path.startswith("/_clock/"):  # see launch.py
            github.clock.sleep(float(self.path.removeprefix("/_clock/")))
            response = Response(200, str(github.clock.now()).encode())
        elif not self.path.startswith("/"):  # we are also the proxy, so that nothing gets out
            github.surprises.append(f"{self.command} {self.path}: an attempt to reach the network")
            raise Dropped
        else:
            scheme = "http" if self.connection.family == socket.AF_INET else "https"
            url = f"{scheme}://{self.headers['Host']}{self.path}"
            response = github.handle(self.command, url, dict(self.headers), self.body())
        self.send_response_only(response.status)
        for name, value in {**response.headers, "Content-Length": str(len(response.body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = answer

    def body(self) -> bytes:
        if self.headers["Transfer-Encoding"] != "chunked":  # as gh sends its stdin
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)
