"""A small, stateful stand-in for GitHub, with scripted reviewers and users. See evals/README.md."""

import sys
from pathlib import Path

if sys.version_info < (3, 9):  # noqa: UP036
    raise SystemExit("sweeploop and its evals need Python 3.9 or newer.")

SCRIPTS = Path(__file__).resolve().parents[2] / "plugins" / "sweeploop" / "skills" / "ai-reviewer-loop" / "scripts"
if str(SCRIPTS) not in sys.path:
    sys.path.append(str(SCRIPTS))  # so that the evals run in a fresh clone, with nothing installed
