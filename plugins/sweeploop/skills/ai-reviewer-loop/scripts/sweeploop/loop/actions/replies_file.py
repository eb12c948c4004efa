"""The replies file: one rule a line, which names findings by their id or their place."""

from __future__ import annotations

import re
from typing import NamedTuple

from sweeploop import words
from sweeploop.loop.actions import batches
from sweeploop.loop.actions.batches import Ruling
from sweeploop.loop.state.items import Item
from sweeploop.loop.state.lines import Mapper
from sweeploop.loop.state.session import Session

_FORMS = "Start it with path:line, path:line~fragment, path:*, * or a finding's id; then | and the reply."
_BY_ID = r"([0-9a-fA-F]{8}(?:\s*,\s*[0-9a-fA-F]{8})*)(?:\s+(\w[\w -]*))?"
_BY_PLACE = r"([^:]+):\s*(?:\*|(?:\d{1,9}-)?(\d{1,9}))\s*(?:~(.+))?"


class Selector(NamedTuple):
    """What is empty selects anything."""

    id: str = ""
    path: str = ""
    line: int | None = None
    fragment: str = ""

    @property
    def breadth(self) -> tuple[bool, ...]:
        return not self.id, self.line is None, not self.fragment, not self.path


class ReplyRule(NamedTuple):
    number: int
    source: str  # how a message names it
    selector: Selector
    ruling: Ruling  # without an id


def read(text: str, decision: str) -> list[ReplyRule]:
    """`decision` is for the rules that name none."""
    rules = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            rules += _rules(number, f"Line {number} of the replies file", line, decision)
    if not rules:
        raise batches.bad("The replies file has no rules")
    return _without_repeats(rules, "Lines {} and {} of the replies file")


def from_flags(given: list[str], decision: str) -> list[ReplyRule]:
    """Each `--reply` is one rule, whose reply may span lines."""
    rules = []
    for number, line in enumerate(given, 1):
        rules += _rules(number, f"--reply number {number}", line, decision)
    return _without_repeats(rules, "--reply numbers {} and {}")


def _without_repeats(rules: list[ReplyRule], pair: str) -> list[ReplyRule]:
    found: dict[Selector, ReplyRule] = {}
    for rule in rules:
        earlier = found.setdefault(rule.selector, rule)
        if earlier.ruling != rule.ruling:
            both = pair.format(earlier.number, rule.number)
            raise batches.bad(f"{both} answer the same differently")
    return list(found.values())


def _rules(number: int, source: str, line: str, decision: str) -> list[ReplyRule]:
    target, bar, text = line.partition("|")
    target, _, where = target.partition(" where=")
    selectors, own_decision = _selectors(target.strip())
    if not selectors or not (bar or own_decision == "agreed"):
        raise batches.bad(f"{source} is no rule: {words.one_line(line, 60)!r}", _FORMS)
    ruling = batches.checked(source, "", own_decision or decision, text, where)
    return [ReplyRule(number, source, selector, ruling) for selector in selectors]


def _selectors(target: str) -> tuple[list[Selector], str]:
    """What a rule's start selects, and the decision that it names."""
    if target == "*":
        return [Selector()], ""
    by_id = re.fullmatch(_BY_ID, target)
    if by_id:
        ids = by_id[1].lower().split(",")
        return [Selector(id=name.strip()) for name in ids], words.as_key(by_id[2] or "")
    place = re.fullmatch(_BY_PLACE, target)
    if place is None:
        return [], ""
    path = place[1].strip().replace("\\", "/").removeprefix("./")
    line = int(place[2]) if place[2] else None
    fragment = (place[3] or "").strip().casefold()
    return [Selector("", path, line, fragment)], ""


def apply(session: Session, rules: list[ReplyRule]) -> list[Ruling]:
    """The most specific rule wins. One that matches only answered findings is a rerun, no mistake."""
    chosen: dict[str, Ruling] = {}
    places = _Places(session)
    for rule in sorted(rules, key=lambda rule: rule.selector.breadth):
        for name in places.ids(rule):
            chosen.setdefault(name, rule.ruling._replace(id=name))
    return list(chosen.values())


class _Places:
    def __init__(self, session: Session) -> None:
        self._mapper = Mapper(session)
        parsed = [item for item in session.in_view if not item.finding.unread]
        self._items = [item for item in parsed if item.is_open or item.answer]

    def ids(self, rule: ReplyRule) -> list[str]:
        selector, decision = rule.selector, rule.ruling.decision
        if selector.id:
            return [selector.id]
        matched = [item for item in self._in_file(selector.path) if self._fits(item, selector)]
        named = f"{rule.source}, {words.place(selector.path, selector.line) or '*'},"
        if not matched:
            raise batches.bad(f"{named} matches no finding", "Compare it with what fetch_threads shows.")
        still_open = [item for item in matched if item.is_open]
        if decision == "agreed":
            still_open = [item for item in still_open if item.has_new_reply]
        if selector.line is None:  # a wildcard settles nothing that was left for a person
            return [item.finding.id for item in still_open if not item.needs_person]
        if len({item.finding.line for item in still_open}) > 1:
            fix = "Name the one that you mean by its id, or as path:line~fragment."
            raise batches.bad(f"{named} fits findings in two places, as lines moved", fix)
        answered_so = [item for item in matched if item.decision == decision]
        return [item.finding.id for item in still_open or answered_so]

    def _in_file(self, path: str) -> list[Item]:
        """Letter case matters only where it tells two files apart."""
        if not path:
            return self._items
        exact = [item for item in self._items if item.finding.path == path]
        return exact or [item for item in self._items if (item.finding.path or "").lower() == path.lower()]

    def _fits(self, item: Item, selector: Selector) -> bool:
        if selector.line is not None and selector.line not in self._lines(item):
            return False
        return selector.fragment in f"{item.finding.title}\n{item.finding.body}".casefold()

    def _lines(self, item: Item) -> set[int | None]:
        """Every number that the user may have seen for it: a fix moves lines before the answer."""
        finding, place = item.finding, self._mapper.place(item.finding)
        numbers = {finding.line, finding.start_line}
        if finding.thread:
            numbers.add(finding.thread.original_line)
        if place:
            numbers |= {place.shown.start, place.shown.end}
        return numbers
