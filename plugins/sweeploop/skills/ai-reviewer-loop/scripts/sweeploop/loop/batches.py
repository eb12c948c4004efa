"""Reads a batch of answers, as JSON or as a replies file, and checks all of it before anything is written."""

from __future__ import annotations

import re
from typing import NamedTuple

from sweeploop import words
from sweeploop.errors import UsageError
from sweeploop.loop.items import Item
from sweeploop.loop.lines import Mapper
from sweeploop.loop.session import Session
from sweeploop.model import DECISIONS, Json

MOST_ANSWERS = 5000
LONGEST_REPLY = 300_000  # characters; GitHub takes it in parts


class Reply(NamedTuple):
    id: str
    decision: str
    text: str


class Rule(NamedTuple):
    number: int  # of its line in the file
    selector: str
    text: str


def from_json(batch: Json) -> list[Reply]:
    entries = batch.get("answers")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise _bad('The input needs "answers", a list of objects')
    if len(entries) > MOST_ANSWERS:
        raise _bad(f"There are more than {MOST_ANSWERS} answers")
    replies: dict[str, Reply] = {}
    for number, entry in enumerate(entries, 1):
        if unknown := sorted(set(entry) - {"id", "decision", "reply"}) if "reply" not in entry else []:
            raise _bad(f'Answer {number} has "{unknown[0]}", and no "reply"')
        fields = entry.get("id"), entry.get("decision"), entry.get("reply") or ""
        if not all(isinstance(field, str) for field in fields):
            raise _bad(f'Answer {number} needs "id", "decision" and "reply" as strings')
        reply = _reply(*fields, f"Answer {number}")
        if replies.setdefault(reply.id, reply) != reply:
            raise _bad(f"{reply.id} is answered twice, differently")
    return list(replies.values())


def _reply(finding: str, decision: str, text: str, where: str) -> Reply:
    whole = text.encode(errors="replace").decode()  # JSON can hold half of a character
    reply = Reply(finding.strip().lower(), words.as_key(decision), whole.replace("\r\n", "\n").strip())
    if reply.decision not in DECISIONS:
        raise _bad(f"{where}: the decision {decision!r} is not one of {', '.join(DECISIONS)}")
    if reply.decision in ("declined", "deferred") and not reply.text:
        raise _bad(f"{where}: {reply.decision} needs a reason as its reply")
    if len(reply.text) > LONGEST_REPLY:
        raise _bad(f"{where}: the reply is over the limit of {LONGEST_REPLY} characters")
    return reply


def _bad(problem: str, fix: str = "Correct it and send the whole batch again; --help has the format.") -> UsageError:
    return UsageError("bad_input", f"{problem}. Nothing was posted.", fix)


def rules(text: str) -> list[Rule]:
    found: dict[str, Rule] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        selector, bar, reply = (part.strip() for part in line.partition("|"))
        if not bar or not selector:
            raise _bad(f"Line {number} of the replies file is not `path:line|reply`")
        if (earlier := found.setdefault(selector, Rule(number, selector, reply))).text != reply:
            raise _bad(f"Lines {earlier.number} and {number} of the replies file answer {selector} differently")
    if not found:
        raise _bad("The replies file has no rules")
    return list(found.values())


def from_rules(session: Session, given: list[Rule], decision: str) -> list[Reply]:
    """The most specific rule wins. One that only matches answered findings is a rerun, not a mistake."""
    mapper = Mapper(session)
    candidates = [(i, _lines(i, mapper)) for i in session.in_view if not i.finding.unread and (i.is_open or i.answer)]
    named: dict[str, Reply] = {}
    chosen: dict[str, Reply] = {}
    for rule in sorted(given, key=lambda rule: (rule.selector == "*", "*" in rule.selector, "~" not in rule.selector)):
        if by_id := re.fullmatch(r"([0-9a-fA-F]{8})(?: +([\w -]+))?", rule.selector):
            reply = _reply(by_id[1], by_id[2] or decision, rule.text, f"Line {rule.number}")
            if named.setdefault(reply.id, reply) != reply:
                raise _bad(f"{reply.id} is answered twice, differently")
            continue
        matched = [item for item, lines in candidates if _matches(rule, item, lines)]
        if not matched:
            problem = f"Line {rule.number} of the replies file, {rule.selector}, matches no finding"
            raise _bad(problem, "Compare it with the paths and lines that fetch_threads shows.")
        if rule.selector.endswith("*"):  # a wildcard settles nothing that was left for a person
            matched = [item for item in matched if item.is_open and not item.needs_person]
        elif len({item.finding.line for item in matched if item.is_open}) > 1:
            problem = (
                f"Line {rule.number} of the replies file, {rule.selector}, fits findings in two places, as lines moved"
            )
            raise _bad(problem, "Name the one that you mean by its id, or as path:line~fragment.")
        for item in [item for item in matched if item.is_open] or [i for i in matched if i.decision == decision]:
            chosen.setdefault(item.finding.id, _reply(item.finding.id, decision, rule.text, f"Line {rule.number}"))
    return list((chosen | named).values())


def _lines(item: Item, mapper: Mapper) -> set[int]:
    """Every number that the user may have seen for it: a fix moves lines between the fetch and the answer."""
    finding, place = item.finding, mapper.place(item.finding)
    numbers = {finding.line, finding.start_line, finding.thread and finding.thread.original_line}
    numbers |= {place.shown.start, place.shown.end} if place else set()
    return {number for number in numbers if isinstance(number, int)}


def _matches(rule: Rule, item: Item, lines: set[int]) -> bool:
    finding = item.finding
    if rule.selector == "*":
        return True
    found = re.fullmatch(r"([^:]+):\s*(\*|(?:\d{1,9}-)?(\d{1,9}))\s*(?:~(.+))?", rule.selector)
    if not found or found[1].strip().replace("\\", "/").removeprefix("./").lower() != (finding.path or "").lower():
        return False
    fragment = (found[4] or "").strip().casefold()
    return (found[2] == "*" or int(found[3]) in lines) and fragment in f"{finding.title}\n{finding.body}".casefold()
