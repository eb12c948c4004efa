"""Reads a batch of answers, and checks all of it before anything is written."""

from __future__ import annotations

from typing import Literal, NamedTuple, Union

from sweeploop import fields, words
from sweeploop.errors import UsageError
from sweeploop.model import DECISIONS, Decision, Json

Choice = Union[Decision, Literal["agreed"]]  # `agreed` is no new decision: the earlier one stands
CHOICES: tuple[Choice, ...] = (*DECISIONS, "agreed")
MOST_ANSWERS = 5000
LONGEST_REPLY = 300_000  # characters; GitHub takes it in parts
LONGEST_WHERE = 1000
_KEYS = ("id", "decision", "reply", "where")
_SEND_AGAIN = "Correct it and send the whole batch again; --help has the format."


class Ruling(NamedTuple):
    """What the agent decided about one finding."""

    id: str
    decision: Choice
    text: str
    where: str = ""  # of a fix that is not at the finding: a path, or path:line


def from_json(batch: Json) -> list[Ruling]:
    entries = batch.get("answers")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise bad('The input needs "answers", a list of objects')
    if len(entries) > MOST_ANSWERS:
        raise bad(f"There are more than {MOST_ANSWERS} answers")
    rulings: dict[str, Ruling] = {}
    for number, entry in enumerate(entries, 1):
        ruling = _from_entry(entry, f"Answer {number}")
        if rulings.setdefault(ruling.id, ruling) != ruling:
            raise bad(f"{ruling.id} is answered twice, differently")
    return list(rulings.values())


def _from_entry(entry: Json, source: str) -> Ruling:
    unknown = sorted(entry.keys() - _KEYS)
    for key in unknown:
        meant = fields.nearest(key, _KEYS)
        if meant:
            raise bad(f'{source}: "{key}" must be spelled "{meant}"')
    if unknown and "reply" not in entry:
        raise bad(f'{source} has "{unknown[0]}", and no "reply"')
    given = {"reply": "", "where": "", "id": None, "decision": None}
    given |= {key: entry[key] for key in _KEYS if entry.get(key) is not None}
    for key, value in given.items():
        if not isinstance(value, str):
            raise bad(f'{source} needs "{key}" as a string')
    return checked(source, *(str(given[key]) for key in _KEYS))


def checked(source: str, finding: str, decision: str, text: str, where: str = "") -> Ruling:
    """`source` names the answer in a message."""
    choice = next((choice for choice in CHOICES if choice == words.as_key(decision)), None)
    if choice is None:
        raise bad(f"{source}: the decision {decision!r} is not one of {', '.join(CHOICES)}")
    text = _whole(text).replace("\r\n", "\n").strip()
    if choice in ("declined", "deferred") and not text:
        raise bad(f"{source}: {choice} needs a reason as its reply")
    if len(text) > LONGEST_REPLY:
        raise bad(f"{source}: the reply is over the limit of {LONGEST_REPLY} characters")
    if len(where) > LONGEST_WHERE or "\n" in where.strip():
        raise bad(f'{source}: "where" takes one path, or path:line')
    return Ruling(finding.strip().lower(), choice, text, _whole(where).strip())


def _whole(text: str) -> str:
    """JSON can hold half of a character."""
    return text.encode(errors="replace").decode()


def bad(problem: str, fix: str = _SEND_AGAIN) -> UsageError:
    return UsageError("bad_input", f"{problem}.", fix, nothing_was="posted")
