"""A defect has recurred when the pattern of an earlier round matches the lines of a new finding."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from sweeploop.ledger import Ledger, sweeps
from sweeploop.ledger.runs import Run
from sweeploop.model import Json
from sweeploop.sweep import search, shapes, stated
from sweeploop.sweep.corpus import Corpus
from sweeploop.sweep.flagged import Flagged, Locator
from sweeploop.sweep.shapes import Shape


def mark(entries: list[Json], ledger: Ledger, run: Run, head: str, root: Path) -> None:
    """Sets `recurred` on those entries of `sweeps`."""
    earlier = [sweep for sweep in sweeps.of(ledger, run.pr) if sweep.head != head]
    if not earlier:
        return
    known = {finding for sweep in earlier for finding in sweep.findings}
    findings = [finding for entry in entries for finding in entry["findings"] if finding.get("id") not in known]
    sites = list(filter(None, map(Locator(Corpus(root, ())).locate, findings)))
    evident = [Shape(*fields) for sweep in earlier for fields in sweep.shapes]
    patterns = [stated.parse(old.pattern) for old in sweeps.statements(ledger, run.id) if old.head != head]
    matched = {*_evident_lines(evident, sites), *_stated_lines(patterns, sites, root)}
    again = [site.finding for site in sites if any((site.file.path, line) in matched for line in site.lines)]
    for entry in entries:
        if any(finding in again for finding in entry["findings"]):
            entry["recurred"] = True


def _evident_lines(evident: list[Shape], sites: list[Flagged]) -> Iterator[tuple[str, int]]:
    for file in {site.file for site in sites}:
        for shape in evident:
            if shape.family == file.family:
                sure = [match for match in shapes.matches(shape, file.code) if match.confidence == "high"]
                yield from ((file.path, line) for match in sure for line in match.lines)


def _stated_lines(patterns: list[stated.Pattern], sites: list[Flagged], root: Path) -> Iterator[tuple[str, int]]:
    for found in search.search(patterns, root, {site.file.path for site in sites}):
        yield from ((hit.file.path, line) for hit in found.hits for line in hit.lines)
