"""Sweeps of a session's checkout: what is evident from the findings, and the patterns that the agent states."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sweeploop import sweep, words
from sweeploop.errors import SweeploopError, UsageError
from sweeploop.ledger import sweeps
from sweeploop.loop.state import lines
from sweeploop.loop.state.session import Session
from sweeploop.model import Json
from sweeploop.patches import FilePatch
from sweeploop.reread import fix
from sweeploop.sweep import checkout, recurrence, search, stated
from sweeploop.sweep.journal import Journal
from sweeploop.sweep.siblings import Swept


class Evident(NamedTuple):
    sweeps: list[Json]  # as sweep_siblings prints them: every finding is in exactly one
    warnings: list[str]


class Remembered(NamedTuple):
    pattern: stated.Pattern
    title: str  # of its first finding; empty if it has none


def evident(session: Session, findings: list[Json], *, remember: bool = True) -> Evident:
    """Clusters and sweeps `findings`, which are as `listing.findings` gives them. No failure loses one."""
    try:
        return _evident(session, findings, remember)
    except Exception as error:
        cause = words.one_line(str(error)) or type(error).__name__
        alone = [_alone(number, finding) for number, finding in enumerate(findings, 1)]
        return Evident(alone, [f"No siblings were looked for: {cause}"])


def _evident(session: Session, findings: list[Json], remember: bool) -> Evident:
    if not findings:
        return Evident([], [])
    git, edits = session.require_local().git, _edits(session)
    clusters = sweep.cluster(findings, git.root)
    added = _added_lines(session)
    result = sweep.sweep(
        clusters, git.root, paths(session), fix=edits, after_fix=bool(edits), added_lines=added, since=_since(session)
    )
    try:
        _recall_and_note(session, result, remember)
    except SweeploopError as error:
        result.warnings.append(f"The siblings were not compared with earlier rounds, or recorded: {error.message}")
    return Evident(result.sweeps, result.warnings)


def _recall_and_note(session: Session, result: Swept, remember: bool) -> None:
    journal = _journal(session)
    if journal is None:
        return
    recurrence.mark(result.sweeps, journal.ledger, journal.run, journal.head, journal.git.root)
    if remember:
        journal.note_evident(result)


def _since(session: Session) -> dict[str, dict[str, FilePatch]]:
    """For the findings of earlier commits, whose comments give the line numbers of that time."""
    sources, head = session.sources, session.pull.head
    commits = {item.finding.id: item.finding.commit or head for item in session.open_items}
    earlier = {name: commit for name, commit in commits.items() if commit != head and sources.is_local(commit)}
    return {name: sources.patches(commit, None) for name, commit in earlier.items()}


def _alone(number: int, finding: Json) -> Json:
    heading = {key: finding[key] for key in ("title", "severity")}
    return {"cluster": f"c{number}", **heading, "findings": [finding], "status": "failed"}


def state(session: Session, patterns: Sequence[stated.Pattern], *, remember: bool = True) -> list[search.Found]:
    """Searches the working tree, and remembers the patterns for the run. A bad one is a UsageError."""
    git = session.require_local().git
    findings = _own_findings(session, patterns)
    results = search.search(patterns, git.root, paths(session), findings)
    added = _added_lines(session)
    if added is not None:
        results = [found.dated(added) for found in results]
    journal = _journal(session)
    if journal and remember:
        titles = {finding["id"]: finding["title"] for finding in findings}
        journal.note_stated([_unflagged(session, found) for found in results], titles)
    return results


def _unflagged(session: Session, found: search.Found) -> search.Found:
    """A pattern that names no finding also lists the flagged lines, which must not count as swept."""
    if found.pattern.findings:
        return found
    places = map(lines.Mapper(session).place, (item.finding for item in session.open_items))
    spans = [place.shown for place in places if place]
    flagged = {(span.path, line) for span in spans for line in range(span.start, span.end + 1)}
    return found._replace(hits=[hit for hit in found.hits if (hit.file.path, hit.lines[0]) not in flagged])


def remembered(session: Session) -> list[Remembered]:
    """The patterns that stand in this run, oldest first. Their `tests` is decided."""
    if session.run is None:
        return []
    statements = sweeps.statements(session.ctx.ledger, session.run.id)
    return [Remembered(stated.parse(statement.pattern), statement.title) for statement in statements]


def paths(session: Session) -> list[str]:
    """The pull request's files, and those that the fix has edited or made."""
    found = [*session.pr.files, *(patch.path for patch in _edits(session))]
    if session.run:
        found += [path for path in session.require_local().git.untracked() if path not in session.run.untracked]
    return list(dict.fromkeys(found))


def _own_findings(session: Session, patterns: Sequence[stated.Pattern]) -> list[Json]:
    known = {item.finding.id: item.finding for item in session.items}
    wanted = dict.fromkeys(name for pattern in patterns for name in pattern.findings)
    unknown = [name for name in wanted if name not in known]
    if unknown:
        problem = f"{session.url} has no finding {words.listing(unknown)}."
        raise UsageError("unknown_finding", problem, "Give ids from the work list.")
    mapper, found = lines.Mapper(session), []
    for finding in (known[name] for name in wanted):
        entry: Json = {"id": finding.id, "title": finding.title, "path": finding.path}
        place = mapper.place(finding)
        if place and (place.mapped or not place.outdated):
            entry |= {"path": place.shown.path, **place.shown.as_json()}
        found.append(entry)
    return found


def _added_lines(session: Session) -> dict[str, Collection[int]] | None:
    """Without the user's unfinished lines: a fix to one of those would keep its whole file out of the commit."""
    git, work = session.require_local().git, session.work
    added = checkout.added_lines(git, session.pull.base)
    if added is None or work is None:
        return added
    theirs = set(work.theirs)
    mixed = [patch for patch in git.diff("HEAD") if patch.path in theirs] if theirs else []
    ours = {file.path: file.patch.added_lines() for file in fix.beyond(work, "HEAD", ()).files} if mixed else {}
    for patch in mixed:
        unfinished = patch.added_lines() - ours.get(patch.path, set())
        added[patch.path] = set(added.get(patch.path, ())) - unfinished
    return added


def _edits(session: Session) -> list[FilePatch]:
    if not session.sources.is_local(session.pull.head):
        return []
    return checkout.edits_since(session.require_local().git, session.pull.head)


def _journal(session: Session) -> Journal | None:
    if session.run is None:
        return None
    git = session.require_local().git
    return Journal(session.ctx.ledger, session.run, session.pull.head, _edits(session), git)
