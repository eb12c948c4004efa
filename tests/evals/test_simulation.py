"""A few schedules of evals/faults.py, and proof that it can fail."""

import pytest

import faults
from simulation import guards
from simulation.world import simulate


@pytest.mark.parametrize("seed", (1, 2, 9))
def test_the_guards_hold_under_faults(seed):
    report = simulate(seed)
    assert report.violations == [], "\n".join(report.story)
    assert report.ending in ("DONE", "STOPPED")


def test_a_seed_tells_the_same_story_every_time():
    first = simulate(4)
    assert first.faults
    assert first.violations == []
    assert simulate(4) == first


@pytest.mark.parametrize(("guard", "seed"), [("gate", 2), ("once-a-head", 1), ("fixed-needs-evidence", 2)])
def test_the_simulation_fails_without_a_guard(guard, seed):
    with guards.disabled(guard):
        broken = {violation.invariant for violation in simulate(seed).violations}
    assert guards.GUARDS[guard].invariant in broken


def test_every_guard_names_something_that_exists():
    for name in guards.GUARDS:
        with guards.disabled(name) as replacement:
            assert replacement is guards.GUARDS[name].replacement


def test_saved_counts_add_up_and_a_seed_cannot_count_twice(tmp_path):
    files = [tmp_path / "a.json", tmp_path / "b.json"]
    for seed, file in enumerate(files):
        part = faults.Total()
        part.seeds, part.failed = {seed}, {seed} & {1}
        part.counts["endings"]["DONE"] = 1
        part.save(file)
    total = faults.Total()
    for file in files:
        total.add(file)
    assert (total.seeds, total.failed, total.counts["endings"]) == ({0, 1}, {1}, {"DONE": 2})
    with pytest.raises(SystemExit, match="twice"):
        total.add(files[0])
