"""Groups the findings that are one defect, whoever reported them and in whatever words."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sweeploop.model import SEVERITIES, Json
from sweeploop.sweep.corpus import Corpus
from sweeploop.sweep.flagged import Locator, examples_of
from sweeploop.sweep.learn import matching
from sweeploop.sweep.learn.remark import Remark
from sweeploop.sweep.likeness import Profile, likeness, profile

# A finding is compared with a few members of a few clusters, which keeps the work linear.
_MEMBERS = 4
_CLUSTERS_PER_KEY = 6


class _Entry(NamedTuple):
    finding: Json
    profile: Profile
    path: str
    lines: range


def cluster(findings: Sequence[Json], root: Path) -> list[Json]:
    """Every finding, whole, in exactly one cluster. The most severe cluster comes first."""
    locator = Locator(Corpus(root, [finding["path"] for finding in findings if finding.get("path")]))
    groups: list[list[_Entry]] = []
    by_key: dict[str, list[int]] = {}
    for finding in sorted(findings, key=_rank):
        entry = _entry(finding, locator)
        keys = [*entry.profile.readings, *entry.profile.words[:40], f"{entry.path}:{entry.lines.stop}"]
        rivals = sorted({number for key in keys for number in by_key.get(key, [])[-_CLUSTERS_PER_KEY:]})
        fits = {number: _fit(entry, groups[number]) for number in rivals}
        best = max(fits, key=lambda number: fits[number], default=None)
        if best is None or fits[best] < 1:
            best = len(groups)
            groups.append([])
        groups[best].append(entry)
        for key in keys:
            if best not in by_key.setdefault(key, [])[-_CLUSTERS_PER_KEY:]:
                by_key[key].append(best)
    return [_as_json(number, [entry.finding for entry in group]) for number, group in enumerate(groups, 1)]


def _entry(finding: Json, locator: Locator) -> _Entry:
    site, remark = locator.locate(finding), Remark([finding])
    family, examples = (site.file.family, examples_of([site])) if site else ("", [])
    lesson = matching.learn(examples, remark, locator.corpus.population(family))
    return _Entry(finding, profile(family, remark, lesson), *locator.now(finding))


def _fit(entry: _Entry, group: list[_Entry]) -> float:
    """Between the closest member and the average, so that one loose likeness cannot chain two defects together."""
    scores = [likeness(entry.profile, other.profile, same_lines=_overlap(entry, other)) for other in group[:_MEMBERS]]
    return (max(scores) + sum(scores) / len(scores)) / 2


def _overlap(one: _Entry, other: _Entry) -> bool:
    return one.path == other.path and max(one.lines.start, other.lines.start) < min(one.lines.stop, other.lines.stop)


def _rank(finding: Json) -> int:
    severity = finding.get("severity")
    return SEVERITIES.index(severity if severity in SEVERITIES else "unknown")


def _as_json(number: int, findings: list[Json]) -> Json:
    lead = findings[0]
    return {
        "id": f"c{number}",
        "title": lead.get("title") or "",
        "severity": SEVERITIES[_rank(lead)],
        "findings": findings,
    }
