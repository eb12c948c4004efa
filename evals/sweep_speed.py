#!/usr/bin/env python3
"""Time the sweep on 50 files, 20,000 lines and 20 clusters or patterns, then on ten times as much of each. Offline.

The code is this Python's standard library, cut into files of 400 lines. Each cluster flags two uses of a different
call and quotes it, and the calls are the most common ones, which is the slow case.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from standin import SCRIPTS

FILES, LINES, CLUSTERS, RUNS = 50, 400, 20, 3
MOST_GROWTH = 12
CALL = r"(?m)^ +(?:\w+ = |return )?(?:\w+\.)*(\w+)\(.*\)$"
# What find_siblings.py does once it has read the pull request.
STATE_PATTERNS = """
import json, pathlib, sys
from sweeploop.sweep import search, stated
given = json.loads(pathlib.Path(sys.argv[1]).read_text(encoding="utf-8"))
results = search.search(list(map(stated.parse, given["patterns"])), pathlib.Path.cwd(), given["changed_files"])
print(json.dumps([found.as_json() for found in results]))
"""


def library_files(count: int) -> dict[str, str]:
    library, texts = Path(sysconfig.get_path("stdlib")), {}
    modules = sorted(path for path in library.rglob("*.py") if not re.search("test|site-|data", str(path)))
    for module in modules * 2:  # once through is too little for the larger scene
        lines = module.read_text(encoding="utf-8", errors="replace").split("\n")
        starts = [number for number, line in enumerate(lines) if line.startswith(("def ", "class ", "    def "))]
        while len(texts) < count and starts and starts[0] + LINES <= len(lines):
            texts[f"file{len(texts)}.py"] = "\n".join(lines[starts[0] : starts[0] + LINES])
            starts = [start for start in starts if start >= starts[0] + LINES]
    return texts


def write_scene(root: Path, scale: int) -> None:
    texts, places = library_files(FILES * scale), {}
    for path, text in texts.items():
        (root / path).write_text(text, encoding="utf-8")
        for call in re.finditer(CALL, text):
            finding = {"path": path, "line": text.count("\n", 0, call.start()) + 1}
            places.setdefault(call[1], []).append({**finding, "body": f"`{call[1]}` can fail. Pass `timeout=`."})
    names = sorted(places, key=lambda name: -len(places[name]))[: CLUSTERS * scale]
    given = {
        "clusters": [{"id": name, "findings": places[name][:2]} for name in names],
        "patterns": [{"like": rf"\b{name}\(", "unless": "timeout=", "within": 3} for name in names],
        "changed_files": list(texts),
    }
    (root / "input.json").write_text(json.dumps(given), encoding="utf-8")


def cost(root: Path, scripts: Path, *arguments: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a whole process. CPU time holds still when the machine is busy."""
    env = {**os.environ, "PYTHONPATH": str(scripts)}
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)], cwd=root, env=env, stdout=subprocess.DEVNULL
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("the sweep failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / {"darwin": 2**20}.get(sys.platform, 2**10)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, metavar="SCRIPTS", help="also time another version's scripts folder")
    other = parser.parse_args().against
    jobs = {
        "clusters": (SCRIPTS, SCRIPTS / "sweep_siblings.py", "--root", ".", "--input", "input.json"),
        "patterns": (SCRIPTS, "-c", STATE_PATTERNS, "input.json"),
    }
    if other:
        jobs["clusters, other version"] = (
            other.resolve(),
            other.resolve() / "sweep_siblings.py",
            *jobs["clusters"][2:],
        )
    seconds = {}
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            write_scene(Path(folder), scale)
            for name, job in jobs.items():
                seconds[name, scale], megabytes = min(cost(Path(folder), *job) for _ in range(RUNS))
                size = f"{FILES * scale} files, {CLUSTERS * scale} {name}"
                print(f"{size}: {seconds[name, scale]:.2f} s, {megabytes:.0f} MB")
    growth = {name: seconds[name, 10] / seconds[name, 1] for name in ("clusters", "patterns")}
    for name, times in growth.items():
        print(f"ten times the {name} and files take {times:.1f} times as long")
    return int(max(growth.values()) > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
