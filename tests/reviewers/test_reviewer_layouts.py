"""Each bot's layouts, old and new."""

import pytest
from layouts import BODIES, FIX, NOTICES, SOURCERY_REMARK, THREADS, TITLE, WHY, fold, rabbit_finding, rabbit_summary
from pages import HEAD, Page

from sweeploop import reviewers


def crlf(text):
    return text.replace("\n", "\r\n")


def names(rows):
    return [f"{row[0]}-{number}" for number, row in enumerate(rows)]


@pytest.mark.parametrize(("bot", "text", "severity"), THREADS, ids=names(THREADS))
def test_a_thread_is_reduced_to_its_title_reason_and_severity(bot, text, severity):
    page = Page(bot)
    page.thread(text)
    page.thread(crlf(text))
    assert [(f.title, f.body, f.severity) for f in page.findings] == [(TITLE, WHY, severity)] * 2
    assert page.findings[0].original == text


@pytest.mark.parametrize(("bot", "where", "text", "severity"), BODIES, ids=names(BODIES))
def test_a_finding_without_a_thread_is_found_and_placed(bot, where, text, severity):
    for spelling in (text, crlf(text)):
        page = Page(bot)
        getattr(page, where)(spelling)
        found = [(f.title, f.body, f.severity, f.path, f.line) for f in page.findings]
        assert found == [(TITLE, WHY, severity, "shop/cart.py", 8)]
        assert page.warnings == [] and page.state != "clean"


@pytest.mark.parametrize(("bot", "where", "text", "state"), NOTICES, ids=names(NOTICES))
def test_a_notice_gives_a_state_and_no_finding(bot, where, text, state):
    page = Page(bot)
    getattr(page, where)(crlf(text))
    assert (page.state, page.findings, page.warnings) == (state, [], [])
    assert page.progress().reason or state not in ("quota", "skipped", "failed", "paused")


def test_every_known_bot_has_a_thread_among_the_layouts():
    assert {bot for bot, _, _ in THREADS} >= set(reviewers.NAMES)


def test_sourcerys_general_remarks_are_findings_without_a_place():
    page = Page("sourcery")
    page.review(SOURCERY_REMARK)
    assert [(f.title, f.body, f.path) for f in page.findings] == [(TITLE, WHY, None)]


def test_qodos_classic_guide_lists_its_focus_areas():
    page = Page("qodo")
    area = f"<details><summary><a href='x'><strong>{TITLE}</strong></a>\n\n{WHY}\n</summary>\n</details>"
    page.comment(f"## PR Reviewer Guide\n<tr><td><strong>Recommended focus areas for review</strong>\n\n{area}</td>")
    assert [(f.title, f.body) for f in page.findings] == [(TITLE, WHY)]


@pytest.mark.parametrize(
    ("wording", "seconds"),
    [
        ("Please wait **3 minutes and 5 seconds** before asking again.", 185),
        ("**Next review available in:** **41 minutes**", 2460),
        ("In the past 7 days you used it all. Your next review will be available in 1 hour, 2 minutes.", 3720),
    ],
)
def test_a_cooldown_is_counted_from_the_last_edit(wording, seconds):
    page = Page("coderabbit")
    page.comment(rabbit_summary("rate limited", f"## Review limit reached\n\n{wording}"), at=500, edited=1500)
    assert page.progress().retry_at == 1500 + seconds


def test_a_patch_is_given_once_unless_the_diff_says_more():
    def read(added):
        page = Page("coderabbit")
        diff = fold("Proposed fix", f"```diff\n-    cursor = db.cursor()\n{added}\n```")
        page.thread(rabbit_finding(why=f"{WHY}\n\n{diff}\n{fold('📝 Committable suggestion', FIX)}"))
        return page.findings[0]

    same = read("+    with db.cursor() as cursor:")
    assert (same.body, same.suggestion) == (WHY, "    with db.cursor() as cursor:")
    assert "+import contextlib" in read("+import contextlib\n+    with db.cursor() as cursor:").body


