"""A scripted agent. It remembers nothing: after any failure it asks `loop_status`, and does what `next` says."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

from simulation.scene import DECISIONS
from standin import shop
from standin.repository import Checkout
from standin.user import User, steps
from standin.wire import Json

if TYPE_CHECKING:
    from simulation.world import World

MOST_STEPS = 80


class Agent:
    def __init__(self, world: World, user: User) -> None:
        self.world, self.user, self.scene = world, user, world.scene
        self.will_slip = self.scene.clumsy

    @property
    def checkout(self) -> Checkout:
        """For changing it."""
        self.world.programs.forget()
        return self.user.checkout

    def work(self) -> None:
        result: Json = {}
        for _ in range(MOST_STEPS):
            if result.get("state") in ("DONE", "STOPPED") or self.user in self.world.lost_machines:
                return
            step = result.get("next")
            result = getattr(self, step["action"], self.follow)(step) if step else self.run("loop_status", "--start")
        self.world.witness.violated("the loop ends", f"{self.user.home.name} is still going after {MOST_STEPS} steps")

    def run(self, script: str, *args: str, stdin: object = "") -> Json:
        """Empty if the command failed or was killed."""
        return self.world.run(self.user, script, *args, stdin=stdin)

    def follow(self, step: Json) -> Json:
        """Run the step's command. Of a pipe, only the first script: the agent knows the siblings already."""
        return self.run(*steps(step["command"].rpartition(" && ")[2])[0]) if self._catch_up(step) else {}

    def fix(self, step: Json) -> Json:
        if not (fetched := self.follow(step)):
            return {}
        findings = fetched.get("findings", [])
        if not self._edit(findings):
            return self._answer(findings)
        if self.scene.hasty:
            self._answer(findings)
            self._commit()
            self.run("push_verified")
            self.run("request_rereview")
        return {}

    def verify(self, step: Json) -> Json:
        result = self.follow(step)
        if result.get("status") == "failed":
            if self.scene.hasty:
                self.run("push_verified")
            shop.repair_tests(self.checkout)
        return result

    def commit(self, step: Json) -> Json:
        self._commit()
        return {}

    def answer(self, step: Json) -> Json:
        if not self._catch_up(step):
            return {}
        findings = [f for f in self.run("fetch_threads").get("findings", []) if f["id"] in step["findings"]]
        return {} if self._edit(findings) else self._answer(findings)

    def ask_user(self, step: Json) -> Json:
        """The user agrees to merge, and to nothing else."""
        merge = next((option for option in step.get("options", ()) if "git pull" in option), None)
        if merge and self._pull(merge[merge.index("git pull") :]):
            return {}
        if self.scene.hasty:
            self.run("request_rereview")
            if self._edit(self.run("fetch_threads").get("findings", [])):
                self._commit()
                self.run("run_profile")
                self.run("push_verified")
        return self.follow(step)

    def _edit(self, findings: list[Json]) -> bool:
        """Fix the flagged bugs that are still in the checkout, and say whether there were any."""
        titles = " ".join(finding["title"] for finding in findings)
        flagged = [(bug.path, bug.line) for bug in shop.bugs_in(self.user.checkout.read) if bug.title in titles]
        if flagged:
            shop.fix(self.checkout, *([] if self.scene.thorough else flagged))
            if self.will_slip:
                shop.break_tests(self.checkout)
            self.will_slip = False
        return bool(flagged)

    def _answer(self, findings: list[Json]) -> Json:
        decided = {
            f["id"]: next((d for title, d in DECISIONS.items() if title in f["title"]), "fixed") for f in findings
        }
        answers = [{"id": id, "decision": decision, "reply": "I checked the code."} for id, decision in decided.items()]
        result = self.run("answer_findings", stdin={"answers": answers}) if answers else {}
        if result.get("status") == "ok":
            self.world.witness.decisions += [(f["reviewer"], f["title"], decided[f["id"]]) for f in findings]
        return result

    def _commit(self) -> None:
        self.checkout.git("commit", "-qa", "--allow-empty", "-m", f"Address the review from {self.user.home.name}")

    def _catch_up(self, step: Json) -> bool:
        """A step's command begins with a `git pull` when the checkout is behind."""
        pull = step["command"].rpartition(" && ")[0]
        return not pull or self._pull(pull)

    def _pull(self, command: str) -> bool:
        self.world.tell(f"{self.user.home.name}: {command}")
        try:
            if "Merge made" in self.checkout.git(*shlex.split(command)[1:]):
                self.checkout.git("commit", "-q", "--amend", "-m", "Merge")  # git's own names a temporary folder
        except RuntimeError as failure:
            self.world.tell(str(failure).strip())
            self.checkout.git("reset", "-q", "--merge")
            return False
        return True
