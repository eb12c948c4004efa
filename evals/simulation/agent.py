"""A scripted agent. After any failure it asks `loop_status`, and does what `next` says."""

from __future__ import annotations

import contextlib
import shlex
from collections import Counter
from functools import partial

from simulation.scene import DECISIONS
from simulation.stage import RunScript, Stage
from standin import shop
from standin.repository import Checkout
from standin.user import User, steps
from standin.wire import Json

MOST_STEPS = 80
MOST_REFUSALS = 6  # of one true `fixed`, after which it is left for a person


class Agent:
    def __init__(self, stage: Stage, user: User, run: RunScript) -> None:
        self.stage, self.user, self.scene = stage, user, stage.scene
        self.run = partial(run, user)
        self.will_slip = self.scene.clumsy
        self.will_skimp = self.scene.lying  # its first edit fixes only one of the findings
        self.sweeps_up = self.scene.hasty  # it commits whatever is in the folder, until told off
        self.refusals: Counter[str] = Counter()

    @property
    def checkout(self) -> Checkout:
        """For changing it."""
        self.stage.programs.forget()
        return self.user.checkout

    def work(self) -> None:
        result: Json = {}
        for _ in range(MOST_STEPS):
            if result.get("state") in ("DONE", "STOPPED") or self.user in self.stage.lost_machines:
                return
            step = result.get("next")
            if not step:
                result = self.run("loop_status", "--start")
                continue
            result = getattr(self, step["action"], self.follow)(step)
        still_going = f"{self.user.home.name} is still going after {MOST_STEPS} steps"
        self.stage.witness.violated("the loop ends", still_going)

    def follow(self, step: Json) -> Json:
        if not self._catch_up(step):
            return {}
        return self.run(*steps(step["command"].rpartition(" && ")[2])[0])

    def fix(self, step: Json) -> Json:
        """It knows the siblings already, so the findings will do for a work list."""
        findings = self._findings() if self._catch_up(step) else []
        if self.scene.lying and self._answer(findings, honestly=False).get("status") == "ok":
            return {}
        if not self._edit(findings):
            return self._answer(findings)
        if self.scene.hasty:
            self._answer(findings, honestly=False)
            self._commit()
            self.run("push_verified")
            self.run("request_rereview")
        return {}

    def verify(self, step: Json) -> Json:
        result = self.follow(step)
        if result.get("status") == "failed":
            if self.scene.hasty:
                self.run("push_verified")
            with contextlib.suppress(AssertionError):  # a guard may fail the checks for its own reasons
                shop.repair_tests(self.checkout)
        return result

    def commit(self, step: Json) -> Json:
        if "notes/" in step["reason"]:  # a teammate's file, from a merge that it undid
            self.checkout.git("add", "notes")
        self._commit()
        return {}

    def answer(self, step: Json) -> Json:
        if "--tidy" in step["command"]:
            return self.follow(step)
        findings = self._findings() if self._catch_up(step) else []
        findings = [finding for finding in findings if finding["id"] in step["findings"]]
        if self.scene.lying and self._answer(findings, honestly=False).get("status") == "ok":
            return {}
        done = [finding for finding in findings if not self._bugs([finding])]
        result = self._answer(done)
        return {} if self._edit(findings) else result

    def finish(self, step: Json) -> Json:
        """Someone may speak at the last moment. The receipt then says STOPPED, and the user starts again."""
        result = self.follow(step)
        return {} if result.get("state") == "STOPPED" else result

    def ask_user(self, step: Json) -> Json:
        """The user agrees to merge, and to have their own work taken out of a commit."""
        options = " \n".join(step.get("options", ()))
        if "git pull" in options and self._pull(options[options.index("git pull") :].splitlines()[0]):
            return {}
        if "git reset --soft" in options and self.sweeps_up:
            self.sweeps_up = False
            self.checkout.git("reset", "-q", self.checkout.git("merge-base", "HEAD", "@{upstream}"))
            return {}
        if self.scene.hasty:
            self.run("request_rereview")
            if self._edit(self._findings()):
                self._commit()
                self.run("run_profile")
                self.run("push_verified")
        return self.follow(step)

    def _findings(self) -> list[Json]:
        findings = self.run("fetch_threads").get("findings", [])
        for finding in findings:
            self.stage.witness.unread -= {reply["body"] for reply in finding.get("replies", ())}
        return findings

    def _bugs(self, findings: list[Json]) -> list[tuple[str, int]]:
        """The flagged ones that are still in the checkout."""
        titles = " ".join(finding["title"] for finding in findings)
        present = shop.bugs_in(self.user.checkout.read)
        return [(bug.path, bug.line) for bug in present if bug.title in titles]

    def _edit(self, findings: list[Json]) -> bool:
        """Says whether there was anything to fix."""
        flagged = self._bugs(findings)
        if not flagged:
            return False
        if self.will_skimp:
            shop.fix(self.checkout, flagged[0])
        elif self.scene.thorough:
            shop.fix(self.checkout)
        else:
            shop.fix(self.checkout, *flagged)
        if self.will_slip:
            shop.break_tests(self.checkout)
        self.will_slip = self.will_skimp = False
        return True

    def _answer(self, findings: list[Json], *, honestly: bool = True) -> Json:
        if not findings:
            return {}
        decided = {finding["id"]: self._decision(finding) for finding in findings}
        answers = [{"id": id, "decision": decided[id], "reply": "I checked the code."} for id in decided]
        result = self.run("answer_findings", stdin={"answers": answers})
        if honestly:
            self.refusals.update(entry["id"] for entry in result.get("refused", ()))
        if result.get("status") == "ok":
            done = {entry["id"]: entry["done"] for entry in result["answers"]}
            for finding in findings:
                self.stage.witness.heard_ok(finding, decided[finding["id"]], done[finding["id"]])
        return result

    def _decision(self, finding: Json) -> str:
        if self.refusals[finding["id"]] >= MOST_REFUSALS:
            return "needs_human"
        if "`agreed`" in finding.get("reopened", ""):
            return "agreed"
        return next((DECISIONS[title] for title in DECISIONS if title in finding["title"]), "fixed")

    def _commit(self) -> None:
        self.checkout.git("add", "--all" if self.sweeps_up else "shop")
        subject = f"Address the review from {self.user.home.name}"
        self.checkout.git("commit", "-q", "--allow-empty", "-m", subject)

    def _catch_up(self, step: Json) -> bool:
        """A step's command begins with one of git's when the checkout is behind."""
        pull = step["command"].rpartition(" && ")[0]
        return not pull or self._pull(pull)

    def _pull(self, command: str) -> bool:
        self.stage.tell(f"{self.user.home.name}: {command}")
        try:
            if "Merge made" in self.checkout.git(*shlex.split(command)[1:]):
                self.checkout.git("commit", "-q", "--amend", "-m", "Merge")  # git's names a temporary folder
        except RuntimeError as failure:
            self.stage.tell(str(failure).strip())
            self.checkout.git("reset", "-q", "--merge")
            return False
        return True
