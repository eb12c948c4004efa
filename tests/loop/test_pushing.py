"""Which pushes use a round, when history may be rewritten, and what a refused push says."""

import json
import sys

import pytest

from loop_stories import fetch, new_head, receipt, step, verified_commit
from standin import shop
from sweeploop.ledger.rounds import Request, Round
from sweeploop.loop.state import tally
from sweeploop.loop.state.local import Local


@pytest.fixture
def work(pr, codex, user):
    user.configure(check="true")
    user.call("loop_status", "--start")
    return pr.checkout


def move_base(work, path="NEWS.md", text="The base moved.\n"):
    work.git("switch", "-q", "--detach", "origin/main")
    work.write(path, text)
    work.commit()
    work.git("push", "-q", "origin", "HEAD:main")
    work.git("switch", "-q", shop.BRANCH)


def hook(work, script):
    work.write(".git/hooks/pre-push", f"#!/bin/sh\n{script}\n")
    (work.root / ".git/hooks/pre-push").chmod(0o755)


def test_merging_the_base_is_no_round_even_at_the_cap_unless_a_fix_goes_with_it(user, work):
    user.configure(max_rereview_requests=0)
    move_base(work)
    work.git("merge", "-q", "--no-commit", "origin/main")
    assert user.call("run_profile", "--commit", "Merge main").json["next"]["action"] == "push"
    shop.fix(work)
    verified_commit(user)
    assert user.call("push_verified").outcome == (1, "capped")
    work.git("reset", "-q", "--hard", "HEAD~")
    user.call("run_profile")
    assert user.call("push_verified").outcome == (0, "pushed") and fetch(user)["rounds"]["used"] == 0


def test_a_merge_with_conflicts_is_checked_and_committed_once_its_markers_are_gone(user, work):
    move_base(work, "shop/reports.py", "THEIRS = 1\n")
    with pytest.raises(Exception, match="merge"):
        work.git("merge", "origin/main")
    assert step(user)["files"] == ["shop/reports.py"]
    assert user.call("run_profile").outcome == (2, "conflicts")
    work.write("shop/reports.py", "THEIRS = 1\n" + shop.CHANGE["shop/reports.py"])
    assert "Commit the merge" in user.call("run_profile").json["next"]["reason"]
    user.call("run_profile", "--commit", "Merge main")
    assert work.git("status", "--short") == "" and work.git("rev-parse", "HEAD^2")
    assert user.call("push_verified").json["rounds"]["used"] == 0


def test_a_rebase_needs_the_users_word_passes_gits_hook_and_is_no_round(pr, user, work):
    user.call("configure", "--install-git-hook")
    move_base(work, "tests/test_prices.py", "# The base removed these tests.\n")
    work.git("rebase", "-q", "origin/main")
    assert "--rewrite" in user.call("run_profile").json["next"]["options"][0]
    assert user.call("push_verified").outcome == (1, "refused")
    pushed = user.call("push_verified", "--rewrite", "The team rebases.")
    assert (pushed.outcome, pushed.json["rounds"]["used"]) == ((0, "pushed"), 0)
    assert pr.remote_head == work.git("rev-parse", "HEAD")
    user.call("post_receipt")
    assert "The team rebases." in receipt(pr)


def test_a_rebase_that_has_stopped_is_finished_before_anything_is_pushed(user, work):
    move_base(work, "shop/reports.py", "THEIRS = 1\n")
    with pytest.raises(Exception, match="rebase"):
        work.git("rebase", "origin/main")
    assert "git rebase --continue" in step(user)["reason"]
    assert user.call("push_verified", "--rewrite", "Asked.").outcome == (1, "refused")
    work.git("checkout", "--theirs", "shop/reports.py")
    work.git("add", "shop/reports.py")
    work.git("-c", "core.editor=true", "rebase", "--continue")
    user.call("run_profile")
    assert user.call("push_verified", "--rewrite", "Asked.").outcome == (0, "pushed")


