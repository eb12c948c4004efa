"""What is posted under the user's name, and what never is."""

import json
import random
import re

import pytest
from panel_kit import BUG, ME, OTHER, Panel, draft

from standin import faults, shop
from standin.user import finish
from sweeploop import reviewers
from sweeploop.agents import drafts
from sweeploop.ledger.panel import PanelRound
from sweeploop.model import MAX_BODY_BYTES
from sweeploop.panel import compose, objections

CREATE = "POST repos/acme/widgets/pulls/7/reviews"


@pytest.fixture
def ready(github, pr):
    def make(answer=None):
        panel = Panel(github, pr)
        panel.says("checker", answer or draft(BUG))
        assert panel("pickup", 7).outcome == (0, "ready")
        return panel

    return make


def test_anchors_outside_the_diff_move_to_the_body_and_nobody_is_pinged(ready, pr, github):
    ranged = {**OTHER, "start_line": 18, "line": 17, "suggestion": "    pass\n", "body": "Ask @teammate. @codex review"}
    strays = [{**BUG, "path": "README.md", "line": 1, "title": "Not in the diff"}, {**BUG, "line": 99, "title": "Far"}]
    panel = ready(draft(ranged, *strays, merge_risk={"level": "low", "reason": "Nothing calls it yet."}))
    assert panel("post", 7, "--dry-run").outcome == (0, "dry_run") and not github.writes

    assert [panel("post", 7).outcome for _ in range(2)] == [(0, "posted")] * 2

    (review,), (thread,) = panel.posted, pr.threads
    comment = thread.comments[0].body
    assert (review.state, thread.start_line, thread.line) == ("CHANGES_REQUESTED", 17, 18)
    assert "```suggestion\n    pass\n```" in comment and "@teammate" not in comment
    assert not reviewers.trigger_in(comment, {})
    for part in ("Not in the diff", "shop/storage.py:99", "Merge risk: low", f"on behalf of {ME}: alpha", "Checked by"):
        assert part in review.body


def test_a_draft_cannot_choose_how_it_is_posted_and_line_0_is_the_whole_file(ready, pr):
    panel = ready(draft({**BUG, "thread": "x) @teammate"}, {**OTHER, "line": 0}))
    panel("post", 7)
    assert len(pr.threads) == 1 and "@teammate" not in panel.posted[0].body
    assert f"`{OTHER['path']}`" in panel.posted[0].body


def test_the_triggers_of_bots_that_any_settings_describe_are_broken(github):
    team = json.dumps({"bots": {"teams": {"trigger": "team bot, go"}}})
    panel = Panel(github, pr := shop.open_pr(github, base={".sweeploop.json": team}))
    own = {shop.REPO: {"bots": {"repos": {"trigger": "repo bot, go"}}}}
    panel.user.configure(bots={"users": {"trigger": "user bot, go"}}, repos=own)
    said = "Say team bot, go or repo bot, go or user bot, go."
    panel.says("checker", draft({**BUG, "body": said, "suggestion": f"# {said}"}, summary=said))
    panel("pickup", 7)
    panel("post", 7)
    for text in (panel.posted[0].body, pr.threads[0].comments[0].body):
        assert said in text.replace("\u2060", "") and not re.search("(team|repo|user) bot, go|```suggestion", text)


def test_an_anchor_that_github_still_rejects_costs_no_finding(ready, pr, github):
    panel = ready()
    github.fail(422, CREATE, times=1)
    assert panel("post", 7).outcome == (0, "posted")
    assert BUG["body"] in panel.posted[0].body and not pr.threads


def test_a_long_review_has_few_enough_comments_for_github_and_fewer_after_a_failure(ready, pr, github):
    many = [{**BUG, "title": f"Defect {n}.", "severity": "low"} for n in range(39)]
    panel = ready(draft(*many, OTHER))
    assert len(panel("post", 7, "--dry-run").json["comments"]) == 25
    github.fail(502, CREATE, times=1)
    assert [panel("post", 7).exit_code for _ in range(2)] == [3, 0]
    said = "".join([panel.posted[0].body, *(thread.comments[0].body for thread in pr.threads)])
    assert len(pr.threads) == 10 and OTHER["title"] in pr.threads[0].comments[0].body
    assert all(said.count(finding["title"]) == 1 for finding in many)


