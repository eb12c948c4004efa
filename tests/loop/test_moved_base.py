"""`next` leads through merging a base that has moved, behind the gate."""

import os
import shlex
import subprocess

import pytest

from loop_stories import new_head, step, verified_commit
from standin import shop
from standin.reviewers import Codex

NEWS = {"NEWS.md": "News.\n"}


def follow(user, shown):
    assert (shown["action"], shown["cause"]) == ("fix", "merge_base")
    checkout = user.checkout
    done = subprocess.run(shlex.split(shown["command"]), cwd=checkout.root, env=checkout.env, capture_output=True)
    return done.returncode


@pytest.mark.parametrize("fork", [False, True])
def test_a_branch_that_is_behind_is_merged_checked_and_pushed_without_a_round(github, new_user, fork):
    pr = shop.open_pr(github, fork=fork)
    user = new_user(pr)
    user.configure(check="exit 0")
    user.checkout.git("config", "pull.ff", "only")
    Codex(pr).review()
    base = pr.move_base(NEWS)
    assert follow(user, step(user, "--start")) == 0
    assert step(user)["action"] == "verify" and user.call("push_verified").exit_code == 1
    user.call("run_profile")
    pushed = user.call("push_verified").json
    assert (pushed["rounds"]["used"], pushed["next"]["action"]) == (0, "request")
    assert base in pr.head_repo.history(pr.head)


def test_conflicts_are_named_until_they_are_resolved(pr, user):
    user.configure(check="exit 0")
    Codex(pr).review()
    pr.check("tests", "failure")
    ours = user.checkout.read("shop/reports.py")
    pr.move_base({"shop/reports.py": "TITLE = 'Sales'\n"}, conflicting=True)
    assert follow(user, step(user, "--start")) == 1
    stopped = step(user)
    assert (stopped["action"], stopped["cause"], stopped["files"]) == ("fix", "conflicts", ["shop/reports.py"])
    user.checkout.write("shop/reports.py", f"{ours}\n\nTITLE = 'Sales'\n")
    user.checkout.git("add", "shop/reports.py")
    assert step(user)["action"] == "verify"
    user.call("run_profile")
    assert step(user)["action"] == "commit"
    user.checkout.commit()
    assert user.call("push_verified").outcome == (0, "pushed")
    assert "conflicts" not in str(user.call("loop_status").json["merge"])


def test_the_merge_goes_along_with_a_fix_but_does_not_chase_the_base(pr, codex, user):
    pr.move_base(NEWS)
    assert "cause" not in step(user, "--start")
    shop.fix(user.checkout)
    verified_commit(user)
    assert follow(user, step(user)) == 0
    pr.move_base({"NEWS.md": "More news.\n"})
    assert step(user)["action"] == "verify"
    user.call("run_profile")
    assert user.call("push_verified").json["rounds"]["used"] == 1


def test_a_review_under_way_is_not_wasted(pr, user):
    reviewer = Codex(pr)
    pr.move_base({"shop/reports.py": "TITLE = 'Sales'\n"}, conflicting=True)
    pr.mergeable = "UNKNOWN"  # GitHub's two answers need not change together
    user.call("request_rereview", "--reviewer", "codex")
    assert step(user)["action"] == "wait"
    reviewer.review()
    assert step(user)["cause"] == "merge_base"


def test_the_base_is_merged_before_a_request_that_would_use_a_round(pr, user):
    Codex(pr).review()
    new_head(pr)
    pr.move_base(NEWS)
    assert step(user).get("cause") == "merge_base"
    assert step(user, "--reviewer", "gemini")["action"] == "request"  # its first review is free


def test_at_the_cap_the_user_decides_whether_to_give_up_a_reviewed_head(pr, user):
    Codex(pr).review()
    pr.move_base(NEWS)
    asked = step(user, "--max-rereview-requests", 0)
    assert asked["action"] == "ask_user" and "git pull" in asked["options"][1]


def test_a_base_that_keeps_moving_is_handed_to_the_user(pr, user):
    user.configure(check="exit 0")
    reviewer = Codex(pr)
    user.call("loop_status", "--start")
    for number in range(3):
        pr.move_base({"NEWS.md": f"News {number}.\n"})
        user.checkout.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    user.checkout.push()
    reviewer.review()
    pr.move_base(NEWS)
    assert "3 times" in step(user)["reason"]


def test_the_update_to_a_rewritten_branch_is_not_stopped_by_a_file_that_was_only_touched(pr, codex, user):
    rewritten = pr.push(shop.CHANGE, onto=pr.move_base({"shop/prices.py": "X = 1\n"}))
    user.checkout.git("fetch", "-q")
    os.utime(user.checkout.root / "shop/prices.py", (1, 1))
    user.checkout.write("README.md", "A draft.\n")
    update = user.call("loop_status", "--start").json["next"]["command"].partition(" && ")[0]
    user.checkout.git(*shlex.split(update)[1:])
    assert (user.checkout.head, user.checkout.read("README.md")) == (rewritten, "A draft.\n")
    assert user.checkout.git("rev-parse", "--abbrev-ref", "@{upstream}") == f"origin/{shop.BRANCH}"


def test_a_rebase_made_elsewhere_is_taken_up_and_never_undone(pr, codex, user):
    before, rebased = pr.head, pr.push(shop.CHANGE, onto=pr.move_base(NEWS))
    user.checkout.git("fetch", "-q")
    assert rebased in step(user)["command"]
    shop.fix(user.checkout)
    verified_commit(user)
    refused = user.call("push_verified", "--rewrite", "The team rebases.")
    assert refused.outcome == (1, "refused") and "git pull --rebase" in refused.json["next"]["options"][0]
    user.checkout.git("reset", "-q", "--hard", rebased)
    user.checkout.git("reset", "-q", "--hard", before)  # now it is the user who turns the rebase down
    user.call("run_profile")
    assert user.call("push_verified", "--rewrite", "It broke the build.").outcome == (0, "pushed")
