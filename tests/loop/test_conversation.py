"""Questions to a bot, and the user's own draft review."""

import json
from pathlib import Path

import pytest

from standin.reviewers import CodeRabbit

QODO = "qodo-code-review[bot]"


def test_a_question_is_asked_once_and_its_answer_returned(github, pr, user):
    rabbit, asking = CodeRabbit(pr), ("--reviewer", "coderabbit", "resolve this, or ask @codex?")
    assert user.call("ask_reviewer", *asking, "--timeout", 1).outcome == (4, "waiting")
    github.clock.after(5, rabbit.review)
    github.clock.after(20, lambda: pr.comment(rabbit.login, "The cron job calls it.\n\n<!-- hidden orders -->"))
    assert user.call("ask_reviewer", *asking).json["answer"] == "The cron job calls it."
    (question,) = pr.said_by("author")
    assert question.startswith("@coderabbitai A question") and "@codex" not in question


@pytest.mark.parametrize("bot", ["codex", "copilot", "bugbot", "claude", "devin", "lintling"])
def test_a_bot_whose_mention_may_start_a_coding_agent_is_not_asked(github, user, bot):
    assert user.call("ask_reviewer", "--reviewer", bot, "Why?").outcome == (1, "refused") and github.writes == []


def test_questions_are_bounded_per_pull_request(pr, user):
    outcomes = [
        user.call("ask_reviewer", "--reviewer", "gemini", f"Why {n}?", "--timeout", 0).exit_code for n in range(6)
    ]
    assert outcomes == [4] * 5 + [1] and len(pr.comments) == 5


def test_qodo_is_asked_to_recheck_only_what_was_answered(github, pr, user):
    item = "<details>\n<summary>  1.  Report is not locked <code>🐞 Bug</code></summary>\n\nTwo writers.\n</details>"
    pr.comment(QODO, f'<h3>Code Review by Qodo</h3>\n\n<img alt="Action required">\n\n{item}')
    assert user.call("ask_reviewer", "--reviewer", "qodo", "--recheck").exit_code == 0 and github.writes == []
    user.answer(user.findings(), "declined", "One process writes it.")
    user.call("ask_reviewer", "--reviewer", "qodo", "--recheck", "--timeout", 0)
    assert "Report is not locked (declined)" in pr.comments[-1].body


@pytest.fixture
def draft(pr):
    review = pr.draft("author", "notes")
    for line in (7, 12):
        review.add_thread("shop/storage.py", line, f"enc? {line}")
    return review


def edited(user, tmp_path):
    path = tmp_path / "draft.json"
    assert user.call("pending_review", "fetch", "--output", path).json["comments"] == 2
    file = json.loads(path.read_text())
    file["body"], file["comments"][0]["body"], file["comments"][1]["delete"] = "One point.", "Which encoding?", True
    path.write_text(json.dumps(file))
    return path


def test_a_draft_is_edited_through_a_file_and_submitted_only_when_told(github, draft, user, tmp_path):
    path = edited(user, tmp_path)
    assert user.call("pending_review", "update", path, "--dry-run").exit_code == 0 and github.writes == []
    assert user.call("pending_review", "update", path).json["edits"] == 3
    assert (draft.state, draft.body, [c.body for c in draft.comments]) == ("PENDING", "One point.", ["Which encoding?"])
    assert user.call("pending_review", "update", path, "--submit", "comment").json["edits"] == 0
    assert (draft.state, draft.body) == ("COMMENTED", "One point.")


def test_an_edit_made_on_github_meanwhile_is_not_overwritten(github, draft, user, tmp_path):
    path = edited(user, tmp_path)
    draft.comments[0].edit("A better thought.")
    assert user.call("pending_review", "update", path).outcome == (1, "refused") and github.writes == []


@pytest.mark.parametrize("slip", ['"delete": "true"', '"Delete": true'])
def test_a_comment_that_the_user_meant_to_delete_is_not_submitted(github, draft, user, tmp_path, slip):
    path = edited(user, tmp_path)
    path.write_text(path.read_text().replace('"delete": true', slip))
    result = user.call("pending_review", "update", path, "--submit", "comment")
    assert result.outcome == (2, "bad_input") and "delete" in result.json["message"] and github.writes == []


@pytest.mark.parametrize(
    ("old", "new"), [("enc? 7", "an hour's work"), ('"delete": false', '"delete": true'), ('"notes"', '"half an edit')]
)
def test_fetching_again_keeps_edits_that_were_not_applied(draft, user, old, new):
    file = Path(user.call("pending_review", "fetch").json["file"])
    fresh = file.read_text()
    for _ in range(2):
        file.write_text(fresh.replace(old, new))
        kept = user.call("pending_review", "fetch").json["unsaved"]
        assert (new in Path(kept).read_text(), file.read_text()) == (True, fresh)
    assert len(list(file.parent.iterdir())) == 3


def test_fetching_again_keeps_no_copy_of_what_github_has(draft, user):
    file = Path(user.call("pending_review", "fetch").json["file"])
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"enc? 7", b"Which encoding?").replace(b"\n", b"\r\n"))
    assert user.call("pending_review", "update", file).json["edits"] == 1
    assert "unsaved" not in user.call("pending_review", "fetch").json and len(list(file.parent.iterdir())) == 1


@pytest.mark.parametrize(("key", "said"), [("deleted", 'spelled "delete"'), ("remove", "is not one of")])
def test_a_key_that_would_be_passed_over_stops_the_submission(github, draft, user, key, said):
    file = Path(user.call("pending_review", "fetch").json["file"])
    file.write_text(file.read_text().replace('"delete": false', f'"{key}": true'))
    result = user.call("pending_review", "update", file, "--submit", "comment")
    assert (result.outcome, github.writes) == ((2, "bad_input"), []) and said in result.json["message"]
