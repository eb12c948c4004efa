"""Clean needs evidence from that bot about this head."""

import pytest
from layouts import (
    codex_clean,
    codex_finding,
    codex_review,
    codex_status,
    rabbit_finding,
    rabbit_range,
    rabbit_reply,
    rabbit_review,
    rabbit_summary,
)
from pages import HEAD, OLD, PERSON, PUSHED, Page

from sweeploop.model import Author

QUOTA = "You have reached your Codex usage limits."


def cooldown(commit):
    return rabbit_summary("rate limited", f"Next review available in 10 minutes.\n\n{rabbit_range(commit)}")


def test_silence_is_no_state():
    assert Page("codex").progress()[:2] == ("none", 0)


def test_a_review_of_an_earlier_commit_is_stale_however_late_it_came():
    page = Page("codex")
    page.review(codex_review(OLD), HEAD, at=PUSHED + 50)  # GitHub moved the review's own commit forward
    assert page.progress()[:2] == ("stale", PUSHED + 50)


@pytest.mark.parametrize(
    ("at", "since", "state"),
    [(PUSHED - 1, PUSHED, "stale"), (PUSHED, PUSHED, "clean"), (PUSHED + 1, PUSHED, "clean"), (PUSHED, None, "stale")],
)
def test_a_signal_that_names_no_commit_is_dated_by_the_push(at, since, state):
    by_comment, by_thumb = Page("codex"), Page("codex")
    by_comment.comment(codex_clean(), at=at)
    by_thumb.react("THUMBS_UP", at=at)
    assert [page.progress(since=lambda: since).state for page in (by_comment, by_thumb)] == [state, state]


def test_a_thumbs_up_that_ends_a_slow_run_on_the_last_head_is_not_about_this_one():
    page = Page("codex")
    page.comment(codex_clean(OLD), at=PUSHED + 5)
    page.react("THUMBS_UP", at=PUSHED + 6)
    assert page.state == "stale"


def test_the_answer_to_a_request_from_before_the_push_is_not_about_this_head():
    page = Page("codex")
    page.comment("@codex review", by=PERSON, at=PUSHED - 60)
    page.react("THUMBS_UP", at=PUSHED + 30)
    assert page.state == "stale"
    page.comment("@codex review", by=PERSON)
    assert page.state == "stale"
    page.react("THUMBS_UP")
    assert page.state == "clean"


@pytest.mark.parametrize(("commit", "state"), [(OLD, "stale"), (HEAD, "reviewed")])
def test_the_push_is_not_looked_up_when_commits_decide(commit, state):
    page = Page("codex")
    page.comment("@codex review", by=PERSON, eyes=PUSHED + 11)
    page.review(codex_review(commit), commit)
    assert page.progress(since=lambda: pytest.fail("it costs a request")).state == state


def test_nobody_else_can_speak_for_the_bot():
    page = Page("codex")
    page.comment(codex_clean(HEAD), by=Author(page.bot.login))
    page.react("THUMBS_UP", by=PERSON)
    page.comment(f"### Summary\n\nThe test now expects:\n\n{codex_clean(HEAD)}")  # its coding agent
    assert page.state == "none"


def test_an_empty_review_on_the_new_head_is_not_a_review_of_it():
    page = Page("coderabbit")
    page.review(rabbit_review(commit=OLD), OLD)
    page.review("", state="APPROVED")
    assert page.state == "stale"


def test_the_last_runs_clean_sentence_is_not_about_the_head_that_an_edit_came_after():
    page = Page("coderabbit")
    page.comment(rabbit_summary(clean=OLD), at=500, edited=PUSHED + 30)
    assert page.state == "stale"


