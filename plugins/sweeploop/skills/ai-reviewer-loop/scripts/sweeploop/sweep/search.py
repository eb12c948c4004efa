"""Searches files for stated patterns. It needs no ledger and no network, and any thread may call it."""

from __future__ import annotations

import functools
import itertools
import json
import os
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from sweeploop import process, words
from sweeploop.errors import ServiceError, UsageError
from sweeploop.model import Json
from sweeploop.sweep import excerpt
from sweeploop.sweep.corpus import Corpus, File
from sweeploop.sweep.stated import Pattern

MOST_SIBLINGS = 20
_SLACK = 2  # lines by which a bot may miss the one that it means
_MOST_BRACES = 3  # in one glob, since their choices multiply
_SCANNER = Path(__file__).with_name("scanner.py")
_TEST_FILE = re.compile(
    r"(?:^|/)(?:(?i:tests?|spec|__tests__|testdata|e2e|cypress)|[^/]*\.Tests?|[a-z]+Test)/"
    r"|(?:^|/)(?:test[_-][^/]*|tests?\.\w+|conftest\.py)$"
    r"|(?:[._-](?:tests?|spec|cy)|[a-z0-9](?:Tests?|Spec))\.\w+$"
)


class Hit(NamedTuple):
    file: File
    lines: range
    cleared: bool  # by `unless`
    preexisting: bool = False  # the pull request did not write it

    def as_json(self) -> Json:
        site = excerpt.site(self.file, self.lines)
        return {**site, "preexisting": True} if self.preexisting else site


class Found(NamedTuple):
    pattern: Pattern  # with `tests` decided
    hits: list[Hit]  # all but the cleared ones and its findings' own
    warnings: list[str]

    def siblings(self, limit: int | None = None) -> list[Json]:
        return [hit.as_json() for hit in self.hits[:limit]]

    def dated(self, added_lines: Mapping[str, Collection[int]]) -> Found:
        """Marks the hits on lines that the pull request did not add, and puts them last."""
        hits = []
        for hit in self.hits:
            added = added_lines.get(hit.file.path, ())
            hits.append(hit._replace(preexisting=not any(line in added for line in hit.lines)))
        return self._replace(hits=sorted(hits, key=lambda hit: hit.preexisting))

    def as_json(self, limit: int = MOST_SIBLINGS) -> Json:
        """An entry of `sweeps`."""
        return {
            "findings": list(self.pattern.findings),
            "siblings": self.siblings(limit),
            "more": len(self.hits[limit:]),
        }


def search(patterns: Sequence[Pattern], root: Path, paths: Iterable[str], findings: Sequence[Json] = ()) -> list[Found]:
    """One result for each pattern, in order. Raises a UsageError that quotes an endless one.

    `findings` have `id`, `path`, `line` and perhaps `start_line`. A pattern's own are not its siblings.
    """
    corpus = Corpus(root, paths)
    files = sorted(corpus.files.values(), key=lambda file: file.path)
    by_id = {finding["id"]: finding for finding in findings}
    owned = [[by_id[name] for name in pattern.findings if name in by_id] for pattern in patterns]
    decided = [_with_tests(pattern, own) for pattern, own in zip(patterns, owned)]
    scopes = [[file for file in files if covers(pattern, file.path)] for pattern in decided]
    scanned = _scan(decided, scopes, root)
    skipped = [[path for path in corpus.unsearched_text() if covers(pattern, path)] for pattern in decided]
    return [_sorted_out(*parts) for parts in zip(decided, owned, scopes, scanned, skipped)]


