"""Answers, disputes, people's threads and the replies file."""

from functools import partial

import pytest

from loop_stories import fetch, push, step
from standin import faults, shop
from standin.reviewers import CodeRabbit, Issue

NITS = [Issue("shop/reports.py", 7, "Lock the report"), Issue("shop/billing.py", 7, "Cache the template")]


def test_a_decline_is_explained_in_its_thread_once_and_wakes_no_bot(codex, user, new_user, pr):
    first, _ = user.findings()
    for machine in (user, user, new_user(pr)):
        assert machine.answer([first], "declined", "Ask @copilot.\n/gemini review\nbugbot run").exit_code == 0
    (reply,) = codex.threads[0].replies
    assert codex.threads[0].resolved and "Written by an AI agent" in reply.body
    assert not any(live in reply.body for live in ("@copilot", "\n/gemini", "bugbot run"))


def test_one_bad_answer_stops_the_whole_batch(github, codex, user):
    good, other = ({"id": finding["id"], "decision": "declined", "reply": "ASCII."} for finding in user.findings())
    slips = [{"id": "nothing"}, {"id": None}, {"decision": "done"}, {"were": "a.py"}, {"where": ["a.py"]}]
    for bad in [*slips, {"reply": " "}, {"reply": 5}, {"reply": "x" * 300_001}]:
        assert user.call("answer_findings", stdin={"answers": [good, other | bad]}).exit_code == 2, list(bad)
    assert github.writes == []


def test_fixed_is_refused_until_the_fix_is_in_the_remote_head(github, pr, codex, user):
    findings = user.findings()
    for advance in (lambda: None, lambda: shop.fix(pr.checkout), pr.checkout.commit):
        advance()
        assert user.answer(findings).outcome == (1, "refused")
    assert github.writes == []
    pr.checkout.push()
    pr.checkout.write("README.md", "An unrelated edit.\n")
    assert user.answer(findings).outcome == (0, "ok")


def test_the_users_draft_review_is_left_alone(github, pr, codex, user):
    pr.draft("author", "My notes.")
    assert user.answer(user.findings(), "declined", "ASCII.").outcome == (1, "refused") and github.writes == []


@pytest.mark.parametrize("nth", (1, 2))
@pytest.mark.parametrize("fault", [faults.status(502), faults.lose_reply()], ids=["failed", "reply lost"])
def test_an_interrupted_batch_is_finished_by_running_it_again(github, codex, user, fault, nth):
    findings = user.findings()
    github.fail(fault, "write", skip=nth)
    user.answer(findings, "declined", "ASCII.")
    github.recover()
    assert user.answer(findings, "declined", "ASCII.").exit_code == 0
    assert [(len(thread.replies), thread.resolved) for thread in codex.threads] == [(1, True)] * 2


def test_findings_without_a_thread_share_a_comment_that_every_machine_reads(pr, user, new_user):
    CodeRabbit(pr).nitpick(*NITS)
    user.answer(user.findings(), "deferred", "In the next change.")
    (comment,) = pr.said_by("author")
    assert fetch(new_user(pr))["verdict"] == "clean"
    pr.comments[-1].delete()
    pr.comment("passer-by", comment)
    assert len(user.findings()) == 2


def test_a_reply_too_long_for_github_is_split_and_loses_nothing(github, codex, user):
    text = " ".join(f"é{number}" for number in range(20_000))
    github.fail(502, "write", skip=1, times=1)
    for _ in range(2):
        user.answer(user.findings()[:1], "declined", text)
    bodies = [reply.body for reply in codex.threads[0].replies]
    assert all(len(body.encode()) <= 60_000 for body in bodies)
    assert [word for body in bodies for word in body.split() if word.startswith("é")] == text.split()


@pytest.mark.parametrize("question", ["Which encoding do the old files have?", ""])
def test_what_needs_a_person_stays_open_and_goes_to_the_user(codex, user, question):
    user.answer(user.findings(), "needs_human", question)
    assert (fetch(user)["verdict"], step(user)["action"]) == ("findings", "ask_user")
    assert [(len(thread.replies), thread.resolved) for thread in codex.threads] == [(bool(question), False)] * 2


