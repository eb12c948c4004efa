"""The watcher: what starts a round, what only gets noted, and what survives a crash."""

import os
import signal
import threading
import time

import pytest
from panel_kit import ME, Panel

from standin import faults, shop


@pytest.fixture
def panel(github, pr):
    made = Panel(github, pr)
    made.configure(post="auto")
    return made


def until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("It never happened.")


def test_a_check_spends_no_tokens_and_heeds_only_requests_by_name(panel, pr, github):
    github.open_pr(pr.repo, shop.BRANCH).request_review("teammate")
    assert panel("check", "--dry-run").json["decisions"][0]["action"] == "start" and not panel.listed("queue")
    assert panel("check").json["next"]["action"] == "up"
    assert [item["pr"] for item in panel.listed("queue")] == ["acme/widgets#7"] and not panel.briefs("alpha")
    assert "user-review-requested:@me" in github.log[0].params["q"]
    pr.withdraw_request(ME)
    panel.watch()
    assert panel.listed("recent")[0]["state"] == "cancelled" and not panel.briefs("alpha")


def test_a_push_is_only_noted_and_each_request_is_a_round_up_to_the_cap(panel, pr):
    panel.configure(max_rounds=2)
    panel.watch()
    pr.push({"more.txt": "more\n"})
    panel.watch()
    assert len(panel.posted) == 1 and panel.events()[-1]["event"] == "pushed"

    for _ in range(2):
        pr.request_review(ME)
        panel.watch()
    assert len(panel.posted) == 2 and panel.listed("needs_you")[0]["trouble"]["code"] == "capped"
    assert panel("pickup", 7).outcome == (1, "capped")

    assert panel("pickup", 7, "--force").outcome == (0, "posted")  # a request with no push
    assert "Nothing was pushed" in panel.briefs("alpha")[2]
    actions = [step["action"] for step in panel("replay", 7).json["steps"] if step["action"] != "none"]
    assert actions == ["note", "start", "note", "start", "capped"]


def test_as_many_pull_requests_as_allowed_are_reviewed_at_once(panel, pr, github):
    for _ in range(2):
        github.open_pr(pr.repo, shop.BRANCH).request_review(ME)
    panel.configure(parallel_rounds=2, post="ask")
    panel.watch()
    assert (len(panel.listed("ready")), len(panel.listed("queue"))) == (2, 1)


def test_the_cap_survives_a_lost_ledger(panel, pr):
    panel.configure(max_rounds=1)
    panel("check", "--run")
    panel.user.context().ledger.path.unlink()
    pr.request_review(ME)
    panel.watch()
    assert len(panel.briefs("alpha")) == 1 and panel.listed("needs_you")[0]["trouble"]["code"] == "capped"


def test_a_waiting_review_catches_up_and_a_dismissed_one_stays_away(panel, pr, github):
    panel.configure(post="ask")
    panel.watch()
    pr.push({"more.txt": "more\n"})
    panel.watch()
    assert [(item["round"], item["head"]) for item in panel.listed("ready")] == [(1, pr.head)]
    assert [panel("dismiss", 7).outcome for _ in range(2)] == [(0, "ok")] * 2
    panel.watch()
    assert len(panel.briefs("alpha")) == 2 and not panel.listed("ready") and not github.writes


def test_nothing_posts_itself_while_paused_or_once_the_request_is_gone(panel, pr, github):
    panel("pause")
    panel.watch()
    assert not github.log
    panel("resume")
    github.fail(faults.preceded_by(lambda: pr.withdraw_request(ME)), "query Snapshot")
    panel.watch()
    assert panel.listed("ready")[0]["trouble"]["code"] == "not_requested" and not github.writes


@pytest.mark.parametrize("verb", ["pause", "down"])
def test_a_review_waits_if_the_panel_is_paused_or_stopped_while_the_user_runs_its_round(panel, github, verb):
    github.fail(faults.preceded_by(lambda: panel(verb)), "query Snapshot", times=1)
    assert panel("pickup", 7).outcome == (0, "ready") and not github.writes
    panel("resume")
    panel.watch()
    assert len(panel.posted) == 1


def test_a_pause_during_the_last_look_at_github_still_holds_the_post(panel, github):
    github.fail(faults.preceded_by(lambda: panel("pause")), "query Snapshot", skip=1, times=1)
    panel.watch()
    assert panel.listed("ready")[0]["waits_for"] == "paused" and not github.writes


