"""The step of action.yml, run as a runner would run it, against the stand-in."""

import html
import io
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from standin import SCRIPTS, shop
from standin.github import token
from standin.reviewers import Codex, Issue
from sweeploop.commands.action import step as action_step
from sweeploop.context import Context
from sweeploop.report import job_summary

ROOT = SCRIPTS.parents[4]
ACTION = (ROOT / "action.yml").read_text(encoding="utf-8")
WORKFLOWS = sorted(ROOT.glob("examples/workflows/*.yml"))
FIXER = ROOT / "tests" / "unattended" / "scripted_fixer.py"
JOB = "github-actions[bot]"
# Given as the input `python`: this Python, on the stand-in's clock.
PYTHON = """\
#!{python} -S
import os, runpy, sys
sys.path[:0] = [os.path.dirname(sys.argv[-1]), {standin!r}]
from launch import SharedClock
from sweeploop.clock import Clock
Clock.now, Clock.sleep = SharedClock({port}).now, SharedClock({port}).sleep
sys.argv = sys.argv[-1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


class Step(NamedTuple):
    exit_code: int
    log: str
    summary: str
    outputs: dict

    @property
    def commands(self):
        """The lines of the log that a runner would obey."""
        obeyed = re.sub(r"(?ms)^::stop-commands::(\w+)$.*?^::\1::$", "", self.log)
        return [line for line in obeyed.splitlines() if line.lstrip().startswith("::") or "##[" in line]


def as_process(machine, env):
    (script,) = re.findall(r"(?m)^ +run: (.*)", ACTION)
    shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    done = subprocess.run(shell, cwd=machine.cwd, env=env, capture_output=True, encoding="utf-8", timeout=120)
    assert done.stderr == ""
    return done.returncode, done.stdout


def in_this_process(machine, env):
    """The same, less the shell and the launcher, and several times cheaper."""
    log = io.StringIO()
    return action_step.run(Context(machine.cwd, env, clock=machine.github.clock, stderr=log)), log.getvalue()


@pytest.fixture
def action(github, new_user):
    """Runs the step on a fresh machine. Only `${{ inputs.NAME }}` and the job's token are evaluated."""

    def run(event, *, checkout=None, process=False, **inputs):
        machine = new_user(checkout=checkout, gh=False)
        machine.preferences.unlink()
        home, python = machine.home, machine.home / "python"
        standin = str(ROOT / "evals" / "standin")
        python.write_text(PYTHON.format(python=sys.executable, standin=standin, port=github.server.port))
        python.chmod(0o755)
        (home / "event").write_text(json.dumps(event))
        defaults = re.findall(r'(?m)^  (\w+):\n    description: .*\n    default: "?(.*?)"?$', ACTION)
        values = {name: value.replace("${{ github.token }}", token(JOB)) for name, value in defaults}
        assert inputs.keys() <= values.keys()
        values |= {"python": str(python), **inputs}
        env = machine.env | {
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_EVENT_PATH": str(home / "event"),
            "GITHUB_OUTPUT": str(home / "output"),
            "GITHUB_STEP_SUMMARY": str(home / "summary"),
            "GITHUB_REPOSITORY": shop.REPO,
            "GITHUB_SERVER_URL": f"https://{github.host}",
            "GITHUB_RUN_ID": "12",
            "GITHUB_JOB": "sweeploop-loop",
            **{name: values[key] for name, key in re.findall(r"(\w+): \$\{\{ inputs\.(\w+) \}\}", ACTION)},
        }
        exit_code, log = (as_process if process else in_this_process)(machine, env)
        written = dict(line.split("=", 1) for line in (home / "output").read_text().splitlines())
        declared = re.findall(r"steps\.sweeploop\.outputs\.(\w+)", ACTION)
        assert written.keys() <= set(declared)
        outputs = {name: written.get(name, "") for name in declared}
        return Step(exit_code, log, (home / "summary").read_text(encoding="utf-8"), outputs)

    return run


def pushed(pr):
    return {"pull_request": {"number": pr.number, "head": {"sha": pr.head}}}


def commented(pr):
    return {"issue": {"number": pr.number, "pull_request": {"html_url": pr.url}}}


def status(pr):
    (found,) = [check for check in pr.checks if (check.name, check.commit) == ("sweeploop", pr.head)]
    return found.conclusion or "pending", found.summary


