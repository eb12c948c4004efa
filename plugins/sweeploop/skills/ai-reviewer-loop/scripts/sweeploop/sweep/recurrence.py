"""Remembers what a run has swept, so that a defect that comes back in a later round is called out."""

from __future__ import annotations

from sweeploop import ledger
from sweeploop.ledger import runs, sweeps
from sweeploop.model import Json
from sweeploop.sweep.likeness import Profile, likeness


def note(book: ledger.Ledger, run: runs.Run, head: str, swept: list[Json], profiles: dict[str, Profile]) -> None:
    """Marks each sweep that has `recurred`, and records them all. `profiles` is by cluster."""
    earlier = sweeps.before(book, run.pr, head)
    known = {finding for sweep in earlier for finding in sweep.findings}
    records = []
    for entry in swept:
        if (profile := profiles.get(str(entry["cluster"]))) is None:
            continue
        ids = [str(finding.get("id")) for finding in entry["findings"]]
        if not known.issuperset(ids) and any(likeness(profile, Profile(**old.matcher)) >= 1 for old in earlier):
            entry["recurred"] = True
        records.append(
            sweeps.Sweep(entry["pattern"], profile._asdict(), ids, entry.get("siblings", []), "recurred" in entry)
        )
    sweeps.record(book, run, head, records)
