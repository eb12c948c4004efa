"""Several pull requests side by side, each in a thread and a clone of its own."""

from __future__ import annotations

import contextlib
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent import futures
from pathlib import Path

from sweeploop import process, words
from sweeploop.clock import Clock
from sweeploop.context import Context
from sweeploop.errors import SweeploopError
from sweeploop.loop.state.scope import Scope
from sweeploop.model import Json
from sweeploop.unattended import running
from sweeploop.unattended.plan import Plan


class _Interruptible(Clock):
    """Ctrl+C reaches only the main thread. The others hear of it when they sleep."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self.interrupted = clock, threading.Event()

    def now(self) -> float:
        return self._clock.now()

    def sleep(self, seconds: float) -> None:
        while not self.interrupted.is_set():
            if seconds <= 0:
                return
            self._clock.sleep(min(seconds, 1.0))
            seconds -= 1.0
        raise KeyboardInterrupt


class _Lane(Context):
    """Says which pull request each line of progress is about."""

    def __init__(self, parent: Context, folder: Path, clock: Clock, label: str) -> None:
        super().__init__(folder, parent.env, clock=clock, stderr=parent.stderr, transport=parent.transport)
        self._label = label

    def at(self, folder: Path) -> Context:
        return _Lane(self, folder, self.clock, self._label)

    def say(self, progress: str) -> None:
        super().say(f"{self._label}  {progress}")


def run(ctx: Context, scope: Scope, plan: Plan, names: list[str], jobs: int) -> Json:
    """One pull request's failure does not stop the others."""
    clock, places = _Interruptible(ctx.clock), threading.Semaphore(jobs)

    @contextlib.contextmanager
    def making_room() -> Iterator[None]:
        """A watch lasts hours, so it holds a place only while it works."""
        places.release()
        try:
            yield
        finally:
            places.acquire()

    plan = plan._replace(apart=True, while_idle=making_room)

    def drive(name: str) -> Json:
        lane = _Lane(ctx, ctx.cwd, clock, f"#{name.rstrip('/').rpartition('/')[2].lstrip('#')}")
        try:
            with places:
                clock.sleep(0)  # Ctrl+C may have come while it waited
                result = running.run(lane, scope._replace(pr=name), plan)
        except SweeploopError as error:
            result = error.as_json()
        finally:
            lane.ledger.close()
        if not (clock.interrupted.is_set() or plan.dry_run):
            lane.say(result["message"])
        return {"name": name, **result}

    with futures.ThreadPoolExecutor(len(names)) as pool:
        started = [pool.submit(drive, name) for name in names]
        try:
            results = [lane.result() for lane in started]
        finally:
            clock.interrupted.set()
            while not all(lane.done() for lane in started):
                process.stop_all()
                futures.wait(started, timeout=0.1)
    counts = Counter(result["status"] for result in results)
    summary = ", ".join(f"{number} {status.replace('_', ' ')}" for status, number in counts.items())
    status = next(iter(counts)) if counts.keys() <= {"ok", "dry_run"} else "stopped"
    return {"status": status, "message": f"{words.count(len(names), 'pull request')}: {summary}.", "runs": results}
