"""The sweep by itself: for each cluster, the other places that evidently have its defect."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sweeploop import words
from sweeploop.model import Json
from sweeploop.patches import FilePatch
from sweeploop.sweep import checkout, copies, excerpt, named, shapes, shared
from sweeploop.sweep.corpus import Corpus, File
from sweeploop.sweep.flagged import Flagged, Locator
from sweeploop.sweep.languages import family_of
from sweeploop.sweep.remark import Remark
from sweeploop.sweep.shapes import Confidence, Shape

MOST_SIBLINGS = 20
_MOST_NAMED = 12
_EVERYWHERE = 15  # matches, beyond which a shape is more likely the code's habit than its defect
_BOILERPLATE = f"The flagged code has fewer than {copies.FEWEST_NAMES} names in it, so a copy of it proves nothing."


class Swept(NamedTuple):
    sweeps: list[Json]
    searched: int  # files
    skipped: dict[str, int]  # files, by reason
    shapes: dict[str, list[Shape]]  # by cluster, for recognising its defect later
    warnings: list[str]


class _Hit(NamedTuple):
    file: File
    lines: range
    confidence: Confidence
    why: str


class _Evidence(NamedTuple):
    pattern: str
    shape: Shape
    hits: list[_Hit]


def sweep(
    clusters: Sequence[Json],
    root: Path,
    changed_files: Sequence[str],
    *,
    fix: Sequence[FilePatch] = (),
    after_fix: bool = False,
    added_lines: Mapping[str, Collection[int]] | None = None,
    since: Mapping[str, Mapping[str, FilePatch]] | None = None,
    limit: int = MOST_SIBLINGS,
) -> Swept:
    """One sweep for each cluster, over the `changed_files` under `root`.

    `fix` shows how flagged sites were fixed; `after_fix` says that it leads from the pull request's head to the
    files under `root`. With `added_lines`, siblings on any other line are marked `preexisting` and come last.
    `since` has, by a finding's id and then by path, what has changed since the commit that its reviewer saw.
    """
    corpus = Corpus(root, changed_files)
    sweeper = _Sweeper(Locator(corpus, fix, after_fix=after_fix), clusters, added_lines, since or {})
    result = Swept([], len(corpus.files), dict(corpus.skipped), {}, [])
    unsearched = words.listing(_unsearched(corpus, clusters))
    if unsearched:
        result.warnings.append(f"No siblings were looked for in {unsearched}: too large, or too long in its lines.")
    for cluster in clusters:
        try:
            outcome, result.shapes[str(cluster["id"])] = sweeper.sweep(cluster["findings"], limit)
        except Exception as error:  # the findings matter more than their siblings
            outcome = {"status": "failed"}
            result.warnings.append(f"The sweep of {cluster['id']} failed, so it lists no siblings: {error!r}")
        if not after_fix:
            outcome.pop("untouched", None)
        given = {key: value for key, value in cluster.items() if key != "id"}
        result.sweeps.append({"cluster": cluster["id"], **given, **outcome})
    return result


def _unsearched(corpus: Corpus, clusters: Sequence[Json]) -> list[str]:
    """Skipped files in a language that has a finding. A lock file or a bundle is no news."""
    paths = {finding.get("path") for cluster in clusters for finding in cluster["findings"]}
    families = {family_of(path) for path in paths if path}
    return [path for path in corpus.unsearched_text() if family_of(path) in families and ".min." not in path]


class _Sweeper:
    def __init__(
        self,
        locator: Locator,
        clusters: Sequence[Json],
        added: Mapping[str, Collection[int]] | None,
        since: Mapping[str, Mapping[str, FilePatch]],
    ) -> None:
        self.locator, self.corpus, self.added, self.since = locator, locator.corpus, added, since
        self.flagged = self._lines_of([finding for cluster in clusters for finding in cluster["findings"]])

    def _lines_of(self, findings: list[Json]) -> dict[str, set[int]]:
        taken: dict[str, set[int]] = {}
        for path, lines in map(self.locator.now, findings):
            taken.setdefault(path, set()).update(lines)
        return taken

    def sweep(self, findings: list[Json], limit: int) -> tuple[Json, list[Shape]]:
        sites = list(filter(None, map(self.locator.locate, findings)))
        evidence = [*self._shapes(sites), *self._copies(sites)]
        hits = self._distinct([hit for found in evidence for hit in found.hits])
        outcome: Json = {
            "status": _status(sites, evidence, hits),
            "pattern": next((found.pattern for found in evidence), ""),
            "siblings": [self._sibling(hit) for hit in hits[:limit]],
            "more": len(hits[limit:]),
            "named": self._named(findings, [hit for hit in hits[:limit] if hit.confidence == "high"]),
            "untouched": [site.finding.get("id") for site in sites if not site.changes],
        }
        if outcome["status"] == "too_generic":
            outcome["reason"] = _BOILERPLATE
        return {key: value for key, value in outcome.items() if value}, [found.shape for found in evidence]

    def _shapes(self, sites: list[Flagged]) -> Iterator[_Evidence]:
        for family in dict.fromkeys(site.file.family for site in sites):
            shape = shared.shape_of([site for site in sites if site.file.family == family])
            if shape is None:
                continue
            pattern = f"`{shape.spell()}`"
            fixed = [token for token in shape.tokens if token not in (shapes.ONE, shapes.ANY)]
            hits = [
                _Hit(file, *match, _why(pattern, match.confidence))
                for file in self.corpus.holding(family, fixed)
                for match in shapes.matches(shape, file.code)
            ]
            if sum(hit.confidence == "high" for hit in hits) > _EVERYWHERE:
                hits = [hit._replace(confidence="possible", why=f"also {pattern}, which is everywhere") for hit in hits]
            yield _Evidence(pattern, shape, hits)

    def _copies(self, sites: list[Flagged]) -> Iterator[_Evidence]:
        for site in sites[: shared.MOST_SITES]:
            if copies.is_boilerplate(site):
                continue
            origin = f"the block at {words.place(site.file.path, site.lines[0])}"
            hits = [_Hit(*copy, "high", f"copy of {origin}") for copy in copies.of(site, self.corpus)]
            if self._distinct(hits):
                yield _Evidence(f"copies of {origin}", Shape(site.file.family, copies.block(site), [], []), hits)

    def _distinct(self, hits: list[_Hit]) -> list[_Hit]:
        """One for each place that no finding covers, in the order in which to deal with them."""
        seen: set[tuple[str, int]] = set()
        kept = []
        for hit in sorted(hits, key=lambda hit: (hit.confidence != "high", -len(hit.lines))):
            path = hit.file.path
            if (path, hit.lines[0]) not in seen and self.flagged.get(path, set()).isdisjoint(hit.lines):
                seen.update((path, line) for line in hit.lines)
                kept.append(hit)
        return sorted(kept, key=lambda hit: (self._is_old(hit), hit.confidence != "high", hit.file.path, hit.lines[0]))

    def _is_old(self, hit: _Hit) -> bool:
        return self.added is not None and not any(line in self.added.get(hit.file.path, ()) for line in hit.lines)

    def _sibling(self, hit: _Hit) -> Json:
        sibling: Json = {
            "path": hit.file.path,
            "start_line": hit.lines[0],
            "line": hit.lines[-1],
            "code": excerpt.gist(hit.file, hit.lines),
            "confidence": hit.confidence,
            "why": hit.why,
        }
        if self._is_old(hit):
            sibling["preexisting"] = True
        return sibling

    def _named(self, findings: list[Json], siblings: list[_Hit]) -> list[Json]:
        """Less the findings' own lines, and those that are listed as siblings."""
        taken = self._lines_of(findings)
        for hit in siblings:
            taken.setdefault(hit.file.path, set()).update(hit.lines)
        listed = []
        for finding in findings:
            for file, lines in self._places(finding):
                if taken.setdefault(file.path, set()).isdisjoint(lines) and excerpt.gist(file, lines):
                    taken[file.path].update(lines)
                    listed.append({**excerpt.place(file, lines), "code": excerpt.gist(file, lines)})
        return listed[:_MOST_NAMED]

    def _places(self, finding: Json) -> Iterator[tuple[File, range]]:
        """In the working tree. A place that has been edited since is taken to be dealt with."""
        since = self.since.get(str(finding.get("id")))
        if since is None and finding.get("state") == "outdated" and "head_line" not in finding:
            return
        for path, lines in named.places(Remark(finding), finding.get("path") or "", self.corpus.files):
            patch = self.locator.applied(path)
            if since is not None:
                patch = since.get(path)
            file = self.corpus.files.get(path)
            if file is None or (patch and checkout.touches(patch, excerpt.place(file, lines))):
                continue
            if patch:
                lines = range(patch.follow(lines[0])[0], patch.follow(lines[-1])[0] + 1)
            if 0 < lines[0] <= lines[-1] <= len(file.lines):
                yield file, lines


def _why(pattern: str, confidence: Confidence) -> str:
    if confidence == "high":
        return f"also {pattern}"
    return f"also {pattern}, but used in another way"


def _status(sites: list[Flagged], evidence: list[_Evidence], hits: list[_Hit]) -> str:
    if hits:
        return "found"
    if not sites:
        return "no_anchor"
    if not evidence and all(map(copies.is_boilerplate, sites)):
        return "too_generic"
    return "none"
