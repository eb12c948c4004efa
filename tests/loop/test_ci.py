"""CI on the head: which attempt counts, waiting for it, what a fixer is told, and running it again."""

import random

import pytest

from loop_stories import new_head, step
from standin import faults
from standin.reviewers import CodeRabbit, Codex, Issue
from sweeploop.loop.state import ci


@pytest.fixture
def clean(pr):
    reviewer = Codex(pr)
    reviewer.review()
    return reviewer


def codes(user):
    return [blocker["code"] for blocker in user.call("loop_status").json["merge"]["blockers"]]


@pytest.mark.parametrize("api", ["graphql", "rest"])
def test_only_a_workflows_latest_run_counts(github, pr, clean, user, api):
    if api == "rest":
        github.fail(403, "graphql")
    pr.check("test (${{ matrix.os }})", "cancelled")
    pr.check("lint", "failure")
    again = pr.start_workflow(held="queued")
    assert codes(user) == ["ci_running"]
    again.held = None
    pr.check("lint", "success")
    pr.check("Agent", "failure", run=pr.start_workflow("Copilot code review", "dynamic"))
    assert codes(user) == []
    pr.check("lint", "failure", run=pr.start_workflow("Docs"))
    pr.check("lint", "success", run=again)
    assert codes(user) == ["ci_failed"]


@pytest.mark.parametrize(("held", "code"), [("action_required", "ci_incomplete"), ("startup_failure", "ci_failed")])
def test_a_workflow_that_started_no_job_has_not_passed(pr, clean, user, held, code):
    pr.start_workflow(held=held)
    assert codes(user) == [code]


def test_the_fixer_gets_the_failures_among_a_checks_annotations(pr, clean, user):
    notes = (
        (".github", 1, "failure", "Process completed with exit code 1."),
        ("shop/prices.py", 2, "warning", "An old API."),
        ("shop/storage.py", 7, "failure", "Undefined name\n`path`"),
    )
    pr.check("types", "failure", app="typechecker", annotations=notes)
    (check,) = step(user)["checks"]
    assert check["annotations"] == [{"path": "shop/storage.py", "line": 7, "message": "Undefined name `path`"}]
    assert "shop/storage.py:7  Undefined name" in user.call("loop_status", "--format", "text").stdout


def test_a_check_that_wants_the_review_is_work_only_after_it(pr, clean, user):
    new_head(pr)
    pr.check("gate", "failure", title="This commit has not been reviewed")
    assert step(user)["action"] == "request"
    pr.check("tests", "failure", title="test_review_page failed")
    assert [check["name"] for check in step(user)["checks"]] == ["tests"]
    clean.review()
    assert [check["name"] for check in step(user)["checks"]] == ["gate", "tests"]


def test_waiting_for_ci_reads_the_pull_request_again_only_when_it_has_ended(github, pr, clean, user):
    for number in range(1, 5):
        pr.check(f"job {number}", None)
        github.clock.after(100 * number, lambda number=number: pr.check(f"job {number}", "success"))
    github.clock.sleep(10)
    assert step(user, "--start")["command"].endswith("--ci")
    github.log.clear()
    waited = user.call("wait_review", "--ci", "--timeout", 540)
    assert (waited.outcome, waited.json["next"]["action"]) == ((0, "ready"), "finish")
    assert "CI has passed" in waited.json["message"]
    assert sum(request.path == "graphql" for request in github.log) == 2
    assert sum(request.status == 200 for request in github.log) < 16


@pytest.mark.parametrize("news", ["fix_ci", "fix"])
def test_a_failure_or_a_finding_ends_the_wait_while_other_jobs_run(github, pr, clean, user, news):
    pr.check("slow", None)
    assert user.call("wait_review", "--ci", "--timeout", 20).outcome == (4, "waiting")
    happenings = {
        "fix_ci": lambda: pr.check("quick", "failure"),
        "fix": lambda: clean.review(Issue("shop/storage.py", 7, "A late thought")),
    }
    github.clock.after(30, happenings[news])
    waited = user.call("wait_review", "--ci")
    assert (waited.outcome, waited.json["next"]["action"]) == ((0, "ready"), news)


