"""The user's edits of a review, and reviews as version 0.1.0 stored and posted them."""

import json

import pytest
from panel_kit import BUG, ME, OTHER, Panel, draft

from standin import faults
from sweeploop.ledger import panel as store
from sweeploop.panel import earlier, edits, findings, objections, posting, queue
from sweeploop.panel.edits import Edits

CREATE = "POST repos/acme/widgets/pulls/7/reviews"
HEAD = "a" * 40
# Frozen: never change these to make a test pass.
RELEASED_REVISION = "259f9bf65cd0"
RELEASED_REVIEW = r"""{
"summary": "Saves orders to disk. It is small.", "verdict": "request_changes", "merge_risk": null, "findings": [
 {"path": "shop/storage.py", "line": 7, "title": "Orders are read in the locale's encoding",
  "body": "`open()` has no `encoding`, so a name with an accent is garbled on Windows.", "severity": "high",
  "id": "45cdfd63", "found_by": ["alpha"], "excerpt": [[5, ""], [6, "def load_orders(path):"],
  [7, "    with open(path) as file:"], [8, "        return json.load(file)"]]},
 {"path": "shop/billing.py", "line": 18, "title": "A brace in the template raises", "body": "KeyError.",
  "severity": "high", "id": "1361bca6", "found_by": [], "excerpt": [[16, "def write_invoice(path, template, order):"],
  [17, "    with open(path, \"w\") as invoice:"],
  [18, "        invoice.write(template.format(name=order[\"name\"], total=prices.total(order)))"]]}],
"dropped": [], "reviewers": [{"name": "alpha", "agent": "command", "model": null}],
"checker": {"name": "checker", "agent": "command", "model": null}, "access": "run",
"hunks": {"shop/billing.py": [[1, 19]], "shop/reports.py": [[1, 9]], "shop/storage.py": [[1, 14]],
"tests/test_files.py": [[1, 27]]}, "viewer": "maintainer"}"""


@pytest.fixture
def review():
    return json.loads(RELEASED_REVIEW)


@pytest.fixture
def panel(github, pr):
    made = Panel(github, pr)
    made.says("checker", draft(BUG, OTHER))
    made("pickup", 7)
    return made


def changed(review, *, summary=None, **first):
    saved = edits.as_draft(review)
    saved["summary"] = summary or saved["summary"]
    saved["findings"][0].update(first)
    return Edits(saved)


def test_ids_markers_and_revisions_are_those_of_the_release(review):
    assert [findings.identifier(finding) for finding in (BUG, OTHER)] == ["45cdfd63", "1361bca6"]
    assert earlier.finding_marker("45cdfd63") == "<!-- sweeploop-panel finding 45cdfd63 -->"
    assert earlier.round_marker(2, HEAD) == f"<!-- sweeploop-panel round 2 of {HEAD} -->"
    assert edits.review_revision(HEAD, review) == RELEASED_REVISION


def test_a_review_whose_post_failed_under_the_release_can_be_finished(panel, pr, review):
    review.update(left_out=[review["findings"].pop()], revision="c52e1fad1f5e")
    ledger = panel.user.context().ledger
    store.change_round(ledger, store.rounds(ledger, pr.url)[0].id, state="posting", review=review)
    assert "1361bca6  A brace" in panel.text("preview", 7)
    assert panel("post", 7, "--revision", "c52e1fad1f5e", "--keep", "1361bca6").outcome == (0, "posted")
    assert len(pr.threads) == 2


def test_a_thread_that_the_release_opened_is_not_opened_again(github, pr):
    pr.thread(ME, BUG["path"], 7, f"**{BUG['title']}** · high\n\nOld.\n\n<!-- sweeploop-panel finding 45cdfd63 -->")
    pr.review(ME, f"Old.\n\n<!-- sweeploop-panel round 1 of {HEAD} -->")
    result = Panel(github, pr)("pickup", 7).json
    assert (result["round"], result["findings"][0]["placement"]) == (2, "thread")


def test_an_edit_is_a_new_revision_that_only_the_same_edit_may_name_by_the_old_one(review):
    wanted = Edits(drop=["1361bca6"])
    edited = edits.apply(HEAD, review, wanted)
    now = edited["revision"]
    assert edited["original"]["findings"] == review["findings"] and edits.apply(HEAD, edited, wanted) == edited
    assert edits.was_shown(RELEASED_REVISION, now, wanted) and not edits.was_shown(RELEASED_REVISION, now, Edits())
    untouched = edits.apply(HEAD, review, changed(review))
    assert untouched["revision"] == RELEASED_REVISION and not edits.is_edited(untouched)


@pytest.mark.parametrize(
    ("body", "refused"),
    [
        ("I ran it. It breaks on Windows.", True),
        ("It breaks.\r\n\r\nI  ran it.", True),
        ("I ran it myself. It breaks.", False),
        ("We saw this in production.", False),
    ],
)
def test_only_the_sentences_that_the_user_wrote_may_say_i(review, body, refused):
    review["findings"][0]["body"] = "I ran it. It breaks."
    edited = edits.apply(HEAD, review, changed(review, body=body))
    assert [objection["code"] for objection in objections.to_review(edited)] == ["first_person"] * refused


