#!/usr/bin/env python3
"""Score clustering: mix the flagged findings of one package's cases, and see if each rule comes out as a cluster.

A pair of findings belongs together if both come from the same rule. Each one-off remark belongs with nothing.
"""

from __future__ import annotations

import argparse
import itertools
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import cases

import run
from sweeploop.sweep import cluster

# History cases that fix the same defect as another case of their package, under another name. Model-labelled.
SAME_DEFECT = {
    "fix-be5ba": "mutable-default",
    "fix-31b36": "bare-except",
    "fix-08288": "prototype-builtins",
    "fix-e2869": "fix-a64d5",
    "fix-104ca": "fix-20119",
}


def mixed(group: list[dict], root: Path) -> list[dict]:
    """The cases' findings in a shuffled list, with their files written under `root`, a folder for each release."""
    findings, files = [], {}
    for case in group:
        release, rule = case["package"]["version"], case["id"] if case["kind"] == "silence" else case["rule"]
        for finding in run.clusters_for(case)["clusters"][0]["findings"]:
            path = f"{release}/{finding['path']}"
            files[path] = cases.CACHE.read(case["package"], finding["path"], case["files"][finding["path"]])
            findings.append({**finding, "id": f"{case['id']}-{finding['id']}", "path": path, "rule": rule})
    run.write_tree(root, files)
    random.Random(0).shuffle(findings)
    return findings


def pairs(group: list[dict], aliases: dict[str, str], show: bool) -> Counter:
    """Counts pairs by (belong together, were put together)."""
    with tempfile.TemporaryDirectory() as folder:
        findings = mixed(group, Path(folder, "root"))
        home = {f["id"]: found["id"] for found in cluster(findings, Path(folder, "root")) for f in found["findings"]}
    counts = Counter()
    for one, other in itertools.combinations(findings, 2):
        belong = aliases.get(one["rule"], one["rule"]) == aliases.get(other["rule"], other["rule"])
        together = home[one["id"]] == home[other["id"]]
        counts[belong, together] += 1
        if show and belong != together:
            print("split" if belong else "merged", *(f"  {f['id']}: {f['body']}" for f in (one, other)), sep="\n")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", default="cases.jsonl", metavar="FILE", help="in this folder, or an absolute path")
    parser.add_argument("--show", action="store_true", help="print the wrong pairs of the tuning packages")
    parser.add_argument(
        "--by-name", action="store_true", help="count two rules as different even if they are one defect"
    )
    args = parser.parse_args()
    packages = defaultdict(list)
    for case in cases.load(args.cases):
        packages[case["package"]["name"]].append(case)
    totals = defaultdict(Counter)
    for group in packages.values():
        held_out = cases.is_held_out(group[0])
        counts = pairs(group, {} if args.by_name else SAME_DEFECT, args.show and not held_out)
        totals["held out" if held_out else "tuning"] += counts
        totals["all"] += counts
    print(f"{'packages':10}{'pairs':>7}{'precision':>11}{'recall':>8}{'F1':>6}")
    for name, counts in sorted(totals.items()):
        rates = run.rates(counts[True, True], counts[False, True], counts[True, False])
        print(f"{name:10}{sum(counts.values()):7}{rates['precision']:11.2f}{rates['recall']:8.2f}{rates['f1']:6.2f}")


if __name__ == "__main__":
    main()
