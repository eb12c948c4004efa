"""A whole round by following `next`, and the receipt that it leaves."""

import pytest

from loop_stories import ask_and_wait, fetch, fix_and_answer, new_head, push, receipt, step
from standin import shop
from standin.reviewers import Codex


def test_one_round_ends_clean_by_following_next(pr, codex, user):
    started = user.run("loop_status", "--start")
    assert started.json["next"]["action"] == "fix"
    work = user.run("sweep_siblings", stdin=user.run("cluster_findings", stdin=user.run("fetch_threads")))
    (sweep,) = work.json["sweeps"]
    shop.fix(pr.checkout)
    assert step(user)["action"] == "verify"
    assert user.run("run_profile").json["next"]["action"] == "commit"
    pr.checkout.commit()
    assert step(user)["action"] == "push"
    assert user.run("push_verified").json["next"]["action"] == "answer"
    answers = [{"id": finding["id"], "decision": "fixed"} for finding in sweep["findings"]]
    assert user.run("answer_findings", stdin={"answers": answers}).json["next"]["action"] == "request"
    assert user.call("fetch_threads", "--check").exit_code == 1
    assert user.run("request_rereview").json["next"]["action"] == "wait"
    assert user.run("wait_review", "--timeout", 200).json["next"]["action"] == "finish"
    assert user.call("fetch_threads", "--check").exit_code == 0
    finished = user.run("post_receipt", "--finish", "--note", "Files are UTF-8 now.").json
    assert finished["state"] == "DONE" and finished["url"].startswith(pr.url)
    for words in ("DONE", "2 fetched: 2 fixed", "| Siblings swept | 3 |", "1 of 3", "tests passed", "UTF-8 now"):
        assert words in receipt(pr)
    assert len(pr.said_by("author")) == 2 and all(thread.resolved for thread in codex.threads)


def test_with_no_reviewer_the_loop_asks_and_remembers_the_choice(github, pr, user):
    codex = Codex(pr)
    assert (fetch(user)["verdict"], step(user)["action"]) == ("no_reviewer", "choose_reviewer")
    assert step(user, "--start", "--reviewer", "codex")["action"] == "request"
    ask_and_wait(user)
    assert fetch(user)["rounds"]["used"] == 0 and len(codex.pings) == 1
    pr.repo.commit("another", {"other.py": "X = 1\n"}, "Another", pr.base)
    later = github.open_pr(pr.repo, "another")
    assert "codex" in step(user, "--pr", later.url)["reason"]


def test_the_checks_are_chosen_before_anything_is_fixed(codex, user):
    user.preferences.unlink()
    assert step(user)["action"] == "choose_profile"


def test_a_run_keeps_its_scope_and_a_suggested_command_carries_any_other(codex, user):
    assert "--min-severity high" in step(user, "--min-severity", "HIGH")["command"]
    assert step(user, "--start", "--min-severity", "critical")["action"] == "finish"
    assert fetch(user)["verdict"] == "filtered"


def test_an_audit_leaves_no_trace(github, codex, user):
    user.call("sweep_siblings", stdin=user.call("cluster_findings", stdin=user.call("fetch_threads")))
    assert github.writes == [] and not (user.home / ".local").exists()


def test_dry_runs_change_nothing(github, pr, codex, user):
    findings, before = user.findings(), new_head(pr)
    pr.checkout.git("pull", "-q")
    shop.fix(pr.checkout)
    pr.checkout.commit()
    user.call("run_profile")
    for script, *args in (
        ["push_verified"],
        ["request_rereview"],
        ["post_receipt", "--finish"],
        ["loop_status", "--start"],
    ):
        assert user.call(script, *args, "--dry-run").outcome == (0, "dry_run")
    assert user.answer(findings, "declined", "No.", "--dry-run").outcome == (0, "dry_run")
    assert (github.writes, pr.remote_head, user.call("loop_status", "--all").json["runs"]) == ([], before, [])