def test_a_finding_that_the_user_copies_is_one_more_finding(review):
    saved = edits.as_draft(review)
    saved["findings"].append({**saved["findings"][0], "line": 12})
    wanted = Edits(saved)
    edited = edits.apply(HEAD, review, wanted)
    assert len({finding["id"] for finding in edited["findings"]}) == 3
    assert edits.apply(HEAD, edited, wanted) == edited


def test_edits_follow_findings_whose_lines_have_moved_but_the_verdict_does_not(review):
    wanted = changed(review, summary="Mine.", title="Say UTF-8", severity="low")
    old = edits.apply(HEAD, review, wanted._replace(verdict="approve", drop=["1361bca6"]))
    moved = [{**finding, "id": f"new{i}", "line": 40, "body": "New."} for i, finding in enumerate(review["findings"])]
    fresh = {**moved[0], "id": "new2", "title": "Another defect"}

    new = edits.carried_over("b" * 40, old, {**review, "findings": [*moved, fresh]})

    said = [(finding["title"], finding["severity"], finding["body"]) for finding in new["findings"]]
    assert said == [("Another defect", "high", "New."), ("Say UTF-8", "low", "New.")]
    assert [finding["id"] for finding in new["left_out"]] == ["new1"]
    assert (new["summary"], new["verdict"]) == ("Mine.", "request_changes") and edits.is_in_hand(new)


def test_edits_follow_retitled_findings_on_the_same_code_unless_they_are_rated_differently(review):
    old = edits.apply(HEAD, review, changed(review, body="Mine.", suggestion="mine")._replace(drop=["1361bca6"]))
    bug, other = ({**finding, "id": f"new{i}", "title": f"New {i}"} for i, finding in enumerate(review["findings"]))

    new = edits.carried_over("b" * 40, old, {**review, "findings": [bug, other]})
    worse = edits.carried_over("b" * 40, old, {**review, "findings": [bug, {**other, "severity": "critical"}]})

    assert new["findings"] == [{**bug, "body": "Mine.", "suggestion": "mine"}] and new["left_out"] == [other]
    assert not worse["left_out"]


def test_suggested_code_is_set_aside_once_its_lines_have_changed(review):
    old = edits.apply(HEAD, review, changed(review, suggestion="mine"))
    again = {**review["findings"][0], "excerpt": [[7, "    with open(name) as file:"]]}
    new = edits.carried_over("b" * 40, old, {**review, "findings": [again]})
    assert new["findings"] == [again] and [finding["suggestion"] for finding in edits.set_aside(new)] == ["mine"]


def test_words_that_no_new_finding_takes_are_shown_and_silence_nothing_later(panel, pr, review):
    ctx = panel.user.context()
    posting.edit(ctx, queue.known(ctx, "7"), changed(review, body="My words."), panel.listed("ready")[0]["revision"])
    panel.says("checker", draft({**BUG, "line": 12, "title": "Say UTF-8"}))
    for name in ("first", "second"):
        pr.push({f"{name}.txt": "late\n"})
        assert [warning["code"] for warning in panel("pickup", 7).json["warnings"]] == ["words_set_aside"]
    assert "My words." in panel.text("preview", 7) and BUG["title"] in panel.text("status")
    assert panel("post", 7).outcome == (0, "posted") and "My words." not in panel.posted[0].body
    pr.request_review(ME)
    panel.says("checker", draft(BUG))
    assert len(panel("pickup", 7).json["findings"]) == 1


def test_a_retitled_finding_is_still_known_in_the_next_round_and_a_pasted_secret_is_not_posted(panel, pr, review):
    panel.user.env["DATABASE_URL"] = "postgres://shop:made-up-password@db/shop"
    wanted = changed(review, title="Say UTF-8", body="Try it with made-up-password.")
    assert panel("post", 7, "--input", "-", stdin=json.dumps(wanted.draft)).outcome == (0, "posted")
    assert "Try it with [redacted]." in pr.threads[0].comments[0].body
    pr.request_review(ME)
    panel.says("checker", draft({**BUG, "line": 8}))
    assert panel("pickup", 7).json["findings"][0]["placement"] == "thread"


def test_if_a_post_arrives_after_all_the_ledger_keeps_what_github_got(panel, pr, github):
    github.fail(faults.lose_reply(), CREATE)
    github.fail(502, lambda request: bool(panel.posted))
    assert panel("post", 7).exit_code == 3
    ctx = panel.user.context()
    posting.edit(ctx, queue.known(ctx, "7"), Edits(verdict="comment"), panel.listed("ready")[0]["revision"])
    github.recover()

    result = panel("post", 7).json

    assert result["message"].startswith("An earlier try had arrived (request_changes)") and len(panel.posted) == 1
