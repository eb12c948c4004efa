#!/usr/bin/env python3
"""Watch sweeploop take a pull request from reviewed to clean. It needs only Python and git."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from standin import shop
from standin.github import GitHub
from standin.reviewers import Codex
from standin.user import User
from standin.wire import Json
from sweeploop.report import text


class Narrator:
    def __init__(self) -> None:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self.style = text.Style(colour, min(shutil.get_terminal_size((100, 0)).columns, 100))
        self.chapters = 0

    def chapter(self, title: str) -> None:
        self.chapters += 1
        print(f"\n{self.style.paint(f'{self.chapters}. {title}', 'bold')}\n", flush=True)

    def line(self, label: str, look: str, message: str) -> None:
        """A label in the margin, and text that wraps beside it."""
        print(f"   {self.style.paint(f'{label:12}', look)}{self.style.wrap(message, 15)[15:]}", flush=True)

    def scripted(self, message: str) -> None:
        self.line("scripted", "magenta", message)

    def command(self, command: str) -> None:
        print(f"   {self.style.paint(f'$ {command}', 'cyan')}", flush=True)

    def result(self, result: Json, exit_code: int) -> None:
        self.line(result["status"], {0: "green", 4: "yellow"}.get(exit_code, "red"), result["message"])

    def rows(self, rows: list[list[str]]) -> None:
        print(text.table(rows, 15), flush=True)


class Demo:
    def __init__(self, github: GitHub, say: Narrator) -> None:
        self.say, self.paint = say, say.style.paint
        self.pr = shop.open_pr(github)
        self.codex = Codex(self.pr, shop.first_two_bugs)
        self.checkout = self.pr.checkout
        self.user = User(github, self.checkout)
        self.user.configure(check=shop.CHECK)

    def play(self) -> None:
        self.review()
        sweep = self.sweep()
        self.first_attempt(sweep["findings"] + [s for s in sweep["siblings"] if s["confidence"] == "high"])
        self.second_attempt()
        self.review_again(sweep["findings"])
        self.finish()

    def run(self, script: str, *args: str, expect: str = "ok", stdin: object = "") -> Json:
        """Run a real script, and stop the demo unless it ends as the story says."""
        self.say.command(" ".join(["sweeploop", script.replace("_", "-"), *args]))
        done = self.user.run(script, *args, stdin=stdin)
        self.say.result(done.json, done.exit_code)
        _require(done.json["status"] == expect, f"{script} should have said {expect}:\n{done.stdout}{done.stderr}")
        return done.json

    def review(self) -> None:
        self.say.chapter("A reviewer flags two instances of a bug")
        self.codex.review()
        self.say.scripted(f"The reviewer comments on {shop.REPO}#{self.pr.number}, “{self.pr.title}”.")
        self.run("loop_status", "--start")

    def sweep(self) -> Json:
        self.say.chapter("The sweep finds the three that it missed")
        clusters = self.run("cluster_findings", stdin=self.run("fetch_threads"))
        (sweep,) = self.run("sweep_siblings", stdin=clusters)["sweeps"]
        looks = {"flagged": "red", "sibling": "yellow", "possible": "dim"}
        sites = [("flagged", finding) for finding in sweep["findings"]]
        sites += [("sibling" if site["confidence"] == "high" else "possible", site) for site in sweep["siblings"]]
        self.say.rows([[self.paint(kind, looks[kind]), *self._code_at(site)] for kind, site in sites])
        return sweep

    def first_attempt(self, sites: list[Json]) -> None:
        self.say.chapter("A first attempt breaks a test, so it is not pushed")
        _require(len(sites) == 5, "the findings and their siblings should be five")
        shop.fix(self.checkout, *((site["path"], site["line"]) for site in sites))
        shop.break_tests(self.checkout)
        before = self.pr.remote_head
        self.checkout.commit("Pass an encoding to open()")
        self.say.scripted('The agent adds encoding="utf-8" to all five and, by mistake, to a binary open().')
        (check,) = self.run("run_profile", expect="failed")["checks"]
        self.say.rows([[self.paint(line, "dim")] for line in check["tail"].splitlines() if "Error:" in line])
        self.run("push_verified", expect="unverified")
        _require(self.pr.remote_head == before, "the remote branch should not have moved")

    def second_attempt(self) -> None:
        self.say.chapter("The second passes, and goes up")
        shop.repair_tests(self.checkout)
        self.checkout.commit("Leave the binary open() alone")
        self.say.scripted("The agent undoes the mistake.")
        self.run("run_profile", expect="passed")
        self.run("push_verified", expect="pushed")

    def review_again(self, findings: list[Json]) -> None:
        self.say.chapter("The reviewer is answered, and asked once more")
        reply = "UTF-8 now, here and in four other places."
        self.say.scripted(f"The agent's reply to each finding: “{reply}”")
        answers = [{"id": finding["id"], "decision": "fixed", "reply": reply} for finding in findings]
        self.run("answer_findings", stdin={"answers": answers})
        self.run("request_rereview", expect="requested")
        self.say.scripted("The reviewer looks for the bug in the new commit. Its minute and a half pass at once.")
        _require(self.run("wait_review", expect="ready")["verdict"] == "clean", "the second review should be clean")

    def finish(self) -> None:
        self.say.chapter("One receipt stays on the pull request")
        _require(self.run("post_receipt", "--finish")["state"] == "DONE", "the run should be done")
        _require(not shop.bugs(self.pr, self.pr.remote_head), "no instance should be left on the remote")
        (receipt,) = (body for body in self.pr.said_by(self.pr.author) if body != self.codex.trigger)
        table = receipt.partition("|---|---|\n")[2].partition("\n\n")[0].replace("\\", "")
        cells = [row.strip("| ").split(" | ") for row in table.splitlines()]
        self.say.rows([[self.paint(name, "dim"), value] for name, value in cells if name != "Outcome"])

    def _code_at(self, site: Json) -> list[str]:
        code = self.checkout.read(site["path"]).splitlines()[site["line"] - 1]
        return [f"{site['path']}:{site['line']}", code.strip()]


def _require(holds: bool, expectation: str) -> None:
    if not holds:
        raise SystemExit(f"\nThe demo went wrong: {expectation}")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    if not shutil.which("git"):
        raise SystemExit("The demo needs git. Install it, then run this again.")
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    say, started = Narrator(), time.monotonic()
    print(say.style.paint("sweeploop: from a reviewed pull request to a clean one", "bold"), end="\n\n")
    say.line("real", "green", "sweeploop's scripts, each run as a process; git and its remote; the project's tests.")
    say.scripted("GitHub (a local stand-in, with its own clock), the reviewer, and the agent's edits.")
    say.line("not used", "dim", "An account, a model or the network.")
    with tempfile.TemporaryDirectory() as folder, GitHub(Path(folder).resolve()) as github:
        Demo(github, say).play()
    moral = "Five bugs fixed in one round. Fixing only what this reviewer flags would have taken three."
    print(f"\n{say.style.paint(moral, 'bold')}\nThe demo took {time.monotonic() - started:.1f} seconds.")


if __name__ == "__main__":
    main()
