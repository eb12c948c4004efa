"""The hidden first line of what we post, by which any machine recognises earlier work.

    <!-- sweeploop:KIND:v1 {json} -->

Only the very start of a comment is read, so quoting one of ours forges nothing.
"""

from __future__ import annotations

import json
import re

from sweeploop.errors import UsageError
from sweeploop.model import Comment, Json

VERSION = 1
SIGNATURE = "<sub>Written by an AI agent, through sweeploop.</sub>"


def write(kind: str, data: Json) -> str:
    # Escaped so that no value can end the HTML comment, or hold a mention or a slash command.
    compact = json.dumps(data, separators=(",", ":"))
    text = re.sub(r"[>@/]|-(?=-)", lambda found: f"\\u{ord(found[0]):04x}", compact)
    return f"<!-- sweeploop:{kind}:v{VERSION} {text} -->"


def kind_of(comment: Comment) -> str | None:
    found = re.match(r"\s*<!-- sweeploop:(\w+):v\d", comment.body)
    return found[1] if found else None


def read(comment: Comment, kind: str) -> Json | None:
    """The marker's data, or None if the comment has no marker of this kind."""
    if kind_of(comment) != kind:
        return None
    found = re.match(rf"\s*<!-- sweeploop:\w+:v{VERSION} (\{{[^>]*\}}) -->", comment.body)
    if found is None:
        raise damaged(comment)
    try:
        return dict(json.loads(found[1]))
    except (ValueError, RecursionError) as error:
        raise damaged(comment) from error


def damaged(comment: Comment) -> UsageError:
    return UsageError(
        "bad_marker",
        f"The hidden marker in {comment.url} cannot be read, so earlier work cannot be counted.",
        "If a newer sweeploop wrote it, upgrade. If it was edited by hand, delete that comment.",
        nothing_was="changed",
    )


def visible(comment: Comment) -> str:
    """One of our comments, without marker and signature."""
    return comment.body.partition("-->")[2].replace(SIGNATURE, "").strip()
