"""Simulated processes that take turns, so that a seed decides every race."""

from __future__ import annotations

import contextlib
import heapq
import itertools
import threading
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from unittest import mock

from standin.clock import VirtualClock


class Scheduler:
    """Each process is a thread, and only one runs at a time: when it sleeps, the one due first goes on.

    It is also the clock that the product is given.
    """

    def __init__(self, clock: VirtualClock) -> None:
        self.clock = clock
        self._due: list[tuple[float, int, threading.Event]] = []
        self._order = itertools.count()
        self._over = threading.Event()
        self._crash: BaseException | None = None

    def now(self) -> float:
        return self.clock.now()

    def sleep(self, seconds: float) -> None:
        turn = self._queue(seconds)
        self._hand_on()
        turn.wait()

    def spawn(self, work: Callable[[], object]) -> None:
        turn = self._queue(0)

        def process() -> None:
            turn.wait()
            try:
                work()
            except BaseException as error:
                self._crash = self._crash or error
            self._hand_on()

        threading.Thread(target=process, daemon=True).start()

    def run(self) -> None:
        """Until every process has ended."""
        self._hand_on()
        self._over.wait()
        if self._crash:
            raise self._crash

    @contextlib.contextmanager
    def sharing_locks(self) -> Iterator[None]:
        """Waiting for a file lock passes the turn on.

        Before Python 3.12, all threads also share one lock for each `cached_property`, which processes would not.
        """
        unshared = property(lambda _: contextlib.nullcontext(), lambda owner, lock: vars(owner).update(lock=lock))
        simulated_time = SimpleNamespace(sleep=lambda _: self.sleep(0.5))
        no_shared_lock = mock.patch("functools.cached_property.lock", unshared, create=True)
        with mock.patch("sweeploop.files.time", simulated_time), no_shared_lock:
            yield

    def _queue(self, seconds: float) -> threading.Event:
        turn = threading.Event()
        heapq.heappush(self._due, (self.now() + seconds, next(self._order), turn))
        return turn

    def _hand_on(self) -> None:
        if not self._due:
            self._over.set()
            return
        moment, _, turn = heapq.heappop(self._due)
        self.clock.sleep(moment - self.now())
        turn.set()


class Drowsy:
    """The clock of a process that polls. It oversleeps, since idle polls would be half of the cost."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler, self.now = scheduler, scheduler.now

    def sleep(self, seconds: float) -> None:
        self._scheduler.sleep(4 * seconds)