def test_an_empty_suggestion_proposes_deleting_the_lines():
    page = Page("copilot")
    page.thread("This import is unused.\n```suggestion\n\n```")
    page.thread("This import is unused.")
    assert [finding.suggestion for finding in page.findings] == ["", None]


def test_code_and_type_names_in_a_finding_are_left_alone():
    page = Page("coderabbit")
    why = "A List<String> lands in `<details>`:\n\n```html\n<!-- note -->\n\n\n</details> &amp;\n> x\n```"
    page.thread(rabbit_finding(why=why))
    assert page.findings[0].body == why


def test_a_grade_is_read_only_where_the_bot_puts_it():
    for bot in reviewers.NAMES:
        page = Page(bot)
        page.thread("Rename it. The docs say P0: 🔴 _Critical_, and ![high](https://a.test/1) is their badge.")
        assert page.findings[0].severity == "unknown"


LONG = "The pooled cursor, e.g. in `load(a, b)`, " + "is opened and " * 7 + "left open"


@pytest.mark.parametrize(
    ("text", "title", "body"),
    [
        (f"{LONG} {'again and ' * 4}again. Close it.", f"{LONG} {'again and ' * 4}again", "Close it."),
        (f"{LONG}; {'that is bad, ' * 6}really.", f"{LONG}…", f"…{'that is bad, ' * 6}really."),
        (f"{LONG} `{'db, ' * 20}` twice.", f"{LONG}…", f"…`{'db, ' * 20}` twice."),
        ("Close it like this:\n```py\nclose()\n```", "Close it like this", "```py\nclose()\n```"),
        ("The cursor is\nnever closed.", "The cursor is…", "…never closed."),
        (f"**{TITLE}**\n\n{TITLE}. {WHY}", TITLE, WHY),
        (f"**{TITLE}**\n\n{TITLE} before the commit.", TITLE, f"{TITLE} before the commit."),
        (
            f"Use `**kwargs`, as [**the guide**](/g?{'a=1&' * 60}) says. Soon.",
            "Use `**kwargs`, as the guide says",
            "Soon.",
        ),
    ],
)
def test_a_title_is_said_once_and_no_word_is_lost(text, title, body):
    page = Page("copilot")
    page.thread(text)
    assert [(finding.title, finding.body) for finding in page.findings] == [(title, body)]


def test_a_tag_that_a_sentence_is_about_stays_in_it():
    page = Page("coderabbit")
    why = "The comment opens <summary> twice, in a <div>."
    page.thread(rabbit_finding(why=f"{why} <b>Drop</b> one."))
    assert page.findings[0].body == f"{why} Drop one."


def test_coderabbits_analysis_hides_neither_the_title_nor_the_other_places():
    page = Page("coderabbit")
    analysis = fold("🧩 Analysis chain", "**Check it.**\n\nAlso applies to: 41-43")
    page.thread(f"_💡 Verification agent_\n\n{analysis}\nNow the callers:\n\n**{TITLE}.**\n\n{WHY}")
    assert page.findings[0].title == TITLE and page.findings[0].body.endswith("Also applies to: 41-43")


@pytest.mark.parametrize("text", ["High load breaks it.", "**Error** handling is missing.", "Low-level calls leak."])
def test_a_word_in_a_sentence_is_no_severity_mark(text):
    page = Page("lintling")
    page.thread(text)
    assert page.findings[0].severity == "unknown" and page.findings[0].title[:3] in text[:5]


def test_a_tag_whose_title_holds_backticks_is_markup():
    page = Page("seer")
    page.thread(f"**Bug:** {TITLE}.\n\n" + fold('<b title="Reference ID: `12`">Suggested Fix</b>', "Use `with`."))
    assert page.findings[0].body == "Suggested Fix:\n\nUse `with`."


def test_greptiles_summary_is_read_in_the_description_too():
    page = Page("greptile")
    summary = f"Adds a cart.\n<!-- greptile_comment -->\n<sub>Last reviewed commit: {HEAD[:7]}</sub>"
    page.pr = page.pr._replace(pull=page.pr.pull._replace(body=summary))
    assert page.state == "reviewed"
