"""Checkouts as people really have them."""

import os
import sys

import pytest

from loop_stories import fetch, new_head, push, step, verified_commit
from standin import shop
from standin.repository import Checkout


def test_a_round_works_from_a_subfolder_of_a_detached_worktree_with_crlf_and_unusual_names(github, pr, codex, new_user):
    name = "shop/café menü [1].py"
    pr.push({name: "import os\nopen(path)\n"})
    pr.thread("lintling[bot]", name, 2, "Pass an encoding.")
    tree = Checkout(github.root / "my wörk", pr.checkout.env)
    pr.checkout.git("config", "core.autocrlf", "true")
    pr.checkout.git("fetch", "-q")
    pr.checkout.git("worktree", "add", "-q", "--detach", str(tree.root), pr.head)
    user = new_user(checkout=tree)
    user.cwd = tree.root / "shop"
    assert step(user, "--start", "--pr", 7)["action"] == "fix"
    (tree.root / name).write_bytes(b'"""Menus."""\r\nimport os\r\nopen(path)\r\n')
    assert [(f["line"], f["state"]) for f in user.findings() if f["path"] == name] == [(3, "open")]
    (tree.root / name).write_bytes(b"import os\r\nopen(path, encoding=UTF8)\r\n")
    assert user.call("run_profile").json["next"]["action"] == "commit"
    tree.commit()
    assert user.call("push_verified").outcome == (0, "pushed")
    assert user.call("answer_findings", "--replies", "-", stdin=f"{name}:2|Done.").outcome == (0, "ok")
    assert [thread.resolved for thread in pr.threads] == [False, False, True]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_whose_name_is_not_utf8_is_checked_like_any_other(pr, codex, user):
    user.configure(check="exit 0")
    user.call("loop_status", "--start")
    (pr.checkout.root / os.fsdecode(b"caf\xe9.txt")).write_bytes(b"Latin-1\n")
    assert user.call("run_profile").outcome == (0, "passed")
    pr.checkout.commit()
    assert user.call("push_verified").outcome == (0, "pushed")


def test_a_mirror_of_the_same_name_on_another_host_is_not_pushed_to(github, pr, codex, user):
    mirror = github.root / "mirror.git"
    pr.checkout.git("clone", "-q", "--bare", ".", str(mirror))
    pr.checkout.git("remote", "rename", "origin", "github")
    pr.checkout.git("remote", "add", "origin", "git@git.example.com:acme/widgets.git")
    pr.checkout.git("config", f"url.{mirror}.insteadOf", "git@git.example.com:acme/widgets.git")
    pr.checkout.git("config", f"branch.{pr.branch}.remote", "origin")
    assert push(user) == pr.remote_head


def test_the_base_branch_is_not_pushed_into_a_pull_request_that_was_merged_into_it_locally(pr, codex, user):
    pr.checkout.git("checkout", "-q", "main")
    pr.checkout.git("merge", "-q", pr.branch)
    verified_commit(user)
    assert user.call("push_verified", "--pr", 7).outcome == (2, "wrong_branch")
    assert user.call("loop_status", "--start", "--pr", 7, "--dry-run").outcome == (2, "wrong_branch")


def test_a_checkout_with_no_tracking_branch_is_behind_a_colleagues_push_and_has_not_diverged(pr, codex, user):
    pr.checkout.git("update-ref", "-d", f"refs/remotes/origin/{pr.branch}")  # as after `gh pr checkout` of a fork
    new_head(pr)
    assert step(user)["command"].startswith("git pull")


def test_build_output_inside_a_submodule_is_not_work_to_commit(pr, codex, user):
    inner = Checkout(pr.checkout.root / "lib", pr.checkout.env)
    pr.checkout.git("init", "-q", "lib")
    inner.write("version.h", "0\n")
    inner.commit()
    pr.checkout.commit()
    pr.checkout.push()
    inner.write("version.h", "1\n")
    assert step(user, "--start")["action"] == "fix"
    inner.commit()
    assert step(user)["action"] == "verify"


def test_a_shallow_clone_answers_findings_about_a_commit_that_it_lacks(github, pr, codex, new_user):
    new_head(pr)
    shallow = Checkout(github.root / "shallow", pr.checkout.env)
    pr.checkout.git("clone", "-q", "--depth=1", "-b", pr.branch, "git@github.com:acme/widgets.git", str(shallow.root))
    user = new_user(checkout=shallow)
    findings = user.findings()
    shop.fix(shallow)
    push(user)
    assert user.answer(findings).outcome == (0, "ok")
    assert fetch(user)["left_out"] == {"resolved": 2}


def test_a_worktree_made_inside_the_checkout_is_not_work_to_commit(pr, codex, user):
    user.call("loop_status", "--start")
    pr.checkout.git("worktree", "add", "-q", "--detach", ".worktrees/other")
    assert step(user)["action"] == "fix"


def test_a_checkout_that_git_distrusts_is_not_called_missing(user):
    user.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
    assert "safe.directory" in user.call("loop_status").json["message"]
