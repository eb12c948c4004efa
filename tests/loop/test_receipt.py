"""What the receipt tells, and that it survives what happens to it."""

import json

import pytest

from loop_stories import ask_and_wait, fix_and_answer, new_head, receipt
from standin import faults
from standin.reviewers import Codex, Issue
from sweeploop.ledger import notes
from sweeploop.loop.actions import closing, receipt_text
from sweeploop.loop.actions import receipt as receipts
from sweeploop.loop.state import session
from sweeploop.loop.state.scope import Scope


def test_each_declined_and_deferred_finding_is_listed_with_its_reason(pr, user):
    Codex(pr).review(*(Issue("shop/reports.py", 7, f"Check rule {number}") for number in range(12)))
    decisions = ["declined", "deferred"] * 6
    answers = [
        {"id": finding["id"], "decision": decision, "reply": f"Reason {number} <b>."}
        for number, (finding, decision) in enumerate(zip(user.findings(), decisions))
    ]
    user.call("answer_findings", stdin={"answers": answers})
    user.call("post_receipt")
    assert "<b>." not in receipt(pr)
    assert all(f"{decision.title()}: Reason {number} " in receipt(pr) for number, decision in enumerate(decisions))


@pytest.mark.parametrize(
    ("count", "text", "all_listed"), [(160, "word " * 99, True), (5000, "𝄞" * 600, False)], ids=["many", "huge"]
)
def test_a_long_receipt_gives_up_detail_before_findings_and_fits_in_a_comment(codex, user, count, text, all_listed):
    facts = receipts.summary(session.load(user.context(), Scope()), finished=True)
    entry = {**facts["left_open"][0], "title": text, "options": text}
    facts |= dict.fromkeys(receipt_text.SECTIONS, [entry] * count)
    facts["not_changed"] = [{**entry, "decision": "declined", "reason": text}] * count
    rendered = receipt_text.render(facts)
    assert len(rendered.encode()) <= receipt_text.ROOM
    assert (rendered.count("Declined: ") == count) == all_listed


def test_the_receipt_shows_rounds_to_clean_what_was_caught_and_what_blocks_the_merge(pr, codex, user):
    user.call("loop_status", "--start")
    fix_and_answer(user)
    ask_and_wait(user)
    ledger = user.context().ledger
    for note in (("caught", "a", "The log is still ASCII."), ("origin", "b", "last_push"), ("origin", "c", "repeat")):
        notes.record(ledger, pr.url, None, notes.Note(*note))
    pr.thread("maintainer", "shop/storage.py", 7, "Why JSON?")
    closed = user.call("post_receipt", "--finish").json
    assert [blocker["code"] for blocker in closed["merge"]["blockers"]] == ["unresolved_threads"]
    for told in ("clean after 1 round", "still ASCII", "1 on code that a push wrote, 1 repeated", "merge | no"):
        assert told in receipt(pr)


def test_a_failure_is_told_and_nothing_posted_holds_a_secret(pr, codex, user):
    user.env["DB_PASSWORD"] = "made_up-pw_12"
    user.call("loop_status", "--start")
    user.answer(user.findings(), "declined", "Tried app:made_up-pw_12.")
    note, failure = "Logs in with made_up-pw_12.", "The agent quit: made_up-pw_12 was refused."
    closed = closing.post_receipt(user.context(), Scope(), finish=True, note=note, failure=failure)
    assert closed["state"] == "STOPPED" and "The agent quit" in receipt(pr)
    posted = [receipt(pr), codex.threads[0].replies[0].body, json.dumps(closed)]
    assert all("redacted" in text and "pw" not in text.replace(str(pr.github.root), "") for text in posted)


def test_a_receipt_that_is_deleted_at_the_last_moment_is_posted_anew_with_its_count(github, pr, codex, user):
    fix_and_answer(user)
    github.fail(faults.preceded_by(pr.comments[-1].delete), "PATCH", times=1)
    assert user.call("post_receipt").outcome == (0, "ok")
    assert pr.head in receipt(pr)


def test_a_slow_clock_leaves_a_finished_receipt_finished(github, pr, user, monkeypatch):
    class SlowClock:
        sleep = github.clock.sleep

        def now(self):
            return github.clock.now() - 300

    def with_slow_clock(*args, make=user.context):
        ctx = make(*args)
        ctx.clock = SlowClock()
        return ctx

    monkeypatch.setattr(user, "context", with_slow_clock)
    Codex(pr).review()
    new_head(pr)
    user.call("loop_status", "--start")
    ask_and_wait(user)
    assert user.call("post_receipt", "--finish").json["state"] == "DONE"
    assert user.call("post_receipt", "--note", "Later.").json["state"] == "DONE"
    assert "| Elapsed | 1m" in receipt(pr)
