#!/usr/bin/env python3
"""Score `origin`, `repeats` and the notes on a fix, on real fixes and the reviews that followed them.

docs/rereading.md has the figures. Without the mirrors, it prints the commands that make them.
"""

from __future__ import annotations

import argparse
import itertools
from collections import Counter
from pathlib import Path

from real import mirror, scene
from real.labels import rows, show_figures
from standin.pulls import PullRequest
from standin.user import User

# By a finding's labelled cause. A repeat or an incomplete fix can be at old lines or new.
ORIGINS = dict.fromkeys(["fix", "new_work"], "last_push")
ORIGINS |= dict.fromkeys(["old_code", "sibling", "earlier_fix"], "unchanged")


def push(pr: PullRequest) -> None:
    """What was flagged before the push counts as answered."""
    pr.checkout.commit()
    pr.checkout.push()
    pr.follow_branch()
    for thread in pr.threads:
        thread.resolve()


def judge_later_findings(user: User, posted: dict[str, dict]) -> Counter:
    labels, total = scene.listed(user, posted), Counter()
    for finding in user.findings():
        cause = labels[finding["id"]]["cause"]
        if cause in ORIGINS:
            total.update(placed=1, placed_right=finding.get("origin") == ORIGINS[cause])
        is_repeat, is_called_one = cause == "repeat", "repeats" in finding
        total.update(repeats=is_repeat, called=is_called_one, both=is_repeat and is_called_one)
    return total


def replay(source: mirror.Mirror, rounds: list[dict]) -> Counter:
    """The rounds of one pull request, in order."""
    paths = {label["path"] for each in rounds for label in (*each["answered"], *each["later"])}
    for each in rounds:
        paths |= source.changed(each["before"], each["after"])
    first, total, reviewed = rounds[0], Counter(), None
    with scene.opened(source.texts(first["base"], paths), source.texts(first["before"], paths)) as (pr, user):
        user.configure(max_rereview_requests=len(rounds) * 2)
        for each in rounds:
            if reviewed not in (None, each["before"]):  # the reviews in between were not saved
                scene.stage(pr.checkout, source.texts(each["before"], paths))
                push(pr)
            if reviewed != each["before"]:
                scene.review(pr, source, each["answered"])
            user.call("loop_status", "--start")
            scene.stage(pr.checkout, source.texts(each["after"], paths))
            checked = user.call("check_fix")
            assert checked.outcome == (0, "ok"), checked.stdout
            total.update(fixes=1, notes=len(checked.json.get("notes", ())))
            push(pr)
            total += judge_later_findings(user, scene.review(pr, source, each["later"]))
            reviewed = each["after"]
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path, help="the folder that holds the mirrors")
    rounds, total = rows("rounds.jsonl"), Counter()
    mirrors = mirror.required(parser.parse_args().mirrors, rounds)
    for (repo, _), group in itertools.groupby(rounds, lambda each: (each["repo"], each["pr"])):
        total += replay(mirrors[repo], list(group))
    figures = {
        "origin right": (total["placed_right"], total["placed"]),
        "precision of repeats": (total["both"], total["called"]),
        "recall of repeats": (total["both"], total["repeats"]),
        "notes a fix": (total["notes"], total["fixes"]),
    }
    show_figures(figures)


if __name__ == "__main__":
    main()
