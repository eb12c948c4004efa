"""The Markdown reader tells a writer's own words from code and from what others said."""

import pytest

from sweeploop import markdown


@pytest.mark.parametrize(
    "disowned",
    [
        "> won't fix",
        "```\nwon't fix\n```",
        "~~~text\nwon't fix\n~~~",
        "````\n```\nwon't fix\n```\n````",
        "`won't fix`",
        "<!-- won't fix -->",
        "~~won't fix~~",
        "~~Fine,\nwon't fix~~",
        "~won't fix~",
        "<del>won't fix</del>",
        "<S>won't fix</S>",
        "<blockquote>\n<s>no</s> won't fix\n</blockquote>",
        '"won\'t fix"',
        "“won't fix”",
        "‘won’t fix’",
        "'won't fix'",
        "„won't fix“",
        "«won't fix»",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_quoted_hidden_and_struck_out_words_are_not_the_writers(disowned, line_end):
    text = f"Before.\n{disowned}\nAfter.".replace("\n", line_end)
    assert markdown.own_words(text).split() == ["Before.", "After."]


@pytest.mark.parametrize(
    "text", ["It's the users' call, we won't fix it", "Takes ~5 ms or ~9 ms", "See ~/a and ~/b", "a > b"]
)
def test_apostrophes_and_tildes_alone_disown_nothing(text):
    assert markdown.own_words(text) == text


def test_code_blocks_are_read_in_either_fence_and_inside_quotations_and_lists():
    text = "~~~Diff\n-a\n~~~\n\n> ```suggestion\n> > b\n> ```\n\n- ```py\n  c\n  ```\n\n```\nopen"
    assert markdown.blocks(text) == [("diff", "-a"), ("suggestion", "> b"), ("py", "c"), ("", "open")]