@pytest.mark.parametrize(
    ("bot", "name", "conclusion", "summary", "state"),
    [
        ("coderabbit", "CodeRabbit", "success", "Review completed", "none"),
        ("coderabbit", "CodeRabbit", "success", "Review rate limited", "rate_limited"),
        ("coderabbit", "CodeRabbit", None, "", "in_progress"),
        ("bugbot", "Cursor Bugbot", "success", "Bugbot completed review - no issues found!", "clean"),
        ("bugbot", "Cursor Bugbot", "neutral", "", "none"),
        ("bugbot", "Cursor Bugbot", "neutral", "The usage limit was reached.", "quota"),
        ("bugbot", "Cursor Bugbot", "neutral", "Bugbot run cancelled.", "failed"),
        ("bugbot", "Cursor Bugbot Autofix", None, "", "none"),
        ("greptile", "Greptile Review", "success", "9 files reviewed, 0 comments added.", "clean"),
        ("greptile", "Greptile Review", "failure", "", "failed"),
        ("claude", "Claude Code Review", "neutral", "Code review found no issues", "clean"),
        ("claude", "Claude Code Review", "neutral", "Code review timed out\n<!-- bughunter-severity: {} -->", "failed"),
        ("cubic", "cubic", "success", "AI review completed with 1 review. All reported issues addressed.", "reviewed"),
        ("cubic", "cubic", "neutral", "AI review line limit reached", "quota"),
        ("cubic", "cubic", "success", "2 existing issues remain and no new issues found", "reviewed"),
        (
            "bugbot",
            "Cursor Bugbot",
            "neutral",
            "Skipped this commit because no file changed since the last review",
            "reviewed",
        ),
        ("kilo", "Kilo Code Review", "success", "Kilo Code Review completed", "reviewed"),
        ("kilo", "Kilo Code Review", "action_required", "Your account is out of credits.", "quota"),
        ("seer", "Seer Code Review", "success", "", "clean"),
        ("sourcery", "Sourcery review", "success", "", "none"),
        ("devin", "Devin Review", "success", "Completed analysis in 2m", "reviewed"),
        ("cubic", "cubic · AI code reviewer", "success", "0 issues found", "clean"),
    ],
)
def test_a_check_counts_for_what_it_says_and_not_for_its_colour(bot, name, conclusion, summary, state):
    page = Page(bot)
    page.check(name, "success", "no issues found", app="github-actions")
    page.check(name, conclusion, summary)
    assert page.state == state


def test_a_neutral_check_that_counts_bugs_warns_until_their_threads_exist():
    page = Page("bugbot")
    page.check("Cursor Bugbot", "neutral", "Bugbot completed review and found 1 potential issue.")
    assert page.progress(after=2).state == "in_progress" and page.warnings
    page.thread("### It leaks")
    assert (page.progress(after=2).state, page.warnings) == ("reviewed", [])


def test_a_half_posted_review_is_waited_for_and_then_reported():
    page = Page("coderabbit")
    review = page.review(rabbit_review(posted=2))
    page.thread(rabbit_finding(), review)
    assert [page.progress(after).state for after in (2, 60)] == ["in_progress", "reviewed"] and page.warnings


def test_completed_is_clean_only_with_the_thumbs_up():
    page = Page("codex")
    page.comment(codex_status("Completed"))
    assert [page.progress(after).state for after in (2, 60)] == ["in_progress", "unknown"]
    page.react("THUMBS_UP")
    assert page.state == "clean"


def test_a_clean_headline_over_threads_is_a_review_with_findings():
    page = Page("gemini")
    page.thread(codex_finding(), page.review("## Code Review\n\nI have no further feedback."))
    assert page.state == "reviewed"


def test_eyes_mean_work_until_an_answer_follows_even_in_the_same_second():
    page = Page("codex")
    page.comment("@codex rename the module", by=PERSON, eyes=PUSHED + 11)
    assert page.state == "none"
    page.comment("@codex review", by=PERSON, eyes=PUSHED + 30)
    assert page.progress()[:2] == ("in_progress", PUSHED + 30)
    page.comment(QUOTA, at=PUSHED + 30)
    assert page.state == "quota"


def test_a_pending_request_means_work_until_the_head_is_reviewed():
    page = Page("copilot")
    page.review("Copilot encountered an error and was unable to review this pull request.")
    page.pr = page.pr._replace(requested=(page.bot,))
    assert page.state == "in_progress"
    page.review("## Pull request overview\n\nAdds a cart.")
    assert page.state == "reviewed"


def test_a_review_of_the_head_survives_whatever_a_second_request_gets():
    page = Page("coderabbit")
    page.review(rabbit_review())
    page.comment(rabbit_reply("✅ Actions performed", "Review triggered."))
    assert page.state == "clean"
    page.comment(cooldown(HEAD))
    assert page.progress()[:2] == ("clean", page.now)


