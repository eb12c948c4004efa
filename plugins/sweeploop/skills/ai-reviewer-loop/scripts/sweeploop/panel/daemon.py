"""The panel's two long-lived processes, the watcher and the dashboard.

One is running exactly when its lock is held, which no crash can leave stale; its record then says who holds it.
"""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from sweeploop import files
from sweeploop.context import SCRIPTS, Context
from sweeploop.errors import ServiceError
from sweeploop.model import Json
from sweeploop.panel import workspace

_PATIENCE = 20.0
_LONGEST_LOG = 5_000_000


def program(*arguments: str) -> list[str]:
    """This same installation, run by this same Python."""
    launcher = SCRIPTS / "review_panel.py"
    if launcher.exists():
        return [sys.executable, str(launcher), *arguments]
    return [sys.executable, "-m", "sweeploop", "review-panel", *arguments]


def log_file(ctx: Context, name: str) -> Path:
    return workspace.home(ctx) / f"{name}.log"


@contextlib.contextmanager
def claim(ctx: Context, name: str, **about: object) -> Iterator[bool]:
    """Become that process, unless there is one. Looking takes the lock too, so all who try take turns."""
    with contextlib.ExitStack() as held:
        with ctx.ledger.lock("panel-looking"):
            ours = held.enter_context(ctx.ledger.lock(f"panel-{name}", wait=False))
            if ours:
                record = json.dumps({"pid": os.getpid(), **about})
                files.write_text(workspace.home(ctx) / f"{name}.json", record)
        yield ours


def find(ctx: Context, name: str) -> Json | None:
    record = ctx.ledger.folder / "panel" / f"{name}.json"
    if not record.exists():
        return None
    with ctx.ledger.lock("panel-looking"), ctx.ledger.lock(f"panel-{name}", wait=False) as free:
        if free:
            return None
        return files.parse_object(files.read_text(record), str(record))


def launch(ctx: Context, name: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Run one of our verbs in a process that outlives this one. `process.run` would end it."""
    log = log_file(ctx, name)
    if log.exists() and log.stat().st_size > _LONGEST_LOG:
        log.write_bytes(b"")
    with log.open("ab") as output:
        child = subprocess.Popen(
            program(*arguments),
            cwd=workspace.home(ctx),
            env=ctx.env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    threading.Thread(target=child.wait, daemon=True).start()
    return child


def await_start(ctx: Context, name: str, child: subprocess.Popen[bytes] | None = None) -> Json:
    _until(lambda: find(ctx, name) is not None or (child is not None and child.returncode is not None))
    found = find(ctx, name)
    if found:
        return found
    raise ServiceError("cannot_start", f"The {name} did not start.", f"Its reason is in {log_file(ctx, name)}.")


def stop(ctx: Context, name: str) -> bool:
    """False if it was not running."""
    found = find(ctx, name)
    if not found:
        return False
    with contextlib.suppress(ProcessLookupError):
        os.kill(found["pid"], signal.SIGTERM)
    if not _until(lambda: find(ctx, name) != found):
        raise ServiceError("cannot_stop", f"The {name} did not stop.", f"End process {found['pid']} yourself.")
    return True


def _until(done: Callable[[], bool]) -> bool:
    """In real time, whatever the context's clock says: another process is being waited for."""
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        if done():
            return True
        time.sleep(0.03)
    return False
