"""Waiting, and what happens when a reviewer refuses."""

import pytest

from loop_stories import fetch, new_head, states, step
from standin import faults
from standin.reviewers import CodeRabbit, Gemini, Issue

COPILOT = "copilot-pull-request-reviewer[bot]"
ISSUE = Issue("shop/reports.py", 7, "Lock the report")


@pytest.fixture
def asked(pr, codex, user):
    """Codex has been asked about a new head, and says nothing unless a test speaks for it."""
    for thread in codex.threads:
        thread.resolve()
    codex.asleep = True
    new_head(pr)
    assert user.call("request_rereview").outcome == (0, "requested")
    return codex


@pytest.fixture
def rabbit(pr):
    """CodeRabbit has reviewed an earlier head."""
    reviewer = CodeRabbit(pr)
    reviewer.review()
    reviewer.asleep = True
    new_head(pr)
    return reviewer


@pytest.mark.parametrize("after", [20, 400])
@pytest.mark.parametrize("surface", ["review", "comment", "reaction", "reaction to the request"])
def test_an_answer_on_any_surface_is_noticed_within_15_seconds(github, pr, asked, user, surface, after):
    answers = {"review": lambda: asked.review(ISSUE), "reaction": lambda: pr.react(asked.login)}
    answers["reaction to the request"] = lambda: pr.comments[-1].react(asked.login)
    github.clock.sleep(after - 20)
    github.clock.after(20, answers.get(surface, lambda: asked.say_clean(pr.head)))
    due = github.clock.now() + 20
    assert user.call("wait_review").outcome == (0, "ready")
    assert github.clock.now() - due <= 15 + 3  # the stand-in's own posts each take a second


def test_an_answer_edited_into_an_old_comment_is_noticed(github, pr, rabbit, user):
    user.call("request_rereview")
    github.clock.after(10, rabbit.review)
    assert user.call("wait_review").json["verdict"] == "clean"


def test_idle_waiting_uses_no_quota_and_shows_a_heartbeat(github, asked, user):
    github.log.clear()
    waited = user.call("wait_review", "--timeout", 45)
    assert waited.outcome == (4, "waiting") and waited.stderr.count("Waiting for codex") == 2
    idle = github.log[8:]
    assert idle and {request.status for request in idle} == {304}


def test_a_half_posted_review_is_left_to_settle(github, pr, asked, user):
    def in_pieces():
        (first,) = asked.review(ISSUE)
        github.clock.after(3, lambda: first.comments[0].review.add_thread("shop/billing.py", 7, "And this."))

    github.clock.after(2, in_pieces)
    assert "2 open findings" in user.call("wait_review").json["message"]


def test_any_returns_at_the_first_reviewer_with_findings(github, pr, asked, user):
    Gemini(pr).review(ISSUE)
    assert user.call("wait_review", "--timeout", 1).outcome == (4, "waiting")
    assert user.call("wait_review", "--any").outcome == (0, "ready")


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_wait_outlasts_an_outage(github, pr, asked, user, from_the_start):
    github.fail(502, skip=0 if from_the_start else 9)
    github.clock.after(10, asked.review)
    github.clock.after(40, github.recover)
    assert user.call("wait_review").outcome == (0, "ready")


def test_a_request_that_was_never_acknowledged_is_told_from_a_slow_one(github, asked, user):
    github.clock.sleep(300)
    assert fetch(user)["reviewers"][0]["acknowledged"] is False and step(user)["action"] == "wait"
    github.clock.sleep(1000)
    assert user.call("wait_review").outcome == (1, "blocked") and step(user)["action"] == "ask_user"
    asked.pings[0].react(asked.login, "eyes")
    assert "working" in fetch(user)["reviewers"][0]["note"]
    assert user.call("request_rereview").outcome == (0, "already_requested")


def test_a_stuck_review_is_asked_for_again_twice_at_most_and_for_free(github, asked, user):
    for _ in range(4):
        asked.pings[-1].react(asked.login, "eyes")
        github.clock.sleep(31 * 60)
        last = user.call("request_rereview").json
    assert (len(asked.pings), last["rounds"]["used"], last["next"]["action"]) == (3, 1, "ask_user")


def test_a_cooldown_is_waited_out_and_asking_again_uses_no_round(github, rabbit, user):
    rabbit.say_rate_limited(minutes=4)
    refused = user.call("request_rereview")
    assert refused.outcome == (4, "waiting") and refused.json["retry_at"] and rabbit.pings == []
    assert user.call("wait_review", "--timeout", 540).json["next"]["action"] == "request"
    assert user.call("request_rereview").json["rounds"]["used"] == 0 and len(rabbit.pings) == 1
    assert user.call("request_rereview").outcome == (0, "already_requested")


