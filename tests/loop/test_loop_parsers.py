"""The loop's small parsers, by example and on seeded random input."""

import contextlib
import difflib
import random

import pytest

from sweeploop import locate, patches
from sweeploop.errors import UsageError
from sweeploop.loop.actions import replies_file
from sweeploop.loop.state import markers
from sweeploop.model import Author, Comment
from sweeploop.reviewers import declines

PIECES = [
    "--- ",
    "+++ ",
    "@@ -1,2 +1 @@",
    "\n",
    "\r\n",
    '"',
    "\\",
    "|",
    "*",
    ":",
    "~",
    "-->",
    "@",
    "é",
    "`",
    "a/b",
    " ",
]


def noise(seed):
    rng = random.Random(seed)
    return "".join(rng.choices(PIECES, k=rng.randrange(40)))


@pytest.mark.parametrize(
    "reply",
    [
        "Won't fix.",
        "wontfix",
        "We won’t fix this: the key is ours.",
        "This is by design, see the ADR.",
        "**False positive**: it is checked above.",
        "Thanks. This is intentional and only runs on trusted input.",
        "Not a bug.",
        "Good catch, but this is intentional.",
        "Working as intended - the caller validates it.",
        "This won't be fixed.",
        "The fallback is deliberate, since old files need it.",
    ],
)
def test_saying_so_declines(reply):
    assert declines.declines(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "This is not by design.",
        "Is this intentional?",
        "I don't think this is a false positive.",
        "That won't fix the race.",
        "> Won't fix\n\nI disagree.",
        "It looks intentional, but please fix it anyway.",
        'Someone said "won\'t fix" on the last one.',
        "If it is by design, add a comment.",
        "This was unintentional.",
        "Will fix.",
        "I thought this was by design, but it is a bug.",
        "Looked like a false positive at first, but I reproduced it.",
        "The card gets declined when this happens.",
        "A deliberate injection gets through here.",
        "Anyone can trigger this on purpose.",
        "Is this by design or an oversight",
        "The bot says won't fix but I disagree",
        "Checking with the team that this is intentional.",
    ],
)
def test_any_other_reply_declines_nothing(reply):
    assert not declines.declines(reply)


def test_a_marker_carries_any_text_and_shows_none_of_it():
    for seed in range(300):
        data = {"reason": noise(seed)}
        marker = markers.write("answer", data)
        assert marker.count("--") == 2 and "@" not in marker
        assert markers.read(Comment(1, Author("a"), f"{marker}\ntext"), "answer") == data


def test_a_parsed_diff_rebuilds_the_new_file_and_follows_every_kept_line():
    for seed in range(300):
        rng = random.Random(seed)
        old, new = (
            [rng.choice(["a", "b", "-- c", "++ d", "", "@@ e"]) for _ in range(rng.randrange(12))] for _ in "on"
        )
        diff = difflib.unified_diff(old, new, "a/f", "b/f", n=rng.randrange(3), lineterm="")
        for patch in patches.parse("\n".join(diff)):
            rebuilt = list(old)
            for change in patch.changes[::-1]:
                rebuilt[change.old_start - 1 : change.old_start - 1 + len(change.removed)] = change.added
            followed = [(text, *patch.follow(line)) for line, text in enumerate(old, 1)]
            assert rebuilt == new and all(new[line - 1] == text for text, line, kept in followed if kept)


def test_noise_crashes_no_parser():
    for seed in range(2000):
        text = noise(seed)
        assert all(patch.path is not None for patch in patches.parse(text))
        assert not declines.declines(text) and locate.from_url(text) is None
        with contextlib.suppress(UsageError):
            assert replies_file.read(text, "fixed")
