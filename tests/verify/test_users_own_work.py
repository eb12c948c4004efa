"""What was in the checkout before the run blocks nothing, and is never pushed, lost or advised into a commit."""

import pytest

from loop_stories import step
from standin import shop
from sweeploop.loop import session as sessions
from sweeploop.loop.scope import Scope
from sweeploop.verify import keeping

DRAFT = "\n\nHALF_DONE = True\n"


@pytest.fixture
def work(pr, codex, user):
    user.configure(check="! grep -rq HALF_DONE shop")
    pr.checkout.write(".git/info/exclude", ".env\ndata/\n")
    return pr.checkout


def append(work, path, text=DRAFT):
    work.write(path, work.read(path) + text)


def test_the_fix_is_checked_and_committed_without_the_users_edit_even_in_the_same_file(pr, user, work):
    append(work, "shop/billing.py")
    append(work, "shop/prices.py")
    work.git("add", "shop/prices.py")
    work.write("notes.txt", "mine\n")
    started = user.call("loop_status", "--start").json
    assert started["next"]["action"] == "fix" and "shop/prices.py" in started["warnings"][-1]["message"]
    shop.fix(work, ("shop/billing.py", 7))
    append(work, "shop/prices.py", "STILL_TYPING = True\n")
    assert "Commit shop/billing.py. " in user.call("run_profile").json["next"]["reason"]
    assert user.call("run_profile", "--commit", "Pass an encoding").json["next"]["action"] == "push"
    assert user.call("push_verified").outcome == (0, "pushed")
    pushed = work.git("show", "--format=", pr.remote_head)
    assert "encoding" in pushed and "HALF_DONE" not in pushed and "TYPING" not in pushed
    assert work.git("status", "--short").split()[1::2] == ["shop/billing.py", "shop/prices.py", "notes.txt"]
    assert "encoding" not in work.git("diff", "-U0", "HEAD")


def test_commits_that_hold_the_users_work_go_up_only_on_their_word(pr, user, work):
    user.configure(check="true")
    append(work, "README.md", "A stashed afternoon.\n")
    work.git("stash", "-q")
    append(work, "shop/prices.py")
    work.write("notes.txt", "mine\n")
    work.write(".env", "DATABASE_PASSWORD=made-up\n")
    user.call("loop_status", "--start")
    work.git("stash", "apply", "-q")
    work.write("env.example", work.read(".env"))
    work.git("add", "-f", ".env")
    work.commit()
    work.git("rm", "-q", "--cached", ".env")
    work.commit()
    theirs = [".env", "README.md", "env.example", "notes.txt", "shop/prices.py"]
    assert user.call("run_profile").json["next"]["action"] == "ask_user"
    refused = user.call("push_verified")
    assert refused.outcome == (1, "refused") and all(f"{path} holds" in refused.json["message"] for path in theirs)
    assert user.call("push_verified", *(f"--include={path}" for path in theirs)).outcome == (0, "pushed")


def test_a_secret_or_a_huge_file_is_refused_wherever_it_is_in_the_history(pr, user, work):
    user.env |= {"DATABASE_URL": "postgres://app:made-up-pw@db/shop", "SHOP_PASSWORD": "load_orders"}
    work.write("settings.py", "PASSWORD = 'made-up-pw'  # load_orders is published already\n")
    work.write("core.dump", "0" * 11_000_000)
    work.commit()
    work.git("rm", "-q", "settings.py")
    work.commit()
    user.call("run_profile")
    said = user.call("push_verified").json["message"]
    assert said.endswith("settings.py holds the value of $DATABASE_URL and core.dump is a new file of 11 MB.")
    assert user.call("push_verified", "--include", "settings.py", "--include", "core.dump").outcome == (1, "refused")


def test_a_fix_that_was_begun_or_left_unfinished_is_the_runs_own(user, work):
    shop.fix(work, ("shop/storage.py", 7))
    user.call("loop_status", "--start")
    work.write("shop/helper.py", "X = 1\n")
    user.call("post_receipt", "--finish")
    work.write("private.txt", "mine\n")
    assert step(user, "--start")["action"] == "verify"
    assert "Commit shop/storage.py and shop/helper.py. " in user.call("run_profile").json["next"]["reason"]


def test_what_a_careless_agent_removes_is_reported_and_can_be_put_back(user, work):
    append(work, "README.md")
    work.git("stash", "-q")
    append(work, "shop/billing.py")
    mine = {"notes.txt": "mine\n", ".env": "KEY=1\n", "data/big.csv": "0" * 6_000_000}
    for path, text in mine.items():
        work.write(path, text)
    user.call("loop_status", "--start")
    for command in ("clean -fdxq", "reset -q --hard", "stash clear"):
        work.git(*command.split())
    shop.fix(work)
    theirs = sessions.load(user.context(), Scope()).work.belongings
    files, stash = [warning["message"] for warning in user.call("post_receipt", "--finish").json["warnings"]]
    assert ".env, data/big.csv, notes.txt and shop/billing.py" in files and "git stash store" in stash
    keeping.restore(theirs)
    assert {path: work.read(path) for path in mine} == mine and "HALF_DONE" in work.git("stash", "show", "-p")
    assert DRAFT in work.read("shop/billing.py") and "encoding" in work.read("shop/billing.py")
    assert keeping.release(theirs) == [] and not theirs.copies.exists()


def test_a_branch_that_merely_tracks_the_pull_requests_is_not_pushed_into_it(pr, user, work):
    work.git("switch", "-q", "-c", "part-2", f"origin/{pr.branch}")
    work.commit()
    assert user.call("push_verified").outcome == (2, "wrong_branch")
