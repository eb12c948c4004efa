"""Looks for the change that backs a `fixed`.

Code cannot know that a change is right; the reviewer's next look decides that. It can know that
nothing was changed where the finding, the reply or the answer's `where` points.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from sweeploop import blocks
from sweeploop.git import Git
from sweeploop.loop.state import fixes, items, sites
from sweeploop.loop.state.items import Answer, Item
from sweeploop.loop.state.session import Session
from sweeploop.loop.state.sources import Comparison
from sweeploop.model import Finding, Json
from sweeploop.patches import Change, FilePatch

MOST_NAMED = 20  # places, commits or names of one text that are looked up
_PLACE = r"(?<![\w./@+-])([\w./@+-]{2,300})(?:(?::|#L)(\d{1,9}))?"
_CODE_NAME = r"`([\w.]{3,80})(?:\(\))?`|\b(\w{3,80})\(|\b([A-Za-z]\w{0,40}(?:_|[a-z][A-Z])\w{1,40})\b"


class NamedPlace(NamedTuple):
    path: str
    line: int | None = None

    @classmethod
    def read(cls, where: str, git: Git | None) -> NamedPlace | None:
        """`path`, `path:line` or `path:first-last`, from the top of the checkout or of the disk."""
        if not where:
            return None
        path, line = where.replace("\\", "/"), None
        numbered = re.fullmatch(r"(.+?)(?::|#L)(\d{1,9})(?:-L?\d{1,9})?", path)
        if numbered:
            path, line = numbered[1], int(numbered[2])
        if git:
            path = path.removeprefix(f"{git.root.as_posix()}/")
        return cls(path.removeprefix("./"), line or None)


class Evidence(NamedTuple):
    since: str  # the commit that the finding is about
    path: str
    change: Change | None = None  # None for a change that has no lines, such as a rename
    deleted: bool = False  # its whole file

    @property
    def proof(self) -> Json | None:
        return self.change and fixes.proof(self.since, self.path, self.change, deleted=self.deleted)


def is_touched(session: Session, item: Item) -> bool:
    """Whether `fixed` would be believed of it without a word on where the fix is."""
    return find(session, item) is not None


def find(session: Session, item: Item, reply: str = "", where: NamedPlace | None = None) -> Evidence | None:
    since, head = _commit_seen(session, item.finding), session.pull.head
    if since is None and where:
        since = session.pull.base  # then it can at least be held to the pull request's own changes
    if since is None or since == head or session.sources.is_ancestor(head, since):
        return None
    between = session.sources.compare(since, head, session.pr.files)
    for evidence in _candidates(between, item.finding, reply, where):
        is_pointed_at = where is not None and where.path == evidence.path
        if not is_pointed_at and _came_from_the_base(session, evidence):
            continue
        answers_a_doubt = is_pointed_at and item.cause == "replied"
        was_only_moved = is_pointed_at and where and where.line and item.cause == "fix_dropped"
        if answers_a_doubt or was_only_moved or not _was_rejected(session, item, evidence):
            return evidence
    return None


def _came_from_the_base(session: Session, evidence: Evidence) -> bool:
    """A merge or a rebase brought it, so nobody made it for this finding."""
    sources, pull = session.sources, session.pull
    old, new = (sources.fork_point(commit, pull.base) for commit in (evidence.since, pull.head))
    if old is None or new is None:  # then all that is known is which files the pull request changes
        is_own_file = evidence.path in session.pr.files or evidence.deleted
        return not is_own_file
    brought = sources.compare(old, new, session.pr.files).of(evidence.path)
    if evidence.change is None:
        return brought is not None
    return fixes.content(evidence.change) in map(fixes.content, sites.edits(brought))


def _commit_seen(session: Session, finding: Finding) -> str | None:
    """The one that its reviewer names, else the head at the time."""
    if finding.commit:
        return finding.commit
    run = session.run
    later = [entry.before for entry in session.tally.pushes if entry.at >= finding.created_at]
    if run and run.started_at >= finding.created_at:
        later.append(run.start_head)
    updates = session.sources.branch_updates(session.pull)
    earlier = [update.head for update in updates if update.at <= finding.created_at]
    return next(filter(None, [*earlier, *later]), None)


def _was_rejected(session: Session, item: Item, evidence: Evidence) -> bool:
    """A change that was called the fix before, and did not hold, is not one the second time."""
    earlier = answer_that_did_not_hold(session, item)
    if not (earlier and earlier.decision == "fixed" and earlier.commit):
        return False
    if evidence.change is None:
        return earlier.commit == session.pull.head
    then = session.sources.compare(evidence.since, earlier.commit, session.pr.files)
    return fixes.content(evidence.change) in map(fixes.content, sites.edits(then.of(evidence.path)))


def answer_that_did_not_hold(session: Session, item: Item) -> Answer | None:
    """Leaving a finding to a person does not mend it. A bot's dispute is theirs to overrule."""
    was_reopened = item.cause in ("raised_again", "fix_dropped", "replied") or item.unresolved_by_person
    if was_reopened and item.contested:
        return item.contested
    if item.decision != "needs_human" or item.disputes:
        return None
    given = (items.answers_in(session.pr, reply).get(item.finding.id) for reply in reversed(item.replies))
    return next((answer for answer in given if answer and answer.decision != "needs_human"), None)


