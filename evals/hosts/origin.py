"""This project's committed HEAD, published over HTTP on loopback. The marketplaces refuse `file://` URLs."""

from __future__ import annotations

import subprocess
import threading
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from standin.repository import Checkout, git


class Origin:
    """It is also the hosts' proxy, and refuses whatever they ask of it as one."""

    def __init__(self, source: Path, folder: Path, env: Mapping[str, str]) -> None:
        self.checkout = Checkout(folder / "example" / "sweeploop.git", env)
        git(source, env, "init", "-q", str(self.checkout.root))
        self.checkout.git("pull", "-q", str(source), "HEAD")
        backend = {**env, "GIT_PROJECT_ROOT": str(folder), "GIT_HTTP_EXPORT_ALL": "1"}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"env": backend}))
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.address}/example/sweeploop.git"

    def __enter__(self) -> Origin:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def release(self, old: str, new: str) -> None:
        """Publish the same code under another version."""
        for path in self.checkout.git("grep", "-lF", f'"{old}"', "--", "plugins", "pyproject.toml").splitlines():
            self.checkout.replace(path, f'"{old}"', f'"{new}"')
        self.checkout.commit(f"Release {new}")


class _Handler(BaseHTTPRequestHandler):
    env: Mapping[str, str]

    def serve(self) -> None:
        path, _, query = self.path.partition("?")
        if not path.startswith("/"):
            self.send_error(403)
            return
        request = {
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        done = subprocess.run(["git", "http-backend"], env={**self.env, **request}, input=body, capture_output=True)
        self.send_response_only(404 if done.stdout.startswith(b"Status:") else 200)
        self.flush_headers()
        self.wfile.write(done.stdout)  # the rest of the headers, then the body

    do_GET = do_POST = do_CONNECT = serve

    def log_message(self, format: str, *args: object) -> None:
        """Nobody reads it."""
