"""The text of our answers: marked, signed, harmless, and cut to the size that GitHub takes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sweeploop import reviewers, words
from sweeploop.loop.actions.receipt_text import inline
from sweeploop.loop.state import markers
from sweeploop.loop.state.items import Answer, Hold
from sweeploop.model import MAX_BODY_BYTES, Comment, Decision, Finding, Json

ROOM = MAX_BODY_BYTES - 6000  # for text; the rest is for one marker, a heading and the signature
LABELS = {"declined": "Declined", "deferred": "Deferred", "needs_human": "Needs a person"}


class Said(NamedTuple):
    finding: Finding
    decision: Decision
    text: str
    commit: str
    proof: Json | None = None
    held: Hold | None = None
    replaces: int | None = None

    @property
    def label(self) -> str:
        if self.decision == "fixed":
            return f"**Fixed** in {self.commit[:7]}."
        if self.held == "for_person":
            return f"**{LABELS[self.decision]}, and left open for a person.**"
        return f"**{LABELS[self.decision]}.**"

    @property
    def entry(self) -> Json:
        entry = {"id": self.finding.id, "decision": self.decision, "commit": self.commit}
        thread = self.finding.thread
        is_for_a_person = self.decision == "needs_human" or self.held == "for_person"
        left_open = is_for_a_person and thread is not None and thread.resolved is False
        optional = {"proof": self.proof, "held": self.held, "left_open": left_open, "replaces": self.replaces}
        return entry | {key: value for key, value in optional.items() if value}


def repeats(answer: Answer, text: str) -> bool:
    """Whether these words are those of an answer that was posted."""
    if answer.reason == _gist(text):
        return True
    *_, last_part = _pieces(text)
    return " ".join(answer.reason.split()).endswith(" ".join(last_part.split()))


def for_thread(said: Said) -> list[str]:
    *early, last = _parts(said.label, said.text)
    bodies = [_body("part", {}, part) for part in early]
    return [*bodies, _body("answer", {"answers": [said.entry]}, last)]


def for_conversation(batch: list[Said]) -> list[str]:
    """Findings without a thread share one comment, or as few as will hold them."""
    bodies: list[str] = []
    entries: list[Json] = []
    texts: list[str] = []
    for said in batch:
        *early, last = _parts(f"{_heading(said.finding)}\n{said.label}", said.text)
        bodies += [_body("part", {}, part) for part in early]
        entry = {**said.entry, "reason": _gist(said.text)}
        if entries and _size(_together([*entries, entry], [*texts, last])) > ROOM:
            bodies.append(_together(entries, texts))
            entries, texts = [], []
        entries.append(entry)
        texts.append(last)
    if entries:
        bodies.append(_together(entries, texts))
    return bodies


def amended(ours: Comment, additions: dict[str, Json]) -> str:
    """The body of one of our answers, with these keys set in its marker, by finding."""
    marker = markers.read(ours, "answer") or {}
    for entry in marker["answers"]:
        if isinstance(entry, dict):
            entry.update(additions.get(str(entry.get("id")), {}))
    return markers.write("answer", marker) + ours.body.partition("-->")[2]


def _heading(finding: Finding) -> str:
    place = inline(words.place(finding.path, finding.line) or "review", 120)
    return f"#### [{place}]({finding.url}) {inline(finding.title.replace('`', ''))}"


def _gist(text: str) -> str:
    return reviewers.defuse(words.one_line(text, 300))


def _together(entries: list[Json], texts: list[str]) -> str:
    text = "\n\n".join(["Answers to findings that have no thread:", *texts])
    return _body("answer", {"answers": entries}, text)


def _body(kind: str, data: Json, text: str) -> str:
    return f"{markers.write(kind, data)}\n{text}\n\n{markers.SIGNATURE}"


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _parts(label: str, text: str) -> list[str]:
    """Each part is defused by itself, since a cut can move text out of a code block."""
    pieces = list(_pieces(text))
    if len(pieces) == 1:
        return [f"{label}\n\n{pieces[0]}".strip()]
    numbered = enumerate(pieces, 1)
    return [f"{label} (part {number} of {len(pieces)})\n\n{piece}" for number, piece in numbered]


def _pieces(text: str) -> Iterator[str]:
    if len(text) <= ROOM:
        safe = reviewers.defuse(text)
        if _size(safe) <= ROOM:
            yield safe
            return
    middle = len(text) // 2
    last_gap = max(text.rfind(gap, middle // 2, middle) for gap in "\n ")
    cut = last_gap + 1 or middle
    yield from _pieces(text[:cut])
    yield from _pieces(text[cut:])
