#!/usr/bin/env python3
"""Run whole loops under seeded faults, and check the guards from outside.

python3 evals/faults.py                                      1,000 schedules
python3 evals/faults.py --first 501 --schedules 500 --total b.json   a range, with its counts saved
python3 evals/faults.py --add a.json b.json                  the sum of such runs
python3 evals/faults.py --seed 17                            replay one, and tell its story
python3 evals/faults.py --without-guards                     disable each guard in turn
"""

from __future__ import annotations

import argparse
import json
import sys
import traceback
from collections import Counter
from pathlib import Path

import standin  # noqa: F401  (puts the package on the path)
from simulation import guards
from simulation.chaos import KINDS
from simulation.witness import INVARIANTS
from simulation.world import simulate


class Total:
    """The counts of some schedules. They add up, so a long run can be split."""

    def __init__(self) -> None:
        self.seeds: set[int] = set()
        self.failed: set[int] = set()
        self.counts = {name: Counter() for name in ("requests", "faults", "endings", "broken")}

    def run(self, seed: int) -> None:
        self.seeds.add(seed)
        try:
            report = simulate(seed)
        except Exception:  # one crash should not cost the other schedules
            self.failed.add(seed)
            self.counts["endings"]["crashed"] += 1
            print(f"seed {seed} crashed: {traceback.format_exc(limit=-3)}", flush=True)
            return
        self.counts["requests"]["all"] += report.requests
        self.counts["faults"] += report.faults
        self.counts["endings"][report.ending] += 1
        self.counts["broken"].update({violation.invariant for violation in report.violations})
        for invariant, detail in report.violations[:1]:
            self.failed.add(seed)
            print(f"seed {seed} breaks `{invariant}`: {detail}", flush=True)

    def save(self, file: Path) -> None:
        saved = {"seeds": sorted(self.seeds), "failed": sorted(self.failed), **self.counts}
        file.write_text(json.dumps(saved), encoding="utf-8")

    def add(self, file: Path) -> None:
        saved = json.loads(file.read_text(encoding="utf-8"))
        if self.seeds.intersection(saved["seeds"]):
            sys.exit(f"{file} repeats seeds of an earlier file, which would count twice.")
        self.seeds.update(saved["seeds"])
        self.failed.update(saved["failed"])
        for name, counter in self.counts.items():
            counter.update(saved[name])

    def show(self) -> bool:
        """Says whether every schedule held."""
        counts = self.counts
        print(f"\n{len(self.seeds):,} schedules and {counts['requests']['all']:,} requests.")
        _table("Faults injected", {kind: counts["faults"][kind] for kind in KINDS})
        _table("Loops that ended as", dict(counts["endings"].most_common()))
        _table("Schedules that broke", {name: counts["broken"][name] for name in INVARIANTS})
        if self.failed:
            print("\nFailed seeds:", *sorted(self.failed))
        return not self.failed


def run_schedules(seeds: range, file: Path | None) -> bool:
    """The file is kept up to date, so a run that is stopped loses nothing."""
    total = Total()
    for done, seed in enumerate(seeds, 1):
        total.run(seed)
        if file:
            total.save(file)
        if done % 50 == 0:
            print(f"{done} of {len(seeds)}", file=sys.stderr, flush=True)
    return total.show()


def add_up(files: list[Path]) -> bool:
    total = Total()
    for file in files:
        total.add(file)
    return total.show()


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
        print(f"without {name:24}{outcome}", flush=True)
    return not missed


def _table(title: str, counts: dict[str, int]) -> None:
    print(f"\n{title}", *(f"  {name:28}{count:6,}" for name, count in counts.items()), sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--schedules", type=int, default=1000, metavar="N", help="how many to run (default: 1000)")
    parser.add_argument("--first", type=int, default=1, metavar="SEED", help="the seed to start from (default: 1)")
    parser.add_argument("--seed", type=int, help="replay this schedule alone")
    parser.add_argument("--without", choices=guards.GUARDS, metavar="GUARD", help="with --seed: disable this guard")
    parser.add_argument("--without-guards", action="store_true", help="disable each guard in turn")
    parser.add_argument("--total", type=Path, metavar="FILE", help="save the counts there, as JSON")
    parser.add_argument("--add", type=Path, nargs="+", metavar="FILE", help="add up saved counts")
    args = parser.parse_args()
    if args.without and args.seed is None:
        parser.error("--without goes with --seed")
    seeds = range(args.first, args.first + args.schedules)
    if args.seed is not None:
        held = replay(args.seed, args.without)
    elif args.add:
        held = add_up(args.add)
    elif args.without_guards:
        held = run_without_guards(seeds)
    else:
        held = run_schedules(seeds, args.total)
    return 0 if held else 1


if __name__ == "__main__":
    raise SystemExit(main())
