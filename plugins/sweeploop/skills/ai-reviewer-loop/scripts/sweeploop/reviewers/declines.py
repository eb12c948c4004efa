"""Whether a person's reply declines a finding. In doubt it does not: the finding then merely stays open."""

from __future__ import annotations

import re

_DECLINE = (
    r"\b(?:(?:won'?t|will not|not going to|not gonna) ?(?:be )?(?:fix|chang|address)(?:e|ed|ing)?"
    r"|not (?:fixing|changing)|by design|as (?:intended|designed)|intentional"
    r"|intended behaviou?r|deliberate|on purpose|false positive|not a (?:bug|problem|real issue)|not an issue"
    r"|not applicable|declin(?:ed|ing)|no change (?:is )?needed)\b"
)
_DOUBT_BEFORE = r"n't\b|\b(?:not|never|no longer|hardly|if|unless|whether|maybe|perhaps|might|may|could|doubt)\b"
_ABOUT_A_PATCH = r"\b(?:this|that|it|which|change|patch|commit|suggestion|alone|\w+ing \S+) (?:\w+ )?$"
_WANTS_A_FIX = (
    r"\b(?:please|pls|i'll|we'll|will|must|should|let's|needs? to|have to) (?:still |be |also )*(?:fix|chang|address)"
    r"|\b(?:good|nice) catch\b|\bneeds (?:fixing|a fix)\b|\breal bug\b|\bafter all\b|\bon second thought"
    r"|\bi was wrong\b"
)


def declines(reply: str) -> bool:
    text = _own_words(reply)
    return any(map(_sentence_declines, re.findall(r"[^.!?\n]+[.!?]?", text))) and not asks_for_fix(reply)


def asks_for_fix(reply: str) -> bool:
    return re.search(_WANTS_A_FIX, _own_words(reply)) is not None


def _own_words(reply: str) -> str:
    """Without what is quoted, in code or hidden."""
    text = reply[:2000].lower().replace("’", "'")
    return re.sub(r'(?ms)^[ \t]*>[^\n]*|```.*?(?:```|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)|["“][^"“”\n]*["”]|[*_]', "", text)


def _sentence_declines(sentence: str) -> bool:
    found = re.search(_DECLINE, sentence)
    if not found or sentence.endswith("?"):
        return False
    before = sentence[: found.start()]
    if found[0].startswith(("won", "will not")) and " be " not in found[0] and re.search(_ABOUT_A_PATCH, before):
        return False  # "that won't fix it"
    return not re.search(_DOUBT_BEFORE, before)
