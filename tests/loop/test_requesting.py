"""A reviewer is asked when that helps, once, and a request that fails is explained and costs nothing."""

import pytest

from loop_stories import fetch, new_head, receipt, states, step
from standin import faults
from standin.reviewers import CodeRabbit
from standin.routes import COPILOT

OVERVIEW = "## Pull request overview\n\nCopilot reviewed 4 out of 4 changed files and generated no comments."
OWN_ROUTE = "copilot-code-review"


@pytest.fixture
def stale(pr, codex):
    """Codex's findings are closed, and it has not seen the head."""
    for thread in codex.threads:
        thread.resolve()
    new_head(pr)
    return codex


@pytest.fixture
def copilot(pr):
    pr.review(COPILOT, OVERVIEW)
    new_head(pr)


def during_the_turn(github, action):
    github.fail(faults.preceded_by(action), lambda r: r.method == "POST" and r.path.endswith("reactions"), times=1)


def test_nobody_is_asked_about_a_head_that_arrived_during_the_turn(github, pr, stale, user):
    during_the_turn(github, lambda: new_head(pr, 2))
    assert (user.call("request_rereview").outcome, stale.pings) == ((4, "waiting"), [])


def test_nobody_is_asked_once_another_machine_has_taken_the_last_round(github, pr, stale, user):
    def overwrite_the_round():
        (comment,) = [comment for comment in pr.comments if comment.body == receipt(pr)]
        comment.edit(comment.body.replace(pr.head, "f" * 40))

    user.configure(max_rereview_requests=1)
    during_the_turn(github, overwrite_the_round)
    assert (user.call("request_rereview").outcome, stale.pings) == ((1, "capped"), [])


def test_the_lock_of_a_killed_run_is_outwaited_in_two_calls(pr, stale, user):
    user.call("post_receipt")
    pr.comments[-1].react("author", "rocket")
    assert [user.call("request_rereview").json["status"] for _ in range(2)] == ["waiting", "requested"]
    assert len(stale.pings) == 1


def test_a_refused_request_gives_its_cause_uses_no_round_and_is_not_advised_again(github, copilot, user):
    github.fail(faults.answer({"message": "No quota remains."}, 422), OWN_ROUTE)
    refused = user.call("request_rereview")
    assert refused.outcome == (3, "github_refused") and "No quota" in refused.json["message"]
    status = user.call("loop_status").json
    assert (status["next"]["action"], status["rounds"]["used"]) == ("ask_user", 0)
    assert "No quota" in status["next"]["reason"]
    github.recover()
    again = user.call("request_rereview").json
    assert (again["status"], again["rounds"]["used"], again["next"]["action"]) == ("requested", 1, "wait")


def test_a_refusal_is_no_failure_when_something_else_has_started_the_review(github, pr, copilot, user):
    github.fail(faults.preceded_by(lambda: pr.request_review(COPILOT, "maintainer")), OWN_ROUTE)
    result = user.call("request_rereview")
    assert (result.outcome, result.json["next"]["action"]) == ((0, "already_requested"), "wait")


def test_one_refusal_does_not_keep_the_others_from_being_asked(github, pr, codex, copilot, user):
    github.fail(faults.answer({"message": "Not eligible."}, 422), OWN_ROUTE)
    result = user.call("request_rereview", "--reviewer", "copilot", "--reviewer", "codex").json
    assert (result["status"], result["rounds"]["used"], len(codex.pings)) == ("requested", 1, 1)
    assert "Not eligible" in result["message"]


@pytest.mark.parametrize(("dropped", "action"), [(False, "wait"), (True, "ask_user")])
def test_without_copilots_own_route_the_one_for_people_serves_and_is_checked(github, copilot, user, dropped, action):
    github.fail(404, OWN_ROUTE)
    if dropped:
        github.fail(faults.answer({}), "requested_reviewers")
    assert user.call("request_rereview").outcome[1] == ("request_not_registered" if dropped else "requested")
    assert step(user)["action"] == action