def test_a_rewrite_never_goes_over_work_that_it_lacks_but_a_squash_lacks_none(pr, user, work, monkeypatch):
    def rewrite():
        user.call("run_profile")
        return user.call("push_verified", "--rewrite", "Asked.")

    theirs = new_head(pr)
    work.git("commit", "-q", "--amend", "-m", "Reworded")
    assert "not fetched" in rewrite().json["message"]
    work.git("fetch", "-q")
    assert theirs[:7] in rewrite().json["message"]
    work.git("reset", "-q", "--hard", theirs)
    work.git("reset", "-q", "--soft", "origin/main")
    work.commit()
    assert user.call("run_profile").json["next"]["options"][0].endswith("--rewrite REASON")
    late = new_head(pr, 2)
    monkeypatch.setattr(Local, "remote_tip", lambda _: theirs)  # it came after our last look
    assert (rewrite().outcome, pr.remote_head) == ((3, "git_failed"), late)


def test_a_push_that_was_cut_off_uses_no_round_here_or_later_elsewhere(github, pr, user, work, new_user, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    user.configure(max_rereview_requests=1)
    verified_commit(user)
    with monkeypatch.context() as patch:
        patch.setattr(Local, "push", interrupted)
        assert user.call("push_verified").outcome == (130, "interrupted")
    elsewhere = new_user()
    assert fetch(elsewhere, "--pr", pr.url)["rounds"]["used"] == 1  # for all it knows, the push is under way
    work.git("commit", "-q", "--allow-empty", "--amend", "-m", "Reworded")
    assert step(user)["action"] == "push"
    github.clock.sleep(tally.LONGEST_PUSH + 1)
    assert fetch(elsewhere, "--pr", pr.url)["rounds"]["used"] == 0
    assert user.call("push_verified").json["rounds"]["used"] == 1
    assert fetch(elsewhere, "--pr", pr.url)["rounds"]["used"] == 1


@pytest.mark.skipif(sys.platform == "win32", reason="the hook is a shell script")
def test_a_refused_push_says_why_and_uses_no_round(user, work):
    verified_commit(user)
    hook(work, "seq 2000; echo 'a.py:8: E501' $GH_TOKEN; exit 1")
    assert "a.py:8: E501 [redacted]" in user.call("push_verified").json["message"]
    hook(work, "echo '(refusing to allow an OAuth App to create or update workflow `ci.yml`)' >&2; exit 1")
    error = user.call("push_verified").json["error"]
    assert error["code"] == "workflow_scope" and "gh auth refresh" in error["fix"]
    assert fetch(user)["rounds"]["used"] == 0


def test_a_token_that_cannot_push_workflows_is_named_before_the_work(github, pr, codex, user, monkeypatch):
    def with_scopes(request, serve):
        response = serve()
        response.headers["X-OAuth-Scopes"] = "repo, read:org"
        return response

    monkeypatch.setattr(Local, "pushes_with_a_token", lambda _: True)
    github.fail(with_scopes, "read")
    assert "workflow" not in user.call("loop_status", "--start").stdout
    pr.push({".github/workflows/ci.yml": "on: push\n"})
    assert "gh auth refresh" in user.call("loop_status", "--start").json["warnings"][-1]["message"]


def test_the_markers_keys_are_those_that_version_0_1_0_stored(pr, codex, user):
    stored = {
        "rounds": [{"head": "b" * 40, "at": 5.0, "pushed": True, "before": "a" * 40, "size": 65, "cap": 3}],
        "requests": [{"head": "b" * 40, "reviewer": "codex", "at": 6.0, "retry": False}],
    }
    marker = f"<!-- sweeploop:receipt:v1 {json.dumps(stored, separators=(',', ':'))} -->"
    pr.comment("author", marker)
    assert fetch(user)["rounds"]["used"] == 1
    counted = tally.Tally([Round("b" * 40, 5.0, True, "a" * 40, 65, 3)], [Request("b" * 40, "codex", 6.0)])
    assert counted.marker() == marker
