"""Stops a loop that is not converging. Raising the cap is the user's word to carry on."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from sweeploop.ledger.rounds import Round
from sweeploop.loop import likeness
from sweeploop.loop.items import Item
from sweeploop.loop.session import Session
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
    rounds, seen = session.tally.rounds, _findings(session)
    born = [(item, round_of(session, item)) for item in seen]
    rows = []
    for number in range(len(rounds) + 1):
        following = rounds[number] if number < len(rounds) else None
        ends = following.at if following else math.inf
        earlier = [item for item, at in born if at < number]
        fresh = [item for item, at in born if at == number]
        recurred = sum(any(_repeats(session, old, item) for old in earlier) for item in fresh)
        carried = sum(item.is_open or (item.answer is not None and item.answer.at > ends) for item in earlier)
        size = following.size if following and following.size else session.pull.size
        rows.append(Trend(number, len(fresh) - recurred, carried, recurred, size))
    return rows


def round_of(session: Session, item: Item) -> int:
    """The round whose code the finding is about, since a slow review can arrive during a later one."""
    finding, rounds = item.finding, session.tally.rounds
    heads = [rounds[0].before if rounds else "", *(entry.head for entry in rounds)]
    if finding.commit and finding.commit in heads:
        return heads.index(finding.commit)
    return sum(entry.at < finding.created_at for entry in rounds)


def check(session: Session) -> Stop | None:
    rounds = session.tally.rounds
    if not session.tally.pushes or 0 < rounds[-1].cap < session.cap:
        return None
    return _resolved_nothing(session) or _undoing(session) or _growth(session)


def _repeats(session: Session, old: Item, new: Item) -> bool:
    return likeness.same_complaint(old.finding, new.finding, session.sources)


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
    targets = [
        item
        for item in seen
        if round_of(session, item) < number
        and not item.needs_person
        and (item.is_open or (item.answer is not None and item.answer.at >= last.at))
    ]

    def is_back(item: Item) -> bool:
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
    starts = [session.run.start_head if session.run else "", *(entry.head for entry in pushes)]
    spans = [(entry.before or start, entry.head) for entry, start in zip(pushes, starts)]
    if local.relation == "ahead" and not session.tally.has(local.head):
        spans.append((session.pull.head, local.head))
    elif len(_since_last_raise(session.tally.rounds)) < 2:
        return None
    if len(spans) < 2 or not all(session.sources.is_local(commit) for commit in spans[-1]):
        return None
    newest = _edits(local.git.diff(*spans[-1]))
    for span in spans[:-1]:
        if all(map(session.sources.is_local, span)):
            for path, removed, added in _edits(local.git.diff(*span)):
                if line := newest.get((path, added, removed)):
                    return Stop("undoing", f"The change at {path}:{line} undoes the fix pushed in {span[1][:7]}.")
    return None


def _edits(patches: list[FilePatch]) -> dict[tuple[str, str, str], int]:
    """Each change's line, by its file and its two sides without white space."""
    edits = {
        (patch.path, "".join("".join(change.removed).split()), "".join("".join(change.added).split())): change.new_start
        for patch in patches
        for change in patch.changes
    }
    return {edit: line for edit, line in edits.items() if edit[1] != edit[2] and not _is_import(*edit[1:])}


def _is_import(removed: str, added: str) -> bool:
    """These come and go with any two different fixes of one defect."""
    return (removed or added).startswith(("import", "from", "#include", "using"))


def _growth(session: Session) -> Stop | None:
    sizes = [entry.size for entry in _since_last_raise(session.tally.rounds) if entry.size]
    start = sizes[0] if sizes else session.run.start_size if session.run else session.pull.size
    share = session.settings.get("max_growth_percent")
    if session.pull.size - start > max(GROWTH_ALLOWANCE, start * share / 100):
        reason = f"The diff has grown from {start} to {session.pull.size} lines, past the limit of {share}% more."
        return Stop("growth", reason)
    return None
