"""Seeded properties: any text is read without a crash, in linear work, and without losing a finding."""

import random
import re
import signal
import sys

import pytest
from layouts import BODIES, NOTICES, THREADS, fold, quoted, rabbit_finding, rabbit_review, rabbit_section
from pages import Page

from sweeploop import markdown, reviewers
from sweeploop.model import SEVERITIES

BOTS = [*reviewers.NAMES, "lintling"]
SCRAPS = [
    "<details>",
    "<summary>",
    "</summary>",
    "</details>",
    "```",
    "`",
    "<!--",
    "-->",
    "\n",
    "\n> ",
    "**",
    "\r",
    "\0",
]
SCRAPS += ["9" * 5000, "(", "[", "|", "\n- ", "\n1. ", "🔴", "&#0;", "\n---\n", "²"]


def texts_of(bot):
    return [row[-2] for row in (*THREADS, *BODIES, *NOTICES) if row[0] == bot]


def damaged(rng, text):
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(text))
        text = text[:start] + rng.choice(SCRAPS) + text[start + rng.choice([0, 0, 3, 40, 400]) :]
    return text


@pytest.mark.parametrize("bot", BOTS)
def test_a_damaged_comment_is_still_read(bot):
    rng = random.Random(bot)
    for _ in range(25):
        page, text = Page(bot), damaged(rng, rng.choice(texts_of(bot)))
        page.thread(text, page.review(text))
        page.comment(text)
        page.check(f"{bot} Code Review", "neutral", text)
        found = reviewers.findings(page.reviewer, page.pr)
        assert found[0].thread and len({finding.id for finding in found}) == len(found)
        assert all(f.title and f.severity in SEVERITIES and re.fullmatch("[0-9a-f]{8}", f.id) for f in found)
        assert reviewers.progress(page.reviewer, page.pr, lambda: 0.0).has_reviewed


def test_pieces_add_up_to_the_text_and_masks_keep_its_length():
    rng = random.Random(1)
    for _ in range(1000):
        text = "".join(rng.choices([*SCRAPS[:11], "~~~", "\\", "a", " "], k=rng.randint(0, 20)))
        assert "".join(part for _, part in markdown.pieces(text)) == text
        assert len(markdown.mask(text)) == len(text)


def test_findings_that_quote_the_layout_are_all_found_in_their_places():
    rng = random.Random(2)
    quotes = [
        "It prints `</details>` and `<!--`.",
        "```md\n</details>\n\n---\n\n`1-2`: **Not a finding.**\n```",
        "````\n```\n<details><summary>Nitpick comments (9)</summary>\n````",
        "404: that is what it returns.",
        fold("Proposed fix", "`3-4`: _also_ here"),
        "It says Review rate limited. No actionable comments were generated.",
    ]
    for _ in range(40):
        lines = rng.sample(range(1, 999), rng.randint(1, 5))
        items = [(line, rabbit_finding("Check it", "\n\n".join(rng.sample(quotes, 2)))) for line in lines]
        section = rabbit_section("Outside diff range comments", *items)
        page = Page("coderabbit")
        page.review(rabbit_review(rng.choice([str, quoted])(section)))
        assert ([finding.line for finding in page.findings], page.warnings, page.state) == (lines, [], "reviewed")


def calls_to_read(bot, text):
    page, calls = Page(bot), []
    page.thread(text, page.review(text))
    markdown.pieces.cache_clear()
    sys.setprofile(lambda *_: calls.append(None))
    try:
        reviewers.findings(page.reviewer, page.pr)
    finally:
        sys.setprofile(None)
    return len(calls)


@pytest.mark.parametrize("bot", BOTS)
def test_four_times_the_text_is_about_four_times_the_work(bot):
    longest = max(texts_of(bot), key=len)
    for unit in ("<details><summary>Nitpick comments (1)</summary>`a`\n", "` <!-- ``\n", longest + "\n"):
        small, large = (calls_to_read(bot, longest + "\n" + unit * times) for times in (5, 20))
        assert large <= 5 * small


@pytest.fixture
def cpu_limit():
    """Calls do not show the work inside a regular expression, so this ends a test that spins in one.

    It is no benchmark: linear reading takes a small part of it, and quadratic several times as much.
    """
    if not hasattr(signal, "setitimer"):
        pytest.skip("this platform cannot limit CPU time")
    before = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("reading is worse than linear"))
    yield lambda: signal.setitimer(signal.ITIMER_VIRTUAL, 3)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, before)


@pytest.mark.parametrize("bot", BOTS)
def test_no_regular_expression_is_quadratic_in_a_long_run(bot, cpu_limit):
    """Digits are word characters too, so they follow each layout of a review."""
    reviews = [*BODIES, *(row for row in NOTICES if row[-1] in ("reviewed", "clean"))]
    layouts = {row[-2][:20]: row[-2] for row in reviews if row[0] == bot}
    digits = "\n\n" + "1" * 40_000
    others = "".join(f"\n\nSo {mark * 20_000}." for mark in " *|")
    page = Page(bot)
    for layout in layouts.values():
        page.review(layout + digits)
    page.comment(max(texts_of(bot), key=len) + others)
    page.thread(texts_of(bot)[0] + digits + others)
    cpu_limit()
    assert page.findings[0].thread