def test_failing_ci_comes_before_another_review_unless_the_user_says_it_is_unrelated(pr, codex, user):
    fix_and_answer(user)
    pr.check("lint", "failure", summary="2 errors")
    assert (step(user)["action"], step(user)["checks"][0]["name"]) == ("fix_ci", "lint")
    assert step(user, "--start", "--ignore-check", "Lint")["action"] == "request"


def test_a_checkout_that_is_behind_is_updated_before_fixing(pr, codex, user):
    new_head(pr)
    assert step(user)["command"].startswith("git pull -q --ff-only")


def test_the_closing_report_separates_what_is_left(pr, codex, user):
    user.call("loop_status", "--start", "--max-rereview-requests", 1)
    first, second = user.findings()
    shop.fix(pr.checkout, ("shop/storage.py", 7))
    push(user)
    user.answer([first])
    user.answer([second], "needs_human", "Either UTF-8, or the locale for @old-files.")
    pr.thread("lintling[bot]", "shop/reports.py", 7, "Close [this](http://x) <img src=x> @codex review")
    closed = user.call("post_receipt", "--finish").json
    lists = [[entry["line"] for entry in closed[key]] for key in ("needs_person", "left_by_cap", "unconfirmed_fixes")]
    assert (closed["state"], lists) == ("STOPPED", [[12], [7], [7]])
    assert "Either UTF-8" in receipt(pr)
    assert not any(live in receipt(pr) for live in ("@codex review", "@old-files", "<img", "[this](http"))


def test_finishing_twice_tells_the_same_story(github, pr, codex, user):
    user.call("loop_status", "--start", "--min-severity", "critical")
    for _ in range(2):
        assert user.call("post_receipt", "--finish").json["state"] == "DONE"
        github.clock.sleep(60)
    assert len(github.writes) == 1


@pytest.mark.parametrize("failing", ["write", ""])
def test_stopping_closes_the_run_even_when_the_receipt_cannot_be_posted(github, codex, user, failing):
    user.call("loop_status", "--start")
    github.fail(502, failing)
    stopped = user.call("post_receipt", "--finish", "--format", "text")
    assert stopped.exit_code == 3 and ("AI reviewer loop: STOPPED" in stopped.stdout) == bool(failing)
    assert user.call("loop_status", "--all").json["runs"] == []


def test_open_runs_are_listed_without_a_request_and_expire_after_a_day(github, pr, codex, user):
    user.call("loop_status", "--start")
    github.log.clear()
    (run,) = user.call("loop_status", "--all").json["runs"]
    assert (run["pr"], run["undecided"], github.log) == (pr.url, 2, [])
    github.clock.sleep(24 * 3600 + 1)
    assert user.call("loop_status", "--all").json["runs"] == []


def test_edits_from_before_the_run_are_pointed_out(pr, codex, user):
    pr.checkout.write("README.md", "Half a thought.\n")
    assert "README.md" in user.call("loop_status", "--start").json["warnings"][0]["message"]


def test_failing_ci_comes_with_the_end_of_its_log_and_is_never_done(pr, user):
    Codex(pr).review()
    log = ["set-up"] * 99 + ["\x1b[31mFAILED\x1b[0m test_total", "##[error]Exit code 1.", "Cleaning up"]
    pr.check("tests", "failure", log="".join(f"2026-01-01T10:00:00.0000000Z {line}\n" for line in log))
    assert step(user)["checks"][0]["log"].endswith("set-up\nFAILED test_total\n##[error]Exit code 1.")
    assert user.call("post_receipt", "--finish").json["state"] == "STOPPED"


def test_a_reviewers_own_check_is_not_ci(pr, user):
    Codex(pr).review()
    pr.check("Cursor Bugbot", "failure", app="cursor")
    assert step(user, "--reviewer", "codex")["action"] == "finish"


def test_a_merge_conflict_is_reported_and_is_never_done(pr, user):
    Codex(pr).review()
    pr.mergeable = "CONFLICTING"
    assert "conflict" in fetch(user)["warnings"][0]["message"]
    assert user.call("post_receipt", "--finish").json["state"] == "STOPPED" and "conflicts with main" in receipt(pr)


