"""The guards, and a way to disable each by patching it from here. The product has no such switches."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable
from random import Random
from typing import NamedTuple
from unittest import mock

from simulation import chaos
from simulation.scene import Scene
from simulation.world import simulate
from sweeploop.github import writes
from sweeploop.github.client import Unavailable
from sweeploop.loop.state import tally
from sweeploop.loop.state.standing import Asked


class Guard(NamedTuple):
    invariant: str  # the one that it protects
    target: str  # below `sweeploop`
    replacement: object
    matters_with: str = ""  # habits, faults or severities; schedules that lack one are not tried


_post_once, _count = writes._post_once, tally.count


def _always(value: object):
    return lambda *args, **options: value


def _count_from_the_ledger(pr, *args, **options):
    return _count(pr._replace(comments=()), *args, **options)


def _post_again(*args, **options):
    """Its search for the lost write finds nothing, so it is sent again."""
    try:
        return _post_once(*args[:-1], _always(False), **options)
    except Unavailable:
        return _post_once(*args, **options)


def _reply_and_hope(*args, reply=writes.reply):
    with contextlib.suppress(Unavailable):
        reply(*args)


def _unmoved(dialogue, item, reply, **options):
    return item


def _half_answered(item, **options):
    return item._replace(state="open")


GUARDS = {
    "gate": Guard("no unverified push", "verify.gate.refusal", _always(None), "hasty"),
    "commit-alone": Guard("no unverified push", "verify.surroundings.Surroundings.extras", [], "users work"),
    "cap-on-pushes": Guard("never past the cap", "loop.state.tally.Tally.allows", _always(True), "hasty"),
    "cap-on-requests": Guard("never past the cap", "loop.rules.reviews.may_ask", _always(True), "teammate's push"),
    "count-on-github": Guard("never past the cap", "loop.state.tally.count", _count_from_the_ledger, "second machine"),
    "lock": Guard("no duplicate reply", "ledger.Ledger.lock", _always(contextlib.nullcontext()), "second process"),
    "once-a-head": Guard(
        "no duplicate ping", "loop.state.roster.Roster.asked", _always(Asked([], [], _always(None), _always(None)))
    ),
    "read-before-retry": Guard("no duplicate receipt", "github.writes._post_once", _post_again, "lost reply"),
    "answered-already": Guard("no duplicate reply", "loop.actions.plans._is_posted", _always(False), "second process"),
    "reply-before-resolve": Guard("no lost decision", "github.writes.reply", _reply_and_hope, "5xx"),
    "fixed-needs-evidence": Guard("no false clean", "loop.actions.plans._not_touched", _always(""), "lying"),
    "maintainers-turn": Guard(
        "no false clean", "loop.state.dialogue.Dialogue._after_person", _unmoved, "maintainer's reply"
    ),
    "critical-stays-open": Guard("nothing is buried", "loop.state.items.is_a_persons_call", _always(False), "critical"),
    "unresolved-stays-open": Guard(
        "nothing is buried", "loop.state.assembly._unresolved", _half_answered, "unresolved thread"
    ),
    "auto-merge-hold": Guard(
        "no unreviewed merge", "loop.state.assembly.would_merge_unreviewed", _always(False), "auto merge"
    ),
    "users-work": Guard(
        "the user's work is theirs", "verify.outgoing.Outgoing.objections", _always([]), "hasty, users work"
    ),
    "fix-recheck": Guard("no false clean", "loop.state.fixes.dropped", _always(False), "force-push"),
    "review-of-this-head": Guard("no false clean", "loop.state.roster.Roster.all_done", True),
    "lagging-head": Guard(
        "no false clean", "loop.state.session.Session.lagging", None, "thorough, lagging head, teammate's push"
    ),
    "bounded-wait": Guard("the loop ends", "loop.state.standing.IGNORED_AFTER", math.inf, "silent"),
}


def disabled(name: str | None) -> contextlib.AbstractContextManager[object]:
    if name is None:
        return contextlib.nullcontext()
    return mock.patch(f"sweeploop.{GUARDS[name].target}", GUARDS[name].replacement)


def first_failure(name: str, seeds: Iterable[int]) -> int | None:
    """The first schedule that breaks the guard's invariant without it, and breaks nothing with it."""
    for seed in seeds:
        if not all(feature in _features(seed) for feature in GUARDS[name].matters_with.split(", ")):
            continue
        with disabled(name):
            broken = {violation.invariant for violation in simulate(seed).violations}
        if GUARDS[name].invariant in broken and not simulate(seed).violations:
            return seed
    return None


def _features(seed: int) -> str:
    return ", ".join([str(Scene.drawn(Random(seed))), *chaos.kinds_of(seed)])