def test_pushback_is_a_dispute_agreement_is_not_and_a_second_dispute_goes_to_the_user(pr, user):
    rabbit = CodeRabbit(pr)
    contested, conceded = rabbit.review(*NITS)
    user.answer(user.findings(), "declined", "Only one process runs.")
    rabbit.accept(conceded)
    for action in ("fix", "ask_user"):
        contested.reply(rabbit.login, "That is not so: the cron job writes too, so the issue remains.")
        (finding,) = user.findings()
        assert (finding["state"], step(user)["action"]) == ("disputed", action)
        assert "cron job" in finding["replies"][-1]["body"]
        user.answer([finding], "declined", "The cron job was removed.")
    assert len(contested.replies) == 4  # the same words were not said twice


@pytest.mark.parametrize(("author", "closes"), [("maintainer", True), ("author", True), ("passer-by", False)])
def test_only_the_author_or_a_maintainer_can_decline_and_tidy_resolves_that(codex, user, author, closes):
    codex.threads[0].reply(author, "Won't fix: the files are ASCII.")
    assert len(user.findings()) == 2 - closes
    user.call("answer_findings", "--tidy")
    assert [thread.resolved for thread in codex.threads] == [closes, False]


def test_peoples_comments_are_shown_on_request_and_their_threads_stay_theirs(pr, user):
    thread = pr.thread("maintainer", "shop/storage.py", 7, "Could this be a database?")
    pr.review("teammate", "Please add a changelog entry.")
    assert fetch(user)["left_out"] == {"people": 2}
    findings = user.findings("--humans")
    assert [finding["reviewer"] for finding in findings] == ["maintainer", "teammate"]
    user.answer(findings, "declined", "Not at this size.")
    assert not thread.resolved and user.findings("--humans") == []
    thread.reply("maintainer", "It will not stay this size.")
    assert len(user.findings("--humans")) == 1


def test_a_replies_file_answers_by_the_most_specific_rule(pr, codex, user, tmp_path):
    pr.thread("lintling[bot]", "shop/storage.py", 7, "This is slow.")
    pr.thread("lintling[bot]", "shop/billing.py", 7, "This is long.")
    shop.fix(pr.checkout)
    push(user)
    rules = "\ufeff# round 1\r\n*|Rest\r\n\r\nshop\\Storage.py:*|File\r\n"
    rules += " shop/storage.py:7 | Line | too\r\nshop/storage.py:7~SLOW|Part\r\n"
    (tmp_path / "replies.txt").write_bytes(rules.encode())
    digest = user.call("answer_findings", "--replies", tmp_path / "replies.txt", "--format", "text").stdout
    assert digest.count("resolved") == 4
    assert user.call("answer_findings", "--replies", tmp_path / "replies.txt").exit_code == 0
    said = [[reply.body.split("\n")[3] for reply in thread.replies] for thread in pr.threads]
    assert said == [["Line | too"], ["File"], ["Part"], ["Rest"]]


def test_a_replies_file_with_a_mistake_posts_nothing(github, codex, user):
    for rules in ("*|No.\nshop/storage.py:99|No.", "shop/storage.py:7 No.", "*|One\n*|Two", "*|", ""):
        result = user.call("answer_findings", "--replies", "-", "--set", "declined", stdin=rules)
        assert result.outcome == (2, "bad_input"), rules
    assert github.writes == []


def test_a_dispute_that_is_passed_to_a_person_is_not_hidden_by_our_own_resolving(pr, user):
    (thread,) = CodeRabbit(pr).review(NITS[0])
    user.answer(user.findings(), "declined", "Only one process runs.")
    thread.reply(CodeRabbit.login, "That is not so: the issue remains.")
    user.answer(user.findings(), "needs_human", "Does the cron job still run?")
    assert thread.resolved and (fetch(user)["verdict"], step(user)["action"]) == ("findings", "ask_user")
    thread.reply("maintainer", "Won't fix: it does not.")
    assert fetch(user)["verdict"] == "clean"