def test_an_outage_costs_no_new_round(ready, github):
    panel = ready()
    github.fail(502, CREATE)
    assert panel("post", 7).outcome == (3, "github_unavailable")
    github.recover()
    assert panel("post", 7).outcome == (0, "posted")
    assert (len(panel.posted), len(panel.briefs("alpha")), len(panel.briefs("checker"))) == (1, 1, 1)


@pytest.mark.parametrize("code", [None, 422])
def test_a_review_that_arrived_despite_an_error_is_not_sent_again(ready, github, code):
    panel = ready()
    github.fail(faults.lose_reply(code), CREATE)
    assert panel("post", 7).outcome == (0, "posted") and len(panel.posted) == 1


def test_an_edited_post_that_failed_can_be_repeated_word_for_word(ready, pr, github):
    panel = ready(draft(BUG, OTHER))
    shown = panel("preview", 7).json
    command = ("post", 7, "--revision", shown["revision"], "--drop", shown["findings"][1]["id"])
    github.fail(502, CREATE)
    assert panel(*command).exit_code == 3
    github.recover()
    assert panel(*command).outcome == (0, "posted") and [thread.path for thread in pr.threads] == [BUG["path"]]


def test_a_commit_is_not_reviewed_twice_after_the_ledger_is_lost(ready):
    panel = ready()
    panel("post", 7)
    panel.user.context().ledger.path.unlink()
    assert panel("pickup", 7).json["url"] == panel.posted[0].url and len(panel.briefs("alpha")) == 1


def test_only_a_review_of_the_same_commit_counts_as_already_posted(ready, pr):
    panel = ready()
    pr.review(ME, f"From another machine.\n\n<!-- sweeploop-panel round 1 of {'a' * 40} -->")
    assert panel("post", 7).outcome == (0, "posted") and len(panel.posted) == 2


def test_racing_posts_make_one_review(ready):
    panel = ready()
    racers = [panel.user.start("review_panel", "post", 7) for _ in range(2)]
    assert [finish(racer).outcome for racer in racers] == [(0, "posted")] * 2 and len(panel.posted) == 1


def test_posting_is_refused_while_the_review_is_not_true_of_the_pull_request(ready, pr, github):
    panel = ready()
    pr.review("stranger", f"<!-- sweeploop-panel round 1 of {pr.head} -->")
    assert panel("post", 7, "--revision", "another").json["reason"] == "review_changed"
    own = pr.draft(ME)
    assert panel("post", 7).json["reason"] == "draft_review"
    own.delete()
    pr.lag = 600
    pr.push({"late.txt": "late\n"})
    assert panel("post", 7).json["reason"] == "head_moved"
    assert panel("preview", 7).json["next"]["action"] == "pickup"
    pr.close()
    assert panel("post", 7).outcome == (1, "refused") and not github.writes


def test_a_refused_review_can_be_mended_by_hand(ready, pr, github):
    panel = ready(draft({**BUG, "body": "I think this breaks."}, OTHER, verdict="approve"))
    assert panel("post", 7).json["reason"] == "verdict_mismatch"
    assert panel("post", 7, "--verdict", "comment").json["reason"] == "first_person" and not github.writes
    assert panel("preview", 7, "--output", "draft.json").json["next"]["command"].endswith("--input draft.json")
    saved = json.loads(panel.clone.read("draft.json"))
    saved["findings"][0]["body"] = "This breaks."
    panel.clone.write("draft.json", "\ufeff" + json.dumps(saved, indent=1).replace("\n", "\r\n"))
    edits = ("--input", "draft.json", "--verdict", "comment", "--drop")

    assert panel("post", 7, *edits, "unknown").outcome == (2, "bad_usage")
    assert panel("post", 7, *edits, saved["findings"][1]["id"]).outcome == (0, "posted")
    assert panel.posted[0].state == "COMMENTED" and ["This breaks." in t.comments[0].body for t in pr.threads] == [True]


