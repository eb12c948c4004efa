"""A comment in no known layout is put before the agent if it may hold findings, and only then."""

import pytest
from pages import OLD, PERSON, PUSHED, Page

from sweeploop import reviewers
from sweeploop.model import Check

FINISHED = "**Claude finished @maria's task in 1m** —— [View job](https://a.test/1)\n\n---\n"
REVIEWS = [
    "## Code review\n\n1. `shop/cart.py:8` leaks the cursor.",
    "**PR Review: deploy script**\n\nThe cursor is never closed when the query fails, so the pool runs dry.",
    "Test coverage misses the leak in shop/cart.py, line 8.",
    "| File | Line | Problem |\n|---|---|---|\n| `shop/cart.py` | 8 | It leaks |",
    "## Ideas\n\n- [Close it](https://a.test/pull/7/files#diff-0aR8-R8)",
    "<details><summary><b>Code Review</b></summary>\n\n`load` leaks its cursor.\n</details>",
    "## 代码 review\n\n查询失败时游标不会被关闭，连接池最终会被耗尽，请修复这个问题。",
    "## 审查结果\n\n1. load_cart 函数在查询失败时不会关闭游标，连接池最终会被耗尽。",
    "**Ergebnis**\n\nIn `loadCart` bleibt der Cursor offen, sobald die Abfrage einmal fehlschlägt.",
    "## Overview\n\nAdds a cart.\n\n## Potential bugs\n\nThe cursor is never closed.",
    "### 🤖 Analysis\n\n**Critical:** the cursor is never closed.",
    "## The scan found 2 issues\n\n| What |\n|---|\n| Leak |\n| Race |",
    "## Report\n\n| Severity | What |\n|---|---|\n| High | It leaks |",
]
NEWS = [
    "## Coverage report\n\n| File | Missing |\n|---|---|\n| `shop/cart.py` | shop/cart.py#L8 |",
    "## [Codecov](https://a.test) Report\n\n- `shop/cart.py:8` is not covered by tests. Please review.",
    "### ✅ Deploy Preview ready!\n\nBuilt `shop/cart.py` at https://app.test:8080, and ready for review.",
    "# Dependency Review\n\nNo vulnerabilities or license issues were found in any of the changed `lockfiles`.",
    "The build timed out in `make test`. See the log for what went on, and run the job again.",
    "## Test Results\n\n1 failed:\n\n```\nshop/cart.py:8: AssertionError\n```",
    "Thanks for your first pull request! A maintainer will review it within a week or two, we hope.",
    "Your branch is live at http://pr-7.staging.acme.test:8080",
    "This change makes the next release a **major** one.",
    "🚀 Staging\n\nThe branch `new_cart` was deployed a minute ago, and will be removed in a week.",
    "This pull request has had no review activity for a month.\n\nIt will be closed in a week unless you push to it.",
    "### Findings\n\nFixed `shop/cart.py:8`.\n<!-- sweeploop:answer:v1 {} -->",
]


def present(page):
    return [reviewer.name for reviewer in reviewers.present(page.pr, {})]


@pytest.mark.parametrize("text", REVIEWS)
@pytest.mark.parametrize("bot", ["github-actions", "claude", "qodo"])
def test_a_review_in_a_plain_comment_makes_its_bot_a_reviewer_and_waits_to_be_read(bot, text):
    page = Page(bot)
    page.comment(text.replace("\n", "\r\n"))
    assert (present(page), len(page.warnings), page.state, page.progress().in_prose) == ([bot], 1, "unknown", True)


@pytest.mark.parametrize("text", NEWS)
def test_other_news_from_a_workflow_blocks_nothing_even_if_it_reviews_too(text):
    page = Page("github-actions")
    page.comment(text)
    assert present(page) == []
    page.thread("It leaks.")
    assert (page.warnings, page.state) == ([], "reviewed")


