"""The text of our answers: marked, signed, harmless, and cut to the size that GitHub takes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sweeploop import reviewers, words
from sweeploop.loop import markers
from sweeploop.loop.receipt_text import inline
from sweeploop.model import MAX_BODY_BYTES, Finding, Json

ROOM = MAX_BODY_BYTES - 6000  # for text; the rest is for one answer's marker, its heading and the signature
LABELS = {"fixed": "Fixed", "declined": "Declined", "deferred": "Deferred", "needs_human": "Needs a person"}


class Said(NamedTuple):
    finding: Finding
    decision: str
    text: str
    commit: str
    proof: Json | None = None

    @property
    def label(self) -> str:
        return f"**Fixed** in {self.commit[:7]}." if self.decision == "fixed" else f"**{LABELS[self.decision]}.**"

    @property
    def entry(self) -> Json:
        proof = {"proof": self.proof} if self.proof else {}
        return {"id": self.finding.id, "decision": self.decision, "commit": self.commit, **proof}


def for_thread(said: Said) -> list[str]:
    *early, last = _parts(said.label, said.text)
    return [*(_body("part", {}, part) for part in early), _body("answer", {"answers": [said.entry]}, last)]


def for_conversation(batch: list[Said]) -> list[str]:
    """Findings without a thread share one comment, or as few as will hold them."""
    bodies: list[str] = []
    entries: list[Json] = []
    texts: list[str] = []
    for said in batch:
        finding = said.finding
        place = inline(words.place(finding.path, finding.line) or "review", 120)
        heading = f"#### [{place}]({finding.url}) {inline(finding.title.replace('`', ''))}\n{said.label}"
        *early, last = _parts(heading, said.text)
        bodies += [_body("part", {}, part) for part in early]
        entry = {**said.entry, "reason": reviewers.defuse(words.one_line(said.text, 300))}
        if entries and _size(_together([*entries, entry], [*texts, last])) > MAX_BODY_BYTES:
            bodies.append(_together(entries, texts))
            entries, texts = [], []
        entries, texts = [*entries, entry], [*texts, last]
    return [*bodies, _together(entries, texts)] if entries else bodies


def _together(entries: list[Json], texts: list[str]) -> str:
    return _body("answer", {"answers": entries}, "\n\n".join(["Answers to findings that have no thread:", *texts]))


def _body(kind: str, data: Json, text: str) -> str:
    return f"{markers.write(kind, data)}\n{text}\n\n{markers.SIGNATURE}"


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _parts(label: str, text: str) -> list[str]:
    """Each part is defused by itself, since a cut can move text out of a code block."""
    pieces = list(_pieces(text))
    if len(pieces) == 1:
        return [f"{label}\n\n{pieces[0]}".strip()]
    return [f"{label} (part {number} of {len(pieces)})\n\n{piece}" for number, piece in enumerate(pieces, 1)]


def _pieces(text: str) -> Iterator[str]:
    if len(text) <= ROOM and _size(safe := reviewers.defuse(text)) <= ROOM:
        yield safe
        return
    middle = len(text) // 2
    cut = max(text.rfind("\n", middle // 2, middle), text.rfind(" ", middle // 2, middle)) + 1 or middle
    yield from _pieces(text[:cut])
    yield from _pieces(text[cut:])
