"""A git.exe for Wine, where Git for Windows is not to be had. It calls Linux git over loopback."""

from __future__ import annotations

import contextlib
import io
import marshal
import re
import secrets
import socketserver
import subprocess
import threading
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

_PRINT_PATHS = {"rev-parse", "worktree"}


def windows_path(path: Path) -> str:
    """Wine shows the whole file system as drive Z."""
    return "Z:" + str(path).replace("/", "\\")


def write_git_exe(folder: Path, python: Path) -> None:
    """pip's launcher runs the archive that is appended to it, with the Python that it names."""
    launcher = next(python.glob("[Ll]ib/**/pip/_vendor/distlib/t64.exe"))
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.write(Path(__file__).with_name("git_client.py"), "__main__.py")
    shebang = f'#!"{windows_path(python / "python.exe")}" -IS\n'
    folder.mkdir(exist_ok=True)
    (folder / "git.exe").write_bytes(launcher.read_bytes() + shebang.encode() + archive.getvalue())


@contextlib.contextmanager
def serving(env: Mapping[str, str]) -> Iterator[str]:
    """Yields the value for GIT_BRIDGE. Its token keeps the machine's other programs from using it."""
    token = secrets.token_hex(16)

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            if self.rfile.read(len(token)) == token.encode():
                self.wfile.write(marshal.dumps(_run_git(env, *marshal.loads(self.rfile.read())), 4))

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"{server.server_address[1]}:{token}"
        finally:
            server.shutdown()


def _run_git(
    env: Mapping[str, str], folder: str, arguments: list[str], settings: dict[str, str], stdin: bytes
) -> tuple[int, bytes, bytes]:
    objects = settings.get("GIT_OBJECT_DIRECTORY", f"{folder}/.git/objects")
    alternates = Path(_for_linux(objects), "info", "alternates")
    if alternates.exists():  # a file of paths, which sweeploop writes
        alternates.write_text(_for_linux(alternates.read_text(encoding="utf-8")), encoding="utf-8")
    done = subprocess.run(
        ["git", *map(_for_linux, arguments)],
        cwd=_for_linux(folder),
        env={**env, **{name: _for_linux(value) for name, value in settings.items()}},
        input=stdin,
        capture_output=True,
    )
    out = done.stdout
    if _PRINT_PATHS.intersection(arguments):
        out = re.sub(rb"(?m)^(worktree )?/", rb"\1Z:/", out)
    return done.returncode, out, done.stderr


def _for_linux(word: str) -> str:
    word = re.sub(r"(^|=)nul$", r"\1/dev/null", word)
    return re.sub(r"(?i)\bZ:([\\/].*)", lambda path: path[1].replace("\\", "/"), word)
