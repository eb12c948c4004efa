"""What stands between a clean pull request and its merge, for one and for all of the user's."""

import pytest

from loop_stories import new_head, step, verified_commit
from standin import faults, shop
from standin.reviewers import CodeRabbit, Codex, Issue

BUG = Issue("shop/storage.py", 7, "Pass an encoding")


def blockers(user, *args):
    merge = user.call("loop_status", *args).json["merge"]
    assert merge["ready"] == (not merge["blockers"])
    return {blocker["code"]: blocker["message"] for blocker in merge["blockers"]}


@pytest.mark.parametrize("api", ["graphql", "rest"])
def test_every_blocker_is_listed_and_none_once_they_are_cleared(github, pr, user, api):
    if api == "rest":
        github.fail(403, "graphql")
    Codex(pr).review()
    pr.is_draft, pr.merge_state = True, "BEHIND"
    pr.review("maintainer", "Not like this.", "CHANGES_REQUESTED")
    pr.review("maintainer", "A remark, which takes nothing back.")
    for name, conclusion in {"a": "failure", "b": None, "c": "cancelled", "d": "skipped"}.items():
        pr.check(name, conclusion)
    found = blockers(user)
    assert set(found) == {"ci_failed", "ci_running", "ci_incomplete", "behind", "draft", "changes_requested"}
    assert "maintainer" in found["changes_requested"] and "dismiss" not in found["changes_requested"]
    pr.is_draft, pr.merge_state = False, "CLEAN"
    pr.review("maintainer", "", "APPROVED")
    for name in "abc":
        pr.check(name, "success")
    assert blockers(user) == {}


def test_what_only_people_can_clear_ends_the_loop_and_is_named(pr, user):
    Codex(pr).review()
    pr.needs_approval = True
    pr.request_review("maintainer")
    pr.thread("teammate", "shop/storage.py", 7, "Why not a database?")
    pr.check("staging", "action_required", app="deployer")
    pr.comment("teammate", "Please add a changelog entry.")
    found = blockers(user)
    assert "maintainer" in found["approval_required"]
    assert "teammate at shop/storage.py:7" in found["unresolved_threads"]
    last = step(user)
    assert last["action"] == "finish" and "not ready to merge" in last["reason"] and "staging" in last["reason"]
    assert "1 comment by teammate" in last["reason"]


def test_a_bots_request_for_changes_may_be_dismissed_only_once_its_findings_are_closed(pr, user):
    rabbit = CodeRabbit(pr)
    (thread,) = rabbit.review(BUG)
    review = pr.review(rabbit.login, "", "CHANGES_REQUESTED")
    assert "dismiss" not in blockers(user)["changes_requested"]
    thread.resolve()
    command = f"gh api -X PUT repos/acme/widgets/pulls/7/reviews/{review.id}/dismissals -f message="
    assert command in blockers(user)["changes_requested"]
    pr.auto_merge = True
    new_head(pr)
    assert "dismiss" not in blockers(user)["changes_requested"]


def test_a_filtered_findings_thread_blocks_only_if_github_says_so(pr, codex, user):
    assert blockers(user, "--min-severity", "critical") == {}
    pr.merge_state = "BLOCKED"
    assert set(blockers(user, "--min-severity", "critical")) == {"unresolved_threads"}


def test_it_is_not_ready_while_github_objects_for_reasons_of_its_own_or_has_not_decided(pr, user):
    Codex(pr).review()
    pr.mergeable = "UNKNOWN"
    assert set(blockers(user)) == {"undetermined"}
    pr.merge_state = "BLOCKED"
    pr.check("e2e", "failure")
    assert "e2e" in blockers(user, "--ignore-check", "E2E")["branch_rules"]


@pytest.mark.parametrize("flags", [(), ("--mine",)])
def test_a_conflict_that_github_finds_once_it_is_asked_is_reported_by_the_same_call(github, pr, user, flags):
    Codex(pr).review()
    pr.mergeable = "UNKNOWN"
    github.clock.after(2, lambda: setattr(pr, "mergeable", "CONFLICTING"))
    assert '"code":"conflicts"' in user.call("loop_status", *flags).stdout


def test_auto_merge_is_announced_with_the_way_to_disarm_it(pr, codex, user):
    pr.auto_merge = True
    started = user.call("loop_status", "--start").json
    assert started["merge"]["auto_merge"] and "--disable-auto" in started["warnings"][0]["message"]
    assert "auto-merge is armed" in user.call("loop_status", "--format", "text").stdout


def test_a_push_that_auto_merge_would_take_unreviewed_is_the_users_call(pr, user):
    Codex(pr).review()
    pr.auto_merge = True
    shop.fix(user.checkout)
    verified_commit(user)
    asked = step(user)
    assert asked["action"] == "ask_user" and "--disable-auto" in asked["options"][0]
    refused = user.call("push_verified")
    assert refused.outcome == (1, "refused") and refused.json["next"] == asked and pr.remote_head != user.checkout.head
    assert user.call("push_verified", "--despite-auto-merge", "--dry-run").outcome == (0, "dry_run")
    pr.merge_state = "BLOCKED"  # with nothing left to wait for, so by a rule that holds the next head too
    assert step(user)["action"] == "push"
    pr.check("tests", None)
    assert step(user)["action"] == "ask_user"
    pr.needs_approval = True
    assert user.call("push_verified").outcome == (0, "pushed")