def test_any_new_sentence_from_a_known_reviewer_is_shown_but_is_not_its_review():
    page = Page("sourcery")
    page.comment("The pool will run dry whenever a query fails, since nothing closes the cursor.")
    assert (len(page.warnings), page.state) == (1, "none")


@pytest.mark.parametrize("where", ["comment", "review"])
@pytest.mark.parametrize(
    ("why", "state"), [("Your team has spent all of its credits", "quota"), ("We could not run this review", "failed")]
)
def test_what_may_be_a_refusal_never_counts_as_a_review(where, why, state):
    page = Page("greptile")
    getattr(page, where)(f"## Review unavailable\n\n{why}, so nothing at all was read today.")
    assert (page.state, page.progress().in_prose, len(page.warnings)) == (state, False, 1)


@pytest.mark.parametrize(
    ("before", "reply", "warns"),
    [
        ("@coderabbitai is it all done?", "Not yet: `shop/cart.py:8` still leaks.", True),
        ("@coderabbitai is it all done?", "- **High**: the cursor leaks.", True),
        ("@coderabbitai is it all done?", "Yes, all of the points that I raised have been dealt with.", False),
        ("Fixed.\n<!-- sweeploop:answer:v1 {} -->", "Thanks, `shop/cart.py:8` is right now.", False),
    ],
)
def test_a_reviewers_reply_to_a_person_is_shown_if_it_points_to_code_but_is_no_review(before, reply, warns):
    page = Page("coderabbit")
    page.comment(before, by=PERSON)
    page.comment(f"<!-- This is an auto-generated reply by CodeRabbit -->\n{reply}")
    assert (len(page.warnings), page.state) == (warns, "none")


def test_a_coding_agents_report_is_no_review():
    page = Page("bugbot")
    page.comment("I changed `shop/cart.py:8`, as you wished.")
    page.comment("@cursor tidy up", by=PERSON)
    page.comment("## Review feedback addressed\n\nSee `shop/cart.py:8`.")
    assert present(page) == []


def test_a_review_on_a_coding_agents_login_needs_no_lines_if_it_grades_its_findings():
    page = Page("codex")
    page.comment("### Review findings\n\n- [P1] The cursor is never closed.")
    assert len(page.warnings) == 1


@pytest.mark.parametrize("limit", ["you have used all 50 reviews this month", "20 reviews per week"])
def test_a_limit_by_the_week_or_month_is_a_quota(limit):
    page = Page("sourcery")
    page.comment(f"Rate limit exceeded: {limit}.")
    assert page.state == "quota"


@pytest.mark.parametrize(
    "text",
    [
        "**Severity**: critical\n\nClose it",
        "Priority: P0 | Category: Leaks\n\nClose it",
        "🔴 **Critical Issue**: Close it",
        "**P0 – Close it**",
        "(P0) Close it",
        "`P0` Close it",
        "<b>Critical</b>: Close it",
        "[Leak][Critical] Close it",
        "**Bug (critical):** Close it",
        "> [!CAUTION]\n> **Critical:** Close it",
    ],
)
def test_an_unknown_bots_label_grades_its_finding_and_stays_out_of_the_title(text):
    found = reviewers.named("lintling[bot]", {}).adapter.thread(text)
    assert (found.severity, found.title) == ("critical", "Close it")


def test_whatever_claudes_action_answers_to_a_request_for_a_review_is_that_review():
    page = Page("claude")
    page.comment("@claude rename it", by=PERSON)
    page.comment(f"{FINISHED}Renamed `shop/cart.py:8`.")
    assert (page.state, page.warnings) == ("none", [])
    page.comment("@claude review", by=PERSON)
    page.comment("Claude Code is working… <img src='spinner.gif'>")
    assert page.state == "in_progress"
    page.pr = page.pr._replace(comments=page.pr.comments[:-1])
    page.comment(f"{FINISHED}All good.")
    assert (page.progress().in_prose, len(page.warnings)) == (True, 1)


