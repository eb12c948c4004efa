"""Whose turn it is after an answer, what is left for a person, and how threads get resolved."""

import pytest

from loop_stories import ask_and_wait, fetch, fix_and_answer, push, receipt, step
from standin import faults, shop
from standin.reviewers import CodeRabbit, Codex, Issue
from sweeploop import reviewers
from sweeploop.reviewers import declines, replies

LOCK = Issue("shop/reports.py", 7, "Lock the report")
CACHE = Issue("shop/billing.py", 7, "Cache the template")


def agree(user, findings):
    return user.call("answer_findings", "--reply", f"{','.join(f['id'] for f in findings)} agreed")


@pytest.mark.parametrize(
    ("reply", "accepted"),
    [
        ("Great, thanks for making that change! It is safe even if the key holds a quote.", True),
        ("`@dev`, confirmed. A bad key no longer slips through, but raises instead.", True),
        ("Thanks for the fix. It no longer crashes, but the cursor leaks.", False),
        ("Thanks for making that change. Even if it is bound, you should check it.", False),
        ("Thank you for the context. Could the importer pass a string?", False),
        ("Thank you for the context. The importer passes it straight from the form.", False),
        ("Understood. Cron writes the file too.", False),
        ("Confirmed: the second check is missing.", False),
        ("Thanks for the fix! Note that the export has the same issue.", False),
        ("Understood, thank you very much for the clarification!", True),
        ("Thanks for explaining. With one writer, that is perfectly reasonable.", True),
        ("👍", True),
        ("Thanks for addressing this! It now decodes as UTF-8.", True),
        ("Thanks for the fix. Line 13 has the old call.", False),
        ("Confirmed: the bug is reproducible on the latest commit.", False),
        ("I verified the new commit and the call lacks the encoding.", False),
        ("That makes sense for Linux. Windows users get garbled names.", False),
        ("This is only half resolved.", False),
        ("Good work overall. The second call is as it was.", False),
        ("Thanks for the update. The input is not properly escaped.", False),
        ("Thanks. I don't think this is acceptable.", False),
        ("Thanks. This can be resolved by binding the key.", False),
        ("Thanks for the fix, the second call has the old flaw.", False),
        ("Thanks. I'll note that the export leaks.", False),
        ("Thanks for the context. A lock is safer.", False),
        ("Thanks! This ensures that the file isn't garbled, which is safer.", True),
        ("Got it, thanks for the explanation. I'll keep that in mind for future reviews.", True),
        ("Excellent! Verified in 3f9a1c2. Binding it is exactly right.", True),
    ],
)
def test_thanks_is_no_dispute_and_polite_pushback_is_one(reply, accepted):
    assert reviewers.named("gemini", {}).accepts(reply) is accepted


def test_a_notice_of_a_limit_is_no_reply_but_an_objection_in_a_box_is():
    assert replies.is_notice("> [!WARNING]\n> ## Rate limit exceeded\n> Wait ten minutes.\n\n<!-- auto -->")
    assert not replies.is_notice("> [!WARNING]\n> The key is still unbound.")
    assert not replies.is_notice("> [!NOTE]\n> Mind the rate limit.\n\nThe retry loop is still wrong.")


@pytest.mark.parametrize("reply", ["~~by design~~", "~~~\nwontfix\n~~~", "<del>Won't fix.</del>", "> Won't fix."])
def test_quoted_or_struck_out_words_decline_nothing(reply):
    assert not declines.declines(reply)


def test_any_reply_of_a_maintainer_is_looked_at_and_agreed_closes_it_everywhere(pr, codex, user, new_user):
    user.answer(user.findings(), "declined", "ASCII.")
    codex.threads[0].reply("passer-by", "Wrong.")
    assert user.findings() == []
    for text in ("Danke, passt.", "いいえ、違います。"):
        codex.threads[0].reply("maintainer", text)
        (finding,) = user.findings()
        assert finding["replies"][-1]["body"] == text
        assert "these words before" in user.answer([finding], "declined", "ASCII.").json["message"]
        assert [agree(user, [finding]).exit_code for _ in range(2)] == [0, 0]
        assert user.findings() == new_user().findings("--pr", pr.url) == []
    assert len(codex.threads[0].replies) == 4


def test_agreed_cannot_close_what_was_never_answered(github, codex, user):
    assert agree(user, user.findings()).outcome == (1, "refused") and github.writes == []


def test_a_persons_guidance_brings_back_what_was_left_for_them(codex, user):
    first, second = user.findings()
    user.answer([first], "needs_human", "Which encoding?")
    user.answer([second], "needs_human", "")
    for thread in codex.threads:
        thread.reply("maintainer", "Latin-1, leider.")
    assert [finding.get("needs_person") for finding in user.findings()] == [None, None]


def test_a_reply_is_read_even_at_the_cap(pr, codex, user):
    user.configure(max_rereview_requests=1)
    fix_and_answer(user)
    ask_and_wait(user)
    for thread in codex.threads:
        thread.reply(codex.login, "The encoding is explicit.")
    assert step(user)["action"] == "answer"
    agree(user, user.findings())
    assert step(user)["action"] == "finish"


