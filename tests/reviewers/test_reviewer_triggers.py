"""Nothing that we post wakes a bot, pings a person or forges a marker."""

import random
import re

import pytest

from sweeploop import reviewers
from sweeploop.reviewers import defuse, mute, trigger_in
from sweeploop.reviewers.triggers import JOINER

TRIGGERS = [trigger for name in reviewers.NAMES if (trigger := reviewers.named(name, {}).trigger)]
WAKERS = [*TRIGGERS, "@copilot", "@Cursor", "cursor review", "@coderabbitai resume", "/qodo", "<!--"]


@pytest.mark.parametrize("frame", ["{}", "`{}`", "```\n{}\n```", "<!-- {} -->", "x{}"])
def test_no_bots_phrase_survives_in_prose_in_code_or_hidden(frame):
    for waker in WAKERS if frame != "x{}" else TRIGGERS:
        assert waker not in defuse(frame.format(waker))


@pytest.mark.parametrize(
    ("text", "live"),
    [
        ("Ask @maria or @acme/core.", r"@\w"),
        ("&#64;maria", "&#"),
        ("Done.\n  /lgtm", r"/lgtm"),
        ("Qodo, apply it", r"(?i)^qodo"),
        ("<img src=x> </details>", r"<[a-z/]"),
        ("@\u200bmaria", r"@\u200b?\w"),
        ("a ` b\nc ` @maria ` d", r"@\w"),
        ("| `a | @maria` |", r"@\w"),
        ("    ```\n@maria\n    ```", r"@\w"),
    ],
)
def test_mentions_commands_and_html_are_dead_wherever_github_might_see_prose(text, live):
    assert not re.search(live, defuse(text))


def test_code_addresses_and_paths_can_still_be_copied():
    text = "Use `@property` on `List<T>` if a < b; mail dev@example.test.\n/usr/bin/env\n```py\n@cache\nx = '<b>'\n```"
    assert defuse(text) == text


def test_a_fence_cannot_swallow_what_is_posted_around_it():
    assert defuse("```\n@maria") == "\n```\n@maria\n```"


def test_the_trigger_of_a_described_bot_is_defused_too():
    assert "lint now" not in mute("Say lint now.", {"lint": {"trigger": "lint now"}})


def test_any_mixture_reads_the_same_and_holds_no_trigger():
    rng = random.Random(4)
    parts = [*WAKERS, "`", "``", "\n", " ", "\n```\n", "-->", "@maria", "<b>", "\\", "|", "word"]
    for _ in range(500):
        text = "".join(rng.choices(parts, k=rng.randint(1, 12)))
        safe = defuse(text)
        assert trigger_in(safe, {}) is None and "<!--" not in safe, text
        assert text in safe.replace(JOINER, "") and defuse(safe) == safe, text


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("gh pr comment 7 --body '@Codex  review'", "@Codex  review"),
        (r'gh api x -f body="Done.\nbugbot run"', "bugbot run"),
        ("gh pr edit 7 --add-reviewer @copilot", "--add-reviewer @copilot"),
        ("gh api repos/acme/widgets/pulls/7/reviews && cat docs/review", None),
        ("git commit -m 'Address the codex review'", None),
    ],
)
def test_a_trigger_is_found_in_a_command(command, found):
    assert trigger_in(command, {}) == found


@pytest.mark.parametrize(("name", "phrase"), [("augment", "auggie review"), ("amazonq", "/q review")])
def test_a_bot_that_ignores_mentions_is_asked_in_its_own_words(name, phrase):
    assert reviewers.named(name, {}).trigger == phrase