@functools.lru_cache(maxsize=4096)
def _is_test(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def covers(pattern: Pattern, path: str) -> bool:
    if not pattern.tests and _is_test(path):
        return False
    return not pattern.files or any(_fits(path, glob) for glob in _expanded(pattern.files))


@functools.lru_cache(maxsize=256)
def _expanded(globs: tuple[str, ...]) -> list[str]:
    """`*.{ts,tsx}` is two globs."""
    found: list[str] = []
    for glob in globs:
        parts = re.split(r"\{([^{}]*,[^{}]*)\}", glob, maxsplit=_MOST_BRACES)
        choices = [[part] for part in parts]
        choices[1::2] = [part.split(",") for part in parts[1::2]]
        found += map("".join, itertools.product(*choices))
    return found


def _fits(path: str, glob: str) -> bool:
    """A glob may begin at any folder, and may name one."""
    plain = glob.strip().replace("\\", "/").removeprefix("./").rstrip("/")
    literal = plain.replace("[", "[[]")  # as in pages/[id].tsx
    spellings = {plain, plain.replace("**/", ""), literal}
    return any(fnmatchcase(f"/{path}/", f"*/{spelling}/*") for spelling in spellings)


def _with_tests(pattern: Pattern, own: list[Json]) -> Pattern:
    if pattern.tests is not None:
        return pattern
    return pattern._replace(tests=any(_is_test(finding.get("path") or "") for finding in own))


def _scan(patterns: list[Pattern], scopes: list[list[File]], root: Path) -> list[list[Hit]]:
    files = list(dict.fromkeys(file for scope in scopes for file in scope))
    if not files:
        return [[] for _ in patterns]
    numbers = {file: number for number, file in enumerate(files)}
    jobs = [
        {**pattern._asdict(), "texts": [numbers[file] for file in scope]} for pattern, scope in zip(patterns, scopes)
    ]
    request = {"texts": ["\n".join(file.lines).removesuffix("\n") for file in files], "jobs": jobs}
    command = [sys.executable, "-I", "-S", str(_SCANNER)]
    done = process.run(command, cwd=root, env=os.environ, stdin=json.dumps(request).encode())
    answers = done.text.splitlines()
    if len(answers) < len(patterns):
        raise _failure(patterns[len(answers)], done)
    return [_hits(json.loads(answer), files) for answer in answers]


def _hits(answer: Json, files: list[File]) -> list[Hit]:
    return [
        Hit(files[int(number)], range(first, last + 1), cleared)
        for number, sites in answer.items()
        for first, last, cleared in sites
    ]


def _failure(pattern: Pattern, done: process.Done) -> UsageError | ServiceError:
    if "Timeout (" not in done.err:  # how Python's faulthandler begins its report
        return ServiceError("search_failed", f"The search failed: {words.one_line(done.err[-300:])}", "Run it again.")
    return UsageError(
        "endless_pattern",
        f"The pattern `{pattern.describe()}` takes too long, and was stopped.",
        "Take out nested or adjacent repeats, such as (a+)+ or .*.*, or narrow it with `files`.",
    )


def _sorted_out(pattern: Pattern, own: list[Json], scope: list[File], hits: list[Hit], skipped: list[str]) -> Found:
    flagged: set[Hit] = set()
    missed, cleared = [], []
    for finding in filter(_has_lines, own):
        here = _at(finding, hits)
        flagged.update(here)
        if finding["path"] in skipped:
            continue
        if not here:
            missed.append(finding)
        elif all(hit.cleared for hit in here):
            cleared.append(finding)
    warnings = []
    if skipped:
        names = words.listing(skipped)
        warnings.append(f"`{pattern.like}` was not tried on {names}: too large, or too long in its lines.")
    if not (scope or skipped):
        warnings.append(f"`{pattern.like}` searched no file: see its `files` and `tests`.")
    elif missed:
        warnings.append(f"`{pattern.like}` misses its own finding at {_places(missed)}, so it may miss siblings too.")
    if cleared:
        warnings.append(
            f"`{pattern.unless}` clears its own finding at {_places(cleared)}, so it may clear siblings too."
        )
    return Found(pattern, [hit for hit in hits if not hit.cleared and hit not in flagged], warnings)


def _has_lines(finding: Json) -> bool:
    lost = finding.get("state") == "outdated" and not finding.get("mapped")
    return bool(finding.get("path") and finding.get("line")) and not lost


def _at(finding: Json, hits: list[Hit]) -> list[Hit]:
    """The hits on a finding's lines or, failing those, the one just beside them."""
    first, last = finding.get("start_line") or finding["line"], finding["line"]

    def distance(hit: Hit) -> int:
        return int(max(hit.lines[0] - last, first - hit.lines[-1], 0))

    near = [hit for hit in hits if hit.file.path == finding["path"] and distance(hit) <= _SLACK]
    return [hit for hit in near if not distance(hit)] or sorted(near, key=distance)[:1]


def _places(findings: list[Json]) -> str:
    return words.listing([words.place(finding["path"], finding["line"]) for finding in findings])
