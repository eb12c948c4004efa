"""run_loop on the demo's pull request, with a scripted program as the agent, then with the real CLIs."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from loop_stories import receipt
from standin import shop
from standin.model import Say, ScriptedModel, Shell
from standin.reviewers import Codex
from sweeploop.agents import claude

FIXER = Path(__file__).with_name("scripted_fixer.py")


class Agent:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def doing(self, *turns):
        """The flags for an agent that makes these moves, and then repeats the last."""
        (self.folder / "moves").write_text("\n".join(turns) + "\n")
        return "--agent", "command", "--command", shlex.join([sys.executable, "-S", str(FIXER), str(self.folder)])

    @property
    def briefs(self):
        return [file.read_text(encoding="utf-8") for file in sorted(self.folder.glob("brief-*"))]


@pytest.fixture
def agent(tmp_path):
    return Agent(tmp_path / "agent")


def replies(pr):
    return [comment.body for thread in pr.threads for comment in thread.comments[1:]]


def is_clean(pr, result):
    done = result.outcome == (0, "ok") and result.json["verdict"] == "clean"
    return done and not shop.bugs(pr, pr.head) and all(thread.resolved for thread in pr.threads)


def test_failed_checks_go_back_to_the_agent_and_one_round_clears_everything(pr, codex, user, agent):
    user.checkout.write("notes.txt", "The user's own.\n")
    result = user.call("run_loop", *agent.doing("fix break add overreach", "repair"))
    assert is_clean(pr, result), result
    assert "binary mode doesn't take an encoding" in agent.briefs[1]
    assert result.json["rounds"]["used"] == len(codex.pings) == 1 and len(replies(pr)) == 2
    assert pr.read("shop/[new] *.txt") and pr.read("notes.txt") is None
    assert user.checkout.git("log", "-1", "--format=%s") == "Address review findings"


def test_the_fix_is_swept_too_and_the_judge_advises_first(pr, codex, user, agent):
    opinion = {"verdict": "valid_actionable", "confidence": 1, "reason": "The judge agrees."}
    with ScriptedModel([Say(opinion)] * 2) as model:
        user.configure(judge={"mode": "once", "base_url": model.url})
        assert is_clean(pr, user.call("run_loop", *agent.doing("fix repeat", "fix")))
    assert "The judge agrees." in agent.briefs[0] and "as new" in agent.briefs[1] and len(codex.pings) == 1


def test_code_that_keeps_failing_is_never_pushed_and_a_rerun_keeps_its_new_files(pr, codex, user, agent):
    head, flags = pr.head, agent.doing("fix break add", "nothing", "repair")
    result = user.call("run_loop", *flags)
    assert result.outcome == (1, "stopped") and "The checks fail" in result.json["message"]
    assert pr.head == head and not replies(pr) and "STOPPED" in pr.comments[-1].body
    assert is_clean(pr, user.call("run_loop", *flags)) and pr.read("shop/[new] *.txt")


def test_a_skipped_test_is_not_pushed(pr, codex, user, agent):
    head = pr.head
    result = user.call("run_loop", "--max-repairs", 1, *agent.doing("fix break", "skip"))
    assert result.outcome == (1, "stopped") and "weakened" in result.json["message"] and pr.head == head


def test_the_cap_ends_the_run_with_the_receipt_and_the_reason(pr, codex, user, agent):
    result = user.call("run_loop", "--max-rereview-requests", 1, *agent.doing("flagged"))
    assert result.outcome == (1, "stopped") and "cap of 1 round" in result.json["message"]
    assert len(result.json["left_by_cap"]) == 2 and len(codex.pings) == len(agent.briefs) == 1
    assert "run_loop --max-rereview-requests 2" in result.json["next"]["options"][0]


def test_an_incomplete_answer_is_asked_for_again_and_declines_cost_no_round(pr, codex, user, agent):
    result = user.call("run_loop", *agent.doing("declined forget", "declined"))
    assert result.outcome == (0, "ok") and result.json["rounds"]["used"] == 0
    assert "no decision on" in agent.briefs[1] and all("turn 1" in reply for reply in replies(pr))


def test_fixed_without_a_change_is_left_for_a_person(pr, codex, user, agent):
    result = user.call("run_loop", *agent.doing("nothing"))
    assert result.outcome == (1, "stopped") and len(result.json["needs_person"]) == 2
    assert not any(thread.resolved for thread in pr.threads)


def test_ctrl_c_during_the_agents_turn_loses_no_edit_and_pushes_no_half_work(pr, codex, user, agent):
    head, flags = pr.head, agent.doing("flagged interrupt", "fix")
    assert user.run("run_loop", *flags).outcome == (130, "interrupted") and pr.head == head
    assert is_clean(pr, user.call("run_loop", *flags)) and "cut off" in agent.briefs[1]
    assert len(codex.pings) == 1


def test_decisions_outlive_an_outage_so_the_agent_is_not_asked_twice(github, pr, codex, user, agent):
    flags = agent.doing("fix")
    github.fail(502, "resolveReviewThread")
    assert user.call("run_loop", *flags).exit_code == 3
    github.recover()
    assert is_clean(pr, user.call("run_loop", *flags)) and len(agent.briefs) == 1 and len(replies(pr)) == 2


def test_a_fix_that_the_user_threw_away_is_not_reported(pr, codex, user, agent):
    flags = agent.doing("fix break", "crash", "declined")
    assert user.call("run_loop", *flags).outcome == (3, "agent_failed")
    user.checkout.git("restore", ".")
    pr.push({"README.md": "Unrelated.\n"})
    user.call("run_loop", *flags)
    assert len(replies(pr)) == 2 and all("turn 2" in reply for reply in replies(pr))


def test_the_users_uncommitted_work_stops_it_or_is_left_alone_in_a_worktree(github, pr, codex, user, agent):
    user.checkout.write("README.md", "A draft.\n")
    head, flags = pr.head, agent.doing("fix")
    assert user.call("run_loop", *flags).outcome == (1, "refused") and not github.writes and not agent.briefs
    assert is_clean(pr, user.call("run_loop", "--worktree", *flags)) and "draft" not in pr.read("README.md")
    assert user.checkout.head == head and user.checkout.read("README.md") == "A draft.\n"
    assert len(user.checkout.git("worktree", "list").splitlines()) == 1


def test_what_the_user_edits_while_the_agent_works_is_not_committed(pr, codex, user, agent):
    result = user.call("run_loop", *agent.doing("fix meanwhile", "fix"))
    assert result.outcome == (1, "refused") and "README.md" in result.json["message"]
    assert user.checkout.head == pr.head


def test_it_says_how_to_choose_a_reviewer_and_checks(github, pr, user, agent):
    flags = agent.doing("fix")
    assert "--reviewer codex" in user.call("run_loop", *flags).stdout
    Codex(pr, shop.first_two_bugs).review()
    user.configure(profiles={})
    result = user.call("run_loop", *flags)
    assert result.outcome == (1, "no_profile") and "--save all" in result.stdout and not github.writes


def test_a_dry_run_shows_the_brief_and_changes_nothing(github, codex, user, agent):
    result = user.call("run_loop", "--dry-run", *agent.doing("fix"))
    assert result.outcome == (0, "dry_run") and "shop/reports.py" in result.json["brief"]
    assert not (github.writes or agent.briefs or user.context().ledger.folder.exists())


def test_several_pull_requests_run_side_by_side_and_one_failure_stops_no_other(github, pr, codex, user, agent):
    pr.repo.commit("second", {**shop.CHANGE, "second.txt": "2\n"}, "Another change", pr.base)
    second = github.open_pr(pr.repo, "second")
    Codex(second, shop.first_two_bugs).review()
    result = user.call("run_loop", "--pr", 7, "--pr", 99, "--pr", 8, *agent.doing("fix"))
    assert [run["status"] for run in result.json["runs"]] == ["ok", "error", "ok"] and result.exit_code == 2
    assert not shop.bugs(pr, pr.head) and not shop.bugs(second, second.head) and pr.read("second.txt") is None
    assert "#8  Pushed" in result.stderr


def test_a_setup_that_changes_tracked_files_is_refused(github, codex, user, agent):
    result = user.call("run_loop", "--worktree", "--setup", "echo more >> README.md", *agent.doing("fix"))
    assert result.outcome == (3, "setup_failed") and not github.writes


def test_someone_elses_fork_is_not_run_unasked(github, new_user, agent):
    pr = shop.open_pr(github, fork=True)
    maintainer = new_user(pr, "maintainer")
    maintainer.checkout.git("switch", "-q", "-c", "other")
    result = maintainer.call("run_loop", "--pr", pr.url, "--reviewer", "codex", *agent.doing("fix"))
    assert result.outcome == (1, "refused") and "fork" in result.json["message"]


def answer_everything(request):
    ids = re.findall(r'\\"id\\": \\"([0-9a-f]{8})\\"', json.dumps(request))
    return Say({"answers": [{"id": name, "decision": "fixed", "reply": "Passes the encoding."} for name in ids]})


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_a_real_cli_takes_the_demo_to_clean(pr, codex, user, kind):
    if not shutil.which(kind) or not claude.can_sandbox(user.env):
        pytest.skip(f"{kind} or its sandbox is not installed")
    edit = r"""perl -pi -e 's/(open\(path(, "[wa]")?)\)/$1, encoding="utf-8")/' shop/*.py"""
    with ScriptedModel([Shell(edit), Shell(shop.CHECK), answer_everything]) as model:
        user.env |= model.environment(user.home, user.env["PATH"])
        passed_on = [f"--agent-arg={word}" for word in model.codex_args if kind == "codex"]
        result = user.call("run_loop", "--agent", kind, "--command", shutil.which(kind), *passed_on)
    assert is_clean(pr, result), result
    assert "Ran 4 tests" in model.tool_results()[1] and user.env["GH_TOKEN"] not in json.dumps(model.requests)
    assert result.json["agent"]["tokens"] == {"input": 300, "cached": 60, "output": 30}
    assert not user.checkout.git("status", "--porcelain")


def test_a_merge_during_the_wait_closes_the_receipt(github, pr, codex, user, agent):
    codex.asleep = True
    github.clock.after(90, pr.merge)
    result = user.call("run_loop", *agent.doing("fix"))
    assert result.outcome == (1, "stopped") and "merged" in result.json["message"]
    assert "STOPPED" in receipt(pr)


def test_a_finished_loop_that_is_run_again_keeps_its_receipt_and_adds_no_run(github, pr, codex, user, new_user, agent):
    flags = agent.doing("fix")
    assert is_clean(pr, user.call("run_loop", *flags))
    writes = len(github.writes)
    assert is_clean(pr, user.call("run_loop", *flags))
    assert "Already done" in new_user(pr).call("run_loop", *flags, "--worktree", "--format", "text").stdout
    assert len(github.writes) == writes and user.call("show_stats").json["runs"] == 1
