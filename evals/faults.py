#!/usr/bin/env python3
"""Run whole loops under seeded faults, and check the guards from outside.

python3 evals/faults.py                    1,000 schedules
python3 evals/faults.py --seed 17          replay one, and tell its story
python3 evals/faults.py --without-guards   disable each guard in turn: the simulation must then fail
"""

from __future__ import annotations

import argparse
import sys
import time
from collections import Counter

import standin  # noqa: F401  (puts the package on the path)
from simulation import guards
from simulation.chaos import KINDS
from simulation.witness import INVARIANTS
from simulation.world import simulate


def run_schedules(seeds: range) -> bool:
    started = time.monotonic()
    faults, endings, broken, requests = Counter(), Counter(), Counter(), 0
    for done, seed in enumerate(seeds, 1):
        report = simulate(seed)
        faults += report.faults
        endings[report.ending] += 1
        broken.update({violation.invariant for violation in report.violations})
        requests += report.requests
        for invariant, detail in report.violations[:1]:
            print(f"seed {seed} breaks `{invariant}`: {detail}", flush=True)
        if done % 50 == 0:
            print(f"{done} of {len(seeds)}", file=sys.stderr, flush=True)
    print(f"\n{len(seeds):,} schedules and {requests:,} requests in {time.monotonic() - started:.0f} s.")
    _table("Faults injected", {kind: faults[kind] for kind in KINDS})
    _table("Loops that ended as", dict(endings.most_common()))
    _table("Schedules that broke", {invariant: broken[invariant] for invariant in INVARIANTS})
    return not broken


def replay(seed: int, without: str | None) -> bool:
    with guards.disabled(without):
        report = simulate(seed)
    print("\n".join([*report.story, "", *(f"Broken: {name}: {detail}" for name, detail in report.violations)]))
    return not report.violations


def run_without_guards(seeds: range) -> bool:
    missed = 0
    for name, guard in guards.GUARDS.items():
        seed = guards.first_failure(name, seeds)
        missed += seed is None
        outcome = "NOT NOTICED" if seed is None else f"`{guard.invariant}` breaks at seed {seed}"
        print(f"without {name:22}{outcome}", flush=True)
    return not missed


def _table(title: str, counts: dict[str, int]) -> None:
    print(f"\n{title}", *(f"  {name:22}{count:6,}" for name, count in counts.items()), sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--schedules", type=int, default=1000, metavar="N", help="how many to run (default: 1000)")
    parser.add_argument("--first", type=int, default=1, metavar="SEED", help="the seed to start from (default: 1)")
    parser.add_argument("--seed", type=int, help="replay this schedule alone")
    parser.add_argument("--without", choices=guards.GUARDS, metavar="GUARD", help="with --seed: disable this guard")
    parser.add_argument("--without-guards", action="store_true", help="disable each guard in turn")
    args = parser.parse_args()
    if args.without and args.seed is None:
        parser.error("--without goes with --seed")
    if args.seed is not None:
        return 0 if replay(args.seed, args.without) else 1
    run = run_without_guards if args.without_guards else run_schedules
    return 0 if run(range(args.first, args.first + args.schedules)) else 1


if __name__ == "__main__":
    raise SystemExit(main())