def test_on_the_users_own_pull_request_the_review_is_a_comment(ready, pr):
    pr.author = ME
    panel = ready()
    assert panel("post", 7).json["verdict"] == "comment" and panel.posted[0].state == "COMMENTED"


def codes(review):
    return [objection["code"] for objection in objections.to_draft(review)]


@pytest.mark.parametrize(
    "text", ["I ran it.", "Then I'd wait.", "We should retry.", "In my view.", "Let’s not.", "Tell me."]
)
def test_the_first_person_is_refused(text):
    assert codes(draft({**BUG, "body": text})) == ["first_person"]


@pytest.mark.parametrize("text", ["_I think_ it leaks.", "It leaks, i think."])
def test_italics_and_lower_case_do_not_hide_the_first_person(text):
    assert codes(draft({**BUG, "body": text})) == ["first_person"]


@pytest.mark.parametrize(
    "text",
    [
        "Blocking I/O, a Type I error, in the US, on us-east-1, for i in a loop of 40 us.",
        "GET /users/me reads my.cnf and my_table, then calls me().",
        'The message "I am lost" comes from `we`.\n> we know\n```\nmy $x;\n```',
    ],
)
def test_code_names_and_quotations_are_not_the_first_person(text):
    assert codes(draft({**BUG, "body": text})) == []


@pytest.mark.parametrize(
    ("verdict", "severity", "fits"),
    [
        ("approve", "low", True),
        ("approve", "medium", False),
        ("request_changes", "low", False),
        ("comment", "high", True),
    ],
)
def test_the_verdict_must_match_the_findings(verdict, severity, fits):
    assert codes(draft({**BUG, "severity": severity}, verdict=verdict)) == ([] if fits else ["verdict_mismatch"])


def composed(*findings, **more):
    seat = {"name": "alpha", "agent": "command", "model": None}
    about = {"viewer": ME, "reviewers": [seat], "checker": seat, "access": "run", "hunks": {BUG["path"]: [[5, 12]]}}
    review = draft(*({"id": f"{n:08x}", **finding} for n, finding in enumerate(findings)), merge_risk=None)
    return compose.compose(PanelRound(1, "", 1, "ready", "a" * 40), review | about | more, compose.Audience({}, {}))


def test_what_is_code_in_one_field_cannot_become_a_mention_beside_another():
    stray_backtick = {**BUG, "title": "One ` too many", "path": "@teammate/a.py"}
    fence = {**BUG, "title": "~~~ @teammate", "line": 99}
    risk = {"level": "low", "reason": "``` @teammate"}
    for text in (composed(stray_backtick), composed(fence), composed(merge_risk=risk)):
        assert "teammate" in text.body and "@teammate" not in text.body


def test_any_review_fits_and_names_each_finding_once():
    chance = random.Random(7)
    for size in (0, 1, 5, 40):
        findings = [
            {**BUG, "title": f"Defect {n}.", "line": chance.randint(1, 30)}
            | {"body": "".join(chance.choices(["é" * 40, "```\n", "<!-- ", "@x "], k=400))[:6000]}
            for n in range(size)
        ]
        text = composed(*findings)
        everything = text.body + "".join(comment["body"] for comment in text.comments)
        assert len(text.body.encode()) <= MAX_BODY_BYTES and text.body.count("<!--") == 1
        assert all(everything.count(finding["title"]) == 1 for finding in findings)
        assert all(5 <= comment["line"] < 12 for comment in text.comments)


@pytest.mark.parametrize(
    ("given", "reason"),
    [("high", ""), ({"level": "high", "reason": None}, ""), ("High: It moves money.", "It moves money.")],
)
def test_the_merge_risk_is_posted_as_a_program_words_it(given, reason):
    assert drafts.risk(given) == {"level": "high", "reason": reason}
