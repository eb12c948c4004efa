#!/usr/bin/env python3
"""Time the sweep on 50 files, 20,000 lines and 20 clusters, then on ten times as much of each. Offline.

The code is this Python's standard library, cut into files of 400 lines. Each cluster flags a different call and
quotes it, and the calls are the most common ones, which is the slow case.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path

from cases import SCRIPTS

FILES, LINES, CLUSTERS, RUNS = 50, 400, 20, 3
MOST_SECONDS, MOST_MB, MOST_GROWTH = 1.5, 100, 12
CALL = r"(?m)^ +(?:\w+ = |return )?(?:\w+\.)*(\w+)\(.*\)$"


def write_scene(root: Path, scale: int) -> Path:
    """Returns the sweep's input."""
    library, texts = Path(sysconfig.get_path("stdlib")), {}
    modules = sorted(path for path in library.rglob("*.py") if not re.search("test|site-|data", str(path)))
    for module in modules * 2:  # once through is too little for the larger scene
        lines = module.read_text(encoding="utf-8", errors="replace").split("\n")
        starts = [number for number, line in enumerate(lines) if line.startswith(("def ", "class ", "    def "))]
        while len(texts) < FILES * scale and starts and starts[0] + LINES <= len(lines):
            texts[f"file{len(texts)}.py"] = "\n".join(lines[starts[0] : starts[0] + LINES])
            starts = [start for start in starts if start >= starts[0] + LINES]
    places, counts = {}, Counter()
    for path, text in texts.items():
        (root / path).write_text(text, encoding="utf-8")
        for call in re.finditer(CALL, text):
            counts[call[1]] += 1
            places.setdefault(call[1], {"path": path, "line": text.count("\n", 0, call.start()) + 1})
    clusters = [
        {"id": name, "findings": [{**places[name], "body": f"`{name}` can fail here. Pass `timeout=`."}]}
        for name, _ in counts.most_common(CLUSTERS * scale)
    ]
    (root / "input.json").write_text(json.dumps({"clusters": clusters, "changed_files": list(texts)}), encoding="utf-8")
    print(f"{len(texts)} files, {len(texts) * LINES} lines, {len(clusters)} clusters: ", end="", flush=True)
    return root / "input.json"


def run_once(given: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes of the whole command. CPU time holds still when the machine is busy."""
    command = [sys.executable, SCRIPTS / "sweep_siblings.py", "--root", given.parent, "--input", given]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("the sweep failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(scale: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        given = write_scene(Path(folder), scale)
        seconds, megabytes = min(run_once(given) for _ in range(RUNS))
    print(f"{seconds:.2f} s, {megabytes:.0f} MB")
    return seconds, megabytes


def main() -> int:
    (seconds, megabytes), (tenfold, _) = measure(1), measure(10)
    print(f"ten times the input takes {tenfold / seconds:.1f} times as long")
    return int(seconds > MOST_SECONDS or megabytes > MOST_MB or tenfold / seconds > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
