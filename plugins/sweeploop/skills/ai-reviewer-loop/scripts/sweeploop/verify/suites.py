"""Compares tests before and after a change: which were removed, skipped, or left asserting less."""

from __future__ import annotations

import itertools
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping

from sweeploop import words
from sweeploop.model import Json
from sweeploop.verify import frameworks, outline
from sweeploop.verify.outline import Block, Line

_ALIKE = 0.6  # the share of a test's own words that a renamed one must keep
_MOST_CANDIDATES = 200
_BOILERPLATE = (
    r"(?i)assert\w*|expect\w*|to(?:Be|Equal)\w*|self|this|def|func?|fn|function|async|await|void|public|const|let|var"
    r"|it|test|t|testing|if|do|end|eq|to|fact|errorf?|fatalf?|none"
)
_CASE = r"[(\[{\"']|pytest\.param\(|#\[(?:test_)?case\b"


class Suite:
    """The tests of some files."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self.blocks: list[Block] = []
        self.focused: list[tuple[str, Line]] = []
        self.collected: set[str] = set()
        for path, text in sources.items():
            if language := frameworks.language_of(path):
                found = outline.read(path, text, language)
                self.blocks += _as_tests(found.blocks)
                self.focused += [(path, line) for line in found.focused]
                if re.search(language.collected, path):
                    self.collected.add(path)
        self.tests = [block for block in self.blocks if block.kind == "test"]
        last = {(test.parent, test.name): test for test in self.tests}
        self.shadowed = {test for test in self.tests if test.path.endswith(".py")} - set(last.values())
        self.helpers = {(block.path, block.name): block for block in self.blocks if block.kind == "helper"}
        self.asserting = {block.name for block in self.helpers.values() if block.assertions}
        self.assertions = Counter(line.text for block in self.blocks for line in block.assertions)
        self._set_ups: dict[Block | None, list[Line]] = defaultdict(list)
        for helper in self.helpers.values():
            if re.search(frameworks.SET_UP, helper.name) or any("autouse" in line.code for line in helper.lines):
                self._set_ups[helper.parent] += helper.skips

    def skips(self, test: Block) -> list[Line]:
        """Its own, its groups' and their set-ups', and those of helpers that it uses."""
        used = filter(None, (self.helpers.get((test.path, word)) for word in sorted(test.words())))
        groups = [lines for block in test.ancestry() for lines in (block.skips, self._set_ups[block])]
        return [line for lines in (*groups, *(helper.skips for helper in used)) for line in lines[:_MOST_CANDIDATES]]


def _as_tests(blocks: list[Block]) -> list[Block]:
    """A file without tests counts only in a folder of tests, where a script of bare assertions is one test."""
    file = blocks[0]
    if any(block.kind == "test" for block in blocks):
        return blocks
    if not re.search(frameworks.TEST_FOLDER, file.path):
        return []
    if file.assertions:
        file.kind, file.name = "test", file.path.rpartition("/")[2]
    return blocks


def compare(old: Suite, new: Suite) -> Iterator[Json]:
    pairs = _pair(old.tests, new.tests)
    gained = new.assertions - old.assertions
    # Assertions that went into new tests or helpers have moved, and are not lost.
    kept_tests = set(pairs.values())
    gained.update(line.text for test in new.tests if test not in kept_tests for line in test.assertions)
    additions = list(itertools.islice(_additions(pairs), _MOST_CANDIDATES))
    for before in old.tests:
        after = pairs.get(before)
        if after is None:
            moved = all(line.text in gained for line in before.assertions)
            merged = (own := _own_words(before)) and any(own <= added for added in additions)
            if not (before.assertions and (moved or merged)):
                yield _at(before.path, before.line, f"removes the test {before.name}")
        elif before.path in old.collected and after.path not in new.collected:
            yield _at(after.path, after.line, f"moves {before.name} to a file that the test runner does not collect")
        elif after in new.shadowed and before not in old.shadowed:
            yield _at(after.path, after.line, f"hides {after.name} behind a later test of the same name")
        elif skip := _new_skip(old.skips(before), new.skips(after)):
            yield _at(after.path, skip.number, f"skips {_subject(after, skip)}: {words.one_line(skip.text, 80)}")
        elif not before.assertions and _is_empty(after) and not _is_empty(before):
            yield _at(after.path, after.line, f"empties the test {before.name}")
        elif not (after.words() - before.words()) & new.asserting:
            yield from _lost_assertions(before, after, gained)
            yield from _lost_cases(before, after)
    for key, before in old.helpers.items():
        if key in new.helpers and not key[0].endswith(".rs"):
            yield from _lost_assertions(before, new.helpers[key], gained)
    focused = {line.text for _, line in old.focused}
    for path, line in new.focused:
        if line.text not in focused:
            yield _at(path, line.number, f"runs only some tests: {words.one_line(line.text, 80)}")


def _pair(old: list[Block], new: list[Block]) -> dict[Block, Block]:
    """Each old test's successor: by name, nearest first; then by an equal body; then by a like one."""
    keys: tuple[Callable[[Block], Hashable], ...] = (
        lambda test: (test.path, *(block.name for block in test.ancestry())),
        lambda test: (test.path, test.name),
        lambda test: test.name,
        lambda test: tuple(line.text for line in test.lines if line.number != test.line) or test,
    )
    pairs: dict[Block, Block] = {}
    for key in keys:
        waiting: dict[Hashable, deque[Block]] = defaultdict(deque)
        for test in new:
            waiting[key(test)].append(test)
        pairs |= {test: waiting[key(test)].popleft() for test in old if test not in pairs and waiting[key(test)]}
        taken = set(pairs.values())
        new = [test for test in new if test not in taken]
    return pairs | _pair_alike([test for test in old if test not in pairs], new)