def test_a_paused_coderabbit_is_resumed_twice_at_most(pr, rabbit, user):
    for _ in range(4):
        rabbit.say_paused()
        last = user.call("request_rereview").json
    assert pr.said_by("author")[1:] == ["@coderabbitai resume", "@coderabbitai review"]
    assert (last["status"], last["rounds"]["used"]) == ("blocked", 0)


def test_a_resume_that_starts_no_review_is_followed_by_a_plain_request(github, pr, rabbit, user):
    rabbit.say_paused()
    user.call("request_rereview")
    assert user.call("wait_review", "--timeout", 300).json["next"]["action"] == "request"
    assert user.call("request_rereview").outcome == (0, "requested") and len(rabbit.pings) == 1


def test_free_retries_cannot_be_chained_past_the_cap(pr, rabbit, user):
    for number in range(8):
        new_head(pr, number + 2)
        rabbit.say_paused()
        last = user.call("request_rereview").json
    assert (last["status"], len(pr.said_by("author")) - 1) == ("capped", 4)  # a free first review, and three rounds


def test_a_bot_that_is_already_reviewing_this_head_is_not_pinged(github, pr, rabbit, user):
    rabbit.start(pr.head)
    assert user.call("request_rereview").outcome == (0, "already_requested") and github.writes == []


def test_a_reviewer_out_of_quota_goes_to_the_user_while_the_others_carry_on(github, pr, user, codex):
    gemini = Gemini(pr)
    gemini.review()
    for thread in codex.threads:
        thread.resolve()
    new_head(pr)
    codex.say_out_of_quota()
    assert user.call("request_rereview").json["message"].startswith("Asked gemini to")
    waited = user.call("wait_review", "--timeout", 300)
    assert (waited.outcome, states(waited.json)) == ((1, "blocked"), {"codex": "quota", "gemini": "clean"})
    assert "quota" in waited.json["next"]["reason"] and waited.json["verdict"] == "unconfirmed"
    assert user.call("request_rereview", "--retry").outcome == (0, "requested") and len(codex.pings) == 1


def test_a_token_that_the_bot_ignores_is_warned_about(pr, codex, new_user):
    new_head(pr)
    pr.repo.permissions["github-actions[bot]"] = "write"
    result = new_user(pr, "github-actions[bot]").call("request_rereview")
    assert "ignored by codex" in result.stderr and "ignored by codex" in result.json["warnings"][0]["message"]


@pytest.mark.parametrize("registers", [True, False])
def test_copilot_is_asked_through_the_api_and_the_request_is_confirmed(github, pr, user, registers):
    pr.review(
        COPILOT, "## Pull request overview\n\nCopilot reviewed 4 out of 4 changed files and generated no comments."
    )
    pr.request_review("maintainer")
    new_head(pr)
    if not registers:
        github.fail(404, "copilot-code-review")
        github.fail(faults.answer({}), "requested_reviewers")
    assert user.call("request_rereview").outcome == ((0, "requested") if registers else (3, "request_not_registered"))
    assert pr.requested == ["maintainer", COPILOT][: 1 + registers] and len(pr.comments) == 1


def test_an_unknown_bot_is_pinged_only_with_the_trigger_that_the_user_names(pr, user):
    pr.thread("lintling[bot]", "shop/billing.py", 7, "This is slow.")
    new_head(pr)
    assert user.call("request_rereview").outcome == (1, "no_safe_trigger")
    for _ in range(2):
        assert user.call("request_rereview", "--review-trigger-mention", "@lintling check").exit_code == 0
    assert pr.said_by("author")[1:] == ["@lintling check"]


def test_copilots_pending_request_is_dated_by_the_timeline_and_renewed_when_stuck(github, pr, user):
    pr.review(
        COPILOT, "## Pull request overview\n\nCopilot reviewed 4 out of 4 changed files and generated no comments."
    )
    github.clock.sleep(3600)
    new_head(pr)
    pr.request_review(COPILOT, "teammate")
    assert user.call("request_rereview").outcome == (0, "already_requested")
    github.clock.sleep(3600)
    assert [user.call("request_rereview").json["status"] for _ in range(2)] == ["requested", "already_requested"]


def test_an_outage_that_outlasts_the_wait_leaves_it_waiting(github, asked, user):
    github.clock.after(5, lambda: github.fail(502))
    assert user.call("wait_review", "--timeout", 30).outcome == (4, "waiting")