def test_a_dismissed_review_comes_back_whole_and_then_waits_for_the_user(panel, github):
    panel.configure(post="ask")
    panel.watch()
    (shown,) = panel.listed("ready")
    assert panel("dismiss", 7, "--revision", "another").json["reason"] == "review_changed"
    panel("dismiss", 7, "--revision", shown["revision"])
    panel.configure(post="auto")
    assert [panel("restore", 7).outcome for _ in range(2)] == [(0, "ok")] * 2
    panel.watch()
    assert not github.writes and len(panel.briefs("alpha")) == 1
    assert panel("post", 7, "--revision", shown["revision"]).outcome == (0, "posted")
    assert panel("restore", 7).json["reason"] == "not_dismissed"


def test_merging_removes_our_refs_and_worktrees_and_no_others(panel, pr, github):
    away = github.root / "unmounted"
    panel.clone.git("worktree", "add", "-q", "--detach", str(away))
    away.rename(github.root / "elsewhere")
    panel.clone.git("update-ref", "refs/sweeploop/other", "HEAD")
    before = panel.clone.git("for-each-ref"), panel.clone.git("worktree", "list")
    panel.does("alpha", "mkdir cache; touch cache/file; chmod 500 cache; exit 1")
    panel.watch()
    assert (panel.clone.git("for-each-ref"), panel.clone.git("worktree", "list")) != before

    pr.merge()
    panel.watch()

    assert (panel.clone.git("for-each-ref"), panel.clone.git("worktree", "list")) == before
    assert not list(panel.user.home.rglob("reviews/*")) and panel.events()[-1]["event"] == "merged"


def test_one_broken_repository_does_not_stop_the_others(panel, github):
    broken = {"acme/gone": {"checkout": "/no/such/folder"}, "acme/typo": {"checkout": ".", "post": "often"}}
    panel.configure(repos=broken | panel.settings["repos"])
    panel.watch()
    panel.watch()
    assert len(panel.posted) == 1
    assert [problem["code"] for problem in panel.listed("problems")] == ["no_repository", "bad_config"]
    assert [event["event"] for event in panel.events()].count("problem") == 2
    github.fail(502)
    assert panel("check").outcome == (3, "failed")


def test_a_round_held_by_an_outage_carries_on_by_itself(panel, github):
    github.fail(502, lambda request: request.path.endswith("pulls/7") and bool(panel.briefs("alpha")))
    panel.watch()
    assert panel.listed("needs_you")[0]["trouble"]["code"] == "github_unavailable"
    github.recover()
    panel.watch()
    assert len(panel.posted) == len(panel.briefs("alpha")) == 1


def test_a_watcher_killed_at_any_point_resumes_without_a_second_post(panel, pr, github):
    pid, killed = [], threading.Event()

    def kill_after_serving(request, serve):
        response = serve()
        os.kill(pid[0], signal.SIGKILL)
        killed.set()
        return response

    def start():
        until(lambda: panel.listed("watcher")["state"] == "stopped")
        pid[:] = [panel("up").json["pid"]]

    panel.does("checker", '[ "$n" -gt 2 ] || while kill -0 "$PPID"; do sleep 0.05; done')
    github.fail(kill_after_serving, "write", times=1)
    try:
        start()
        until(lambda: len(panel.briefs("checker")) == 1)
        assert panel("up").json["pid"] == pid[0] and "already running" in panel("up", "--foreground").json["message"]
        assert panel.listed("running")[0]["state"] == "checking"
        panel("down")
        assert panel.listed("queue")[0]["state"] == "interrupted"
        start()
        until(lambda: len(panel.briefs("checker")) == 2)
        os.kill(pid[0], signal.SIGKILL)
        start()
        assert killed.wait(30)
        until(lambda: panel.listed("watcher")["state"] == "stopped")
    finally:
        panel("down")

    pr.request_review(ME)  # before the panel has learnt that its review arrived
    panel("check")
    assert len(panel.posted) == len(panel.briefs("alpha")) == 1
    assert [item["round"] for item in (*panel.listed("recent"), *panel.listed("queue"))] == [1, 2]


def test_a_request_past_the_cap_is_still_news(panel, pr):
    panel.configure(max_rounds=1)
    panel.watch()
    pr.request_review(ME)
    assert panel("check").json["message"] == "1 new request."


def test_a_round_that_waits_for_a_pause_to_end_says_so(panel):
    panel("pause")
    assert panel("check", "--run").json["next"]["action"] == "resume" and not panel.briefs("alpha")