@pytest.mark.parametrize(("pushed", "afterwards"), [(-10, "rate_limited"), (10, "stale")])
def test_a_cooldown_outlasts_a_push_and_once_over_stays_only_if_it_came_after_the_push(pushed, afterwards):
    page = Page("coderabbit")
    page.comment(cooldown(OLD))
    assert [page.progress(after, lambda: page.now + pushed).state for after in (599, 601)] == [
        "rate_limited",
        afterwards,
    ]


def test_a_refusal_without_a_time_keeps_the_stated_one_and_new_work_ends_it():
    page = Page("coderabbit")
    page.comment(cooldown(HEAD), at=1010)
    page.comment(rabbit_reply("⚠️ Action not completed", "Review rate limited."))
    assert page.progress().retry_at == 1610
    page.check("CodeRabbit", None)
    assert page.state == "in_progress"


def test_a_pause_and_a_shut_down_outlast_a_push_but_a_quota_does_not():
    paused, ended, spent = Page("coderabbit"), Page("gemini"), Page("codex")
    paused.comment(rabbit_summary("review paused", "## Reviews paused"), at=500)
    ended.comment("> [!CAUTION]\n> This version of Gemini Code Assist has been sunset.", at=500)
    ended.comment("/gemini review", by=PERSON, at=1010, eyes=1011)
    spent.comment(QUOTA, at=500)
    assert (paused.state, ended.state, spent.state) == ("paused", "skipped", "stale")


def test_codexs_empty_result_for_another_commit_does_not_make_this_run_clean():
    def state(result_of):
        page = Page("codex")
        page.comment(codex_status("Completed", found="false").replace(HEAD, result_of))
        return page.state

    assert (state(HEAD), state(OLD)) == ("clean", "unknown")


def test_cubic_is_not_clean_while_earlier_issues_remain():
    page = Page("cubic")
    page.review("**1 existing issue remains and no new issues found** across 2 files")
    assert page.state == "reviewed"


@pytest.mark.parametrize(("earlier", "state"), [(PUSHED - 120, "stale"), (PUSHED - 3600, "clean")])
def test_a_thumbs_up_may_answer_the_opening_or_the_push_before(earlier, state):
    page = Page("codex")
    page.react("THUMBS_UP", at=PUSHED + 30)
    assert page.progress(earlier=earlier).state == state


def test_a_thumbs_up_is_about_this_head_once_the_earlier_run_has_had_its_answer():
    page = Page("codex")
    page.review(codex_review(OLD), OLD, at=PUSHED - 60)
    page.react("THUMBS_UP", at=PUSHED + 30)
    assert page.progress(earlier=PUSHED - 120).state == "clean"


@pytest.mark.parametrize("answer", ["comment", "thumbs-up"])
def test_asking_again_does_not_claim_the_answer_to_the_request_before_the_push(answer):
    page = Page("codex")
    page.comment("@codex review", by=PERSON, at=PUSHED - 60)
    page.comment("@codex review", by=PERSON, at=PUSHED + 5)
    if answer == "comment":
        page.comment(codex_clean(), at=PUSHED + 30)
    else:
        page.react("THUMBS_UP", at=PUSHED + 30)
    assert page.state == "stale"
    page.comment(codex_clean(), at=PUSHED + 90)
    assert page.state == "clean"


def test_a_thumbs_up_does_not_end_a_run_that_still_shows_on_this_head():
    page = Page("codex")
    page.comment(codex_status("Running"))
    page.react("THUMBS_UP")
    assert page.state == "in_progress"


@pytest.mark.parametrize(
    ("notice", "remedy"),
    [
        ("Auto reviews are disabled on base/target branches other than the default branch.", "ask"),
        ("Draft detected.", "ask"),
        ("Too many files! Split it, then trigger a single review.", None),
    ],
)
def test_asking_helps_a_skip_only_if_the_notice_says_so_whatever_the_check_says(notice, remedy):
    page = Page("coderabbit")
    page.comment(rabbit_summary("skip review", f"## Review skipped\n\n{notice}"))
    page.check("CodeRabbit", "success", "Review skipped")
    assert (page.state, page.progress().remedy) == ("skipped", remedy)
