"""Stops a loop that is not converging. Raising the cap is the user's word to carry on."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from sweeploop.ledger.rounds import Round
from sweeploop.loop.state import likeness
from sweeploop.loop.state.items import Item
from sweeploop.loop.state.session import Session
from sweeploop.patches import FilePatch

GROWTH_ALLOWANCE = 100  # lines: a small change may double for the sake of one test


class Trend(NamedTuple):
    """What the reviews after one round brought. Round 0 is the time before the first."""

    round: int
    new: int
    carried_over: int
    recurred: int
    diff_lines: int


class Stop(NamedTuple):
    cause: Literal["resolved_nothing", "undoing", "growth"]
    reason: str


def trend(session: Session) -> list[Trend]:
    """Empty before the first round."""
    if not session.tally.rounds:
        return []
    born = [(item, round_of(session, item)) for item in _findings(session)]
    ends = [(entry.at, entry.size) for entry in session.tally.rounds] + [(math.inf, 0)]
    rows = []
    for number, (ended_at, size) in enumerate(ends):
        earlier = [item for item, at in born if at < number]
        fresh = [item for item, at in born if at == number]
        recurred = sum(_repeats_any(session, earlier, item) for item in fresh)
        carried = sum(item.is_open or _answered_at(item) > ended_at for item in earlier)
        rows.append(Trend(number, len(fresh) - recurred, carried, recurred, size or session.pull.size))
    return rows


def round_of(session: Session, item: Item) -> int:
    """The round whose code the finding is about, since a slow review can arrive during a later one."""
    finding, rounds = item.finding, session.tally.rounds
    heads = [entry.before for entry in rounds[:1]] + [entry.head for entry in rounds]
    if finding.commit and finding.commit in heads:
        return heads.index(finding.commit)
    return sum(entry.at < finding.created_at for entry in rounds)


def check(session: Session) -> Stop | None:
    if not session.tally.pushes:
        return None
    cap_was_just_raised = 0 < session.tally.rounds[-1].cap < session.cap
    if cap_was_just_raised:
        return None
    return _resolved_nothing(session) or _undoing(session) or _growth(session)


def _repeats(session: Session, old: Item, new: Item) -> bool:
    return likeness.same_complaint(old.finding, new.finding, session.sources)


def _repeats_any(session: Session, earlier: list[Item], new: Item) -> bool:
    return any(_repeats(session, old, new) for old in earlier)


def _answered_at(item: Item) -> float:
    if item.answer is None:
        return -math.inf
    return item.answer.at


def _findings(session: Session) -> list[Item]:
    return [item for item in session.in_view if not item.finding.unread]


def _since_last_raise(rounds: list[Round]) -> list[Round]:
    raised = [i for i in range(1, len(rounds)) if 0 < rounds[i - 1].cap < rounds[i].cap]
    return rounds[max(raised, default=0) :]


def _resolved_nothing(session: Session) -> Stop | None:
    """Everything that the last push was meant to fix was disputed, or flagged again."""
    last = session.tally.rounds[-1]
    if not last.pushed or last.head != session.pull.head:
        return None
    seen, number = _findings(session), session.tally.used
    fresh = [item for item in seen if item.is_open and round_of(session, item) == number]
    older = [item for item in seen if round_of(session, item) < number and not item.needs_person]
    targets = [item for item in older if item.is_open or _answered_at(item) >= last.at]

    def is_back(item: Item) -> bool:
        if item.cause in ("replied", "unresolved"):  # a person's doing, which says nothing of the fix
            return False
        raised_again = item.is_open and item.raised_at > max(last.at, item.finding.created_at)
        return raised_again or any(_repeats(session, item, new) for new in fresh)

    if targets and all(map(is_back, targets)):
        return Stop("resolved_nothing", f"Round {number} resolved nothing: every finding that it addressed is back.")
    return None


def _undoing(session: Session) -> Stop | None:
    """The newest change, pushed or not, puts back lines that an earlier round replaced."""
    local, pushes = session.local, session.tally.pushes
    if local is None:
        return None
    starts = ["", *(entry.head for entry in pushes)]
    if session.run:
        starts[0] = session.run.start_head
    spans = [(entry.before or start, entry.head) for entry, start in zip(pushes, starts)]
    if local.relation == "ahead" and not session.tally.has(local.head):
        spans.append((session.pull.head, local.head))
    elif len(_since_last_raise(session.tally.rounds)) < 2:
        return None
    if len(spans) < 2 or not all(map(session.sources.is_local, spans[-1])):
        return None
    newest = _edits(local.git.diff(*spans[-1]))
    for span in spans[:-1]:
        if not all(map(session.sources.is_local, span)):
            continue
        for path, removed, added in _edits(local.git.diff(*span)):
            line = newest.get((path, added, removed))
            if line:
                reason = f"The change at {path}:{line} undoes the fix pushed in {span[1][:7]}."
                return Stop("undoing", reason)
    return None


def _edits(patches: list[FilePatch]) -> dict[tuple[str, str, str], int]:
    """Each change's line, by its file and its two sides without white space."""
    edits = {}
    for patch in patches:
        for change in patch.changes:
            removed = "".join("".join(change.removed).split())
            added = "".join("".join(change.added).split())
            if removed != added and not _is_import(removed, added):
                edits[patch.path, removed, added] = change.new_start
    return edits


def _is_import(removed: str, added: str) -> bool:
    """These come and go with any two different fixes of one defect."""
    return (removed or added).startswith(("import", "from", "#include", "using"))


def _growth(session: Session) -> Stop | None:
    sizes = [entry.size for entry in _since_last_raise(session.tally.rounds) if entry.size]
    if session.run:
        sizes.append(session.run.start_size)
    start = next(iter(sizes), session.pull.size)
    share = session.settings.get("max_growth_percent")
    if session.pull.size - start > max(GROWTH_ALLOWANCE, start * share / 100):
        reason = f"The diff has grown from {start} to {session.pull.size} lines, past the limit of {share}% more."
        return Stop("growth", reason)
    return None