@pytest.mark.parametrize("machine", ["the same", "a fresh one"])
def test_a_thread_that_a_person_unresolves_is_looked_at_and_not_resolved_again(pr, codex, user, new_user, machine):
    user.answer(user.findings(), "declined", "ASCII.")
    if machine == "a fresh one":
        user.call("post_receipt")
        user = new_user(pr)
    codex.threads[0].resolved_by = None
    (finding,) = user.findings()
    user.call("answer_findings", "--tidy")
    assert "unresolved" in finding["reopened"] and step(user)["action"] == "fix"
    for reply in ("ASCII.", "ASCII.", "The importer checks that."):
        user.answer([finding], "declined", reply)
        assert not codex.threads[0].resolved and step(user)["action"] == "ask_user"
    assert len(codex.threads[0].replies) == 2
    shop.fix(user.checkout)
    push(user)
    assert user.answer([finding]).exit_code == 0 and codex.threads[0].resolved


def test_a_fix_that_a_person_reopened_is_not_called_fixed_again_by_way_of_a_hand_over(codex, user):
    first, _ = user.findings()
    fix_and_answer(user)
    codex.threads[0].resolved_by = None
    user.answer([first], "needs_human", "Is more wanted here?")
    assert user.answer([first]).outcome == (1, "refused") and not codex.threads[0].resolved


def test_another_machine_finishes_a_batch_that_was_cut_off(github, pr, codex, user, new_user):
    findings = user.findings()
    github.fail(502, "mutation Resolve")
    assert "replies are posted" in user.answer(findings, "declined", "ASCII.").json["message"]
    github.recover()
    assert "--tidy" in step(user)["command"]
    new_user(pr).answer(findings, "declined", "They hold only ASCII.")
    assert [(len(thread.replies), thread.resolved) for thread in codex.threads] == [(1, True)] * 2


def test_pushback_in_the_conversation_reopens_the_findings_that_it_is_about(pr, user):
    rabbit = CodeRabbit(pr)
    rabbit.nitpick(LOCK, CACHE)
    rabbit._summary = None  # so that its next summary is a new comment
    user.answer(user.findings(), "declined", "Only one process runs.")
    rabbit.say_clean(pr.head)
    steps = [
        ("passer-by", "Wrong.", []),
        (rabbit.login, "Thank you for the context. Cron runs a second one.", [LOCK, CACHE]),
        ("maintainer", "@coderabbitai review", []),
        (rabbit.login, "@author I will review the changes.", []),
        (rabbit.login, "@author I disagree, since cron runs a second one.", [LOCK, CACHE]),
        (rabbit.login, "> Only one process runs.\n\n`shop/reports.py:7` is also run by cron.", [LOCK]),
        ("maintainer", "Non, ce n'est pas vrai.", [LOCK, CACHE]),
        ("maintainer", "I still disagree with that.", [LOCK, CACHE]),
        ("maintainer", "On reflection: cache the template.", [CACHE]),
    ]
    for login, text, reopened in steps:
        pr.comment(login, text)
        findings = user.findings()
        assert [finding["title"] for finding in findings] == [issue.title for issue in reopened], text
        if findings:
            assert findings[0]["replies"][-1]["author"] in login and agree(user, findings).exit_code == 0


def test_a_critical_finding_that_is_turned_down_waits_for_a_person(pr, user):
    rabbit = CodeRabbit(pr)
    (thread,) = rabbit.review(LOCK._replace(severity="critical"))
    rabbit.nitpick(CACHE._replace(severity="critical"))
    findings = user.findings()
    user.answer(findings[:1], "declined", "Only one process runs.")
    user.answer(findings[1:], "deferred", "In the next change.")
    user.call("answer_findings", "--tidy")
    assert len(thread.replies) == 1 and not thread.resolved and step(user)["action"] == "ask_user"
    rabbit.accept(thread)
    thread.resolved_by = rabbit.login
    closed = user.call("post_receipt", "--finish").json
    assert (closed["state"], len(closed["needs_person"]), len(closed["not_changed"])) == ("STOPPED", 2, 2)
    thread.resolved_by = "maintainer"
    pr.comment("maintainer", f"Won't fix {findings[1]['id']}")
    assert fetch(user)["verdict"] == "clean"


def test_threads_are_resolved_in_batches_and_the_digest_is_short(github, pr, user):
    threads = Codex(pr).review(*(LOCK._replace(title=f"Check rule {number}") for number in range(17)))
    result = user.answer(user.findings(), "declined", "Checked.")
    assert all(thread.resolved for thread in threads)
    assert len(github.writes) == 17 + 2 and len(result.stdout.encode()) <= 1500


def test_a_batch_that_fails_partway_is_finished_one_by_one(github, codex, user):
    def half_of_it():
        codex.threads[0].resolve("author")

    github.fail(faults.preceded_by(half_of_it), "/replies", skip=1, times=1)
    github.fail(502, "mutation Resolve", times=1)
    assert user.answer(user.findings(), "declined", "ASCII.").outcome == (0, "ok")
    assert all(thread.resolved for thread in codex.threads) and len(github.writes) == 2 + 2


