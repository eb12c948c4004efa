"""The cap and the gate hold across machines, races and faults."""

import pytest

from loop_stories import ask_and_wait, fetch, new_head, push, receipt, step, verified_commit
from standin import faults, shop
from standin.reviewers import Codex, Gemini
from standin.user import finish
from sweeploop.loop.actions import pushing
from sweeploop.loop.state import session as sessions
from sweeploop.loop.state.scope import Scope


def is_ping(request):
    return request.json.get("body") == "@codex review"


def test_the_cap_holds_when_every_request_comes_from_a_fresh_machine(pr, codex, new_user):
    outcomes = []
    for number in range(4):
        new_head(pr, number)
        outcomes.append(new_user().call("request_rereview", "--pr", pr.url).outcome)
        codex.review()
    assert outcomes == [(0, "requested")] * 3 + [(1, "capped")] and len(codex.pings) == 3


def test_pushes_count_because_bots_review_them_unasked_and_raising_the_cap_resumes(pr, codex, user):
    user.call("loop_status", "--start", "--max-rereview-requests", 1)
    pr.checkout.write("one.txt", "1\n")
    first = push(user)
    user.answer(user.findings(), "declined", "The files are ASCII.")
    pr.checkout.write("two.txt", "2\n")
    verified_commit(user)
    refused = user.call("push_verified")
    assert (refused.outcome, refused.json["next"]["action"], pr.remote_head) == ((1, "capped"), "ask_user", first)
    assert step(user, "--start", "--max-rereview-requests", 2)["action"] == "push"
    assert user.call("push_verified").json["rounds"] == {"used": 2, "cap": 2}


def test_a_push_and_all_requests_about_it_are_one_round(pr, codex, user):
    gemini = Gemini(pr)
    gemini.review()
    shop.fix(pr.checkout)
    push(user)
    assert [user.call("request_rereview").json["status"] for _ in range(2)] == ["requested", "already_requested"]
    assert [comment.body for comment in codex.pings + gemini.pings] == ["@codex review", "/gemini review"]
    assert user.call("wait_review", "--timeout", 200).json["rounds"]["used"] == 1
    assert user.call("request_rereview").outcome == (0, "already_reviewed")


def test_a_ping_typed_by_a_person_uses_no_round_and_is_not_repeated(pr, codex, user):
    codex.asleep = True
    pr.comment("teammate", "@codex review")
    new_head(pr)
    assert user.call("request_rereview", "--dry-run").outcome == (0, "dry_run")  # that one came before the push
    pr.comment("author", "@codex review")
    result = user.call("request_rereview")
    assert (result.outcome, result.json["rounds"]["used"]) == ((0, "already_requested"), 0)


def test_only_a_first_review_is_free_even_if_it_never_came(pr, user):
    for number in range(2):
        new_head(pr, number)
        assert user.call("request_rereview", "--reviewer", "codex").json["rounds"]["used"] == number


def test_racing_processes_post_one_ping(pr, codex, user):
    new_head(pr)
    racers = [user.start("request_rereview") for _ in range(4)]
    assert sorted(finish(racer).json["status"] for racer in racers) == ["already_requested"] * 3 + ["requested"]
    assert len(codex.pings) == 1


@pytest.mark.parametrize("moment", range(1, 7))
def test_a_second_machine_at_any_moment_causes_no_second_ping_or_receipt(github, pr, codex, user, new_user, moment):
    new_head(pr)
    other = new_user()
    github.fail(faults.preceded_by(lambda: other.call("request_rereview", "--pr", pr.url)), skip=moment, times=1)
    assert user.call("request_rereview").exit_code == 0
    assert len(codex.pings) == 1 and "1 of 3" in receipt(pr)


def test_the_turn_of_a_machine_that_vanished_is_taken_over(github, pr, codex, user, new_user):
    new_head(pr)
    github.fail(faults.lose_reply(), "/reactions", times=1)
    assert new_user().call("request_rereview", "--pr", pr.url).exit_code == 3
    assert user.call("request_rereview").outcome == (4, "waiting")
    github.clock.sleep(120)
    assert user.call("request_rereview").outcome == (0, "requested") and pr.comments[0].reactions == []