def test_a_status_that_stays_pending_is_not_waited_for_without_end(github, pr, clean, user):
    pr.status("license/cla", "pending", "The agreement is not signed.")
    assert step(user)["checks"] == [{"name": "license/cla", "summary": "The agreement is not signed."}]
    github.clock.sleep(3600)
    assert (step(user)["action"], codes(user)) == ("finish", ["ci_incomplete"])


def test_a_job_does_not_wait_for_its_own_workflow(pr, clean, user):
    pr.check("Clear the findings", None, run=pr.start_workflow("Our loop"))
    user.env["GITHUB_WORKFLOW"] = "Our loop"
    assert (step(user)["action"], codes(user)) == ("finish", [])
    pr.check("tests", None)
    assert (step(user)["action"], codes(user)) == ("finish", ["ci_running"])


def test_one_bots_cooldown_does_not_hold_back_anothers_findings(pr, codex, user):
    CodeRabbit(pr).say_rate_limited(41)
    waited = user.call("wait_review")
    assert (waited.outcome, waited.json["next"]["action"]) == ((0, "ready"), "fix")


def test_a_failed_job_is_run_again_once_a_head_from_any_machine(github, pr, clean, user, new_user):
    pr.check("tests", "failure")
    assert "rerun_ci" in step(user)["options"][0]
    assert user.call("rerun_ci", "--dry-run").outcome == (0, "dry_run") and not github.writes
    assert user.call("rerun_ci").json["next"]["cause"] == "ci"
    assert user.call("rerun_ci").outcome == (0, "ok")
    pr.check("tests", "failure")
    assert "options" not in step(user)
    assert user.call("rerun_ci").outcome == new_user(pr).call("rerun_ci").outcome == (1, "refused")
    assert len(github.writes) == 1
    new_head(pr)
    pr.check("tests", "failure")
    assert user.call("rerun_ci").outcome == (0, "ok") and len(github.writes) == 2


def test_a_rerun_whose_reply_was_lost_is_not_sent_again(github, pr, clean, user):
    pr.check("tests", "failure")
    github.fail(faults.lose_reply(), "write", times=1)
    assert user.call("rerun_ci").exit_code == 3
    pr.check("tests", "failure")
    assert user.call("rerun_ci").outcome == (1, "refused") and len(github.writes) == 1


def test_a_rerun_that_github_is_slow_to_show_is_not_taken_for_a_second_failure(github, pr, clean, user):
    pr.check("tests", "failure")
    github.fail(faults.answer({}, 201), "rerun-failed-jobs")
    github.clock.after(5, lambda: pr.check("tests", None))
    assert user.call("rerun_ci").outcome == (0, "ok") and step(user)["action"] == "wait"


def test_a_status_is_replaced_by_a_later_one_from_any_account(github, pr, clean, user):
    github.fail(403, "graphql")
    first = pr.status("deploy", "failure")
    pr.status("deploy", "success", by="maintainer")
    pr.checks.insert(0, first)  # REST lists every one that was ever set
    assert codes(user) == []


def test_a_rerun_waits_for_the_rest_of_its_workflow(github, pr, clean, user):
    pr.check("tests", "failure")
    pr.check("slow", None)
    github.clock.after(150, lambda: pr.check("slow", "success"))
    assert user.call("rerun_ci").outcome == (4, "waiting") and not github.writes
    assert user.call("rerun_ci").outcome == (0, "ok") and len(github.writes) == 1


def test_cancelled_ci_goes_to_the_user_and_another_apps_check_cannot_be_rerun(github, pr, clean, user):
    pr.check("build", "cancelled", app="other-ci")
    assert step(user)["action"] == "ask_user"
    assert user.call("rerun_ci").outcome == (1, "refused") and not github.writes


def test_any_logs_excerpt_is_short_printable_and_holds_the_first_error():
    pieces = ["text", "\x1b[31mred\x1b[0m", "\x07\u202e", "x" * 900, "", "##[error]later"]
    for seed in range(200):
        draw = random.Random(seed)
        before = draw.choices(pieces[:-1], k=draw.randrange(60))
        after = draw.choices(pieces, weights=[1, 1, 1, 1, 1, draw.choice([1, 500])], k=draw.randrange(60))
        shown = ci.excerpt(draw.choice(["\n", "\r\n"]).join([*before, "##[error]first", *after]))
        assert "##[error]first" in shown and len(shown) <= ci.EXCERPT_LINES * 401, seed
        assert all(line.isprintable() for line in shown.split("\n")), seed
