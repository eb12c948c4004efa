"""What a run remembers of its sweeps: the stated patterns, and the siblings that a push may go on to change."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from sweeploop.git import Git
from sweeploop.lazy import lazy
from sweeploop.ledger import Ledger, sweeps
from sweeploop.ledger.runs import Run
from sweeploop.model import Json
from sweeploop.patches import Change, FilePatch
from sweeploop.sweep import checkout, stated
from sweeploop.sweep.search import Found
from sweeploop.sweep.siblings import Swept

_MOST_SIBLINGS = 500  # of one pattern


class Journal:
    """The record at one head of the pull request. `edits` lead from that head to the working tree."""

    def __init__(self, ledger: Ledger, run: Run, head: str, edits: Sequence[FilePatch], git: Git) -> None:
        self.ledger, self.run, self.head, self.edits, self.git = ledger, run, head, edits, git

    def note_evident(self, result: Swept) -> None:
        with self.ledger.transaction():
            for entry in result.sweeps:
                if entry.get("pattern"):
                    findings = [str(finding.get("id")) for finding in entry["findings"]]
                    sure = [sibling for sibling in entry.get("siblings", ()) if sibling["confidence"] == "high"]
                    row = self._merged(entry["pattern"], findings, sure)
                    shapes = row.shapes or result.shapes[str(entry["cluster"])]
                    sweeps.save(self.ledger, row._replace(shapes=shapes))
                if entry.get("recurred"):
                    self._note_recurrence(entry)

    def _note_recurrence(self, entry: Json) -> None:
        findings = [str(finding.get("id")) for finding in entry["findings"]]
        row = self._merged(entry.get("pattern") or f"finding {findings[0]}", findings, [])
        sweeps.save(self.ledger, row._replace(recurred=True))

    def note_stated(self, results: Sequence[Found], titles: Mapping[str, str]) -> None:
        """A pattern takes the place of those that were stated earlier for the same findings."""
        with self.ledger.transaction():
            standing = []
            for old in sweeps.statements(self.ledger, self.run.id):
                pattern = stated.parse(old.pattern)
                if _is_restated(pattern.findings, results):
                    self._withdraw(pattern.describe())
                else:
                    standing.append(old)
            for found in results:
                pattern = found.pattern
                title = next((titles[name] for name in pattern.findings), "")
                standing.append(sweeps.Statement(pattern.as_json(), title, self.head))
                row = self._merged(pattern.describe(), list(pattern.findings), found.siblings(_MOST_SIBLINGS))
                sweeps.save(self.ledger, row)
            sweeps.replace_statements(self.ledger, self.run.id, standing)

    def _merged(self, pattern: str, findings: list[str], siblings: list[Json]) -> sweeps.Sweep:
        """A second sweep, made once the siblings are fixed, must not erase them."""
        old = self._row(pattern)
        placed = filter(None, map(self._in_head, siblings))
        by_place = {(site["path"], site["line"]): site for site in (*placed, *old.siblings)}
        return old._replace(
            findings=list(dict.fromkeys(old.findings + findings)),
            siblings=[by_place[place] for place in sorted(by_place)],
        )

    def _withdraw(self, pattern: str) -> None:
        """Of a pattern that was refined, only the hits that somebody went on to edit were siblings."""
        old = self._row(pattern)
        by_old_path = {patch.old_path: patch for patch in self.edits}
        edited = [site for site in old.siblings if checkout.touches(by_old_path.get(site["path"]), site)]
        if edited != old.siblings:
            sweeps.save(self.ledger, old._replace(siblings=edited))

    def _row(self, pattern: str) -> sweeps.Sweep:
        found = sweeps.find(self.ledger, self.run.pr, self.head, pattern)
        return found or sweeps.Sweep(self.run.pr, self.run.id, self.head, pattern, [], [], False, [])

    @lazy
    def _undo(self) -> dict[str, FilePatch]:
        return {patch.path: _reversed(patch) for patch in self.edits}

    @lazy
    def _untracked(self) -> set[str]:
        return set(self.git.untracked())

    def _in_head(self, site: Json) -> Json | None:
        """None for code that is not pushed yet."""
        if site["path"] in self._untracked:
            return None
        patch = self._undo.get(site["path"])
        if patch is None:
            return site
        moved = {key: patch.follow(site[key]) for key in ("start_line", "line") if key in site}
        if not all(unchanged for _, unchanged in moved.values()):
            return None
        return {**site, "path": patch.path, **{key: line for key, (line, _) in moved.items()}}


def _is_restated(findings: Collection[str], results: Sequence[Found]) -> bool:
    if not findings:
        return any(not found.pattern.findings for found in results)
    return set(findings) <= {name for found in results for name in found.pattern.findings}


def _reversed(patch: FilePatch) -> FilePatch:
    changes = [Change(c.new_start, c.added, c.old_start, c.removed) for c in patch.changes]
    return FilePatch(patch.new_path, patch.old_path, changes, [])