def test_a_turn_whose_reply_was_lost_is_taken_up_again_at_once(github, pr, codex, user):
    new_head(pr)
    github.fail(faults.lose_reply(), "/reactions", times=1)
    assert [user.call("request_rereview").exit_code for _ in range(2)] == [3, 0] and len(codex.pings) == 1


def test_another_pull_requests_run_does_not_hold_this_one_up(pr, codex, user):
    new_head(pr)
    with user.context().ledger.lock(pr.url.replace("/7", "/8")):
        assert user.call("request_rereview").outcome == (0, "requested")


def test_a_lock_dies_with_its_process(github, pr, codex, user):
    new_head(pr)
    github.fail(faults.preceded_by(lambda: victim.kill()), is_ping, times=1)
    victim = user.start("request_rereview")
    assert finish(victim).exit_code != 0
    assert user.call("request_rereview").exit_code == 0 and len(codex.pings) == 1


def test_the_count_survives_a_deleted_receipt_and_ignores_a_forged_one(pr, codex, user, new_user):
    new_head(pr)
    user.call("request_rereview")
    copied = receipt(pr)
    pr.comments[0].delete()
    pr.comment("passer-by", copied)
    assert (fetch(user)["rounds"]["used"], fetch(new_user(pr))["rounds"]["used"]) == (1, 0)


def test_nothing_is_posted_when_the_marker_cannot_be_read(github, pr, codex, user):
    pr.comment("author", "<!-- sweeploop:receipt:v2 {} -->")
    new_head(pr)
    assert user.call("request_rereview").outcome == (2, "bad_marker") and github.writes == []


def test_nothing_is_pushed_or_pinged_unless_its_round_is_recorded(github, pr, codex, user):
    before = new_head(pr)
    github.fail(403, lambda request: request.is_write and not is_ping(request))
    assert user.call("request_rereview").exit_code == 3
    pr.checkout.git("pull", "-q")
    verified_commit(user)
    assert user.call("push_verified").exit_code == 3
    assert (pr.remote_head, codex.pings, fetch(user)["rounds"]["used"]) == (before, [], 0)


@pytest.mark.parametrize(("fault", "first"), [(faults.lose_reply(502), 0), (faults.status(502), 3)])
def test_a_ping_whose_fate_was_unknown_ends_up_there_once(github, pr, codex, user, fault, first):
    new_head(pr)
    github.fail(fault, is_ping, times=1)
    assert [user.call("request_rereview").exit_code for _ in range(2)] == [first, 0]
    assert (len(codex.pings), fetch(user)["rounds"]["used"]) == (1, 1)


def test_writes_are_a_second_apart(github, codex, user):
    user.answer(user.findings(), "declined", "The files are ASCII.")
    times = [request.at for request in github.writes]
    assert len(times) == len(set(times)) == 3


def test_nothing_that_failed_its_checks_is_pushed(pr, codex, user):
    before = pr.head
    shop.fix(pr.checkout)
    shop.break_tests(pr.checkout)
    assert user.call("run_profile").outcome == (1, "failed")
    pr.checkout.commit()
    refused = user.call("push_verified")
    assert (refused.outcome, refused.json["next"]["action"], pr.remote_head) == ((1, "unverified"), "verify", before)


def test_the_commit_that_is_pushed_is_the_one_that_passed_even_if_head_moves_meanwhile(pr, codex, user):
    before, failing = pr.head, pr.checkout.commit()
    session = sessions.load(user.context(), Scope())
    assert session.local.head == failing
    shop.fix(pr.checkout)
    verified_commit(user)
    assert (pushing.push(session)["status"], pr.remote_head) == ("unverified", before)