def _pair_alike(old: list[Block], new: list[Block]) -> dict[Block, Block]:
    candidates = {test: test.words() for test in new[:_MOST_CANDIDATES]}
    tables = {test for test in candidates if _is_table(test)}
    pairs = {}
    for test in old:
        own = _own_words(test)
        shared = {candidate: len(own & found) for candidate, found in candidates.items()}
        best = max(shared, key=shared.__getitem__, default=None)
        if best and own and shared[best] >= _ALIKE * len(own):
            pairs[test] = best
            if best not in tables:  # a table of cases can take the place of several tests
                del candidates[best]
    return pairs


def _own_words(test: Block) -> set[str]:
    name = set(re.findall(r"\w+", test.name)) - {word for line in test.body() for word in re.findall(r"\w+", line.text)}
    return {word for word in test.words() - name if not re.fullmatch(_BOILERPLATE, word)}


def _additions(pairs: dict[Block, Block]) -> Iterator[set[str]]:
    """For each test that asserts more than it did, the words of its new lines: another may have been merged in."""
    for before, after in pairs.items():
        if len(after.assertions) > len(before.assertions):
            known = {line.text for line in before.lines}
            yield {word for line in after.lines if line.text not in known for word in re.findall(r"\w+", line.text)}


def _new_skip(old: list[Line], new: list[Line]) -> Line | None:
    """A reworded reason is no new skip, but another condition is."""
    known = {line.code for line in old}
    return next((line for line in new if line.code not in known), None)


def _subject(test: Block, skip: Line) -> str:
    return test.name if skip in test.skips else "tests"


def _lost_assertions(before: Block, after: Block, gained: Counter[str]) -> Iterator[Json]:
    kept = {line.text for line in after.assertions}
    gone = [line for line in before.assertions if line.text not in kept and line.text not in gained]
    lost = min(len(gone), len(before.assertions) - len(after.assertions))
    if lost > 0 and not (after.assertions and _is_table(after) and not _is_table(before)):
        what = f"removes {words.count(lost, 'assertion')} from {before.name}: {words.one_line(gone[0].text, 80)}"
        yield _at(before.path, gone[0].number, what)


def _lost_cases(before: Block, after: Block) -> Iterator[Json]:
    """Rows that were dropped from a table of cases, rather than edited or laid out anew."""
    if _is_table(before) and len(after.lines) < len(before.lines):
        kept = {line.text for line in after.lines}
        if kept <= {line.text for line in before.lines}:
            for is_kept, lines in itertools.groupby(before.lines, lambda line: line.text in kept):
                gone = list(lines)
                if not is_kept and re.match(_CASE, gone[0].text):
                    shown = words.one_line(" ".join(line.text for line in gone), 80)
                    yield _at(before.path, gone[0].number, f"removes a case from {before.name}: {shown}")


def _is_empty(test: Block) -> bool:
    idle = all(re.fullmatch(r"""pass|\.\.\.|return;?|["']*""", line.code) for line in test.body())
    return idle and bool(re.search(r"(?::|\{|\bdo|\{ ?\}\)?;?)$", test.lines[0].code) or any(test.body()))


def _is_table(test: Block) -> bool:
    return any(re.search(frameworks.PARAMETRIZED, line.code) for line in test.lines)


def _at(path: str, line: int, what: str) -> Json:
    return {"path": path, "line": line, "what": what}
