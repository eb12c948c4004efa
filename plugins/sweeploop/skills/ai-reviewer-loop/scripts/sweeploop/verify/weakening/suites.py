"""Compares tests before and after a change: which were removed, skipped, or left asserting less.

Taking away is weakening, and rewriting is not. So whatever is gone is excused if most of its words
are found again among the lines that the change adds.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sweeploop.verify.weakening import frameworks, outline
from sweeploop.verify.weakening.outline import Part, Row

_MOST = 0.6
_WORD = r"[A-Z]?[a-z]+|[A-Z]+|\d+"
_BOILERPLATE = (
    r"assert|expect|to|be|equals?|self|this|def|func?|fn|function"
    r"|async|await|void|public|const|let|var"
    r"|it|test|t|testing|if|do|end|eq|fact|errorf?|fatalf?|none"
    r"|with|as|for|in|is|not|pytest|require"
)
_CASE = r"[(\[{\"'].*,$|[({]$|pytest\.param\(|#\[(?:test_)?case\b|\[(?:InlineData|TestCase|DataRow)\b"


class Weakening(NamedTuple):
    path: str
    line: int
    what: str
    quote: str = ""


class Suite:
    def __init__(self, sources: Mapping[str, str]) -> None:
        self.parts: list[Part] = []
        for path, text in sources.items():
            framework = frameworks.of(path)
            if framework:
                self.parts += outline.read(path, text, framework)
        self.tests = list(filter(_is_run, self.parts))
        helpers = [part for part in self.parts if part.role == "helper"]
        self.helpers = {(helper.path, helper.name): helper for helper in helpers}
        # In Rust, no function can skip the test that calls it.
        self._skipping = [helper for helper in helpers if helper.skips and not helper.path.endswith(".rs")]

    def skips(self, test: Part) -> list[Row]:
        """Its own, its groups' and their set-ups', and those of helpers that it names."""
        holders = [test, *test.parents]
        named = _names(test.rows)
        for helper in self._skipping:
            is_around = helper.parents[0] in test.parents and _is_set_up(helper)
            if is_around or helper.name in named:
                holders.append(helper)
        return [row for holder in holders for row in holder.skips]


def compare(old: Suite, new: Suite) -> Iterator[Weakening]:
    pairs = _pair(old.tests, new.tests)
    written, asserted = _additions(old, new, pairs)
    for before in old.tests:
        after = pairs.get(before)
        if after:
            known = {_condition(row) for row in old.skips(before)}
            skips = [row for row in new.skips(after) if _condition(row) not in known]
            if skips:
                yield _at(after, skips[0], f"skips {after.name}")
            yield from _asserting_less(before, after, asserted)
            continue
        is_merged = _is_found_again(before.assertions, asserted, share=1)
        if not (is_merged or _is_found_again(before.rows, written)):
            yield Weakening(before.path, before.first.number, f"removes the test {before.name}")
    for path, name in old.helpers.keys() & new.helpers.keys():
        if frameworks.is_among_tests(path):
            yield from _asserting_less(old.helpers[path, name], new.helpers[path, name], asserted)
    yield from _side_effects(old, new)


def _additions(old: Suite, new: Suite, pairs: dict[Part, Part]) -> tuple[set[str], set[str]]:
    """The words of all that is added to tests that run, and those of the assertions alone."""
    predecessors = {after: before for before, after in pairs.items()}
    old_skips = {_condition(row) for part in old.parts for row in part.skips}
    rows: list[Row] = []
    assertions: list[Row] = []
    for test in new.tests:
        if test in predecessors:
            rows += _only_in(test.rows, predecessors[test].rows)
            assertions += _only_in(test.assertions, predecessors[test].assertions)
        elif all(_condition(row) in old_skips for row in new.skips(test)):
            rows += test.rows
            assertions += test.assertions
    called = _names(rows)
    helpers = [helper for helper in new.helpers.values() if helper.name in called]
    asserting = {helper.name for helper in helpers if helper.assertions}
    assertions += [row for row in rows if _names([row]) & asserting]
    for helper in helpers:
        rows += helper.rows
        assertions += helper.assertions
    return _words(rows), _words(assertions)


def _pair(old: list[Part], new: list[Part]) -> dict[Part, Part]:
    """Each old test's namesake, nearest first."""
    pairs: dict[Part, Part] = {}
    for length in (None, 2, 1):
        taken = set(pairs.values())
        waiting: dict[tuple[str, ...], list[Part]] = {}
        for test in reversed(new):
            if test not in taken:
                waiting.setdefault(_address(test)[:length], []).append(test)
        for test in old:
            namesakes = waiting.get(_address(test)[:length])
            if namesakes and test not in pairs:
                pairs[test] = namesakes.pop()
    return pairs


