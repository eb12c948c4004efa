"""What a person's reply decides. In doubt, nothing: the finding then merely stays as it was."""

from __future__ import annotations

import re

from sweeploop import markdown

LONGEST = 2000  # characters of a reply that are read

# A decline is a clause that says so and little else, since the same words turn up in descriptions of bugs.
_LEAD = (
    r"(?:(?:this|that|it|we|i)(?:'s|'m|'re)?|is|are|was|a|an|just|actually|no|yes|so|and|thanks|all|quite|entirely|here"
    r"|works|working|behaviou?r|done|did|(?:the|this|that) \w+(?: \w+)? (?:is|are)"
    r"|(?:marking|closing)(?: this| it)? as) "
)
_REFUSAL = r"(?:won'?t|will not|not going to|not gonna) ?(?:be )?(?:fix|chang|address)(?:e|ed|ing)?|not fixing"
_VERDICT = (
    r"by design|as (?:intended|designed)|intentional|intended|deliberate|on purpose|false positive"
    r"|not (?:a bug|a problem|a real issue|an issue|applicable)(?! (?:in|for|on|to)\b)"
    r"|declined|declining|no change (?:is )?needed"
)
_AFTER_A_VERDICT = r"$| (?:and|because|since|as|so|here|for|in|to|on|given|this|behaviou?r|choice|decision|design)\b"
_ABOUT_A_DECLINE = rf"(?:{_REFUSAL}|declin(?:ed|ing)) (?:(?:this |it |that )?(?:is|was)(?:n't)?|.*\bwrong reasons?)\b"
_DOUBT = (
    r"\b(?:if|unless|whether|maybe|perhaps|might|probably|thought|says|said|at first)\b"
    r"|\?$|^\s*(?:is\b|was\b|are\b|by design,)"
)
_WANTS_A_FIX = (
    r"\b(?:please|pls|i'll|we'll|will|must|should|let's|needs? to|have to) (?:still |be |also )*(?:fix|chang|address)"
    r"|\bneeds (?:fixing|a fix)\b|\b(?:is|it's) (?:a |an? \w+ )bug\b|\bafter all\b|\bon second thought|\bi was wrong\b"
    r"|\bi disagree\b|\breopen"
)


def declines(reply: str) -> bool:
    return any(map(_sentence_declines, _sentences(reply))) and not asks_for_fix(reply)


def only_declines(reply: str) -> bool:
    """One sentence that opens with the decline. Whatever else is said may take it back."""
    sentences = _sentences(reply)
    if len(sentences) != 1 or not declines(reply):
        return False
    opening, *rest = _clauses(sentences[0])
    may_give_a_reason = re.search(_REFUSAL, opening) is not None
    return _clause_declines(opening) and (may_give_a_reason or all(map(_clause_declines, rest)))


def asks_for_fix(reply: str) -> bool:
    return re.search(_WANTS_A_FIX, _own_words(reply)) is not None


def _own_words(reply: str) -> str:
    text = markdown.own_words(reply)[:LONGEST]
    return re.sub(r"[*_]", "", text.lower().replace("’", "'"))


def _sentence_declines(sentence: str) -> bool:
    if re.search(_DOUBT, sentence):
        return False
    last_word = re.split(r"\b(?:but|however)\b", sentence)[-1]
    return any(map(_clause_declines, _clauses(last_word)))


def _sentences(reply: str) -> list[str]:
    found = re.findall(r"[^.!?\n]+[.!?]?", _own_words(reply))
    return [sentence for sentence in found if re.search(r"\w", sentence)]


def _clauses(sentence: str) -> list[str]:
    parts = (re.findall(r"[\w']+", part) for part in re.split(r"[,;:()—–]| - ", sentence))
    return [" ".join(words) for words in parts if words]


def _clause_declines(clause: str) -> bool:
    if re.match(r"(?:this|that|it) (?:\w+ )?(?:won'?t|will not) (?!be )", clause):  # "that won't fix it"
        return False
    if re.match(_ABOUT_A_DECLINE, clause):
        return False
    return bool(re.match(rf"(?:{_LEAD}){{0,5}}(?:(?:{_REFUSAL})\b|(?:{_VERDICT})(?:{_AFTER_A_VERDICT}))", clause))