def test_a_finished_receipt_does_not_go_back_to_running(pr, user):
    Codex(pr).review()
    user.call("loop_status", "--start")
    user.call("post_receipt", "--finish")
    assert user.call("post_receipt").json["state"] == "DONE"


@pytest.mark.parametrize("flags", [(), ("--pr", 7)])
def test_a_merge_during_the_wait_does_not_leave_the_receipt_running(github, pr, codex, user, flags):
    user.call("loop_status", "--start")
    fix_and_answer(user)
    github.clock.after(10, pr.merge)
    waited = user.call("wait_review", *flags)
    assert waited.outcome == (2, "pull_request_closed")
    assert user.call("post_receipt", "--finish", *flags).outcome == (0, "ok")
    assert "The pull request was merged." in receipt(pr) and "post_receipt" in waited.json["error"]["fix"]


def test_stopping_a_pull_request_named_by_number_closes_its_run_in_an_outage(github, codex, user):
    user.call("loop_status", "--start")
    github.fail(502)
    for number, still_open in ((8, 1), (7, 0)):
        assert user.call("post_receipt", "--finish", "--pr", number).exit_code == 3
        assert len(user.call("loop_status", "--all").json["runs"]) == still_open


def test_ignoring_a_second_check_keeps_the_first_ignored(pr, user):
    Codex(pr).review()
    pr.check("e2e", "failure")
    pr.check("deploy", "failure")
    assert step(user, "--start", "--ignore-check", "e2e")["action"] == "fix_ci"
    assert step(user, "--start", "--ignore-check", "deploy")["action"] == "finish"


def test_stopping_closes_the_run_though_the_settings_are_damaged(codex, user):
    user.call("loop_status", "--start")
    user.preferences.write_text("{")
    result = user.call("post_receipt", "--finish")
    assert result.outcome == (2, "bad_config") and "The run is closed" in result.json["message"]
    assert user.call("loop_status", "--all").json["runs"] == []


def test_a_new_file_of_a_stopped_runs_fix_is_not_scratch_to_the_next_run(pr, codex, user):
    user.configure(check="exit 0")
    pr.checkout.write("scratch.txt", "Mine.\n")
    user.call("loop_status", "--start")
    pr.checkout.write("shop/text.py", "UTF8 = 'utf-8'\n")
    pr.checkout.replace("shop/storage.py", "import json", "import json, shop.text")
    user.call("post_receipt", "--finish")
    user.call("loop_status", "--start")
    assert "Commit shop/storage.py and shop/text.py. " in user.call("run_profile").json["next"]["reason"]
    pr.checkout.git("commit", "-qam", "Without the new file")
    assert user.call("push_verified").outcome == (1, "unverified")


def test_the_closing_report_gives_the_reason_for_each_finding_left_as_it_is(pr, codex, user):
    first, second = user.findings()
    user.answer([first], "declined", "The file is ASCII by contract.")
    user.answer([second], "needs_human", "UTF-8, or the locale?")
    assert user.call("loop_status").json["message"].endswith("1 open finding, of which a person must decide 1.")
    (left,) = user.call("post_receipt", "--finish").json["not_changed"]
    assert (left["id"], left["decision"], left["reason"]) == (first["id"], "declined", "The file is ASCII by contract.")
    assert "ASCII by contract" in user.call("post_receipt", "--finish", "--format", "text").stdout


def test_a_sibling_counts_as_swept_only_once_a_push_has_changed_it(pr, codex, user):
    user.call("loop_status", "--start")
    user.call("sweep_siblings", stdin=user.call("cluster_findings", stdin=user.call("fetch_threads")))
    assert "0 siblings swept" in user.call("post_receipt").json["message"]
    fix_and_answer(user, ("shop/storage.py", 7), ("shop/storage.py", 12), ("shop/reports.py", 7))
    assert "1 sibling swept" in user.call("post_receipt").json["message"]
