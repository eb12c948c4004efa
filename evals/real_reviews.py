#!/usr/bin/env python3
"""Score the sweep on real bots' first reviews of 21 public pull requests. docs/sweep.md explains the figures.

The comments and the code are read from git mirrors. Without them, it prints the commands that make them.
"""

from __future__ import annotations

import argparse
import itertools
import json
import sys
from collections import Counter
from pathlib import Path

from real import mirror, scene, score
from real.labels import rows, show_figures
from standin.user import User


def by_itself(user: User, labels: dict[str, dict]) -> list[score.Group] | None:
    """`labels` are by the finding's id. None if no work list was made."""
    result = user.call("work_list", "--max-bytes", 0)
    if result.exit_code:
        return None
    groups = []
    for sweep in result.json["sweeps"]:
        members = [labels[finding["id"]] for finding in sweep["findings"] if finding["id"] in labels]
        named = [{**site, "confidence": "named"} for site in sweep.get("named", ())]
        groups.append(score.Group(members, [*sweep.get("siblings", ()), *named]))
    return groups


def stated(user: User, labels: dict[str, dict]) -> list[score.Group] | None:
    ids = {label["id"]: finding for finding, label in labels.items()}
    patterns = [pattern for pattern in rows("patterns.jsonl") if pattern["findings"][0] in ids]
    if not patterns:
        return []
    given = [{**pattern, "findings": [ids[name] for name in pattern["findings"]]} for pattern in patterns]
    result = user.call("find_siblings", stdin="\n".join(map(json.dumps, given)))
    if result.exit_code:
        return None
    groups = []
    for sweep in result.json["sweeps"]:
        reports = [{**site, "confidence": "high"} for site in sweep["siblings"]]
        groups.append(score.Group([labels[finding] for finding in sweep["findings"]], reports))
    return groups


def show(groups: list[score.Group]) -> None:
    for group in groups:
        print(*(f"{label['id']} at {label['path']}:{label['line']}" for label in group.labels), sep="\n")
        for report in group.reports:
            place, code = f"{report['path']}:{report['line']}", report["code"].partition("\n")[0]
            print(f"    {group.verdict(report):9}{report['confidence']:9}{place}  {code[:70]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path, help="the folder that holds the mirrors")
    parser.add_argument("--stated", action="store_true", help="score find_siblings.py on patterns.jsonl")
    parser.add_argument("--show", metavar="PREFIX", help="only the pull request whose labels' ids start so, in full")
    args = parser.parse_args()
    wanted = [label for label in rows("findings.jsonl") if label["id"].startswith(args.show or "")]
    if not wanted:
        parser.error(f"no id in findings.jsonl starts with {args.show}")
    mirrors = mirror.required(args.mirrors, wanted)
    total = Counter()
    for repo, group in itertools.groupby(wanted, lambda label: label["repo"]):
        labels = list(group)
        with scene.reviewed(mirrors[repo], labels) as (user, ids):
            listed = {ids[label["id"]]: label for label in labels if label["id"] in ids}
            groups = stated(user, listed) if args.stated else by_itself(user, listed)
        total.update({"pull requests": 1, "made": groups is not None, "listed": len(listed)})
        total.update(score.tally(labels, groups or []))
        if args.show:
            show(groups or [])
    show_figures(score.figures(total))
    return 0


if __name__ == "__main__":
    sys.exit(main())