def _candidates(between: Comparison, finding: Finding, reply: str, where: NamedPlace | None) -> Iterator[Evidence]:
    """The surest first, since the first is what is watched afterwards."""
    says_little = where == NamedPlace(finding.path or "")
    if says_little:
        yield from _at_the_finding(between, finding)
    if where:
        yield from _at(between, where)
    yield from _at_the_finding(between, finding)
    for place in _places_in(reply, between):
        yield from _at(between, place)
    yield from _in_named_commits(between, finding, reply)
    for place in _places_in(f"{finding.title}\n{finding.body}", between):
        if place.path != finding.path:
            yield from _at(between, NamedPlace(place.path))
    yield from _in_named_code(between, reply)


def _at_the_finding(between: Comparison, finding: Finding) -> Iterator[Evidence]:
    if not finding.path:
        return
    lines, patch = fixes.flagged(finding), between.of(finding.path)
    is_outdated = finding.thread and finding.thread.outdated
    if lines is None:
        yield from _at(between, NamedPlace(finding.path))
    elif patch and patch.old_path:
        yield from _each(between, patch, sites.touching(between, patch, lines))
    elif is_outdated and not between.sources.lines(between.old, finding.path):
        yield Evidence(between.old, finding.path)  # its commit is gone, so only GitHub's word is left


def _at(between: Comparison, place: NamedPlace) -> Iterator[Evidence]:
    patch = between.of(place.path)
    if patch is None or not patch.changes:
        has_changed = patch or (between.is_local and place.path in between.paths)
        if has_changed and place.line is None:
            yield Evidence(between.old, place.path)
    elif place.line is None or patch.new_path is None:
        yield from _each(between, patch, sorted(sites.edits(patch), key=_size, reverse=True))
    else:
        yield from _each(between, patch, sites.touching_now(between, patch, place.line))


def _size(change: Change) -> int:
    return sum(map(len, fixes.content(change)))


def _each(between: Comparison, patch: FilePatch, changes: list[Change]) -> Iterator[Evidence]:
    deleted = patch.new_path is None
    return (Evidence(between.old, patch.path, change, deleted) for change in changes)


def _places_in(text: str, between: Comparison) -> list[NamedPlace]:
    """The files that it names, whole or by the end of their path."""
    by_name: dict[str, list[str]] = {}
    for path in between.paths:
        by_name.setdefault(path.rpartition("/")[2], []).append(path)
    places = []
    for word, line in dict.fromkeys(re.findall(_PLACE, text)):
        word = word.rstrip(".").removeprefix("./")
        if word.isalpha() and word.islower():
            continue  # "test" or "build" is a word, whatever files there are
        for path in by_name.get(word.rpartition("/")[2], ()):
            if f"/{path}".endswith(f"/{word}") or word.endswith(f"/{path}"):
                places.append(NamedPlace(path, int(line or 0) or None))
    return places[:MOST_NAMED]


def _in_named_commits(between: Comparison, finding: Finding, reply: str) -> Iterator[Evidence]:
    named = tuple(re.findall(r"\b[0-9a-f]{7,40}\b", reply.lower())[:MOST_NAMED])
    if not (named and finding.path):
        return
    commits, git = [between.new], between.sources.git
    if git and between.is_local:
        its_file = f":(literal){finding.path}"
        listed = git.maybe("rev-list", f"{between.old}..{between.new}", "--", its_file)
        commits = (listed or "").split()
    if any(commit.startswith(named) for commit in commits):
        yield from _at(between, NamedPlace(finding.path))


def _in_named_code(between: Comparison, reply: str) -> Iterator[Evidence]:
    """Changes to the functions and constants that the reply names."""
    found = ["".join(groups).rpartition(".")[2] for groups in re.findall(_CODE_NAME, reply)]
    names = set(found[:MOST_NAMED])
    if not names:
        return
    for patch in between.everything():
        after = between.sources.lines(between.new, patch.new_path or "")
        for number, line in enumerate(after, 1):
            if _defined_by(line) not in names:
                continue
            if blocks.opens_function(after, number):
                yield from _each(between, patch, sites.touching_now(between, patch, number))
            elif "=" in line and blocks.function_at(after, number) is None:
                own = [change for change in sites.edits(patch) if number in change.new_lines]
                yield from _each(between, patch, own)


def _defined_by(line: str) -> str | None:
    """The name before the line's first bracket or equals sign, a Go receiver aside."""
    start = re.sub(r"^func \([^)]*\)", "", line[:200])
    name = re.search(r"\b(\w+)\s*(?:<[^(]*>\s*)?[(=:]", start)
    return name[1] if name else None
