"""A few schedules of evals/faults.py, and proof that it can fail."""

import pytest

from simulation import guards
from simulation.world import simulate


@pytest.mark.parametrize("seed", (1, 2, 3, 6))
def test_the_guards_hold_under_faults(seed):
    report = simulate(seed)
    assert report.violations == [], "\n".join(report.story)
    assert report.ending in ("DONE", "STOPPED")


def test_a_seed_tells_the_same_story_every_time():
    first = simulate(4)
    assert first.faults
    assert first.violations == []
    assert simulate(4) == first


@pytest.mark.parametrize(("guard", "seed"), [("gate", 2), ("once-a-head", 1), ("fixed-means-pushed", 2)])
def test_the_simulation_fails_without_a_guard(guard, seed):
    with guards.disabled(guard):
        broken = {violation.invariant for violation in simulate(seed).violations}
    assert guards.GUARDS[guard].invariant in broken
