"""Groups the findings that clearly are one defect: they say much the same, or say alike things of the same code."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sweeploop.model import SEVERITIES, Json
from sweeploop.sweep.corpus import Corpus
from sweeploop.sweep.flagged import Locator
from sweeploop.sweep.remark import Remark

# The share of their words that two comments must have in common.
_SAME_WORDS, _ALIKE_WORDS = 0.5, 0.3
_FEWEST_WORDS = 3  # in common, unless the code is the same
# A finding is compared with a few members of a few clusters, which keeps the work linear.
_MEMBERS = 4
_CLUSTERS_PER_WORD = 4
_MOST_WORDS = 60
_COMMON = frozenset(
    re.findall(
        r"(\w{1,5})\w*",
        "the and for that this with not are was can will may when from into than then there which should would could "
        "has have does but also use used using here line lines code instead consider because its any you your all",
    )
)


class _Entry(NamedTuple):
    finding: Json
    title: frozenset[str]
    words: frozenset[str]
    path: str
    lines: range
    code: str  # the flagged lines, without white space
    quoted: frozenset[str]  # the names that it quotes from them


def cluster(findings: Sequence[Json], root: Path) -> list[Json]:
    """Every finding, whole, in exactly one cluster. The most severe cluster comes first."""
    locator = Locator(Corpus(root, ()))
    groups: list[list[_Entry]] = []
    by_key: dict[str, list[int]] = {}
    for finding in sorted(findings, key=_rank):
        entry = _entry(finding, locator)
        keys = [*entry.words, f"{entry.path}:{entry.lines.stop}", " ".join(sorted(entry.title))]
        rivals = sorted({number for key in keys for number in by_key.get(key, [])[-_CLUSTERS_PER_WORD:]})
        fits = {number: _fit(entry, groups[number]) for number in rivals}
        best = max(fits, key=lambda number: fits[number], default=None)
        if best is None or fits[best] < 1:
            best = len(groups)
            groups.append([])
        groups[best].append(entry)
        for key in keys:
            if best not in by_key.setdefault(key, [])[-_CLUSTERS_PER_WORD:]:
                by_key[key].append(best)
    return [_as_json(number, [entry.finding for entry in group]) for number, group in enumerate(groups, 1)]


def _entry(finding: Json, locator: Locator) -> _Entry:
    remark, site = Remark(finding), locator.locate(finding)
    entry = _Entry(finding, _stems(remark.title), _stems(remark.prose), "", range(0), "", frozenset())
    if site is None:
        return entry
    code = " ".join(site.file.lines[site.lines[0] - 1 : site.lines[-1]])
    quoted = frozenset(re.findall(r"\w{3,}", " ".join(remark.quotes))).intersection(re.findall(r"\w{3,}", code))
    return entry._replace(path=site.file.path, lines=site.lines, code="".join(code.split()), quoted=quoted)


def _stems(text: str) -> frozenset[str]:
    """A word is known by its first five letters, and a name in code by all of them."""
    stems: dict[str, None] = {}
    for word in re.findall(r"\w{3,}", text):
        is_name = "_" in word or not word[1:].islower()
        stems[word.lower() if is_name else word[:5].lower()] = None
    return frozenset([stem for stem in stems if stem not in _COMMON][:_MOST_WORDS])


def _fit(entry: _Entry, group: list[_Entry]) -> float:
    """Between the closest member and the average, so that one loose likeness cannot chain two defects together."""
    scores = [_likeness(entry, other) for other in group[:_MEMBERS]]
    return (max(scores) + sum(scores) / len(scores)) / 2


def _likeness(one: _Entry, other: _Entry) -> float:
    """1 or more for one defect."""
    in_all = _share(one.words, other.words)
    share = max(in_all, (in_all + _share(one.title, other.title)) / 2)
    first, stop = max(one.lines.start, other.lines.start), min(one.lines.stop, other.lines.stop)
    same_place = one.path == other.path and first < stop
    same_code = same_place or (one.code and one.code == other.code) or one.quoted & other.quoted
    if same_code:
        return share / _ALIKE_WORDS
    titles_differ = one.title and other.title and one.title.isdisjoint(other.title)
    if titles_differ or len(one.words & other.words) < _FEWEST_WORDS:
        return 0
    return share / _SAME_WORDS


def _share(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / max((len(one) * len(other)) ** 0.5, 1)


def _rank(finding: Json) -> int:
    if finding.get("severity") not in SEVERITIES:
        return SEVERITIES.index("unknown")
    return SEVERITIES.index(finding["severity"])


def _as_json(number: int, findings: list[Json]) -> Json:
    lead = findings[0]
    return {
        "id": f"c{number}",
        "title": lead.get("title") or "",
        "severity": SEVERITIES[_rank(lead)],
        "findings": findings,
    }
