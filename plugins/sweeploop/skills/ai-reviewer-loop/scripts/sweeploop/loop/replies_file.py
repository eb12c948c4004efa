"""The replies file: one rule a line, which names findings by their id or their place."""

from __future__ import annotations

import re
from typing import NamedTuple

from sweeploop import words
from sweeploop.loop import batches
from sweeploop.loop.batches import Reply
from sweeploop.loop.items import Item
from sweeploop.loop.lines import Mapper
from sweeploop.loop.session import Session

_FORMS = "Start it with path:line, path:line~fragment, path:*, * or a finding's id; then | and the reply."


class Selector(NamedTuple):
    """What is empty selects anything."""

    id: str = ""
    path: str = ""
    line: int | None = None
    fragment: str = ""

    @property
    def breadth(self) -> tuple[bool, ...]:
        return not self.id, self.line is None, not self.fragment, not self.path


class Rule(NamedTuple):
    number: int  # of its line in the file
    selector: Selector
    decision: str
    text: str


def read(text: str, decision: str) -> list[Rule]:
    """`decision` is for the rules that name none."""
    found: dict[Selector, Rule] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            rule = _rule(number, line, decision)
            earlier = found.setdefault(rule.selector, rule)
            if (earlier.decision, earlier.text) != (rule.decision, rule.text):
                raise batches.bad(
                    f"Lines {earlier.number} and {number} of the replies file answer the same differently"
                )
    if not found:
        raise batches.bad("The replies file has no rules")
    return list(found.values())


def _rule(number: int, line: str, decision: str) -> Rule:
    target, bar, text = (part.strip() for part in line.partition("|"))
    if by_id := re.fullmatch(r"([0-9a-fA-F]{8})(?:\s+(\w[\w -]*))?", target):
        selector, decision = Selector(id=by_id[1].lower()), by_id[2] or decision
    elif place := re.fullmatch(r"([^:]+):\s*(?:\*|(?:\d{1,9}-)?(\d{1,9}))\s*(?:~(.+))?", target):
        path = place[1].strip().replace("\\", "/").removeprefix("./")
        selector = Selector("", path, int(place[2]) if place[2] else None, (place[3] or "").strip().casefold())
    else:
        selector = Selector()
    if not bar or not (selector.id or selector.path or target == "*"):
        raise batches.bad(f"Line {number} of the replies file is no rule: {words.one_line(line, 60)!r}", _FORMS)
    _, decision, text = batches.checked("", decision, text, f"Line {number}")
    return Rule(number, selector, decision, text)


def apply(session: Session, rules: list[Rule]) -> list[Reply]:
    """The most specific rule wins. One that only matches answered findings is a rerun, not a mistake."""
    mapper = Mapper(session)
    candidates = [(i, _lines(i, mapper)) for i in session.in_view if not i.finding.unread and (i.is_open or i.answer)]
    chosen: dict[str, Reply] = {}
    for rule in sorted(rules, key=lambda rule: rule.selector.breadth):
        for name in [rule.selector.id] if rule.selector.id else _ids(rule, candidates):
            chosen.setdefault(name, Reply(name, rule.decision, rule.text))
    return list(chosen.values())


def _ids(rule: Rule, candidates: list[tuple[Item, set[int]]]) -> list[str]:
    _, path, line, fragment = rule.selector
    if path:  # letter case matters only where it tells two files apart
        exact = [pair for pair in candidates if pair[0].finding.path == path]
        candidates = exact or [pair for pair in candidates if (pair[0].finding.path or "").lower() == path.lower()]
    matched = [
        item
        for item, lines in candidates
        if (line is None or line in lines) and fragment in f"{item.finding.title}\n{item.finding.body}".casefold()
    ]
    where = f"Line {rule.number} of the replies file, {words.place(path, line) or '*'},"
    if not matched:
        raise batches.bad(f"{where} matches no finding", "Compare it with what fetch_threads shows.")
    if line is None:  # a wildcard settles nothing that was left for a person
        return [item.finding.id for item in matched if item.is_open and not item.needs_person]
    still_open = [item for item in matched if item.is_open]
    if len({item.finding.line for item in still_open}) > 1:
        fix = "Name the one that you mean by its id, or as path:line~fragment."
        raise batches.bad(f"{where} fits findings in two places, as lines moved", fix)
    return [item.finding.id for item in still_open or [item for item in matched if item.decision == rule.decision]]


def _lines(item: Item, mapper: Mapper) -> set[int]:
    """Every number that the user may have seen for it: a fix moves lines between the fetch and the answer."""
    finding, place = item.finding, mapper.place(item.finding)
    numbers = {finding.line, finding.start_line, finding.thread and finding.thread.original_line}
    numbers |= {place.shown.start, place.shown.end} if place else set()
    return {number for number in numbers if isinstance(number, int)}