def test_no_work_is_started_on_a_branch_that_the_merge_queue_has_locked(pr, codex, user):
    pr.queued = True
    started = user.call("loop_status", "--start").json
    assert started["merge"]["queued"] and "merge queue" in started["warnings"][0]["message"]
    assert started["next"]["action"] == "ask_user" and "2 findings" in started["next"]["reason"]
    shop.fix(user.checkout)
    verified_commit(user)
    assert user.call("push_verified").outcome == (1, "refused") and not pr.comments
    pr.queued = False
    assert step(user)["action"] == "push"


def test_a_queued_pull_request_is_left_as_it_is_when_its_base_moves(pr, user):
    Codex(pr).review()
    pr.queued = True
    pr.move_base({"NEWS.md": "News.\n"})
    assert step(user)["action"] == "finish"


def test_every_machine_knows_that_a_token_could_not_resolve(github, pr, codex, user, new_user):
    forbidden = {"errors": [{"type": "FORBIDDEN", "message": "Resource not accessible by integration"}]}
    github.fail(faults.answer(forbidden), "resolveReviewThread")
    user.answer(user.findings(), "declined", "The files are ASCII.")
    other = new_user(pr)
    assert step(other)["action"] == "finish" and set(blockers(other)) == {"unresolved_threads"}
    github.recover()
    other.call("answer_findings", "--tidy")
    assert all(thread.resolved and len(thread.comments) == 2 for thread in pr.threads)


def mine(user, *args):
    return {entry["pr"]["number"]: entry for entry in user.call("loop_status", "--mine", *args).json["pull_requests"]}


def test_my_pull_requests_take_a_request_a_page(github, pr, codex, new_user):
    github.open_pr(pr.repo, shop.BRANCH, author="teammate")
    pr.status("tests", "failure")
    for _ in range(21):
        other = github.open_pr(pr.repo, shop.BRANCH)
        other.start_workflow()
        other.react(Codex.login)  # which only the time of the push can date
    user = new_user()
    listed = mine(user)
    assert len(github.log) == 2 and len(listed) == 22 and 8 not in listed
    assert [listed[7][key] for key in ("verdict", "open")] == ["findings", {"high": 2}]
    assert (listed[9]["verdict"], listed[9]["next"]["action"]) == ("clean", "fix_ci")
    assert listed[9]["next"]["command"].endswith("--pr https://github.com/acme/widgets/pull/9")


def test_the_list_dates_a_thumbs_up_by_the_forced_push_that_brought_an_old_commit_back(github, pr, user):
    first = pr.head
    pr.start_workflow()
    new_head(pr)
    pr.react(Codex.login)
    github.clock.sleep(60)
    pr.repo.git("update-ref", f"refs/heads/{pr.branch}", first)
    assert mine(user)[7]["verdict"] == "unconfirmed"


def test_the_list_does_not_credit_the_head_with_a_thumbs_up_for_the_push_before_it(github, pr, user):
    github.clock.sleep(7200)
    for number in (1, 2):
        new_head(pr, number)
        pr.start_workflow()
        github.clock.sleep(30)
    pr.react(Codex.login)
    assert mine(user)[7]["verdict"] == "unconfirmed" and len(github.log) == 1


def test_the_list_reads_a_long_conversation_whole_and_survives_a_damaged_one(github, pr, user):
    for number in range(55):
        pr.comment("passer-by", f"Remark {number}.")
    Codex(pr).review()
    github.open_pr(pr.repo, shop.BRANCH).comment("author", "<!-- sweeploop:receipt:v1 {oops} -->")
    listed = mine(user)
    assert listed[7]["merge"]["ready"] and listed[8]["error"]["code"] == "bad_marker"
    shown = user.call("loop_status", "--mine", "--format", "text").stdout
    assert "2 open pull requests" in shown and "clean  ready to merge" in shown and "error: " in shown


def test_the_list_survives_a_pull_request_of_which_the_token_may_not_read_all(github, pr, codex, user):
    github.open_pr(pr.repo, shop.BRANCH).request_review("copilot-pull-request-reviewer[bot]")
    github.fail(403, "/events")
    listed = mine(user)
    assert listed[7]["verdict"] == "findings" and listed[8]["error"]["code"] == "github_refused"


def test_the_list_obeys_each_base_branchs_settings(github, new_user):
    shop.open_pr(github, base={".sweeploop.json": '{"max_rereview_requests": 1}'})
    user = new_user()
    assert mine(user)[7]["rounds"]["cap"] == 1
    assert mine(user, "--repo", "acme/other") == {}
    assert user.call("loop_status", "--mine", "--pr", 7).exit_code == 2


def test_a_filter_does_not_pass_a_review_that_could_not_be_read(pr, user):
    Codex(pr).review()
    pr.review(Codex.login, "### Something new\n\nThe total in `shop/prices.py` is wrong when a count is negative.")
    checked = user.call("fetch_threads", "--drop-unknown-severity", "--check")
    assert (checked.exit_code, checked.json["verdict"]) == (1, "unconfirmed")
