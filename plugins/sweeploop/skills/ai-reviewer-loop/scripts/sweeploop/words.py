"""Small helpers for the sentences that we print and post."""

from __future__ import annotations

import re


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def one_line(text: str, width: int = 200) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= width else flat[: width - 1].rstrip() + "…"


def printable(text: str) -> str:
    """Without control characters, by which a comment could drive a terminal or reorder a line."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "", text)


def listing(items: list[str], most: int = 5) -> str:
    """`a`, `a and b`, `a, b and c`, or `a, b, c, d, e and 3 more`."""
    shown = items if len(items) <= most else [*items[:most], f"{len(items) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def place(path: str | None, line: int | None) -> str:
    return f"{path}:{line}" if path and line else path or ""


def as_key(typed: str) -> str:
    """`Needs human` and `needs-human` are `needs_human`."""
    return re.sub(r"[ -]", "_", typed.strip().lower())
