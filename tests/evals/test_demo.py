"""The demo is the README's first command, so it must work where there is nothing but Python and git."""

import subprocess
import sys
from pathlib import Path

from standin import environment

DEMO = Path(__file__).parents[2] / "evals" / "demo.py"


def test_the_demo_takes_a_pull_request_to_clean_with_only_the_standard_library(tmp_path):
    bare = {"PATH": environment.search_path(), "HOME": str(tmp_path), "LC_ALL": "C"}
    done = subprocess.run([sys.executable, "-S", DEMO], cwd=tmp_path, env=bare, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    labels = [line.split()[0] for line in done.stdout.splitlines() if line.strip()]
    assert (labels.count("flagged"), labels.count("sibling"), labels.count("note")) == (2, 3, 1)
    story = ["failed", "unverified", "passed", "pushed", "requested", "ready"]
    assert [label for label in labels if label in story] == story
    assert "scripted" in labels
    assert "\x1b" not in done.stdout
    assert list(tmp_path.iterdir()) == []
