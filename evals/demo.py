#!/usr/bin/env python3
"""Watch sweeploop take a pull request from reviewed to clean. It needs only Python and git."""

from __future__ import annotations

import argparse
import os
import shlex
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
        findings, siblings = self.sweep()
        self.reread(findings + siblings)
        self.gate()
        self.review_again(findings)
        self.finish()

    def run(self, script: str, *args: str, expect: str = "ok", stdin: object = "") -> Json:
        """Run a real script, and stop the demo unless it ends as the story says."""
        self.say.command(shlex.join(["sweeploop", script.replace("_", "-"), *args]))
        done = self.user.run(script, *args, stdin=stdin)
        self.say.result(done.json, done.exit_code)
        _require(done.json["status"] == expect, f"{script} should have said {expect}:\n{done.stdout}{done.stderr}")
        return done.json

    def review(self) -> None:
        self.say.chapter("A reviewer flags two instances of a bug")
        self.codex.review()
        self.say.scripted(f"The reviewer comments on {shop.REPO}#{self.pr.number}, “{self.pr.title}”.")
        self.run("loop_status", "--start")

    def sweep(self) -> tuple[list[Json], list[Json]]:
        self.say.chapter("The agent states the pattern, and the sweep finds the three that were missed")
        findings = [finding for sweep in self.run("work_list")["sweeps"] for finding in sweep["findings"]]
        self.say.scripted("The agent reads both comments, and writes one pattern for them.")
        ids = ",".join(finding["id"] for finding in findings)
        pattern = ("--findings", ids, "--like", r"\bopen\(", "--unless", 'encoding=|"rb"')
        (sweep,) = self.run("find_siblings", *pattern)["sweeps"]
        rows = [[self.paint("flagged", "red"), *self._code_at(site)] for site in findings]
        rows += [[self.paint("sibling", "yellow"), *self._code_at(site)] for site in sweep["siblings"]]
        self.say.rows(rows)
        return findings, sweep["siblings"]

    def reread(self, sites: list[Json]) -> None:
        self.say.chapter("The fix is reread, and a slip is caught before any reviewer sees it")
        _require(len(sites) == 5, "the findings and their siblings should be five")
        shop.fix(self.checkout, *((site["path"], site["line"]) for site in sites[:-1]))
        self.say.scripted('The agent adds encoding="utf-8", but overlooks one site.')
        (note,) = self.run("check_fix")["notes"]
        self.say.rows([[self.paint("note", "yellow"), *self._code_at(note)]])
        self.say.line("not used", "dim", "In a real run, a fresh subagent also reads the brief that this wrote.")
        shop.fix(self.checkout)
        self.say.scripted("The agent mends it.")
        self.run("check_fix", "--caught", "One open() was left without an encoding")

    def gate(self) -> None:
        self.say.chapter("What breaks a test is not pushed")
        shop.break_tests(self.checkout)
        before = self.pr.remote_head
        self.checkout.commit("Pass an encoding to open()")
        self.say.scripted("By mistake, the agent gives a binary open() an encoding too, and commits.")
        (check,) = self.run("run_profile", expect="failed")["checks"]
        self.say.rows([[self.paint(line, "dim")] for line in check["tail"].splitlines() if "Error:" in line])
        self.run("push_verified", expect="unverified")
        _require(self.pr.remote_head == before, "the remote branch should not have moved")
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
    say.scripted("GitHub (a local stand-in, with its own clock), the reviewer, and all that the agent writes.")
    say.line("not used", "dim", "An account, a model or the network.")
    with tempfile.TemporaryDirectory() as folder, GitHub(Path(folder).resolve()) as github:
        Demo(github, say).play()
    moral = "Five bugs fixed in one round. This scripted reviewer flags two at a time, and would have taken three."
    print(f"\n{say.style.paint(moral, 'bold')}\nThe demo took {time.monotonic() - started:.1f} seconds.")


if __name__ == "__main__":
    main()
