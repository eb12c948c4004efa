"""A clock that the stand-in and the product share, so that nothing has to sleep."""

from __future__ import annotations

import heapq
import itertools
import threading
import time
from collections.abc import Callable


class VirtualClock:
    """Stands still until someone sleeps on it. A `flowing` one also keeps pace with the real clock."""

    def __init__(self, start: float | None = None, *, flowing: bool = False) -> None:
        self.flowing = flowing
        self.lock = threading.RLock()  # also guards the stand-in's state, which scheduled events change
        self.before_moving: list[Callable[[], object]] = []
        self._time = float(int(time.time())) if start is None else start
        self._born = time.monotonic()
        self._events: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()

    def now(self) -> float:
        return self._time + (time.monotonic() - self._born if self.flowing else 0.0)

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        with self.lock:
            heapq.heappush(self._events, (self.now() + seconds, next(self._order), action))

    def sleep(self, seconds: float) -> None:
        """Move on at once, and run what falls due on the way."""
        with self.lock:
            end = self.now() + max(0.0, seconds)
            self._move_to(self.now())
            while self._events and self._events[0][0] <= end:
                due, _, action = heapq.heappop(self._events)
                self._move_to(due)
                action()
            self._move_to(end)

    def stamp(self) -> float:
        """The time of a change. GitHub dates things to the second, so each takes one, which keeps them in order."""
        with self.lock:
            self._move_to(self.now() + (0 if self.flowing else 1))
            return self.now()

    def _move_to(self, moment: float) -> None:
        for notice in self.before_moving:
            notice()
        self._time += max(0.0, moment - self.now())


def iso(moment: float | None) -> str | None:
    return None if moment is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))