def test_a_request_that_copilots_route_confirms_counts_without_the_timeline(github, copilot, user):
    github.fail(faults.answer({"state": "PENDING"}, 201), OWN_ROUTE)
    assert [user.call("request_rereview").json["status"] for _ in range(2)] == ["requested", "already_requested"]


def test_a_stuck_request_that_cannot_be_withdrawn_goes_to_the_user(github, pr, copilot, user):
    pr.request_review(COPILOT, "teammate")
    github.clock.sleep(3600)
    github.fail(422, "requested_reviewers")
    assert user.call("request_rereview").outcome == (3, "github_refused")
    assert step(user)["action"] == "ask_user"


def test_a_bot_that_skips_a_stacked_pull_request_is_asked_once_and_for_free(github, pr, user):
    rabbit = CodeRabbit(pr)
    rabbit.say_skipped()
    asked = user.call("request_rereview").json
    rabbit.say_skipped()  # its notice about the push can come after our request
    assert (asked["status"], asked["rounds"]["used"], step(user)["action"]) == ("requested", 0, "wait")
    assert user.call("wait_review", "--timeout", 300).json["verdict"] == "clean" and len(rabbit.pings) == 1


def test_coderabbit_is_asked_for_a_full_review_when_it_wrongly_says_already_reviewed(pr, user):
    rabbit = CodeRabbit(pr)
    rabbit.review()
    rabbit.asleep = True
    new_head(pr)
    user.call("request_rereview")
    rabbit.say_already_reviewed()
    assert user.call("wait_review").json["message"].startswith("Ask again")
    result = user.call("request_rereview").json
    assert (result["status"], result["rounds"]["used"]) == ("requested", 1)
    assert pr.said_by("author")[1:] == ["@coderabbitai review", "@coderabbitai full review"]


def test_a_head_whose_push_was_no_round_uses_one_even_when_asked_after_a_cooldown(github, pr, user):
    rabbit = CodeRabbit(pr)
    rabbit.review(commit=pr.head)
    pr.review(rabbit.login, "**Actionable comments posted: 0**")
    rabbit.asleep = True
    new_head(pr)
    rabbit.say_rate_limited(1)
    github.clock.sleep(120)
    result = user.call("request_rereview").json
    assert (result["status"], result["rounds"]["used"]) == ("requested", 1)


def test_a_slow_review_is_waited_for_and_never_paid_for_twice_unasked(github, pr, user):
    pr.check("cubic · AI code reviewer", None, app="cubic-dev-ai")
    github.clock.sleep(45 * 60)
    assert user.call("request_rereview").outcome == (0, "already_requested")
    github.clock.sleep(2 * 3600)
    assert (step(user)["action"], pr.comments) == ("ask_user", [])


def test_a_run_on_the_earlier_head_ends_before_the_next_is_asked_for(github, pr, user):
    pr.react("chatgpt-codex-connector[bot]", "eyes")
    new_head(pr)
    assert user.call("request_rereview").outcome == (4, "waiting")
    pr.react("chatgpt-codex-connector[bot]", "+1")
    fetched = fetch(user)
    assert (states(fetched), fetched["next"]["action"]) == ({"codex": "stale"}, "request")


def test_a_bot_that_cannot_be_asked_is_given_time_to_review_the_push(github, pr, user):
    pr.thread("kilo-code-bot[bot]", "shop/billing.py", 7, "**WARNING:** It leaks.").resolve()
    new_head(pr)
    assert step(user)["action"] == "wait"
    github.clock.sleep(1800)
    assert step(user)["action"] == "ask_user"


@pytest.mark.parametrize(("decision", "verdict"), [("declined", "clean"), ("needs_human", "unconfirmed")])
def test_a_review_in_prose_counts_once_it_is_answered(pr, user, decision, verdict):
    pr.comment("claude[bot]", "### Code review\n\nNothing to add.")
    before = fetch(user)
    assert (before["verdict"], states(before), before["next"]["action"]) == (
        "unconfirmed",
        {"claude": "unknown"},
        "fix",
    )
    user.answer(before["warnings"], decision, "It asks for nothing.")
    after = fetch(user)
    assert (after["verdict"], states(after)["claude"] == "reviewed") == (verdict, verdict == "clean")
