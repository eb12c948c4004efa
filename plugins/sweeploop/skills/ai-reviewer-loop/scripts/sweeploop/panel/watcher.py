"""The watcher: checks on a timer, and works through the queue. All of its state is in the ledger."""

from __future__ import annotations

import contextlib
import threading

from sweeploop import process, sections, words
from sweeploop.clock import duration, iso
from sweeploop.context import Context
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import PanelRound
from sweeploop.model import Json
from sweeploop.panel import checking, daemon, events, posting, queue, rounds, service, settings, steps, watch_state

NAME = "watcher"
_TICK = 1.0


def up(ctx: Context) -> Json:
    settings.required_names(ctx)
    seconds = settings.number(settings.section(ctx), "interval_seconds")
    found = daemon.find(ctx, NAME) or _start(ctx)
    message = f"The watcher is running, and checks every {duration(seconds).removesuffix(' 0s')}."
    if watch_state.is_paused(ctx):
        message = "The watcher is running, but paused."
    return {"status": "ok", "message": message, "pid": found["pid"], "log": str(daemon.log_file(ctx, NAME))}


def _start(ctx: Context) -> Json:
    if service.start(ctx):
        return daemon.await_start(ctx, NAME)
    return daemon.await_start(ctx, NAME, daemon.launch(ctx, NAME, "up", "--foreground"))


def down(ctx: Context) -> Json:
    watch_state.note_stop(ctx)
    if not daemon.stop(ctx, NAME):
        return {"status": "ok", "message": "The watcher was not running."}
    message = "The watcher is stopped. A round that it was running resumes when it starts again."
    return {"status": "ok", "message": message}


def watch(ctx: Context) -> Json:
    """Until it is told to stop. That is a success, so that a service manager restarts it only after a crash."""
    settings.required_names(ctx)
    with daemon.claim(ctx, NAME) as ours:
        if not ours:
            return {"status": "ok", "message": "Another watcher is already running."}
        watcher = Watcher(ctx)
        try:
            events.record(ctx, "watcher_started", "The watcher started.")
            while True:
                watcher.tick()
                ctx.clock.sleep(_TICK)
        except KeyboardInterrupt:
            watcher.stop()
            events.record(ctx, "watcher_stopped", "The watcher stopped.")
    return {"status": "ok", "message": "The watcher stopped."}


def work_through(ctx: Context) -> None:
    """What a watcher would do after one check, in the foreground."""
    for entry in store.open_rounds(ctx.ledger):
        if not watch_state.is_paused(ctx):
            _work(ctx, entry, threading.Event())


class Watcher:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.due = 0.0
        self.parallel = 1
        self.workers: dict[int, threading.Thread] = {}
        self.stopping = threading.Event()

    def tick(self) -> None:
        if watch_state.is_paused(self.ctx):
            self.due = 0.0
            return
        if self.ctx.clock.now() >= self.due:
            self._check()
        self.workers = {key: thread for key, thread in self.workers.items() if thread.is_alive()}
        for entry in store.open_rounds(self.ctx.ledger):
            if len(self.workers) < self.parallel and self._is_due(entry):
                worker = threading.Thread(target=self._work, args=(entry,), daemon=True)
                self.workers[entry.id] = worker
                worker.start()

    def stop(self) -> None:
        self.stopping.set()
        for _ in range(25):  # a worker may have been about to start an agent
            process.stop_all()
            for worker in self.workers.values():
                worker.join(0.2)

    def _is_due(self, entry: PanelRound) -> bool:
        if entry.state not in store.RUNNABLE or entry.id in self.workers:
            return False
        return not (watch_state.is_paused(self.ctx) or rounds.is_running(self.ctx, entry.pr))

    def _check(self) -> None:
        """The settings are read each time, so that an edit needs no restart and a slip in one ends nothing."""
        ctx = self.ctx
        interval = sections.PANEL["interval_seconds"].default
        try:
            panel = settings.section(ctx)
            interval = settings.number(panel, "interval_seconds")
            self.parallel = settings.number(panel, "parallel_rounds")
            result = checking.check(ctx)
        except Exception as error:
            result = {"decisions": [], "problems": [checking.problem("settings", error)]}
            watch_state.note_check(ctx, result["problems"])
        for decision in result["decisions"]:
            _log(ctx, decision["pr"], decision["reason"])
        for problem in result["problems"]:
            _log(ctx, problem["subject"], problem["message"])
        for waiting in store.open_rounds(ctx.ledger):
            if waiting.state == "ready" and waiting.id not in self.workers:
                _work(ctx, waiting, self.stopping)
        self.due = ctx.clock.now() + interval

    def _work(self, entry: PanelRound) -> None:
        own = self.ctx.at(self.ctx.cwd)
        with contextlib.closing(own.ledger):
            _work(own, entry, self.stopping)


def _work(ctx: Context, entry: PanelRound, stopping: threading.Event) -> None:
    """Run the round if it is due, and post it if that is the setting. A failure stays on the round for the user."""
    pull = store.pull_of(ctx.ledger, entry)
    ref = queue.ref_of(pull)
    try:
        repo = settings.for_repo(ctx, pull.repo)
        with rounds.lock(ctx, entry.pr, wait=False) as free:
            is_ours = free and entry.state in store.RUNNABLE
            if is_ours:
                rounds.run(ctx, repo, ref, entry.id, stopping)
        if stopping.is_set() or store.round_by_id(ctx.ledger, entry.id).state != "ready":
            return
        result = posting.post_by_itself(ctx, ref)
        if result["status"] == "posted":
            _log(ctx, pull.name, result["message"])
        elif is_ours:
            _log(ctx, pull.name, f"The review is ready: {queue.command(ctx, 'preview', pull)}")
    except Exception as error:
        if not stopping.is_set():
            known = steps.explained(error)
            queue.hold(ctx, entry, known)
            _log(ctx, pull.name, known.message)


def _log(ctx: Context, subject: str, text: str) -> None:
    """A failed agent's last words are in its message, and this may be a terminal."""
    ctx.say(words.printable(f"{iso(ctx.clock.now())} {subject}: {text}"))