def test_weakened_tests_go_up_only_on_the_users_word_which_is_in_the_receipt(pr, codex, user):
    pr.checkout.git("rm", "-q", "tests/test_prices.py")
    verified_commit(user)
    refused = user.call("push_verified")
    assert refused.outcome == (1, "tests_weakened") and "test_prices.py" in refused.json["message"]
    assert step(user)["action"] == "ask_user"
    assert user.call("push_verified", "--accept-test-changes", "Prices moved out.").outcome == (0, "pushed")
    assert "Prices moved out." in receipt(pr)


def test_a_skipped_profile_means_no_gate_and_the_receipt_says_so(pr, codex, user):
    user.call("detect_profile", "--save", "skip")
    pr.checkout.commit()
    assert user.call("push_verified").outcome == (0, "pushed") and "not gated" in receipt(pr)


def test_a_colleagues_commit_is_never_overwritten(github, pr, codex, user):
    theirs = new_head(pr)
    verified_commit(user)
    refused = user.call("push_verified")
    assert (refused.outcome, pr.remote_head, github.writes) == ((1, "refused"), theirs, [])
    assert "git pull --no-rebase" in refused.json["next"]["options"][0]


def test_a_rejected_push_gives_its_round_back(pr, codex, user):
    pr.repo.git("config", "receive.maxInputSize", "1")
    verified_commit(user)
    assert user.call("push_verified").outcome == (3, "git_failed")
    assert fetch(user)["rounds"]["used"] == 0


def test_a_round_that_another_machines_receipt_overwrote_is_put_back(github, pr, codex, user, new_user):
    user.call("loop_status", "--start")
    user.call("post_receipt")
    stale = receipt(pr)

    def overwritten(request, serve):
        response = serve()
        pr.comments[0].edit(stale)
        return response

    github.fail(overwritten, "PATCH", times=1)
    push(user)
    assert fetch(new_user(), "--pr", pr.url)["rounds"]["used"] == 1


def test_a_push_that_won_the_race_counts_here_even_if_github_then_fails(github, pr, codex, user):
    user.call("post_receipt")
    shop.fix(user.checkout)
    verified_commit(user)

    def overtaken(request, serve):
        response = serve()
        new_head(pr)
        github.fail(502)
        return response

    github.fail(overtaken, "PATCH", times=1)
    assert user.call("push_verified").outcome == (3, "git_failed")
    github.recover()
    assert fetch(user)["rounds"]["used"] == 1


def test_a_forks_branch_is_pushed_to_the_fork_whatever_the_local_name(github, new_user):
    pr = shop.open_pr(github, fork=True)
    pr.checkout.git("branch", "-m", "mine")
    assert push(new_user(checkout=pr.checkout)) == pr.remote_head
    assert pr.repo.tip(pr.branch) == pr.head_repo.tip("mine") == ""


def test_another_branch_is_never_pushed_to_a_named_pull_request(pr, codex, user):
    pr.checkout.git("checkout", "-q", "-b", "other", "origin/main")
    verified_commit(user)
    assert user.call("push_verified", "--pr", 7).outcome == (2, "wrong_branch")


def test_while_github_lags_the_old_head_is_neither_clean_nor_asked_about(github, pr, user):
    codex = Codex(pr)
    codex.review()
    pr.lag = 600
    pushed = push(user)
    assert (fetch(user)["verdict"], step(user)["action"]) == ("unconfirmed", "wait")
    assert user.call("request_rereview").outcome == (4, "waiting")
    assert user.call("push_verified").outcome == (0, "up_to_date")
    github.clock.sleep(600)
    ask_and_wait(user)
    assert codex.reviewed[-1] == pushed


def test_a_branch_stacked_on_the_pull_request_is_not_pushed_into_it(pr, codex, user):
    pr.checkout.git("checkout", "-q", "-b", "next")
    pr.checkout.git("push", "-q", "-u", "origin", "next")
    verified_commit(user)
    assert user.call("push_verified", "--pr", 7).outcome == (2, "wrong_branch")


def test_a_ping_that_someone_deleted_is_not_sent_again(pr, codex, user):
    new_head(pr)
    user.call("request_rereview")
    codex.pings[0].delete()
    assert user.call("request_rereview").outcome == (0, "already_requested") and codex.pings == []