def test_a_review_in_prose_that_began_before_the_push_is_about_the_earlier_head():
    page = Page("claude")
    page.comment(f"{FINISHED}### Code review\n\nAll good.", at=PUSHED - 60, edited=PUSHED + 60)
    assert (page.state, len(page.warnings)) == ("stale", 1)


def test_new_text_at_the_end_of_a_long_comment_is_a_new_warning():
    def warning(ending):
        page = Page("github-actions")
        page.comment("## Code review\n\n" + "This part is fine. " * 400 + ending)
        return page.warnings[0].id

    assert warning("That is all.") != warning("But the pool runs dry.")


def test_amazon_qs_prose_is_a_cover_note_beside_threads_and_is_read_without_them():
    page = Page("amazonq")
    page.thread(":warning: **Leak**: It leaks.", page.review("## Review Summary\n\nOne defect.", OLD))
    assert not page.warnings
    page.review("No blocking defects.\n\n---\nYou can now have the agent implement changes.")
    assert ([warning.body for warning in page.warnings], page.progress().in_prose) == (["No blocking defects."], True)


def test_a_strangers_review_that_grades_a_defect_is_no_cover_note():
    page = Page("github-actions")
    page.thread("It leaks.", page.review("One remark.\n\n**Critical:** the migration drops a table."))
    assert len(page.warnings) == 1


def test_describing_a_workflow_as_a_reviewer_does_not_hide_the_builds_checks():
    bots = {"mine": {"login": "github-actions"}, "lintling": {}}
    owned = [reviewers.owns_check(Check("tests", app, "failure"), bots) for app in ("github-actions", "lintling")]
    assert owned == [False, True]


def test_a_described_trigger_is_a_request_even_if_it_is_written_as_code():
    page = Page("lintling", {"lintling": {"trigger": "`lint now`"}})
    assert page.reviewer.is_asked_by(page.comment("`lint now`", by=PERSON))


def test_an_entry_with_a_known_bots_login_takes_that_bots_place():
    page = Page("codeant")
    page.thread("It leaks.")
    (reviewer,) = reviewers.present(page.pr, {"ant": {"login": "codeant-ai"}})
    assert (reviewer.name, reviewer.trigger) == ("ant", "@codeant-ai: review")


@pytest.mark.parametrize(
    ("bot", "opening"),
    [
        ("claude", "## Missing size limit when loading orders"),
        ("claude", "This PR adds an invoice preview."),
        ("github-actions", "Two things to fix before this is deployed:"),
        ("github-actions", "It looks fine, but test coverage is thin and there is one bug."),
    ],
)
def test_a_review_is_not_taken_for_other_news_by_a_word_of_its_first_line(bot, opening):
    page = Page(bot)
    page.comment(f"{opening}\n\n- `shop/cart.py:8` leaks the cursor.")
    assert (present(page), len(page.warnings)) == ([bot], 1)


@pytest.mark.parametrize(
    "opening", ["Thanks for your contribution! A maintainer will review it soon.", "The docs are ready to review"]
)
def test_a_greeting_that_promises_a_review_is_none(opening):
    page = Page("github-actions")
    page.comment(f"{opening}\n\nPlease make sure that you have read the contributing guide and signed the agreement.")
    assert present(page) == []


@pytest.mark.parametrize(
    "body",
    [
        "## Code Review\n\nSQL injection in the order lookup.",
        "## AI Code Review\n\n| Severity | Issue |\n|---|---|\n| High | The key is not bound |",
        "## Gemini analysis\n\nThe lookup in shop/cart.py puts the key into the statement unbound.",
        "## 代码审查\n\n`shop/cart.py` 中的查询没有绑定参数，可能导致注入攻击，请修改。",
    ],
)
def test_a_workflows_short_or_foreign_review_is_put_before_the_agent(body):
    page = Page("github-actions")
    page.pr = page.pr._replace(files=("shop/cart.py",))
    page.comment(body)
    assert len(page.warnings) == 1