def _address(test: Part) -> tuple[str, ...]:
    return (test.name, test.path, *(parent.name for parent in test.parents))


def _asserting_less(before: Part, after: Part, gained: set[str]) -> Iterator[Weakening]:
    gone, come = _only_in(before.rows, after.rows), _only_in(after.rows, before.rows)
    lost = _only_in(before.assertions, after.assertions)
    fresh = _only_in(after.assertions, before.assertions)
    lost_lines = {row.number for row in lost}
    # As with `err`: what these were about is gone from the test, with the line that set it up.
    set_up = _names(row for row in gone if row.number not in lost_lines) - _names(after.rows)
    is_rewritten = set_up and len(come) > len(fresh) and after.assertions
    dropped = [row for row in lost if not _is_found_again([row], gained)]
    if is_rewritten:
        dropped = [row for row in dropped if not fresh and not _names([row]) & set_up]
    evaded = _only_in(_only_in(after.avoidable, before.avoidable), fresh)
    were_exact = lost and all(frameworks.is_exact(row.code) for row in lost)
    are_loose = fresh and all(frameworks.is_loose(row.code) for row in fresh)
    if dropped and len(lost) > len(fresh):
        yield _at(before, dropped[0], f"removes an assertion from {before.name}")
    elif evaded:
        yield _at(after, evaded[0], f"lets {after.name} pass without an assertion")
    elif were_exact and are_loose:
        yield _at(after, fresh[0], f"loosens a comparison in {after.name}")
    elif gone and not come and re.match(_CASE, gone[0].text) and _is_table(before):
        yield _at(before, gone[0], f"removes a case from {before.name}")
    elif before.role == "test" and _is_empty(after) and not _is_empty(before):
        yield Weakening(after.path, after.first.number, f"empties the test {after.name}")


def _side_effects(old: Suite, new: Suite) -> Iterator[Weakening]:
    """What stops other tests from running: a focus, a skip in shared set-up, or a namesake."""
    known = {row.code for part in old.parts for row in part.rows}
    old_skips = [row for part in old.parts for row in part.skips]
    with_tests = {test.path for test in new.tests}
    for part in new.parts:
        is_shared = part.role == "file" or _is_set_up(part) or (part.path, part.name) in old.helpers
        stoppers = [row for row in part.rows if frameworks.focuses(row.code, part.path)]
        stoppers = [row for row in stoppers if row.code not in known]
        if is_shared and part.path not in with_tests and frameworks.is_among_tests(part.path):
            stoppers += _only_in(part.skips, old_skips)
        yield from (_at(part, row, "skips tests") for row in stoppers)
    had = Counter(map(_address, old.tests))
    has = Counter(map(_address, new.tests))
    for test in new.tests:
        has_new_namesake = has.pop(_address(test), 0) > had[_address(test)] > 0
        if has_new_namesake and test.path.endswith(".py"):
            yield _at(test, test.first, f"hides {test.name} behind a later test of that name")


def _at(part: Part, row: Row, what: str) -> Weakening:
    return Weakening(part.path, row.number, what, row.text)


def _is_run(part: Part) -> bool:
    """A script of bare assertions is one test."""
    is_script = part.role == "file" and part.assertions and frameworks.is_among_tests(part.path)
    return bool(is_script or part.role == "test") and frameworks.is_collected(part.path)


def _is_empty(test: Part) -> bool:
    body = [row for row in test.rows if row.number > test.first.number]
    return not test.assertions and all(re.fullmatch(frameworks.IDLE, row.code) for row in body)


def _is_table(test: Part) -> bool:
    return any(re.search(frameworks.TABLE, row.code) for row in test.rows)


def _is_set_up(helper: Part) -> bool:
    return bool(re.search(frameworks.SET_UP, helper.name)) or "autouse" in _names(helper.rows)


def _condition(skip: Row) -> str:
    """A new or reworded reason is no new skip, but another condition is."""
    without_reason = re.sub(r'(?:reason ?= ?)?""', "", skip.code)
    return re.sub(r"[\s(),]", "", without_reason)


def _only_in(rows: list[Row], others: list[Row]) -> list[Row]:
    known = {re.sub(r"[\s,]", "", row.text) for row in others}
    return [row for row in rows if re.sub(r"[\s,]", "", row.text) not in known]


def _names(rows: Iterable[Row]) -> set[str]:
    return {name for row in rows for name in re.findall(r"\w+", row.code)}


def _words(rows: Iterable[Row]) -> set[str]:
    found = {word.lower() for row in rows for word in re.findall(_WORD, row.text)}
    return {word for word in found if not re.fullmatch(_BOILERPLATE, word)}


def _is_found_again(rows: list[Row], gained: set[str], share: float = _MOST) -> bool:
    own = _words(rows)
    return bool(own) and len(own & gained) >= share * len(own)
