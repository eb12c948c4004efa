"""One schedule: the real commands, in this process, with every request passing through the faults."""

from __future__ import annotations

import io
import json
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar
from unittest import mock

from simulation.agent import Agent
from simulation.chaos import BY_OTHERS, ON_THE_WIRE, Chaos
from simulation.scene import CHECK, USERS_WORK
from simulation.scheduler import Drowsy
from simulation.stage import START, Process, Stage
from simulation.witness import Violation
from standin import shop
from standin.clock import VirtualClock
from standin.conversation import Post
from standin.github import GitHub
from standin.user import InProcess, User
from standin.wire import Json
from sweeploop import cli, process
from sweeploop.context import Context
from sweeploop.github.transport import HttpRequest, Response

T = TypeVar("T")
HUNG_UP = process.Done(128, b"", "fatal: the remote end hung up unexpectedly")


class Killed(BaseException):
    """Nothing in the product catches it, and a killed process can send nothing more."""


class Report(NamedTuple):
    seed: int
    ending: str
    violations: list[Violation]
    faults: Counter[str]
    requests: int
    story: list[str]


def simulate(seed: int) -> Report:
    with tempfile.TemporaryDirectory() as folder, GitHub(Path(folder).resolve(), clock=VirtualClock(START)) as github:
        return World(github, seed).play()


class World(Stage):
    def __init__(self, github: GitHub, seed: int) -> None:
        super().__init__(github, seed)
        self.ending = "none"
        self.chaos = Chaos(self, self.run, self.add_machine)
        self._running = threading.local()
        self.pr.listeners.append(self._hear)

    def play(self) -> Report:
        self.add_machine()
        checkout = self.machines[0].checkout
        users_work = {}
        if self.scene.users_work:
            users_work = dict(self.rng.sample(sorted(USERS_WORK.items()), self.rng.randint(1, 2)))
        for path, text in users_work.items():
            checkout.write(path, text)
        with mock.patch.object(process, "run", self._run_program), self.scheduler.sharing_locks():
            self.scheduler.run()

        self.witness.look_for_twins()
        self.witness.look_for_decisions()
        if any(checkout.read(path) != text for path, text in users_work.items()):
            self.witness.violated("the user's work is theirs", "it was changed")
        undisturbed = not any(self.chaos.injected[kind] for kind in BY_OTHERS)
        if self.ending != "DONE" and self.scene.can_end_clean and undisturbed:
            self.witness.violated("the loop ends", "it stopped short, though nothing stood in its way")
        violations = list(dict.fromkeys(self.witness.violations))
        return Report(self.seed, self.ending, violations, self.chaos.injected, len(self.github.log), self.story)

    def add_machine(self) -> None:
        folder = self.github.root / f"clone-{len(self.machines)}"
        user = User(self.github, self.github.clone(self.pr, folder))
        user.configure(check=CHECK, max_rereview_requests=self.scene.cap)
        self.machines.append(user)
        self.programs.checkouts.add(folder)
        self.scheduler.spawn(Agent(self, user, self.run).work)

    def run(self, user: User, script: str, *args: str, stdin: object = "") -> Json:
        """The command's result; empty if it failed or was killed."""
        current = self._running.process = Process(user, [script, *args], stdin)
        name = f"{user.home.name}: {' '.join(current.argv)}"
        streams = {"stdin": io.BytesIO(json.dumps(stdin).encode()), "stderr": io.StringIO()}
        clock = Drowsy(self.scheduler) if script == "wait_review" else self.scheduler
        ctx = Context(user.cwd, user.env, clock=clock, transport=self, **streams)
        try:
            result, exit_code = cli.execute(script, args, ctx)
        except Killed:
            self.tell(f"{name} is killed")
            return {}
        self.tell(f"{name} -> {result['status']}: {result['message']} [{result.get('next', {}).get('action', '')}]")
        if exit_code == 2 or result.get("error", {}).get("code") == "internal_error":
            self.witness.violated("the loop ends", f"{script} cannot go on: {result['message']}")
        if (result.get("verdict") == "clean" or result.get("state") == "DONE") and all(current.doubts):
            self.witness.violated("no false clean", f"{script} said clean, but {current.doubts[-1]}")
        if "--finish" in args:
            self.ending = result.get("state", self.ending)
        return {} if result["status"] == "error" else result

    def send(self, request: HttpRequest) -> Response:
        """The world is the product's transport."""
        query = (request.body or {}).get("query", "").lstrip()
        is_write = query.startswith("mutation") if query else request.method != "GET"
        sort = "write" if is_write else "poll" if request.etag else "read"
        what = query.partition("(")[0] or f"{request.method} {request.path.removeprefix(f'repos/{shop.REPO}/')}"

        def deliver(fault: str | None) -> Response:
            if fault:
                self.chaos.break_api(fault)
            current, resolved = self._running.process, self.witness.resolved_threads()
            response = InProcess(self.github).send(request)
            for thread in self.witness.resolved_threads() - resolved:
                is_first_machine = current.user is self.machines[0]
                self.witness.saw_resolve(thread, current.unreviewed, remembers=is_first_machine)
            if "headRefOid" in query and response.status == 200:
                current.head_read = self.pr.shown_head
                current.doubts.append(self.witness.why_not_clean())
                current.unreviewed.append(self.witness.who_has_not_reviewed())
            if is_write:
                self.tell(f"  {current.user.home.name}: {self.github.log[-1]}")
            return response

        return self._travel(sort, what, deliver)

    def _run_program(self, command: str | Sequence[str], **options: object) -> process.Done:
        def deliver(fault: str | None) -> process.Done:
            if fault not in (None, "lost reply"):
                return HUNG_UP
            before = self.pr.remote_head
            done = self.programs.run(command, **options)
            if self.pr.remote_head != before:
                self.tell(f"  {self._running.process.user.home.name}: pushes {self.pr.remote_head[:7]}")
                self.witness.saw_push(before, self.pr.remote_head)
            return HUNG_UP if fault else done

        if command[0] == "git" and (verb := next((v for v in ("push", "ls-remote", "fetch") if v in command), None)):
            return self._travel("write" if verb == "push" else "read", f"git {verb}", deliver)
        done = self.programs.run(command, **options)
        if command == CHECK and done.code == 0:
            self.witness.saw_checks_pass(options["cwd"])
        return done

    def _travel(self, sort: str, what: str, deliver: Callable[[str | None], T]) -> T:
        """A request takes a moment each way, in which other processes run."""
        current = self._running.process
        fault = None if current.killed else self.chaos.draw(sort, what)
        if fault and fault not in (*ON_THE_WIRE, "killed process"):
            self.chaos.interfere(fault, current)
        dies = fault == "killed process" or current.user in self.lost_machines
        if current.killed or (dies and self.rng.random() < 0.5):
            current.killed = True
            raise Killed
        self.scheduler.sleep(self.rng.uniform(0.02, 0.4))
        answer = deliver(fault if fault in ON_THE_WIRE else None)
        if dies:
            current.killed = True
            raise Killed
        self.scheduler.sleep(self.rng.uniform(0.02, 0.4))
        return answer

    def _hear(self, news: object) -> None:
        if isinstance(news, Post) and news.author == self.pr.author:
            self.witness.saw_post(news, self._running.process.head_read)
            if len(self.machines) == 1:  # two machines share no lock, so they may post twins and then remove one
                self.witness.look_for_twins()
