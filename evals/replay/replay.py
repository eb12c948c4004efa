#!/usr/bin/env python3
"""Show clustering and sweeping on a made-up pull request. Offline; needs only git.

The real commands run in a temporary repository. Exits 1 if the sweep's siblings are not the planted ones.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import scene

SCRIPTS = Path(__file__).resolve().parents[2] / "plugins/sweeploop/skills/ai-reviewer-loop/scripts"
PLANTED = {("shop/export.py", 5), ("shop/export.py", 30), ("web/cart.ts", 10), ("stock/store.go", 18)}
GIT = ("git", "-c", "user.name=Replay", "-c", "user.email=replay@example.com", "-c", "core.autocrlf=false")


def run(root: Path, *command: object, stdin: str = "") -> str:
    apart = {"GIT_CONFIG_GLOBAL": os.devnull, "XDG_STATE_HOME": str(root / ".git" / "state")}
    options = {"cwd": root, "env": os.environ | apart, "encoding": "utf-8", "check": True}
    return subprocess.run(list(map(str, command)), input=stdin, stdout=subprocess.PIPE, **options).stdout


def commit(root: Path, files: dict[str, str]) -> str:
    for path, text in files.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_bytes(text.encode())
    run(root, *GIT, "add", ".")
    run(root, *GIT, "commit", "-qm", "Change the shop")
    return run(root, *GIT, "rev-parse", "HEAD").strip()


def step(root: Path, heading: str, given: str, script: str, *flags: str) -> str:
    """Prints what a person would see, and returns what the next command would read."""
    command = (sys.executable, SCRIPTS / script, *flags)
    print(f"== {heading}\n$ {' '.join((script, *flags))}\n")
    print(run(root, *command, "--format", "text", stdin=given))
    return run(root, *command, stdin=given)


def edit(root: Path) -> None:
    for path, line, old, new in scene.EDITS:
        lines = (root / path).read_text(encoding="utf-8").split("\n")
        lines[line - 1] = lines[line - 1].replace(old, new)
        (root / path).write_bytes("\n".join(lines).encode())


def siblings(output: str) -> set[tuple[str, int]]:
    found = (sibling for sweep in json.loads(output)["sweeps"] for sibling in sweep.get("siblings", ()))
    return {(sibling["path"], sibling["line"]) for sibling in found if sibling["confidence"] == "high"}


def main() -> int:
    keys = ("reviewer", "severity", "path", "line", "title", "body")
    findings = [{"id": f"f{n}", **dict(zip(keys, row))} for n, row in enumerate(scene.FINDINGS, 1)]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        run(root, *GIT, "init", "-q")
        pr = {"base": commit(root, scene.BASE), "head": commit(root, scene.CHANGE)}
        fetched = json.dumps({"pr": pr, "findings": findings, "changed_files": list(scene.CHANGE)})
        clusters = step(root, "Five findings from three bots", fetched, "cluster_findings.py")
        before = step(root, "What they missed", clusters, "sweep_siblings.py")
        edit(root)
        after = step(root, "What is left once the agent has made its edits", before, "sweep_siblings.py", "--after-fix")
    if siblings(before) == siblings(after) == PLANTED:
        print(f"All {len(PLANTED)} planted siblings were found, and no correct look-alike was called one.")
        return 0
    print(f"Expected {sorted(PLANTED)}, got {sorted(siblings(before))} and then {sorted(siblings(after))}.")
    return 1


if __name__ == "__main__":
    sys.exit(main())
