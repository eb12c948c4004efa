"""A pass belongs to one tree and one profile, and the checks' own files never trap the user."""

from pathlib import Path

import pytest

from standin import shop


@pytest.fixture
def work(pr, user):
    """An open run, with a fix that is not committed yet."""
    user.call("loop_status", "--start", "--reviewer", "codex")
    shop.fix(pr.checkout)
    return pr.checkout


@pytest.fixture
def scratch(pr):
    """Before `work`, it makes the checks run on the commit alone."""
    pr.checkout.write("scratch.txt", "from before the run\n")


def set_checks(user, *checks, **options):
    entries = [{"name": f"c{n}", **(c if isinstance(c, dict) else {"command": c})} for n, c in enumerate(checks, 1)]
    user.configure(profiles={shop.REPO: {"checks": entries, **options}})


def push(user):
    return user.call("push_verified", "--dry-run").json


def test_a_failure_shows_its_end_and_keeps_the_whole_log_without_secrets(user):
    user.env["OPENAI_API_KEY"] = "made-up-key-123"
    noisy = "seq 500; echo $OPENAI_API_KEY token=$GH_TOKEN.; exit 3"
    set_checks(user, noisy, "true", {"command": "true", "working_directory": "gone"})
    result = user.call("run_profile")
    first, second, third = result.json["checks"]
    assert (result.outcome, first["exit_code"], second["status"]) == ((1, "failed"), 3, "passed")
    assert first["tail"].endswith("500\n[redacted] token=.") and len(first["tail"].splitlines()) == 40
    log = Path(first["log"]).read_text()
    assert log.startswith("1\n2\n") and "made-up" not in log
    assert "gone, does not exist" in third["tail"]


def test_a_time_limit_fails_a_check_but_an_optional_one_does_not_block(user):
    set_checks(user, "true", {"command": "sleep 30", "timeout_seconds": 0.05, "required": False})
    result = user.call("run_profile")
    assert result.outcome == (0, "passed") and result.json["checks"][1]["status"] == "timed_out"
    set_checks(user, "sleep 30", timeout_seconds=0.05)
    assert "--timeout" in user.call("run_profile", "--format", "text").stdout


def test_checks_run_side_by_side_when_the_profile_says_so(user):
    set_checks(
        user,
        "mkfifo ~/pipe; cat ~/pipe",
        "until [ -p ~/pipe ]; do sleep 0.01; done; echo > ~/pipe",
        parallel=True,
        timeout_seconds=20,
    )
    assert user.call("run_profile").outcome == (0, "passed")


def test_a_later_failure_or_another_profile_voids_a_pass(user, work):
    set_checks(user, "test ! -e ~/broken")
    work.git("commit", "-qam", "Fix")
    user.call("run_profile")
    assert push(user)["status"] == "dry_run"
    set_checks(user, "true")
    assert "profile has changed" in push(user)["message"]
    set_checks(user, "test ! -e ~/broken")
    (user.home / "broken").touch()
    assert user.call("run_profile").json["checks"][0]["reused"]
    user.call("run_profile", "--fresh")
    assert "failed its checks: c1" in push(user)["message"]


def test_a_new_file_left_out_of_the_commit_is_named_and_old_scratch_is_not(user, scratch, work):
    set_checks(user, "true")
    work.write("shop/helper.py", "X = 1\n")
    user.call("run_profile")
    work.git("commit", "-qam", "Fix")
    refused = push(user)
    assert refused["status"] == "unverified"
    assert "shop/helper.py" in refused["message"] and "scratch" not in refused["message"]


@pytest.mark.parametrize(("path", "is_alone"), [("shop/prices.py", False), ("shop/new.py", True)])
def test_a_formatter_does_not_verify_the_tree_that_it_changed(user, work, path, is_alone):
    if is_alone:
        work.write("by-hand.log", "")
    work.write(path, "x=1\n")
    set_checks(user, f"echo 'x = 1' > {path}")
    first = user.call("run_profile").json
    assert (first["status"], first["rewrote"], first["next"]["action"]) == ("failed", [path], "verify")
    assert user.call("run_profile").json["next"]["action"] == "commit"


@pytest.mark.parametrize("commit", [("commit", "-qam", "Fix"), ("add", "--all")])
def test_what_the_checks_leave_behind_traps_nobody(user, work, commit):
    set_checks(user, "echo $$ | tee .coverage coverage.xml")
    assert user.call("run_profile").outcome == (0, "passed")
    work.git(*commit)
    work.git("commit", "-q", "--allow-empty", "-m", "Fix")
    assert user.call("run_profile").json["next"]["action"] == "push"


def test_a_file_that_a_check_made_is_the_users_once_they_edit_it(user, work):
    set_checks(user, "test -e golden.txt || echo 1 > golden.txt")
    work.git("commit", "-qam", "Fix")
    assert user.call("run_profile").json["next"]["action"] == "push"
    work.write("golden.txt", "edited\n")
    assert "golden.txt" in user.call("run_profile").json["next"]["reason"]


def test_a_test_that_was_already_red_can_be_waived_but_a_new_failure_still_blocks(pr, user):
    work = pr.checkout
    work.replace("tests/test_prices.py", "12", "13")
    work.commit()
    work.push()
    user.call("loop_status", "--start", "--reviewer", "codex")
    shop.fix(work)
    (check,) = user.call("run_profile", "--baseline").json["checks"]
    assert check["baseline"]["verdict"] == "old" and "test_total" in check["baseline"]["old"][0]
    assert len(work.git("worktree", "list").splitlines()) == 1
    assert user.call("run_profile", "--waive", "test", "typo").outcome == (2, "unknown_check")
    assert user.call("run_profile", "--waive", "tests", "Red on main too.").outcome == (0, "passed")
    shop.break_tests(work)
    result = user.call("run_profile", "--baseline")
    assert result.outcome == (1, "failed") and "test_logo" in result.json["checks"][0]["baseline"]["new"][0]
    shop.repair_tests(work)
    assert user.call("run_profile").json["checks"][0]["status"] == "waived"
    work.commit()
    assert user.call("push_verified").outcome == (0, "pushed")
    user.call("post_receipt")
    assert "Red on main too" in pr.comments[-1].body


def test_a_baseline_that_fails_for_a_reason_of_its_own_proves_nothing(user, work):
    work.write("new.txt", "A file of the fix.")
    set_checks(user, "cat new.txt && false")
    assert user.call("run_profile", "--baseline").json["checks"][0]["baseline"]["verdict"] == "unclear"
