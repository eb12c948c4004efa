"""The brake, and the memory of declined findings."""

import pytest

from loop_stories import ask_and_wait, fix_and_answer, push, receipt, step, verified_commit
from standin import shop
from standin.reviewers import CodeRabbit, Codex, Gemini, Issue

REWORDED = "Without an explicit encoding the file is decoded by locale, which garbles names on Windows."


def test_a_round_that_resolved_nothing_is_handed_over_until_the_cap_is_raised(pr, codex, user):
    findings = user.findings()
    pr.checkout.replace("shop/storage.py", "json.load(file)", "json.load(file)  # as UTF-8")
    pr.checkout.replace("shop/storage.py", "ensure_ascii=False", "ensure_ascii=True")
    push(user)
    user.answer(findings)
    codex.review(*shop.first_two_bugs(pr, pr.head))
    status = user.call("loop_status").json
    assert status["next"]["action"] == "ask_user" and "resolved nothing" in status["next"]["reason"]
    assert (status["trend"][1]["new"], status["trend"][1]["recurred"]) == (0, 2)
    assert step(user, "--start", "--max-rereview-requests", 4)["action"] == "fix"


def test_new_findings_every_round_end_at_the_cap_with_the_trend_shown(pr, codex, user):
    user.configure(max_rereview_requests=2)
    for places in (
        [("shop/storage.py", 7), ("shop/storage.py", 12)],
        [("shop/billing.py", 7), ("shop/billing.py", 17)],
    ):
        assert step(user)["action"] == "fix"
        fix_and_answer(user, *places)
        ask_and_wait(user)
    assert "cap of 2 rounds" in step(user)["reason"]
    user.call("post_receipt", "--finish")
    assert "| 1 | 2 | 0 | 0 |" in receipt(pr) and "Left because of the cap" in receipt(pr)


def test_a_fix_that_undoes_an_earlier_one_goes_to_a_person_before_it_is_pushed(pr, codex, user):
    fix_and_answer(user)
    codex.review(Issue("shop/billing.py", 7, "Use the locale's encoding for templates"))
    pr.checkout.replace("shop/billing.py", 'open(path, encoding="utf-8")', "open(path)")
    verified_commit(user)
    stop = step(user)
    assert stop["action"] == "ask_user" and "shop/billing.py:7 undoes" in stop["reason"]


@pytest.mark.parametrize(
    ("lines", "limit", "action"), [(40, 100, "request"), (300, 100, "ask_user"), (300, 900, "request")]
)
def test_a_diff_that_outgrows_its_share_stops_the_loop(pr, codex, user, lines, limit, action):
    user.configure(max_growth_percent=limit)
    pr.checkout.write("shop/tables.py", "".join(f"X{number} = {number}\n" for number in range(lines)))
    fix_and_answer(user)
    assert step(user)["action"] == action


def test_a_declined_finding_returns_with_its_reason_from_another_bot_on_a_later_pull_request(github, pr, codex, user):
    user.answer(user.findings()[:1], "declined", "These files are ASCII.")
    pr.repo.commit("later", {"shop/storage.py": "# Moved down.\n" + pr.read("shop/storage.py")}, "Later", pr.head)
    later = github.open_pr(pr.repo, "later")
    Gemini(later).review(Issue("shop/storage.py", 8, "Platform-dependent decoding", REWORDED))
    CodeRabbit(later).review(Issue("shop/storage.py", 8, "Guard against traversal", "Callers choose any directory."))
    earlier = {finding["reviewer"]: finding.get("earlier") for finding in user.findings("--pr", later.url)}
    assert earlier["gemini"]["reason"] == "These files are ASCII." and earlier["coderabbit"] is None


def test_the_memory_lapses_when_the_code_changes(pr, codex, user):
    user.answer(user.findings(), "declined", "These files are ASCII.")
    pr.push({"shop/storage.py": shop.CHANGE["shop/storage.py"].replace("open(path)", "open(path.strip())")})
    Gemini(pr).review(Issue("shop/storage.py", 7, "Platform-dependent decoding", REWORDED))
    (finding,) = user.findings()
    assert "earlier" not in finding


def test_a_slow_review_of_the_commit_before_the_last_push_is_answered_rather_than_capped(pr, codex, user):
    before = pr.head
    user.configure(max_rereview_requests=1)
    fix_and_answer(user)
    Gemini(pr).review(Issue("shop/billing.py", 7, "Platform-dependent decoding"), commit=before)
    assert step(user)["action"] == "answer"


def test_the_same_defect_a_few_lines_on_is_progress_and_not_a_repeat(pr, user):
    codex = Codex(pr, lambda pr, commit: shop.bugs(pr, commit)[:1])
    codex.review()
    fix_and_answer(user, ("shop/storage.py", 7))
    ask_and_wait(user)
    assert (user.findings()[0]["line"], step(user)["action"]) == (12, "fix")


def test_a_slow_review_counts_for_the_round_that_it_read_and_does_not_trip_the_brake(pr, codex, user):
    before = pr.head
    fix_and_answer(user)
    Gemini(pr).review(*shop.first_two_bugs(pr, before), commit=before)
    status = user.call("loop_status").json
    assert [row["new"] + row["recurred"] for row in status["trend"]] == [4, 0] and status["next"]["action"] == "answer"
