"""The fix is reread before it is pushed, and the repository's rules guard later branches."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from loop_stories import push, receipt
from standin import shop
from sweeploop.reread import scratch

NO_ENCODING = ("--like", r"\bopen\(", "--unless", 'encoding=|"rb"')
LOOSE = "def load(path):\n    return open(path).read()\n"


@pytest.fixture
def started(codex, user):
    user.call("loop_status", "--start")


def brief(user):
    return Path(user.call("check_fix").json["brief"]).read_text(encoding="utf-8")


def noted(user, *args):
    return [(note["kind"], note["path"], note.get("line")) for note in user.call("check_fix", *args).json["notes"]]


def state(user, *more):
    return user.call("find_siblings", "--findings", user.findings()[0]["id"], *NO_ENCODING, *more).json


def agent(script):
    return "--agent", "command", "--command", shlex.join([sys.executable, "-S", "-c", script])


def test_the_brief_has_the_fix_in_its_functions_and_what_it_answers(github, pr, codex, user):
    user.env["DEPLOY_KEY"] = "made-up-0123456789"
    pr.checkout.write("diary.md", "The user's own.\n")
    user.call("loop_status", "--start")
    shop.fix(pr.checkout, ("shop/storage.py", 7))
    pr.checkout.git("commit", "-qam", "Half")
    pr.checkout.write("shop/keys.py", 'KEY = "made-up-0123456789"  # ```\n')
    text = brief(user)
    assert "    6 def load_orders(path):\n-         with open(path) as file:\n+   7     with open(path, enc" in text
    assert "def save_orders" not in text and "Pass an encoding to open() in load_orders" in text
    assert "````\n+   1 KEY" in text and "made-up" not in text and "diary" not in text and "was cut" not in text
    assert not github.writes and not noted(user)


def test_a_long_brief_is_cut_with_code_before_prose_and_says_so(started, pr, user):
    shop.fix(pr.checkout)
    pr.checkout.write("CHANGES.md", "A line about the change.\n" * 5000)
    pr.checkout.write("poetry.lock", "locked = true\n")
    text = brief(user)
    assert len(text.encode()) < 45_000 and text.count('encoding="utf-8") as') == 5
    assert "was cut" in text and "locked" not in text and "poetry.lock (new)" in text
    assert "CHANGES.md" in user.call("check_fix").json["warnings"][0]["message"]


def test_a_merged_base_is_no_part_of_the_fix(started, pr, user):
    pr.repo.commit("main", {"shop/theirs.py": "THEIRS = 1\n"}, "A teammate's work", pr.base)
    pr.checkout.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    shop.fix(pr.checkout)
    assert "THEIRS" not in brief(user)


def test_a_stated_pattern_is_run_again_on_what_the_branch_wrote(started, pr, user):
    state(user)
    shop.fix(pr.checkout, ("shop/storage.py", 7), ("shop/storage.py", 12), ("shop/billing.py", 7))
    pr.checkout.write("shop/more.py", LOOSE)
    expected = [("shop/billing.py", 17), ("shop/more.py", 2), ("shop/reports.py", 7)]
    assert noted(user) == [("pattern", *place) for place in expected]


def test_scratch_and_a_surviving_old_name_are_noted(started, pr, user):
    pr.checkout.replace("shop/billing.py", "def load_logo", "def read_logo")
    pr.checkout.write("test_output.txt", "")
    assert noted(user) == [("scratch", "test_output.txt", None), ("renamed", "tests/test_files.py", 26)]
    pr.checkout.write("shop/logos.py", "def load_logo(path):\n    return path\n")
    pr.checkout.replace("tests/test_files.py", '"file"', '"test_output.txt"')
    assert noted(user) == []  # the one has only moved, and the other is in use


@pytest.mark.parametrize("path", ["requirements_311.txt", "src/core.py", "tests/fixtures/run.log", "docs/results.txt"])
def test_an_ordinary_file_is_not_called_scratch(path):
    assert not scratch.is_output(path) and scratch.is_output(f"{Path(path).name}.orig")


def test_a_kept_rule_guards_a_later_branch_without_github_until_it_is_removed(github, pr, codex, user):
    assert state(user, "--keep", "--dry-run")["status"] == "dry_run" and not user.call("kept_rules").json["rules"]
    (rule,) = state(user, "--keep")["kept"]
    assert state(user, "--keep")["kept"] == [rule]
    pr.checkout.git("switch", "-q", "--no-track", "-c", "taxes", "origin/main")
    before = len(github.log)
    assert user.call("check_fix", "--check").exit_code == 0
    pr.checkout.write("shop/taxes.py", LOOSE)
    checked = user.call("check_fix", "--check")
    assert checked.exit_code == 1 and len(github.log) == before
    assert [(n["line"], n["rule"], "Pass an encoding" in n["message"]) for n in checked.json["notes"]] == [
        (2, rule, True)
    ]
    assert user.call("check_fix").exit_code == 0 and rule in user.call("kept_rules", "--format", "text").stdout
    assert user.call("kept_rules", "--remove", rule, "--dry-run").outcome == (0, "dry_run") and noted(user)
    assert user.call("kept_rules", "--remove", rule.upper()).outcome == (0, "ok") and not noted(user)
    assert user.call("kept_rules", "--remove", rule).outcome == (2, "unknown_id")


def test_a_shared_rule_holds_for_the_team_and_a_branch_cannot_drop_it(pr, codex, user, new_user):
    (rule,) = state(user, "--keep")["kept"]
    user.call("kept_rules", "--share", rule)
    pr.repo.commit("main", {".sweeploop.json": pr.checkout.read(".sweeploop.json")}, "Keep a rule", pr.base)
    teammate = new_user(pr, "teammate")
    teammate.checkout.write(".sweeploop.json", "{}")
    assert len(noted(teammate, "--check")) == 5  # in CI the whole branch is pushed already
    assert "The team keeps" in teammate.call("kept_rules", "--remove", rule).json["message"]


def test_a_check_that_cannot_tell_what_the_branch_wrote_does_not_pass(pr, user):
    user.env["GITHUB_BASE_REF"] = "release"
    assert user.call("check_fix", "--check").outcome == (2, "no_base")
    assert user.call("check_fix", "--check", "--base", "origin/main").outcome == (0, "ok")


def test_a_fresh_agent_reads_it_and_its_failure_is_only_a_warning(started, pr, user):
    shop.fix(pr.checkout)
    defects = [{"path": "a.py", "line": n, "severity": "low", "title": f"T{n}", "body": "B"} for n in range(1, 8)]
    draft = json.dumps({"summary": "Some.", "verdict": "request_changes", "findings": defects})
    reader = (
        f"import os, sys; assert 'load_orders' in sys.stdin.read() and 'GH_TOKEN' not in os.environ; print({draft!r})"
    )
    assert len(user.call("check_fix", *agent(reader)).json["findings"]) == 5
    failed = user.call("check_fix", *agent("raise SystemExit('No credit.')"))
    assert failed.outcome == (0, "ok") and "findings" not in failed.json
    assert "No credit." in failed.json["warnings"][0]["message"]


def test_a_catch_is_counted_only_once_the_fix_has_changed(started, pr, user):
    shop.fix(pr.checkout)
    shop.break_tests(pr.checkout)
    user.call("check_fix")
    assert user.call("check_fix", "--caught", "Only said").json["warnings"]
    shop.repair_tests(pr.checkout)
    assert user.call("check_fix", "--caught", "Only said", "--dry-run").outcome == (0, "dry_run")
    assert "warnings" not in user.call("check_fix", "--caught", "A binary open got an encoding").json
    push(user)
    assert "A binary open got an encoding" in receipt(pr) and "Only said" not in receipt(pr)


def test_the_users_own_work_is_no_part_of_the_fix(pr, codex, user):
    pr.checkout.write("shop/storage.py", pr.checkout.read("shop/storage.py") + "\n" * 20 + "DRAFT = open('a')\n")
    pr.checkout.write("keys.yaml", "name: private\n")
    assert "keys.yaml (new)" in brief(user) and "private" not in brief(user)
    user.call("loop_status", "--start")
    shop.fix(pr.checkout, ("shop/storage.py", 7))
    assert "+   7     with open(path, enc" in brief(user) and "DRAFT" not in brief(user)


def test_in_a_commit_hook_an_untracked_file_breaks_no_rule(pr, user):
    user.configure(rules=[{"title": "No sleeping", "like": r"sleep\("}])
    pr.checkout.write("play.py", "sleep(1)\n")
    assert user.call("check_fix", "--check").exit_code == 1
    user.env["GIT_INDEX_FILE"] = ".git/index"
    assert user.call("check_fix", "--check").exit_code == 0


def test_a_branch_stacked_on_a_pull_request_is_checked_as_one_without(pr, user):
    pr.checkout.git("switch", "-q", "-c", "part-2", f"origin/{shop.BRANCH}")
    pr.checkout.replace("shop/prices.py", "def total", "def grand_total")
    assert "def grand_total" in brief(user)
