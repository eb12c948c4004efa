"""The faults. Each request, to the API or to the git remote, may meet one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import partial
from random import Random

from simulation.stage import Process, RunScript, Stage
from standin import faults
from standin.conversation import Thread

ON_THE_WIRE = ("5xx", "throttling", "dropped connection", "lost reply")
BY_OTHERS = ("second machine", "teammate's push", "force-push", "unresolved thread")
KINDS = (*ON_THE_WIRE, "killed process", "second process", "lagging head", "maintainer's reply")
KINDS += BY_OTHERS
ODDS = {"write": 0.22, "read": 0.07, "poll": 0.005}  # polls are many, and the least interesting
MOST_FAULTS = 7
MOST_OF = {"second machine": 2, "lagging head": 2, "maintainer's reply": 2, "unresolved thread": 1}
WRITING_SCRIPTS = ("push_verified", "request_rereview", "post_receipt")


def kinds_of(seed: int) -> list[str]:
    """Few at once, so that each gets to repeat."""
    rng = Random(f"faults of {seed}")
    return rng.sample(KINDS, rng.randint(1, 5))


class Chaos:
    def __init__(self, stage: Stage, run: RunScript, add_machine: Callable[[], None]) -> None:
        self.stage, self.rng, self.pr = stage, stage.rng, stage.pr
        self._run, self._new_machine = run, add_machine
        self.kinds = kinds_of(stage.seed)
        self.injected: Counter[str] = Counter()

    def draw(self, sort: str, what: str) -> str | None:
        """The fault that this request meets, if any."""
        if sum(self.injected.values()) >= MOST_FAULTS or self.rng.random() >= ODDS[sort]:
            return None
        kind = self.rng.choice(self.kinds)
        if (kind == "lost reply" and sort != "write") or self.injected[kind] == MOST_OF.get(kind):
            return None
        if kind in ("maintainer's reply", "unresolved thread") and not self._answered():
            return None
        self.injected[kind] += 1
        self.stage.tell(f"FAULT {kind}, at {what}")
        return kind

    def break_api(self, kind: str) -> None:
        """An outage may outlast the client's retries, and a wait may be longer than it accepts."""
        choice, fail = self.rng.choice, self.stage.github.fail
        if kind == "5xx":
            fail(choice((500, 502, 503, 504)), times=choice((1, 1, 2, 4, 9)))
        elif kind == "throttling":
            fail(faults.throttle(choice((2, 30, 80, 600)), primary=choice((True, False))), times=choice((1, 1, 4)))
        elif kind == "dropped connection":
            fail(faults.drop, times=choice((1, 1, 5)))
        else:
            fail(faults.lose_reply(choice((None, 502, 504))), times=1)
            fail(faults.drop, times=choice((0, 0, 4)))  # so the search for the lost write can fail too

    def interfere(self, kind: str, process: Process) -> None:
        actions: dict[str, Callable[[], object]] = {
            "second process": partial(self._race, process),
            "second machine": partial(self._add_machine, process),
            "lagging head": self._lag,
            "teammate's push": self._push,
            "force-push": self._force_push,
            "maintainer's reply": self._reply,
            "unresolved thread": self._unresolve,
        }
        actions[kind]()

    def _race(self, process: Process) -> None:
        """Mostly the very same command."""
        for _ in range(self.rng.choice((1, 1, 3))):
            same = self.rng.random() < 0.7 and process.argv[0] != "run_profile"
            argv = process.argv if same else [self.rng.choice(WRITING_SCRIPTS)]
            self.stage.scheduler.spawn(partial(self._run, process.user, *argv, stdin=process.stdin))

    def _add_machine(self, process: Process) -> None:
        """It works beside the first, or takes over from it as a fresh CI runner would."""
        if self.rng.random() < 0.4:
            self.stage.tell(f"{process.user.home.name} is gone for good")
            self.stage.lost_machines.append(process.user)
        self._new_machine()

    def _answered(self) -> list[Thread]:
        """The resolved threads of which the first machine's agent has been told so."""
        if len(self.stage.machines) > 1:
            return []
        return [thread for thread in self.stage.witness.settled() if thread.resolved]

    def _reply(self) -> None:
        """Only a reader can tell that this is no objection."""
        text = f"Danke, das passt so ({sum(self.injected.values())})."
        self.rng.choice(self._answered()).reply("maintainer", text)
        self.stage.witness.unread.add(text)

    def _unresolve(self) -> None:
        thread = self.rng.choice(self._answered())
        thread.resolved_by = None
        self.stage.witness.unresolved.append(thread)

    def _lag(self) -> None:
        self.pr.lag = self.rng.choice((3, 20, 90, 400))

    def _push(self) -> None:
        number = sum(self.injected.values())
        self.stage.tell(f"a teammate pushes {self.pr.push({f'notes/{number}.txt': 'A note.'})[:7]}")

    def _force_push(self) -> None:
        """Onto any earlier commit of the pull request, which may drop fixes."""
        history = self.pr.repo.history(self.pr.remote_head)[:-1]
        onto = self.rng.choice(history[1:] or history)
        commit = self.pr.push({f"notes/{sum(self.injected.values())}.txt": "A rewrite."}, onto=onto)
        self.stage.witness.rewrites.append(self.stage.scheduler.now())
        self.stage.tell(f"a teammate force-pushes {commit[:7]} onto {onto[:7]}")
