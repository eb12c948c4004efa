"""What 0.1.0 posted is still understood. The comments here are frozen copies, but for their commits."""

import sqlite3
from contextlib import closing
from pathlib import Path

from loop_stories import fetch, new_head, step
from standin import shop
from standin.reviewers import CodeRabbit, Codex, Issue
from sweeploop import reviewers
from sweeploop.model import Author, Comment, Pull, PullRef, Review, Snapshot, Thread

SIGNED = "\n\n<sub>Written by an AI agent, through sweeploop.</sub>"
FIXED = (
    '<!-- sweeploop:answer:v1 {"answers":[{"id":"7ed846a5","decision":"fixed","commit":"HEAD","proof":'
    '{"path":"shop\\u002fstorage.py","was":[3067101159,1,0],"now":[3844085884,1,1]}}]} -->\n'
    "**Fixed** in f6b200f.\n\nDone."
)
DECLINED = (
    '<!-- sweeploop:answer:v1 {"answers":[{"id":"4a929b7c","decision":"declined","commit":"HEAD"}]} -->\n'
    "**Declined.**\n\nASCII."
)
WITHOUT_A_THREAD = (
    '<!-- sweeploop:answer:v1 {"answers":[{"id":"3c48f6c3","decision":"declined","commit":"HEAD",'
    '"reason":"ASCII."}]} -->\nAnswers to findings that have no thread:\n\n'
    "#### [shop/reports.py:7](https://github.com/acme/widgets/pull/7#pullrequestreview-3000000008) "
    "Lock the report\n**Declined.**\n\nASCII."
)
RECEIPT = (
    '<!-- sweeploop:receipt:v1 {"rounds":[{"head":"HEAD","at":1798526163.0,"pushed":true,"before":"SEEN",'
    '"size":65,"cap":3}],"requests":[{"head":"HEAD","reviewer":"codex","at":1798526169.0,"retry":false}]} -->\n'
    "### AI reviewer loop: RUNNING"
)


def test_its_answers_and_its_receipt_still_count_and_its_fix_is_still_watched(pr, codex, user):
    rabbit, seen, text = CodeRabbit(pr), pr.head, pr.read("shop/storage.py")
    rabbit.asleep = True
    rabbit.nitpick(Issue("shop/reports.py", 7, "Lock the report"))
    shop.fix(pr.checkout, ("shop/storage.py", 7))
    head = pr.checkout.commit()
    pr.checkout.push()

    def posted(body):
        return body.replace("HEAD", head).replace("SEEN", seen) + SIGNED

    for thread, body in zip(codex.threads, (FIXED, DECLINED)):
        thread.reply("author", posted(body))
        thread.resolve()
    for body in (RECEIPT, WITHOUT_A_THREAD):
        pr.comment("author", posted(body))
    new_head(pr)
    assert (user.findings(), fetch(user)["rounds"]["used"]) == ([], 1)
    told = user.call("post_receipt").json
    assert [entry["reason"] for entry in told["not_changed"]] == ["ASCII."] * 2 and len(pr.comments) == 3

    pr.push({"shop/storage.py": text})
    (finding,) = user.findings()
    assert finding["line"] == 7 and "no longer" in finding["reopened"]


def test_the_ids_of_threads_and_of_peoples_reviews_are_what_they_were():
    opener = Comment(3000000004, Author(Codex.login.removesuffix("[bot]"), True), "Pass an encoding.")
    review = Review(3000000009, Author("maintainer"), "Please add a changelog entry.")
    pull = Pull(PullRef("github.com", "acme/widgets", 7), "a" * 40)
    pr = Snapshot(pull, threads=(Thread("T", "shop/storage.py", (opener,)),), reviews=(review,))
    found = [*reviewers.findings(reviewers.named("codex", {}), pr), *reviewers.people(pr)]
    assert [finding.id for finding in found] == ["7ed846a5", "ecf05b9e"]


def test_what_it_left_for_a_person_without_a_reply_is_still_theirs(github, pr, codex, user, new_user):
    ids = [finding["id"] for finding in new_user(pr).findings()]
    ledger = user.context().ledger
    ledger.folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(ledger.path)) as old, old:
        old.executescript(Path(__file__).with_name("ledger.sql").read_text(encoding="utf-8"))
        old.executescript("DELETE FROM findings; DELETE FROM rounds; DELETE FROM requests")
        row = "?, ?, 'acme/widgets', NULL, 0, 'codex', 'high', '', '', '', 1, '', '', 0, 'needs_human', '', ?"
        old.executemany(f"INSERT INTO findings VALUES ({row})", [(pr.url, id, github.clock.now()) for id in ids])
    assert step(user)["findings"] == ids and step(user)["action"] == "ask_user"
