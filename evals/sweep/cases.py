"""The benchmark's cases and their split, for the scripts that use the sweep as a library."""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path

import run

HERE = Path(__file__).resolve().parent
SCRIPTS = HERE.parent.parent / "plugins/sweeploop/skills/ai-reviewer-loop/scripts"
sys.path.insert(0, str(SCRIPTS))

CACHE = run.Cache(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sweep-bench"))

# The packages of cases.jsonl that are left out of the fit unless it is given --all.
HELD_OUT = "redigo sftp go-git-go-git eslint pm2 mocha docker gunicorn kombu sphinx paramiko mio rusqlite"
LONGEST_QUOTE = 100


def load(name: str = "cases.jsonl") -> list[dict]:
    return [json.loads(line) for line in (HERE / name).read_text(encoding="utf-8").splitlines()]


def is_held_out(case: dict) -> bool:
    return any(name in case["package"]["name"] for name in HELD_OUT.split())


def quoting(case: dict) -> dict:
    """The same case with comments that first quote the flagged line, as real bots' do and the benchmark's do not."""

    def quoted(site: dict) -> dict:
        lines = run.split_lines(CACHE.read(case["package"], site["path"], case["files"][site["path"]]))
        code = lines[run.Span.of(site).start - 1].strip().rstrip("{;:,").strip()
        return site if "`" in code or len(code) > LONGEST_QUOTE else {**site, "body": f"In `{code}`: {site['body']}"}

    return {**case, "flagged": list(map(quoted, case["flagged"]))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Print some of the cases, for run.py's --cases.")
    parser.add_argument("--held-out", action="store_true", help="only the packages that fit.py leaves out")
    parser.add_argument("--quoting", action="store_true", help="have each comment quote its flagged line")
    args = parser.parse_args()
    for case in load():
        if is_held_out(case) or not args.held_out:
            print(json.dumps(quoting(case) if args.quoting else case))
