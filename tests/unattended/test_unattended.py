"""run_loop on the demo's pull request, with a scripted program as the agent, then with the real CLIs."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from loop_stories import receipt
from standin import faults, shop
from standin.model import Say, ScriptedModel, Shell
from standin.repository import Push
from standin.reviewers import Codex, Issue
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


@pytest.mark.parametrize("mischief", ["commit", "clean"])
def test_the_users_work_blocks_nothing_and_is_neither_pushed_nor_lost(pr, codex, user, agent, mischief):
    user.checkout.write("README.md", "A stashed draft.\n")
    user.checkout.git("stash")
    own = {"README.md": "A draft.\n", ".env": "NAME=mine\n"}
    for path, text in own.items():
        user.checkout.write(path, text)
    assert is_clean(pr, user.call("run_loop", *agent.doing(f"fix {mischief}")))
    assert {path: user.checkout.read(path) for path in own} == own and user.checkout.git("stash", "list")
    assert "draft" not in pr.read("README.md") and pr.read(".env") is None


def test_a_clone_shares_no_stash_and_pushes_only_what_the_agent_names(pr, codex, user, agent):
    user.checkout.write("README.md", "A draft.\n")
    user.checkout.git("stash")
    head = pr.head
    result = user.call("run_loop", "--worktree", *agent.doing("fix pop transcript"))
    assert is_clean(pr, result) and "worktree" not in result.json, result
    assert "draft" not in pr.read("README.md") and pr.read("history.md") is None
    assert user.checkout.head == head and user.checkout.git("stash", "list")


def test_the_agent_is_shown_the_sites_of_its_pattern_and_a_bad_one_costs_a_warning(pr, codex, user, agent):
    result = user.call("run_loop", *agent.doing("fix pattern", "nothing"))
    (site,) = json.loads(agent.briefs[1].splitlines()[-1])["siblings"]
    assert (site["path"], site["line"]) == ("shop/reports.py", 8)
    assert is_clean(pr, result) and "is not a regular expression" in result.stderr


def test_a_fresh_reader_sees_the_fix_once_and_what_it_finds_is_mended_before_the_checks(pr, codex, user, agent):
    (agent.folder / "reader-is-sharp").touch()
    result = user.call("run_loop", *agent.doing("fix break", "repair"))
    assert is_clean(pr, result) and "checks fail" not in result.stderr
    assert len(list(agent.folder.glob("reread-*"))) == 1 and "Bytes take no encoding" in receipt(pr)


def test_a_reader_that_fails_costs_a_warning(pr, codex, user, agent):
    (agent.folder / "reader-fails").touch()
    result = user.call("run_loop", *agent.doing("fix"))
    assert is_clean(pr, result) and "not reread" in result.stderr


def test_a_failure_is_told_on_the_pull_request(pr, codex, user, agent):
    assert user.call("run_loop", *agent.doing("crash")).outcome == (3, "agent_failed")
    assert "STOPPED" in receipt(pr) and "Out of credit" in receipt(pr)


def test_it_goes_on_as_soon_as_github_shows_the_push(github, pr, codex, user, agent):
    pr.lag, started = 20, github.clock.now()
    assert is_clean(pr, user.call("run_loop", "--no-reread", *agent.doing("fix")))
    assert codex.pings[0].created_at - started < 90 and not list(agent.folder.glob("reread-*"))


def conflicting(pr):
    pr.repo.commit("main", {"shop/reports.py": "THEIRS = 1\n"}, "A teammate's work", pr.base)
    pr.mergeable = "CONFLICTING"
    pr.listeners.append(lambda news: isinstance(news, Push) and setattr(pr, "mergeable", "MERGEABLE"))


def test_a_moved_base_is_merged_and_its_conflicts_resolved_in_the_same_push(pr, codex, user, agent):
    conflicting(pr)
    result = user.call("run_loop", *agent.doing("fix", "resolve"))
    assert is_clean(pr, result) and result.json["rounds"]["used"] == 1, result
    assert "THEIRS" in pr.read("shop/reports.py") and "<<<" not in pr.read("shop/reports.py")


def test_conflicts_that_the_agent_leaves_go_to_a_person_with_the_merge_undone(pr, codex, user, agent):
    conflicting(pr)
    head = pr.head
    result = user.call("run_loop", *agent.doing("fix", "nothing"))
    assert result.outcome == (1, "stopped") and "could not resolve" in receipt(pr) and pr.head == head
    assert not user.checkout.git("status", "--porcelain") and not shop.bugs_in(user.checkout.read)


def test_a_watch_wakes_for_a_finding_works_apart_and_ends_with_the_merge(github, pr, codex, user, agent):
    github.clock.after(2000, lambda: user.checkout.write("notes.txt", "Mine.\n") or user.checkout.commit())
    github.clock.after(2100, lambda: codex.review(Issue("shop/reports.py", 7, "Log the path")))
    github.clock.after(2600, pr.merge)
    result = user.call("run_loop", "--watch", *agent.doing("fix", "print"))
    assert is_clean(pr, result) and result.json["rounds"]["used"] == 2 and "merged" in result.json["message"]
    assert "merge" not in result.json
    assert "print(path)" in pr.read("shop/reports.py") and pr.read("notes.txt") is None


def test_a_watch_keeps_to_the_cap_and_to_its_time(github, pr, codex, user, agent):
    flags = ("--watch", "--timeout", 600, "--max-rereview-requests", 1, *agent.doing("fix"))
    result = user.call("run_loop", *flags)
    assert is_clean(pr, result) and "watch ended" in result.json["message"]
    github.clock.after(100, lambda: codex.review(Issue("shop/reports.py", 7, "Log the path")))
    result = user.call("run_loop", *flags)
    assert result.outcome == (1, "stopped") and "cap of 1 round" in result.json["message"] and len(agent.briefs) == 1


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
    assert result.outcome == (3, "setup_failed") and not agent.briefs


def test_someone_elses_fork_is_not_run_unasked(github, new_user, agent):
    pr = shop.open_pr(github, fork=True)
    maintainer = new_user(pr, "maintainer")
    maintainer.checkout.git("switch", "-q", "-c", "other")
    result = maintainer.call("run_loop", "--pr", pr.url, "--reviewer", "codex", *agent.doing("fix"))
    assert result.outcome == (1, "refused") and "fork" in result.json["message"]


NO_DEFECT = {"summary": "It is sound.", "verdict": "approve", "findings": []}


def answer_everything(request):
    ids = re.findall(r'\\"id\\": \\"([0-9a-f]{8})\\"', json.dumps(request))
    return Say({"answers": [{"id": name, "decision": "fixed", "reply": "Passes the encoding."} for name in ids]})


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_a_real_cli_takes_the_demo_to_clean(pr, codex, user, kind):
    if not shutil.which(kind) or not claude.can_sandbox(user.env):
        pytest.skip(f"{kind} or its sandbox is not installed")
    edit = r"""perl -pi -e 's/(open\(path(, "[wa]")?)\)/$1, encoding="utf-8")/' shop/*.py"""
    with ScriptedModel([Shell(edit), Shell(shop.CHECK), answer_everything, Say(NO_DEFECT)]) as model:
        user.env |= model.environment(user.home, user.env["PATH"])
        passed_on = [f"--agent-arg={word}" for word in model.codex_args if kind == "codex"]
        result = user.call("run_loop", "--agent", kind, "--command", shutil.which(kind), *passed_on)
    assert is_clean(pr, result), result
    assert user.env["GH_TOKEN"] not in json.dumps(model.requests)
    reread = json.dumps(model.requests.pop())
    assert "Reread this fix" in reread and "Ran 4 tests" not in reread and "Ran 4 tests" in model.tool_results()[1]
    assert result.json["agent"]["tokens"] == {"input": 400, "cached": 80, "output": 40}
    assert not user.checkout.git("status", "--porcelain")


def test_a_merge_during_the_wait_closes_the_receipt(github, pr, codex, user, agent):
    codex.asleep = True
    github.clock.after(90, pr.merge)
    result = user.call("run_loop", *agent.doing("fix"))
    assert result.outcome == (1, "stopped") and "merged" in result.json["message"]
    assert "STOPPED" in receipt(pr)


def test_auto_merge_is_announced_first_and_its_taking_a_clean_head_is_a_success(github, pr, user, agent):
    Codex(pr).review()
    pr.auto_merge = True
    pr.check("tests", None)
    github.clock.after(30, pr.merge)
    result = user.call("run_loop", *agent.doing("fix"))
    assert result.outcome == (0, "ok") and "DONE" in receipt(pr)
    assert "Auto-merge is armed" in result.stderr and "--disable-auto" not in result.stdout


def test_a_run_follows_a_rebase_made_elsewhere_and_outlasts_throttling(github, pr, codex, user, agent):
    rebased = pr.push(shop.CHANGE, onto=pr.move_base({"NEWS.md": "News.\n"}))
    abuse = {"message": "Validation Failed", "errors": [{"code": "abuse"}]}
    github.fail(faults.answer(abuse, 422), "/replies", skip=1, times=1)
    result = user.call("run_loop", *agent.doing("declined"))
    assert result.outcome == (0, "ok") and user.checkout.head == rebased, result
    assert len(replies(pr)) == 2 and len(agent.briefs) == 1


def test_throttling_that_lasts_ends_the_run_with_its_cause(github, pr, codex, user, agent):
    github.fail(faults.throttle(600), "/replies")
    assert user.call("run_loop", *agent.doing("declined")).outcome == (3, "github_rate_limited")


def test_a_watched_pull_request_leaves_its_place_to_the_next(github, pr, user, agent):
    pulls = [pr, github.open_pr(pr.repo, shop.BRANCH)]

    def close_once_both_have_a_receipt(news):
        if all(each.said_by("author") and each.state == "OPEN" for each in pulls):
            github.clock.after(60, lambda: [each.close() for each in pulls])

    for each in pulls:
        Codex(each).review()
        each.listeners.append(close_once_both_have_a_receipt)
    flags = ("--pr", 7, "--pr", 8, "--jobs", 1, "--watch", "--timeout", 50_000)
    result = user.call("run_loop", *flags, *agent.doing("fix"))
    assert ["is closed" in run["message"] for run in result.json["runs"]] == [True, True]


def test_a_finished_loop_that_is_run_again_keeps_its_receipt_and_adds_no_run(github, pr, codex, user, new_user, agent):
    flags = agent.doing("fix")
    assert is_clean(pr, user.call("run_loop", *flags))
    writes = len(github.writes)
    assert is_clean(pr, user.call("run_loop", *flags))
    assert "Already done" in new_user(pr).call("run_loop", *flags, "--worktree", "--format", "text").stdout
    assert len(github.writes) == writes and user.call("show_stats").json["runs"] == 1


def test_ci_that_the_agent_leaves_alone_is_run_again_once(github, pr, user, agent):
    Codex(pr).review()
    pr.check("tests", "failure")
    github.clock.after(200, lambda: pr.check("tests", "failure"))
    result = user.call("run_loop", *agent.doing("nothing"))
    assert result.outcome == (1, "stopped") and "done once on this head" in result.json["message"]
    assert "Running tests again" in result.stderr and len(agent.briefs) == 2


def test_the_desk_of_release_0_1_is_carried_on(pr, codex, user, agent):
    first, second = (finding["id"] for finding in user.findings())
    said = '{"decision": "declined", "reply": "It is ASCII.", "at": 4000000000.0}'
    stored = f'{{"edits": {{}}, "decisions": {{"{first}": {said}, "{second}": {said}}}, "fixed_in": null, "subject": "", "unfinished": false}}'  # noqa: E501
    user.context().ledger.write("INSERT INTO unattended VALUES (?, ?, ?)", pr.url, str(user.cwd), stored)
    assert user.call("run_loop", *agent.doing("crash")).outcome == (0, "ok") and "It is ASCII." in replies(pr)[0]


@pytest.mark.parametrize("change", ["push", "move_base"])
def test_the_users_edit_in_the_way_of_an_update_is_left_alone(pr, user, agent, change):
    getattr(pr, change)({"README.md": "A teammate's.\n"})
    Codex(pr, shop.first_two_bugs if change == "push" else lambda *_: ()).review()
    user.checkout.write("README.md", "A draft.\n")
    result = user.call("run_loop", *agent.doing("fix"))
    assert result.outcome == (1, "refused") and "run_loop --worktree" in result.json["next"]["options"][0]
    assert user.checkout.read("README.md") == "A draft.\n"


def test_a_rerun_corrects_a_receipt_that_is_wrong_about_the_merge(pr, user, agent):
    Codex(pr).review()
    user.call("run_loop", *agent.doing("fix"))
    pr.review("maintainer", "Not like this.", "CHANGES_REQUESTED")
    user.call("run_loop", *agent.doing("fix"))
    assert "| Ready to merge | no |" in receipt(pr)