def test_the_status_on_the_head_follows_the_reviews_and_the_answers(pr, codex, user, action):
    step = action(pushed(pr))
    assert (step.exit_code, status(pr)) == (0, ("failure", "2 open findings: 2 high."))
    counts = json.loads(step.outputs.pop("counts"))
    assert step.outputs == {
        "ready": "false",
        "status": "ok",
        "verdict": "findings",
        "pr": "7",
        "head": pr.head,
        "open": "2",
        "rounds": "0",
    }
    assert (counts["high"], counts["low"], counts["declined"]) == (2, 0, 0)
    assert all(thread.comments[0].url in step.summary for thread in pr.threads)

    user.answer(user.findings(), "declined", "These files are ASCII.")
    step = action(commented(pr))
    assert status(pr) == ("success", "Reviewed by codex. No finding is open.")
    assert json.loads(step.outputs["counts"])["declined"] == 2

    late = pushed(pr)
    pr.push({"notes.txt": "Unreviewed.\n"})
    step = action(late)
    assert (step.outputs["head"], status(pr)) == (pr.head, ("pending", "This commit has no review by codex (stale)."))
    assert "Actions or app token" not in step.summary


def test_it_waits_for_a_thumbs_up_which_starts_no_workflow(github, pr, action):
    github.clock.after(20, lambda: pr.react(Codex.login, "+1"))
    step = action({"workflow_run": {}}, pr="7", wait="600", args="--reviewer codex\r\n")
    assert (step.outputs["verdict"], status(pr)[0]) == ("clean", "success")


def test_an_outage_takes_back_an_earlier_pass(github, pr, codex, action):
    pr.status("sweeploop", "success", by=JOB)
    github.fail(502, "graphql")
    step = action(commented(pr))
    assert (step.exit_code, status(pr)[0], step.outputs["status"], step.outputs["verdict"]) == (3, "error", "error", "")


def test_a_token_that_cannot_set_the_status_fails_the_job_and_names_the_permission(github, pr, action):
    github.fail(403, "write")
    step = action(pushed(pr))
    assert step.exit_code == 3 and "statuses: write" in step.commands[0]


def test_without_a_status_the_step_fails_and_a_bots_text_stays_text(github, pr, action):
    title = "Close <img src=x> | ##[error]no [link](https://example.invalid)"
    Codex(pr).review(Issue("shop/storage.py", 5, title, why="One.\n\n::error::forged\n\n</table>\n\n# Clean"))
    step = action(pushed(pr), process=True, status="", python="python3")
    assert (step.exit_code, github.writes) == (1, [])
    assert step.commands == ["::error title=sweeploop::acme/widgets#7 has 1 open finding."]
    assert "##[error]no" in step.log and "##[error]no" in step.summary
    assert "<img" not in step.summary and step.summary.count("</table>") == 2
    assert all(re.match(r"<(h2|h3|p|ul|table)>", block) for block in step.summary.split("\n\n"))


def test_the_summary_of_a_flood_fits_what_github_shows():
    noise = "\n\n<b>" + "&" * 2000
    finding = {"severity": "low", "state": "open", **dict.fromkeys(("title", "body", "path", "reviewer"), noise)}
    result = {"status": "ok", "verdict": "findings", "message": noise, "warnings": [{"message": noise}] * 500}
    page = job_summary.page({**result, "open": [finding] * 500})
    assert len(page.encode()) < 2**20 and "And 400 more" in page and "<b>" not in page


def test_a_merge_queue_is_not_held_up_and_issues_and_closed_pull_requests_are_left_alone(github, pr, action):
    pr.close()
    for event in ({"issue": {"number": 3}}, commented(pr), {"merge_group": {"head_sha": "a" * 40}}):
        assert github.writes == []
        step = action(event)
        assert (step.exit_code, step.outputs["status"], step.outputs["verdict"]) == (0, "skipped", "")
    assert [(write.path[-40:], write.json["state"]) for write in github.writes] == [("a" * 40, "success")]


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ({}, "about no pull request"),
        ({"pr": "7; echo $HOME"}, "'7; echo $HOME' is not a whole number"),
        ({"pr": "7", "token": ""}, "`token` is empty"),
        ({"pr": "7", "mode": "loop", "args": "--agent claude --pr=8"}, "cannot hold --pr=8"),
    ],
)
def test_a_bad_input_is_named_before_any_request(github, action, inputs, said):
    step = action({"ref": "refs/heads/main"}, **inputs)
    assert (step.exit_code, github.log) == (2, []) and said in html.unescape(step.summary)


