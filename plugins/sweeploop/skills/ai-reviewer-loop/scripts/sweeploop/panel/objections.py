"""What a review's wording must satisfy before it goes out under the user's name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from sweeploop import markdown
from sweeploop.ledger.panel import Trouble
from sweeploop.shapes import AgentDraft, DraftFinding, ReviewFinding, StoredReview, Wording

CODES = ("verdict_mismatch", "first_person")
_LOOKALIKE = (
    r"https?://\S+|\b\d+ us\b"
    r"|\b(?:Type|Phase|Part|Class|Level|Stage|Tier|Annex|Appendix|Section|Table|letter) I\b"
)
_FIRST_PERSON = (
    r"(?<![\w./$@#<-])(?:_?(?:I|[Ww]e)(?=[ '’])|i(?=['’][dmv]| (?:think|believe|would)\b)"
    r"|(?:I|[Ww]e|[Mm]y(?:self)?|me|[Oo]ur(?:s|selves)?|us|[Ll]et['’]s)(?![\w/(-]|\.\w))"
)


def to_review(review: StoredReview) -> list[Trouble]:
    """Why it may not be posted. A sentence that the user wrote may say "I"."""
    return _objections(review, review.get("original", review))


def to_draft(draft: AgentDraft) -> list[Trouble]:
    return _objections(draft, draft)


def serious(findings: Sequence[DraftFinding | ReviewFinding]) -> list[DraftFinding | ReviewFinding]:
    return [finding for finding in findings if finding["severity"] != "low"]


def _objections(said: AgentDraft | Wording, by_agents: AgentDraft | Wording) -> list[Trouble]:
    found = zip(CODES, (_mismatch(said), _first_person(said, by_agents)))
    return [Trouble(code=code, message=message, fix="") for code, message in found if message]


def _mismatch(said: AgentDraft | Wording) -> str | None:
    worst = serious(said["findings"])
    if said["verdict"] == "approve" and worst:
        return f'The verdict is approve, but "{worst[0]["title"]}" is rated {worst[0]["severity"]}.'
    if said["verdict"] == "request_changes" and not worst:
        return "The verdict is request_changes, but no finding is rated medium or worse."
    return None


def _first_person(said: AgentDraft | Wording, by_agents: AgentDraft | Wording) -> str | None:
    """An agent's "I" would claim that the user read, ran or thinks something."""
    theirs = {sentence for _, sentence in _sentences(by_agents)}
    for where, sentence in _sentences(said):
        found = re.search(_FIRST_PERSON, sentence)
        if found and sentence in theirs:
            phrase = " ".join(sentence[found.start() :].split()[:4])
            return f'{where} speaks in the first person: "{phrase[:80]}…".'
    return None


def _sentences(said: AgentDraft | Wording) -> Iterator[tuple[str, str]]:
    """Each with where it stands. Code and quotations do not count."""
    texts = [("The summary", said["summary"])]
    risk = said.get("merge_risk")
    if risk:
        texts.append(("The merge risk", risk["reason"]))
    for finding in said["findings"]:
        parts = (finding["title"], finding["body"], finding.get("evidence", ""))
        texts += [(f'"{finding["title"]}"', part) for part in parts]
    for where, text in texts:
        own = re.sub(_LOOKALIKE, " ", markdown.own_words(text))
        for sentence in re.split(r"[.!?](?:\s|$)|\n", own):
            yield where, " ".join(sentence.split())
