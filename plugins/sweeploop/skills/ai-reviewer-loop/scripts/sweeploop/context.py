"""What a command may touch. Passing it in is how tests swap the clock, and how runs share one process."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING

from sweeploop import config, errors, files
from sweeploop.clock import Clock
from sweeploop.errors import UsageError
from sweeploop.git import Git
from sweeploop.lazy import lazy
from sweeploop.ledger import Ledger
from sweeploop.model import Json

if TYPE_CHECKING:
    from sweeploop.github.client import Client
    from sweeploop.github.transport import Transport

SCRIPTS = Path(__file__).parent.parent


class Context:
    def __init__(
        self,
        cwd: Path,
        env: Mapping[str, str],
        *,
        clock: Clock | None = None,
        stdin: IO[bytes] | None = None,
        stderr: IO[str] | None = None,
        transport: Transport | None = None,
        ledger: Ledger | None = None,
        use_checkout: bool = True,
    ) -> None:
        self._use_checkout = use_checkout
        self.cwd, self.env, self.clock = cwd, env, clock or Clock()
        self.stdin, self.stderr, self.transport = stdin, stderr or sys.stderr, transport
        self.preferences_path = config.preferences_path(env)
        self.ledger = ledger or Ledger(config.state_folder(env))
        self._clients: dict[str, Client] = {}

    def at(self, folder: Path) -> Context:
        """A context of its own, for another checkout or another thread."""
        return Context(folder, self.env, clock=self.clock, stderr=self.stderr, transport=self.transport)

    def having(
        self, *, env: Mapping[str, str] | None = None, ledger: Ledger | None = None, use_checkout: bool = True
    ) -> Context:
        """The same context, but for its environment, its ledger, or being as if in no checkout."""
        return Context(
            self.cwd,
            env or self.env,
            clock=self.clock,
            stdin=self.stdin,
            stderr=self.stderr,
            transport=self.transport,
            ledger=ledger or self.ledger,
            use_checkout=use_checkout and self._use_checkout,
        )

    @lazy
    def git(self) -> Git | None:
        if not self._use_checkout:
            return None
        return Git.discover(self.cwd, self.env)

    @property
    def checkout(self) -> Git:
        """For commands that cannot do without one."""
        if self.git is None:
            raise UsageError(
                "no_repository",
                f"{self.cwd} is not in a git checkout.",
                "Change to the pull request's checkout. To read a pull request from anywhere, pass --pr URL.",
            )
        return self.git

    def preferences(self) -> Json:
        return config.load(self.preferences_path)

    def github(self, host: str) -> Client:
        from sweeploop.github import client, transport

        if host not in self._clients:
            wire = self.transport or transport.choose(host, self.env, self.cwd)
            self._clients[host] = client.Client(host, wire, self.clock, self.say)
        return self._clients[host]

    def say(self, progress: str) -> None:
        """Progress that cannot be shown is no reason to stop. It is one write, so that threads' lines stay whole."""
        with contextlib.suppress(OSError):
            self.stderr.write(f"{progress}\n")
            self.stderr.flush()

    def read_input(self, path: str | None) -> str:
        """The text of a file, or of stdin."""
        if path and path != "-":
            return files.read_text(self.cwd / path)
        if self.stdin is None or self.stdin.isatty():
            raise UsageError("bad_input", "There is no input.", "Pipe it in, or pass --input FILE. See --help.")
        return files.read_stream(self.stdin, "The input")

    def read_json(self, path: str | None) -> Json:
        """A JSON object from a file or stdin. An earlier script's failure is raised again as ours."""
        found = files.parse_object(self.read_input(path), path if path and path != "-" else "The input")
        if found.get("status") == "error":
            raise errors.passed_on(found)
        return found

    def command(self, script: str, *arguments: str) -> str:
        """A shell command that runs one of our scripts from this same installation."""
        import re
        import shlex

        launcher = SCRIPTS / f"{script}.py"
        if launcher.exists():
            # Double quotes, because the skill's permission rules are matched against the exact text.
            escaped = re.sub(r'(["$`])', r"\\\1", launcher.as_posix())
            start = f'{"python" if sys.platform == "win32" else "python3"} "{escaped}"'
        else:
            start = f"sweeploop {script.replace('_', '-')}"
        return " ".join([start, *map(shlex.quote, arguments)])