def test_another_maintainers_answer_to_a_body_finding_holds(pr, user, new_user):
    CodeRabbit(pr).nitpick(*NITS)
    other = new_user(pr, "teammate")
    other.answer(other.findings(), "declined", "One process writes it.")
    assert user.findings() == []


def test_a_rule_whose_line_now_fits_two_findings_is_refused(github, pr, codex, user):
    pr.checkout.replace("shop/storage.py", "import json\n", "import json\n" + "# more\n" * 5)
    push(user)
    assert user.call("answer_findings", "--replies", "-", stdin="shop/storage.py:12|Done.").outcome == (2, "bad_input")


def test_half_a_character_in_a_reply_does_no_harm(codex, user):
    assert user.answer(user.findings(), "declined", "ASCII \ud83d").outcome == (0, "ok")


def test_a_rule_can_name_an_id_with_its_own_decision(codex, user):
    first, second = (finding["id"] for finding in user.findings())
    rules = f"{first} Declined|It's ASCII.\n{second} needs-human|\n"
    answered = user.call("answer_findings", "--replies", "-", stdin=rules).json["answers"]
    assert [entry["decision"] for entry in answered] == ["declined", "needs_human"]
    assert user.call("answer_findings", "--replies", "-", stdin="0000abcd fixed|").outcome == (2, "unknown_id")


def test_a_replies_file_tells_places_apart_however_they_are_spelled(pr, codex, user):
    def decided(rules):
        result = user.call("answer_findings", "--replies", "-", "--set", "declined", "--dry-run", stdin=rules).json
        return [answer["place"] for answer in result["answers"]] if "answers" in result else result["message"]

    pr.push({"shop/Storage.py": "\n" * 7})
    pr.thread("lintling[bot]", "shop/Storage.py", 7, "This is empty.")
    assert decided("shop/Storage.py:7|No.") == ["shop/Storage.py:7"]
    assert decided("shop/storage.py:*~encoding|No.") == ["shop/storage.py:7", "shop/storage.py:12"]
    assert "Lines 1 and 2" in decided("shop/storage.py:7|One.\n./shop/storage.py: 7|Two.")


def test_two_machines_that_decline_at_once_in_their_own_words_leave_one_answer(github, pr, codex, user, new_user):
    first, _ = user.findings()
    theirs = partial(new_user().answer, [first], "declined", "It is always ASCII.", "--pr", pr.url)
    github.fail(faults.preceded_by(theirs), "/replies", times=1)
    assert user.answer([first], "declined", "The file holds only ASCII.").exit_code == 0
    (reply,) = pr.threads[0].replies
    assert "always ASCII" in reply.body


def test_two_machines_that_say_fixed_blindly_of_different_heads_leave_one_answer(github, pr, codex, user, new_user):
    first, _ = user.findings()
    codex.asleep = True
    shop.fix(pr.checkout)
    pr.checkout.commit()
    pr.checkout.push()

    def theirs():
        pr.push({"NEWS.md": "News.\n"})
        new_user(pr).answer([first])
        github.clock.sleep(90)  # as when GitHub holds our write back

    github.fail(faults.preceded_by(theirs), "/replies", times=1)
    github.fail(500, lambda request: request.method == "DELETE")
    user.answer([first])
    github.recover()
    assert len(pr.threads[0].replies) == 2 and user.call("post_receipt").exit_code == 0
    (reply,) = pr.threads[0].replies
    assert pr.head[:7] in reply.body


def test_a_reply_cannot_make_github_fetch_an_image(pr, codex, user):
    user.answer(user.findings()[:1], "declined", "See ![this](https://example.invalid/a.png) and `![b](c)`.")
    (reply,) = pr.threads[0].replies
    assert "![this]" not in reply.body and "`![b](c)`" in reply.body
