"""What was in the checkout before the run blocks nothing, and is never pushed, lost or advised into a commit."""

import pytest

from loop_stories import step
from standin import shop
from standin.reviewers import Codex
from sweeploop.loop.state import session as sessions
from sweeploop.loop.state.scope import Scope
from sweeploop.verify import keeping

DRAFT = "\n\nHALF_DONE = True\n"


@pytest.fixture
def work(pr, codex, user):
    user.configure(check="! grep -rq HALF_DONE shop")
    pr.checkout.write(".git/info/exclude", ".env\ndata/\n")
    return pr.checkout


def append(work, path, text=DRAFT):
    work.write(path, work.read(path) + text)


def test_a_fix_may_share_a_line_with_the_users_uncommitted_edit(user, work):
    append(work, "shop/billing.py", "\n\ntry:\n    HALF_DONE = True\nexcept KeyError:\n    pass\n")
    user.call("loop_status", "--start")
    guarded = "try:\n            return template.read()\n        except OSError:\n            return None"
    work.replace("shop/billing.py", "return template.read()", guarded)
    user.call("run_profile", "--commit", "Guard the read")
    assert user.call("push_verified").outcome == (0, "pushed")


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


def test_a_stash_that_the_agent_pops_stays_out_of_the_commit(pr, user, work):
    append(work, "shop/prices.py")
    work.git("rm", "-q", "README.md")
    work.git("stash", "-q")
    user.call("loop_status", "--start")
    work.git("stash", "pop", "-q")
    shop.fix(work)
    user.call("run_profile", "--commit", "Pass an encoding")
    assert user.call("push_verified").outcome == (0, "pushed") and "HALF_DONE" not in pr.read("shop/prices.py")
    assert pr.read("README.md")


def test_what_git_lfs_would_upload_is_searched_and_not_its_pointer(user, work):
    header = "version https://git-lfs.github.com/spec/v1\\noid %s\\nsize 20\\n"
    work.git("config", "filter.lfs.clean", f"printf '{header}' $(git hash-object -w --stdin)")
    work.git("config", "filter.lfs.smudge", "git cat-file blob $(sed -n 's/^oid //p')")
    work.write(".gitattributes", "*.csv filter=lfs\n")
    work.write("rates.csv", "old\n")
    work.commit()
    work.push()
    append(work, "rates.csv")
    user.call("loop_status", "--start")
    work.write("dump.csv", user.env["GH_TOKEN"])
    work.commit()
    user.call("run_profile")
    refusal = user.call("push_verified").json["message"]
    assert "rates.csv holds the user's" in refusal and "dump.csv holds the value" in refusal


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


@pytest.mark.parametrize("slip", ["reformats", "renames"])
def test_the_users_edit_is_recognised_after_an_agent(pr, user, work, slip):
    append(work, "shop/reports.py", "\nDRAFT='private'\n")
    user.call("loop_status", "--start")
    if slip == "reformats":
        work.replace("shop/reports.py", "DRAFT='private'", 'DRAFT = "private"')
    else:
        work.git("mv", "shop/reports.py", "shop/sales.py")
    work.commit()
    user.call("run_profile")
    assert user.call("push_verified").outcome == (1, "refused")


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


def test_a_line_that_the_user_added_beside_a_flagged_one_is_no_fix(user, work):
    work.replace("shop/storage.py", "        return json", "        print('mine')\n        return json")
    started = user.call("loop_status", "--start").json
    assert started["next"]["action"] == "fix" and "shop/storage.py" in started["warnings"][-1]["message"]


def test_a_fix_that_was_begun_or_left_unfinished_is_the_runs_own(user, work):
    shop.fix(work, ("shop/storage.py", 7))
    user.call("loop_status", "--start")
    work.write("shop/helper.py", "X = 1\n")
    user.call("post_receipt", "--finish")
    work.write("private.txt", "mine\n")
    assert step(user, "--start")["action"] == "verify"
    assert "Commit shop/storage.py and shop/helper.py. " in user.call("run_profile").json["next"]["reason"]


@pytest.mark.parametrize("path", [".env", "shop/billing.py"])
def test_work_that_was_overwritten_is_reported_though_a_line_of_it_came_back(user, work, path):
    before = "" if path == ".env" else work.read(path)
    work.write(path, f"{before}DEBUG=1\nKEY=mine\nHOST=mine\n")
    user.call("loop_status", "--start")
    work.write(path, f"{before}DEBUG=1\n")
    assert f"is gone from {path}" in user.call("post_receipt", "--finish").stdout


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


def test_after_the_run_the_users_edit_stays_theirs_until_they_take_it_up_again(pr, new_user):
    Codex(pr).review()
    user = new_user(pr)
    append(user.checkout, "README.md")
    user.call("loop_status", "--start")
    assert [user.call("post_receipt", "--finish").json["state"] for _ in range(2)] == ["DONE", "DONE"]
    assert step(user)["action"] == "finish"
    append(user.checkout, "README.md")
    assert step(user)["action"] == "verify"


def test_a_file_that_an_agent_wrote_over_is_put_back_and_neither_version_is_lost(user, work):
    mine = {"notes.txt": "Call the bank.\n", ".env": "KEY=1\nHOST=mine\nPORT=80\n"}
    for path, text in mine.items():
        work.write(path, text)
    user.call("loop_status", "--start")
    for path in mine:
        work.write(path, "EXAMPLE=1\n")
    theirs = sessions.load(user.context(), Scope()).work.belongings
    said = " ".join(keeping.restore(theirs))
    assert {path: work.read(path) for path in mine} == mine
    set_aside = list(theirs.copies.parent.glob("*-replaced/*/*"))
    assert [file.read_text() for file in set_aside] == ["EXAMPLE=1\n"] * 2 and str(set_aside[0].parents[1]) in said
    work.replace(".env", "KEY=1", "KEY=2")  # as the user may, at any time
    keeping.restore(theirs)
    assert "KEY=2" in work.read(".env")


def test_a_file_that_a_commit_hook_adds_is_not_left_as_work(user, work):
    work.write(".git/hooks/pre-commit", "#!/bin/sh\necho built >README.md && git add README.md\n")
    (user.context().checkout.root / ".git/hooks/pre-commit").chmod(0o755)
    user.call("loop_status", "--start")
    shop.fix(work)
    user.call("run_profile", "--commit", "Pass an encoding")
    assert user.call("run_profile").json["next"]["action"] == "push" and not work.git("status", "--short")


def test_a_branch_that_merely_tracks_the_pull_requests_is_not_pushed_into_it(pr, user, work):
    work.git("switch", "-q", "-c", "part-2", f"origin/{pr.branch}")
    work.commit()
    assert user.call("push_verified").outcome == (2, "wrong_branch")
