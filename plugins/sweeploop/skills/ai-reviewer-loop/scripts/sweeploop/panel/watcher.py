"""The watcher: checks on a timer, and works through the queue. All of its state is in the ledger."""

from __future__ import annotations

import contextlib
import threading

from sweeploop import process, words
from sweeploop.clock import duration, iso
from sweeploop.context import Context
from sweeploop.ledger import panel as store
from sweeploop.ledger.panel import Round
from sweeploop.model import Json
from sweeploop.panel import checking, daemon, events, posting, queue, rounds, service, settings

NAME = "watcher"
_TICK = 1.0


def up(ctx: Context) -> Json:
    settings.required_names(ctx)
    interval = duration(settings.number(settings.section(ctx), "interval_seconds")).removesuffix(" 0s")
    if not (found := daemon.find(ctx, NAME)):
        child = None if service.start(ctx) else daemon.launch(ctx, NAME, "up", "--foreground")
        found = daemon.await_start(ctx, NAME, child)
    doing = "running, but paused" if paused(ctx) else f"running, and checks every {interval}"
    log = str(daemon.log_file(ctx, NAME))
    return {"status": "ok", "message": f"The watcher is {doing}.", "pid": found["pid"], "log": log}


def down(ctx: Context) -> Json:
    stopped = "The watcher is stopped. A round that it was running resumes when it starts again."
    return {"status": "ok", "message": stopped if daemon.stop(ctx, NAME) else "The watcher was not running."}


def paused(ctx: Context) -> bool:
    return bool(store.state(ctx.ledger, "paused"))


def set_paused(ctx: Context, wanted: bool) -> Json:
    message = "Paused: running rounds finish, but nothing is checked, started or posted." if wanted else "Resumed."
    if paused(ctx) != wanted:
        store.set_state(ctx.ledger, "paused", wanted)
        events.record(ctx, "paused" if wanted else "resumed", message)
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
        _work(ctx, entry, threading.Event())


class Watcher:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.due = 0.0
        self.parallel = 1
        self.workers: dict[int, threading.Thread] = {}
        self.stopping = threading.Event()

    def tick(self) -> None:
        if paused(self.ctx):
            self.due = 0.0
            return
        if self.ctx.clock.now() >= self.due:
            self._check()
        self.workers = {key: thread for key, thread in self.workers.items() if thread.is_alive()}
        for entry in store.open_rounds(self.ctx.ledger):
            due = entry.state in rounds.RUNNABLE and entry.id not in self.workers
            if due and len(self.workers) < self.parallel and not rounds.is_running(self.ctx, entry.pr):
                self.workers[entry.id] = threading.Thread(target=self._work, args=(entry,), daemon=True)
                self.workers[entry.id].start()

    def stop(self) -> None:
        self.stopping.set()
        for _ in range(25):  # a worker may have been about to start an agent
            process.stop_all()
            for worker in self.workers.values():
                worker.join(0.2)

    def _check(self) -> None:
        """The settings are read each time, so that an edit needs no restart and a slip in one ends nothing."""
        ctx, interval = self.ctx, settings.NUMBERS["interval_seconds"][0]
        try:
            panel = settings.section(ctx)
            interval, self.parallel = (settings.number(panel, key) for key in ("interval_seconds", "parallel_rounds"))
            result = checking.check(ctx)
        except Exception as error:
            result = {"decisions": [], "problems": [checking.problem("settings", error)]}
            checking.note_outcome(ctx, result["problems"])
        for entry in (*result["decisions"], *result["problems"]):
            _log(ctx, entry.get("pr") or entry["subject"], entry.get("reason") or entry["message"])
        for waiting in store.open_rounds(ctx.ledger):
            if waiting.state == "ready" and waiting.id not in self.workers:
                _work(ctx, waiting, self.stopping)
        self.due = ctx.clock.now() + interval

    def _work(self, entry: Round) -> None:
        own = self.ctx.at(self.ctx.cwd)
        with contextlib.closing(own.ledger):
            _work(own, entry, self.stopping)


def _work(ctx: Context, entry: Round, stopping: threading.Event) -> None:
    """Run the round if it is due, and post it if that is the setting. A failure stays on the round for the user."""
    pull = store.pull(ctx.ledger, entry.pr)
    assert pull, "a round's pull request is tracked first"
    ref = queue.ref_of(pull)
    try:
        repo = settings.for_repo(ctx, pull.repo)
        with rounds.lock(ctx, entry.pr, wait=False) as free:
            if ran := free and entry.state in rounds.RUNNABLE:
                rounds.run(ctx, repo, ref, entry.id, stopping)
        ready = store.round_by_id(ctx.ledger, entry.id).state == "ready"
        if ready and repo.post == "auto" and not (paused(ctx) or stopping.is_set()):
            _log(ctx, pull.name, posting.post(ctx, ref, unattended=True)["message"])
        elif ready and ran:
            _log(ctx, pull.name, f"The review is ready: {queue.command(ctx, 'preview', pull)}")
    except Exception as error:
        if not stopping.is_set():
            queue.hold(ctx, entry, known := rounds.explained(error))
            _log(ctx, pull.name, known.message)


def _log(ctx: Context, subject: str, text: str) -> None:
    """A failed agent's last words are in its message, and this may be a terminal."""
    ctx.say(words.printable(f"{iso(ctx.clock.now())} {subject}: {text}"))