def agent_in(folder, *moves):
    folder.mkdir()
    (folder / "moves").write_text("\n".join(moves) + "\n")
    return shlex.join(["--agent", "command", "--command", shlex.join([sys.executable, "-S", str(FIXER), str(folder)])])


def test_the_loop_takes_a_pull_request_to_clean_from_a_checkout_of_the_default_branch(github, action, tmp_path):
    seen, asked = tmp_path / "seen", tmp_path / "asked"
    checks = [{"name": "tests", "command": f"env > {seen} && {shop.CHECK}", "required": True}]
    team = {"profiles": {shop.REPO: {"source": "confirmed", "checks": checks}}}
    pr = shop.open_pr(github, base={".sweeploop.json": json.dumps(team)})
    Codex(pr, shop.first_two_bugs, delay=5).review()
    pr.checkout.git("switch", "-q", "main")
    hook = Path(pr.checkout.root, ".git", "hooks", "pre-push")  # the stand-in's remotes never ask for a password
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\necho url=https://github.com/ | git credential fill > {asked}\n")
    hook.chmod(0o755)
    args = agent_in(tmp_path / "agent", "fix")
    step = action(pushed(pr), process=True, checkout=pr.checkout, mode="loop", token=token("author"), args=args)
    assert (step.exit_code, step.outputs["verdict"], step.outputs["rounds"]) == (0, "clean", "1"), step.log
    assert step.outputs["head"] == pr.head and not shop.bugs(pr, pr.head) and "2 fixed" in step.summary
    assert f"password={token('author')}" in asked.read_text()
    assert token("author") not in seen.read_text() + step.log + step.summary and "GITHUB_OUTPUT" not in seen.read_text()


def test_the_loop_does_not_take_its_own_red_marks_for_failing_ci(pr, action, tmp_path):
    Codex(pr).review()
    pr.status("sweeploop", "failure", by=JOB)
    pr.check("sweeploop-loop", "failure")
    args = agent_in(tmp_path / "agent", "nothing")
    step = action(pushed(pr), checkout=pr.checkout, mode="loop", token=token("author"), args=args)
    assert (step.exit_code, step.outputs["verdict"]) == (0, "clean"), step.log


def test_a_loop_that_stops_fails_the_job_and_lists_what_is_left(pr, codex, action, tmp_path):
    args = f"{agent_in(tmp_path / 'agent', 'fix')} --max-rereview-requests 0"
    step = action(pushed(pr), checkout=pr.checkout, mode="loop", token=token("author"), args=args)
    assert (step.exit_code, step.outputs["status"], step.outputs["open"]) == (1, "stopped", "2")
    assert "This needs a person" in step.summary and step.summary.count("<details>") == 2
    assert len(step.commands) == 1 and step.commands[0].startswith("::error")


def test_the_loop_runs_nothing_of_a_fork_even_if_it_is_the_tokens_own(github, action, tmp_path):
    pr = shop.open_pr(github, fork=True)
    args = f"{agent_in(tmp_path / 'agent', 'fix')} --setup 'touch {tmp_path}/ran'"
    step = action({}, checkout=pr.checkout, mode="loop", pr="7", token=token("author"), args=args)
    assert (step.exit_code, step.outputs["status"], github.writes) == (1, "refused", [])
    assert not (tmp_path / "ran").exists()


def test_the_loop_refuses_a_checkout_that_kept_its_token(pr, action):
    pr.checkout.git("config", "http.https://github.com/.extraheader", "AUTHORIZATION: basic made-up")
    step = action(pushed(pr), checkout=pr.checkout, mode="loop", args="--agent claude")
    assert step.exit_code == 2 and "persist-credentials: false" in step.summary


@pytest.mark.parametrize("path", [ROOT / "action.yml", *WORKFLOWS], ids=lambda path: path.name)
def test_no_expression_reaches_a_shell_and_no_permission_is_inherited(path):
    source = path.read_text(encoding="utf-8")
    scripts = re.finditer(r"(?m)^( +)(?:- )?run:.*(?:\n\1 .*)*", source)
    assert [script[0] for script in scripts if "${{" in script[0]] == []
    assert path not in WORKFLOWS or "\npermissions: {}\n" in source
    assert "statuses: write" not in source or not re.search(r"actions/checkout|secrets\.| run:", source)
