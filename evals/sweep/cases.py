"""The benchmark's cases and their split, for the scripts that use the sweep as a library."""

from __future__ import annotations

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


def load(name: str = "cases.jsonl") -> list[dict]:
    return [json.loads(line) for line in (HERE / name).read_text(encoding="utf-8").splitlines()]


def is_held_out(case: dict) -> bool:
    return any(name in case["package"]["name"] for name in HELD_OUT.split())