def test_a_token_that_cannot_resolve_replies_once_says_so_and_moves_on(github, pr, codex, user):
    github.fail(403, "mutation Resolve")
    findings = user.findings()
    shop.fix(pr.checkout)
    push(user)
    for _ in range(2):
        assert "a person must resolve 2" in user.answer(findings).json["message"]
    assert [len(thread.replies) for thread in codex.threads] == [1, 1] and step(user)["action"] == "request"
    user.call("post_receipt")
    assert "may not resolve threads" in receipt(pr)
    github.recover()
    user.call("answer_findings", "--tidy")
    assert all(thread.resolved for thread in codex.threads)


def test_under_auto_merge_nothing_is_resolved_until_the_head_is_reviewed(pr, codex, user, new_user):
    pr.auto_merge = True
    fix_and_answer(user)
    user.call("answer_findings", "--tidy")
    assert not any(thread.resolved for thread in codex.threads) and step(user)["action"] == "request"
    ask_and_wait(user)
    pr.github.clock.sleep(3600)
    elsewhere = new_user(pr)
    assert "--tidy" in step(elsewhere)["command"]
    elsewhere.call("answer_findings", "--tidy")
    assert all(thread.resolved for thread in codex.threads) and step(user)["action"] == "finish"
    codex.threads[0].resolved_by = None  # to keep it from merging
    user.call("answer_findings", "--tidy")
    assert not codex.threads[0].resolved


def test_a_thread_that_is_deleted_during_the_batch_costs_only_its_own_answer(github, codex, user):
    gone, kept = codex.threads
    findings = user.findings()
    github.fail(faults.preceded_by(gone.comments[0].delete), "/replies", times=1)
    assert user.answer(findings, "declined", "ASCII.").outcome == (0, "ok")
    assert len(kept.replies) == 1 and kept.resolved


def test_a_draft_review_that_is_opened_during_the_batch_is_named(github, pr, codex, user):
    findings = user.findings()
    github.fail(faults.preceded_by(lambda: pr.draft("author", "Notes.")), "/replies", times=1)
    result = user.answer(findings, "declined", "ASCII.")
    assert result.outcome == (1, "refused") and "draft review" in result.json["message"]


def test_a_remark_about_something_else_declines_no_finding(pr, user):
    CodeRabbit(pr).nitpick(CACHE._replace(severity="critical"))
    (finding,) = user.findings()
    user.answer([finding], "declined", "Only one process runs.")
    pr.comment("teammate", "The red lint job was a flake, false positive. I restarted it.")
    agree(user, user.findings())
    assert step(user)["action"] == "ask_user"
    pr.comment("teammate", f"Won't fix {finding['id']}")
    assert fetch(user)["verdict"] == "clean"


@pytest.mark.parametrize(
    "reply",
    [
        "Won't fix is not acceptable here.",
        "Declining this is a mistake.",
        "Declined for the wrong reason: the names are user input.",
        "Wontfix is the wrong call.",
        "Not a problem in tests. In production it crashes.",
        "By design, names come from users. Handle it.",
    ],
)
def test_an_objection_to_a_decline_is_no_decline(reply):
    assert not declines.declines(reply)


@pytest.mark.parametrize("decision", ["needs_human", "deferred"])
def test_a_person_who_unresolved_a_thread_can_close_it_again(pr, user, new_user, decision):
    (thread,) = Codex(pr).review(LOCK)
    user.answer(user.findings(), "declined", "Only one process runs.")
    thread.resolved_by = None
    user.answer(user.findings(), decision, "Does cron run it too?")
    assert step(user)["action"] == "ask_user"
    thread.resolve()
    assert user.findings() == new_user().findings("--pr", pr.url) == []


def test_a_review_in_prose_that_is_deferred_is_listed_in_the_receipt(pr, user):
    pr.comment("claude[bot]", "## Code review\n\n**Critical**: `shop/storage.py:7` opens any path that it is given.")
    user.answer(fetch(user)["warnings"], "deferred", "The traversal is real, and has its own ticket.")
    user.call("post_receipt", "--finish")
    assert "its own ticket" in receipt(pr)


def test_after_an_answer_only_a_plain_decline_closes_unread(codex, user):
    user.answer(user.findings(), "declined", "ASCII.")
    codex.threads[0].reply("maintainer", "Won't fix: we write those files ourselves.")
    codex.threads[1].reply("maintainer", "The format is intentional. The encoding is the trouble.")
    assert [finding["line"] for finding in user.findings()] == [12]


def test_under_auto_merge_a_thread_stays_open_while_a_finding_without_one_does(pr, user):
    rabbit = CodeRabbit(pr)
    (thread,) = rabbit.review(LOCK)
    rabbit.nitpick(CACHE)
    pr.auto_merge = True
    in_thread, loose = user.findings()
    user.answer([in_thread], "declined", "Only one process runs.")
    user.call("answer_findings", "--tidy")
    assert not thread.resolved and step(user)["action"] == "fix"
    user.answer([loose], "declined", "It is read once.")
    user.call("answer_findings", "--tidy")
    assert thread.resolved
