"""Reads a batch of answers, and checks all of it before anything is written."""

from __future__ import annotations

from typing import NamedTuple

from sweeploop import files, words
from sweeploop.errors import UsageError
from sweeploop.model import DECISIONS, Json

MOST_ANSWERS = 5000
LONGEST_REPLY = 300_000  # characters; GitHub takes it in parts
_KEYS = ("id", "decision", "reply")


class Reply(NamedTuple):
    id: str
    decision: str
    text: str


def from_json(batch: Json) -> list[Reply]:
    entries = batch.get("answers")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise bad('The input needs "answers", a list of objects')
    if len(entries) > MOST_ANSWERS:
        raise bad(f"There are more than {MOST_ANSWERS} answers")
    replies: dict[str, Reply] = {}
    for number, entry in enumerate(entries, 1):
        if slip := files.misspelling(entry, _KEYS):
            raise bad(f"Answer {number}: {slip}")
        if unknown := sorted(entry.keys() - _KEYS) if "reply" not in entry else []:
            raise bad(f'Answer {number} has "{unknown[0]}", and no "reply"')
        fields = entry.get("id"), entry.get("decision"), entry.get("reply") or ""
        if not all(isinstance(field, str) for field in fields):
            raise bad(f'Answer {number} needs "id", "decision" and "reply" as strings')
        reply = checked(*fields, f"Answer {number}")
        if replies.setdefault(reply.id, reply) != reply:
            raise bad(f"{reply.id} is answered twice, differently")
    return list(replies.values())


def checked(finding: str, decision: str, text: str, where: str) -> Reply:
    whole = text.encode(errors="replace").decode()  # JSON can hold half of a character
    reply = Reply(finding.strip().lower(), words.as_key(decision), whole.replace("\r\n", "\n").strip())
    if reply.decision not in DECISIONS:
        raise bad(f"{where}: the decision {decision!r} is not one of {', '.join(DECISIONS)}")
    if reply.decision in ("declined", "deferred") and not reply.text:
        raise bad(f"{where}: {reply.decision} needs a reason as its reply")
    if len(reply.text) > LONGEST_REPLY:
        raise bad(f"{where}: the reply is over the limit of {LONGEST_REPLY} characters")
    return reply


def bad(problem: str, fix: str = "Correct it and send the whole batch again; --help has the format.") -> UsageError:
    return UsageError("bad_input", f"{problem}. Nothing was posted.", fix)
