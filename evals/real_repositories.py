#!/usr/bin/env python3
"""Score the detection of checks, or the guard against weakened tests, on public repositories. Nothing of theirs is run.

docs/detection.md and docs/weakened-tests.md have the figures. It prints the commands that make missing mirrors.
"""

from __future__ import annotations

import argparse
import re
import shlex
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from real import mirror, scene
from real.labels import rows, show_figures
from standin.github import GitHub
from standin.user import User


def proposal(source: mirror.Mirror, label: dict) -> str:
    """A line for each check: its folder, a colon and its command."""
    with tempfile.TemporaryDirectory() as folder, GitHub(Path(folder).resolve()) as github:
        user = User(github)
        user.cwd = github.root / "checkout"
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", source.folder, user.cwd], check=True)
        subprocess.run(["git", "reset", "--quiet", label["commit"]], cwd=user.cwd, check=True)
        subprocess.run(["git", "checkout-index", "--all"], cwd=user.cwd, check=False)
        detected = user.call("detect_profile", "--repo", label["repo"]).json.get("detected", [])
    return "\n".join(f"{check.get('working_directory', '.')}: {check['command']}" for check in detected)


def detection(folder: Path) -> None:
    """A label has expressions for the checks that it `need`s, tests first, and those that must `never` be proposed."""
    labels, total = rows("repositories.jsonl"), Counter()
    mirrors = mirror.required(folder, labels)
    for label in labels:
        proposed = proposal(mirrors[label["repo"]], label)
        has = [bool(re.search(check, proposed, re.MULTILINE)) for check in label["need"]]
        is_harmful = any(re.search(check, proposed, re.MULTILINE) for check in label["never"])
        is_usable = has[0] and not is_harmful
        total.update(usable=is_usable, right=is_usable and all(has))
        print(f"{label['repo']:40}{'; '.join(proposed.splitlines())}")
    show_figures({name: (total[name], len(labels)) for name in ("usable", "right")})


def is_refused(source: mirror.Mirror, label: dict) -> bool:
    commit = label["commit"]
    paths = source.changed(f"{commit}^", commit)
    with scene.opened({"placeholder": ""}, source.texts(f"{commit}^", paths)) as (pr, user):
        named = " ".join(label["checks"]).split()
        user.configure(check=shlex.join(["true", *named]))  # the guard sees which tools the profile names
        scene.stage(pr.checkout, source.texts(commit, paths))
        pr.checkout.commit()
        user.call("run_profile")
        _, status = user.call("push_verified", "--dry-run").outcome
    return {"tests_weakened": True, "dry_run": False}[status]


def weakened_tests(folder: Path) -> None:
    """A `removal` follows a feature that has gone, and may go either way."""
    labels, refused = rows("test_changes.jsonl"), Counter()
    mirrors = mirror.required(folder, labels)
    for label in labels:
        if is_refused(mirrors[label["repo"]], label):
            refused[label["label"]] += 1
            print(f"refused {label['label']:12}{label['repo']} {label['commit'][:8]}")
    kinds = Counter(label["label"] for label in labels)
    show_figures({f"refused: {kind}": (refused[kind], count) for kind, count in kinds.items()})


def main() -> None:
    measures = {"detection": detection, "weakened-tests": weakened_tests}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("mirrors", type=Path, help="the folder that holds the mirrors")
    args = parser.parse_args()
    measures[args.measure](args.mirrors.resolve())


if __name__ == "__main__":
    main()
